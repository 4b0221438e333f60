package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/activity"
)

func dayFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("from", "", "the first `day`, as 2026-01-05")
	cmd.Flags().String("to", "", "the last `day`")
	return cmd
}

func addLogCommands(parent *cobra.Command) {
	filters := []string{"account", "kind", "q", "from", "to", "refused", "format"}
	filtered := func(cmd *cobra.Command) *cobra.Command {
		cmd.Flags().String("account", "", "only this account's, by username or id")
		cmd.Flags().String("kind", "", "only one of "+strings.Join(activity.Kinds, ", "))
		cmd.Flags().StringP("q", "q", "", "only lines with this `text`, such as a route, an entry's code or an address")
		cmd.Flags().Bool("refused", false, "only what was refused")
		return dayFlags(cmd)
	}
	paged(filtered(remote(parent, "log", "Search the log of sign-ins, administration and access to data, newest first", func(c *call) error {
		return c.list(c.path("/audit/log", filters...), "id", "time", "kind", "name", "address", "route", "target", "concerned", "refusal")
	})))
	export := saving(filtered(remote(parent, "export", "Save the lines of the log that a search finds", func(c *call) error {
		return c.save("GET", c.path("/audit/log/export", filters...), nil)
	})))
	export.Flags().String("format", "csv", "csv, jsonl or xlsx")
	saving(remote(parent, "prove LINE", "Save the proof of a line of the log, for receipt verify", func(c *call) error {
		return c.save("GET", c.path("/audit/log/{}/proof"), nil)
	}))
}

func addInquiryCommands(parent *cobra.Command) {
	shown := []string{"id", "node", "purpose", "chain", "logs", "from", "until", "accounts", "asked by=asked_by.node_name", "answered_at", "expires_at", "ticket"}
	ask := dayFlags(remote(parent, "ask", "Put a request for a node's blocks, logs or names on the ledger, and get its ticket", func(c *call) error {
		return c.show("POST", "/inquiries", c.fields("node", "purpose", "chain", "logs", "from", "to", "accounts"), shown...)
	}))
	ask.Flags().String("node", "", "the node to ask; this one by default")
	ask.Flags().String("purpose", "", "why; it goes on the chain")
	ask.Flags().Bool("chain", false, "ask for the blocks too")
	ask.Flags().StringSlice("logs", nil, "activity, calls, preview")
	ask.Flags().StringSlice("accounts", nil, "the ids of the accounts whose names are wanted")

	paged(remote(parent, "inquiries", "List the requests for evidence", func(c *call) error {
		return c.list(c.path("/inquiries"), "id", "asked_at", "asked by=asked_by.node_name", "node", "purpose", "answered_at")
	}))
	remote(parent, "inquiry ID", "Show a request for evidence", func(c *call) error { return c.show("GET", c.path("/inquiries/{}"), nil, shown...) })

	saving(remote(parent, "collect", "Fetch an evidence bundle with the ticket on standard input; no account is needed", func(c *call) error {
		ticket, err := io.ReadAll(io.LimitReader(c.InOrStdin(), 1024))
		if err != nil {
			return err
		}
		return c.save("POST", "/evidence", map[string]string{"ticket": strings.TrimPrefix(string(ticket), "\ufeff")})
	}))
}
