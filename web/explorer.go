package web

import (
	"encoding/json"
	"net/url"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
)

// The ledger's blocks, transactions and records.
func init() {
	get("/ledger", showLedger)
	get("/ledger/blocks/{number}", showBlock)
	get("/ledger/transactions/{id}", showTransaction)
	get("/ledger/records", showRecord)
	navigate(navItem{Section: sectionAudit, Order: 11, Label: "ledger.title", Icon: "chain", Path: "/ledger"})
	openWork(workTile{
		Order: 75, Label: "audit.height", Icon: "chain", Path: "/ledger", Roles: []access.Role{access.Auditor, access.SysAdmin},
		Count: func(r *request) (int, error) { return int(r.gw.Index.Head().Height), nil },
	})
	areaFunctions["oversees"] = func(v *view) any { return func() bool { return v.who.Is(audit.Overseers...) } }
	areaFunctions["matchPath"] = func(*view) any { return matchPath }
	areaFunctions["indented"] = func(*view) any {
		return func(content json.RawMessage) (string, error) {
			text, err := json.MarshalIndent(content, "", "  ")
			return string(text), err
		}
	}
}

func matchPath(m audit.LedgerMatch) string {
	if m.Type == audit.FoundRecord {
		return "/ledger/records?key=" + url.QueryEscape(m.ID)
	}
	return "/ledger/" + m.Type + "s/" + m.ID
}

func showLedger(r *request) error {
	if text := r.query("q"); text != "" {
		matches, err := r.gw.Audit.Search(r.ctx, r.who, audit.LedgerSearch{Text: text})
		if err != nil {
			return err
		} else if matches.Total == 1 {
			return r.redirect(matchPath(matches.Items[0]))
		}
		return r.render("ledger/search", matches.Items)
	}
	if !r.who.Is(audit.Overseers...) {
		return r.render("ledger/search", []audit.LedgerMatch{})
	}
	blocks, err := r.gw.Audit.Blocks(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("ledger/blocks", blocks)
}

func showBlock(r *request) error {
	found, err := r.gw.Audit.Block(r.ctx, r.who, r.path("number"), r.page())
	if err != nil {
		return err
	}
	return r.render("ledger/block", dict("B", found.Block, "Transactions", found.Transactions, "Latest", found.Latest,
		"Before", found.Block.Number-1, "After", found.Block.Number+1))
}

func showTransaction(r *request) error {
	found, err := r.gw.Audit.Transaction(r.ctx, r.who, r.path("id"), r.page())
	if err != nil {
		return err
	}
	return r.render("ledger/transaction", found)
}

func showRecord(r *request) error {
	revisions, err := r.gw.Audit.Revisions(r.ctx, r.who, audit.RecordRequest{Key: r.query("key"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("ledger/record", revisions)
}
