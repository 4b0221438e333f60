package api

import (
	"context"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
)

type entry struct {
	catalog.Entry
	Problems     []*Problem    `json:"problems,omitempty" doc:"What keeps the proposed version from being published"`
	Verification *verification `json:"verification,omitempty"`
}

type verification struct {
	catalog.Verification
	Findings []*Problem `json:"findings,omitempty"`
}

type stepRequest struct {
	Revision uint64 `json:"revision,omitempty" doc:"Refuse if the entry has changed since this revision"`
	Reason   string `json:"reason,omitempty" doc:"Required to return or to ask to go offline. Kept off chain"`
}

func problemList(ctx context.Context, list fault.List) []*Problem {
	var all []*Problem
	for _, e := range list {
		all = append(all, problem(ctx, e))
	}
	return all
}

func verificationIn(ctx context.Context, v *catalog.Verification) *verification {
	if v == nil {
		return nil
	}
	return &verification{*v, problemList(ctx, v.Findings)}
}

// entryOp puts the problems of the entry that a handler returns into the caller's language.
func entryOp[I any](handle handler[I, catalog.Entry]) handler[I, entry] {
	return func(ctx context.Context, p access.Principal, in *I) (entry, error) {
		e, err := handle(ctx, p, in)
		return entry{e, problemList(ctx, e.Problems), verificationIn(ctx, e.Verification)}, err
	}
}

// RegisterEntries adds the catalog. An {id} is an entry's code, with a dash for its slash.
func (a *API) RegisterEntries(h huma.API) {
	h = area(h, "Catalog")
	op(h, "GET /entries", "Search the catalog", query(a.Catalog.Search))
	op(h, "GET /entries/similar", "Find similar entries", func(ctx context.Context, p access.Principal, in *catalog.Likeness) (page.Of[catalog.Similar], error) {
		similar, err := a.Catalog.Similar(ctx, p, *in)
		return page.Slice(similar, page.Request{}), err
	})
	op(h, "GET /entries/as-of", "List the catalog as of a date", query(a.Catalog.AsOf))
	op(h, "POST /entries", "Create an entry", entryOp(func(ctx context.Context, p access.Principal, in *withBody[catalog.Draft]) (catalog.Entry, error) {
		if in.Body.Code != "" {
			return catalog.Entry{}, errUnknownField.New().At("code")
		}
		return a.Catalog.Save(ctx, p, in.Body)
	}), created)
	op(h, "GET /entries/{id}", "Get an entry", entryOp(byID(a.Catalog.Get)))
	op(h, "PUT /entries/{id}", "Write an entry's next version", entryOp(func(ctx context.Context, p access.Principal, in *withIDAndBody[catalog.Draft]) (catalog.Entry, error) {
		if in.Body.Code != "" && catalog.ParseCode(in.Body.Code) != catalog.ParseCode(in.ID) {
			return catalog.Entry{}, rules.ErrFixed.New().At("code")
		}
		in.Body.Code = in.ID
		return a.Catalog.Save(ctx, p, in.Body)
	}))
	for _, step := range rules.Steps {
		route := "POST /entries/{id}/" + strings.ReplaceAll(step.Value, "_", "-")
		op(h, route, step.Label.EN+": an entry", entryOp(func(ctx context.Context, p access.Principal, in *withIDAndBody[*stepRequest]) (catalog.Entry, error) {
			if in.Body == nil {
				in.Body = new(stepRequest)
			}
			return a.Catalog.Step(ctx, p, catalog.Ref{Code: in.ID, Revision: in.Body.Revision}, catalog.Step{Action: step.Value, Reason: in.Body.Reason})
		}))
	}
	op(h, "POST /entries/{id}/verify", "Verify an entry", func(ctx context.Context, p access.Principal, in *withID) (*verification, error) {
		v, err := a.Catalog.Verify(ctx, p, in.ID)
		return verificationIn(ctx, v), err
	})
	op(h, "GET /entries/{id}/impact", "List what a change would touch", byID(a.Catalog.Impact))
	op(h, "GET /entries/{id}/lineage", "Get an entry's lineage", byID(a.Catalog.Lineage))
}

// RegisterHistory adds an entry's versions.
func (a *API) RegisterHistory(h huma.API) {
	h = area(h, "Catalog")
	op(h, "GET /entries/{id}/versions", "List an entry's versions", underID(a.Catalog.Versions))
	op(h, "GET /entries/{id}/versions/{number}", "Get a version", func(ctx context.Context, p access.Principal, in *struct {
		ID     string `path:"id"`
		Number uint32 `path:"number"`
	}) (catalog.PastVersion, error) {
		return a.Catalog.Version(ctx, p, in.ID, in.Number)
	})
	op(h, "GET /entries/{id}/diff", "Compare two versions", func(ctx context.Context, p access.Principal, in *struct {
		ID   string `path:"id"`
		From uint32 `query:"from" doc:"The version before to, by default"`
		To   uint32 `query:"to" doc:"The newest version, by default"`
	}) (catalog.Diff, error) {
		return a.Catalog.Diff(ctx, p, in.ID, in.From, in.To)
	})
}
