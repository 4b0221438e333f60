package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/tabular"
)

func init() {
	var options tabular.Options
	read := &cobra.Command{
		Use:   "read FILE",
		Short: "Print a CSV, TXT, XLSX, XLS or JSON file's rows as the product reads them",
		Long: "Print a file's rows as JSON Lines keyed by column name, with every value a string.\n" +
			"Lines set aside are named on standard error. No server is needed.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := printRows(cmd, args[0], options); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		},
	}
	readingOptions(read, &options)
	group("file", "Look at files, without a server").AddCommand(read)
}

// readingOptions adds the flags of a command that reads a file on this machine.
func readingOptions(cmd *cobra.Command, options *tabular.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Sheet, "sheet", "", "the sheet to read, if several are filled")
	flags.StringVar(&options.Encoding, "encoding", "", "a text file's encoding, such as gbk")
	flags.StringVar(&options.Separator, "separator", "", `a text file's separator: one character, or "tab"`)
	flags.IntVar(&options.HeaderLine, "header-line", 0, "the line where the header starts")
	flags.BoolVar(&options.NoHeader, "no-header", false, "every line is a row; name the columns A, B, C")
	cmd.MarkFlagsMutuallyExclusive("header-line", "no-header")
}

func printRows(cmd *cobra.Command, path string, options tabular.Options) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	content, size, err := seekable(file)
	if err != nil {
		return err
	}
	table, err := tabular.Read(content, size, options)
	if err != nil {
		return err
	}
	out, err := tabular.NewWriter(cmd.OutOrStdout(), tabular.JSONL, table.Columns)
	if err != nil {
		return err
	}
	for row, err := range table.Rows() {
		if err == nil {
			standardDates(row.Cells)
			err = errors.Join(cmd.Context().Err(), out.Write(row.Cells))
		}
		if err != nil {
			return errors.Join(err, out.Close())
		}
	}
	for _, note := range table.Notes() {
		cmd.PrintErrln(note.In("en"))
	}
	return out.Close()
}

// otherDate starts a date such as 2024/1/5 or 2024年1月5日. Bare digits and 2024.1.5 could be a code or a
// version, which only an item's type can settle.
var otherDate = regexp.MustCompile(`^\d{4}([-/年]\d\d?[-/月]\d|\.\d\d\.\d\d)`)

// standardDates spells dates as a collection task understands them.
func standardDates(cells []string) {
	for i, cell := range cells {
		if len(cell) < len("2024/1/5") || cell[0] > '9' || !otherDate.MatchString(cell) {
			continue
		}
		column := lake.Column{Type: lake.Date}
		if strings.Contains(cell, ":") {
			column.Type = lake.DateTime
		}
		// A time that names its zone is left to say so.
		zoned := strings.ContainsAny(cell[min(len(cell), len("2024-01-05")):], "Z+-")
		if standard, ok := column.Standard(cell); ok && !zoned {
			cells[i] = standard
		}
	}
}

// seekable reads a pipe into memory, since a workbook is read from its end.
func seekable(file *os.File) (io.ReaderAt, int64, error) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, info.Size(), nil
	}
	content, err := io.ReadAll(file)
	return bytes.NewReader(content), int64(len(content)), err
}
