package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/page"
)

type login struct {
	accounts.SignIn
	accounts.TokenRequest
}

// RegisterSigningIn adds what people do with their own account.
func (a *API) RegisterSigningIn(h huma.API) {
	h = area(h, "Signing in")
	op(h, "POST /links/accept", "Accept a link", func(ctx context.Context, _ access.Principal, in *withBody[accounts.Acceptance]) (accounts.Accepted, error) {
		return a.Accounts.Accept(ctx, in.Body)
	}, public)
	op(h, "POST /login", "Exchange a password for a token", func(ctx context.Context, _ access.Principal, in *withBody[login]) (accounts.Entry, error) {
		return a.Accounts.SignInForToken(ctx, in.Body.SignIn, in.Body.TokenRequest)
	}, public, created)
	op(h, "GET /policy/sign-in", "Get the rules of signing in", func(ctx context.Context, p access.Principal, _ *none) (accounts.Policy, error) {
		return a.Accounts.Policy(ctx, p)
	})
	op(h, "GET /me", "Get my account", func(ctx context.Context, p access.Principal, _ *none) (accounts.Account, error) {
		return a.Accounts.Get(ctx, p, p.Account)
	})
	op(h, "POST /me/password", "Change my password", func(ctx context.Context, p access.Principal, in *withBody[accounts.PasswordChange]) (none, error) {
		return none{}, a.Accounts.ChangePassword(ctx, p, in.Body)
	})
	op(h, "POST /me/totp", "Set up my authenticator", body(a.Accounts.SetFactor))
	op(h, "POST /me/totp/recovery-codes", "Replace my recovery codes", body(a.Accounts.RenewRecoveryCodes))
	op(h, "POST /me/totp/removal", "Remove my authenticator", func(ctx context.Context, p access.Principal, in *withBody[accounts.Confirmation]) (none, error) {
		return none{}, a.Accounts.RemoveFactor(ctx, p, in.Body)
	})
	op(h, "DELETE /me/sso", "Disconnect my account from single sign-on", func(ctx context.Context, p access.Principal, _ *none) (none, error) {
		return none{}, a.Accounts.Disconnect(ctx, p)
	})
	op(h, "GET /tokens", "List my tokens", func(ctx context.Context, p access.Principal, in *page.Request) (page.Of[accounts.Token], error) {
		return a.Accounts.Tokens(ctx, p, p.Account, *in)
	})
	op(h, "POST /tokens", "Create a token", func(ctx context.Context, _ access.Principal, in *withBody[accounts.TokenRequest]) (accounts.Token, error) {
		return a.Accounts.DeriveToken(ctx, bearer(requestOf(ctx).http), in.Body)
	}, created)
	op(h, "DELETE /tokens/{id}", "Revoke a token", func(ctx context.Context, p access.Principal, in *withID) (none, error) {
		return none{}, a.Accounts.RevokeToken(ctx, p, p.Account, in.ID)
	})
}
