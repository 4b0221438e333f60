package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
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
	op(h, "POST /accounts/{id}/reset", "Reset a password", byID(a.Accounts.Reset))
	op(h, "GET /accounts/{id}/events", "List an account's events", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		page.Request
	}) (page.Of[accounts.Event], error) {
		return a.Accounts.Events(ctx, p, in.ID, in.Request)
	})
}

type login struct {
	Username string `json:"username" required:"true"`
	Password string `json:"password" required:"true"`
	accounts.TokenRequest
}

// RegisterSigningIn adds what people do with their own account.
func (a *API) RegisterSigningIn(h huma.API) {
	h = area(h, "Signing in")
	op(h, "POST /links/accept", "Accept a link", func(ctx context.Context, _ access.Principal, in *withBody[accounts.Acceptance]) (accounts.Account, error) {
		return a.Accounts.Accept(ctx, in.Body)
	}, public)
	op(h, "POST /login", "Exchange a password for a token", func(ctx context.Context, _ access.Principal, in *withBody[login]) (accounts.Token, error) {
		try := accounts.SignIn{Username: in.Body.Username, Password: in.Body.Password, Address: server.ClientAddress(requestOf(ctx).http)}
		return a.Accounts.SignInForToken(ctx, try, in.Body.TokenRequest)
	}, public, created)
	op(h, "GET /me", "Get my account", func(ctx context.Context, p access.Principal, _ *none) (accounts.Account, error) {
		return a.Accounts.Get(ctx, p, p.Account)
	})
	op(h, "POST /me/password", "Change my password", func(ctx context.Context, p access.Principal, in *withBody[accounts.PasswordChange]) (none, error) {
		return none{}, a.Accounts.ChangePassword(ctx, p, in.Body)
	})
	op(h, "GET /tokens", "List my tokens", query(a.Accounts.Tokens))
	op(h, "POST /tokens", "Create a token", body(a.Accounts.CreateToken), created)
	op(h, "DELETE /tokens/{id}", "Revoke a token", func(ctx context.Context, p access.Principal, in *withID) (none, error) {
		return none{}, a.Accounts.RevokeToken(ctx, p, in.ID)
	})
}
