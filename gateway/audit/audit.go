// Package audit lets people check the record for themselves: an entry's provenance, receipts that hold offline, the
// verification of a chain and a node, and auditors' inquiries and findings.
package audit

import (
	"cmp"
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ledgerTimeout bounds the calls that a request makes to the ledger.
const ledgerTimeout = 15 * time.Second

// Overseers may see the chain's status and check the node.
var Overseers = []access.Role{access.Auditor, access.Reviewer, access.SysAdmin, access.SecAdmin}

// Service holds the audit's use cases.
type Service struct {
	// Holds reports whether the database has the events under an anchor that is not a log's. Set it before the node starts.
	Holds func(context.Context, *ledgerpb.Anchor) (bool, error)
	// Alerts hears of checks that fail. Set it then too.
	Alerts *alerts.Service

	platform *platform.Platform
	catalog  *catalog.Service
	accounts *accounts.Service
	activity *activity.Service
	inbox    *inbox.Service
	logs     map[string]*trail.Log
}

// New registers the service's jobs and deadlines.
func New(p *platform.Platform, c *catalog.Service, a *accounts.Service, log *activity.Service, i *inbox.Service) *Service {
	s := &Service{platform: p, catalog: c, accounts: a, activity: log, inbox: i, logs: map[string]*trail.Log{}}
	s.AddLog(log.Log)
	i.Track(trackFinding)
	jobs.Handle(p.Jobs, s.runCheck)
	jobs.Handle(p.Jobs, s.tendJob)
	p.Jobs.Every(tendEvery, tendJob{})
	return s
}

// Status is the chain as this node has it.
type Status struct {
	Node    string `json:"node"`
	Channel string `json:"channel"`
	Height  uint64 `json:"height"`
	// Checkpoint is as in a [Report], but is the node's own word until a check confirms it.
	Checkpoint string `json:"checkpoint"`
	// Earlier is the checkpoint of the chain that this one was founded on, if any.
	Earlier string           `json:"earlier,omitempty"`
	Nodes   []*ledgerpb.Node `json:"nodes"`
	// Problem says why the node cannot confirm that its copy is whole and current, if it cannot.
	Problem *fault.Text `json:"problem,omitempty"`
}

// Status describes the chain.
func (s *Service) Status(ctx context.Context, who access.Principal) (Status, error) {
	if err := who.Require(Overseers...); err != nil {
		return Status{}, err
	}
	head, reader := s.platform.Index.Head(), s.platform.Index.Reader()
	status := Status{
		Node: s.platform.NodeID, Channel: s.platform.Ledger.Conn().Channel,
		Height: head.Height, Checkpoint: checkpoint(head.Height, head.Hash), Nodes: []*ledgerpb.Node{},
	}
	if founding := reader.Record(ledgerpb.MigrationKey).GetMigration(); founding != nil {
		status.Earlier = checkpoint(founding.Height, founding.Head)
	}
	if _, err := s.platform.Ledger.Read(ctx, ledgerpb.NetworkKey); err != nil {
		status.Problem = &fault.From(err).Text
	}
	nodes, err := s.platform.Index.All(ledgerpb.NodeKey(""))
	for _, node := range nodes {
		status.Nodes = append(status.Nodes, node.GetNode())
	}
	return status, cmp.Or(err, reader.Err)
}
