package web

import (
	"cmp"
	"net/url"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/page"
)

func init() {
	get("/accounts", listAccounts)
	post("/accounts", createAccount, listAccounts)
	post("/accounts/import", importAccounts, listAccounts)
	get("/accounts/{id}", showAccount)
	post("/accounts/{id}", updateAccount, showAccount)
	post("/accounts/{id}/disable", disableAccount, showAccount)
	post("/accounts/{id}/enable", enableAccount, showAccount)
	post("/accounts/{id}/reset", resetAccount, showAccount)
	post("/accounts/{id}/tokens/{credential}/revoke", revokeAccountToken, showAccount)

	overseers := []access.Role{access.SysAdmin, access.SecAdmin, access.Auditor}
	navigate(navItem{Section: sectionAdmin, Order: 20, Label: "accounts.title", Icon: "user", Path: "/accounts", Roles: overseers})
	openWork(workTile{
		Order: 81, Label: "home.accounts", Icon: "user", Path: "/accounts", Roles: overseers,
		Count: func(r *request) (int, error) {
			all, err := r.gw.Accounts.List(r.ctx, r.who, accounts.Filter{})
			return all.Total, err
		},
	})
	colorTags("accounts.state", map[string]string{
		string(accounts.Active): "green", string(accounts.Invited): "gold", string(accounts.Pending): "blue", string(accounts.Locked): "red",
	})
	areaFunctions["roles"] = func(v *view) any { return func() []option { return v.choices("role", access.Roles) } }
}

func listAccounts(r *request) error { return renderAccounts(r, nil, nil) }

// renderAccounts shows new invitations in the answer to their form, since they are kept nowhere.
func renderAccounts(r *request, invitations []accounts.Invitation, imported *accounts.Imported) error {
	filter := accounts.Filter{
		Request: r.page(), Text: r.query("q"), Role: access.Role(r.query("role")), Agency: r.query("agency"), State: accounts.State(r.query("state")),
	}
	list, err := r.gw.Accounts.List(r.ctx, r.who, filter)
	if err != nil {
		return err
	}
	return r.render("accounts/list", dict("Accounts", list, "States", accounts.States, "Invitations", invitations, "Imported", imported))
}

// readProfile ignores the agency that the form hides for the node's own roles.
func (r *request) readProfile() (profile accounts.Profile, err error) {
	if err = r.decode(&profile); !profile.Role.InAgency() {
		profile.Agency = ""
	}
	return profile, err
}

func createAccount(r *request) error {
	profile, err := r.readProfile()
	if err != nil {
		return err
	}
	invitation, err := r.gw.Accounts.Create(r.ctx, r.who, profile)
	if err != nil {
		return err
	}
	return renderAccounts(r, []accounts.Invitation{invitation}, nil)
}

func importAccounts(r *request) error {
	file, err := r.file()
	if err != nil {
		return err
	}
	imported, err := r.gw.Accounts.Import(r.ctx, r.who, file, false)
	if err != nil {
		return err
	}
	return renderAccounts(r, imported.Invitations, &imported)
}

func showAccount(r *request) error { return renderAccount(r, nil) }

func renderAccount(r *request, invitations []accounts.Invitation) error {
	account, err := r.gw.Accounts.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	events, err := r.gw.Accounts.Events(r.ctx, r.who, account.ID, r.page())
	if err != nil {
		return err
	}
	tokens, err := r.gw.Accounts.Tokens(r.ctx, r.who, account.ID, page.Request{Limit: accounts.MaxTokens})
	if err := cmp.Or(err, r.fill(account)); err != nil {
		return err
	}
	return r.render("accounts/show", dict("Account", account, "Events", events, "Tokens", tokens, "Invitations", invitations))
}

func updateAccount(r *request) error {
	profile, err := r.readProfile()
	if err != nil {
		return err
	}
	account, err := r.gw.Accounts.Update(r.ctx, r.who, r.path("id"), profile)
	if err != nil {
		return err
	}
	return r.done("/accounts/"+account.ID, "admin.saved")
}

func disableAccount(r *request) error {
	account, err := r.gw.Accounts.Disable(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.done("/accounts/"+account.ID, "admin.disabled", "Name", account.Name)
}

func enableAccount(r *request) error {
	account, err := r.gw.Accounts.Enable(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.done("/accounts/"+account.ID, "admin.enabled", "Name", account.Name)
}

func revokeAccountToken(r *request) error {
	if err := r.gw.Accounts.RevokeToken(r.ctx, r.who, r.path("id"), r.path("credential")); err != nil {
		return err
	}
	return r.done("/accounts/"+url.PathEscape(r.path("id")), "account.token_revoked")
}

func resetAccount(r *request) error {
	invitation, err := r.gw.Accounts.Reset(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return renderAccount(r, []accounts.Invitation{invitation})
}
