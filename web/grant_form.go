package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

// The pages on which a grant's items and terms are written: to apply, to complete, to change and to restrict.
func init() {
	get("/grants/new", showApplication)
	post("/grants/new", applyForData, showApplication)
	get("/grants/{id}/edit", showRewording)
	post("/grants/{id}/edit", rewordApplication, showRewording)
	get("/grants/{id}/restrict", showRestriction)
	post("/grants/{id}/restrict", restrictGrant, showRestriction)
}

// applicationPage adds to what a page has of its own all that any application's form needs.
func (r *request) applicationPage(offer sharing.Offer, scope sharing.Scope, data map[string]any) error {
	registered, err := r.gw.Apps.List(r.ctx, r.who, apps.Filter{Request: page.Request{Limit: page.MaxLimit}})
	if err != nil {
		return err
	}
	choices := []option{}
	for _, app := range registered.Items {
		if !app.Disabled {
			choices = append(choices, option{app.ID, app.Name})
		}
	}
	if scope.App == "" { // in case one is chosen
		scope.Roles = append(scope.Roles, rules.RoleApplication)
	}
	data["Offer"], data["Apps"] = offer, choices
	if data["Terms"], err = r.termsForm(offer.Content, offer.Items, scope, scope.Filter); err != nil {
		return err
	}
	return r.render("grants/new", data)
}

func showApplication(r *request) error {
	code := cmp.Or(r.value("entry"), r.query("entry"))
	if code == "" {
		return r.redirect("/grants")
	}
	offer, err := r.gw.Sharing.Offer(r.who, code)
	if err != nil {
		return err
	}
	earlier, err := r.gw.Sharing.List(r.ctx, r.who, sharing.Filter{Entry: offer.Entry, Side: sharing.AsConsumer})
	if err != nil {
		return err
	}
	if err := r.fill(dict("entry", offer.Entry, "mode", cmp.Or(r.query("mode"), offer.Mode), "expires_at", sharing.YearAfter(time.Now()))); err != nil {
		return err
	}
	open := slices.DeleteFunc(earlier.Items, func(grant sharing.Summary) bool { return !slices.Contains(grant.Actions, rules.Withdraw) })
	usual := rules.WithDefaults(nil)
	return r.applicationPage(offer, sharing.Scope{Items: offer.Items, Roles: usual.Roles, Environment: usual.Environment},
		dict("Action", "/grants/new", "Open", open, "Grant", sharing.Grant{}, "Kind", ""))
}

func applyForData(r *request) error {
	in := sharing.Application{Entry: r.value("entry"), Mode: r.value("mode"), ExpiresAt: r.value("expires_at"), Items: r.ticked("items")}
	terms, err := r.postedTerms(in.Items)
	if err := cmp.Or(r.decode(&in.Purpose), err); err != nil {
		return err
	}
	in.Terms = *terms
	grant, err := r.gw.Sharing.Apply(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.done(grantPath(grant.ID), "grant.done.apply")
}

// showRewording completes a returned request, or asks to change a grant in force.
func showRewording(r *request) error {
	grant, err := r.gw.Sharing.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	kind, scope := grant.Kind, grant.Asked
	if slices.Contains(grant.Actions, rules.Change) {
		kind, scope = rules.Change, grant.Terms
	} else if !slices.Contains(grant.Actions, rules.Resubmit) && r.problem == nil {
		return r.redirect(grantPath(grant.ID))
	}
	offer, err := r.gw.Sharing.Offer(r.who, grant.Entry)
	if err != nil {
		return err
	}
	values := dict("revision", grant.Revision, "basis", grant.Basis, "scenario", grant.Scenario, "expires_at", calendar.Date(grant.ExpiresAt))
	if err := r.fill(values); err != nil {
		return err
	}
	return r.applicationPage(offer, scope, dict("Action", grantPath(grant.ID)+"/edit", "Open", nil, "Grant", grant, "Kind", kind))
}

func rewordApplication(r *request) error {
	in, err := r.rewriting(r.value("action"))
	if err = cmp.Or(err, r.decode(&in.Purpose)); err == nil && in.Action == rules.Change {
		return r.amendGrant(sharing.Amendment{Kind: rules.Change, Reason: in.Reason, Purpose: in.Purpose, Items: in.Items, Terms: in.Terms})
	}
	return r.takeGrantStep(in, err)
}

// rewriting reads a step that takes an expiry and, if its form has them, items and terms.
func (r *request) rewriting(action string) (sharing.Step, error) {
	in, err := r.grantStep(action)
	if in.ExpiresAt = r.value("expires_at"); err == nil && r.form.Has("terms") {
		in.Items = r.ticked("items")
		in.Terms, err = r.postedTerms(in.Items)
	}
	return in, err
}

func showRestriction(r *request) error {
	grant, err := r.gw.Sharing.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	if !slices.Contains(grant.Actions, rules.Restrict) && r.problem == nil {
		return r.redirect(grantPath(grant.ID))
	}
	terms, err := r.termsForm(grant.Content, grant.Items, grant.Terms, grant.Terms.Imposed)
	if err := cmp.Or(err, r.fill(dict("revision", grant.Revision))); err != nil {
		return err
	}
	return r.render("grants/restrict", dict("Grant", grant, "Terms", terms))
}

func restrictGrant(r *request) error { return r.takeGrantStep(r.rewriting(rules.Restrict)) }

func showSyntheticSample(r *request) error {
	in := sharing.SampleRequest{Entry: r.query("entry"), Grant: r.query("grant"), Format: r.query("format")}
	if in.Format != "" {
		file, err := r.gw.Sharing.SampleFile(r.ctx, r.who, in)
		if err != nil {
			return err
		}
		return r.send(server.File(file))
	}
	sample, err := r.gw.Sharing.Sample(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.render("grants/sample", dict("Sample", sample, "Formats", sharing.SampleFormats))
}
