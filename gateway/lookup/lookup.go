// Package lookup is the serving index: it finds an entry's rows by key, in a stable order, and by
// what changed between two sets of batches.
//
// It is built only from batches that match the ledger, one new batch at a time. It is encrypted,
// every read of it is authenticated, and its folder can be deleted whenever the node is stopped.
package lookup

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	// The lake under an open index is checked again and again, which takes this share of a processor.
	scrubShare = 100
	scrubPause = time.Second
	// keepUnused is how long runs are kept once no current data or reader needs them.
	keepUnused = time.Hour
)

// ErrPreparing answers a call that would have to wait long for the index.
var ErrPreparing = fault.Define(fault.Unavailable, "interface.preparing",
	"the data is being indexed; ask again shortly", "数据正在建立索引，请稍后重试")

// Index holds the serving indexes of a node's entries.
type Index struct {
	platform *platform.Platform
	dir      string

	life    context.Context //nolint:containedctx // a build outlives the call that asked for it
	stop    context.CancelFunc
	running sync.WaitGroup
	large   chan struct{} // bounds the builds that take much memory

	mu    sync.RWMutex
	feeds map[string]*feed
}

// New returns the index. Call it before the ledger client starts.
func New(p *platform.Platform) *Index {
	x := &Index{platform: p, dir: filepath.Join(p.Dir, "index", "serving"), large: make(chan struct{}, 2), feeds: map[string]*feed{}}
	x.life, x.stop = context.WithCancel(context.Background())
	p.Index.After(x.follow)
	return x
}

// follow runs before a batch's writer is answered, so no later call takes the old data for current.
func (x *Index) follow(changes []index.Change, _ uint64) {
	for _, change := range changes {
		if change.GetResource().GetErasures() > change.Before.GetResource().GetErasures() {
			x.start(func() { _ = x.Purge(change.EntryCode()) }) // on every gateway; the one that erases checks its own
		}
		revised := change.GetBatch() != nil && change.Revision > 1
		if !revised && change.GetResource() == nil {
			continue
		}
		x.mu.RLock()
		f := x.feeds[change.EntryCode()]
		x.mu.RUnlock()
		if f != nil {
			f.outdate(revised)
		}
	}
}

func (x *Index) folder(code string) string {
	return filepath.Join(x.dir, strings.ReplaceAll(code, "/", "-"))
}

// Purge deletes all of an entry's runs that hold rows which its batches no longer have.
func (x *Index) Purge(code string) error {
	x.mu.Lock()
	f := x.feeds[code]
	if f == nil {
		defer x.mu.Unlock()
		return os.RemoveAll(x.folder(code))
	}
	x.mu.Unlock()
	t, reader := f.table, x.platform.Index.Reader()
	t.building.Lock() // a build under way may have read the old batches
	defer t.building.Unlock()
	t.load()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remove(func(r *run) bool {
		return r.holds(func(number uint64) bool {
			batch := reader.Record(ledgerpb.BatchKey(code, number)).GetBatch()
			return batch.GetManifest() != r.Batches[number] || batch.DiscardedAt != 0
		})
	})
	return reader.Err
}

// Prepare starts on an entry's index ahead of the first call.
func (x *Index) Prepare(code string) { x.feed(code) }

func (x *Index) feed(code string) *feed {
	x.mu.RLock()
	f := x.feeds[code]
	x.mu.RUnlock()
	if f != nil {
		return f
	}
	x.mu.Lock()
	if f = x.feeds[code]; f != nil {
		x.mu.Unlock()
		return f
	}
	t := newTable(code, x.folder(code), x.platform.Lake.Common(), x.platform.Keys)
	f = &feed{index: x, table: t, wanted: 1, floor: 1, working: true, changed: make(chan struct{}), past: map[string]*earlier{}}
	x.feeds[code] = f
	x.mu.Unlock()
	x.start(f.work)
	return f
}

// start runs work in the background, unless the index has stopped.
func (x *Index) start(work func()) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.life.Err() == nil {
		x.running.Go(work)
	}
}

// Run keeps checking the lake under each open index, and deletes the index of an entry that is no
// longer served. When ctx ends it stops all builds.
func (x *Index) Run(ctx context.Context, served func(code string) bool) {
	defer func() {
		x.mu.Lock()
		x.stop()
		x.mu.Unlock()
		x.running.Wait()
	}()
	for swept := time.Now(); wait.For(ctx, scrubPause); {
		x.mu.RLock()
		feeds := slices.Collect(maps.Values(x.feeds))
		x.mu.RUnlock()
		for _, f := range feeds {
			began := time.Now()
			if f.scrub(ctx); !wait.For(ctx, scrubShare*time.Since(began)) {
				return
			}
		}
		if time.Since(swept) > keepUnused {
			if swept = time.Now(); x.Sweep(served) != nil {
				x.platform.Log.Warn("some serving indexes that are no longer needed could not be deleted", "folder", x.dir)
			}
		}
	}
}

// Sweep deletes the index of each entry that is not served.
func (x *Index) Sweep(served func(code string) bool) error {
	folders, err := os.ReadDir(x.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, folder := range folders {
		if code := strings.ReplaceAll(folder.Name(), "-", "/"); !served(code) {
			x.mu.Lock()
			delete(x.feeds, code)
			x.mu.Unlock()
			err = errors.Join(err, os.RemoveAll(filepath.Join(x.dir, folder.Name())))
		}
	}
	return err
}
