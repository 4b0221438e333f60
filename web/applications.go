package web

import (
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// An agency's applications, their credentials, and its public keys.
func init() {
	navigate(navItem{Section: sectionSharing, Order: 60, Label: "apps.title", Icon: "key", Path: "/applications", Roles: apps.Readers})
	colorTags("apps.state", map[string]string{apps.Working: "green", apps.Overlapping: "gold", apps.Revoked: "red"})
	colorTags("apps.disabled", map[string]string{"false": "green", "true": "red"})
	get("/applications", showApps)
	post("/applications", createApplication, showApps)
	get("/applications/keys", showKeys)
	post("/applications/keys", lodgeKey, showKeys)
	post("/applications/keys/{key}/retire", retireKey, showKeys)
	get("/applications/{id}", showApp)
	post("/applications/{id}", updateApplication, showApp)
	post("/applications/{id}/disable", disableApplication, showApp)
	post("/applications/{id}/enable", enableApplication, showApp)
	post("/applications/{id}/credentials", issueCredential, showApp)
	post("/applications/{id}/credentials/{credential}/rotate", rotateCredential, showApp)
	post("/applications/{id}/credentials/{credential}/revoke", revokeCredential, showApp)
}

func showApps(r *request) error {
	list, err := r.gw.Apps.List(r.ctx, r.who, apps.Filter{Agency: r.query("agency"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("applications/list", list)
}

func createApplication(r *request) error {
	app, err := r.gw.Apps.Create(r.ctx, r.who, apps.Profile{Name: r.value("name"), Purpose: r.value("purpose")})
	return r.toApplication(app.ID, "apps.created", err)
}

// toApplication ends an action on an application, unless it failed.
func (r *request) toApplication(id, message string, err error) error {
	if err != nil {
		return err
	}
	return r.done("/applications/"+id, message)
}

func showApp(r *request) error { return renderApp(r, apps.Credential{}) }

// renderApp shows a new credential's secret in the answer to the form, since it is kept nowhere.
func renderApp(r *request, issued apps.Credential) error {
	app, err := r.gw.Apps.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	credentials, err := r.gw.Apps.Credentials(r.ctx, r.who, app.ID, r.page())
	if err != nil {
		return err
	}
	grants, err := r.gw.Apps.Grants(app)
	if err != nil {
		return err
	}
	reader := r.gw.Index.Reader()
	var uses []option
	for _, grant := range grants {
		name := reader.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetLive().GetName()
		uses = append(uses, option{Value: grant.Id, Label: r.t("apps.reads", "Grant", grant.Id) + " · " + name})
	}
	if err := r.fill(app.Profile); err != nil {
		return err
	}
	return r.render("applications/show", dict("App", app, "Credentials", credentials, "Uses", uses, "Issued", issued))
}

func updateApplication(r *request) error {
	app, err := r.gw.Apps.Update(r.ctx, r.who, r.path("id"), apps.Profile{Name: r.value("name"), Purpose: r.value("purpose")})
	return r.toApplication(app.ID, "apps.saved", err)
}

func disableApplication(r *request) error {
	app, err := r.gw.Apps.Disable(r.ctx, r.who, r.path("id"))
	return r.toApplication(app.ID, "apps.was_disabled", err)
}

func enableApplication(r *request) error {
	app, err := r.gw.Apps.Enable(r.ctx, r.who, r.path("id"))
	return r.toApplication(app.ID, "apps.was_enabled", err)
}

func issueCredential(r *request) error {
	var in apps.CredentialRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	credential, err := r.gw.Apps.Issue(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return renderApp(r, credential)
}

func rotateCredential(r *request) error {
	var in apps.Rotation
	if err := r.decode(&in); err != nil {
		return err
	}
	credential, err := r.gw.Apps.Rotate(r.ctx, r.who, r.path("credential"), in)
	if err != nil {
		return err
	}
	return renderApp(r, credential)
}

func revokeCredential(r *request) error {
	credential, err := r.gw.Apps.Revoke(r.ctx, r.who, r.path("credential"))
	return r.toApplication(credential.Application, "apps.was_revoked", err)
}

func showKeys(r *request) error {
	keys, err := r.gw.Apps.Keys(r.ctx, r.who, apps.Filter{Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("applications/keys", keys)
}

func lodgeKey(r *request) error {
	if _, err := r.gw.Apps.Lodge(r.ctx, r.who, apps.KeyRequest{Recipient: r.value("recipient")}); err != nil {
		r.form.Del("recipient") // it may be a private key, which must not be shown again
		return err
	}
	return r.done("/applications/keys", "apps.lodged")
}

func retireKey(r *request) error {
	if _, err := r.gw.Apps.Retire(r.ctx, r.who, r.path("key")); err != nil {
		return err
	}
	return r.done("/applications/keys", "apps.was_retired")
}
