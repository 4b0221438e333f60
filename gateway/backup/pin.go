package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

// Tree is a folder, which need not exist, whose files only grow or are replaced whole.
type Tree struct {
	Dir string
	// Name is its place in the archive.
	Name string
	// Skip has patterns, as for path.Match, of what is left out below it.
	Skip []string
}

// pinned is a file as it was at one moment: holding it open keeps its bytes, and its size then
// leaves out what is added. A set of them is what a power cut at that moment would have left.
type pinned struct {
	*os.File
	name string
	info fs.FileInfo
}

type pins []pinned

func (p pins) close() {
	for _, file := range p {
		_ = file.Close() // it was only read
	}
}

// pin takes the files in the order of their names, and again if meanwhile any came or went.
func (t Tree) pin() (pins, error) {
	for range 100 {
		before, after := map[string]int64{}, map[string]int64{}
		if err := t.list(".", before); err != nil {
			return nil, err
		}
		files, err := t.open(slices.Sorted(maps.Keys(before)))
		if err == nil {
			err = t.list(".", after)
		}
		if err == nil && maps.Equal(before, after) {
			return files, nil
		}
		if files.close(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s changes too fast to be copied", t.Dir)
}

func (t Tree) open(names []string) (files pins, err error) {
	for _, name := range names {
		file, err := os.Open(filepath.Join(t.Dir, name))
		if err != nil {
			return files, err
		}
		info, err := file.Stat()
		if files = append(files, pinned{file, path.Join(t.Name, name), info}); err != nil {
			return files, err
		}
	}
	return files, nil
}

// list follows links, by which operators put a part on another disk. It gives the size of each
// LevelDB manifest, which grows whenever data moves between that store's files.
func (t Tree) list(name string, into map[string]int64) error {
	skipped := func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches }
	if slices.ContainsFunc(t.Skip, skipped) || durable.IsTemporary(name) {
		return nil
	}
	info, err := os.Stat(filepath.Join(t.Dir, name))
	var entries []os.DirEntry
	switch {
	case err != nil:
	case info.IsDir():
		entries, err = os.ReadDir(filepath.Join(t.Dir, name))
	case strings.HasPrefix(info.Name(), "MANIFEST"):
		into[name] = info.Size()
	case info.Mode().IsRegular():
		into[name] = 0
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if err := t.list(path.Join(name, entry.Name()), into); err != nil {
			return err
		}
	}
	return nil
}

// content gives the file's bytes. Journals are made long with zeros, and then filled from the front:
// a slow reader would see a gap and then later writes. So it finds the last byte that was written
// first, and gives zeros from there on.
func (p pinned) content() (io.Reader, error) {
	written := p.info.Size()
	for block := make([]byte, min(written, 64<<10)); written > 0; {
		start := max(written-int64(len(block)), 0)
		n, err := p.ReadAt(block[:written-start], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if written = start + int64(len(bytes.TrimRight(block[:n], "\x00"))); written > start {
			break
		}
	}
	return io.MultiReader(io.NewSectionReader(p, 0, written), io.LimitReader(zeros{}, p.info.Size()-written)), nil
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
