package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/thematic"
)

func init() {
	navigate(navItem{
		Section: sectionCollection, Order: 40, Label: "thematic.title", Icon: "folder", Path: "/thematic",
		Roles: []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor},
	})
	vocabularies["Functions"], vocabularies["Joins"] = rules.Functions, thematic.Joins
	colorTags("thematic.data", map[string]string{thematic.Current: "green", thematic.Behind: "blue", thematic.Outdated: "gold", thematic.Stopped: "red"})
	get("/thematic", listThematic)
	get("/entries/{code}/derivation", showDerivation)
	get("/entries/{code}/derivation/batches", showDerivedBatches)
	post("/entries/{code}/refresh", refreshThematic, showDerivation)
	areaFunctions["derivation"] = func(v *view) any {
		return func(code string) (derivation, error) { return v.derivation(code, 0, page.Request{}) }
	}
	areaFunctions["letter"] = func(*view) any { return thematic.Letter }
}

func listThematic(r *request) error {
	entries, err := r.gw.Thematic.List(r.ctx, r.who, thematic.Filter{Agency: r.query("agency"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("thematic/list", entries)
}

// derivation is an entry's place among thematic entries.
type derivation struct {
	Code        string
	Entry       *thematic.Entry // nil unless it is one itself
	Derivatives page.Of[thematic.Derivative]
}

func (r *request) derivation(code string, version uint32, part page.Request) (d derivation, err error) {
	d.Code = code
	if entry, err := r.gw.Thematic.Get(r.ctx, r.who, code, thematic.Query{Version: version}); err == nil {
		d.Entry = &entry
	} else if !thematic.ErrNotThematic.Is(err) {
		return d, err
	}
	d.Derivatives, err = r.gw.Thematic.Derivatives(r.ctx, r.who, code, part)
	return d, err
}

func showDerivation(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	d, err := r.derivation(p.Code, uint32(r.number("version")), r.page())
	if err != nil {
		return err
	}
	p.More = dict("D", d)
	return r.render("entry/derivation", p)
}

// showDerivedBatches lists what an entry's batches were made from or, in the direction "into", what was made from them.
func showDerivedBatches(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	var batches page.Of[thematic.Batch]
	if r.query("direction") == "into" {
		batches, err = r.gw.Thematic.BatchesFrom(r.ctx, r.who, p.Code, thematic.BatchFilter{Batch: uint64(max(r.number("batch"), 0)), Request: r.page()})
	} else {
		batches, err = r.gw.Thematic.Batches(r.ctx, r.who, p.Code, r.page())
	}
	if err != nil {
		return err
	}
	p.More = dict("Batches", batches, "Direction", cmp.Or(r.query("direction"), "from"))
	return r.render("entry/derived_batches", p)
}

func refreshThematic(r *request) error {
	run, err := r.gw.Thematic.Refresh(r.ctx, r.who, r.path("code"))
	if err != nil {
		return err
	}
	return r.redirect("/tasks/" + run.Task + "/runs/" + run.ID)
}
