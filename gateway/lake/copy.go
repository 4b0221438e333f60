package lake

import (
	"bytes"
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

// maxChunk bounds the memory that another node's manifest can ask for.
const maxChunk = 16 << 20

// ErrAltered refuses bytes from another node that are not the ones it put on the ledger.
var ErrAltered = fault.Define(fault.Conflict, "transfer.altered",
	"the file %s arrived other than the ledger has it, from byte %d on; none of it was kept",
	"收到的文件 %s 自第 %d 字节起与链上摘要不符，已全部丢弃")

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

// AcceptedFiles are the files of the accepted rows: all of a batch that may go to another node.
func (m *Manifest) AcceptedFiles() (files []File) {
	for _, run := range m.Views[Accepted] {
		files = append(files, m.Runs[run]...)
	}
	return files
}

// Send writes, from an offset on, one of a batch's AcceptedFiles or, without a name, its manifest.
func (l *Lake) Send(ctx context.Context, record *ledgerpb.Batch, name string, offset int64, to io.Writer) error {
	b, err := l.Batch(ctx, record)
	if err != nil {
		return err
	}
	if name == "" {
		return b.sendManifest(ctx, offset, to)
	}
	files := b.AcceptedFiles()
	i := slices.IndexFunc(files, func(f File) bool { return f.Name == name })
	if i < 0 || offset < 0 {
		return fault.ErrNotFound.New(fault.Text{EN: "file", ZH: "文件"}, path.Join(b.dir, name))
	}
	chunks, err := l.openChunked(ctx, b.dir, files[i])
	if err != nil {
		return err
	}
	defer func() { _ = chunks.plain.Close() }() // only read
	for size := files[i].ChunkSize; offset < files[i].Size; offset += size - offset%size {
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

// Receive stores, under this node's keys, whatever it lacks of a batch that another node's Send
// gives to fetch. No byte is stored before it has been checked against the ledger's record.
func (l *Lake) Receive(ctx context.Context, record *ledgerpb.Batch, fetch func(name string, to io.Writer) error) error {
	b, err := l.Batch(ctx, record)
	if ErrDamaged.Is(err) {
		if err = l.receiveManifest(ctx, record, fetch); err == nil {
			b, err = l.Batch(ctx, record)
		}
	}
	if err != nil {
		return err
	}
	for _, file := range b.AcceptedFiles() {
		if err := b.receiveFile(ctx, file, fetch); err != nil {
			return err
		}
	}
	return nil
}

// receiveManifest first drops the files of any manifest that this one has superseded.
func (l *Lake) receiveManifest(ctx context.Context, record *ledgerpb.Batch, fetch func(string, io.Writer) error) error {
	if err := l.Remove(ctx, record.LakeId); err != nil {
		return err
	}
	name, err := manifestPath(path.Join("batches", record.LakeId), record.Manifest, record.Encrypted)
	if err != nil {
		return err
	}
	var data bytes.Buffer
	whole := checkedWriter{to: &data, name: name, file: File{Size: maxManifest, ChunkSize: maxManifest, Chunks: []string{record.Manifest}}}
	if err := fetch("", &whole); err != nil {
		return err
	}
	if err := whole.pass(whole.pending); err != nil {
		return err
	}
	return l.writeFile(ctx, name, data.Bytes())
}

func (b *Batch) receiveFile(ctx context.Context, file File, fetch func(string, io.Writer) error) error {
	name, err := within(b.dir, file.Name)
	if err != nil {
		return err
	} else if file.ChunkSize > maxChunk {
		return ErrAltered.New(name, 0)
	}
	if held, err := b.lake.store.Has(ctx, name); held || err != nil {
		return err
	}
	out, err := b.lake.createFile(ctx, name)
	if err != nil {
		return err
	}
	defer out.upload.Abort()
	checked := checkedWriter{to: out, name: name, file: file}
	if err := fetch(file.Name, &checked); err != nil {
		return err
	} else if checked.passed != file.Size {
		return ErrAltered.New(name, checked.passed)
	}
	return out.commit()
}

// checkedWriter passes a file on chunk by chunk, each once it has matched its digest.
type checkedWriter struct {
	to      io.Writer
	name    string
	file    File
	passed  int64
	pending []byte
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		size := int(min(w.file.ChunkSize, w.file.Size-w.passed))
		if size <= 0 {
			return 0, ErrAltered.New(w.name, w.passed)
		}
		chunk := rest[:min(len(rest), size-len(w.pending))]
		if rest = rest[len(chunk):]; len(chunk) < size {
			if w.pending = append(w.pending, chunk...); len(w.pending) < size {
				continue
			}
			chunk, w.pending = w.pending, w.pending[:0]
		}
		if err := w.pass(chunk); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *checkedWriter) pass(chunk []byte) error {
	if number := int(w.passed / w.file.ChunkSize); number >= len(w.file.Chunks) || Digest(chunk) != w.file.Chunks[number] {
		return ErrAltered.New(w.name, w.passed)
	}
	w.passed += int64(len(chunk))
	_, err := w.to.Write(chunk)
	return err
}
