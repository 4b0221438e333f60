// Package gateway opens a node's stores and joins its use cases together. The API and the console
// are thin callers of what a Gateway holds.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/notes"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/rotation"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Config says where a node keeps its data and how it reaches the ledger.
type Config struct {
	Dir string
	// Conn stays the caller's to close, after the gateway.
	Conn *ledger.Conn
	// Node, if given, is registered as the chain's first node unless that has been done. Its id is
	// the connection's.
	Node *ledgerpb.Node
	// Queue chooses the message broker.
	Queue broker.Config
	// Front is how users will reach it.
	Front monitor.Front
	// SignIn is level 3 unless it says otherwise.
	SignIn accounts.Config
	// Keys says where the master key is, and which algorithms a new node uses.
	Keys keys.Options
	// Stores says where the database and the lake are, if not in Dir.
	Stores Stores
	// Backups says how the node backs itself up.
	Backups backup.Config
	// Idle opens the node and follows the ledger, but starts none of its work.
	Idle bool
	// Member describes this gateway to the node's others.
	Member cluster.Profile
	Log    *slog.Logger
}

// Gateway is a running node.
type Gateway struct {
	*platform.Platform
	Services

	closers []func() error
	close   func() error
}

// Open starts a node, and returns once its index has caught up with the chain.
func Open(ctx context.Context, config Config) (*Gateway, error) {
	g := &Gateway{Platform: &platform.Platform{Dir: config.Dir, NodeID: config.Conn.MSPID(), Log: config.Log}}
	g.close = sync.OnceValue(func() error {
		var errs []error
		for _, closer := range slices.Backward(g.closers) {
			errs = append(errs, closer())
		}
		return errors.Join(errs...)
	})
	err := g.openStores(ctx, config)
	var queueKey []byte
	if err == nil {
		queueKey, err = rotation.StoreKey(ctx, g.DB, g.Keys, "queue")
	}
	if err == nil {
		g.Broker, err = broker.New(config.Queue, filepath.Join(g.Dir, "queue"), queueKey, g.Log)
	}
	if err == nil && g.Cluster.Shared() {
		err = g.Broker.Share()
	}
	if err == nil {
		g.onClose(g.Broker.Close)
		err = g.join(g.Platform)
	}
	if err == nil {
		g.Monitor.Front, g.Jobs.DiskFull = config.Front, g.Health.DiskFull
		g.guardAccounts(config.SignIn)
		g.Backups.Config = config.Backups
		err = g.start(ctx, config)
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// Close stops the node's work and closes its stores.
func (g *Gateway) Close() error { return g.close() }

func (g *Gateway) onClose(closer func() error) { g.closers = append(g.closers, closer) }

func (g *Gateway) openStores(ctx context.Context, config Config) (err error) {
	if err := config.Stores.refuseUnmoved(ctx, g.Dir); err != nil {
		return err
	}
	// The index comes first because its lock keeps a second server out of the folder.
	if g.Index, err = openIndex(g.Dir, g.Log); err != nil {
		return err
	}
	g.onClose(g.Index.Close)
	if g.DB, err = config.Stores.OpenDatabase(ctx, g.Dir); err != nil {
		return err
	}
	g.onClose(g.DB.Close)
	if g.Cluster, err = cluster.Join(ctx, g.DB, config.profile(), g.Log); err != nil {
		return err
	}
	g.onClose(g.Cluster.Leave)
	if g.Keys, err = g.openKeys(ctx, config.Keys); err != nil {
		return err
	}
	files, err := config.Stores.OpenLake(ctx, g.Dir)
	if err != nil {
		return err
	}
	if err := g.checkStores(ctx, config.Stores); err != nil {
		return err
	}
	g.Lake = lake.New(files, g.Keys, filepath.Join(g.Dir, lake.StagingFolder, "spills"))
	if g.Jobs, err = jobs.New(ctx, g.DB, g.Cluster, g.Log); err != nil {
		return err
	}
	g.Notes, g.Serials = notes.NewStore(g.DB, g.Keys), platform.NewSerials(g.DB, g.Index)
	g.onClose(func() error { return g.Serials.Release(context.WithoutCancel(ctx)) })
	if g.Ledger, err = ledger.NewClient(ctx, config.Conn, g.Index, g.Keys.Derive("idempotency"), g.Log); err != nil {
		return err
	}
	return g.Cluster.Follow(ctx, g.Index, g.Ledger.Reach)
}

func openIndex(dir string, log *slog.Logger) (*index.Index, error) {
	if err := durable.MkdirAll(filepath.Join(dir, "index")); err != nil {
		return nil, err
	}
	return index.Open(filepath.Join(dir, "index", "records"), log, blocks.WaitForRoom(dir, log))
}

// openKeys makes keys only for a new node: new ones would leave an old node's data unreadable.
func (g *Gateway) openKeys(ctx context.Context, options keys.Options) (*keys.Ring, error) {
	dir := filepath.Join(g.Dir, "keys")
	used, err := store.Value[bool](g.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM serials)"))
	if err != nil {
		return nil, err
	}
	if !used {
		return options.Open(dir)
	}
	ring, err := options.Load(dir)
	if err != nil {
		return nil, fmt.Errorf("this node has data, so it needs its keys; restore %s: %w", dir, err)
	}
	return ring, nil
}

func (g *Gateway) start(ctx context.Context, config Config) error {
	g.onClose(func() error {
		g.Ledger.Close()
		return g.Catalog.Snapshot()
	})
	if err := g.Ledger.Start(ctx); err != nil || config.Idle {
		return err
	}
	if err := g.checkChain(ctx); err != nil {
		return err
	}
	if err := g.Cluster.Do(ctx, "founding", func(ctx context.Context) error { return g.found(ctx, config.Node) }); err != nil {
		return err
	}
	g.onClose(func() error { return g.Sharing.ReturnQuotas(context.WithoutCancel(ctx)) })
	if err := g.Pushes.CheckBroker(ctx); err != nil {
		return err
	}
	if err := g.Jobs.Start(ctx); err != nil {
		return err
	}
	g.onClose(g.Cascade.Close)
	upkeep, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { g.Cluster.Lead(upkeep, "continuing deliveries", g.Sharing.Continue) })
	running.Go(func() { g.Cascade.FetchNotes(upkeep) })
	running.Go(func() { g.Cluster.Lead(upkeep, "guarding topics", g.Sharing.GuardTopics) })
	running.Go(func() { g.Sharing.MirrorTopics(upkeep) })
	running.Go(func() { g.Thematic.Previews.Run(upkeep) })
	running.Go(func() { g.keepUp(upkeep) })
	running.Go(func() { g.Cluster.Lead(upkeep, "scheduling", g.Collection.Schedule) })
	running.Go(func() { g.Serving.Run(upkeep) })
	running.Go(func() { g.Activity.Run(upkeep) })
	running.Go(func() { g.Cluster.Lead(upkeep, "erasures", g.Erasures.Run) })
	running.Go(func() { g.Monitor.Run(upkeep) })
	running.Go(func() { g.Backups.Run(upkeep) })
	running.Go(func() { g.Pushes.Run(upkeep) })
	running.Go(func() { g.Sandboxes.Run(upkeep) })
	g.onClose(func() error {
		stop()
		running.Wait()
		patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
		defer cancel()
		return g.Jobs.Stop(patient)
	})
	return nil
}
