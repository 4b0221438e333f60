package main

import (
	"net/url"

	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/client"
)

var agencyFields = []string{"id", "name", "node", "state", "credit_code", "merged_into"}

func init() {
	agency := group("agency", "Create and administer agencies; AGENCY is an id or a name")
	at := func(c *call, action string) string { return "/agencies/" + url.PathEscape(c.args[0]) + action }

	paged(remote(agency, "list [TEXT]", "List the agencies of all nodes", func(c *call) error {
		return c.list(c.path("/agencies"+c.textQuery(), "state"), agencyFields...)
	})).Flags().String("state", "", "active, disabled or merged")
	remote(agency, "show AGENCY", "Show an agency", func(c *call) error {
		return c.show("GET", at(c, ""), nil, agencyFields...)
	})
	remote(agency, "create NAME", "Create an agency on this node", func(c *call) error {
		return c.show("POST", "/agencies", agencies.Profile{Name: c.args[0], CreditCode: c.flag("credit-code")}, agencyFields...)
	}).Flags().String("credit-code", "", "its unified social credit code")
	remote(agency, "import FILE", "Create the agencies in a table with the columns name and credit_code", func(c *call) error {
		return answer(c, "POST", c.path("/agencies/import", "dry-run"), client.File(c.args[0]), func(report agencies.Imported) {
			for _, note := range report.Notes {
				c.say("%s", note.In(client.FromEnvironment().Language))
			}
			c.say("%d created, %d updated, %d unchanged", report.Created, report.Updated, report.Unchanged)
		})
	}).Flags().Bool("dry-run", false, "check the file and change nothing")

	update := remote(agency, "update AGENCY", "Rename an agency or correct its credit code", func(c *call) error {
		return c.show("PATCH", at(c, ""), c.fields("name", "credit-code"), agencyFields...)
	})
	update.Flags().String("name", "", "the new name")
	update.Flags().String("credit-code", "", "its unified social credit code")

	remote(agency, "disable AGENCY", "Stop an agency's accounts and deliveries", func(c *call) error {
		return c.show("POST", at(c, "/disable"), nil, agencyFields...)
	})
	remote(agency, "enable AGENCY", "Let a disabled agency work again", func(c *call) error {
		return c.show("POST", at(c, "/enable"), nil, agencyFields...)
	})
	remote(agency, "merge AGENCY INTO", "Move an agency's entries, tasks and grants into another, for good", func(c *call) error {
		return c.show("POST", at(c, "/merge"), map[string]string{"into": c.args[1]}, agencyFields...)
	})
}
