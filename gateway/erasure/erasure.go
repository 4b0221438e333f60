// Package erasure changes what the lake keeps after it was collected. It erases people's rows, from
// the batches and from all that was made of them; it encrypts the batches of an entry whose grade was
// raised; and it deletes superseded thematic data.
//
// The ledger names a batch's new files before the old ones are deleted, and has the positions of the
// erased rows, so the work can be done again on a lake that was restored.
package erasure

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Purge deletes what a node has made from an entry's rows. It may be called more than once, and
// returns sharing.ErrEarlierWork to be called again shortly.
type Purge func(ctx context.Context, entry string) error

// Queue has rows that are on their way to the lake.
type Queue interface {
	// Withhold counts an entry's pushes from before some time that are still to be collected. It
	// takes barred rows out of those that never will be.
	Withhold(ctx context.Context, entry string, before time.Time) (int, error)
}

// Service holds the use cases of erasure.
type Service struct {
	// KeepSuperseded is how long a thematic batch's files outlast their use.
	KeepSuperseded time.Duration

	platform   *platform.Platform
	collection *collection.Service
	queue      Queue
	inbox      *inbox.Service

	afterErasure, afterRewrite []Purge
	// caughtUp has the entries whose files Run has found to agree with the ledger.
	caughtUp map[string]bool
	// encrypted has the entries in which encrypt has left no plain batch.
	encrypted sync.Map

	mu   sync.Mutex
	due  map[string]time.Time // by entry
	wake chan struct{}
}

// New returns the service, which follows the chain. Call it before the ledger client starts.
func New(p *platform.Platform, tasks *collection.Service, queue Queue, box *inbox.Service) *Service {
	s := &Service{
		KeepSuperseded: 30 * 24 * time.Hour, platform: p, collection: tasks, queue: queue, inbox: box,
		due: map[string]time.Time{}, wake: make(chan struct{}, 1),
	}
	box.Track(track)
	p.Index.After(s.follow)
	return s
}

// Also adds work for each time that rows are erased from an entry, on whichever node. Call it before the node starts.
func (s *Service) Also(purges ...Purge) { s.afterErasure = append(s.afterErasure, purges...) }

// AlsoForFiles is Also for each time that an entry's files change, as when they are encrypted.
func (s *Service) AlsoForFiles(purge Purge) { s.afterRewrite = append(s.afterRewrite, purge) }

// Summary is an erasure as the ledger has it.
type Summary struct {
	ID           string    `json:"id"`
	Entry        string    `json:"entry"`
	EntryName    string    `json:"entry_name"`
	Provider     string    `json:"provider"`
	ProviderName string    `json:"provider_name"`
	State        string    `json:"state" enum:"requested,approved,done,rejected,withdrawn"`
	Ground       string    `json:"ground"`
	Rows         uint64    `json:"rows" doc:"Erased so far; every stored version of a row counts"`
	Batches      int       `json:"batches" doc:"That held them"`
	UpdatedAt    time.Time `json:"updated_at"`
}

// Erasure adds what the entry's own node knows.
type Erasure struct {
	Summary
	Reason  string      `json:"reason,omitempty"`
	Refusal string      `json:"refusal,omitempty"`
	Item    string      `json:"item,omitempty"`
	Values  []string    `json:"values,omitempty" doc:"Shown to those who decide on it, and deleted when it ends"`
	Matches *int        `json:"matches,omitempty" doc:"The stored rows that it would erase, once they have been counted"`
	Barred  bool        `json:"barred" doc:"Rows with these values that arrive later are erased as they come"`
	Problem *fault.Text `json:"problem,omitempty" doc:"Why the work waits"`
	Nodes   []Node      `json:"nodes,omitempty" doc:"The other nodes whose agencies have had a grant"`
	History []Event     `json:"history"`
	Actions []string    `json:"actions" doc:"The steps that the caller may take now"`
}

// Node is another node that may have held a copy.
type Node struct {
	ID      string `json:"id"`
	Cleared bool   `json:"cleared" doc:"It has recorded that its copies are deleted"`
}

// Event is one step, as the ledger has it.
type Event struct {
	Action string          `json:"action"`
	Time   time.Time       `json:"time"`
	Node   string          `json:"node"`
	Actor  *ledgerpb.Actor `json:"actor"`
	Place  index.Place     `json:"place"`
}

// Readers may see erasures: an agency's people its own.
var Readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

func (s *Service) entry(code string) *ledgerpb.Entry {
	return s.platform.Index.Reader().Record(ledgerpb.EntryKey(code)).GetEntry()
}

func (s *Service) summarize(item index.Item) (Summary, error) {
	e, x := item.GetErasure(), s.platform.Index.Reader()
	entry := s.entry(e.Entry)
	return Summary{
		e.Id, e.Entry, entry.GetLive().GetName(), entry.GetAgency(), x.AgencyName(entry.GetAgency()), e.State, e.Ground, e.Rows, len(e.Batches), item.Time(),
	}, x.Err
}

// Filter narrows a list of erasures.
type Filter struct {
	Entry string `query:"entry"`
	State string `query:"state" enum:"requested,approved,done,rejected,withdrawn"`
	page.Request
}

// List pages the erasures that the caller may see, the latest change first.
func (s *Service) List(_ context.Context, who access.Principal, f Filter) (page.Of[Summary], error) {
	if err := who.Require(Readers...); err != nil {
		return page.Of[Summary]{}, err
	}
	var items page.Of[index.Item]
	var err error
	if f.Entry == "" {
		items, err = s.platform.Index.Select(index.Shelf{Kind: index.Erasures, Party: who.Agency}, f.Request, index.InState(f.State), nil)
	} else {
		items, err = s.platform.Index.Page(index.ErasuresOf(catalog.ParseCode(f.Entry)), f.Request, func(item index.Item) bool {
			e := item.GetErasure()
			return cmp.Or(f.State, e.State) == e.State && (!who.Role.InAgency() || s.entry(e.Entry).GetAgency() == who.Agency)
		})
	}
	if err != nil {
		return page.Of[Summary]{}, err
	}
	return page.Map(items, s.summarize)
}

func (s *Service) find(who access.Principal, id string, roles ...access.Role) (index.Item, error) {
	if err := who.Require(roles...); err != nil {
		return index.Item{}, err
	}
	item, err := s.platform.Find(ledgerpb.ErasureKey, rules.ErasureNoun, id)
	if err == nil && who.Role.InAgency() && s.entry(item.EntryCode()).GetAgency() != who.Agency {
		err = rules.ErrOtherAgency.New()
	}
	return item, err
}

// Get returns an erasure. Its free text may name people, so an auditor gets none.
func (s *Service) Get(ctx context.Context, who access.Principal, id string) (shown Erasure, err error) {
	item, err := s.find(who, id, Readers...)
	if err != nil {
		return shown, err
	}
	e, p := item.GetErasure(), s.platform
	if shown.Summary, err = s.summarize(item); err != nil {
		return shown, err
	}
	if !who.Is(access.Auditor) {
		var named subjects
		_, err = p.Notes.Get(ctx, e.Subjects, &named)
		reason, reasonErr := p.Notes.Text(ctx, e.Reason)
		refusal, refusalErr := p.Notes.Text(ctx, e.Refusal)
		if shown.Reason, shown.Refusal = reason, refusal; e.State == rules.ErasureRequested || e.State == rules.ErasureApproved {
			shown.Item, shown.Values = named.Item, named.Values
		}
		err = cmp.Or(err, reasonErr, refusalErr)
	}
	progress, progressErr := s.progress(ctx, id)
	barred, barredErr := s.collection.Barring(ctx, e.Entry, id)
	nodes, nodesErr := s.holders(e.Entry)
	revisions, historyErr := p.Index.History(item.Key)
	if shown.Problem, shown.Barred = progress.problem, barred; progress.matches >= 0 {
		shown.Matches = &progress.matches
	}
	for _, node := range nodes {
		shown.Nodes = append(shown.Nodes, Node{node, slices.Contains(e.Cleared, node)})
	}
	for _, r := range revisions {
		shown.History = append(shown.History, Event{r.Stamp.GetAction(), r.Time(), r.Stamp.GetNode(), r.Stamp.GetActor(), r.Place})
	}
	shown.Actions = s.actions(who, e, barred)
	return shown, cmp.Or(err, progressErr, barredErr, nodesErr, historyErr)
}

func (s *Service) actions(who access.Principal, e *ledgerpb.Erasure, barred bool) []string {
	entry := s.entry(e.Entry)
	actions := slices.DeleteFunc([]string{rules.ErasureApprove, rules.ErasureReject, rules.ErasureWithdraw}, func(action string) bool {
		return entry.GetNode() != s.platform.NodeID || rules.CheckErasureStep(e, entry.Agency, ledger.Actor(who), action) != nil
	})
	if barred && e.State == rules.ErasureDone && who.Is(access.Approver) {
		actions = append(actions, Lift)
	}
	return actions
}

// holders lists the nodes, apart from an entry's own, whose agencies have or had a grant on it.
func (s *Service) holders(code string) (nodes []string, err error) {
	x, own := s.platform.Index.Reader(), s.entry(code).GetNode()
	err = s.platform.Index.Since(index.GrantsOf(code), 0, func(item index.Item) error {
		if node := x.Record(ledgerpb.AgencyKey(item.GetGrant().Consumer)).GetAgency().GetNode(); node != own && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
		return x.Err
	})
	slices.Sort(nodes)
	return nodes, err
}

// progress is how far this node has come with an erasure of its own.
type progress struct {
	matches int // -1 until they are counted
	planned uint64
	problem *fault.Text
}

func (s *Service) progress(ctx context.Context, id string) (progress, error) {
	p, problem := progress{matches: -1}, "null"
	err := s.platform.DB.QueryRowContext(ctx, "SELECT matches, planned, problem FROM erasures WHERE id = $1", id).Scan(&p.matches, &p.planned, &problem)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return p, err
	}
	err = json.Unmarshal([]byte(problem), &p.problem)
	return p, err
}
