package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
)

// RegisterAccounts adds the administration of accounts. An {id} may also be a username.
func (a *API) RegisterAccounts(h huma.API) {
	h = area(h, "Accounts")
	op(h, "GET /accounts", "List accounts", query(a.Accounts.List))
	op(h, "POST /accounts", "Create an account", body(a.Accounts.Create), created)
	op(h, "POST /accounts/import", "Import accounts", func(ctx context.Context, p access.Principal, in *struct {
		Upload
		DryRun bool `query:"dry_run" doc:"Check the file and change nothing"`
	}) (accounts.Imported, error) {
		return a.Accounts.Import(ctx, p, in.File, in.DryRun)
	})
	op(h, "GET /accounts/{id}", "Get an account", byID(a.Accounts.Get))
	op(h, "PATCH /accounts/{id}", "Rename or move an account", byIDAndBody(a.Accounts.Update))
	op(h, "POST /accounts/{id}/disable", "Disable an account", byID(a.Accounts.Disable))
	op(h, "POST /accounts/{id}/enable", "Enable or unlock an account", byID(a.Accounts.Enable))
	op(h, "POST /accounts/{id}/reset", "Reset a password and authenticator", byID(a.Accounts.Reset))
	op(h, "POST /accounts/approvals", "Approve accounts", func(ctx context.Context, p access.Principal, in *withBody[accounts.Approvals]) (none, error) {
		return none{}, a.Accounts.Approve(ctx, p, in.Body)
	})
	op(h, "GET /accounts/{id}/tokens", "List an account's tokens", underID(a.Accounts.Tokens))
	op(h, "DELETE /accounts/{id}/tokens/{credential}", "Revoke an account's token", func(ctx context.Context, p access.Principal, in *struct {
		ID    string `path:"id"`
		Token string `path:"credential" doc:"The token's id"`
	}) (none, error) {
		return none{}, a.Accounts.RevokeToken(ctx, p, in.ID, in.Token)
	})
	op(h, "GET /accounts/{id}/events", "List an account's events", underID(a.Accounts.Events))
}
