package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// snapshot copies a pebble store that a server may be writing to. Checking the copy needs no lock, and leaves the
// original as it was.
//
// Tables never change, so holding them open is enough. The other files are copied as a crash would leave them, which
// pebble recovers from, provided that no flush or compaction has moved data between files meanwhile.
func snapshot(from, to string) error {
	for range 100 {
		if err := errors.Join(os.RemoveAll(to), os.MkdirAll(to, 0o700)); err != nil {
			return err
		}
		if steady, err := copyStore(from, to); steady || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s changes too fast to be copied", from)
}

func copyStore(from, to string) (steady bool, err error) {
	before, err := storeLayout(from)
	if err != nil {
		return false, err
	}
	tables := map[string]*os.File{}
	for name := range before {
		file, err := os.Open(filepath.Join(from, name))
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		defer file.Close()
		if strings.HasSuffix(name, ".sst") {
			tables[name] = file
		} else if err := copyFile(filepath.Join(to, name), file); err != nil {
			return false, err
		}
	}
	if after, err := storeLayout(from); err != nil || !maps.Equal(before, after) {
		return false, err
	}
	for name, file := range tables {
		if err := copyFile(filepath.Join(to, name), file); err != nil {
			return false, err
		}
	}
	return true, nil
}

// storeLayout lists a store's files, with the size of the manifest, which grows at each flush and compaction.
func storeLayout(dir string) (map[string]int64, error) {
	entries, err := os.ReadDir(dir)
	layout := map[string]int64{}
	for _, entry := range entries {
		// Closing the lock file would release a lock that this same process holds.
		if entry.IsDir() || entry.Name() == "LOCK" {
			continue
		}
		layout[entry.Name()] = 0
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), "MANIFEST") {
			layout[entry.Name()] = info.Size()
		}
	}
	return layout, err
}

func copyFile(path string, from *os.File) error {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
