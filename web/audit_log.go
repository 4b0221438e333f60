package web

import (
	"io"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The activity log, and auditors' requests for evidence.
func init() {
	areaFunctions["menuItem"] = func(*view) any { return menuItem }
	get("/audit/log", showActivityLog)
	get("/audit/log/export", sendActivityLog)
	get("/audit/log/proof", sendActivityProof)
	get("/audit/inquiries", showInquiries)
	post("/audit/inquiries", inquire, showInquiries)
	get("/audit/inquiries/{id}", showInquiry)
	publicForm("/evidence", showEvidenceForm, sendEvidence)
	navigate(navItem{Section: sectionAudit, Order: 12, Label: "activity.title", Icon: "list", Path: "/audit/log", Roles: []access.Role{access.Auditor}})
	colorTags("activity.kind", map[string]string{activity.SignIn: "blue", activity.Admin: "purple", activity.Data: "gold", activity.Change: "green"})
}

func activityFilter(r *request) activity.Filter {
	return activity.Filter{
		Account: r.query("account"), Kind: r.query("kind"), Text: r.query("q"), From: r.query("from"), To: r.query("to"), Refused: r.query("refused") != "",
	}
}

func showActivityLog(r *request) error {
	lines, err := r.gw.Activity.Lines(r.ctx, r.who, activity.Search{Filter: activityFilter(r), Request: r.page()})
	if err != nil {
		return err
	}
	export := r.here()
	export.Path += "/export"
	return r.render("audit/log", dict("Lines", lines, "Kinds", activity.Kinds, "Export", export.String()))
}

func sendActivityLog(r *request) error {
	in := activity.ExportRequest{Filter: activityFilter(r)}
	return r.send(server.File{Name: in.Filename(), Write: func(w io.Writer) error { return r.gw.Activity.Export(r.ctx, r.who, in, w) }})
}

func sendActivityProof(r *request) error {
	proof, err := r.gw.Audit.ProveActivity(r.ctx, r.who, r.query("line"))
	if err != nil {
		return err
	}
	return r.sendProof(proof)
}

// auditable lists the nodes that this one may audit besides itself.
func auditable(r *request) (options []option, err error) {
	nodes, err := r.gw.Audit.Auditable(r.who)
	if fault.ErrRole.Is(err) {
		return nil, nil
	}
	for _, node := range nodes {
		options = append(options, option{node.Id, node.Name})
	}
	return options, err
}

func showInquiries(r *request) error {
	inquiries, err := r.gw.Audit.Inquiries(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	nodes, err := auditable(r)
	if err != nil {
		return err
	}
	r.defaults["logs"] = r.gw.Audit.Logs()
	r.defaults.Set("chain", "true")
	return r.render("audit/inquiries", dict("List", inquiries, "Nodes", nodes, "Logs", r.gw.Audit.Logs()))
}

func inquire(r *request) error {
	var in audit.InquiryRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Accounts = strings.Fields(r.value("accounts"))
	inquiry, err := r.gw.Audit.Inquire(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.done("/audit/inquiries/"+inquiry.ID, "inquiry.made")
}

func showInquiry(r *request) error {
	inquiry, err := r.gw.Audit.Inquiry(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.render("audit/inquiry", dict("Inquiry", inquiry, "Here", inquiry.Node == r.gw.NodeID))
}

func showEvidenceForm(r *request) error { return r.render("audit/evidence", nil) }

func sendEvidence(r *request) error {
	bundle, err := r.gw.Audit.Collect(r.ctx, r.value("ticket"))
	if err != nil {
		return err
	}
	return r.send(server.File{Name: bundle.Filename, Write: bundle.Write})
}

// menuItem returns the label of the link under which a role finds a route, such as "GET /alerts/{id}".
func menuItem(role, route string) string {
	_, path, _ := strings.Cut(route, " ")
	m := menuFor(access.Principal{Role: access.Role(role)}, path)
	if strings.HasPrefix(path, "/entries/") { // "Find entries" would misname an edit or a step
		return m.Section()
	}
	return m.Current.Label
}
