package lake

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

// encoder turns blocks of rows into Parquet's columns, several columns at once.
type encoder struct {
	columns Columns
	scratch []columnScratch // one for each of the batch's columns
	own     []parquet.Value // for the lake's own columns
	texts   []parquet.Value
}

type columnScratch struct {
	values  []parquet.Value
	arena   []byte
	inexact []int // the rows whose value the typed column would not give back, in order
}

func (e *encoder) encode(out []*parquet.ColumnWriter, rows []*Row) error {
	if e.scratch == nil {
		e.scratch = make([]columnScratch, len(e.columns))
	}
	own := out[len(e.columns):]
	work := newWorkers()
	work.Go(func() error { return e.encodeOwn(own, rows) })
	for i := range e.columns {
		work.Go(func() error { return writeValues(out[i], e.typed(i, rows)) })
	}
	if err := work.Wait(); err != nil {
		return err
	}
	return e.encodeTexts(own, rows)
}

func writeValues(out *parquet.ColumnWriter, values []parquet.Value) error {
	_, err := out.WriteRowValues(values)
	return err
}

// textValue does not copy: Parquet only reads the bytes, and a copy here would double the work.
func textValue(text string) parquet.Value {
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(text), len(text))) //nolint:gosec // see above
}

func (e *encoder) typed(i int, rows []*Row) []parquet.Value {
	column, s := &e.columns[i], &e.scratch[i]
	values, arena, inexact := s.values[:0], s.arena[:0], s.inexact[:0]
	textual := column.textual()
	spelling := make([]byte, 0, 64)
	for r, row := range rows {
		received := &row.Values[i]
		if received.Null {
			values = append(values, parquet.Value{})
			continue
		}
		if parsed, ok := column.standardTime(received.Text); ok {
			values = append(values, column.stored(parsed, &arena).Level(0, 1, i))
			continue
		}
		parsed, exact := column.parse(received.Text)
		switch {
		case !exact:
			values = append(values, parquet.Value{})
		case textual:
			values = append(values, textValue(received.Text).Level(0, 1, i))
		default:
			values = append(values, column.stored(parsed, &arena).Level(0, 1, i))
			// Exactness is tried, not reasoned about: this is just what a reader will do.
			spelling = column.format(spelling[:0], parsed)
			exact = string(spelling) == received.Text
		}
		if !exact {
			inexact = append(inexact, r)
		}
	}
	*s = columnScratch{values, arena, inexact}
	return values
}

func (e *encoder) encodeOwn(out []*parquet.ColumnWriter, rows []*Row) error {
	e.own = slices.Grow(e.own[:0], len(rows))[:len(rows)]
	for column := range textNameColumn {
		for i, row := range rows {
			switch column {
			case positionColumn:
				e.own[i] = parquet.Int64Value(row.Position)
			case lineColumn:
				e.own[i] = parquet.Int64Value(row.Line)
			case opColumn:
				e.own[i] = parquet.Int64Value(int64(row.Op))
			case orderColumn:
				e.own[i] = parquet.Int64Value(row.Order)
			case saltColumn:
				e.own[i] = parquet.FixedLenByteArrayValue(row.Salt[:])
			case noteColumn:
				e.own[i] = textValue(row.Note)
			}
		}
		if err := writeValues(out[column], e.own); err != nil {
			return err
		}
	}
	return nil
}

// encodeTexts writes each row's map of the values that typed found inexact.
func (e *encoder) encodeTexts(out []*parquet.ColumnWriter, rows []*Row) error {
	type pending struct {
		column int
		rows   []int
	}
	var waiting []pending
	for i := range e.scratch {
		if inexact := e.scratch[i].inexact; len(inexact) > 0 {
			waiting = append(waiting, pending{i, inexact})
		}
	}
	names, texts := e.own[:0], e.texts[:0]
	for r, row := range rows {
		repetition := 0
		for k := range waiting {
			if p := &waiting[k]; len(p.rows) > 0 && p.rows[0] == r {
				names = append(names, textValue(e.columns[p.column].Name).Level(repetition, 1, 0))
				texts = append(texts, textValue(row.Values[p.column].Text).Level(repetition, 1, 0))
				p.rows, repetition = p.rows[1:], 1
			}
		}
		if repetition == 0 {
			names, texts = append(names, parquet.Value{}), append(texts, parquet.Value{})
		}
	}
	e.own, e.texts = names, texts
	if err := writeValues(out[textNameColumn], names); err != nil {
		return err
	}
	return writeValues(out[textColumn], texts)
}

// newWorkers runs as many tasks at once as there are processors.
func newWorkers() *errgroup.Group {
	work := new(errgroup.Group)
	work.SetLimit(runtime.GOMAXPROCS(0))
	return work
}
