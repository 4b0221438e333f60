package web

import (
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/source"
)

// The allow-list of the addresses that sources may have.
func init() {
	navigate(navItem{
		Section: sectionAdmin, Order: 60, Label: "hosts.title", Icon: "server", Path: "/allowed-hosts",
		Roles: []access.Role{access.SysAdmin, access.SecAdmin, access.Auditor},
	})
	get("/allowed-hosts", showHosts)
	post("/allowed-hosts", allowHost, showHosts)
	post("/allowed-hosts/{id}/delete", disallowHost, showHosts)
}

func showHosts(r *request) error {
	hosts, err := r.gw.Sources.AllowedHosts(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("hosts/list", hosts)
}

func allowHost(r *request) error {
	var rule source.Rule
	if err := r.decode(&rule); err != nil {
		return err
	}
	if _, err := r.gw.Sources.Allow(r.ctx, r.who, rule); err != nil {
		return err
	}
	return r.done("/allowed-hosts", "hosts.added")
}

func disallowHost(r *request) error {
	if err := r.gw.Sources.Disallow(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.done("/allowed-hosts", "hosts.removed")
}
