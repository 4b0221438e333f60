package lake

import (
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// columnCursor steps through the values of one column in one row group.
type columnCursor struct {
	pages   parquet.Pages
	page    parquet.Page
	values  parquet.ValueReader
	buffer  []parquet.Value
	pending []parquet.Value
	err     error

	text []byte // the block's values of this column, end to end
	ends []int
}

// peek returns the next value, which is good until the one after it is asked for. At the end, or
// after an error, that is a null.
func (c *columnCursor) peek() *parquet.Value {
	if len(c.pending) == 0 {
		c.refill()
	}
	return &c.pending[0]
}

func (c *columnCursor) next() *parquet.Value {
	value := c.peek()
	c.pending = c.pending[1:]
	return value
}

func (c *columnCursor) refill() {
	if c.buffer == nil {
		c.buffer = make([]parquet.Value, 256)
	}
	for c.err == nil {
		if c.page == nil {
			if c.page, c.err = c.pages.ReadPage(); c.err != nil {
				break
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer)
		if n > 0 {
			c.pending = c.buffer[:n]
			return
		}
		if !errors.Is(err, io.EOF) {
			c.err = err
		}
		c.releasePage()
	}
	c.pending = append(c.buffer[:0], parquet.Value{})
}

func (c *columnCursor) releasePage() {
	if c.page != nil {
		parquet.Release(c.page)
		c.page = nil
	}
}

func (c *columnCursor) close() {
	c.releasePage()
	if c.pages != nil {
		_ = c.pages.Close()
	}
	c.pages, c.pending, c.err = nil, nil, nil
}

// decoder turns Parquet's columns back into blocks of rows, several columns at once.
type decoder struct {
	columns  Columns
	keysOnly bool // leaves the other values, the salt and the note unread
	cursors  []columnCursor
}

func (d *decoder) start(group parquet.RowGroup) error {
	d.close()
	chunks := group.ColumnChunks()
	if len(chunks) != len(d.columns)+textColumn+1 {
		return errors.New("its columns are not those of the manifest")
	}
	if d.cursors == nil {
		d.cursors = make([]columnCursor, len(chunks))
	}
	for i, chunk := range chunks {
		d.cursors[i].pages = chunk.Pages()
	}
	return nil
}

func (d *decoder) close() {
	for i := range d.cursors {
		d.cursors[i].close()
	}
}

// decode fills b with the next count rows of the row group.
func (d *decoder) decode(b *block, count int) error {
	width := len(d.columns)
	b.rows = slices.Grow(b.rows[:0], count)[:count]
	b.values = slices.Grow(b.values[:0], count*width)[:count*width]
	work := newWorkers()
	work.Go(func() error { return d.decodeOwn(b) })
	for i := range d.columns {
		if d.columns[i].Key || !d.keysOnly {
			work.Go(func() error { return d.decodeColumn(b, i) })
		}
	}
	if err := work.Wait(); err != nil {
		return err
	}
	return d.decodeTexts(b)
}

// decodeColumn makes one string of the column's values, and gives each row its part of it.
func (d *decoder) decodeColumn(b *block, i int) error {
	column, cursor := &d.columns[i], &d.cursors[i]
	text, ends := cursor.text[:0], cursor.ends[:0]
	textual := column.textual()
	for range len(b.values) / len(d.columns) {
		switch value := cursor.next(); {
		case value.IsNull():
			ends = append(ends, -1)
			continue
		case textual:
			text = append(text, value.ByteArray()...)
		default:
			text = column.format(text, column.loaded(value))
		}
		ends = append(ends, len(text))
	}
	all, start := string(text), 0
	for r, end := range ends {
		if into := &b.values[r*len(d.columns)+i]; end < 0 {
			*into = Value{Null: true}
		} else {
			*into, start = Value{Text: all[start:end]}, end
		}
	}
	cursor.text, cursor.ends = text, ends
	return cursor.err
}

func (d *decoder) decodeOwn(b *block) error {
	width := len(d.columns)
	own := d.cursors[width : width+textNameColumn]
	for r := range b.rows {
		row := &b.rows[r]
		row.Values = b.values[r*width : (r+1)*width : (r+1)*width]
		row.Position, row.Line = own[positionColumn].next().Int64(), own[lineColumn].next().Int64()
		row.Op, row.Order = Op(own[opColumn].next().Byte()), own[orderColumn].next().Int64()
		if !d.keysOnly {
			copy(row.Salt[:], own[saltColumn].next().ByteArray())
			row.Note = string(own[noteColumn].next().ByteArray())
		}
	}
	for i := range own {
		if own[i].err != nil {
			return own[i].err
		}
	}
	return nil
}

// decodeTexts puts back the values that were kept as text.
func (d *decoder) decodeTexts(b *block) error {
	own := d.cursors[len(d.columns):]
	names, texts := &own[textNameColumn], &own[textColumn]
	for r := range b.rows {
		column := 0 // a row's entries are in the order of the columns
		for more := true; more; more = names.peek().RepetitionLevel() > 0 {
			name, text := names.next(), texts.next()
			if texts.err != nil {
				return texts.err
			}
			if name.IsNull() {
				continue
			}
			for column < len(d.columns) && d.columns[column].Name != string(name.ByteArray()) {
				column++
			}
			if column == len(d.columns) {
				return errors.New("it keeps text for an unknown column")
			}
			b.rows[r].Values[column] = Value{Text: string(text.ByteArray())}
		}
	}
	if errors.Is(names.err, io.EOF) { // the last row's peek
		return nil
	}
	return names.err
}
