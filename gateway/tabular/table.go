package tabular

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
)

// Table is the one table of a file. Its rows can be read once.
type Table struct {
	Format Format
	// Columns are the names in the header, all different.
	Columns []string
	// HeaderLine is where the header starts, or 0 if there is none.
	HeaderLine int

	sheet   *Sheet
	sources []int // for each column, the sheet's column that it is read from
	header  Row
	rows    scanner
	ahead   []Row // read from the sheet and not yet judged
	failure error // what ended the reading of the sheet
	line    int   // the last one accounted for
	notes   noteList
}

// Read opens a file and finds its table.
func Read(file io.ReaderAt, size int64, options Options) (*Table, error) {
	book, err := Open(file, size, options)
	if err != nil {
		return nil, err
	}
	t := &Table{Format: book.Format, notes: noteList{notes: book.notes}}
	if err := t.chooseSheet(book, options.Sheet); err != nil {
		return nil, err
	}
	if t.rows, err = t.sheet.open(); err != nil {
		return nil, err
	}
	if t.peek(lookahead); len(t.ahead) == 0 {
		if errors.Is(t.failure, io.EOF) {
			return nil, ErrEmpty.New()
		}
		return nil, t.failure
	}
	if err := t.readHeader(options); err != nil {
		return nil, err
	}
	return t, nil
}

// Rows yields the rows, each with one cell for each column, and stops after an error. A file can
// fail on its last line, so nothing should be made final before the sequence ends.
func (t *Table) Rows() iter.Seq2[Row, error] { return each(t.Next) }

// Place gives the address of a row's cell in the file, such as "Sheet1!C7".
func (t *Table) Place(line, column int) string {
	if column < len(t.sources) {
		column = t.sources[column]
	}
	return t.sheet.Place(line, column)
}

// Notes lists the lines set aside and the other departures from a clean file. It is complete once
// the last row has been read.
func (t *Table) Notes() []Note {
	if t.notes.dropped > 0 {
		return append(slices.Clone(t.notes.notes), noteMore.about(t.notes.dropped))
	}
	return t.notes.notes
}

func (t *Table) chooseSheet(book *Book, name string) error {
	var all, filled []string
	for _, sheet := range book.Sheets {
		all = append(all, sheet.Name)
		switch {
		case book.Format == CSV, name != "" && sheet.Name == name:
			t.sheet = sheet
			return nil
		case name != "":
		case sheet.Hidden:
			t.notes.add(noteHidden.about(sheet.Name))
		default:
			for _, err := range sheet.Rows() {
				if err != nil {
					return err
				}
				t.sheet, filled = sheet, append(filled, sheet.Name)
				break
			}
		}
	}
	switch {
	case name != "":
		return ErrNoSheet.New(name, strings.Join(all, ", "))
	case len(filled) == 0:
		return ErrEmpty.New()
	case len(filled) > 1:
		return ErrSheets.New(strings.Join(filled, ", "))
	}
	return nil
}

// peek reads ahead until n rows are waiting, and reports whether there are that many.
func (t *Table) peek(n int) bool {
	for len(t.ahead) < n && t.failure == nil {
		var row Row
		if row, t.failure = t.rows.next(); t.failure == nil {
			t.ahead = append(t.ahead, row)
		}
	}
	return len(t.ahead) >= n
}

// take removes the first waiting row, and notes the empty lines above it.
func (t *Table) take() Row {
	row := t.ahead[0]
	t.ahead = t.ahead[:copy(t.ahead, t.ahead[1:])]
	if row.Line > t.line+1 {
		t.notes.add(noteEmpty.about().on(t.line+1, row.Line-1))
	}
	t.line = row.Line + row.breaks
	return row
}

func (t *Table) setAside(kind noteKind) {
	row := t.take()
	t.notes.add(kind.about(excerpt(row.first())).on(row.Line, t.line))
}

func (t *Table) readHeader(options Options) error {
	merges, err := t.sheet.Merges()
	if err != nil {
		return err
	}
	switch {
	case options.NoHeader:
		t.nameByOrder(options.Columns)
		return nil
	case options.HeaderLine != 0:
		for t.peek(lookahead); len(t.ahead) > 0 && t.ahead[0].Line < options.HeaderLine; t.peek(lookahead) {
			t.setAside(noteTitle)
		}
		if len(t.ahead) == 0 || t.ahead[0].Line != options.HeaderLine {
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
	return t.nameColumns(Names(header, merges))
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
