package lake

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Rewrap puts every encrypted file under the ring's key in use, and tells done of each that it has
// changed, or has found unreadable. Files stay readable throughout, and after a crash.
func (l *Lake) Rewrap(ctx context.Context, done func(name string, readable bool) error) error {
	for file, err := range l.store.List(ctx, "") {
		if err != nil {
			return err
		}
		changed, err := l.rewrap(ctx, file.Name)
		if unreadable := errors.Is(err, keys.ErrAltered); changed || unreadable {
			err = done(file.Name, !unreadable)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // it was deleted meanwhile
			return err
		}
	}
	return nil
}

// Rewrapped reports whether Rewrap has come upon a batch: its manifest is there, and needs no earlier key.
func (l *Lake) Rewrapped(ctx context.Context, record *ledgerpb.Batch) (bool, error) {
	name, err := manifestOf(record)
	if err != nil {
		return false, err
	}
	var fresh []byte
	err = replaceHeader(ctx, l.store, name, func(header []byte) (_ []byte, err error) {
		fresh, err = l.ring.Rewrap(header)
		return nil, err
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, keys.ErrAltered) {
		return false, nil
	}
	return fresh == nil, err
}

func (l *Lake) rewrap(ctx context.Context, name string) (changed bool, err error) {
	if !strings.HasSuffix(name, encryptedSuffix) {
		return false, nil
	}
	err = replaceHeader(ctx, l.store, name, func(header []byte) ([]byte, error) {
		header, err := l.ring.Rewrap(header)
		changed = header != nil
		return header, err
	})
	return changed && err == nil, err
}

// rewrapCopy is for a file that was copied as it is stored, perhaps behind a rotation.
func (l *Lake) rewrapCopy(ctx context.Context, name string) (err error) {
	if l.ring.Newest().Number > 1 {
		_, err = l.rewrap(ctx, name)
	}
	return err
}

// replaceHeader gives a file the first bytes that next makes of its present ones, unless that is nil.
func replaceHeader(ctx context.Context, store Store, name string, next func([]byte) ([]byte, error)) error {
	switch s := store.(type) {
	case subStore:
		return replaceHeader(ctx, s.whole, path.Join(s.dir, name), next)
	case Folder:
		if done, err := s.replaceHeader(name, next); done || err != nil {
			return err
		}
	}
	object, size, err := store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = object.Close() }() // only read
	old, header, err := nextHeader(object, next)
	if header == nil {
		return err
	}
	upload, err := store.Create(ctx, name)
	if err != nil {
		return err
	}
	defer upload.Abort()
	rest := io.NewSectionReader(object, int64(len(old)), size-int64(len(old)))
	if _, err := io.Copy(upload, io.MultiReader(bytes.NewReader(header), rest)); err != nil {
		return err
	}
	// The copy must not bring back a file that was deleted or replaced while it was being made.
	again, _, err := store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = again.Close() }() // only read
	if now, _, err := nextHeader(again, next); err != nil || !bytes.Equal(now, old) {
		return err
	}
	return upload.Commit()
}

// replaceHeader writes in place, unless the length changes. The header lies within one sector, which a
// disk writes whole or not at all.
func (f Folder) replaceHeader(name string, next func([]byte) ([]byte, error)) (done bool, err error) {
	file, err := os.OpenFile(f.path(name), os.O_RDWR, 0)
	if err != nil {
		return false, err
	}
	old, header, err := nextHeader(file, next)
	if done = header == nil || len(header) == len(old); done && header != nil {
		if _, err = file.WriteAt(header, 0); err == nil {
			err = file.Sync()
		}
	}
	return done, errors.Join(err, file.Close())
}

func nextHeader(file io.ReaderAt, next func([]byte) ([]byte, error)) (old, header []byte, err error) {
	old = make([]byte, keys.HeaderSize)
	if _, err := file.ReadAt(old, 0); errors.Is(err, io.EOF) {
		return nil, nil, keys.ErrAltered
	} else if err != nil {
		return nil, nil, err
	}
	header, err = next(old)
	return old, header, err
}
