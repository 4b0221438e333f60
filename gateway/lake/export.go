package lake

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// Export streams a Parquet file for someone outside the lake. It has none of the lake's own
// columns.
type Export struct {
	columns Columns
	out     *parquet.GenericWriter[any]
	row     [1]parquet.Row
	text    []byte
	group   int // bytes in the open row group
}

// NewExport starts a file in which every value is the text that was received, or null.
func NewExport(to io.Writer, columns Columns) *Export {
	columns = slices.Clone(columns)
	for i := range columns {
		if !columns[i].textual() {
			columns[i].Type = Text
		}
	}
	return NewTypedExport(to, columns)
}

// NewTypedExport starts a file with the columns' own types. A value that is not of its type is null.
func NewTypedExport(to io.Writer, columns Columns) *Export {
	group := &orderedGroup{Group: parquet.Group{}}
	for i := range columns {
		group.add(columns[i].Name, parquet.Optional(columns[i].node()))
	}
	return &Export{columns: columns, out: parquet.NewGenericWriter[any](to, parquet.NewSchema("row", group), parquet.Compression(compression))}
}

// Write adds a row with one value for each column.
func (e *Export) Write(values []Value) error {
	e.row[0], e.text = e.row[0][:0], e.text[:0]
	for i, value := range values {
		stored := parquet.NullValue().Level(0, 0, i)
		switch column, start := &e.columns[i], len(e.text); {
		case value.Null:
		case column.textual():
			e.text = append(e.text, value.Text...)
			stored = parquet.ByteArrayValue(e.text[start:]).Level(0, 1, i)
		default:
			if parsed, ok := column.parse(value.Text); ok {
				stored = column.stored(parsed, &e.text).Level(0, 1, i)
			}
		}
		e.row[0] = append(e.row[0], stored)
	}
	if _, err := e.out.WriteRows(e.row[:]); err != nil {
		return err
	}
	if e.group += len(e.text) + len(values); e.group < defaultLimits.groupBytes {
		return nil
	}
	e.group = 0
	return e.out.Flush()
}

// Close finishes the file and leaves the destination open.
func (e *Export) Close() error { return e.out.Close() }
