package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/catalog"
)

// Provenance, and the pages on which overseers check the node.
func init() {
	get("/entries/{code}/provenance", showProvenance)
	get("/audit", showAudit)
	get("/audit/checks", showChecks)
	post("/audit/checks", startCheck, showChecks)
	post("/audit/settings", changeAuditSettings, showChecks)
	get("/audit/checks/{id}", showCheck)
	navigate(navItem{Section: sectionAudit, Order: 10, Label: "audit.title", Icon: "check", Path: "/audit", Roles: audit.Overseers})
	areaFunctions["changedValue"] = func(v *view) any { return v.changedValue }
	colorTags("check.state", map[string]string{audit.Running: "blue", audit.Passed: "green", audit.Failed: "red"})
	colorTags("event.kind", map[string]string{
		"entry": "blue", "verification": "purple", "task": "gold", "batch": "gold", "grant": "green", "delivery": "green",
	})
}

func showProvenance(r *request) error {
	entry, err := r.gw.Catalog.Get(r.ctx, r.who, r.path("code"))
	if err != nil {
		return err
	}
	events, err := r.gw.Audit.Provenance(r.ctx, r.who, entry.Code, audit.ProvenanceRequest{Kind: r.query("kind"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("audit/provenance", dict("Entry", entry, "Events", events, "Kinds", audit.Kinds))
}

// changedValue puts one side of a change into words, as the entry's own page does.
func (v *view) changedValue(change catalog.Change, stored string) string {
	fields := entryFields
	if change.Item != "" {
		fields = itemFields
	}
	i := slices.IndexFunc(fields, func(f shownField) bool { return f.name == change.Field })
	if i < 0 || fields[i].vocabulary == "" {
		return stored
	}
	values := strings.Split(stored, ", ")
	for j, value := range values {
		values[j] = v.label(fields[i].vocabulary, value)
	}
	return strings.Join(values, ", ")
}

func showAudit(r *request) error {
	if code := r.query("code"); code != "" {
		return r.redirect(entryPath(catalog.ParseCode(code)) + "/provenance")
	}
	status, err := r.gw.Audit.Status(r.ctx, r.who)
	if err != nil {
		return err
	}
	data := dict("Status", status)
	if r.who.Is(access.Auditor) {
		if data["Events"], err = r.gw.Audit.Activity(r.ctx, r.who, audit.ActivityRequest{Kind: r.query("kind"), Request: r.page()}); err != nil {
			return err
		}
	}
	return r.render("audit/overview", data)
}

func showChecks(r *request) error {
	checks, err := r.gw.Audit.Checks(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	settings, err := r.gw.Audit.Settings(r.ctx, r.who)
	if err := cmp.Or(err, r.fill(settings)); err != nil {
		return err
	}
	return r.render("audit/checks", dict("Total", checks.Total, "Items", checks.Items, "Settings", settings))
}

func changeAuditSettings(r *request) error {
	var in audit.SettingsChange
	if err := r.decode(&in); err != nil {
		return err
	}
	if _, err := r.gw.Audit.ChangeSettings(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done("/audit/checks", "check.saved")
}

func startCheck(r *request) error {
	check, err := r.gw.Audit.StartCheck(r.ctx, r.who, audit.CheckRequest{Checkpoint: r.value("checkpoint")})
	if err != nil {
		return err
	}
	return r.redirect("/audit/checks/" + check.ID)
}

func showCheck(r *request) error {
	check, err := r.gw.Audit.Check(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.render("audit/check", check)
}
