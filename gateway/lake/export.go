package lake

import (
	"io"

	"github.com/parquet-go/parquet-go"
)

// Export streams a Parquet file for someone outside the lake. It has none of the lake's own
// columns, and every value is the text that was received, or null.
type Export struct {
	out   *parquet.GenericWriter[any]
	row   [1]parquet.Row
	text  []byte
	group int // bytes in the open row group
}

// NewExport starts a file with those columns.
func NewExport(to io.Writer, columns Columns) *Export {
	group := &orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		if !column.textual() {
			column.Type = Text
		}
		group.add(column.Name, parquet.Optional(column.node()))
	}
	return &Export{out: parquet.NewGenericWriter[any](to, parquet.NewSchema("row", group), parquet.Compression(compression))}
}

// Write adds a row with one value for each column.
func (e *Export) Write(values []Value) error {
	e.row[0], e.text = e.row[0][:0], e.text[:0]
	for i, value := range values {
		stored := parquet.NullValue().Level(0, 0, i)
		if start := len(e.text); !value.Null {
			e.text = append(e.text, value.Text...)
			stored = parquet.ByteArrayValue(e.text[start:]).Level(0, 1, i)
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
