package lake

import (
	"context"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// Projection says how the rows of an extract follow from those of a state. Its functions are called
// from several goroutines.
type Projection struct {
	Keep func(values []Value) bool
	Show func(into, values []Value) []Value
	// Same has, for each of the extract's columns, the state's column that Show repeats unchanged, or -1.
	Same []int
	// Reads are the state's columns on which Keep and the other columns depend.
	Reads []int
}

// Extract writes a state's live rows, in their standard spelling, as a projection shows them. Where
// all rows of a stored block pass, the pages of unchanged columns are copied without being decoded.
// The writer must be Rootless and Distinct, since it does not see those values.
func (w *Writer) Extract(ctx context.Context, s *State, p Projection) error {
	outdated, err := s.outdated(ctx)
	if err != nil {
		return err
	}
	var before uint64
	for _, record := range s.Records {
		batch, err := s.lake.Batch(ctx, record)
		if err != nil {
			return err
		}
		passes := func(row Row) bool {
			return row.Op != Delete && !outdated.Test(uint(before+uint64(row.Position-1))) && p.Keep(row.Values)
		}
		for _, run := range batch.Views[Accepted] {
			if err := w.extractRun(ctx, batch, run, p, passes); err != nil {
				return err
			}
		}
		before += batch.Received
	}
	return nil
}

func (w *Writer) extractRun(ctx context.Context, batch *Batch, name string, p Projection, passes func(Row) bool) error {
	needed := func(i int) bool { return slices.Contains(p.Reads, i) }
	read := func(i int) bool {
		own := i - len(batch.Columns)
		return own == positionColumn || own == opColumn || own >= textNameColumn || needed(i) || slices.Contains(p.Same, i)
	}
	run := batch.readRun(ctx, name, read, func(r *reading) error {
		r.standard = true
		if err := r.decode(needed); err != nil {
			return err
		}
		count := len(r.rows)
		r.rows = slices.DeleteFunc(r.rows, func(row Row) bool { return !passes(row) })
		if r.whole = len(r.rows) == count && !r.unparsed && w.canReuse(r, p.Same); !r.whole && len(r.rows) > 0 {
			if err := r.decodeColumns(read); err != nil {
				return err
			}
		}
		shown := &r.shown
		shown.reset()
		for i := range r.rows {
			start := len(shown.values)
			shown.values = p.Show(shown.values, r.rows[i].Values)
			shown.rows = append(shown.rows, Row{Values: shown.values[start:]})
		}
		return nil
	})
	defer run.close()
	for {
		r, err := run.next()
		if r == nil || err != nil {
			return err
		}
		if err := w.writeShown(ctx, r, p.Same); err != nil {
			return err
		}
	}
}

// canReuse reports whether a block's pages are typed and compressed as the writer's own would be.
func (w *Writer) canReuse(r *reading, same []int) bool {
	for i, from := range same {
		if from < 0 {
			continue
		}
		ours, theirs, codec := w.manifest.Columns[i], r.columns[from], r.stored[from].codec.CompressionCodec()
		if ours.Key = theirs.Key; ours != theirs || codec != format.Uncompressed && codec != w.codec().CompressionCodec() {
			return false
		}
	}
	return w.rootless && w.keys == nil
}

func (w *Writer) writeShown(ctx context.Context, r *reading, same []int) error {
	if !r.whole {
		for _, row := range r.shown.rows {
			if err := w.Write(ctx, row); err != nil {
				return err
			}
		}
		return nil
	}
	if len(w.filling.rows) > 0 {
		if err := w.startStep(ctx); err != nil {
			return err
		}
	}
	s, m := w.filling, &w.manifest
	s.block, r.shown, s.held, r.held = r.shown, s.block, r.held, s.held
	for i := range s.rows {
		m.Received, m.Accepted = m.Received+1, m.Accepted+1
		s.rows[i].Position = int64(m.Received)
	}
	s.size, s.reused = valueSize*len(s.values), make([]*storedPage, len(same))
	for _, stored := range r.stored {
		if stored != nil {
			s.size += stored.size
		}
	}
	for i, from := range same {
		if from >= 0 {
			s.reused[i] = r.stored[from]
		}
	}
	return w.startStep(ctx)
}
