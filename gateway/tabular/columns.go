package tabular

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// readHeader sets aside what stands above the first row, and names the columns.
func (t *Table) readHeader(options Options) error {
	merges := t.merges[:min(len(t.merges), MaxColumns)]
	switch {
	case options.NoHeader:
		t.nameByOrder(options.Columns)
		return nil
	case options.HeaderLine != 0:
		for t.peek(1) && t.ahead[0].Line < options.HeaderLine {
			t.setAside(noteTitle)
		}
		if t.peek(lookahead); len(t.ahead) == 0 || t.ahead[0].Line != options.HeaderLine {
			if t.failure != nil && !errors.Is(t.failure, io.EOF) {
				return t.failure
			}
			return ErrHeaderLine.New(options.HeaderLine)
		}
	default:
		for range findHeader(t.ahead, merges, options.Columns) {
			t.setAside(noteTitle)
		}
		if isNameless(t.ahead[0]) && namedHeader(t.ahead[:1], options.Columns) < 0 {
			t.notes.add(noteNoHeader.about())
			t.nameByOrder(nil)
			return nil
		}
	}
	header := make([]Row, headerDepth(t.ahead, merges))
	for i := range header {
		header[i] = t.take()
	}
	t.header, t.HeaderLine = header[0], header[0].Line
	if err := t.nameColumns(Names(header, merges)); err != nil {
		return err
	}
	if t.peek(1) && len(t.Columns) > 1 && namedHeader(t.ahead[:1], options.Columns) == 0 && isText(t.ahead[0]) {
		row := t.take()
		t.notes.add(noteHeader.about().on(row.Line, t.line))
	}
	if t.peek(2) && isUnits(t.ahead[0], t.ahead[1]) {
		t.setAside(noteUnits)
	}
	return nil
}

func (t *Table) nameByOrder(names []string) {
	if t.Columns = slices.Clone(names); len(names) == 0 {
		for _, row := range t.ahead {
			for len(t.Columns) < row.extent() {
				t.Columns = append(t.Columns, ColumnName(len(t.Columns)))
			}
		}
	}
	for column := range t.Columns {
		t.sources = append(t.sources, column)
	}
}

func (t *Table) nameColumns(names [][]string) error {
	if err := t.checkStacked(names); err != nil {
		return err
	}
	seen := map[string]bool{}
	for column, parts := range names {
		name := strings.Join(parts, "/")
		// Cross tables and data frames leave the corner above their row labels empty.
		if column == 0 && name == "" && slices.ContainsFunc(t.ahead, func(r Row) bool { return !isBlank(r.Cell(0)) && r.Filled() > 1 }) {
			name = ColumnName(0)
			t.notes.add(noteUnnamed.about(name))
		}
		if name == "" {
			continue
		}
		if seen[name] {
			return ErrRepeatedColumn.New(name, t.HeaderLine).At(t.sheet.Place(t.HeaderLine, column))
		}
		seen[name] = true
		t.Columns, t.sources = append(t.Columns, name), append(t.sources, column)
	}
	return nil
}

// checkStacked refuses a header that goes on in the rows below it, as in yearbooks that spread a
// name over several cells: it leaves columns of figures unnamed, or has more words above them.
func (t *Table) checkStacked(names [][]string) error {
	words := slices.IndexFunc(t.ahead, isData)
	if words < 1 || words > 2*maxHeaderLines {
		return nil
	}
	for column := 1; column < t.ahead[words].extent(); column++ {
		unnamed := column >= len(names) || len(names[column]) == 0
		if unnamed && slices.ContainsFunc(t.ahead[:words], func(r Row) bool { return !isBlank(r.Cell(column)) }) {
			return ErrStackedHeader.New(t.HeaderLine, t.ahead[words-1].Line).At(t.sheet.Place(t.HeaderLine, column))
		}
	}
	return nil
}
