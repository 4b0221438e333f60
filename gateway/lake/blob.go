package lake

import (
	"context"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

// BlobWriter writes a file that belongs to no batch and whose whole digest goes on the ledger, such
// as a delivery. Blobs are always encrypted.
type BlobWriter struct {
	out       *fileWriter
	algorithm Algorithm
	hash      hash.Hash
	size      int64
}

func blobPath(name string) (string, error) {
	path, err := within("blobs", name)
	return path + encryptedSuffix, err
}

// CreateBlob starts a blob, which on Commit replaces any other of its name. Callers defer Abort.
func (l *Lake) CreateBlob(ctx context.Context, name string) (*BlobWriter, error) {
	path, err := blobPath(name)
	if err != nil {
		return nil, err
	}
	out, err := l.createFile(ctx, path)
	if err != nil {
		return nil, err
	}
	algorithm := l.Algorithm()
	return &BlobWriter{out: out, algorithm: algorithm, hash: algorithm.New()}, nil
}

// Write appends to the blob.
func (w *BlobWriter) Write(p []byte) (int, error) {
	w.hash.Write(p)
	w.size += int64(len(p))
	return w.out.Write(p)
}

// Commit makes the blob last, and returns the digest and size of its plain bytes.
func (w *BlobWriter) Commit() (digest string, size int64, err error) {
	return w.algorithm.Name(w.hash.Sum(nil)), w.size, w.out.commit()
}

// Abort drops the blob, unless it was committed.
func (w *BlobWriter) Abort() { w.out.upload.Abort() }

// OpenBlob checks all of a blob against its digest before it returns. Should the file change
// afterwards, decryption fails at that place.
func (l *Lake) OpenBlob(ctx context.Context, name, digest string) (*Reader, error) {
	path, err := blobPath(name)
	if err != nil {
		return nil, err
	}
	blob, err := l.openFile(ctx, path)
	if err != nil {
		return nil, err
	}
	sum := AlgorithmOf(digest).New()
	_, err = io.Copy(sum, io.NewSectionReader(blob, 0, blob.Size()))
	if err == nil && AlgorithmOf(digest).Name(sum.Sum(nil)) != digest {
		err = wrongDigest(path)
	}
	if err != nil {
		_ = blob.Close()
		return nil, explain(path, err)
	}
	return blob, nil
}

// HasBlob reports whether a blob is kept.
func (l *Lake) HasBlob(ctx context.Context, name string) (bool, error) {
	path, err := blobPath(name)
	if err != nil {
		return false, err
	}
	return l.store.Has(ctx, path)
}

// RemoveBlob deletes a blob, which need not exist.
func (l *Lake) RemoveBlob(ctx context.Context, name string) error {
	path, err := blobPath(name)
	if err != nil {
		return err
	}
	return l.store.Remove(ctx, path)
}

// DropPartialBlobs deletes what a crash left on the local disk of blobs that were being written.
// None may be being written now.
func (l *Lake) DropPartialBlobs() error { return l.dropPartial("blobs") }

func (l *Lake) dropPartial(dir string) error {
	folder, local := l.store.(Folder)
	if !local {
		return nil
	}
	err := filepath.WalkDir(folder.path(dir), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && durable.IsTemporary(path) {
			err = os.Remove(path) //nolint:gosec // the folder is the node's own
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
