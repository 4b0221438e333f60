package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/client"
)

var (
	accountFields    = []string{"username", "name", "role", "agency", "state", "id"}
	accountDetails   = append(slices.Clone(accountFields), "check", "authenticator=factor", "recovery codes=recovery_codes_left", "sso", "last used=seen_at")
	invitationFields = []string{"account.username", "link=url", "expires=expires_at"}
)

func init() {
	account := group("account", "Create and administer accounts")

	list := paged(remote(account, "list", "List accounts", func(c *call) error {
		return c.list(c.path("/accounts", "text", "role", "agency", "state", "pending"), append(slices.Clone(accountFields), "check")...)
	}))
	list.Flags().Bool("pending", false, "only those that wait for approval")
	list.Flags().String("text", "", "part of the username or name")
	list.Flags().String("state", "", "only in this state: invited, pending, active, locked or disabled")
	list.Flags().String("role", "", "only this role")
	list.Flags().String("agency", "", "only this agency's, by id or name")

	remote(account, "show USERNAME", "Show an account", func(c *call) error {
		return c.show("GET", c.path("/accounts/{}"), nil, accountDetails...)
	})

	profileFlags(remote(account, "create USERNAME", "Create an account and print the link that invites its holder", func(c *call) error {
		profile := c.fields("name", "role", "agency")
		profile["username"] = c.args[0]
		return c.show("POST", "/accounts", profile, invitationFields...)
	}))

	remote(account, "import FILE", "Create the accounts in a table with the columns username, name, role and agency", importAccounts).
		Flags().Bool("dry-run", false, "check the file and change nothing")

	profileFlags(remote(account, "update USERNAME", "Rename an account, or change its role or agency", func(c *call) error {
		return c.show("PATCH", c.path("/accounts/{}"), c.fields("username", "name", "role", "agency"), accountFields...)
	})).Flags().String("username", "", "the new username")

	remote(account, "disable USERNAME", "Stop an account and end its sessions and tokens", func(c *call) error {
		return c.show("POST", c.path("/accounts/{}/disable"), nil, accountFields...)
	})
	remote(account, "enable USERNAME", "Let a disabled or locked account sign in again", func(c *call) error {
		return c.show("POST", c.path("/accounts/{}/enable"), nil, accountFields...)
	})
	remote(account, "reset USERNAME", "End an account's password, authenticator and tokens, and print a new link", func(c *call) error {
		return c.show("POST", c.path("/accounts/{}/reset"), nil, invitationFields...)
	})
	remote(account, "approve USERNAME CHECK...", "As a security administrator, approve accounts by the codes that their holders tell you", func(c *call) error {
		var in accounts.Approvals
		for pair := range slices.Chunk(c.args, 2) {
			if len(pair) < 2 {
				return errors.New("give each USERNAME with its CHECK")
			}
			in.Accounts = append(in.Accounts, accounts.Approval{Account: pair[0], Check: pair[1]})
		}
		return c.show("POST", "/accounts/approvals", in)
	})
	paged(remote(account, "events USERNAME", "List an account's sign-ins and changes", func(c *call) error {
		return c.list(c.path("/accounts/{}/events"), "at", "action", "actor", "detail")
	}))
}

func importAccounts(c *call) error {
	return answer(c, "POST", c.path("/accounts/import", "dry-run"), client.File(c.args[0]), func(report accounts.Imported) {
		var rows [][]string
		for _, invitation := range report.Invitations {
			rows = append(rows, []string{invitation.Account.Username, invitation.Account.Name, invitation.URL})
		}
		printTable(c.OutOrStdout(), rows)
		for _, note := range report.Notes {
			c.say("%s", note.In(client.FromEnvironment().Language))
		}
		c.say("%d created, %d updated, %d unchanged", report.Created, report.Updated, report.Unchanged)
		if c.flag("dry-run") == "true" {
			c.say("This was a dry run: nothing was changed.")
		}
	})
}

func profileFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("name", "", "the name shown beside the account's work")
	cmd.Flags().String("role", "", "cataloger, approver, reviewer, sysadmin, secadmin or auditor")
	cmd.Flags().String("agency", "", "the id or name of a cataloger's or approver's agency")
	return cmd
}
