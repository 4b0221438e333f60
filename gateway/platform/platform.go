// Package platform holds the stores that every use case of a node builds on.
package platform

import (
	"context"
	"database/sql"
	"log/slog"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/notes"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Zone is where dates begin and end for people: China Standard Time.
var Zone = time.FixedZone("CST", 8*60*60)

// Platform is one node's stores.
type Platform struct {
	// Dir is the data folder.
	Dir string
	// NodeID is the node's MSP id.
	NodeID string

	Cluster *cluster.Cluster
	DB      *sql.DB
	Index   *index.Index
	Jobs    *jobs.Queue
	Keys    *keys.Ring
	Lake    *lake.Lake
	Ledger  *ledger.Client
	Log     *slog.Logger
	Notes   *notes.Store
	Serials *Serials
}

// Node returns this node's registration.
func (p *Platform) Node() (*ledgerpb.Node, error) {
	item, err := p.Index.Get(ledgerpb.NodeKey(p.NodeID))
	if err == nil && !item.Found() {
		err = rules.ErrNode.New(p.NodeID)
	}
	return item.GetNode(), err
}

// NewID returns an id for a task, grant or delivery, given its key function, such as ledgerpb.TaskKey.
func (p *Platform) NewID(ctx context.Context, key func(id string) string) (string, error) {
	node, err := p.Node()
	if err != nil {
		return "", err
	}
	id := func(serial int64) string { return node.Prefix + "-" + strconv.FormatInt(serial, 10) }
	serial, err := p.Serials.Next(ctx, key(node.Prefix), func(serial int64) string { return key(id(serial)) })
	return id(serial), err
}

// Find returns a record from the index, or a fault that calls it by its noun and id.
func (p *Platform) Find(key func(id string) string, noun fault.Text, id string) (index.Item, error) {
	item, err := p.Index.Get(key(id))
	if err == nil && !item.Found() {
		err = fault.ErrNotFound.New(noun, id)
	}
	return item, err
}

// Written returns the revision that a write made, whatever has happened to the record since.
func (p *Platform) Written(outcome *ledgerpb.Outcome) (index.Item, error) {
	return p.Index.Revision(outcome.Key, outcome.Revision)
}

// Clock writes a time as the city's clocks show it, to the second.
func Clock(t time.Time) string { return t.In(Zone).Format(time.DateTime) }
