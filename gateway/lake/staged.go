package lake

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"

	"golang.org/x/sync/errgroup"
)

// Staged is a file that waits to join a batch. It is hashed and encrypted once, as it arrives.
type Staged struct {
	*Reader
	File File

	store Store
	name  string
}

// The two files in a staged file's folder.
const (
	stagedContent = "content" + encryptedSuffix
	stagedDigests = "digests.json"
)

// Stage keeps content under a name, in place of any other. It is on disk when Stage returns.
func (l *Lake) Stage(ctx context.Context, name string, content io.Reader) (File, error) {
	dir, err := within("staged", name)
	if err != nil {
		return File{}, err
	}
	file, err := l.storeWhole(ctx, dir, stagedContent, content)
	if err != nil {
		return File{}, err
	}
	digests, err := json.Marshal(file)
	if err != nil {
		return File{}, err
	}
	return file, l.writeFile(ctx, path.Join(dir, stagedDigests), digests)
}

// OpenStaged opens what Stage kept, which must be the file with that digest. Callers close it.
func (l *Lake) OpenStaged(ctx context.Context, name, digest string) (*Staged, error) {
	dir, err := within("staged", name)
	if err != nil {
		return nil, err
	}
	digests, err := l.readFile(ctx, path.Join(dir, stagedDigests))
	if err != nil {
		return nil, err
	}
	s := &Staged{store: l.store, name: path.Join(dir, stagedContent)}
	if json.Unmarshal(digests, &s.File) != nil || s.File.Digest != digest || s.File.uncovered() {
		return nil, wrongDigest(s.name)
	}
	s.Reader, err = l.openFile(ctx, s.name)
	return s, err
}

// Unstage deletes a staged file, which need not exist. A batch that adopted it keeps it.
func (l *Lake) Unstage(ctx context.Context, name string) error {
	dir, err := within("staged", name)
	if err != nil {
		return err
	}
	return l.store.Remove(ctx, dir)
}

// Attach keeps a file with the batch, byte for byte. It is always encrypted, because it may hold
// more than the graded items.
func (w *Writer) Attach(ctx context.Context, title string, content io.Reader) error {
	file, err := w.lake.storeWhole(ctx, w.dir, w.nextAttachment(), content)
	if err != nil {
		return err
	}
	file.Title = title
	w.manifest.Attachments = append(w.manifest.Attachments, file)
	return nil
}

// Adopt is Attach for a file staged under the same keys. On one disk it copies nothing.
func (w *Writer) Adopt(ctx context.Context, title string, staged *Staged) error {
	file := staged.File
	file.Name, file.Title = w.nextAttachment(), title
	if err := CopyStored(ctx, staged.store, staged.name, w.lake.store, path.Join(w.dir, file.Name)); err != nil {
		return err
	}
	w.manifest.Attachments = append(w.manifest.Attachments, file)
	return w.lake.rewrapCopy(ctx, path.Join(w.dir, file.Name))
}

func (w *Writer) nextAttachment() string {
	return fmt.Sprintf("attachment-%05d%s", len(w.manifest.Attachments)+1, encryptedSuffix)
}

// storeWhole writes a file that also has the SHA-256 of all of it, by which it is known wherever it
// goes. One goroutine reads and works that out
// while another stores the piece before.
func (l *Lake) storeWhole(ctx context.Context, dir, name string, content io.Reader) (File, error) {
	out, err := l.createChunked(ctx, dir, name, l.Algorithm())
	if err != nil {
		return File{}, err
	}
	defer out.out.upload.Abort()
	var storing errgroup.Group
	var pieces [2][]byte
	whole := sha256.New()
	for turn := 0; ; turn++ {
		// Pieces start small, as most files are.
		if size := 16 << 10 << min(turn, 6); len(pieces[turn%2]) < size {
			pieces[turn%2] = make([]byte, size)
		}
		n, readErr := fillPiece(content, pieces[turn%2])
		piece := pieces[turn%2][:n]
		whole.Write(piece)
		if err := errors.Join(storing.Wait(), ctx.Err()); err != nil {
			return File{}, err
		}
		if readErr != nil && readErr != io.EOF { //nolint:errorlint // a wrapped one is a failure
			return File{}, readErr
		}
		storing.Go(func() error {
			_, err := out.Write(piece)
			return err
		})
		if readErr != nil {
			break
		}
	}
	if err := storing.Wait(); err != nil {
		return File{}, err
	}
	file, err := out.commit()
	file.Digest = NameDigest(whole.Sum(nil))
	return file, err
}

// fillPiece passes the reader's error on as it is, where io.ReadFull would make a short file look
// like one that was cut off.
func fillPiece(from io.Reader, piece []byte) (n int, err error) {
	for n < len(piece) && err == nil {
		var read int
		read, err = from.Read(piece[n:])
		n += read
	}
	return n, err
}
