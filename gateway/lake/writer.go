package lake

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/parquet-go/parquet-go/compress"
)

// maxRowMB is the limit on one row.
const maxRowMB = 64

// Spec describes a batch to be written.
type Spec struct {
	// ID names the batch's folder, and may have slashes. It becomes the record's lake_id.
	ID      string
	Entry   string
	Mode    Mode
	Columns Columns
	// Plain leaves the rows unencrypted. It is only for data graded not sensitive.
	Plain bool
	// Algorithm makes all of its digests.
	Algorithm Algorithm
	// Distinct promises that no two rows will share a key, which spares looking for them.
	Distinct bool
	// Rootless leaves out the salts and the row root. It is for an extract, whose rows nobody proves
	// one by one: its manifest covers every byte.
	Rootless bool
}

// Writer writes one batch. While the caller fills one block of rows, those before are hashed,
// typed and compressed on the other processors. It is for one goroutine.
type Writer struct {
	// Quick, set before the first row, compresses with Snappy rather than zstd: larger files, for less work.
	Quick bool
	// Barred, set before the first row, tells the rows that are stored as erased from the start.
	Barred func(*Row) bool

	lake     *Lake
	dir      string
	manifest Manifest
	keyed    bool
	salts    *Salts
	rootless bool

	filling   *step
	busy      []*step // oldest first
	busyBytes int
	started   uint64 // the rows in all steps but the one being filled
	failure   error  // the first, for good

	// These hold the finished steps.
	tree Tree
	keys *keySet // nil unless repeated keys are being counted
	runs []*runWriter

	paths  map[string]int  // of the rows' attachments, to their places in the manifest
	erased map[string]bool // the marks of the rows that it has erased
	owned  int             // pairs of a row and an attachment
}

func (w *Writer) codec() compress.Codec {
	if w.Quick {
		return quickCompression
	}
	return compression
}

// Create starts a batch. Callers defer Close.
//
// It refuses an id that has files already, since the ledger may hold that batch. Whoever knows
// that it does not calls Remove first.
func (l *Lake) Create(ctx context.Context, spec Spec) (*Writer, error) {
	dir, err := within("batches", spec.ID)
	if err := errors.Join(err, spec.Columns.check()); err != nil {
		return nil, err
	}
	if spec.Mode != Replace && spec.Mode != Append && (spec.Mode != Merge || !spec.Columns.Keyed()) {
		return nil, fmt.Errorf("the mode %q is unknown, or needs a key", spec.Mode)
	}
	if taken, err := l.store.Has(ctx, dir); err != nil {
		return nil, err
	} else if taken {
		return nil, fmt.Errorf("the lake already has a batch %q", spec.ID)
	}
	w := l.startWriter(dir, Manifest{
		Format: Format, ID: spec.ID, Generation: 1, Entry: spec.Entry, Mode: spec.Mode,
		Encrypted: !spec.Plain, Columns: slices.Clone(spec.Columns),
	}, spec.Distinct)
	w.rootless, w.tree.Algorithm = spec.Rootless, spec.Algorithm
	return w, nil
}

// startWriter is newWriter for rows that are new to the lake.
func (l *Lake) startWriter(dir string, manifest Manifest, distinct bool) *Writer {
	w := l.newWriter(dir, manifest)
	// The seed is not kept, so that a salt can be erased with its row.
	var seed [32]byte
	_, _ = rand.Read(seed[:]) // never fails
	w.salts = NewSalts(seed)
	if w.keyed = manifest.Columns.Keyed(); w.keyed && !distinct {
		w.keys = l.newKeySet(manifest.Columns)
	}
	return w
}

func (l *Lake) newWriter(dir string, manifest Manifest) *Writer {
	w := &Writer{lake: l, dir: dir, manifest: manifest, filling: new(step)}
	for _, name := range runNames {
		w.runs = append(w.runs, &runWriter{batch: w, name: name})
	}
	return w
}

// Write adds a row, which is set aside if it has a Note. The caller may reuse row.Values.
func (w *Writer) Write(ctx context.Context, row Row) error {
	m := &w.manifest
	switch {
	case len(row.Values) != len(m.Columns):
		return fmt.Errorf("a row has %d values for %d columns", len(row.Values), len(m.Columns))
	case row.Op > Delete || row.Op == Delete && !w.keyed:
		return fmt.Errorf("the operation %d is unknown, or needs a key", row.Op)
	}
	size := row.size()
	if size > maxRowMB<<20 {
		return ErrRowTooLarge.New(maxRowMB)
	}
	m.Received++
	if row.Note != "" {
		m.SetAside++
	} else if m.Accepted++; row.Op == Delete {
		m.Deleting++
	}
	if row.Order != 0 && row.Note == "" {
		m.Ordered++
	}
	if row.Position, row.Salt = int64(m.Received), (Salt{}); !w.rootless {
		row.Salt = w.salts.Next()
	}
	if w.Barred != nil {
		return w.addUnlessBarred(ctx, row, size)
	}
	return w.add(ctx, row, size)
}

// addUnlessBarred is apart from Write, whose row would otherwise move to the heap.
//
//go:noinline
func (w *Writer) addUnlessBarred(ctx context.Context, row Row, size int) error {
	if w.Barred(&row) {
		row = *w.erase(&row)
	}
	return w.add(ctx, row, size)
}

func (w *Writer) add(ctx context.Context, row Row, size int) error {
	w.filling.add(row, size)
	if len(w.filling.rows) < w.lake.limits.blockRows && w.filling.size < w.lake.limits.blockBytes {
		return nil
	}
	return w.startStep(ctx)
}

// Declare records how many rows the provider says it sent. If the batch ends with another number,
// it is kept but the current state stops before it.
func (w *Writer) Declare(rows uint64) { w.manifest.Declared = &rows }

// Commit writes the manifest. Once it returns, the batch is on disk and may go on the ledger.
func (w *Writer) Commit(ctx context.Context) (*Batch, error) {
	if err := w.endRuns(ctx); err != nil {
		return nil, err
	}
	m := &w.manifest
	if !w.rootless {
		m.RowRoot = w.tree.Root()
	}
	if w.keys != nil {
		if err := w.keys.resolve(ctx, func(_, _ *keyedRow) { m.Repeated++ }); err != nil {
			return nil, err
		}
	}
	for _, file := range w.dropErasedFiles() {
		if err := w.lake.store.Remove(ctx, path.Join(w.dir, file.Name)); err != nil {
			return nil, err
		}
	}
	return w.seal(ctx)
}

func (w *Writer) endRuns(ctx context.Context) error {
	if err := w.drain(ctx); err != nil {
		return err
	}
	m := &w.manifest
	m.Runs, m.Views = map[string][]File{}, map[View][]string{Raw: {}, Accepted: {}, SetAside: {}}
	viewOf := map[string]View{runNames[acceptedRun]: Accepted, runNames[setAsideRun]: SetAside}
	for _, run := range w.runs {
		if err := run.endFile(); err != nil {
			return err
		}
		if len(run.files) > 0 {
			m.Runs[run.name], m.Views[Raw] = run.files, append(m.Views[Raw], run.name)
			if view, ok := viewOf[run.name]; ok {
				m.Views[view] = []string{run.name}
			}
		}
	}
	return nil
}

func (w *Writer) seal(ctx context.Context) (*Batch, error) {
	digest, err := w.lake.writeManifest(ctx, w.dir, &w.manifest, w.tree.Algorithm)
	if err != nil {
		return nil, err
	}
	return &Batch{Manifest: w.manifest, Digest: digest, lake: w.lake, dir: w.dir}, nil
}

// Close ends the work and drops any file that is half written. Finished files stay until Remove.
func (w *Writer) Close() {
	for _, s := range w.busy {
		_ = s.work.Wait()
	}
	for _, run := range w.runs {
		run.abort()
	}
	if w.keys != nil {
		w.keys.close()
	}
}
