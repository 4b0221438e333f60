package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

// Target says where an archive's parts go. Its folders must be new.
type Target struct {
	// Data takes DataFolder, and Fabric takes FabricFolder, which is passed over without it.
	Data, Fabric string
	// Lake, if set, takes the lake's files in place of the folder in Data.
	Lake lake.Store
	// Progress is told how much of the archive has been read.
	Progress func(bytes int64)
}

// Unpack writes every file, and returns once all are on disk and the archive has proved whole.
// After an error the caller deletes what was written.
func (a *Archive) Unpack(ctx context.Context, to Target) (files int, err error) {
	var syncing errgroup.Group
	syncing.SetLimit(16)
	defer func() { err = errors.Join(err, syncing.Wait()) }()
	content := entryReader{a, func() error { to.Progress(a.source.bytes); return ctx.Err() }}
	for ; ; files++ {
		entry, err := a.tar.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return files, a.damaged(err)
		}
		// The key that archives are encrypted to is public, so anyone can make one.
		folder, name, _ := strings.Cut(entry.Name, "/")
		dir, known := map[string]string{DataFolder: to.Data, FabricFolder: to.Fabric}[folder]
		if !known || !fs.ValidPath(entry.Name) || !filepath.IsLocal(name) || entry.Typeflag != tar.TypeReg {
			return files, fmt.Errorf("it holds %q, which no backup does", entry.Name)
		}
		inLake, is := strings.CutPrefix(entry.Name, lakePrefix)
		// Staged files lie beside a lake on the disk, and inside one in a bucket.
		if staged := lake.StagingFolder + "/"; is && strings.HasPrefix(inLake, staged) {
			name = inLake
		} else if folder == DataFolder && strings.HasPrefix(name, staged+"uploads/") {
			inLake, is = name, true
		}
		if is && to.Lake != nil {
			err = upload(ctx, to.Lake, inLake, content)
		} else if strings.HasPrefix(entry.Name, DataFolder+"/"+uploads+"/") && to.Lake != nil {
			err = upload(ctx, to.Lake, name, content)
		} else if dir != "" {
			err = create(filepath.Join(dir, name), fs.FileMode(entry.Mode)&0o700, content, &syncing)
		}
		if err != nil {
			return files, err
		}
	}
	// Only the last chunk proves that nothing is missing.
	if _, err := io.CopyN(io.Discard, a.plain, window); !errors.Is(err, io.EOF) {
		return files, a.damaged(errors.Join(err, errors.New("it does not end with its files")))
	}
	return files, errors.Join(syncFolders(to.Data), syncFolders(to.Fabric))
}

// entryReader tells the archive's errors from those of the disk that is written.
type entryReader struct {
	*Archive
	step func() error
}

func (r entryReader) Read(p []byte) (int, error) {
	if err := r.step(); err != nil {
		return 0, err
	}
	n, err := r.tar.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.damaged(err)
	}
	return n, err
}

func create(path string, mode fs.FileMode, content io.Reader, syncing *errgroup.Group) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode|0o600)
	if err != nil {
		return err
	}
	if _, err := io.Copy(struct{ io.Writer }{file}, content); err != nil { // the file's own ReadFrom would put its name on the archive's errors
		return errors.Join(err, file.Close())
	}
	syncing.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	return nil
}

func upload(ctx context.Context, to lake.Store, name string, content io.Reader) error {
	file, err := to.Create(ctx, name)
	if err != nil {
		return err
	}
	defer file.Abort()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.Commit()
}

func syncFolders(root string) error {
	if root == "" {
		return nil
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return durable.SyncDir(path)
	})
}
