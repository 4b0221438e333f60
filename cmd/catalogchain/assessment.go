package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/assessment"
	"github.com/catalogchain/catalogchain/gateway/page"
)

var (
	assessmentFlags   = []string{"from", "to", "node", "agency", "sort"}
	assessmentColumns = []string{
		"rank", "name", "score", "coverage=coverage.percent", "attached=attached.percent", "updates=updates.percent",
		"reconciled=reconciliation.percent", "quality=quality.percent", "replies=replies.percent",
		"provided=provided.rows", "used=used.rows", "cases=benefit.cases",
	}
	benefitFields = []string{"grant", "month", "name=entry_name", "consumer=consumer_name", "field", "cases", "documents", "visits", "hours", "yuan"}
)

func init() {
	assessments := group("assessment", "Assess agencies and districts over a period")
	periodFlags(paged(remote(assessments, "show", "Print the figures by district and by agency", func(c *call) error {
		return answer(c, "GET", c.path("/assessment", assessmentFlags...), nil, func(a struct {
			From, To  string
			Districts []any
			Agencies  page.Of[any]
		},
		) {
			c.say("From %s to %s", a.From, a.To)
			c.table(a.Districts, assessmentColumns...)
			c.say("Agencies: %d of %d", len(a.Agencies.Items), a.Agencies.Total)
			c.table(a.Agencies.Items, assessmentColumns...)
		})
	})))
	remote(assessments, "trend", "Print the rows collected, and the deliveries and calls, of each of the last days", func(c *call) error {
		return answer(c, "GET", "/assessment/trend", nil, func(t struct{ Days []any }) { c.table(t.Days, "day", "collected", "provided", "received") })
	})
	periodFlags(saving(remote(assessments, "export", "Save all the figures as XLSX", func(c *call) error {
		return c.save("GET", c.path("/assessment/export", assessmentFlags...), nil)
	})))

	benefits := group("benefit", "Report what shared data achieved")
	report := remote(benefits, "report GRANT", "Report on a month's use of a grant, or correct that report", func(c *call) error {
		report := c.fields("month", "field", "account", "cases", "documents", "visits", "hours", "yuan")
		report["grant"] = c.args[0]
		return c.show("POST", "/benefits", report, benefitFields...)
	}).Flags()
	report.String("month", "", "as 2030-12 (default: this month)")
	report.String("field", "", "one of "+strings.Join(rules.Fields.Values(), ", "))
	report.String("account", "", "what was achieved; kept off chain")
	report.Uint64("cases", 0, "cases handled with the data")
	report.Uint64("documents", 0, "documents that people no longer had to hand in")
	report.Uint64("visits", 0, "visits that they no longer had to make")
	report.Uint64("hours", 0, "hours of work saved")
	report.Uint64("yuan", 0, "money saved or recovered")
	paged(remote(benefits, "list", "List reports", func(c *call) error {
		return c.list(c.path("/benefits", "grant"), benefitFields...)
	})).Flags().String("grant", "", "only under this grant")
}

func periodFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("from", "", "the first day, as 2030-01-01 (default: the first of the year)")
	flags.String("to", "", "the last day (default: today)")
	flags.String("node", "", "only the agencies of the district or city node with this `ID`")
	flags.String("agency", "", "only this agency, by id or name")
	flags.String("sort", "", "rank by one of "+strings.Join(assessment.Indicators.Values(), ", "))
}
