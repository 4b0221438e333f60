package gateway

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Gateways lists the node's live gateways, for those who run or audit it.
func (g *Gateway) Gateways(ctx context.Context, p access.Principal, r page.Request) (page.Of[cluster.Member], error) {
	if err := p.Require(access.SysAdmin, access.SecAdmin, access.Auditor); err != nil {
		return page.Of[cluster.Member]{}, err
	}
	members, err := g.Cluster.Members(ctx)
	return page.Slice(members, r), err
}

// profile describes the gateway to the others. One that keeps rows or pushes on its own disk must be alone.
func (c Config) profile() cluster.Profile {
	profile := c.Member
	if kind, _, outside := strings.Cut(c.Queue.URL, "://"); outside && c.Stores.Lake.URL != "" {
		profile.Setup = "the broker " + kind
	}
	return profile
}

// checkStores refuses a gateway whose writes the node's others, or its own later runs, could not read.
func (g *Gateway) checkStores(ctx context.Context, stores Stores) error {
	mark := hex.EncodeToString(g.Keys.Derive("gateways")[:8])
	if first, err := g.Cluster.Agree(ctx, "keys", mark); err != nil {
		return err
	} else if first != mark {
		return fmt.Errorf("%s does not hold the keys of the node that this database belongs to", filepath.Join(g.Dir, "keys"))
	}
	for _, fact := range [][2]string{{"node", g.NodeID}, {lakeFact, stores.lakeName()}} {
		if first, err := g.Cluster.Agree(ctx, fact[0], fact[1]); err != nil {
			return err
		} else if first != fact[1] {
			return fmt.Errorf("this database's %s is %s, and this gateway's is %s", fact[0], first, fact[1])
		}
	}
	return nil
}

// checkChain refuses another chain than the database's, unless the node has been migrated to it.
func (g *Gateway) checkChain(ctx context.Context) error {
	chain := hex.EncodeToString(g.Index.Head().Genesis)
	first, err := g.Cluster.Agree(ctx, "chain", chain)
	switch {
	case err != nil:
		return err
	case first == chain:
		return g.Cluster.CatchUp(ctx)
	case g.Index.Reader().Record(ledgerpb.MigrationKey) == nil:
		return errors.New("this database belongs to another ledger; give this gateway the same profile as the node's others")
	}
	return cluster.SetFact(ctx, g.DB, "chain", chain)
}
