// Package embedded is a ledger for one machine: a small server of Hyperledger Fabric's Gateway and Deliver services
// that runs one chaincode in process and keeps signed blocks in Fabric's format. It has no consensus and no replicas.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// What a node keeps in its folder. Only the state is disposable.
const (
	// ChainFile holds every block.
	ChainFile = "chain.blocks"
	// StateDir holds a [blocks.State].
	StateDir   = "state"
	heightFile = "height"
	keysDir    = "keys"
	lockFile   = "lock"
)

// ErrInUse means that another node has the folder open.
var ErrInUse = errors.New("another process is using the ledger")

// Config describes a node. Channel and MSPID found a new chain, and must match an existing one.
type Config struct {
	Dir           string
	Channel       string
	MSPID         string
	ChaincodeName string
	Chaincode     shim.Chaincode
	// Log defaults to slog.Default.
	Log *slog.Logger
}

// Node is a running ledger.
type Node struct {
	config Config
	lock   io.Closer
	keys   *keys
	chain  *chain
	state  *blocks.State
	shims  *shimPool

	queue  chan *submission
	commit sync.Mutex // held while a block is cut
	local  *bufconn.Listener

	running context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	close   func() error

	mu      sync.Mutex
	grown   chan struct{} // closed and replaced by each commit
	servers []*grpc.Server
}

// Open starts the node in config.Dir, founding a chain if there is none. It reads every block first: an unfinished
// last write is dropped, and any other damage is a [*blocks.Error] that leaves the folder as it was.
func Open(config Config) (*Node, error) {
	if config.Log == nil {
		config.Log = slog.Default()
	}
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := lockFolder(config.Dir)
	if err != nil {
		return nil, err
	}
	n := &Node{
		config: config, lock: lock, shims: newShimPool(config), grown: make(chan struct{}),
		queue: make(chan *submission), local: bufconn.Listen(1 << 20),
	}
	if err := n.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("open the ledger in %s: %w", config.Dir, err), n.release())
	}
	n.running, n.stop = context.WithCancel(context.Background())
	n.close = sync.OnceValue(n.shutDown)
	n.workers.Go(n.order)
	n.workers.Go(func() { n.chain.patrol(n.running) })
	return n, n.serve(n.local)
}

func lockFolder(dir string) (io.Closer, error) {
	path, err := filepath.Abs(filepath.Join(dir, lockFile))
	if err != nil {
		return nil, err
	}
	lock, err := vfs.Default.Lock(path)
	if _, unopened := errors.AsType[*os.PathError](err); err != nil && !unopened {
		return nil, fmt.Errorf("%w in %s", ErrInUse, dir)
	}
	return lock, err
}

func (n *Node) load() (err error) {
	if successor, err := Successor(n.config.Dir); err != nil {
		return err
	} else if successor != "" {
		return frozen(successor)
	}
	if !Exists(n.config.Dir) {
		if err := found(n.config); err != nil {
			return err
		}
	}
	if n.chain, err = openChain(n.config.Dir, n.config.Log); err != nil {
		return err
	}
	if n.keys, err = loadKeys(n.config.Dir); err != nil {
		return err
	}
	if err := n.catchUp(); err != nil {
		return err
	}
	config := n.state.Head().Config
	if config.Channel != n.config.Channel || n.keys.authority.MSPID != n.config.MSPID {
		return fmt.Errorf("it is channel %q of %s, not channel %q of %s",
			config.Channel, n.keys.authority.MSPID, n.config.Channel, n.config.MSPID)
	}
	return n.keys.check(config)
}

// catchUp brings the state to the end of the chain, from nothing if it is unreadable or belongs to other blocks.
func (n *Node) catchUp() (err error) {
	dir := filepath.Join(n.config.Dir, StateDir)
	if n.state, err = blocks.OpenState(dir, blocks.WaitForRoom(dir, n.config.Log)); err == nil && !n.chain.holds(n.state.Head()) {
		err = errors.Join(errors.New("it does not match the blocks"), n.state.Close())
	}
	if err != nil {
		n.state = nil
		n.config.Log.Warn("rebuilding the ledger's state from its blocks", "reason", err)
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if n.state, err = blocks.OpenState(dir, blocks.WaitForRoom(dir, n.config.Log)); err != nil {
			return err
		}
	}
	for number := n.state.Head().Height; number < n.chain.height(); number++ {
		block, err := n.chain.read(number)
		if err != nil {
			return err
		}
		if _, err := (blocks.Verifier{State: n.state}).Add(block); err != nil {
			return err
		}
	}
	return nil
}

// Close ends every call, finishes the block in hand and releases the folder.
func (n *Node) Close() error { return n.close() }

func (n *Node) shutDown() error {
	n.stop()
	n.mu.Lock()
	servers := n.servers
	n.mu.Unlock()
	for _, server := range servers {
		server.Stop()
	}
	n.workers.Wait()
	n.shims.close()
	n.commit.Lock()
	defer n.commit.Unlock()
	return n.release()
}

func (n *Node) release() (err error) {
	if n.state != nil {
		err = n.state.Close()
	}
	return errors.Join(err, n.lock.Close())
}
