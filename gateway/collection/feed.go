package collection

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrCount refuses a file that has another number of rows than its provider declared.
var ErrCount = fault.Define(fault.Invalid, "file.count",
	"the file has %d rows, where %d were declared", "文件有 %d 行数据，申报为 %d 行")

// Opener opens the attachment at a path.
type Opener func(path string) (io.ReadCloser, error)

// fileFeed gives the rows of a table in a staged file, whether it was uploaded or fetched.
type fileFeed struct {
	file     *lake.Staged
	name     string
	options  Options
	declared *uint64
	attach   Opener // nil if the rows have no attachments
	plan     *plan
	// These are set if the file was unpacked from an archive.
	archive *lake.Staged
	bundle  *bundle

	table   *tabular.Table
	columns []int // the file's column for each item
	extras  extras
	values  []lake.Value
	problem *fault.Error
	notes   []tabular.Note
	rows    uint64
	offset  atomic.Int64
}

// ReadAt notes how far the reading has come.
func (f *fileFeed) ReadAt(p []byte, offset int64) (int, error) {
	f.offset.Store(offset)
	return f.file.ReadAt(p, offset)
}

func (f *fileFeed) percent() int { return int(100 * f.offset.Load() / f.file.Size()) }

func (f *fileFeed) next() (lake.Row, error) {
	found, err := f.table.Next()
	if err != nil {
		return lake.Row{}, f.end(err)
	}
	f.rows++
	for i, column := range f.columns {
		// A file cannot say null. An empty cell is one wherever it could not be a value.
		if column == absent || found.Cells[column] == "" && f.plan.typed[i] {
			f.values[i] = lake.Value{Null: true}
		} else {
			f.values[i] = lake.Value{Text: found.Cells[column]}
		}
	}
	row := lake.Row{Values: f.values, Line: int64(found.Line)}
	if f.extras.any {
		f.problem = f.applyExtras(&row, found)
	}
	return row, nil
}

func (f *fileFeed) end(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
	case f.declared != nil && *f.declared != f.rows:
		return ErrCount.New(f.rows, *f.declared)
	case f.rows == 0 && f.plan.task.Mode == rules.ModeReplace && !f.options.AllowEmpty:
		return ErrNoRows.New()
	}
	return err
}

func (f *fileFeed) flaw() *fault.Error { return f.problem }

func (f *fileFeed) place(line int64, item int) string {
	if item < 0 {
		return f.table.Place(int(line), absent)
	}
	return f.table.Place(int(line), f.columns[item])
}

func (f *fileFeed) remarks() []tabular.Note { return slices.Concat(f.notes, f.table.Notes()) }

// complete fetches the attachments only now, so that a file which is refused costs no transfer.
func (f *fileFeed) complete(ctx context.Context, batch *lake.Writer) error {
	for _, a := range f.extras.wanted {
		err := batch.AttachTo(ctx, a.mark, a.path, func() (io.ReadCloser, error) { return f.attach(a.path) })
		if problem, ok := errors.AsType[*fault.Error](err); ok && problem.Field == "" {
			return problem.At(f.table.Place(int(a.line), f.extras.columns[extraPath]))
		} else if err != nil {
			return err
		}
	}
	if f.bundle != nil && f.bundle.opened < len(f.bundle.files) {
		f.note("unused_files", fault.Textf("files in the archive that no row names were not kept: %d", "压缩包中有 %d 个文件未被任何数据行引用，未予保存", len(f.bundle.files)-f.bundle.opened))
	}
	return batch.Adopt(ctx, f.name, f.file)
}

func (f *fileFeed) close() {
	_ = f.file.Close() // only read
	if f.archive != nil {
		_ = f.archive.Close()
	}
}
