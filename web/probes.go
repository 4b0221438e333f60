package web

import (
	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/probe"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The pages of agencies' databases, and of drafting from them or from a sample file.
func init() {
	navigate(navItem{
		Section: sectionCatalog, Order: 60, Label: "probe.title", Icon: "probe", Path: "/probes",
		Roles: []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor},
	})
	vocabularies["Schedules"], vocabularies["TableStates"] = probe.Schedules, probe.States
	colorTags("TableStates", map[string]string{probe.Matches: "green", probe.Drifted: "red", probe.Revised: "blue", probe.Gone: "red"})
	colorTags("probe.outcome", map[string]string{catalog.Created: "green", catalog.Updated: "blue", catalog.Rejected: "red"})
	areaFunctions["systems"] = func(v *view) any { return v.systemOptions }
	get("/probes", showProbes)
	get("/probes/new", showSourceForm)
	post("/probes/new", saveSource, showSourceForm)
	get("/probes/sample", showSampleForm)
	post("/probes/sample", draftFromSample, showSampleForm)
	get("/probes/{id}", showProbe)
	get("/probes/{id}/edit", showSourceForm)
	post("/probes/{id}/edit", saveSource, showSourceForm)
	post("/probes/{id}/delete", deleteSource, showProbe)
	post("/probes/{id}/check", checkSource, showProbe)
	post("/probes/{id}/link", linkTable, showProbe)
	post("/probes/{id}/unlink", linkTable, showProbe)
	post("/probes/{id}/draft", draftFromSource, showProbe)
	post("/probes/{id}/draft-all", draftFromSource, showProbe)
}

// systemOptions offers the system entries of an agency, or of any.
func (v *view) systemOptions(agency string) ([]option, error) {
	found, err := v.gw.Catalog.Search(v.ctx, v.who, catalog.Query{Level: rules.LevelSystem, Agency: agency, Request: page.Request{Limit: page.MaxLimit}})
	var options []option
	for _, system := range found.Entries {
		options = append(options, option{system.Code, system.Name})
	}
	return options, err
}

func showProbes(r *request) error {
	probes, err := r.gw.Probes.List(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("probes/list", probes)
}

func showSourceForm(r *request) (err error) {
	if err := r.who.Require(catalog.Drafters...); err != nil {
		return err
	}
	found := probe.Probe{Schedule: probe.Daily, Source: source.Source{Settings: source.Settings{Kind: source.PostgreSQL, TLS: source.TLSVerify}}}
	if id := r.path("id"); id != "" {
		if found, err = r.gw.Probes.Get(r.ctx, r.who, id); err != nil {
			return err
		}
	}
	if err := r.fill(found); err != nil {
		return err
	}
	return r.render("probes/form", dict("Source", found, "Kinds", source.Kinds, "TLSModes", source.TLSModes))
}

func saveSource(r *request) (err error) {
	var setup probe.Setup
	if err := r.decode(&setup); err != nil {
		return err
	}
	setup.Password = r.form.Get("password") // with its spaces
	var saved probe.Probe
	if id := r.path("id"); id == "" {
		saved, err = r.gw.Probes.Add(r.ctx, r.who, setup)
	} else {
		saved, err = r.gw.Probes.Update(r.ctx, r.who, id, setup)
	}
	if err != nil {
		return err
	}
	return r.done("/probes/"+saved.ID, "probe.saved")
}

func deleteSource(r *request) error {
	if err := r.gw.Sources.Delete(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.done("/probes", "probe.deleted")
}

func showProbe(r *request) error {
	found, err := r.gw.Probes.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	asked := r.here().Query()
	tables, err := r.gw.Probes.Tables(r.ctx, r.who, found.ID, probe.Filter{Text: asked.Get("q"), State: asked.Get("state"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("probes/source", dict("Source", found, "Tables", tables))
}

func checkSource(r *request) error {
	found, err := r.gw.Probes.Check(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.done("/probes/"+found.ID, "probe.checked", "Tables", found.Tables, "Drifted", found.Drifted)
}

func linkTable(r *request) error {
	link := probe.Link{Table: r.form.Get("table"), Code: r.value("code")}
	if r.form.Has("code") && link.Code == "" {
		return fault.ErrRequired.New().At("code")
	}
	found, err := r.gw.Probes.Link(r.ctx, r.who, r.path("id"), link)
	if err != nil {
		return err
	}
	return r.done("/probes/"+found.ID, "probe.link_saved")
}

func draftFromSource(r *request) error {
	var asked probe.Request
	if err := r.decode(&asked); err != nil {
		return err
	}
	asked.Tables = r.form["selected"]
	report, err := r.gw.Probes.Draft(r.ctx, r.who, r.path("id"), asked)
	if err != nil {
		return err
	}
	if err := r.fill(dict("selected", asked.Tables, "category", asked.Category, "system", asked.System, "grade", asked.Grade)); err != nil {
		return err
	}
	return renderDrafts(r, report, "/probes/"+r.path("id"), asked.DryRun)
}

func showSampleForm(r *request) error {
	if err := r.who.Require(catalog.Drafters...); err != nil {
		return err
	}
	return r.render("probes/sample", probe.MaxSampleMB)
}

func draftFromSample(r *request) error {
	var asked probe.Sample
	if err := r.decode(&asked); err != nil {
		return err
	}
	file, err := r.file()
	if err != nil {
		return err
	}
	report, err := r.gw.Probes.DraftFile(r.ctx, r.who, asked, file.Name, file)
	if err != nil {
		return err
	}
	return renderDrafts(r, report, "/probes/sample", false)
}

// renderDrafts answers the form itself: a report is kept nowhere, and sending it again is harmless.
func renderDrafts(r *request, report probe.Report, back string, preview bool) error {
	problems := map[int][]*fault.Error{}
	for i, drafted := range report.Entries {
		if drafted.Err != nil {
			problems[i] = fault.From(drafted.Err).Problems()
		}
	}
	return r.render("probes/report", dict("Report", report, "Problems", problems, "Back", back, "Preview", preview))
}
