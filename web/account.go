package web

import "github.com/catalogchain/catalogchain/gateway/accounts"

// The pages on which users look after their own account.
func init() {
	get("/account", showPassword)
	post("/account", changePassword, showPassword)
	get("/account/tokens", showTokens)
	post("/account/tokens", createToken, showTokens)
	post("/account/tokens/{id}/revoke", revokeToken, showTokens)
	get("/account/events", showOwnEvents)
}

func showPassword(r *request) error { return r.render("account/password", nil) }

func changePassword(r *request) error {
	password, err := r.newPassword()
	if err != nil {
		return err
	}
	change := accounts.PasswordChange{Current: r.form.Get("current"), Password: password}
	if err := r.gw.Accounts.ChangePassword(r.ctx, r.who, change); err != nil {
		return err
	}
	return r.done("/signin", "account.password_changed")
}

func showTokens(r *request) error { return renderTokens(r, "") }

// renderTokens shows a new token's secret in the answer to the form, since it is kept nowhere.
func renderTokens(r *request, secret string) error {
	tokens, err := r.gw.Accounts.Tokens(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("account/tokens", dict("Tokens", tokens, "Secret", secret, "URL", r.PublicURL))
}

func createToken(r *request) error {
	var in accounts.TokenRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	token, err := r.gw.Accounts.CreateToken(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return renderTokens(r, token.Secret)
}

func revokeToken(r *request) error {
	if err := r.gw.Accounts.RevokeToken(r.ctx, r.who, r.path("id")); err != nil {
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
