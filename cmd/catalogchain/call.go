package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/lake"
	service "github.com/catalogchain/catalogchain/gateway/serving"
)

func init() {
	parent := group("call", "List and prove the calls that applications have made under grants")

	list := usageFlags(remote(parent, "list", "List calls, newest first", func(c *call) error {
		return c.list(c.path("/calls", "grant", "entry", "from", "to", "refused"),
			"id", "time", "grant", "application=application_name", "address", "operation", "rows", "refusal")
	}))
	list.Flags().Bool("refused", false, "only those that were refused")
	usageFlags(remote(parent, "usage", "Sum calls by grant and day", func(c *call) error {
		return c.list(c.path("/usage", "grant", "entry", "from", "to", "sort"), "day", "grant", "consumer=consumer_name", "entry=entry_name", "calls", "refused", "rows")
	})).Flags().String("sort", "", "the greatest first, by day (the default), calls, refused or rows")
	remote(parent, "show ID", "Show a call and its anchor", func(c *call) error {
		return c.show("GET", c.path("/calls/{}"), nil, "id", "time", "grant", "grant_revision", "application=application_name", "credential", "address",
			"operation", "refusal", "rows", "row_id", "first_batch", "last_batch", "answer", "anchor", "root", "anchored_at", "place.block")
	})

	prove := proofFlags(remote(parent, "prove ID", "Fetch the proof of a call, given by its Call-Id header, and check it", proveCall))
	prove.Flags().StringP("output", "o", "", "also save the proof to this `FILE`, for call verify")
	verify := proofFlags(&cobra.Command{
		Use: "verify FILE --trust FILE", Short: "Check a saved proof; no server or network is needed", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c := &call{Command: cmd}
			trust, err := fromFile(c.flag("trust"), audit.ReadTrust)
			if err != nil {
				return err
			}
			receipt, err := fromFile(args[0], audit.ReadLineReceipt)
			if err != nil {
				return err
			}
			return checkCall(c, receipt, trust)
		},
	})
	verify.Flags().Bool("json", false, "print what is proved as JSON")
	_ = verify.MarkFlagRequired("trust") // the flag exists
	parent.AddCommand(verify)
}

func usageFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("grant", "", "only under this grant")
	cmd.Flags().String("entry", "", "only for the entry with this code")
	return paged(dayFlags(cmd))
}

func proofFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("trust", "", "the trust `FILE`, from receipt trust on a node that you trust")
	cmd.Flags().String("answer", "", "a `FILE` with the body that the call was answered with, to check it too")
	return cmd
}

func proveCall(c *call) (err error) {
	var trust audit.Trust
	if path := c.flag("trust"); path != "" {
		trust, err = fromFile(path, audit.ReadTrust)
	} else {
		err = c.do("GET", "/trust", nil, &trust)
	}
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if _, err := c.api.Download(c.Context(), "GET", c.path("/calls/{}/proof"), nil, &file); err != nil {
		return err
	}
	receipt, err := audit.ReadLineReceipt(bytes.NewReader(file.Bytes()))
	if err != nil {
		return err
	} else if receipt.Line.ID() != c.args[0] {
		return fmt.Errorf("the server sent the proof of another call, %s", receipt.Line.ID())
	}
	if path := c.flag("output"); path != "" {
		if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return checkCall(c, receipt, trust)
}

func checkCall(c *call, receipt audit.LineReceipt, trust audit.Trust) error {
	proved, err := receipt.Verify(trust)
	if err != nil {
		return err
	}
	verdict := "The proof holds: the node logged this call, and the ledger has anchored it."
	if path := c.flag("answer"); path != "" {
		body, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if logged := proved.Values[service.AnswerColumn]; lake.Digest(body) != logged {
			return fmt.Errorf("%s is not the answer to this call: its digest is %s, and the log has %s", path, lake.Digest(body), cmp.Or(logged, "none"))
		}
		verdict += " The file is its answer."
	}
	return c.print(proved, func() {
		rows := [][]string{{"call:", proved.ID}, {"time:", proved.Time.Local().Format(time.DateTime)}}
		for _, name := range proved.Columns {
			if value := proved.Values[name]; value != "" {
				rows = append(rows, []string{strings.ReplaceAll(name, "_", " ") + ":", value})
			}
		}
		printTable(c.OutOrStdout(), append(rows,
			[]string{"anchored:", proved.Anchor.WrittenAt.Local().Format(time.DateTime) + " by " + proved.Anchor.WrittenBy},
			[]string{"endorsed by:", strings.Join(proved.Anchor.Endorsers, ", ")},
			[]string{"trust file:", proved.Anchor.Trust}))
		c.say("%s", verdict)
	})
}
