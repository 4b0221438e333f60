package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/gateway/page"
)

func init() {
	entries := group("catalog", "")

	flags := remote(entries, "import FILE", "Import entries from XLSX, XLS or CSV as drafts; safe to repeat", importFile).Flags()
	flags.Bool("dry-run", false, "show how the columns are read and what would happen, and change nothing")
	flags.Bool("create-agencies", false, "create the providers that do not exist (reviewers only)")
	flags.Bool("create-categories", false, "create the categories that do not exist (reviewers only)")
	flags.String("agency", "", "the provider of rows that name none, by id or name")
	flags.String("encoding", "", "a text file's encoding, such as gbk")
	flags.StringArray("map", nil, "`[SHEET!]COLUMN=FIELD`: what a column holds, by its header or letter")
	flags.StringArray("sheet", nil, "`[SHEET=]KIND`: what a sheet holds: duty, system, data, items or skip")

	const languageUsage = "of the headers and choices: zh (default) or en"
	saving(remote(entries, "template", "Save an empty workbook to fill in and import", func(c *call) error {
		return c.save("GET", c.path("/entries/template", "language"), nil)
	})).Flags().String("language", "", languageUsage)

	flags = searchFlags(saving(remote(entries, "export [TEXT...]", "Save the entries that a search finds, in a form that imports again", func(c *call) error {
		return c.save("GET", c.path("/entries/export"+c.textQuery()+exportFormat(c), append([]string{"format", "language"}, searchFilters...)...), nil)
	}))).Flags()
	flags.String("format", "", "xlsx or csv (default: by the output's name, or xlsx)")
	flags.String("language", "", languageUsage)
}

func exportFormat(c *call) string {
	if strings.HasSuffix(strings.ToLower(c.flag("output")), ".csv") {
		return "&format=csv"
	}
	return ""
}

// importResult is what the command prints as JSON.
type importResult struct {
	Created   int         `json:"created"`
	Updated   int         `json:"updated"`
	Unchanged int         `json:"unchanged"`
	Rejected  []rejection `json:"rejected"`
}

type rejection struct {
	Row    int    `json:"row"`
	Reason string `json:"reason"`
}

func importSettings(c *call) (importer.Settings, error) {
	settings := importer.Settings{
		Agency: c.flag("agency"), CreateAgencies: c.flag("create-agencies") == "true", CreateCategories: c.flag("create-categories") == "true",
	}
	sheets, sheetErr := c.Flags().GetStringArray("sheet")
	for _, sheet := range sheets {
		name, holds := cutLast(sheet, "=")
		settings.Sheets = append(settings.Sheets, importer.SheetChoice{Name: name, Holds: holds})
	}
	columns, columnErr := c.Flags().GetStringArray("map")
	for _, mapping := range columns {
		place, field := cutLast(mapping, "=")
		if place == "" || field == "" {
			return settings, fmt.Errorf("--map %s: write COLUMN=FIELD, as in 备注=abstract", mapping)
		}
		sheet, column := cutLast(place, "!")
		settings.Columns = append(settings.Columns, importer.ColumnChoice{Sheet: sheet, Column: column, Field: field})
	}
	return settings, errors.Join(sheetErr, columnErr)
}

// cutLast gives all of the text as after when it lacks the mark.
func cutLast(text, mark string) (before, after string) {
	i := strings.LastIndex(text, mark)
	return text[:max(i, 0)], text[i+1:]
}

func importFile(c *call) error {
	settings, err := importSettings(c)
	if err != nil {
		return err
	}
	var status api.ImportStatus
	if err := c.do("POST", c.path("/imports", "encoding"), client.File(c.args[0]), &status); err != nil {
		return err
	}
	path, step := "/imports/"+status.ID, "/run"
	if c.flag("dry-run") == "true" {
		step = "/preview"
	}
	if err := c.do("POST", path+step, settings, &status); err != nil {
		return err
	}
	for progress := term.IsTerminal(int(os.Stderr.Fd())); status.Busy(); {
		if err := c.do("GET", path+"?wait=1", nil, &status); err != nil {
			return fmt.Errorf("%w; the server goes on with the import, and it is safe to run this again", err)
		}
		if progress {
			c.PrintErr("\r\x1b[K")
		}
		if progress && status.Busy() {
			c.PrintErrf("%s: %d of %d entries", status.State, status.Done, status.Total)
		}
	}
	if status.Failure != nil {
		return errors.New(placed(status.Failure))
	}
	return reportImport(c, path, status)
}

func reportImport(c *call, path string, status api.ImportStatus) error {
	report := status.Report
	result := importResult{report.Created, report.Updated, report.Unchanged, []rejection{}}
	for offset, total := 0, report.Rejected+report.Warnings; offset < total; offset += page.MaxLimit {
		var findings page.Of[api.ImportFinding]
		if err := c.do("GET", fmt.Sprintf("%s/findings?offset=%d&limit=%d", path, offset, page.MaxLimit), nil, &findings); err != nil {
			return err
		}
		total = findings.Total
		for _, finding := range findings.Items {
			var reasons []string
			for _, problem := range finding.Problems {
				reasons = append(reasons, placed(problem))
			}
			if reason := strings.Join(reasons, "; "); finding.Outcome == catalog.Rejected {
				result.Rejected = append(result.Rejected, rejection{finding.Row, reason})
			} else if reason != "" {
				c.PrintErrln(safe("warning: " + reason))
			}
		}
	}
	var layout importer.Layout
	if status.State == importer.Checked && c.flag("json") != "true" {
		if err := c.do("GET", path+"/layout", nil, &layout); err != nil {
			return err
		}
	}
	if err := c.print(result, func() { printImport(c, layout, status, result.Rejected) }); err != nil || report.Rejected == 0 {
		return err
	}
	return fmt.Errorf("%d of %d entries rejected", report.Rejected, status.Total)
}

func printImport(c *call, layout importer.Layout, status api.ImportStatus, rejected []rejection) {
	for _, sheet := range layout.Sheets {
		c.say("%s", strings.TrimSpace(fmt.Sprintf("%s header on line %d, read as: %s", sheet.Name, sheet.HeaderLine, sheet.Holds)))
		var rows [][]string
		for _, column := range sheet.Columns {
			rows = append(rows, []string{"  " + column.Letter, column.Name, column.Field})
		}
		if sheet.Holds != importer.HoldsNothing {
			printTable(c.OutOrStdout(), rows)
		}
	}
	for _, r := range rejected {
		c.say("Rejected row %d: %s", r.Row, r.Reason)
	}
	report := status.Report
	list := func(label string, names []string) {
		if len(names) > 0 {
			c.say("%s (%d): %s", label, len(names), strings.Join(names, ", "))
		}
	}
	list("New agencies", report.NewAgencies)
	list("New categories", report.NewCategories)
	list("Categories that a reviewer must create", report.UnknownCategories)
	var lacks []string
	for _, lack := range report.Lacks {
		lacks = append(lacks, fmt.Sprintf("%s in %d", lack.Field, lack.Entries))
	}
	list("Fields to complete before submitting", lacks)
	c.say("%d created, %d updated, %d unchanged, %d rejected.", report.Created, report.Updated, report.Unchanged, report.Rejected)
	if status.State == importer.Checked {
		c.say("This was a dry run: nothing has changed.")
	}
}
