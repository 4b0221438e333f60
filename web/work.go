package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// desk is one role's list of catalog work.
type desk struct {
	Title string // a message key
	// States are its tabs, the first being what waits for this role.
	States []string
	// Steps are those that the role takes in bulk, by state.
	Steps map[string][]string
}

var desks = map[access.Role]desk{
	access.Cataloger: {
		"work.drafting",
		[]string{rules.StateDraft, rules.StateReturned, rules.StateSubmitted, rules.StateSigned, rules.StatePublished, rules.StateOffline, rules.StateDiscarded},
		map[string][]string{
			rules.StateDraft: {rules.Submit, rules.Discard}, rules.StateReturned: {rules.Submit, rules.Discard},
			rules.StateSubmitted: {rules.Withdraw}, rules.StateSigned: {rules.Withdraw},
			rules.StatePublished: {rules.RequestOffline}, rules.StateOffline: {rules.Republish},
		},
	},
	access.Approver: {
		"work.signing",
		[]string{rules.StateSubmitted, rules.StateSigned, rules.StateReturned, rules.StateDraft, rules.StatePublished, rules.StateOffline},
		map[string][]string{rules.StateSubmitted: {rules.Sign, rules.Return}},
	},
	access.Reviewer: {
		"work.reviewing",
		[]string{rules.StateSigned, rules.StateSubmitted, rules.StateReturned, rules.StateDraft, rules.StatePublished, rules.StateOffline, rules.StateDiscarded},
		map[string][]string{
			rules.StateSigned: {rules.Publish, rules.TakeOffline, rules.Return},
			rules.StateDraft:  {rules.Discard}, rules.StateReturned: {rules.Discard},
		},
	},
}

func init() {
	get("/work", showWork)
	for role, d := range desks {
		navigate(navItem{Section: sectionCatalog, Order: 20, Label: d.Title, Icon: "review", Path: "/work", Roles: []access.Role{role}})
	}
	stateTile(10, access.Cataloger, rules.StateReturned, "work.returned", "undo")
	stateTile(11, access.Cataloger, rules.StateDraft, "work.drafts", "edit")
	stateTile(10, access.Approver, rules.StateSubmitted, "work.to_sign", "review")
	stateTile(10, access.Reviewer, rules.StateSigned, "work.to_review", "review")
}

func stateTile(order int, role access.Role, state, label, icon string) {
	openWork(workTile{
		Order: order, Label: label, Icon: icon, Path: "/work?state=" + state, Roles: []access.Role{role},
		Count: func(r *request) (int, error) {
			return r.gw.Catalog.Count(r.who, catalog.Query{State: state, Agency: r.who.Agency})
		},
	})
}

// workQuery is the list that the user's desk shows: an agency's people see only their own.
func (r *request) workQuery() (catalog.Query, error) {
	if err := r.who.Require(access.Cataloger, access.Approver, access.Reviewer); err != nil {
		return catalog.Query{}, err
	}
	q := r.catalogQuery()
	q.State, q.Agency = cmp.Or(q.State, desks[r.who.Role].States[0]), cmp.Or(r.who.Agency, q.Agency)
	return q, nil
}

// workRow is an entry in the list. Comparison is set only in the side-by-side view.
type workRow struct {
	catalog.Hit
	Comparison *comparison
	Reason     string
}

// Ref is the value by which a row is selected: its code, and the revision that the user saw.
func (w workRow) Ref() string { return fmt.Sprint(w.Code, "@", w.Revision) }

func showWork(r *request) error { return renderWork(r, nil) }

func renderWork(r *request, outcome *bulkOutcome) error {
	q, err := r.workQuery()
	if err != nil {
		return err
	}
	seen := time.Now().UnixMilli()
	found, err := r.gw.Catalog.SearchCounting(r.who, q, []string{"state"})
	if err := r.keepPage(err); err != nil {
		return err
	}
	rows := make([]workRow, len(found.Entries))
	for i, hit := range found.Entries {
		rows[i].Hit = hit
		if r.query("view") == "compare" {
			entry, err := r.gw.Catalog.Get(r.ctx, r.who, hit.Code)
			if err != nil {
				return err
			}
			rows[i].Comparison, rows[i].Reason = new(r.compareWork(entry)), entry.Reason
		}
	}
	counts, err := r.stateCounts(q)
	if err != nil {
		return err
	}
	d := desks[r.who.Role]
	var steps []stepButton
	for _, action := range d.Steps[q.State] {
		steps = append(steps, newStepButton(action))
	}
	underReview := q.State == rules.StateSubmitted || q.State == rules.StateSigned
	return r.render("work/list", dict("Desk", d, "State", q.State, "Counts", counts, "Rows", rows, "Total", found.Total,
		"Steps", steps, "Editable", !underReview && slices.Contains(catalog.Drafters, r.who.Role), "Outcome", outcome, "Seen", seen,
		"Everything", r.problem != nil && r.value("everything") != ""))
}

// stateCounts counts what each tab would show under the same filters.
func (r *request) stateCounts(q catalog.Query) (map[string]int, error) {
	q.State, q.Request = "", page.Request{Limit: 1}
	found, err := r.gw.Catalog.SearchCounting(r.who, q, []string{"state"})
	return countsByValue(found.Counts["state"]), r.keepPage(err)
}
