package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/thematic"
)

// RegisterThematic adds thematic entries, and their lineage in both directions. An {id} is an entry's code.
func (a *API) RegisterThematic(h huma.API) {
	h = area(h, "Thematic entries")
	op(h, "GET /thematic", "List thematic entries", query(a.Thematic.List))
	op(h, "POST /thematic", "Define a thematic entry", body(a.Thematic.Save), func(o *huma.Operation) {
		o.Description = "Writes a draft, which is then submitted, signed and published like any entry."
	})
	op(h, "POST /thematic/preview", "Preview a definition", body(a.Thematic.Preview))
	op(h, "GET /thematic/sources", "List granted sources", query(a.Thematic.Offers))
	op(h, "GET /thematic/{id}", "Get a thematic entry", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		thematic.Query
	},
	) (thematic.Entry, error) {
		return a.Thematic.Get(ctx, p, in.ID, in.Query)
	})
	op(h, "POST /thematic/{id}/refresh", "Refresh a thematic entry", quoting(withoutReport, byID(func(ctx context.Context, p access.Principal, code string) (RunReport, error) {
		run, err := a.Thematic.Refresh(ctx, p, code)
		return reportOf(ctx, run), err
	})), func(o *huma.Operation) { o.DefaultStatus = http.StatusAccepted })
	op(h, "GET /thematic/{id}/batches", "List a thematic entry's batches", underID(a.Thematic.Batches))
	op(h, "GET /entries/{id}/derivatives", "List an entry's derivatives", underID(a.Thematic.Derivatives))
	op(h, "GET /entries/{id}/derived-batches", "List batches derived from an entry", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		thematic.BatchFilter
	},
	) (page.Of[thematic.Batch], error) {
		return a.Thematic.BatchesFrom(ctx, p, in.ID, in.BatchFilter)
	})
}
