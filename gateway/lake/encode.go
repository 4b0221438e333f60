package lake

import (
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	quickutf8 "github.com/segmentio/asm/utf8"
)

// encoder turns a block's rows of one run into a page for each of the file's columns.
type encoder struct {
	columns Columns
	salted  bool
	pages   []page
	fresh   []int // the columns whose pages are made from the rows
	rows    []*Row
	size    int // of the rows

	scratch  pageScratch
	spelling []byte
}

func newEncoder(columns Columns, salted bool) *encoder {
	e := &encoder{columns: columns, salted: salted}
	for _, kind := range columns.kinds() {
		e.pages = append(e.pages, page{kind: kind})
	}
	return e
}

func (e *encoder) encode(codec compress.Codec, reused []*storedPage) error {
	e.fresh = e.fresh[:0]
	for i := range e.columns {
		if reused == nil || reused[i] == nil {
			e.fresh = append(e.fresh, i)
		}
	}
	// Text is nearly always UTF-8, and checking a page of it at once is many times quicker.
	if e.fill(false); !e.allText() {
		e.fill(true)
	}
	for i := range e.pages {
		if p := &e.pages[i]; i < len(reused) && reused[i] != nil {
			p.out, p.values, p.size = append(p.out[:0], reused[i].whole...), len(e.rows), reused[i].size
		} else if err := p.finish(len(e.rows), e.codec(i, codec), &e.scratch); err != nil {
			return err
		}
	}
	return nil
}

// codec spares the columns that no compression would shrink: packed whole numbers, and salts.
func (e *encoder) codec(column int, codec compress.Codec) compress.Codec {
	if kind := e.pages[column].kind; kind == parquet.Int32 || kind == parquet.Int64 || e.salted && column == len(e.columns)+saltColumn {
		return &parquet.Uncompressed
	}
	return codec
}

func (e *encoder) allText() bool {
	for i := range e.columns {
		p := &e.pages[i]
		split := func(start uint32) bool { return int(start) < len(p.bytes) && !utf8.RuneStart(p.bytes[start]) }
		if e.columns[i].Type == Text && (!quickutf8.Valid(p.bytes) || slices.ContainsFunc(p.offsets, split)) {
			return false
		}
	}
	return true
}

func (e *encoder) fill(checkText bool) {
	for i := range e.pages {
		e.pages[i].reset()
	}
	own := e.pages[len(e.columns):]
	names, texts := &own[textNameColumn], &own[textColumn]
	for _, row := range e.rows {
		var repetition byte
		for _, i := range e.fresh {
			value := row.Values[i]
			if p := &e.pages[i]; p.kind == parquet.ByteArray && !value.Null && !checkText {
				p.definitions = append(p.definitions, 1)
				p.addText(value.Text)
				continue
			} else if e.add(&e.columns[i], p, value) {
				continue
			}
			names.addText(e.columns[i].Name)
			texts.addText(value.Text)
			names.repetitions, names.definitions, repetition = append(names.repetitions, repetition), append(names.definitions, 1), 1
		}
		if repetition == 0 {
			names.repetitions, names.definitions = append(names.repetitions, 0), append(names.definitions, 0)
		}
		own[positionColumn].addInt64(row.Position)
		own[lineColumn].addInt64(row.Line)
		own[opColumn].addInt64(int64(row.Op))
		own[orderColumn].addInt64(row.Order)
		own[saltColumn].bytes = append(own[saltColumn].bytes, row.Salt[:]...)
		own[saltColumn].present++
		own[noteColumn].addText(row.Note)
	}
	texts.repetitions, texts.definitions = append(texts.repetitions, names.repetitions...), append(texts.definitions, names.definitions...)
}

// add reports whether the typed column will give the value back as it was received.
func (e *encoder) add(column *Column, p *page, value Value) (exact bool) {
	if value.Null {
		p.definitions = append(p.definitions, 0)
		return true
	}
	parsed, exact := column.parseStandard(value.Text)
	if !exact {
		if parsed, exact = column.parse(value.Text); !exact {
			p.definitions = append(p.definitions, 0)
			return false
		}
		if p.kind == parquet.ByteArray {
			p.definitions = append(p.definitions, 1)
			p.addText(value.Text)
			return true
		}
		// Exactness is tried, not reasoned about: this is just what a reader will do.
		e.spelling = column.format(e.spelling[:0], parsed)
		exact = string(e.spelling) == value.Text
	}
	p.definitions = append(p.definitions, 1)
	p.addParsed(parsed)
	return exact
}
