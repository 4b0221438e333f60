package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/matching"
	"github.com/catalogchain/catalogchain/gateway/tabular"
)

func init() {
	var options tabular.Options
	intersect := remote(group("data", ""), "intersect GRANT FILE", "Find the rows of your file that the provider has too; an account's token will do", func(c *call) error {
		return intersectFile(c, options)
	})
	intersect.Long = "Find the rows of your file that the provider has too, by private set intersection (RFC 9497).\n" +
		"The values are blinded on this machine. No node sees them, or learns which rows were found."
	intersect.Example = "  catalogchain data intersect 310-9 applicants.xlsx --column 身份证号=证件号码 -o both.xlsx"
	flags := intersect.Flags()
	flags.StringArray("column", nil, "ITEM=COLUMN, where your file has another name for one of the grant's items")
	flags.Bool("missing", false, "give the rows that the provider does not have instead")
	flags.StringP("output", "o", "", "the `FILE` to write: .xlsx, .csv or .jsonl (default: JSON Lines on standard output)")
	readingOptions(intersect, &options)
}

// ownRows is the consumer's file, with each different input once.
type ownRows struct {
	open   func() (*tabular.Table, error)
	inputs []matching.Input
	places []int // of each row's input; -1 for a row that has no value
}

func intersectFile(c *call, options tabular.Options) error {
	file, err := os.Open(c.args[1])
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	content, size, err := seekable(file)
	if err != nil {
		return err
	}
	session, err := matching.Open(c.Context(), c.ask)
	if err != nil {
		return err
	}
	// All that can go wrong here does so before any of the quota is spent.
	own := ownRows{open: func() (*tabular.Table, error) { return tabular.Read(content, size, options) }}
	if err := own.read(c, session.Items); err != nil {
		return fmt.Errorf("%s: %w", c.args[1], err)
	}
	result := overlap{Rows: len(own.places), Batch: session.Batch, SetAside: session.SetAside}
	err = writeResult(c, func(to io.Writer, format tabular.Format) (err error) {
		var shared []bool
		if shared, result.Theirs, err = session.Intersect(c.Context(), c.ask, own.inputs); err != nil {
			return err
		}
		missing := c.flag("missing") == "true"
		return own.write(to, format, func(place int) bool {
			found := place >= 0 && shared[place]
			if found {
				result.Found++
			}
			return found != missing
		})
	})
	if err != nil {
		return err
	} else if toStandardOutput(c) { // which has only the rows
		c.SetOut(c.ErrOrStderr())
	}
	return c.print(result, func() {
		c.say("%d of your %d rows are among the provider's %d, as of batch %d. Set aside at the source: %d.",
			result.Found, result.Rows, result.Theirs, result.Batch, result.SetAside)
	})
}

// overlap sums an intersection up.
type overlap struct {
	Rows     int    `json:"rows"`
	Found    int    `json:"found"`
	Theirs   int    `json:"theirs"`
	Batch    uint64 `json:"batch"`
	SetAside uint64 `json:"set_aside"`
}

func toStandardOutput(c *call) bool { return cmp.Or(c.flag("output"), "-") == "-" }

// columnsFor finds each item's column in the file.
func columnsFor(c *call, items lake.Columns, names []string) (places []int, err error) {
	renamed := map[string]string{}
	given, _ := c.fields("column")["column"].([]string)
	for _, text := range given {
		item, column, _ := strings.Cut(text, "=")
		if renamed[item] = column; column == "" || !slices.ContainsFunc(items, func(c lake.Column) bool { return c.Name == item }) {
			return nil, fmt.Errorf("--column %q: write ITEM=COLUMN, with one of the grant's items", text)
		}
	}
	for _, item := range items {
		wanted := cmp.Or(renamed[item.Name], item.Name)
		place := slices.IndexFunc(names, func(name string) bool { return tabular.Key(name) == tabular.Key(wanted) })
		if places = append(places, place); place < 0 {
			return nil, fmt.Errorf("there is no column %q; name the one for this item with --column %s=COLUMN", wanted, item.Name)
		}
	}
	return places, nil
}

func (o *ownRows) read(c *call, items lake.Columns) error {
	table, err := o.open()
	if err != nil {
		return err
	}
	columns, err := columnsFor(c, items, table.Columns)
	if err != nil {
		return err
	}
	known, texts := map[matching.Input]int{}, make([]string, len(items))
	for row, err := range table.Rows() {
		if err := cmp.Or(err, c.Context().Err()); err != nil {
			return err
		}
		for i, column := range columns {
			texts[i] = row.Cells[column]
		}
		values, problem := matching.Parse(items, texts)
		if problem != nil {
			item := items.Index(problem.Field)
			return problem.At(table.Place(row.Line, columns[item]))
		} else if matching.Blank(values) {
			o.places = append(o.places, -1)
			continue
		}
		input := matching.InputOf(items, values)
		if _, seen := known[input]; !seen {
			known[input], o.inputs = len(o.inputs), append(o.inputs, input)
		}
		o.places = append(o.places, known[input])
	}
	for _, note := range table.Notes() {
		c.PrintErrln(note.In("en"))
	}
	return nil
}

// write reads the file again, so that its rows need not be held.
func (o *ownRows) write(to io.Writer, format tabular.Format, wanted func(place int) bool) error {
	table, err := o.open()
	if err != nil {
		return err
	}
	out, err := tabular.NewWriter(to, format, table.Columns)
	if err != nil {
		return err
	}
	for _, place := range o.places {
		row, err := table.Next()
		if err == nil && wanted(place) {
			err = out.Write(row.Cells)
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}

// writeResult gives write the file of --output, which appears only when whole, or standard output.
func writeResult(c *call, write func(io.Writer, tabular.Format) error) error {
	target := c.flag("output")
	if toStandardOutput(c) {
		return write(c.OutOrStdout(), tabular.JSONL)
	}
	format := tabular.Format(strings.TrimPrefix(strings.ToLower(filepath.Ext(target)), "."))
	if !slices.Contains([]tabular.Format{tabular.XLSX, tabular.CSV, tabular.JSONL}, format) {
		return errors.New("--output must end in .xlsx, .csv or .jsonl")
	}
	if input, err := os.Stat(c.args[1]); err == nil {
		if output, err := os.Stat(target); err == nil && os.SameFile(input, output) {
			return errors.New("--output would replace the file that is being read")
		}
	}
	_, err := saveWhole(target, func(w io.Writer) (string, error) { return target, write(w, format) })
	return err
}
