package tabular

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// xlsxScanner streams the rows of one sheet.
type xlsxScanner struct {
	tagReader
	part    string
	numbers *numberFormats
	shared  *sharedStrings
	line    int
	width   int // of the last row, as a guess at the next
	value   []byte
}

func (x *xlsxFile) scan(part string) (scanner, error) {
	shared, err := x.strings()
	if err != nil {
		return nil, err
	}
	content, err := x.open(part, maxSheetBytes)
	return &xlsxScanner{tagReader: tagReader{source: content}, part: part, numbers: &x.numbers, shared: shared}, err
}

func (s *xlsxScanner) next() (Row, error) {
	row := Row{Cells: make([]string, 0, s.width)}
	column, size := -1, 0
	for s.tagReader.next() && s.err == nil {
		switch string(s.name) {
		case "row":
			if s.opens {
				line, given := parseIndex(s.find("r"))
				if !given {
					line = s.line + 1
				}
				s.line, row.Line, column = line, line, -1
			}
			if s.closes && len(row.Cells) > 0 {
				s.width = len(row.Cells)
				return row, nil
			}
		case "c":
			if !s.opens {
				continue
			}
			column = s.cell(&row, column+1)
			if size += len(row.Cell(column)); max(len(row.Cells), len(row.Problems)) > MaxColumns || size > MaxRowBytes {
				return Row{}, errRowSize(s.line)
			}
		case "sheetData":
			if s.closes {
				return Row{}, io.EOF
			}
		}
	}
	return Row{}, ErrDamaged.New(s.part).Because(s.err)
}

// cell reads a <c> element into the row and returns its column.
func (s *xlsxScanner) cell(row *Row, column int) int {
	kind, style := "n", 0
	for name, value := s.attribute(); name != nil; name, value = s.attribute() {
		switch string(name) {
		case "r":
			if _, given, ok := parseCell(value); ok {
				column = given
			}
		case "s":
			style, _ = parseIndex(value)
		case "t":
			kind = cellKind(value)
		}
	}
	formula := s.content()
	switch {
	case len(s.value) == 0:
		if formula && kind == "n" {
			row.put(column, "")
			row.Problems = append(row.Problems, Problem{column, ErrFormula.New()})
		}
	case kind == "s":
		if i, ok := parseIndex(bytes.TrimSpace(s.value)); ok && i+1 < len(s.shared.ends) {
			row.put(column, s.shared.text[s.shared.ends[i]:s.shared.ends[i+1]])
		} else {
			s.err = errXML
		}
	case kind == "b":
		row.put(column, booleanText(s.value[0] == '1' || s.value[0] == 't'))
	case !utf8.Valid(s.value):
		s.err = errXML
	case kind == "d":
		row.put(column, strings.Replace(strings.TrimSuffix(string(s.value), "T00:00:00"), "T", " ", 1))
	case kind == "n":
		if number, err := strconv.ParseFloat(string(bytes.TrimSpace(s.value)), 64); err == nil {
			s.numbers.put(row, column, number, style)
			break
		}
		fallthrough
	default:
		row.put(column, string(s.value))
	}
	return column
}

// cellKind gives a cell's type as a constant, since the tag's bytes do not last.
func cellKind(attribute []byte) string {
	for _, kind := range [...]string{"s", "n", "b", "d"} {
		if string(attribute) == kind {
			return kind
		}
	}
	return "text"
}

// content reads up to the end of the cell, leaving its stored text in value.
func (s *xlsxScanner) content() (formula bool) {
	s.value = s.value[:0]
	for done := s.closes; !done && s.tagReader.next(); {
		switch string(s.name) {
		case "v":
			if !s.opens {
				s.value = s.appendText(s.value[:0])
			}
		case "is":
			s.value = s.richText(s.value[:0])
		case "f":
			formula = true
		case "c":
			done = true
		}
	}
	return formula
}
