package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	// maxDoubt is how long data may be served without confirming the ledger's height.
	maxDoubt    = 5 * time.Second
	settleEvery = 500 * time.Millisecond
	// witnessGrace is how long the other peers have to answer once one has.
	witnessGrace = 200 * time.Millisecond
)

// ErrBehind stops data access on a node that may have missed a revocation.
var ErrBehind = fault.Define(fault.Unavailable, "ledger.unconfirmed",
	"this node cannot confirm that its copy of the ledger is whole and current, so no data is served; the server's log has the cause",
	"本节点无法确认账本副本完整且为最新，暂停提供数据，原因见服务器日志")

// follow applies blocks until the client closes. It tells broken of a block that cannot be applied.
func (c *Client) follow(broken func(error)) {
	var pace patience
	for {
		from, via := c.index.Head().Height, c.conn.current.Load()
		err := c.followPeer(via, broken)
		if c.life.Err() != nil {
			return
		}
		if c.index.Head().Height > from {
			pace = patience{}
		}
		if c.conn.current.Load() != via {
			continue
		}
		if pace.delay < time.Second { // a long outage is logged only as it begins
			c.log.Warn("following the ledger", "block", c.index.Head().Height, "error", err)
		}
		c.conn.failOver(via)
		pace.wait(c.life)
	}
}

// followPeer returns when the stream fails or another peer comes into use.
func (c *Client) followPeer(via *endpoint, broken func(error)) error {
	ctx, cancel := context.WithCancel(c.life)
	defer cancel()
	if len(c.conn.peers) > 1 {
		go func() {
			defer cancel()
			for tick := time.Tick(100 * time.Millisecond); c.conn.current.Load() == via && ctx.Err() == nil; {
				<-tick
			}
		}()
	}
	for block, err := range via.blocks(ctx, c.index.Head().Height) {
		if err != nil {
			return err
		}
		transactions, err := c.index.Apply(block, c.conn.Chaincode)
		if err != nil {
			broken(err)
			return err
		}
		c.announce(transactions)
	}
	return nil
}

func (c *Client) announce(transactions []blocks.Transaction) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, tx := range transactions {
		if waiter := c.awaited[tx.ID]; waiter != nil {
			waiter <- tx.Code
			delete(c.awaited, tx.ID)
		}
	}
	close(c.advanced)
	c.advanced = make(chan struct{})
}

// settle puts the index on the disk shortly after it changes, since that is the copy which a
// verification beside the running server compares.
func (c *Client) settle() {
	for height := uint64(0); c.reach(c.life, height+1) == nil; {
		height = c.index.Head().Height
		if err := c.index.Sync(); err != nil {
			c.log.Warn("writing the index to disk", "error", err)
		}
		if !wait.For(c.life, settleEvery) {
			return
		}
	}
}

// await must be called before the transaction is submitted. The channel gets its validity once the
// index shows it.
func (c *Client) await(id string) (result <-chan peer.TxValidationCode, forget func()) {
	waiter := make(chan peer.TxValidationCode, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaited[id] = waiter
	return waiter, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.awaited, id)
	}
}

// reach waits until the index has that many blocks.
func (c *Client) reach(ctx context.Context, height uint64) error {
	for {
		c.mu.Lock()
		advanced := c.advanced
		c.mu.Unlock()
		if c.index.Head().Height >= height {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return fmt.Errorf("the index has %d of %d blocks: %w", c.index.Head().Height, height, ctx.Err())
		}
	}
}

// Confirm refuses unless the index was current within the last five seconds. Fabric cuts no empty
// blocks, so a peer that is cut off looks idle; only another peer can tell the difference.
func (c *Client) Confirm(ctx context.Context) error {
	c.mu.Lock()
	fresh := time.Since(c.confirmed) < maxDoubt
	c.mu.Unlock()
	if fresh {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxDoubt)
	defer cancel()
	asked := time.Now()
	height, err := c.conn.witnessedHeight(ctx)
	if err == nil {
		err = c.reach(ctx, height)
	}
	if err != nil {
		return unreachable(ErrBehind, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.confirmed = asked
	return nil
}

// witnessedHeight is the greatest height of the peers that are not in use, or that of the only
// peer. The first to answer may itself be behind, as the node's own is after a restart.
func (c *Conn) witnessedHeight(ctx context.Context) (height uint64, err error) {
	type answer struct {
		height uint64
		err    error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers, asked, inUse := make(chan answer, len(c.peers)), 0, c.current.Load()
	for _, p := range c.peers {
		if p != inUse || len(c.peers) == 1 {
			asked++
			go func() {
				height, err := p.height(ctx)
				if err == nil {
					time.AfterFunc(witnessGrace, cancel)
				}
				answers <- answer{height, err}
			}()
		}
	}
	var errs []error
	for range asked {
		a := <-answers
		if height = max(height, a.height); a.err != nil {
			errs = append(errs, a.err)
		}
	}
	if len(errs) == asked {
		return 0, errors.Join(errs...)
	}
	return height, nil
}

// Read returns records from the ledger itself, after Confirm. It is where digests and grants come
// from whenever data is about to leave. A ledger that finds its own blocks damaged refuses it.
func (c *Client) Read(ctx context.Context, keys ...string) ([]*ledgerpb.Record, error) {
	if err := c.Confirm(ctx); err != nil {
		return nil, err
	}
	return c.conn.Read(ctx, keys...)
}

// watch leaves a peer that has silently stalled, and returns to the node's own once it has caught up.
func (c *Client) watch() {
	own := c.conn.peers[0]
	for tick := time.Tick(maxDoubt); len(c.conn.peers) > 1; {
		select {
		case <-tick:
		case <-c.life.Done():
			return
		}
		ctx, cancel := context.WithTimeout(c.life, maxDoubt)
		inUse, seen := c.conn.current.Load(), c.index.Head().Height
		if inUse != own {
			if height, err := own.height(ctx); err == nil && height >= seen && own.serves(ctx) {
				c.conn.current.Store(own)
			}
		}
		height, err := c.conn.witnessedHeight(ctx)
		if err == nil && c.reach(ctx, height) != nil && c.index.Head().Height == seen {
			c.conn.failOver(inUse)
		}
		cancel()
	}
}
