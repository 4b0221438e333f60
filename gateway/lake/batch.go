package lake

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Batch is a stored batch whose manifest has been checked. It holds no file open.
type Batch struct {
	Manifest
	Digest string // of the manifest

	lake *Lake
	dir  string
	skip int64 // rows at the start that a reader need not be given
}

// Batch opens the batch that a ledger record describes.
func (l *Lake) Batch(ctx context.Context, record *ledgerpb.Batch) (*Batch, error) {
	if record.GetDiscardedAt() != 0 {
		return nil, rules.ErrDiscarded.New(record.Number)
	}
	dir, err := within("batches", record.GetLakeId())
	if err != nil {
		return nil, err
	}
	name, err := manifestPath(dir, record.GetManifest(), record.GetEncrypted())
	if err != nil {
		return nil, err
	}
	m, err := l.readManifest(ctx, name, record.GetManifest())
	if err != nil {
		return nil, err
	}
	root := cmp.Or(record.GetRowRoot(), m.RowRoot) // the first release's extracts have one, and no extract's record
	if m.ID != record.GetLakeId() || m.Entry != record.GetEntry() || m.Mode != record.GetMode() || m.RowRoot != root ||
		m.Received != record.GetReceived() || m.Accepted != record.GetAccepted() || m.SetAside != record.GetSetAside() {
		return nil, damaged(name, "its entry, mode, counts or row root are not those on the ledger", "其目录、更新方式、行数或行根与链上记录不符")
	}
	return &Batch{Manifest: *m, Digest: record.GetManifest(), lake: l, dir: dir}, nil
}

// Record returns the lake's part of the batch's ledger record. The caller adds task and version.
func (b *Batch) Record() *ledgerpb.Batch {
	return &ledgerpb.Batch{
		Entry: b.Entry, Mode: b.Mode, LakeId: b.ID, Manifest: b.Digest, RowRoot: b.RowRoot, Encrypted: b.Encrypted,
		Received: b.Received, Accepted: b.Accepted, SetAside: b.SetAside, Attachments: b.countOwned(), Erased: b.Erased,
	}
}

// Rows streams a view. A row and its Values are reused after the loop's turn; their text is not.
// Damage ends the sequence with ErrDamaged, and every row before that is sound.
func (b *Batch) Rows(ctx context.Context, view View) iter.Seq2[*Row, error] {
	return eachRow(func(use func(*Row) error) error { return b.scanRows(ctx, view, false, use) })
}

// Tail streams the end of the Raw view: at least so many rows, if it has them. It spares the decoding of the blocks before.
func (b *Batch) Tail(ctx context.Context, rows int) iter.Seq2[*Row, error] {
	end := *b
	if len(b.Views[Raw]) == 1 { // otherwise the runs interleave
		end.skip = int64(b.Received) - int64(rows)
	}
	return end.Rows(ctx, Raw)
}

// Copy writes the plain bytes of one of the manifest's files, checking them on the way.
func (b *Batch) Copy(ctx context.Context, w io.Writer, file File) error {
	chunks, err := b.lake.openChunked(ctx, b.dir, file)
	if err != nil {
		return err
	}
	defer func() { _ = chunks.plain.Close() }()
	return chunks.copyTo(ctx, w)
}

// CheckFiles checks every byte of every file against the manifest. The error names each damaged
// file; see fault.Error.Problems.
func (b *Batch) CheckFiles(ctx context.Context) error { return b.checkEach(ctx, b.files()) }

// CheckForRows is CheckFiles for a reader of rows. Where those have attachments, which can be far
// larger than the rows, it checks the rows' files only.
func (b *Batch) CheckForRows(ctx context.Context) error {
	if b.countOwned() == 0 {
		return b.CheckFiles(ctx)
	}
	rows := Manifest{Runs: b.Runs}
	return b.checkEach(ctx, rows.files())
}

func (b *Batch) checkEach(ctx context.Context, files []File) error {
	var problems fault.List
	for _, file := range files {
		if err := b.Copy(ctx, io.Discard, file); ErrDamaged.Is(err) {
			problems.Add(fault.From(err))
		} else if err != nil {
			return err
		}
	}
	return problems.Err()
}

// Verify checks all that the lake holds for a ledger record: the manifest, every byte of every
// file, and that the rows give the record's count and root.
func (l *Lake) Verify(ctx context.Context, record *ledgerpb.Batch) error {
	b, err := l.Batch(ctx, record)
	if err != nil {
		return err
	}
	if err := b.CheckFiles(ctx); err != nil || b.RowRoot == "" { // an extract has none
		return err
	}
	return b.checkRows(ctx)
}

func (b *Batch) checkRows(ctx context.Context) error {
	tree := Tree{Algorithm: AlgorithmOf(b.RowRoot)}
	if err := b.scan(ctx, Raw, false, tree.addAll); err != nil {
		return err
	}
	return b.checkRoot(&tree)
}

func (b *Batch) checkRoot(tree *Tree) error {
	if tree.Rows() != b.Received || tree.Root() != b.RowRoot {
		return damaged(b.dir, "its rows do not give the count and root on the ledger", "其数据行与链上记录的行数或行根不符")
	}
	return nil
}
