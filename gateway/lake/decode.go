package lake

import (
	"bytes"
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// decoder turns the pages of one block back into rows. The pages of all columns end at the same rows.
type decoder struct {
	block
	columns  Columns
	kinds    []parquet.Kind
	standard bool // see Lake.Common

	stored   []*storedPage // for each of the file's columns; nil if it was not read
	held     []byte        // the bytes of those pages
	decoded  []bool        // for each of the batch's columns
	unparsed bool          // a value is not of its column's type

	page, names, texts page
	scratch            pageScratch
	spelled            []byte // a typed page's values as text, end to end
	ends               []uint32
}

// take copies a block's pages out of their row group, whose memory can then serve the next one.
func (d *decoder) take(pages []*storedPage) {
	size := 0
	for _, p := range pages {
		if p != nil {
			size += len(p.whole)
		}
	}
	d.stored, d.held = pages, slices.Grow(d.held[:0], size)
	for _, p := range pages {
		if p != nil {
			d.held = append(d.held, p.whole...)
			p.whole, p.body = d.held[len(d.held)-len(p.whole):], d.held[len(d.held)-len(p.body):]
		}
	}
}

// decode gives the rows their own fields, and the values of the wanted columns. It may fill others too.
func (d *decoder) decode(wanted func(column int) bool) error {
	width := len(d.columns)
	position := d.stored[width+positionColumn]
	// The count is believed only once a page has shown as many values.
	if err := d.load(&d.page, width+positionColumn); err != nil {
		return err
	}
	count := int(position.NumRows)
	d.rows = slices.Grow(d.rows[:0], count)[:count]
	d.values = slices.Grow(d.values[:0], count*width)[:count*width]
	for r := range d.rows {
		d.rows[r] = Row{Values: d.values[r*width : (r+1)*width : (r+1)*width], Position: d.page.int64s[r]}
	}
	d.decoded, d.unparsed = append(d.decoded[:0], make([]bool, width)...), false
	if err := errors.Join(d.decodeOwn(), d.decodeColumns(wanted)); err != nil {
		return err
	}
	return d.decodeTexts()
}

// load reads one column's page. Only the batch's columns and the map of texts have nulls.
func (d *decoder) load(p *page, column int) error {
	stored, own, width := d.stored[column], column-len(d.columns), len(Salt{}) // and a wide decimal's
	if p.kind = d.kinds[column]; p.kind == parquet.Double {
		width = 8
	}
	if err := p.load(stored, width, &d.scratch); err != nil {
		return err
	}
	inMap := own >= textNameColumn
	if stored.NumRows != d.stored[len(d.columns)+positionColumn].NumRows || !inMap && stored.NumValues != stored.NumRows ||
		(len(p.repetitions) > 0) != inMap || (len(p.definitions) > 0) != (own < 0 || inMap) {
		return errPage
	}
	return nil
}

func (d *decoder) decodeColumns(wanted func(column int) bool) error {
	for i := range d.columns {
		if wanted(i) {
			if err := d.decodeColumn(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// decodeColumn makes one string of the column's values, and gives each row its part of it.
func (d *decoder) decodeColumn(i int) error {
	column, p, width := &d.columns[i], &d.page, len(d.columns)
	if d.decoded[i] {
		return nil
	} else if err := d.load(p, i); err != nil {
		return err
	}
	text, ends := p.bytes, p.offsets
	if !column.textual() {
		text, ends = d.spelled[:0], append(d.ends[:0], 0)
		for n := range p.present {
			text = column.format(text, p.parsed(n))
			ends = append(ends, uint32(len(text)))
		}
		d.spelled, d.ends = text, ends
	}
	all := string(text)
	for r, defined := range p.definitions {
		if into := &d.values[r*width+i]; defined == 0 {
			*into = Value{Null: true}
		} else {
			*into, ends = Value{Text: all[ends[0]:ends[1]]}, ends[1:]
		}
	}
	d.decoded[i] = true
	return nil
}

func (d *decoder) decodeOwn() error {
	p := &d.page
	for own := lineColumn; own <= noteColumn; own++ {
		if d.stored[len(d.columns)+own] == nil {
			continue
		} else if err := d.load(p, len(d.columns)+own); err != nil {
			return err
		}
		for r := range d.rows {
			switch row := &d.rows[r]; own {
			case lineColumn:
				row.Line = p.int64s[r]
			case opColumn:
				row.Op = Op(p.int64s[r])
			case orderColumn:
				row.Order = p.int64s[r]
			case saltColumn:
				row.Salt = Salt(p.bytes[r*len(row.Salt):])
			default:
				row.Note = string(p.text(r))
			}
		}
	}
	return nil
}

// decodeTexts puts back the values that were kept as text.
func (d *decoder) decodeTexts() error {
	names, texts := &d.names, &d.texts
	if err := errors.Join(d.load(names, len(d.columns)+textNameColumn), d.load(texts, len(d.columns)+textColumn)); err != nil {
		return err
	}
	r, column, n := -1, 0, 0 // a row's entries are in the order of the columns
	for i, repetition := range names.repetitions {
		if repetition == 0 {
			r, column = r+1, 0
		}
		if names.definitions[i] == 0 {
			continue
		}
		for column < len(d.columns) && d.columns[column].Name != string(names.text(n)) {
			column++
		}
		if column == len(d.columns) || r < 0 || r >= len(d.rows) || n >= texts.present {
			return errors.New("it keeps text for an unknown column or row")
		}
		text := texts.text(n)
		if n++; d.stored[column] == nil {
			continue
		} else if err := d.decodeColumn(column); err != nil {
			return err
		}
		if value := &d.rows[r].Values[column]; !d.standard || value.Null && len(bytes.TrimSpace(text)) > 0 {
			*value, d.unparsed = Value{Text: string(text)}, true
		}
	}
	return nil
}
