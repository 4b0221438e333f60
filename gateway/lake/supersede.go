package lake

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Supersede writes a batch's rows again under a new manifest with the same root, encrypted if asked
// or if the batch is. A row at one of some rising positions keeps only that position and its leaf's
// hash, and loses its attachments; the originals, which hold the same values, go too. It returns the
// positions that were not erased before. The same call gives the same manifest.
//
// It deletes nothing, since the old files must stay until the ledger names the new manifest.
func (b *Batch) Supersede(ctx context.Context, positions []uint64, encrypt bool) (_ *Batch, erased []uint64, err error) {
	next := b.Manifest
	next.Format, next.Generation, next.Supersedes, next.Encrypted = Format, b.Generation+1, b.Digest, b.Encrypted || encrypt
	w := b.lake.newWriter(b.dir, next)
	defer w.Close()
	w.tree.Algorithm = AlgorithmOf(b.RowRoot)
	err = b.scanRows(ctx, Raw, false, func(row *Row) error {
		if _, listed := slices.BinarySearch(positions, uint64(row.Position)); listed && row.Op != Erased {
			erased, row = append(erased, uint64(row.Position)), w.erase(row)
		}
		return w.add(ctx, *row, row.size())
	})
	if err != nil {
		return nil, nil, err
	}
	if err := w.endRuns(ctx); err != nil {
		return nil, nil, err
	}
	if err := b.checkRoot(&w.tree); err != nil {
		return nil, nil, err
	}
	w.dropErasedFiles()
	superseding, err := w.seal(ctx)
	return superseding, erased, err
}

// erase returns what is kept in a row's place.
func (w *Writer) erase(row *Row) *Row {
	m := &w.manifest
	if m.Erased++; w.erased == nil {
		w.erased = map[string]bool{}
	}
	w.erased[m.Columns.Mark(row)] = true
	leaf := (&Tree{Algorithm: w.tree.Algorithm}).leaf(row)
	return &Row{Values: slices.Repeat([]Value{{Null: true}}, len(m.Columns)), Op: Erased, Note: w.tree.Algorithm.Name(leaf[:]), Position: row.Position}
}

// dropErasedFiles takes the originals, and the attachments that only erased rows had, out of the
// manifest, and returns them.
func (w *Writer) dropErasedFiles() (dropped []File) {
	m := &w.manifest
	if m.Erased == 0 {
		return nil
	}
	files := m.Attachments
	m.Attachments = nil
	for _, file := range files {
		if file.Owners = slices.DeleteFunc(slices.Clone(file.Owners), func(mark string) bool { return w.erased[mark] }); len(file.Owners) > 0 {
			m.Attachments = append(m.Attachments, file)
		} else {
			dropped = append(dropped, file)
		}
	}
	return dropped
}

func manifestOf(record *ledgerpb.Batch) (string, error) {
	dir, err := within("batches", record.LakeId)
	if err != nil {
		return "", err
	}
	return manifestPath(dir, record.Manifest, record.Encrypted)
}

// Holds reports whether the lake has the manifest that a record names.
func (l *Lake) Holds(ctx context.Context, record *ledgerpb.Batch) (bool, error) {
	name, err := manifestOf(record)
	if err != nil {
		return false, err
	}
	return l.store.Has(ctx, name)
}

// HoldsAny reports whether anything at all is left of a batch.
func (l *Lake) HoldsAny(ctx context.Context, record *ledgerpb.Batch) (bool, error) {
	dir, err := within("batches", record.GetLakeId())
	if err != nil {
		return false, err
	}
	return l.store.Has(ctx, dir)
}

// strays lists all in a batch's folder that its manifest does not name.
func (b *Batch) strays(ctx context.Context) (names []string, err error) {
	own, err := manifestPath(b.dir, b.Digest, b.Encrypted)
	if err != nil {
		return nil, err
	}
	kept := map[string]bool{own: true}
	for _, file := range b.files() {
		kept[path.Join(b.dir, file.Name)] = true
	}
	for file, err := range b.lake.store.List(ctx, b.dir) {
		if err != nil {
			return nil, err
		} else if !kept[file.Name] {
			names = append(names, file.Name)
		}
	}
	return names, nil
}

// HasRemains reports whether a batch's folder has files that no manifest there names, as a copy
// taken during Prune may. Beside another manifest they could be those that are about to be recorded.
func (b *Batch) HasRemains(ctx context.Context) (bool, error) {
	strays, err := b.strays(ctx)
	return len(strays) > 0 && !slices.ContainsFunc(strays, func(name string) bool { return strings.HasPrefix(path.Base(name), "manifest-") }), err
}

// Prune deletes all in a batch's folder that its manifest does not name. The superseded manifest goes
// last, so that it is there for as long as anything is left to do.
func (b *Batch) Prune(ctx context.Context) error {
	superseded, err := manifestPath(b.dir, b.Supersedes, false)
	if err != nil {
		return err
	}
	unwanted, err := b.strays(ctx)
	if err != nil {
		return err
	}
	last := []string{superseded, superseded + encryptedSuffix}
	unwanted = slices.DeleteFunc(unwanted, func(name string) bool { return slices.Contains(last, name) })
	if err := b.lake.dropPartial(b.dir); err != nil {
		return err
	}
	for _, name := range append(unwanted, last...) {
		if err := b.lake.store.Remove(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
