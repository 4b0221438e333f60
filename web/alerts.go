package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// Alerts and their handling.
func init() {
	get("/alerts", showAlerts)
	get("/alerts/{id}", showAlert)
	post("/alerts/{id}", stepAlert, showAlert)
	post("/alerts/{id}/assignee", stepAlert, showAlert)
	navigate(navItem{Section: sectionHome, Order: 2, Label: "alert.title", Icon: "warning", Path: "/alerts"})
	openWork(workTile{
		Order: 90, Label: "alert.open_ones", Icon: "warning", Path: "/alerts", Roles: []access.Role{access.Cataloger, access.Reviewer, access.SysAdmin, access.SecAdmin},
		Count: func(r *request) (int, error) {
			open, err := r.gw.Alerts.List(r.ctx, r.who, alerts.Filter{State: alerts.Open, Request: page.Request{Limit: 1}})
			return open.Total, err
		},
	})
	vocabularies["AlertKinds"], vocabularies["AlertStates"], vocabularies["AlertSeverities"] = alerts.Kinds, alerts.States, alerts.Severities
	vocabularies["AlertActions"] = alerts.Actions
	colorTags("AlertStates", map[string]string{alerts.Unassigned: "gold", alerts.Assigned: "blue", alerts.Closed: "green"})
	colorTags("AlertSeverities", map[string]string{alerts.Critical: "red", alerts.Warning: "gold"})
}

func showAlerts(r *request) error {
	f := alerts.Filter{State: alerts.Open, Kind: r.query("kind"), Severity: r.query("severity"), About: r.query("about"), Request: r.page()}
	switch r.query("tab") {
	case "mine":
		f.Mine = true
	case "firing":
		f.State, f.Firing = "", true
	case "all":
		f.State = ""
	}
	f.State = cmp.Or(r.query("state"), f.State)
	list, err := r.gw.Alerts.List(r.ctx, r.who, f)
	if err != nil {
		return err
	}
	return r.render("alerts/list", list)
}

func showAlert(r *request) error {
	c, err := r.gw.Alerts.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	var handlers []option
	for _, h := range c.Handlers {
		handlers = append(handlers, option{h.Account, h.Name + " (" + h.Username + ")"})
	}
	r.defaults.Set("assignee", r.who.Account)
	// The administrators may open no page about data.
	linked := c.Link != "" && (!r.who.Is(access.SysAdmin, access.SecAdmin) || c.Entry == "")
	return r.render("alerts/show", dict("A", c, "Handlers", handlers, "Handles", len(c.Actions) > 1, "Linked", linked))
}

func stepAlert(r *request) error {
	var in alerts.StepRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	c, err := r.gw.Alerts.Step(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done("/alerts/"+c.ID, "alert.recorded")
}
