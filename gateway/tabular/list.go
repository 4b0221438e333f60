package tabular

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// MaxListBytes is the most that ReadList takes.
const MaxListBytes = 8 << 20

var (
	errListSize = fault.Define(fault.TooLarge, "file.list_size",
		"this file may have at most %d rows and %d MiB", "此文件最多 %d 行、%d MiB")
	errListColumn = fault.Define(fault.Invalid, "file.list_column",
		"the file needs exactly one column with one of these names: %s", "文件须有且仅有一列使用以下列名之一：%s")
)

// ListColumn gives the names that a column may have, in the form of Key. The first is its field.
type ListColumn struct {
	Names    []string
	Optional bool
}

// ListRow is one row of a list.
type ListRow struct {
	row     Row
	table   *Table
	columns map[string]int
}

// Get returns a field's cell, which is empty if its column is absent.
func (r ListRow) Get(field string) string { return r.row.Cell(r.columns[field]) }

// Place names a field's cell.
func (r ListRow) Place(field string) string { return r.table.Place(r.row.Line, r.columns[field]) }

// ReadList reads a short table, such as one of agencies or accounts, whose columns are known by name.
func ReadList(file io.Reader, maxRows int, wanted ...ListColumn) ([]ListRow, []Note, error) {
	data, err := io.ReadAll(io.LimitReader(file, MaxListBytes+1))
	if err != nil {
		return nil, nil, err
	} else if len(data) > MaxListBytes {
		return nil, nil, errListSize.New(maxRows, MaxListBytes>>20)
	}
	var options Options
	for _, column := range wanted {
		options.Columns = append(options.Columns, column.Names...)
	}
	table, err := Read(bytes.NewReader(data), int64(len(data)), options)
	if err != nil {
		return nil, nil, err
	}
	columns, err := findColumns(table.Columns, wanted)
	if err != nil {
		return nil, nil, err
	}
	var rows []ListRow
	for row, err := range table.Rows() {
		if err != nil {
			return nil, nil, err
		} else if len(rows) == maxRows {
			return nil, nil, errListSize.New(maxRows, MaxListBytes>>20)
		}
		rows = append(rows, ListRow{row, table, columns})
	}
	return rows, table.Notes(), nil
}

// findColumns places an absent column after the last, where every cell is empty.
func findColumns(header []string, wanted []ListColumn) (map[string]int, error) {
	var problems fault.List
	columns := map[string]int{}
	for _, column := range wanted {
		field, matches := column.Names[0], 0
		columns[field] = len(header)
		for i, name := range header {
			if slices.Contains(column.Names, Key(name)) {
				columns[field], matches = i, matches+1
			}
		}
		if matches > 1 || matches == 0 && !column.Optional {
			problems.Add(errListColumn.New(strings.Join(column.Names, ", ")))
		}
	}
	return columns, problems.Err()
}
