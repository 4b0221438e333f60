package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/assessment"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// RegisterAssessments adds assessments, and the reports of benefit that they draw on.
func (a *API) RegisterAssessments(h huma.API) {
	h = area(h, "Assessments")
	op(h, "GET /assessment", "Assess a period", query(a.Assessments.Assess))
	op(h, "GET /assessment/export", "Export an assessment", query(func(ctx context.Context, p access.Principal, q assessment.Query) (server.File, error) {
		name, write, err := a.Assessments.Export(ctx, p, q, language(ctx))
		return server.File{Name: name, Write: write}, err
	}))
	op(h, "GET /assessment/trend", "Get the last days' traffic", func(ctx context.Context, p access.Principal, _ *none) (assessment.Trend, error) {
		return a.Assessments.Trend(ctx, p)
	})
	op(h, "GET /benefits", "List reports of benefit", query(a.Assessments.Benefits))
	op(h, "POST /benefits", "Report a benefit", body(a.Assessments.Report))
}
