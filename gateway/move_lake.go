package gateway

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

// MovedLake counts what MoveLake has done.
type MovedLake struct {
	Files int64 `json:"files"`
	Bytes int64 `json:"bytes"`
	// Kept is those of the files that an earlier run had copied, and Dropped what one had copied that has gone since.
	Kept    int64 `json:"kept"`
	Dropped int64 `json:"dropped"`
}

const (
	filesAtOnce = 8
	// movingSuffix names the note of a move that has begun, and may go on in a store that is no longer empty.
	movingSuffix = ".moving"
)

// MoveLake copies a node's lake and staged files into an object store, as they are stored, and reads
// every byte back. Run again, it copies only what differs. ahead lets the node go on running, and
// leaves it on its disk; otherwise it must be stopped, and then starts only with the new lake.
func (s Stores) MoveLake(ctx context.Context, dir string, ahead bool, progress func(MovedLake)) (moved MovedLake, err error) {
	if err := checkFolder(dir); err != nil {
		return moved, err
	}
	if !ahead {
		x, err := stopped(dir)
		if err != nil {
			return moved, err
		}
		defer func() { _ = x.Close() }() // only its lock was wanted
	}
	from, err := Stores{}.OpenLake(ctx, dir)
	if err != nil {
		return moved, err
	}
	m := &lakeMove{ahead: ahead, progress: progress, sources: map[string]lake.Store{
		"": from, lake.StagingFolder: lake.Folder(filepath.Join(dir, lake.StagingFolder)),
	}}
	if m.to, err = s.OpenLake(ctx, dir); err != nil {
		return moved, err
	}
	folder := filepath.Join(dir, LakeFolder)
	if err := m.begin(ctx, folder+movingSuffix, s.Lake.URL); err != nil {
		return moved, err
	}
	if err := m.copyAll(ctx); err != nil {
		return m.MovedLake, err
	}
	if err := m.dropGone(ctx); err != nil || ahead {
		return m.MovedLake, err
	}
	db, err := s.OpenDatabase(ctx, dir)
	if err != nil {
		return m.MovedLake, err
	}
	if err := errors.Join(s.NoteLake(ctx, db), db.Close()); err != nil {
		return m.MovedLake, err
	}
	if err := os.Rename(folder+movingSuffix, folder+MovedSuffix); err != nil {
		return m.MovedLake, err
	}
	return m.MovedLake, durable.SyncDir(dir)
}

type lakeMove struct {
	sources  map[string]lake.Store // by the folder that each becomes
	to       lake.Store
	ahead    bool
	progress func(MovedLake)

	mu sync.Mutex
	MovedLake
}

// begin refuses a store that holds anything but an earlier run's files, since the move deletes what the disk lacks.
func (m *lakeMove) begin(ctx context.Context, note, address string) error {
	if earlier, _ := os.ReadFile(note); string(earlier) == address+"\n" {
		return nil
	}
	for file, err := range m.to.List(ctx, "") {
		if err != nil {
			return err
		}
		return fmt.Errorf("%s is not empty: it has %s; give the lake a bucket or a prefix of its own", address, file.Name)
	}
	return durable.WriteFile(note, []byte(address+"\n"))
}

func (m *lakeMove) copyAll(ctx context.Context) error {
	copying, ctx := errgroup.WithContext(ctx)
	copying.SetLimit(filesAtOnce)
	for folder, source := range m.sources {
		for file, err := range source.List(ctx, "") {
			if err != nil {
				return cmp.Or(copying.Wait(), err)
			}
			copying.Go(func() error {
				name := path.Join(folder, file.Name)
				kept, err := m.copy(ctx, source, file.Name, name)
				if m.ahead && errors.Is(err, fs.ErrNotExist) { // the node has deleted it meanwhile
					return nil
				} else if err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
				m.mu.Lock()
				defer m.mu.Unlock()
				if m.Files, m.Bytes = m.Files+1, m.Bytes+file.Size; kept {
					m.Kept++
				}
				m.progress(m.MovedLake)
				return nil
			})
		}
	}
	return copying.Wait()
}

func (m *lakeMove) copy(ctx context.Context, from lake.Store, name, copyName string) (kept bool, err error) {
	want, err := sumOf(ctx, from, name)
	if err != nil {
		return false, err
	}
	if held, err := sumOf(ctx, m.to, copyName); err == nil && bytes.Equal(held, want) {
		return true, nil
	}
	if err := lake.CopyStored(ctx, from, name, m.to, copyName); err != nil {
		return false, err
	}
	held, err := sumOf(ctx, m.to, copyName)
	if err == nil && !bytes.Equal(held, want) && !m.ahead {
		err = errors.New("the copy that was read back differs")
	}
	return false, err
}

func sumOf(ctx context.Context, in lake.Store, name string) ([]byte, error) {
	object, size, err := in.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, io.NewSectionReader(object, 0, size))
	return sum.Sum(nil), err
}

// dropGone keeps what was erased or compacted since an earlier run from living on in the store.
func (m *lakeMove) dropGone(ctx context.Context) error {
	for file, err := range m.to.List(ctx, "") {
		if err != nil {
			return err
		}
		source, name := m.sources[""], file.Name
		if rest, staged := strings.CutPrefix(name, lake.StagingFolder+"/"); staged {
			source, name = m.sources[lake.StagingFolder], rest
		}
		if there, err := source.Has(ctx, name); err != nil {
			return err
		} else if there {
			continue
		}
		if err := m.to.Remove(ctx, file.Name); err != nil {
			return err
		}
		m.Dropped++
	}
	return nil
}
