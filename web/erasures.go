package web

import (
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/erasure"
)

// The pages on which rows are erased, and front machines cleaned.
func init() {
	navigate(navItem{Section: sectionCollection, Order: 70, Label: "erasure.erasures", Icon: "close", Path: "/erasures", Roles: erasure.Readers})
	vocabularies["ErasureStates"], vocabularies["ErasureGrounds"] = rules.ErasureStates, rules.ErasureGrounds
	colorTags("ErasureStates", map[string]string{rules.ErasureRequested: "gold", rules.ErasureApproved: "blue", rules.ErasureDone: "green", rules.ErasureRejected: "red"})
	get("/erasures", showErasures)
	get("/erasures/new", showNewErasure)
	post("/erasures/new", requestErasure, showNewErasure)
	get("/erasures/{id}", showErasure)
	post("/erasures/{id}/steps/{action}", stepErasure, showErasure)
	post("/tasks/{id}/retention", setRetention, showTask)
}

func showErasures(r *request) error {
	list, err := r.gw.Erasures.List(r.ctx, r.who, erasure.Filter{Entry: r.query("entry"), State: r.query("state"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("erasures/list", list)
}

// showNewErasure first asks for the entry, whose items it then offers.
func showNewErasure(r *request) error {
	if err := r.who.Require(access.Cataloger, access.Approver, access.Reviewer); err != nil {
		return err
	}
	var items []string
	entry, err := r.gw.Catalog.Get(r.ctx, r.who, r.query("entry"))
	if err == nil && entry.Live != nil {
		for _, item := range entry.Live.Content.Items {
			items = append(items, item.Name)
		}
	}
	return r.render("erasures/new", dict("Entry", entry, "Items", items))
}

func requestErasure(r *request) error {
	var in erasure.Request
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Entry, in.Values = r.http.URL.Query().Get("entry"), strings.Split(r.value("values"), "\n")
	made, err := r.gw.Erasures.Request(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.done("/erasures/"+made.ID, "erasure.requested")
}

func showErasure(r *request) error {
	shown, err := r.gw.Erasures.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	counting := shown.State == rules.ErasureRequested && shown.Matches == nil && shown.Values != nil
	return r.render("erasures/erasure", dict("Erasure", shown, "Busy", counting || shown.State == rules.ErasureApproved))
}

func stepErasure(r *request) error {
	shown, err := r.gw.Erasures.Step(r.ctx, r.who, r.path("id"), erasure.Step{Action: r.path("action"), Reason: r.value("reason")})
	if err != nil {
		return err
	}
	return r.done("/erasures/"+shown.ID, "erasure.recorded")
}

// setRetention takes no number of days for off.
func setRetention(r *request) error {
	var in collection.Retention
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Clean = strings.TrimSpace(r.value("keep_days")) != ""
	task, err := r.gw.Collection.SetRetention(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done("/tasks/"+task.ID, "retention.saved")
}
