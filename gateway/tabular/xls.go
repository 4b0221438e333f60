package tabular

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"
)

// xlsFile is an Excel 97-2003 workbook. It is held in memory: a sheet has at most 65,536 rows.
type xlsFile struct {
	stream  []byte
	strings []string
	numbers numberFormats
}

const (
	biff8      = 0x0600
	xlsColumns = 256
)

func openXLS(file io.ReaderAt, size int64) (*Book, error) {
	if size > maxMemoryBytes {
		return nil, ErrTooLarge.New("XLS")
	}
	stream, err := workbookStream(file, size)
	if err != nil {
		return nil, err
	}
	return readWorkbook(stream)
}

func readWorkbook(stream []byte) (*Book, error) {
	x, book := &xlsFile{stream: stream}, &Book{Format: XLS}
	r := &biffReader{stream: stream}
	if r.next() && (r.kind != recordBOF || r.int(2) != biff8) {
		return nil, ErrFormat.New("Excel 95")
	}
	for r.next() && r.kind != recordEOF {
		switch r.kind {
		case recordFilePass:
			return nil, ErrPassword.New()
		case recordDate1904:
			x.numbers.from1904 = r.int(2) == 1
		case recordFormat:
			x.numbers.define(r.int(2), r.text(2))
		case recordXF:
			r.skip(2)
			x.numbers.addStyle(r.int(2))
		case recordSST:
			for r.skip(8); r.more(); {
				x.strings = append(x.strings, r.text(2))
			}
		case recordBoundSheet:
			offset, hidden, kind, name := r.int(4), r.int(1)&3 != 0, r.int(1), r.text(1)
			if kind == 0 {
				book.Sheets = append(book.Sheets, x.sheet(name, hidden, offset))
			}
		}
		if len(book.Sheets) > maxSheets || 16*len(x.strings) > maxMemoryBytes {
			return nil, ErrTooLarge.New("XLS")
		}
	}
	if r.damaged {
		return nil, ErrDamaged.New("XLS")
	}
	return book, nil
}

// workbookStream takes the workbook out of its compound file, which is also the wrapping of an
// encrypted XLSX and of other Office documents.
func workbookStream(file io.ReaderAt, size int64) (stream []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = ErrDamaged.New("XLS").Because(fmt.Errorf("compound file: %v", cause))
		}
	}()
	compound, err := mscfb.New(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, ErrDamaged.New("XLS").Because(err)
	}
	parts := map[string]*mscfb.File{}
	for _, part := range compound.File {
		if len(part.Path) == 0 {
			parts[strings.ToLower(part.Name)] = part
		}
	}
	workbook := parts["workbook"]
	switch {
	case parts["encryptedpackage"] != nil:
		return nil, ErrPassword.New()
	case workbook == nil && parts["book"] != nil:
		return nil, ErrFormat.New("Excel 95")
	case workbook == nil:
		return nil, ErrFormat.New("Word / Office")
	case workbook.Size < 0 || workbook.Size > size:
		return nil, ErrDamaged.New("XLS")
	}
	stream = make([]byte, workbook.Size)
	if _, err := io.ReadFull(workbook, stream); err != nil {
		return nil, ErrDamaged.New("XLS").Because(err)
	}
	return stream, nil
}

func (x *xlsFile) sheet(name string, hidden bool, offset int) *Sheet {
	return &Sheet{
		Name: name, Hidden: hidden,
		scan: func() (scanner, error) {
			cells := xlsCells{xlsFile: x, rows: map[int]*Row{}}
			err := x.walk(name, offset, cells.read)
			rows := make(rowList, 0, len(cells.rows))
			for _, line := range slices.Sorted(maps.Keys(cells.rows)) {
				rows = append(rows, *cells.rows[line])
			}
			return &rows, err
		},
		merges: func() (merges []Range, err error) {
			err = x.walk(name, offset, func(r *biffReader) {
				if r.kind != recordMergeCells {
					return
				}
				for n := r.int(2); n > 0 && !r.damaged; n-- {
					merges = append(merges, Range{r.int(2) + 1, r.int(2) + 1, r.int(2), r.int(2)})
				}
			})
			sortRanges(merges)
			return merges, err
		},
	}
}

// walk visits a sheet's own records, leaving out those of the charts on it.
func (x *xlsFile) walk(name string, offset int, visit func(*biffReader)) error {
	r := &biffReader{stream: x.stream[min(offset, len(x.stream)):]}
	for depth := 0; r.next(); {
		switch {
		case r.kind == recordBOF:
			depth++
		case r.kind == recordEOF && depth == 1:
			return nil
		case r.kind == recordEOF:
			depth--
		case depth == 1:
			visit(r)
		}
	}
	return ErrDamaged.New(name)
}

// xlsCells gathers a sheet's cells, which may be stored in any order.
type xlsCells struct {
	*xlsFile
	rows map[int]*Row
	// The last cell, whose text follows in a record of its own if it is a formula.
	row    *Row
	column int
}

var cellErrors = map[uint64]string{
	0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A",
}

func (c *xlsCells) read(r *biffReader) {
	switch r.kind {
	case recordLabelSST:
		c.move(r)
		if i := r.int(4); i < len(c.strings) {
			c.row.put(c.column, c.strings[i])
		} else {
			r.damaged = true
		}
	case recordLabel, recordRString:
		c.move(r)
		c.row.put(c.column, r.text(2))
	case recordNumber:
		style := c.move(r)
		c.numbers.put(c.row, c.column, math.Float64frombits(r.bits(8)), style)
	case recordRK, recordMulRK:
		style := c.move(r)
		c.numbers.put(c.row, c.column, r.rk(), style)
		for len(r.body) >= 8 && c.column+1 < xlsColumns && !r.damaged {
			c.column, style = c.column+1, r.int(2)
			c.numbers.put(c.row, c.column, r.rk(), style)
		}
	case recordBoolErr:
		c.move(r)
		c.putFlag(r.bits(1), r.int(1) != 0)
	case recordFormula:
		style, result := c.move(r), r.bits(8)
		if kind := result & 0xFF; result>>48 != 0xFFFF {
			c.numbers.put(c.row, c.column, math.Float64frombits(result), style)
		} else if kind == 1 || kind == 2 {
			c.putFlag(result>>16&0xFF, kind == 2)
		}
	case recordString:
		if c.row != nil {
			c.row.put(c.column, r.text(2))
		}
	}
}

// move reads the place that starts every cell record, and returns the cell's style.
func (c *xlsCells) move(r *biffReader) int {
	line := r.int(2) + 1
	if c.column = r.int(2); c.column >= xlsColumns {
		c.column, r.damaged = 0, true
	}
	if c.row = c.rows[line]; c.row == nil {
		c.row = &Row{Line: line}
		c.rows[line] = c.row
	}
	return r.int(2)
}

func (c *xlsCells) putFlag(value uint64, isError bool) {
	if isError {
		c.row.put(c.column, cellErrors[value])
	} else {
		c.row.put(c.column, booleanText(value != 0))
	}
}

// rowList scans rows that are already in memory.
type rowList []Row

func (l *rowList) next() (Row, error) {
	if len(*l) == 0 {
		return Row{}, io.EOF
	}
	row := (*l)[0]
	*l = (*l)[1:]
	return row, nil
}
