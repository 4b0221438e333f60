package web

import (
	"net/url"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

const demandsPath = "/lists/demands"

// The demand list.
func init() {
	vocabularies["DemandStates"], vocabularies["DemandSteps"] = rules.DemandStates, rules.DemandSteps
	colorTags("DemandStates", map[string]string{
		rules.DemandFiled: "gold", rules.DemandSigned: "blue", rules.DemandAssigned: "blue", rules.DemandAccepted: "purple",
		rules.DemandDeclined: "gold", rules.DemandMet: "green", rules.DemandRefused: "red",
	})
	get(demandsPath, showDemands)
	get(demandsPath+"/new", showDemandForm)
	post(demandsPath+"/new", fileDemand, showDemandForm)
	get(demandsPath+"/{id}", showDemand)
	post(demandsPath+"/{id}/{action}", stepDemand, showDemand)
}

func demandPath(id string) string { return demandsPath + "/" + url.PathEscape(id) }

func showDemands(r *request) error {
	demands, err := r.gw.Sharing.Demands(r.ctx, r.who, sharing.DemandFilter{State: r.query("state"), Side: r.query("side"), Text: r.query("q"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("lists/demands", demands)
}

func showDemandForm(r *request) error { return r.render("lists/demand_form", nil) }

func fileDemand(r *request) error {
	var in sharing.DemandRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	// An item's name may hold a space.
	in.Items = strings.FieldsFunc(r.value("items"), func(r rune) bool { return strings.ContainsRune("\r\n\t,，、;；", r) })
	demand, err := r.gw.Sharing.FileDemand(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.done(demandPath(demand.ID), "demand.filed")
}

func showDemand(r *request) error {
	demand, err := r.gw.Sharing.Demand(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	var entries []catalog.Hit
	if r.who.Agency != "" && r.who.Agency == demand.Provider {
		if entries, err = ownEntries(r, rules.StatePublished, ""); err != nil {
			return err
		}
	}
	if err := r.fill(dict("revision", demand.Revision, "provider", demand.Provider)); err != nil {
		return err
	}
	step, running := map[string]int{
		rules.DemandFiled: 1, rules.DemandSigned: 2, rules.DemandDeclined: 2, rules.DemandAssigned: 3, rules.DemandAccepted: 4, rules.DemandMet: 5,
	}[demand.State]
	dialogs := stepDialogs(demand.Actions, rules.DemandNeedsReason,
		primaryStep(rules.Sign), primaryStep(rules.AssignDemand), primaryStep(rules.AcceptDemand), plainStep(rules.MeetDemand),
		dangerStep(rules.DeclineDemand), dangerStep(rules.Refuse), dangerStep(rules.Withdraw))
	return r.render("lists/demand", dict("Demand", demand, "Step", step, "Running", running, "Dialogs", dialogs, "Entries", entries))
}

func stepDemand(r *request) error {
	var in sharing.DemandStep
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Action = r.path("action")
	demand, err := r.gw.Sharing.StepDemand(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done(demandPath(demand.ID), "lists.done", "Step", r.label("DemandSteps", in.Action))
}
