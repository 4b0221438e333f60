package lake

import (
	"cmp"
	"context"
	"slices"
)

// Progress is an unfinished batch whose rows so far are on disk. It encodes as JSON.
type Progress struct {
	Manifest  Manifest  `json:"manifest"`
	Peaks     []peak    `json:"peaks"`
	Distinct  bool      `json:"distinct"`
	Algorithm Algorithm `json:"algorithm,omitempty"`
}

// Checkpoint syncs the rows written so far. Writing may go on, here or after Resume.
func (w *Writer) Checkpoint(ctx context.Context) (*Progress, error) {
	if err := w.endRuns(ctx); err != nil {
		return nil, err
	}
	return &Progress{w.manifest, slices.Clone(w.tree.peaks), w.keys == nil, w.tree.Algorithm}, nil
}

// Resume goes on with a batch from a checkpoint, once its files have passed their digests. Files
// that were finished after the checkpoint are written again.
func (l *Lake) Resume(ctx context.Context, p *Progress) (*Writer, error) {
	dir, err := within("batches", p.Manifest.ID)
	if err != nil {
		return nil, err
	}
	sofar := &Batch{Manifest: p.Manifest, lake: l, dir: dir}
	if err := cmp.Or(sofar.CheckFiles(ctx), l.dropPartial(dir)); err != nil {
		return nil, err
	}
	w := l.startWriter(dir, p.Manifest, p.Distinct)
	w.tree = Tree{Algorithm: p.Algorithm, rows: p.Manifest.Received, peaks: slices.Clone(p.Peaks)}
	w.started = w.tree.rows
	for _, run := range w.runs {
		run.files = slices.Clone(p.Manifest.Runs[run.name])
	}
	if w.keys != nil {
		if err := sofar.scanRows(ctx, Accepted, true, func(row *Row) error { return w.keys.add(row, 0) }); err != nil {
			w.Close()
			return nil, err
		}
	}
	return w, nil
}
