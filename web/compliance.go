package web

import (
	"github.com/catalogchain/catalogchain/gateway/compliance"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// Compliance reports and their risk assessments.
func init() {
	get("/compliance", listCompliance)
	post("/compliance", makeCompliance, listCompliance)
	get("/compliance/{id}", showCompliance)
	post("/compliance/{id}", assessCompliance, showCompliance)
	get("/compliance/{id}/print", func(r *request) error {
		report, err := r.gw.Compliance.Get(r.ctx, r.who, r.path("id"), compliance.Filter{})
		if err != nil {
			return err
		}
		return r.render("compliance/print", report)
	})
	get("/compliance/{id}/export", func(r *request) error {
		name, write, err := r.gw.Compliance.Export(r.ctx, r.who, r.path("id"), r.lang)
		if err != nil {
			return err
		}
		return r.send(server.File{Name: name, Write: write})
	})
	get("/compliance/{id}/original", func(r *request) error {
		name, write, err := r.gw.Compliance.Original(r.ctx, r.who, r.path("id"))
		if err != nil {
			return err
		}
		return r.send(server.File{Name: name, Write: write})
	})
	get("/compliance/{id}/receipt", func(r *request) error {
		receipt, err := r.gw.Compliance.Receipt(r.ctx, r.who, r.path("id"))
		if err != nil {
			return err
		}
		return r.send(server.File{Name: receipt.Filename(), Write: receipt.Write})
	})
	navigate(navItem{Section: sectionOversight, Order: 30, Label: "compliance.title", Icon: "check", Path: "/compliance", Roles: compliance.Readers})
	vocabularies["ComplianceResults"], vocabularies["ComplianceChecks"], vocabularies["Risks"] = compliance.Results, compliance.Checks, compliance.Risks
	colorTags("ComplianceResults", map[string]string{compliance.Pass: "green", compliance.Warn: "gold", compliance.Fail: "red"})
	colorTags("Risks", map[string]string{compliance.Low: "green", compliance.Medium: "gold", compliance.High: "red"})
}

func listCompliance(r *request) error {
	list, err := r.gw.Compliance.List(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("compliance/list", list)
}

func makeCompliance(r *request) error {
	report, err := r.gw.Compliance.Make(r.ctx, r.who)
	if err != nil {
		return err
	}
	return r.done("/compliance/"+report.ID, "compliance.made")
}

func showCompliance(r *request) error {
	report, err := r.gw.Compliance.Get(r.ctx, r.who, r.path("id"), compliance.Filter{Result: r.query("result"), Risk: r.query("rated"), Request: r.page()})
	if err != nil {
		return err
	}
	r.defaults.Set("risk", report.Summary.Risk)
	return r.render("compliance/show", report)
}

func assessCompliance(r *request) error {
	var in compliance.Judgement
	if err := r.decode(&in); err != nil {
		return err
	}
	report, err := r.gw.Compliance.Assess(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done("/compliance/"+report.ID, "compliance.assessed")
}
