package backup

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

// Source is a node to copy. Its server may be running, in this process or another.
type Source struct {
	Dir string
	DB  *sql.DB
	// Lake is nil to leave the lake out.
	Lake lake.Store
	// Ledger is called once for each backup.
	Ledger func(context.Context) (Ledger, error)
	// Program is this program's version.
	Program string
}

// Ledger is what a backup holds of a node's ledger.
type Ledger struct {
	// Kind, Node and Height go into the Header.
	Kind, Node string
	Height     uint64
	// Trees are taken in order.
	Trees []Tree
	// Files are added under their names in the archive.
	Files map[string][]byte
}

var errKeysChanged = errors.New("the node's keys were rotated meanwhile, so some files may need a key that the archive lacks; back up again")

// progress is read while a backup is written.
type progress struct{ files, bytes, total atomic.Int64 }

// metered counts what is read, and ends a long file when the context does.
type metered struct {
	io.Reader
	stopped func() error
	bytes   *atomic.Int64
}

func (m metered) Read(p []byte) (int, error) {
	if err := m.stopped(); err != nil {
		return 0, err
	}
	n, err := m.Reader.Read(p)
	m.bytes.Add(int64(n))
	return n, err
}

// write streams the archive. held must confirm that the backup has counted as running throughout.
func (s Source) write(ctx context.Context, id int64, to io.Writer, recipients []string, p *progress, held func() error) (err error) {
	// The archive has the ring free of any master key, which would be lost with the machine.
	before, err := s.loadKeys()
	if err != nil {
		return err
	}
	newest := before.Newest().Number
	ring, err := before.Export()
	if err != nil {
		return err
	}
	ledger, err := s.Ledger(ctx)
	if err != nil {
		return err
	}
	m, err := s.take(ctx, id, slices.Concat(ledger.Trees, s.ownTrees()))
	defer func() { err = errors.Join(err, m.release()) }()
	if err != nil {
		return err
	}
	p.total.Store(m.bytes)
	w, err := newWriter(to, recipients, Header{
		Program: s.Program, Node: ledger.Node, Moment: m.at, Ledger: ledger.Kind, Height: ledger.Height, WithoutLake: s.Lake == nil,
	})
	if err != nil {
		return err
	}
	small := map[string][]byte{DataFolder + "/keys/ring.json": ring}
	maps.Copy(small, ledger.Files)
	for name, content := range small {
		if err := w.add(name, 0o600, int64(len(content)), bytes.NewReader(content)); err != nil {
			return err
		}
		p.files.Add(1)
	}
	add := func(name string, mode fs.FileMode, size int64, content io.Reader) error {
		defer p.files.Add(1)
		return w.add(name, mode, size, metered{content, ctx.Err, &p.bytes})
	}
	if err := s.addFiles(ctx, m, add); err != nil {
		return err
	}
	if now, err := s.loadKeys(); err != nil {
		return err
	} else if now.Newest().Number != newest { // destroying a key puts nothing under one that the archive lacks
		return errKeysChanged
	}
	if err := held(); err != nil {
		return err
	}
	return w.close()
}

func (s Source) addFiles(ctx context.Context, m *moment, add func(string, fs.FileMode, int64, io.Reader) error) error {
	for _, file := range m.files {
		content, err := file.content()
		if err == nil {
			err = add(file.name, file.info.Mode(), file.info.Size(), content)
		}
		if err != nil {
			return err
		}
	}
	for names := json.NewDecoder(m.lakeList); ; {
		var name string
		if err := names.Decode(&name); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		object, size, err := s.Lake.Open(ctx, name)
		if errors.Is(err, fs.ErrNotExist) { // a draft, or a download past its term
			continue
		} else if err != nil {
			return err
		}
		if strings.HasPrefix(name, uploads+"/") {
			name = DataFolder + "/" + name
		} else {
			name = lakePrefix + name
		}
		if err := errors.Join(add(name, 0o600, size, io.NewSectionReader(object, 0, size)), object.Close()); err != nil {
			return err
		}
	}
}

func (s Source) loadKeys() (*keys.Ring, error) { return keys.Load(filepath.Join(s.Dir, "keys")) }
