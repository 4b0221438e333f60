package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
)

type merger struct {
	Into string `json:"into" required:"true" doc:"The id or name of the agency that goes on"`
}

// RegisterAgencies adds the administration of agencies. An {id} may also be a name.
func (a *API) RegisterAgencies(h huma.API) {
	h = area(h, "Agencies")
	op(h, "GET /agencies", "List agencies", query(a.Agencies.List))
	op(h, "POST /agencies", "Create an agency", body(a.Agencies.Create), created)
	op(h, "POST /agencies/import", "Import agencies", func(ctx context.Context, p access.Principal, in *struct {
		Upload
		DryRun bool `query:"dry_run" doc:"Check the file and change nothing"`
	}) (agencies.Imported, error) {
		return a.Agencies.Import(ctx, p, in.File, in.DryRun)
	})
	op(h, "GET /agencies/{id}", "Get an agency", byID(a.Agencies.Get))
	op(h, "PATCH /agencies/{id}", "Rename an agency", byIDAndBody(a.Agencies.Update))
	op(h, "POST /agencies/{id}/disable", "Disable an agency", byID(a.Agencies.Disable))
	op(h, "POST /agencies/{id}/enable", "Enable an agency", byID(a.Agencies.Enable))
	op(h, "POST /agencies/{id}/merge", "Merge an agency into another", func(ctx context.Context, p access.Principal, in *withIDAndBody[merger]) (agencies.Agency, error) {
		return a.Catalog.Merge(ctx, p, in.ID, in.Body.Into)
	})
}
