package lake

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// step is one block on its way into a batch. Steps are hashed, typed and compressed side by side,
// and then join the batch in order.
type step struct {
	block
	reused []*storedPage // for each column, a page that has these rows' values already, or nil
	held   []byte        // the bytes of those pages
	work   errgroup.Group

	tree     Tree // over this block's rows only
	keys     []keyedRow
	encoders [len(runNames)]*encoder
}

// startStep sets the filled block going, and finishes earlier ones until there is room for another.
func (w *Writer) startStep(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s := w.filling
	s.tree = Tree{Algorithm: w.tree.Algorithm, rows: w.started}
	w.started += uint64(len(s.rows))
	w.busy, w.busyBytes, w.filling = append(w.busy, s), w.busyBytes+s.size, new(step)
	s.work.Go(func() error { return w.prepare(s) })
	most := min(runtime.GOMAXPROCS(0), maxBusy) + 2
	for len(w.busy) > most || w.busyBytes > most*w.lake.limits.blockBytes {
		if err := w.finishStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

// maxBusy is about as many blocks as one source can keep filled.
const maxBusy = 6

// prepare only reads the writer.
func (w *Writer) prepare(s *step) error {
	if !w.rootless {
		if err := s.tree.addAll(s.rows); err != nil {
			return err
		}
	}
	s.keys = s.keys[:0]
	for _, e := range s.encoders {
		if e != nil {
			e.rows = e.rows[:0]
		}
	}
	hasher := keyHasher{columns: w.manifest.Columns}
	for i := range s.rows {
		row := &s.rows[i]
		run := runOf(row)
		if s.encoders[run] == nil {
			s.encoders[run] = newEncoder(w.manifest.Columns, !w.rootless)
		}
		s.encoders[run].rows = append(s.encoders[run].rows, row)
		if w.keys != nil && run == acceptedRun {
			s.keys = append(s.keys, hasher.keyed(row, 0))
		}
	}
	for _, e := range s.encoders {
		if e != nil && len(e.rows) > 0 {
			e.size = s.size * len(e.rows) / len(s.rows)
			if err := e.encode(w.codec(), s.reused); err != nil {
				return err
			}
		}
	}
	return nil
}

// finishStep adds the oldest step to the batch, and keeps its memory for the next.
func (w *Writer) finishStep(ctx context.Context) error {
	s := w.busy[0]
	if w.failure == nil {
		w.failure = w.join(ctx, s)
	}
	if w.failure != nil {
		return w.failure
	}
	w.busy, w.busyBytes = w.busy[1:], w.busyBytes-s.size
	s.reset()
	w.filling, s.reused = s, nil
	return nil
}

func (w *Writer) join(ctx context.Context, s *step) error {
	if err := s.work.Wait(); err != nil {
		return err
	}
	for _, peak := range s.tree.peaks {
		w.tree.push(peak)
	}
	for i := range s.keys {
		if err := w.keys.put(&s.keys[i]); err != nil {
			return err
		}
	}
	for run, e := range s.encoders {
		if e != nil && len(e.rows) > 0 {
			if err := w.runs[run].write(ctx, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// drain finishes every row written so far.
func (w *Writer) drain(ctx context.Context) error {
	err := w.startStep(ctx)
	for err == nil && len(w.busy) > 0 {
		err = w.finishStep(ctx)
	}
	return err
}
