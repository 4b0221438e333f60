package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/tracing"
)

// Trace is a trace with its problem in the caller's language.
type Trace struct {
	tracing.Trace
	Failure *Problem `json:"failure,omitempty" doc:"Why the file could not be read to its end as a table. Its bytes were then searched for the column's value"`
}

// RegisterTraces adds the search for watermarks.
func (a *API) RegisterTraces(h huma.API) {
	op(area(h, "Deliveries"), "POST /traces", "Trace a file to its grant", func(ctx context.Context, p access.Principal, in *struct {
		Upload
		Encoding  string `query:"encoding" doc:"A text file's, if it is not recognised"`
		Separator string `query:"separator" doc:"A text file's: one character, or tab"`
	}) (Trace, error) {
		trace, err := a.Tracing.Trace(ctx, p, in.File, tabular.Options{Encoding: in.Encoding, Separator: in.Separator})
		return Trace{trace, problem(ctx, trace.Unread)}, err
	})
}
