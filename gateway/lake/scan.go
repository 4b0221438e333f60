package lake

import (
	"context"
	"errors"
	"iter"
)

// errStop ends a scan early without failing it.
var errStop = errors.New("stop")

// scan passes a view's rows to use, a stretch at a time, interleaving its runs by position.
func (b *Batch) scan(ctx context.Context, view View, keysOnly bool, use func([]Row) error) error {
	read := func(i int) bool {
		if own := i - len(b.Columns); own >= 0 {
			return !keysOnly || own != saltColumn && own != noteColumn
		}
		return !keysOnly || b.Columns[i].Key
	}
	var runs []*runReader
	for _, name := range b.Views[view] {
		run := b.readRun(ctx, name, read, func(r *reading) error {
			r.standard = b.lake.common && view == Accepted
			return r.decode(read)
		})
		defer run.close()
		runs = append(runs, run)
	}
	for {
		var first *runReader
		for _, run := range runs {
			rows, err := run.peek()
			if err != nil {
				return err
			}
			if len(rows) > 0 && (first == nil || rows[0].Position < first.unused[0].Position) {
				first = run
			}
		}
		if first == nil {
			return nil
		}
		// No other run can have a row between two whose positions follow on.
		rows, n := first.unused, 1
		for n < len(rows) && (len(runs) == 1 || rows[n].Position == rows[n-1].Position+1) {
			n++
		}
		first.unused = rows[n:]
		if err := use(rows[:n]); err != nil {
			return err
		}
	}
}

// eachRow makes a sequence of a scan. An error ends it, as its last element.
func eachRow(scan func(use func(*Row) error) error) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		err := scan(func(row *Row) error {
			if !yield(row, nil) {
				return errStop
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(nil, err)
		}
	}
}

func (b *Batch) scanRows(ctx context.Context, view View, keysOnly bool, use func(*Row) error) error {
	return b.scan(ctx, view, keysOnly, func(rows []Row) error {
		for i := range rows {
			if err := use(&rows[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
