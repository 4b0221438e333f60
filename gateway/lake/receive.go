package lake

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// maxChunk bounds the memory that another node's manifest can ask for.
const maxChunk = 16 << 20

// ErrAltered refuses bytes from another node that are not the ones it put on the ledger.
var ErrAltered = fault.Define(fault.Conflict, "transfer.altered",
	"the file %s arrived other than the ledger has it, from byte %d on; none of it was kept",
	"收到的文件 %s 自第 %d 字节起与链上摘要不符，已全部丢弃")

// Fetch writes what another node's Send gives for some names.
type Fetch func(names []string, to io.Writer) error

// Receive stores, under this node's keys, whatever it lacks of another node's batch. No byte is stored
// before it has been checked against the ledger's record. An attachment that one of some earlier
// batches has too is not fetched again.
func (l *Lake) Receive(ctx context.Context, record *ledgerpb.Batch, earlier []*ledgerpb.Batch, fetch Fetch) error {
	b, err := l.Batch(ctx, record)
	if ErrDamaged.Is(err) {
		if err = l.receiveManifest(ctx, record, fetch); err == nil {
			b, err = l.Batch(ctx, record)
		}
	}
	if err != nil {
		return err
	}
	if err := b.receiveFiles(ctx, b.Outgoing(), nil, fetch); err != nil || len(b.Parcels) == 0 {
		return err
	}
	held := map[string]Attachment{}
	for _, record := range earlier {
		kept, err := l.Kept(ctx, record)
		if err != nil && !ErrDamaged.Is(err) {
			return err
		}
		for _, attachment := range kept {
			held[attachment.Digest] = attachment
		}
	}
	return b.eachParcel(ctx, func(list []packed) error { return b.receiveFiles(ctx, filesOf(list), held, fetch) })
}

// receiveManifest first drops the files of any manifest that this one has superseded.
func (l *Lake) receiveManifest(ctx context.Context, record *ledgerpb.Batch, fetch Fetch) error {
	if err := l.Remove(ctx, record.LakeId); err != nil {
		return err
	}
	name, err := manifestPath(path.Join("batches", record.LakeId), record.Manifest, record.Encrypted)
	if err != nil {
		return err
	}
	var data bytes.Buffer
	whole := checkedWriter{to: &data, name: name, file: File{Size: maxManifest, ChunkSize: maxManifest, Chunks: []string{record.Manifest}}}
	if err := fetch(nil, &whole); err != nil {
		return err
	}
	if err := whole.pass(whole.pending); err != nil {
		return err
	}
	return l.writeFile(ctx, name, data.Bytes())
}

// receiveFiles fetches all that are missing in one stream.
func (b *Batch) receiveFiles(ctx context.Context, files []File, held map[string]Attachment, fetch Fetch) error {
	stream := arrivals{create: func(name string) (*fileWriter, error) { return b.lake.createFile(ctx, name) }}
	var names []string
	for _, file := range files {
		name, err := within(b.dir, file.Name)
		if err != nil {
			return err
		} else if file.ChunkSize > maxChunk {
			return ErrAltered.New(name, 0)
		}
		has, err := b.lake.store.Has(ctx, name)
		switch same, found := held[file.Digest]; {
		case has || err != nil:
		case file.Size <= 0:
			err = b.lake.writeFile(ctx, name, nil)
		case found && slices.Equal(same.file.Chunks, file.Chunks) && same.storeAs(ctx, b.lake, name) == nil:
		default:
			names, stream.due = append(names, file.Name), append(stream.due, checkedWriter{name: name, file: file})
		}
		if err != nil {
			return err
		}
	}
	if len(names) == 0 {
		return nil
	}
	defer stream.abort()
	if err := fetch(names, &stream); err != nil || len(stream.due) == 0 {
		return err
	}
	return ErrAltered.New(stream.due[0].name, stream.due[0].passed)
}

// arrivals cuts a stream into its files, and keeps each as soon as it is whole.
type arrivals struct {
	create func(name string) (*fileWriter, error)
	due    []checkedWriter
	out    *fileWriter // of the first that is due, once it has begun
	last   checkedWriter
}

func (a *arrivals) Write(p []byte) (n int, err error) {
	for n < len(p) {
		if len(a.due) == 0 {
			return n, ErrAltered.New(a.last.name, a.last.passed)
		}
		w := &a.due[0]
		if a.out == nil {
			if a.out, err = a.create(w.name); err != nil {
				return n, err
			}
			w.to, w.pending = a.out, a.last.pending
		}
		size := int(min(int64(len(p)-n), w.file.Size-w.passed-int64(len(w.pending))))
		if _, err := w.Write(p[n : n+size]); err != nil {
			return n, err
		}
		if n += size; w.passed == w.file.Size {
			if err := a.out.commit(); err != nil {
				return n, err
			}
			a.last, *w, a.due, a.out = *w, checkedWriter{}, a.due[1:], nil
		}
	}
	return n, nil
}

func (a *arrivals) abort() {
	if a.out != nil {
		a.out.upload.Abort()
	}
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
	if number := int(w.passed / w.file.ChunkSize); number >= len(w.file.Chunks) || !matches(w.file.Chunks[number], chunk) {
		return ErrAltered.New(w.name, w.passed)
	}
	w.passed += int64(len(chunk))
	_, err := w.to.Write(chunk)
	return err
}
