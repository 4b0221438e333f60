package web

import (
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The pages on which users look after their own account.
func init() {
	get("/account", showPassword)
	post("/account", changePassword, showPassword)
	get("/account/tokens", showTokens)
	post("/account/tokens", createToken, showTokens)
	post("/account/tokens/{id}/revoke", revokeToken, showTokens)
	get("/account/events", showOwnEvents)
}

func showPassword(r *request) error {
	account, err := r.gw.Accounts.Get(r.ctx, r.who, r.who.Account)
	if err != nil {
		return err
	}
	return r.render("account/password", account)
}

func changePassword(r *request) error {
	password, err := r.newPassword("password")
	if err != nil {
		return err
	}
	change := accounts.PasswordChange{Confirmation: r.confirmation(), Password: password}
	if err := r.gw.Accounts.ChangePassword(r.ctx, r.who, change); err != nil {
		return err
	}
	return r.done("/signin", "account.password_changed")
}

func showTokens(r *request) error { return renderTokens(r, "") }

// renderTokens shows a new token's secret in the answer to the form, since it is kept nowhere.
func renderTokens(r *request, secret string) error {
	tokens, err := r.gw.Accounts.Tokens(r.ctx, r.who, r.who.Account, r.page())
	if err != nil {
		return err
	}
	policy, err := r.gw.Accounts.Policy(r.ctx, r.who)
	if err == nil {
		err = r.fill(accounts.TokenRequest{Days: min(accounts.DefaultTokenDays, policy.TokenDays), Scopes: []accounts.Scope{accounts.ScopeRead}})
	}
	if err != nil {
		return err
	}
	return r.render("account/tokens", dict("Tokens", tokens, "Secret", secret, "URL", r.PublicURL, "Scopes", accounts.Scopes))
}

func createToken(r *request) error {
	var in accounts.TokenRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	if len(in.Scopes) == 0 { // which the API takes for all
		return fault.ErrRequired.New().At("scopes")
	}
	token, err := r.gw.Accounts.CreateToken(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return renderTokens(r, token.Secret)
}

func revokeToken(r *request) error {
	if err := r.gw.Accounts.RevokeToken(r.ctx, r.who, r.who.Account, r.path("id")); err != nil {
		return err
	}
	return r.done("/account/tokens", "account.token_revoked")
}

func showOwnEvents(r *request) error {
	events, err := r.gw.Accounts.Events(r.ctx, r.who, r.who.Account, r.page())
	if err != nil {
		return err
	}
	return r.render("account/events", events)
}
