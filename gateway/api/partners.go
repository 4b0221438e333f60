package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/partners"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// RegisterPartners adds the platforms off the chain, and what they call.
func (a *API) RegisterPartners(h huma.API) {
	h = area(h, "Partners")
	op(h, "GET /partners", "List partners", query(a.Partners.List))
	op(h, "GET /partners/{id}", "Get a partner", byID(a.Partners.Get))
	op(h, "PUT /partners/{id}", "Set up a partner", byIDAndBody(a.Partners.Save))
	op(h, "POST /partners/{id}/exchanges", "Exchange with a partner now", byID(a.Partners.Sync))
	op(h, "GET /partners/{id}/entries", "List a partner's entries", underID(a.Partners.Entries))
	op(h, "GET /partners/{id}/applications", "List relayed applications", underID(a.Partners.Applications))
	op(h, "POST /partners/{id}/applications", "Relay a partner's application", byIDAndBody(a.Partners.Receive))
	op(h, "GET /partners/{id}/catalog", "Get the catalog for a partner", func(ctx context.Context, p access.Principal, in *struct {
		ID    string `path:"id"`
		Since string `query:"since" maxLength:"100" doc:"The cursor of an earlier document, for only what has changed since"`
	}) (server.File, error) {
		document, err := a.Partners.Catalog(ctx, p, in.ID, in.Since)
		return server.File(document), err
	})
	op(h, "POST /partners/{id}/catalog", "Bring in a partner's catalog", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		Upload
	}) (partners.Taken, error) {
		return a.Partners.Take(ctx, p, in.ID, in.File)
	})
}
