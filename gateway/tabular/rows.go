package tabular

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Next returns the next row, with one cell for each column, or io.EOF after the last.
func (t *Table) Next() (Row, error) {
	for t.peek(1) {
		if t.mayEndTable(t.ahead[0]) && t.setAsideEnd() {
			break
		}
		row := t.take()
		repeated, err := t.repeatsHeader(row)
		if err != nil {
			return Row{}, err
		}
		if !repeated {
			return t.shape(row)
		}
		t.notes.add(noteHeader.about().on(row.Line, t.line))
	}
	return Row{}, t.failure
}

// shape keeps a row's named columns, and refuses a value anywhere else.
func (t *Table) shape(row Row) (Row, error) {
	if len(row.Problems) > 0 {
		return Row{}, row.Problems[0].Fault
	}
	n := len(t.sources)
	if n == 0 || len(row.Cells) == n && t.sources[n-1] == n-1 {
		return row, nil
	}
	if t.Format == CSV && len(row.Cells) <= t.sources[n-1] {
		t.notes.add(noteShort.about().on(row.Line, t.line))
	}
	cells, kept := make([]string, n), 0
	for column, cell := range row.Cells {
		if kept < n && t.sources[kept] == column {
			cells[kept] = cell
			kept++
		} else if !isBlank(cell) {
			return Row{}, ErrSurplus.New(row.Line, excerpt(cell)).At(t.sheet.Place(row.Line, column))
		}
	}
	row.Cells = cells
	return row, nil
}

// repeatsHeader knows the header that joined files and printed pages repeat. One that only starts
// like it belongs to another table, whose values would land under the wrong names.
func (t *Table) repeatsHeader(row Row) (bool, error) {
	if t.HeaderLine == 0 || len(t.sources) < 2 {
		return false, nil
	}
	same := func(a, b string) bool { return strings.TrimPrefix(a, "\uFEFF") == b }
	if first := t.sources[0]; isBlank(t.header.Cell(first)) || !same(row.Cell(first), t.header.Cell(first)) {
		return false, nil
	}
	if slices.EqualFunc(row.Cells[:row.extent()], t.header.Cells[:t.header.extent()], same) {
		return true, nil
	}
	if second := t.sources[1]; isText(row) && row.Filled() > 2 && row.Cell(second) == t.header.Cell(second) {
		return false, ErrSecondTable.New(row.Line).At(t.sheet.Place(row.Line, t.sources[0]))
	}
	return false, nil
}

var (
	footnote = regexp.MustCompile(`(?i)^([#*※]|[(（]?(注|备注|说明|附注|数据来源|资料来源|notes?\b|sources?\b)|[^\d:：]{1,24}(：|: ))`)
	total    = regexp.MustCompile(`(?i)^(合\s*计|总\s*计|(grand )?totals?)[:：]?$`)
)

func isFootnote(row Row) bool { return row.Filled() == 1 && footnote.MatchString(row.first()) }

// isTotal knows a row of a label and sums. One with any other text is a row like the rest.
func isTotal(row Row) bool {
	label := row.first()
	if len(label) > 20 || !strings.Contains(label, "计") && !strings.Contains(label, "otal") && !strings.Contains(label, "OTAL") {
		return false
	}
	return total.MatchString(label) && isData(row) && !slices.ContainsFunc(row.Cells, func(cell string) bool {
		cell = strings.TrimSpace(cell)
		return cell != label && !isValue(cell) && strings.Trim(cell, "-—/") != ""
	})
}

// mayEndTable is the quick test, made on every row, for a note or a row of totals.
func (t *Table) mayEndTable(row Row) bool {
	if len(t.sources) < 2 {
		return false
	}
	full := row.Cell(t.sources[0]) != "" && row.Cell(t.sources[1]) != ""
	return isTotal(row) || row.Line > t.line+1 || !full && row.Filled() == 1 || isSignature(row)
}

// setAsideEnd sets the waiting rows aside if they are the end of the sheet and no part of the
// table: a row of totals, then notes. A lone value without a mark of a note is a short row.
func (t *Table) setAsideEnd() bool {
	first := t.ahead[0]
	totals := isTotal(first)
	if !totals && !isFootnote(first) && !isSignature(first) && (first.Line == t.line+1 || !isProse(first)) {
		return false
	}
	for n := 1; t.peek(n + 1); n++ {
		if row := t.ahead[n]; n == lookahead || row.Filled() > 1 && !isSignature(row) {
			return false
		}
	}
	if !errors.Is(t.failure, io.EOF) {
		return false
	}
	if totals {
		t.setAside(noteTotal)
	}
	for len(t.ahead) > 0 {
		t.setAside(noteFootnote)
	}
	return true
}

// isProse reports whether a row is one phrase or sentence, not one key.
func isProse(row Row) bool {
	text := row.first()
	return row.Filled() == 1 && !isValue(text) && strings.ContainsAny(text, " ，。；：")
}

var signers = []string{"填表人", "填报人", "制表人", "审核人", "单位负责人", "负责人", "联系人", "制表", "注", "备注", "说明"}

// isSignature knows the line that closes a form, such as 填表人：… with a date further right.
func isSignature(row Row) bool {
	text := row.first()
	return text != "" && text[0] >= 0xE0 && slices.ContainsFunc(signers, func(label string) bool {
		rest, ok := strings.CutPrefix(text, label)
		return ok && (strings.HasPrefix(rest, "：") || strings.HasPrefix(rest, ":"))
	})
}
