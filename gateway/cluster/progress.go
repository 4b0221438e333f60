package cluster

import (
	"context"
	"database/sql"
	"encoding/hex"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// catchUpTimeout is how long a gateway may take to get the blocks that another already has.
const catchUpTimeout = 10 * time.Second

// ErrBehind keeps a gateway from answering with less than another has acknowledged.
var ErrBehind = fault.Define(fault.Unavailable, "gateway.behind",
	"this gateway cannot confirm that it has the node's latest changes; try again, or try another gateway",
	"本网关无法确认已同步节点的最新变更，请重试或改用其他网关")

// progress ties each gateway's own index to the database that all share. A block has its effects
// there once, by whichever gateway comes to it first, and before any of them answers its writers.
// The count of such blocks is thus all that has been acknowledged.
type progress struct {
	index *index.Index
	reach func(ctx context.Context, height uint64) error
	// known is a count that the database had. Only the index's follower uses it.
	known uint64

	mu      sync.Mutex
	next    *reading // that callers join; it has not begun
	reading bool
}

type reading struct {
	done   chan struct{}
	height uint64
	err    error
}

// Follow puts an index in step with the other gateways', before it is given blocks. reach waits
// until it has so many.
func (c *Cluster) Follow(ctx context.Context, x *index.Index, reach func(context.Context, uint64) error) error {
	if !c.shared {
		return nil
	}
	c.progress = &progress{index: x, reach: reach}
	x.Once = c.once
	// An index ahead of the database would keep some blocks' effects from it.
	height, err := c.height(ctx, x.Head().Genesis)
	if err == nil && height < x.Head().Height {
		err = x.Reset()
	}
	return err
}

func (c *Cluster) height(ctx context.Context, chain []byte) (uint64, error) {
	return store.Value[uint64](c.db.QueryRowContext(ctx, "SELECT coalesce(max(height), 0) FROM gateway_progress WHERE chain = $1", hex.EncodeToString(chain)))
}

// SetProgress notes that a database has had the effects of a chain's first blocks.
func SetProgress(ctx context.Context, db *sql.DB, chain []byte, height uint64) error {
	_, err := db.ExecContext(ctx, `INSERT INTO gateway_progress (chain, height) VALUES ($1, $2)
		ON CONFLICT (chain) DO UPDATE SET height = $2 WHERE gateway_progress.height < $2`, hex.EncodeToString(chain), height)
	return err
}

func (c *Cluster) once(chain []byte, block uint64, effects func() error) error {
	p := c.progress
	if block < p.known {
		return nil
	}
	ctx, release, err := c.lock(context.Background(), "block", true)
	if err != nil {
		return err
	}
	defer release()
	if p.known, err = c.height(ctx, chain); err != nil || block < p.known {
		return err
	}
	if err := effects(); err != nil {
		return err
	}
	return SetProgress(ctx, c.db, chain, block+1)
}

// CatchUp returns once this gateway's index shows every write that any gateway has acknowledged.
// Callers at one moment share one question to the database.
func (c *Cluster) CatchUp(ctx context.Context) error {
	p := c.progress
	if p == nil {
		return nil
	}
	p.mu.Lock()
	if p.next == nil {
		p.next = &reading{done: make(chan struct{})}
	}
	r := p.next
	if !p.reading {
		p.reading = true
		go c.read() //nolint:gosec // one reading serves every caller, so none may cancel it
	}
	p.mu.Unlock()
	select {
	case <-r.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	err := r.err
	if err == nil && p.index.Head().Height < r.height {
		ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		err = p.reach(ctx, r.height)
	}
	if err != nil {
		return ErrBehind.New().Because(err)
	}
	return nil
}

func (c *Cluster) read() {
	for p := c.progress; ; {
		p.mu.Lock()
		r := p.next
		p.next, p.reading = nil, r != nil
		p.mu.Unlock()
		if r == nil {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
		r.height, r.err = c.height(ctx, p.index.Head().Genesis)
		cancel()
		close(r.done)
	}
}
