package web

import "github.com/catalogchain/catalogchain/gateway/access"

// The gateways that serve this node.
func init() {
	navigate(navItem{
		Section: sectionAdmin, Order: 65, Label: "gateways.title", Icon: "server", Path: "/gateways",
		Roles: []access.Role{access.SysAdmin, access.SecAdmin, access.Auditor},
	})
	get("/gateways", showGateways)
}

func showGateways(r *request) error {
	members, err := r.gw.Gateways(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("gateways/list", dict("Members", members, "Shared", r.gw.Cluster.Shared()))
}
