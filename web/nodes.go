package web

import (
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/cascade"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// The chain's nodes, and what passes between them.
func init() {
	navigate(navItem{Section: sectionNetwork, Order: 10, Label: "nodes.title", Icon: "chain", Path: "/nodes"})
	colorTags("nodes.states", map[string]string{"self": "blue", "up": "green", "down": "red"})
	colorTags("nodes.flow_states", map[string]string{"current": "green", "behind": "gold"})
	get("/nodes", showNodes)
	get("/nodes/flows", showFlows)
	get("/nodes/transfers", showTransfers)
	get("/nodes/backflows", showBackflows)
	post("/nodes/changes", changeNode, showNodes)
	post("/nodes/flows", setFlow, showFlows)
	post("/nodes/backflows", setBackflow, showBackflows)
}

func showNodes(r *request) error {
	nodes, err := r.gw.Cascade.Nodes(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	traffic, err := r.gw.Cascade.Traffic(r.ctx, r.who, page.Request{Limit: page.MaxLimit})
	if err != nil {
		return err
	}
	return r.render("nodes/list", dict("Nodes", nodes, "Traffic", traffic, "MayChange", r.who.Is(access.SysAdmin)))
}

func (r *request) transferQuery() cascade.TransferQuery {
	return cascade.TransferQuery{Grant: r.query("grant"), Request: r.page()}
}

func showFlows(r *request) error {
	flows, err := r.gw.Cascade.Flows(r.ctx, r.who, r.transferQuery())
	if err != nil {
		return err
	}
	return r.render("nodes/flows", flows)
}

func showTransfers(r *request) error {
	transfers, err := r.gw.Cascade.Transfers(r.ctx, r.who, r.transferQuery())
	if err != nil {
		return err
	}
	return r.render("nodes/transfers", transfers)
}

func showBackflows(r *request) error {
	marks, err := r.gw.Cascade.Backflows(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("nodes/backflows", marks)
}

func changeNode(r *request) error {
	id, err := r.required("node")
	if err != nil {
		return err
	}
	change := cascade.NodeChange{Name: r.value("name"), Division: r.value("division")}
	if retire, restore := r.value("retire") != "", r.value("restore") != ""; retire != restore {
		change.Retired = &retire
	}
	if _, err := r.gw.Cascade.Change(r.ctx, r.who, id, change); err != nil {
		return err
	}
	return r.done("/nodes", "nodes.saved")
}

func setFlow(r *request) error {
	grant, err := r.required("grant")
	if err != nil {
		return err
	}
	if _, err := r.gw.Cascade.SetFlow(r.ctx, r.who, grant, cascade.FlowChange{Running: r.value("stop") == ""}); err != nil {
		return err
	}
	return r.done("/nodes/flows", "nodes.saved")
}

func setBackflow(r *request) error {
	if _, err := r.gw.Cascade.SetBackflow(r.ctx, r.who, cascade.BackflowChange{Entry: r.value("entry"), Item: r.value("item")}); err != nil {
		return err
	}
	return r.done("/nodes/backflows", "nodes.saved")
}
