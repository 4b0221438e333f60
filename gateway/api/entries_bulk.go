package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
)

const bulkMaxBody = 32 << 20

type bulkReport struct {
	Rejected int          `json:"rejected"`
	Results  []bulkResult `json:"results" doc:"One for each entry, in order"`
}

type bulkResult struct {
	catalog.Result
	Error *Problem `json:"error,omitempty"`
}

type bulkDrafts struct {
	Entries []catalog.Draft `json:"entries" required:"true"`
}

type bulkRefs struct {
	Entries []catalog.Ref `json:"entries" required:"true"`
}

type bulkStep struct {
	Entries []catalog.Ref `json:"entries" required:"true"`
	catalog.Step
}

type bulkHandOver struct {
	Entries []catalog.Ref `json:"entries" required:"true"`
	Agency  string        `json:"agency" required:"true" doc:"The id or name of the new owner"`
}

func inBulk[B any](useCase func(context.Context, access.Principal, B) ([]catalog.Result, error)) handler[withBody[B], bulkReport] {
	return func(ctx context.Context, p access.Principal, in *withBody[B]) (bulkReport, error) {
		results, err := useCase(ctx, p, in.Body)
		report := bulkReport{Results: make([]bulkResult, len(results))}
		for i, result := range results {
			if report.Results[i].Result = result; result.Err != nil {
				report.Results[i].Error = fail(ctx, result.Err).Problem
				report.Rejected++
			}
		}
		return report, err
	}
}

// RegisterBulk adds requests about many entries, each of which succeeds or fails by itself.
func (a *API) RegisterBulk(h huma.API) {
	h = area(h, "Catalog")
	op(h, "POST /entries/bulk/save", "Save many entries", inBulk(func(ctx context.Context, p access.Principal, in bulkDrafts) ([]catalog.Result, error) {
		return a.Catalog.SaveAll(ctx, p, in.Entries)
	}), maxBody(bulkMaxBody))
	op(h, "POST /entries/bulk/edit", "Edit many entries alike", inBulk(a.Catalog.EditAll))
	op(h, "POST /entries/bulk/step", "Take a step on many entries", inBulk(func(ctx context.Context, p access.Principal, in bulkStep) ([]catalog.Result, error) {
		return a.Catalog.StepAll(ctx, p, in.Entries, in.Step)
	}))
	op(h, "POST /entries/bulk/verify", "Verify many entries", inBulk(func(ctx context.Context, p access.Principal, in bulkRefs) ([]catalog.Result, error) {
		return a.Catalog.VerifyAll(ctx, p, in.Entries)
	}))
	op(h, "POST /entries/bulk/hand-over", "Hand entries over", inBulk(func(ctx context.Context, p access.Principal, in bulkHandOver) ([]catalog.Result, error) {
		return a.Catalog.HandOver(ctx, p, in.Entries, in.Agency)
	}))
}
