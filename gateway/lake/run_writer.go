package lake

import (
	"context"
	"fmt"

	"github.com/parquet-go/parquet-go"
)

// The runs that a batch's rows are sorted into. Each name starts those of the run's files.
const (
	acceptedRun = "accepted"
	setAsideRun = "set-aside"
	erasedRun   = "erased"
)

func runOf(row *Row) string {
	switch {
	case row.Op == Erased:
		return erasedRun
	case row.Note != "":
		return setAsideRun
	}
	return acceptedRun
}

// runWriter writes one run of a batch as Parquet files of bounded size.
type runWriter struct {
	batch   *Writer
	name    string
	encoder encoder
	files   []File

	file                          *chunkWriter
	parquet                       *parquet.GenericWriter[any]
	groups, groupRows, groupBytes int
}

func (w *runWriter) write(ctx context.Context, rows []*Row, size int) error {
	if w.file == nil {
		if err := w.startFile(ctx); err != nil {
			return err
		}
	}
	if err := w.encoder.encode(w.parquet.ColumnWriters(), rows); err != nil {
		return err
	}
	w.file.file.Rows += int64(len(rows))
	w.groupRows, w.groupBytes = w.groupRows+len(rows), w.groupBytes+size
	limits := w.batch.lake.limits
	if w.groupRows < limits.groupRows && w.groupBytes < limits.groupBytes {
		return nil
	}
	w.groups, w.groupRows, w.groupBytes = w.groups+1, 0, 0
	if w.groups == limits.fileGroups {
		return w.endFile()
	}
	return w.parquet.Flush()
}

func (w *runWriter) startFile(ctx context.Context) (err error) {
	m := &w.batch.manifest
	name := fmt.Sprintf("%s-%d-%05d.parquet", w.name, m.Generation, len(w.files)+1)
	if w.file, err = w.batch.lake.createChunked(ctx, w.batch.dir, storedName(name, m.Encrypted)); err != nil {
		return err
	}
	codec := parquet.Compression(compression)
	if w.batch.Quick {
		codec = parquet.Compression(new(quickSnappy))
	}
	w.parquet = parquet.NewGenericWriter[any](w.file, m.Columns.schema(), codec,
		parquet.DataPageStatistics(false), parquet.WriteBufferSize(chunkSize))
	w.groups = 0
	return nil
}

func (w *runWriter) endFile() error {
	if w.file == nil {
		return nil
	}
	if err := w.parquet.Close(); err != nil {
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
