package web

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// Provenance, receipts, and the pages on which overseers check the node.
func init() {
	get("/entries/{code}/provenance", showProvenance)
	get("/entries/{code}/receipt", sendReceipt)
	get("/receipts", showReceipts)
	post("/receipts", verifyReceipt, showReceipts)
	get("/receipts/trust", sendTrust)
	get("/audit", showAudit)
	get("/audit/checks", showChecks)
	post("/audit/checks", startCheck, showChecks)
	get("/audit/checks/{id}", showCheck)
	navigate(navItem{Section: sectionAudit, Order: 10, Label: "audit.title", Icon: "chain", Path: "/audit", Roles: audit.Overseers})
	navigate(navItem{Section: sectionAudit, Order: 20, Label: "receipt.title", Icon: "shield", Path: "/receipts"})
	areaFunctions["changedValue"] = func(v *view) any { return v.changedValue }
	colorTags("check.state", map[string]string{audit.Running: "blue", audit.Passed: "green", audit.Failed: "red"})
	colorTags("event.kind", map[string]string{
		"entry": "blue", "verification": "purple", "task": "gold", "batch": "gold", "grant": "green", "delivery": "green",
	})
}

func showProvenance(r *request) error {
	entry, err := r.gw.Catalog.Get(r.ctx, r.who, r.path("code"))
	if err != nil {
		return err
	}
	events, err := r.gw.Audit.Provenance(r.ctx, r.who, entry.Code, audit.ProvenanceRequest{Kind: r.query("kind"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("audit/provenance", dict("Entry", entry, "Events", events, "Kinds", audit.Kinds))
}

// changedValue puts one side of a change into words, as the entry's own page does.
func (v *view) changedValue(change catalog.Change, stored string) string {
	fields := entryFields
	if change.Item != "" {
		fields = itemFields
	}
	i := slices.IndexFunc(fields, func(f shownField) bool { return f.name == change.Field })
	if i < 0 || fields[i].vocabulary == "" {
		return stored
	}
	values := strings.Split(stored, ", ")
	for j, value := range values {
		values[j] = v.label(fields[i].vocabulary, value)
	}
	return strings.Join(values, ", ")
}

func sendReceipt(r *request) error {
	receipt, err := r.gw.Audit.Receipt(r.ctx, r.who, r.path("code"), audit.ReceiptRequest{Record: r.query("record")})
	if err != nil {
		return err
	}
	return r.send(server.File{Name: receipt.Filename(), Write: receipt.Write})
}

func showReceipts(r *request) error { return renderReceipts(r, nil) }

func renderReceipts(r *request, proof *audit.Proof) error {
	trust, err := r.gw.Audit.Trust(r.ctx, r.who, audit.TrustRequest{})
	if err != nil {
		return err
	}
	return r.render("audit/receipts", dict("Trust", trust, "Proof", proof))
}

func verifyReceipt(r *request) error {
	file, err := r.file()
	if err != nil {
		return err
	}
	proof, err := r.gw.Audit.VerifyReceipt(r.ctx, r.who, file)
	if err != nil {
		return err
	}
	return renderReceipts(r, &proof)
}

func sendTrust(r *request) error {
	trust, err := r.gw.Audit.Trust(r.ctx, r.who, audit.TrustRequest{})
	if err != nil {
		return err
	}
	return r.send(server.File{Name: audit.TrustFilename, Write: trust.Write})
}

func showAudit(r *request) error {
	if code := r.query("code"); code != "" {
		return r.redirect(entryPath(catalog.ParseCode(code)) + "/provenance")
	}
	status, err := r.gw.Audit.Status(r.ctx, r.who)
	if err != nil {
		return err
	}
	data := dict("Status", status)
	if r.who.Is(access.Auditor) {
		if data["Events"], err = r.gw.Audit.Activity(r.ctx, r.who, audit.ActivityRequest{Kind: r.query("kind"), Request: r.page()}); err != nil {
			return err
		}
	}
	return r.render("audit/overview", data)
}

func showChecks(r *request) error {
	checks, err := r.gw.Audit.Checks(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("audit/checks", checks)
}

func startCheck(r *request) error {
	check, err := r.gw.Audit.StartCheck(r.ctx, r.who, audit.CheckRequest{Checkpoint: r.value("checkpoint")})
	if err != nil {
		return err
	}
	return r.redirect("/audit/checks/" + check.ID)
}

func showCheck(r *request) error {
	check, err := r.gw.Audit.Check(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.render("audit/check", check)
}
