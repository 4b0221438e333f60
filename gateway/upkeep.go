package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// found gives a new chain its first node and its first categories.
func (g *Gateway) found(ctx context.Context, founder *ledgerpb.Node) error {
	node, err := g.Node()
	if rules.ErrNode.Is(err) {
		if founder == nil {
			g.Log.Warn("this node is not registered on the chain yet, so it can only read", "node", g.NodeID)
			return nil
		}
		node = &ledgerpb.Node{Id: g.NodeID, Name: founder.Name, Kind: founder.Kind, Prefix: founder.Prefix}
		_, err = g.Ledger.Do(ctx, access.Node, nil, func() (*ledgerpb.Command, error) {
			return &ledgerpb.Command{Body: &ledgerpb.Command_RegisterNode{RegisterNode: node}}, rules.CheckNode(node)
		})
	}
	if err != nil {
		return fmt.Errorf("registering the node: %w", err)
	}
	if node.Kind == rules.NodeCity && !node.Retired {
		return g.Catalog.SeedCategories(ctx)
	}
	return nil
}

// keepUp does the chores that belong to this process rather than to a durable job.
func (g *Gateway) keepUp(ctx context.Context) {
	tick := time.Tick(10 * time.Minute)
	handOver := func() error { return g.Cluster.Try(ctx, "hand-overs", g.Catalog.FinishHandOvers) }
	for err := handOver(); ; err = errors.Join(g.Catalog.Snapshot(), handOver()) {
		if err != nil && ctx.Err() == nil {
			g.Log.Warn("upkeep", "error", err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
