package lake

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The runs that a batch's rows are sorted into.
const (
	acceptedRun = iota
	setAsideRun
	erasedRun
)

// runNames start the names of the runs' files.
var runNames = [...]string{acceptedRun: "accepted", setAsideRun: "set-aside", erasedRun: "erased"}

func runOf(row *Row) int {
	switch {
	case row.Op == Erased:
		return erasedRun
	case row.Note != "":
		return setAsideRun
	}
	return acceptedRun
}

const parquetMagic = "PAR1"

// runWriter joins the pages of one run of a batch into Parquet files of bounded size.
type runWriter struct {
	batch *Writer
	name  string
	files []File

	file   *chunkWriter
	footer format.FileMetaData
	paths  [][]string
	// The open row group: each column's pages, and what the footer will say of them.
	pages      [][]byte
	group      format.RowGroup
	groupBytes int
}

func (w *runWriter) write(ctx context.Context, e *encoder) error {
	if w.file == nil {
		if err := w.startFile(ctx); err != nil {
			return err
		}
	}
	if w.group.NumRows == 0 {
		w.startGroup(e)
	}
	for i := range e.pages {
		p, column := &e.pages[i], &w.group.Columns[i].MetaData
		w.pages[i] = append(w.pages[i], p.out...)
		column.NumValues += int64(p.values)
		column.TotalUncompressedSize += int64(p.size)
	}
	w.group.NumRows, w.groupBytes = w.group.NumRows+int64(len(e.rows)), w.groupBytes+e.size
	limits := w.batch.lake.limits
	switch {
	case w.group.NumRows < int64(limits.groupRows) && w.groupBytes < limits.groupBytes:
		return nil
	case len(w.footer.RowGroups)+1 == limits.fileGroups:
		return w.endFile()
	}
	return w.endGroup()
}

func (w *runWriter) startFile(ctx context.Context) (err error) {
	m := &w.batch.manifest
	schema := m.Columns.schema()
	// The library knows how a footer spells a schema.
	empty := parquet.NewWriter(io.Discard, schema, parquet.WriteBufferSize(0))
	if err := empty.Close(); err != nil {
		return err
	}
	w.footer, w.paths = format.FileMetaData{Version: 2, Schema: empty.File().Metadata().Schema, CreatedBy: "catalogchain"}, schema.Columns()
	name := fmt.Sprintf("%s-%d-%05d.parquet", w.name, m.Generation, len(w.files)+1)
	if w.file, err = w.batch.lake.createChunked(ctx, w.batch.dir, storedName(name, m.Encrypted), w.batch.tree.Algorithm); err != nil {
		return err
	}
	_, err = w.file.Write([]byte(parquetMagic))
	return err
}

func (w *runWriter) startGroup(e *encoder) {
	if w.pages == nil {
		w.pages = make([][]byte, len(e.pages))
	}
	for i := range e.pages {
		kind := e.pages[i].kind
		w.group.Columns = append(w.group.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
			Type: format.Type(kind), Encoding: []format.Encoding{format.RLE, encodingOf(kind)}, PathInSchema: w.paths[i],
			Codec: e.codec(i, w.batch.codec()).CompressionCodec(),
		}})
	}
}

func (w *runWriter) endGroup() error {
	group, file := w.group, &w.file.file
	if group.NumRows == 0 {
		return nil
	}
	w.group, w.groupBytes = format.RowGroup{}, 0
	group.FileOffset, group.Ordinal = file.Size, int16(len(w.footer.RowGroups))
	for i, pages := range w.pages {
		column := &group.Columns[i].MetaData
		column.DataPageOffset, column.TotalCompressedSize = file.Size, int64(len(pages))
		group.TotalByteSize += column.TotalUncompressedSize
		if _, err := w.file.Write(pages); err != nil {
			return err
		}
		w.pages[i] = pages[:0]
	}
	group.TotalCompressedSize = file.Size - group.FileOffset
	file.Rows += group.NumRows
	w.footer.RowGroups, w.footer.NumRows = append(w.footer.RowGroups, group), file.Rows
	return nil
}

func (w *runWriter) endFile() error {
	if w.file == nil {
		return nil
	}
	if err := w.endGroup(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	if _, err := w.file.Write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...)); err != nil {
		return err
	}
	file, err := w.file.commit()
	if err != nil {
		return err
	}
	w.files, w.file = append(w.files, file), nil
	return nil
}

func (w *runWriter) abort() {
	if w.file != nil {
		w.file.out.upload.Abort()
	}
}
