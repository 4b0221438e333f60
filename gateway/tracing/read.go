package tracing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Why a file cannot be traced.
var (
	ErrEncrypted = fault.Define(fault.Invalid, "trace.encrypted",
		"the file is encrypted with age, and shows no mark until it is decrypted", "文件已用 age 加密，解密后才能识别水印")
	ErrParquet = fault.Define(fault.Invalid, "trace.parquet",
		"the Parquet file is damaged or cut short", "Parquet 文件已损坏或不完整")
	ErrParquetSize = fault.Define(fault.TooLarge, "trace.parquet_size",
		"a Parquet file to trace has at most %d columns and %d cells; any part of it will do", "溯源的 Parquet 文件最多 %d 列、%d 个单元格，可只上传其中一部分")
)

// maxParquetCells bounds the work, since a small Parquet file can hold any number of rows.
const maxParquetCells = 1_000_000_000

func newEvidence() *evidence { return &evidence{marks: map[watermark.Mark]int{}} }

// gather reads every cell of a file. If that fails, it also searches the bytes as they are for the
// declared mark, which finds it in a database dump or a web page, and says in unread what was wrong.
func gather(ctx context.Context, file *io.SectionReader, options tabular.Options) (e *evidence, unread *fault.Error, err error) {
	head := make([]byte, 32)
	n, _ := file.ReadAt(head, 0) // the readers below meet the same error
	e = newEvidence()
	switch start := string(head[:n]); {
	case strings.HasPrefix(start, "age-encryption.org/"), strings.HasPrefix(start, "-----BEGIN AGE "):
		return nil, nil, ErrEncrypted.New()
	case strings.HasPrefix(start, "PAR1\x15"):
		err = e.readParquet(ctx, file)
	default:
		err = e.readTable(ctx, file, options)
	}
	if err == nil || ctx.Err() != nil || fault.From(err).Kind >= fault.Overloaded {
		return e, nil, cmp.Or(ctx.Err(), err)
	}
	raw := newEvidence()
	if err := raw.readBytes(ctx, file); err != nil {
		return nil, nil, err
	}
	for mark, count := range raw.marks {
		e.marks[mark] = max(e.marks[mark], count)
	}
	e.cut = e.cut || raw.cut
	return e, fault.From(err), nil
}

// readTable takes every sheet as it is, with no search for a header, and whatever digits a cell has lost.
func (e *evidence) readTable(ctx context.Context, file *io.SectionReader, options tabular.Options) error {
	book, err := tabular.Open(file, file.Size(), options)
	if tabular.ErrFormat.Is(err) { // JSON has no sheets
		return e.readJSON(ctx, file, options)
	} else if err != nil {
		return err
	}
	for _, sheet := range book.Sheets {
		var columns []*sample
		for row, err := range sheet.Rows() {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			for i, cell := range row.Cells {
				if i == len(columns) {
					columns = append(columns, e.addColumn(strings.TrimPrefix(sheet.Name+"!", "!")+tabular.ColumnName(i)))
				}
				e.addCell(columns[i], cell)
			}
			e.rows++
		}
	}
	return nil
}

func (e *evidence) readJSON(ctx context.Context, file *io.SectionReader, options tabular.Options) error {
	table, err := tabular.Read(file, file.Size(), options)
	if err != nil {
		return err
	}
	for _, name := range table.Columns {
		e.addColumn(name)
	}
	for row, err := range table.Rows() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i, cell := range row.Cells {
			e.addCell(e.columns[i], cell)
		}
		e.rows++
	}
	return nil
}

// readParquet reads texts and plain numbers. A delivered file has only texts.
func (e *evidence) readParquet(ctx context.Context, file *io.SectionReader) (err error) {
	defer func() {
		if failure := recover(); failure != nil { // the library trusts a file's own description of itself
			err = ErrParquet.New().Because(fmt.Errorf("%v", failure))
		}
	}()
	opened, err := parquet.OpenFile(file, file.Size(), parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true))
	if err != nil {
		return ErrParquet.New().Because(err)
	}
	paths := opened.Schema().Columns()
	if len(paths) > tabular.MaxColumns || opened.NumRows() > maxParquetCells/int64(max(len(paths), 1)) {
		return ErrParquetSize.New(tabular.MaxColumns, maxParquetCells)
	}
	for _, path := range paths {
		e.addColumn(strings.Join(path, "."))
	}
	in, rows := parquet.NewReader(opened), make([]parquet.Row, 256)
	defer func() { _ = in.Close() }() // only read
	for ctx.Err() == nil {
		n, err := in.ReadRows(rows)
		for _, row := range rows[:n] {
			for _, value := range row {
				if !value.IsNull() {
					e.addCell(e.columns[value.Column()], parquetText(value))
				}
			}
		}
		if e.rows += n; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return ErrParquet.New().Because(err)
		}
	}
	return ctx.Err()
}

func parquetText(value parquet.Value) string {
	if value.Kind() == parquet.Double { // its own text has a float's precision
		return fmt.Sprint(value.Double())
	}
	return value.String()
}

func (e *evidence) readBytes(ctx context.Context, file *io.SectionReader) error {
	const step = 1 << 20
	window := make([]byte, step+watermark.MaxLength)
	for at := int64(0); at < file.Size(); at += step {
		n, err := file.ReadAt(window, at)
		if err != nil && !errors.Is(err, io.EOF) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		e.addMarks(string(window[:n]))
		for _, mark := range watermark.Find(string(window[min(n, step):n])) { // the next window starts with these
			if e.marks[mark] > 0 {
				e.marks[mark]--
			}
		}
	}
	return nil
}
