package web

import "github.com/catalogchain/catalogchain/gateway/tabular"

// Tracing a file to its grant.
func init() {
	navigate(navItem{Section: sectionAudit, Order: 25, Label: "trace.title", Icon: "search", Path: "/traces", Roles: sharingRoles})
	get("/traces", showTrace)
	post("/traces", traceFile, showTrace)
}

func showTrace(r *request) error {
	if err := r.who.Require(sharingRoles...); err != nil {
		return err
	}
	return r.render("grants/trace", dict())
}

func traceFile(r *request) error {
	if err := r.who.Require(sharingRoles...); err != nil {
		return err
	}
	file, err := r.file()
	if err != nil {
		return err
	}
	trace, err := r.gw.Tracing.Trace(r.ctx, r.who, file, tabular.Options{Encoding: r.value("encoding")})
	if err != nil {
		return err
	}
	return r.render("grants/trace", dict("Trace", trace, "Name", file.Name))
}
