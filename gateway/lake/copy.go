package lake

import (
	"cmp"
	"context"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// TransfersFolder has a folder for each grant whose data passes between this node and another.
const TransfersFolder = "transfers"

// Transfers is the lake of one grant's transfers. Other nodes choose the names of what is in it, so
// it is kept apart from the node's own batches.
func (l *Lake) Transfers(grant string) (*Lake, error) {
	dir, err := within(TransfersFolder, grant)
	part := *l
	part.store = subStore{l.store, dir}
	return &part, err
}

// DropTransfers deletes all that is in that lake.
func (l *Lake) DropTransfers(ctx context.Context, grant string) error {
	dir, err := within(TransfersFolder, grant)
	if err != nil {
		return err
	}
	return l.store.Remove(ctx, dir)
}

// DropPartialTransfers deletes the half-written files that a crash left. None may be being written now.
func (l *Lake) DropPartialTransfers() error { return l.dropPartial(TransfersFolder) }

type subStore struct {
	whole Store
	dir   string
}

// outermost gives a file's name in the whole store.
func outermost(store Store, name string) (Store, string) {
	if part, ok := store.(subStore); ok {
		return part.whole, path.Join(part.dir, name)
	}
	return store, name
}

func (s subStore) Create(ctx context.Context, name string) (Upload, error) {
	return s.whole.Create(ctx, path.Join(s.dir, name))
}

func (s subStore) Open(ctx context.Context, name string) (Object, int64, error) {
	return s.whole.Open(ctx, path.Join(s.dir, name))
}

func (s subStore) Has(ctx context.Context, name string) (bool, error) {
	return s.whole.Has(ctx, path.Join(s.dir, name))
}

func (s subStore) Remove(ctx context.Context, name string) error {
	return s.whole.Remove(ctx, path.Join(s.dir, name))
}

func (s subStore) List(ctx context.Context, folder string) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		for file, err := range s.whole.List(ctx, path.Join(s.dir, folder)) {
			file.Name = strings.TrimPrefix(file.Name, s.dir+"/")
			if !yield(file, err) {
				return
			}
		}
	}
}

// Outgoing are the files of the accepted rows, and the parcels. Nothing else of a batch may go to
// another node, but what those list.
func (m *Manifest) Outgoing() (files []File) {
	for _, run := range m.Views[Accepted] {
		files = append(files, m.Runs[run]...)
	}
	return append(files, m.Parcels...)
}

// Send writes, from an offset on, some files one after another: a batch's Outgoing ones, or those
// of one parcel. Without names it writes the manifest.
func (l *Lake) Send(ctx context.Context, record *ledgerpb.Batch, names []string, offset int64, to io.Writer) error {
	b, err := l.Batch(ctx, record)
	if err != nil {
		return err
	} else if len(names) == 0 {
		return b.sendManifest(ctx, offset, to)
	}
	files := b.Outgoing()
	if i := slices.IndexFunc(b.Parcels, func(parcel File) bool { return parcel.lists(names[0]) }); i >= 0 {
		list, err := b.parcel(ctx, b.Parcels[i])
		if files = filesOf(list); err != nil {
			return err
		}
	}
	for _, name := range names { // in the order listed, and so each only once
		i := slices.IndexFunc(files, func(f File) bool { return f.Name == name })
		if i < 0 || offset < 0 {
			return fault.ErrNotFound.New(fault.Text{EN: "file", ZH: "文件"}, path.Join(b.dir, name))
		}
		if offset < files[i].Size {
			if err := b.sendFile(ctx, files[i], offset, to); err != nil {
				return err
			}
		}
		offset, files = max(offset-files[i].Size, 0), files[i+1:]
	}
	return nil
}

func (b *Batch) sendFile(ctx context.Context, file File, offset int64, to io.Writer) error {
	chunks, err := b.lake.openChunked(ctx, b.dir, file)
	if err != nil {
		return err
	}
	defer func() { _ = chunks.plain.Close() }() // only read
	for size := file.ChunkSize; offset < file.Size; offset += size - offset%size {
		chunk, err := chunks.chunk(int(offset / size))
		if err == nil {
			_, err = to.Write(chunk[offset%size:])
		}
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		chunks.release()
	}
	return nil
}

func (b *Batch) sendManifest(ctx context.Context, offset int64, to io.Writer) error {
	name, err := manifestPath(b.dir, b.Digest, b.Encrypted)
	if err != nil {
		return err
	}
	data, err := b.lake.readFile(ctx, name)
	if err == nil {
		_, err = to.Write(data[min(max(offset, 0), int64(len(data))):])
	}
	return err
}

// HasBatch reports whether there is anything of a batch.
func (l *Lake) HasBatch(ctx context.Context, id string) (bool, error) {
	dir, err := within("batches", id)
	if err != nil {
		return false, err
	}
	return l.store.Has(ctx, dir)
}

// HasBatches reports whether there is anything of any batch.
func (l *Lake) HasBatches(ctx context.Context) (bool, error) { return l.store.Has(ctx, "batches") }

// VerifyCopy is Verify for a batch that Receive stored. The root also covers rows that were set aside
// or erased, so it is worked out only if there are none.
func (l *Lake) VerifyCopy(ctx context.Context, record *ledgerpb.Batch) error {
	b, err := l.Batch(ctx, record)
	if err != nil {
		return err
	}
	if err := b.checkEach(ctx, b.Outgoing()); err != nil {
		return err
	}
	err = b.eachParcel(ctx, func(list []packed) error { return b.checkEach(ctx, filesOf(list)) })
	if err != nil || b.RowRoot == "" || !slices.Equal(b.Views[Raw], b.Views[Accepted]) {
		return err
	}
	return b.checkRows(ctx)
}
