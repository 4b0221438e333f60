package main

import (
	"time"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/compliance"
)

func init() {
	parent := group("compliance", "Check every grant's allow-list, quota, term and encryption, and assess the risk")
	paged(remote(parent, "list", "List the reports, the latest first", func(c *call) error {
		return c.list(c.path("/compliance"), "id", "made=made_at", "scheduled", "grants=summary.grants", "failed=summary.failed", "risk=summary.risk", "assessed")
	}))
	remote(parent, "make", "Make a report now, and anchor it", func(c *call) error { return answer(c, "POST", "/compliance", nil, c.printCompliance) })
	show := paged(remote(parent, "show ID", "Show a report, with what did not pass", func(c *call) error {
		return answer(c, "GET", c.path("/compliance/{}", "result", "risk"), nil, c.printCompliance)
	})).Flags()
	show.String("result", "", "only grants whose worst result is fail, warn or pass")
	show.String("risk", "", "only grants of high, medium or low risk")
	assess := remote(parent, "assess ID CONCLUSION", "Add a risk assessment to a report, and anchor it", func(c *call) error {
		fields := c.fields("risk", "measures")
		fields["conclusion"] = c.args[1]
		return answer(c, "POST", c.path("/compliance/{}/assessments"), fields, c.printCompliance)
	}).Flags()
	assess.String("risk", "", "low, medium or high")
	assess.String("measures", "", "what will be done, by whom and when")
	for name, summary := range map[string]string{
		"export":   "Save a report as XLSX",
		"original": "Save the file of a report or an assessment, whose SHA-256 is on the ledger",
		"receipt":  "Save the proof of that digest, for receipt verify",
	} {
		saving(remote(parent, name+" ID", summary, func(c *call) error { return c.save("GET", c.path("/compliance/{}/"+name), nil) }))
	}
}

func (c *call) printCompliance(r compliance.Shown) {
	language := client.FromEnvironment().Language
	findings := func(checks []compliance.Check) {
		for _, check := range checks {
			if check.Result != compliance.Pass {
				c.say("    %s %s: %s", check.Name, check.Result, check.Text.In(language))
			}
		}
	}
	c.say("Report %s of %s: %d grants, %d failed, %d to improve; %s risk", r.ID, r.MadeAt.Local().Format(time.DateTime),
		r.Summary.Grants, r.Summary.Failed, r.Summary.Warned, r.Summary.Risk)
	if r.Anchor.Place == nil {
		c.say("%s, not on the ledger yet", r.Anchor.Digest)
	} else {
		c.say("%s, in block %d", r.Anchor.Digest, r.Anchor.Place.Block)
	}
	findings(r.Platform)
	for _, g := range r.Grants.Items {
		c.say("%s  %s, %s risk  %s: %s", g.Grant, g.Result, g.Risk, g.ConsumerName, g.EntryName)
		findings(g.Checks)
	}
	if len(r.Grants.Items) < r.Grants.Total {
		c.say("Grants shown: %d of %d", len(r.Grants.Items), r.Grants.Total)
	}
	for _, a := range r.Assessments {
		c.say("Assessment %s by %s: %s risk. %s %s", a.ID, a.MadeBy, a.Risk, a.Conclusion, a.Measures)
	}
}
