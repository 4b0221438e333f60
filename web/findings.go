package web

import (
	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// Audit findings and their answers.
func init() {
	get("/findings", showFindings)
	post("/findings", fileFinding, showFindings)
	get("/findings/{id}", showFinding)
	post("/findings/{id}", stepFinding, showFinding)
	navigate(navItem{Section: sectionAudit, Order: 14, Label: "finding.title", Icon: "warning", Path: "/findings", Roles: append([]access.Role{access.Approver}, audit.Overseers...)})
	findingTile(70, rules.FindingAnswered, "finding.to_review", "review")
	findingTile(71, rules.FindingOpen, "home.unanswered", "warning")
	vocabularies["FindingStates"], vocabularies["FindingSteps"], vocabularies["Severities"] = rules.FindingStates, rules.FindingSteps, rules.Severities
	colorTags("FindingStates", map[string]string{rules.FindingOpen: "gold", rules.FindingAnswered: "blue", rules.FindingClosed: "green"})
	colorTags("Severities", map[string]string{"medium": "gold", rules.SeverityHigh: "red"})
}

func findingTile(order int, state, label, icon string) {
	openWork(workTile{
		Order: order, Label: label, Icon: icon, Path: "/findings?state=" + state, Roles: []access.Role{access.Auditor},
		Count: func(r *request) (int, error) {
			found, err := r.gw.Audit.Findings(r.ctx, r.who, audit.FindingFilter{State: state, Request: page.Request{Limit: 1}})
			return found.Total, err
		},
	})
}

func showFindings(r *request) error {
	findings, err := r.gw.Audit.Findings(r.ctx, r.who, audit.FindingFilter{State: r.query("state"), Request: r.page()})
	if err != nil {
		return err
	}
	nodes, err := auditable(r)
	if err != nil {
		return err
	}
	r.defaults.Set("severity", "medium")
	return r.render("findings/list", dict("List", findings, "Nodes", nodes))
}

func fileFinding(r *request) error {
	var in audit.FindingRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	finding, err := r.gw.Audit.File(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.done("/findings/"+finding.ID, "finding.recorded")
}

func showFinding(r *request) error {
	finding, err := r.gw.Audit.Finding(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.render("findings/show", finding)
}

func stepFinding(r *request) error {
	var in audit.FindingStep
	if err := r.decode(&in); err != nil {
		return err
	}
	finding, err := r.gw.Audit.StepFinding(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done("/findings/"+finding.ID, "finding.recorded")
}
