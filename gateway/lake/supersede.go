package lake

import "context"

// Supersede writes a batch's rows again under a new manifest with the same root. A row for which
// erase is true keeps only its position and leaf hash; attachments, which may hold the same
// values, are then left out too.
//
// It deletes nothing, since the old files must stay until the ledger names the new manifest.
func (b *Batch) Supersede(ctx context.Context, erase func(*Row) bool) (*Batch, error) {
	next := b.Manifest
	next.Format, next.Generation, next.Supersedes = Format, b.Generation+1, b.Digest
	w := b.lake.newWriter(b.dir, next)
	defer w.Close()

	nothing := make([]Value, len(b.Columns))
	for i := range nothing {
		nothing[i].Null = true
	}
	var hasher Tree
	err := b.scanRows(ctx, Raw, false, func(row *Row) error {
		if row.Op != Erased && erase(row) {
			leaf := hasher.leaf(row)
			row = &Row{Values: nothing, Op: Erased, Note: NameDigest(leaf[:]), Position: row.Position}
			w.manifest.Attachments = nil
		}
		return w.add(ctx, *row, row.size())
	})
	if err != nil {
		return nil, err
	}
	if err := w.endRuns(ctx); err != nil {
		return nil, err
	}
	if err := b.checkRoot(&w.tree); err != nil {
		return nil, err
	}
	return w.seal(ctx)
}
