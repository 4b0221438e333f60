package web

import (
	"cmp"
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func init() {
	get("/entries/new", showNewEntry)
	post("/entries/new", saveEntry, showNewEntry)
	get("/entries/{code}/edit", showEditEntry)
	post("/entries/{code}/edit", saveEntry, showEditEntry)
	get("/entries/similar", suggestSimilar)
	get("/entries/pick", suggestLinks)
	areaFunctions["entryName"] = func(v *view) any { return func(code string) string { return v.entryName(code) } }
	areaFunctions["categories"] = func(v *view) any { return v.categoryOptions }
	areaFunctions["itemProblems"] = func(v *view) any { return v.itemProblems }
}

// The items editor sends all its rows as JSON in this one field, since 2,000 items would be more
// fields than a form may have.
const itemsField = "items_json"

func (v *view) categoryOptions() ([]option, error) {
	categories, err := v.gw.Catalog.AllCategories()
	var options []option
	for _, category := range categories {
		if !category.Retired {
			options = append(options, option{category.Name, category.Name})
		}
	}
	return options, err
}

// itemProblems takes the problems in single items, as JSON for the editor to put beside their cells.
func (v *view) itemProblems() (string, error) {
	byPlace := map[string]string{}
	for _, problem := range v.formProblems() {
		if itemPlace.MatchString(problem.Field) {
			v.shown, byPlace[problem.Field] = append(v.shown, problem), problem.Text.In(v.lang)
		}
	}
	encoded, err := json.Marshal(byPlace)
	return string(encoded), err
}

func renderEntryForm(r *request, level string, entry *entryPage) error {
	lists, err := r.gw.Catalog.CodeLists(r.ctx, r.who, catalog.NameFilter{Request: page.Request{Limit: page.MaxLimit}})
	if err := cmp.Or(r.who.Require(catalog.Drafters...), err); err != nil {
		return err
	}
	return r.render("entry_form/form", dict("Level", level, "Entry", entry, "CodeLists", lists.Items, "MaxItems", rules.MaxItems))
}

// fillEntry starts the form from a version.
func (r *request) fillEntry(version *catalog.Version) error {
	content := proto.CloneOf(version.Content)
	items, err := json.Marshal(content.Items)
	content.Items, content.Private = nil, ""
	r.defaults.Set(itemsField, string(items))
	return cmp.Or(err, r.fill(content), r.fill(dict("private", version.Private)))
}

// showNewEntry may start from a copy of another entry.
func showNewEntry(r *request) error {
	level := cmp.Or(r.query("level"), rules.LevelData)
	if problem := rules.Levels.Check(level); problem != nil {
		return problem.At("level")
	}
	if r.query("copy") != "" {
		model, err := r.gw.Catalog.Get(r.ctx, r.who, r.query("copy"))
		if err != nil {
			return err
		}
		if err := r.fillEntry(cmp.Or(model.Proposed, model.Live)); err != nil {
			return err
		}
		// Assessments are of one body of data, and do not carry over to another.
		r.defaults.Del("secrecy_assessed")
		r.defaults.Del("privacy_assessed")
		level = model.Level
	}
	r.defaults.Set("level", level)
	return renderEntryForm(r, level, nil)
}

func showEditEntry(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	// A refused form is shown whatever has happened to the entry, so that nothing typed is lost.
	if !p.Can(rules.Edit) && r.problem == nil {
		return r.redirect(entryPath(p.Code))
	}
	if err := cmp.Or(r.fillEntry(cmp.Or(p.Proposed, p.Live)), r.fill(dict("revision", p.Revision))); err != nil {
		return err
	}
	if r.query("check") != "" {
		r.remarks = p.Problems
	}
	return renderEntryForm(r, p.Level, &p)
}

// readContent reads the fields that the entry form and the bulk edit share.
func (r *request) readContent() (*ledgerpb.Content, *catalog.Private, error) {
	var items any
	if text := r.value(itemsField); text != "" && json.Unmarshal([]byte(text), &items) != nil {
		return nil, nil, errValue.New(itemsField).At("items")
	}
	flatten(r.form, "items", items)
	r.closeUpRules()
	var rest struct {
		Private catalog.Private `json:"private"`
	}
	content := new(ledgerpb.Content)
	err := cmp.Or(r.decode(content), r.decode(&rest))
	return content, &rest.Private, err
}

func saveEntry(r *request) error {
	ref := r.entryRef()
	draft := catalog.Draft{Code: ref.Code, Revision: ref.Revision, Agency: r.value("agency"), Level: r.value("level")}
	var err error
	if draft.Content, draft.Private, err = r.readContent(); err != nil {
		return err
	}
	if draft.Code != "" {
		// The form does not show an import's further columns, and must not drop them.
		before, err := r.gw.Catalog.Get(r.ctx, r.who, draft.Code)
		if err != nil {
			return err
		}
		draft.Private.Extra = cmp.Or(cmp.Or(before.Proposed, before.Live).Private, new(catalog.Private)).Extra
	}
	entry, err := r.gw.Catalog.Save(r.ctx, r.who, draft)
	switch {
	case err != nil:
		return err
	case entry.Proposed == nil:
		return r.done(entryPath(entry.Code), "entry.unchanged")
	case r.value("then") == rules.Submit:
		return submitSaved(r, entry)
	}
	return r.done(entryPath(entry.Code), "entry.saved")
}

// submitSaved never shows the posted form again: the draft exists now, and sending that form with
// corrections would make a second one.
func submitSaved(r *request, entry catalog.Entry) error {
	_, err := r.gw.Catalog.Step(ledger.Part(r.ctx, rules.Submit), r.who, catalog.Ref{Code: entry.Code}, catalog.Step{Action: rules.Submit})
	if err == nil {
		return r.done(entryPath(entry.Code), "step.done.submit")
	}
	if r.fault(err).Kind == fault.Invalid {
		return r.done(entryPath(entry.Code)+"/edit?check=1", "entry.saved")
	}
	return r.done(entryPath(entry.Code), "entry.saved_only")
}

func suggestSimilar(r *request) error {
	var similar []catalog.Similar
	if r.query("name") != "" {
		var err error
		like := catalog.Likeness{Code: r.query("code"), Name: r.query("name"), Items: r.http.URL.Query()["item"]}
		if similar, err = r.gw.Catalog.Similar(r.ctx, r.who, like); err != nil {
			return err
		}
	}
	return r.renderPart("entry_form/form", "similar", similar[:min(len(similar), 5)])
}

// suggestLinks finds entries of the given levels to link to.
func suggestLinks(r *request) error {
	var hits []catalog.Hit
	for _, level := range slices.Compact(slices.Sorted(slices.Values(r.http.URL.Query()["level"]))) {
		q := catalog.Query{Text: r.query("q"), Level: level, Request: page.Request{Limit: 8}}
		if q.Text == "" {
			q.Agency = r.who.Agency
		}
		found, err := r.gw.Catalog.SearchCounting(r.who, q, nil)
		if err != nil {
			return err
		}
		hits = append(hits, found.Entries...)
	}
	return r.renderPart("entry_form/form", "candidates", hits)
}
