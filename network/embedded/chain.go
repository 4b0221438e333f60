package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"

	"github.com/catalogchain/catalogchain/network/blocks"
)

var errChanged = errors.New("it is not the block that was committed")

// chain is the file of blocks, and what the node remembers of it in order to notice changes from outside.
// The file is opened afresh for each use, so one restored from a backup takes effect at once.
type chain struct {
	dir, path string
	log       *slog.Logger

	mu      sync.Mutex
	extents []extent
	seen    os.FileInfo // the file as it was when damage was last worked out
	damage  error
	failed  error // a sync that failed, after which what the disk holds is unknown
}

func openChain(dir string, log *slog.Logger) (*chain, error) {
	c := &chain{dir: dir, path: filepath.Join(dir, ChainFile), log: log}
	height, err := committedHeight(dir)
	if err != nil {
		return nil, err
	}
	for f, err := range frames(dir, height) {
		if err != nil {
			return nil, err
		}
		c.extents = append(c.extents, f.extent)
	}
	file, err := os.OpenFile(c.path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Size() > c.end() {
		log.Warn("dropping a block that was never finished", "block", len(c.extents), "bytes", info.Size()-c.end())
	}
	// A whole block that a crash left unsynced is about to be served as committed.
	if err := errors.Join(file.Truncate(c.end()), c.mark(), file.Sync(), file.Close()); err != nil {
		return nil, err
	}
	return c, recordHeight(dir, c.height())
}

func (c *chain) end() int64 { return c.extents[len(c.extents)-1].end }

func (c *chain) height() uint64 { return uint64(len(c.known())) }

func (c *chain) known() []extent {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.extents
}

// mark notes the file as the node's own work. It backdates the file, because clocks tick coarsely and a write from
// outside in the same tick would otherwise leave the same time.
func (c *chain) mark() (err error) {
	if err := os.Chtimes(c.path, time.Time{}, time.Now().Add(-2*time.Second)); err != nil {
		return err
	}
	c.seen, err = os.Stat(c.path)
	return err
}

// holds reports whether head is a point on this chain.
func (c *chain) holds(head blocks.Head) bool {
	if head.Height == 0 || head.Height > c.height() {
		return head.Height == 0
	}
	block, err := c.read(head.Height - 1)
	return err == nil && bytes.Equal(blocks.HeaderHash(block.Header), head.Hash)
}

func (c *chain) read(number uint64) (*common.Block, error) {
	at := c.known()[number]
	file, err := os.Open(c.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, err := readFrame(io.NewSectionReader(file, at.start, at.end-at.start), at.start)
	if err == nil && f.extent != at {
		err = errChanged
	}
	if err != nil {
		c.suspect()
		return nil, damage(c.dir, number, at.start, err)
	}
	return f.block, nil
}

// append returns once the block is on the disk. One goroutine calls it at a time.
func (c *chain) append(block *common.Block) error {
	frame, err := encodeFrame(block)
	if err != nil {
		return err
	}
	file, err := c.write(frame)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return c.fail(err)
	}
	if err := recordHeight(c.dir, block.Header.Number+1); err != nil {
		c.log.Warn("could not record the ledger's height", "error", err)
	}
	return nil
}

func (c *chain) write(frame []byte) (*os.File, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.checkLocked(); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(c.path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	_, err = file.WriteAt(frame, c.end())
	if err = errors.Join(err, c.mark()); err != nil {
		// Most likely the disk is full. Taking the frame back lets the node go on once there is room.
		// Left unmarked, the file would be read whole after each attempt.
		return nil, errors.Join(err, file.Truncate(c.end()), c.mark(), file.Close())
	}
	c.extents = append(c.extents, extentOf(frame, c.end()))
	return file, nil
}

// fail stops service until the next start, which works out what was kept.
func (c *chain) fail(cause error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failed = fmt.Errorf("a block could not be stored, and the node must be restarted: %w", cause)
	c.log.Error("the ledger has stopped", "error", cause)
	return c.failed
}

// check reports damage to the file. It costs one stat, unless someone else has touched the file since the last call.
func (c *chain) check() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.checkLocked()
}

func (c *chain) checkLocked() error {
	if c.failed != nil {
		return c.failed
	}
	now, err := os.Stat(c.path)
	if err != nil {
		return damage(c.dir, 0, 0, errors.Unwrap(err))
	}
	if c.seen != nil && os.SameFile(now, c.seen) && now.Size() == c.seen.Size() && now.ModTime().Equal(c.seen.ModTime()) {
		return c.damage
	}
	if err := c.mark(); err != nil {
		return err
	}
	if c.damage = c.compare(c.extents); c.damage == nil && c.seen.Size() > c.end() {
		c.damage = damage(c.dir, uint64(len(c.extents)), c.end(), errors.New("the node did not write it"))
	}
	if c.damage != nil {
		c.log.Error("the ledger is damaged, and is not served until its file is restored", "error", c.damage, "modified", now.ModTime())
	}
	return c.damage
}

// compare reads the file as far as the known blocks go.
func (c *chain) compare(known []extent) error {
	number := 0
	for f, err := range frames(c.dir, uint64(len(known))) {
		if err != nil {
			return err
		}
		if f.extent != known[number] {
			return damage(c.dir, uint64(number), f.start, errChanged)
		}
		if number++; number == len(known) {
			break
		}
	}
	return nil
}

// suspect makes the next check read the whole file, unless damage is known already.
func (c *chain) suspect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.damage == nil {
		c.seen = nil
	}
}

// patrol finds the damage that leaves the file's time alone, such as a failing disk, in one percent of a core.
func (c *chain) patrol(ctx context.Context) {
	var took time.Duration
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(time.Minute, 100*took)):
		}
		start := time.Now()
		for _, err := range frames(c.dir, c.height()) {
			if err != nil {
				c.suspect()
			}
			if ctx.Err() != nil {
				return
			}
		}
		took = time.Since(start)
	}
}
