package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/probe"
)

var draftOptions = []string{"category", "system", "grade", "dry-run"}

func init() {
	probes := group("probe", "Draft entries from a database or a sample file, and find drift")

	paged(remote(probes, "tables SOURCE", "List a source's tables as last read, and how they differ from their entries", listTables)).
		Flags().String("state", "", "unlinked, matches, drifted, revised or gone")
	remote(probes, "check SOURCE", "Read a source now and raise what has drifted", func(c *call) error {
		return c.show("POST", c.path("/sources/{}/check"), nil, "name", "tables", "linked", "drifted")
	})
	draftFlags(remote(probes, "draft SOURCE [TABLE...]", "Draft or revise the entries of some tables, or of all", func(c *call) error {
		request := c.fields(draftOptions...)
		request["tables"] = c.args[1:]
		return printDrafts(c, c.path("/sources/{}/draft"), request)
	}))
	file := draftFlags(remote(probes, "file FILE", "Draft an entry from a CSV, XLSX or XLS sample", func(c *call) error {
		return printDrafts(c, c.path("/samples", append([]string{"agency", "name", "code", "sheet"}, draftOptions...)...), client.File(c.args[0]))
	}))
	file.Flags().String("agency", "", "the id or name of the agency that a reviewer drafts for")
	file.Flags().String("name", "", "the entry's name (default: the file's)")
	file.Flags().String("code", "", "revise this entry instead")
	file.Flags().String("sheet", "", "the sheet to read")

	link := func(c *call, code string) error {
		return c.show("POST", c.path("/sources/{}/link"), probe.Link{Table: c.args[1], Code: code}, "name", "linked", "drifted")
	}
	remote(probes, "link SOURCE TABLE CODE", "Watch a table against an entry that exists", func(c *call) error { return link(c, c.args[2]) })
	remote(probes, "unlink SOURCE TABLE", "Stop watching a table", func(c *call) error { return link(c, "") })
}

func draftFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("category", "", "the category of entries that have none")
	cmd.Flags().String("system", "", "the code of the system entry to link them to")
	cmd.Flags().String("grade", "", "the grade of items with no sign of personal information, such as general-1")
	cmd.Flags().Bool("dry-run", false, "show what would be drafted and change nothing")
	return cmd
}

func listTables(c *call) error {
	return answer(c, "GET", c.path("/sources/{}/tables", "state"), nil, func(list struct {
		Total int
		Items []struct {
			probe.Table
			Differences []*client.Error
		}
	}) {
		rows := [][]string{{"TABLE", "COLUMNS", "STATE", "ENTRY", "COMMENT"}}
		for _, t := range list.Items {
			rows = append(rows, []string{t.Name, fmt.Sprint(t.Columns), t.State, t.Entry, t.Comment})
			for _, difference := range t.Differences {
				rows = append(rows, []string{"", "", "", "", difference.Error()})
			}
		}
		printTable(c.OutOrStdout(), rows)
		c.say("%d of %d", len(list.Items), list.Total)
	})
}

type draftReport struct {
	probe.Report
	Entries []struct {
		probe.Drafted
		Problem *client.Error
	} `json:"entries"`
}

// printDrafts fails if any table was rejected, after saying what became of them all.
func printDrafts(c *call, path string, body any) error {
	var raw json.RawMessage
	var report draftReport
	if err := c.do("POST", path, body, &raw); err != nil {
		return err
	}
	if err := json.Unmarshal(raw, &report); err != nil {
		return err
	}
	err := c.print(raw, func() {
		printTable(c.OutOrStdout(), report.rows())
		c.say("%d created, %d updated, %d unchanged, %d rejected", report.Created, report.Updated, report.Unchanged, report.Rejected)
	})
	if err == nil && report.Rejected > 0 {
		return errors.New("some tables were rejected")
	}
	return err
}

func (r draftReport) rows() [][]string {
	rows := [][]string{{"FROM", "OUTCOME", "CODE", "NAME"}}
	remark := func(text string) { rows = append(rows, []string{"", "", "", "  " + text}) }
	for _, e := range r.Entries {
		rows = append(rows, []string{e.From, e.Outcome, e.Code, e.Name})
		for _, s := range e.Suggestions {
			remark(fmt.Sprintf("%s: %s, by its %s; graded %s", s.Column, s.Holds.EN, s.Evidence, s.Grade))
		}
		if e.Unsampled {
			remark("its rows could not be sampled")
		}
		if e.Problem != nil {
			remark(e.Problem.Error())
		}
	}
	return rows
}
