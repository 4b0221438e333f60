package lake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

// Store holds the lake's files under slash-separated names. It is not trusted with their content.
type Store interface {
	// Create starts a file, which appears only when it is committed.
	Create(ctx context.Context, name string) (Upload, error)
	// Open returns a file and its size, or an error that is fs.ErrNotExist.
	Open(ctx context.Context, name string) (Object, int64, error)
	// Has reports whether there is a file of that name, or anything below it.
	Has(ctx context.Context, name string) (bool, error)
	// Remove deletes the file of that name, or all below it. There need be none.
	Remove(ctx context.Context, name string) error
	// List gives the committed files below a folder, or all of them for "", in no set order.
	List(ctx context.Context, folder string) iter.Seq2[Stored, error]
}

// Stored is a file as a Store lists it.
type Stored struct {
	// Name is the whole name, with the folder that was asked for.
	Name string
	Size int64
	At   time.Time
}

// Store returns where the lake's files lie, as they are stored.
func (l *Lake) Store() Store { return l.store }

// StagingFolder is where a lake in an object store also has the files that are on their way in.
const StagingFolder = "staging"

// Below is a folder of a store, as a store of its own.
func Below(whole Store, folder string) Store { return subStore{whole, folder} }

// Upload is a file being written to a Store.
type Upload interface {
	io.Writer
	// Commit returns once the whole file would survive a power cut.
	Commit() error
	// Abort drops the file, unless it was committed.
	Abort()
}

// Object is a file being read from a Store, by several goroutines at once.
type Object interface {
	io.ReaderAt
	io.Closer
}

// Folder is the Store on a local disk.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// Create implements Store.
func (f Folder) Create(_ context.Context, name string) (Upload, error) {
	return durable.Create(f.path(name))
}

// Open implements Store.
func (f Folder) Open(_ context.Context, name string) (Object, int64, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// Has implements Store.
func (f Folder) Has(_ context.Context, name string) (bool, error) {
	_, err := os.Stat(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Remove implements Store.
func (f Folder) Remove(_ context.Context, name string) error { return durable.RemoveAll(f.path(name)) }

// List implements Store. It follows links, as reading does: a backup or a rotation that passed over
// a folder on another disk would lose it.
func (f Folder) List(ctx context.Context, folder string) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		disk, enough := os.DirFS(string(f)), errors.New("enough")
		var visit fs.WalkDirFunc
		visit = func(name string, entry fs.DirEntry, err error) error {
			var info fs.FileInfo
			if err == nil && entry.Type() == fs.ModeSymlink {
				if info, err = fs.Stat(disk, name); err != nil {
					return fmt.Errorf("%s is a link that leads nowhere; is its disk mounted? %s", f.path(name), err.Error())
				}
			} else if err == nil && !entry.IsDir() && !durable.IsTemporary(name) {
				info, err = entry.Info()
			}
			switch {
			case err != nil && !errors.Is(err, fs.ErrNotExist): // what is removed meanwhile is left out
				return err
			case info != nil && info.IsDir():
				return fs.WalkDir(disk, name, visit)
			case info != nil && !yield(Stored{name, info.Size(), info.ModTime()}, nil):
				return enough
			}
			return ctx.Err()
		}
		if err := fs.WalkDir(disk, path.Clean(folder), visit); err != nil && !errors.Is(err, enough) {
			yield(Stored{}, err)
		}
	}
}

// CopyStored copies a file as it is stored. Within one disk, that is a second name for it.
func CopyStored(ctx context.Context, from Store, name string, to Store, copyName string) error {
	from, name = outermost(from, name)
	to, copyName = outermost(to, copyName)
	source, local := from.(Folder)
	if target, ok := to.(Folder); ok && local && durable.Link(source.path(name), target.path(copyName)) == nil {
		return nil
	}
	object, size, err := from.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = object.Close() }()
	upload, err := to.Create(ctx, copyName)
	if err != nil {
		return err
	}
	defer upload.Abort()
	if _, err := io.Copy(upload, io.NewSectionReader(object, 0, size)); err != nil {
		return err
	}
	return upload.Commit()
}
