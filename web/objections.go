package web

import (
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/objections"
)

// The pages on which data is objected to, corrected and confirmed.
func init() {
	navigate(navItem{
		Section: sectionCollection, Order: 60, Label: "objection.objections", Icon: "warning", Path: "/objections",
		Roles: []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor},
	})
	vocabularies["ObjectionStates"], vocabularies["ObjectionSteps"] = rules.ObjectionStates, rules.ObjectionSteps
	vocabularies["ObjectionSubjects"] = rules.ObjectionSubjects
	colorTags("ObjectionStates", map[string]string{
		rules.ObjectionRaised: "gold", rules.ObjectionAccepted: "blue", rules.ObjectionRejected: "red",
		rules.ObjectionCorrected: "purple", rules.ObjectionConfirmed: "green",
	})
	get("/objections", showObjections)
	get("/objections/new", showNewObjection)
	post("/objections/new", raiseObjection, showNewObjection)
	get("/objections/{id}", showObjection)
	post("/objections/{id}/steps/{action}", stepObjection, showObjection)
}

func showObjections(r *request) error {
	list, err := r.gw.Objections.List(r.ctx, r.who, objections.Filter{
		Entry: r.query("entry"), State: r.query("state"), Waiting: r.query("tab") == "waiting", Request: r.page(),
	})
	if err != nil {
		return err
	}
	return r.render("objections/list", list)
}

func showNewObjection(r *request) error {
	if err := r.who.Require(access.Cataloger, access.Approver, access.Reviewer); err != nil {
		return err
	}
	// Without an entry, the page only asks for one.
	var items []string
	var name string
	if entry, err := r.gw.Catalog.Get(r.ctx, r.who, r.query("entry")); err == nil && entry.Live != nil {
		name = entry.Name
		for _, item := range entry.Live.Content.Items {
			items = append(items, item.Name)
		}
	}
	return r.render("objections/new", dict("Name", name, "Items", items))
}

func raiseObjection(r *request) error {
	var in objections.Request
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Rows = strings.Split(r.value("rows"), "\n")
	objection, err := r.gw.Objections.Raise(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.done("/objections/"+objection.ID, "objection.raised")
}

func showObjection(r *request) error {
	objection, err := r.gw.Objections.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	var steps []stepButton
	for _, action := range objection.Actions {
		step := stepButton{Action: action, NeedsReason: rules.ObjectionNeedsReason(action)}
		if action == rules.CorrectObjection || action == rules.ConfirmObjection {
			step.Class = "primary"
		}
		steps = append(steps, step)
	}
	progress := map[string]int{
		rules.ObjectionRaised: 1, rules.ObjectionAccepted: 2, rules.ObjectionCorrected: 3, rules.ObjectionConfirmed: 4,
	}[objection.State]
	return r.render("objections/objection", dict("Objection", objection, "Steps", steps, "Progress", progress))
}

func stepObjection(r *request) error {
	var in objections.Step
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Action = r.path("action")
	objection, err := r.gw.Objections.Step(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done("/objections/"+objection.ID, "objection.recorded")
}
