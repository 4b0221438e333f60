package ledger

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/network/blocks"
)

// Client writes through group commit and keeps an index in step with the chain.
type Client struct {
	conn   *Conn
	index  *index.Index
	secret []byte
	log    *slog.Logger
	// CommitTimeout is how long a submitted transaction may stay unseen before its commands are
	// sent again. Set it before Start.
	CommitTimeout time.Duration

	life    context.Context //nolint:containedctx // the background work outlives any one call
	stop    context.CancelFunc
	running sync.WaitGroup
	queue   queue

	mu        sync.Mutex
	awaited   map[string]chan peer.TxValidationCode // by transaction id
	advanced  chan struct{}                         // closed and replaced at each block
	confirmed time.Time                             // when the index was last known to be current
}

// NewClient prepares a client. The secret hides idempotency keys and requests from other members.
// If the index was built from another chain it is emptied.
func NewClient(ctx context.Context, conn *Conn, x *index.Index, secret []byte, log *slog.Logger) (*Client, error) {
	c := &Client{
		conn: conn, index: x, secret: secret, log: log, CommitTimeout: 8 * time.Second,
		awaited: map[string]chan peer.TxValidationCode{}, advanced: make(chan struct{}),
	}
	c.life, c.stop = context.WithCancel(context.Background())
	c.queue.busy = map[string]bool{}

	patient, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var pace patience
	genesis, err := anyPeer(patient, conn, firstHash)
	for err != nil && pace.wait(patient) {
		genesis, err = anyPeer(patient, conn, firstHash)
	}
	if err != nil {
		return nil, fmt.Errorf("reaching the ledger: %w", err)
	}
	if !bytes.Equal(genesis, x.Head().Genesis) {
		return c, x.Reset()
	}
	return c, nil
}

func firstHash(ctx context.Context, p *endpoint) (hash []byte, err error) {
	// This call, unlike the block stream, says why it fails.
	if _, err := p.height(ctx); err != nil {
		return nil, err
	}
	for block, err := range p.blocks(ctx, 0) {
		return blocks.HeaderHash(block.GetHeader()), err
	}
	return nil, ctx.Err()
}

// Start follows the chain, and returns once the index has all that the chain had at the call.
func (c *Client) Start(ctx context.Context) error {
	height, err := c.conn.Height(ctx)
	if err != nil {
		return fmt.Errorf("reaching the ledger: %w", err)
	}
	// One of several peers may be catching up, but the only one has lost blocks.
	if seen := c.index.Head().Height; height < seen && len(c.conn.peers) == 1 {
		return fmt.Errorf("the ledger has %d blocks, but this node has seen %d: blocks are missing; "+
			"restore them, or delete the index folder to accept the shorter chain", height, seen)
	}
	starting, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	c.running.Go(func() { c.follow(fail) })
	c.running.Go(c.watch)
	c.running.Go(c.settle)
	c.running.Go(c.warnOfExpiry)
	if c.reach(starting, height) != nil {
		return context.Cause(starting)
	}
	return nil
}

// warnOfExpiry looks every day, since a gateway may run for as long as its certificate lasts.
func (c *Client) warnOfExpiry() {
	const day = 24 * time.Hour
	for range wait.Rounds(c.life, day) {
		if time.Until(c.conn.Expires()) < 60*day {
			c.log.Warn("the gateway's ledger certificate expires soon; renew it", "expires", c.conn.Expires())
		}
	}
}

// Conn returns the connection, for calls that need no index.
func (c *Client) Conn() *Conn { return c.conn }

// Close stops the background work. Writes still waiting end with an unknown outcome.
func (c *Client) Close() {
	c.queue.mu.Lock() // so that nothing starts a transaction after the wait has begun
	c.stop()
	c.queue.mu.Unlock()
	c.running.Wait()
}
