// Package catalog holds the use cases of the three-level catalog: drafting, review, verification,
// history and search. The rules that they obey are the chaincode's; checking them here first only
// spares the ledger a proposal that it would refuse.
package catalog

import (
	"strings"
	"sync/atomic"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/search"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// MaxBulk is the most entries that one request may change.
const MaxBulk = 5000

// Service holds the catalog's use cases.
type Service struct {
	platform *platform.Platform
	agencies *agencies.Service

	text *search.Index
	// indexed is how many blocks the text index has seen, and saved how many its snapshot has.
	indexed, saved atomic.Uint64
	overview       overview
	// settled is true while no hand-over can be unfinished.
	settled atomic.Bool

	copyChecks, resourceChecks []Check
	personalIn                 func(*ledgerpb.Item) string
	checkRules                 func(*ledgerpb.Content, rules.Lookup) error
}

// New brings the text index level with the record index. Call it before the ledger client starts.
func New(p *platform.Platform, a *agencies.Service) (*Service, error) {
	s := &Service{platform: p, agencies: a, personalIn: (*ledgerpb.Item).GetPersonal}
	p.Index.After(s.noticeHandOvers)
	return s, s.openText()
}

// ParseCode accepts a code as URLs write it, with a dash for the slash.
func ParseCode(text string) string { return strings.Replace(strings.TrimSpace(text), "-", "/", 1) }

// Insider reports whether a principal may see an entry's unpublished work: its own agency, its
// node's reviewers and workers, and any auditor.
func (s *Service) Insider(p access.Principal, entry *ledgerpb.Entry) bool {
	switch p.Role {
	case access.Cataloger, access.Approver:
		return p.Agency == entry.Agency
	case access.Reviewer, access.Worker:
		return entry.Node == s.platform.NodeID
	default:
		return p.Is(access.Auditor)
	}
}

// Find returns an entry's record. One that was never published does not exist for outsiders.
func (s *Service) Find(p access.Principal, code string) (index.Item, error) {
	code = ParseCode(code)
	item, err := s.platform.Find(ledgerpb.EntryKey, rules.EntryNoun, code)
	if err == nil && item.GetEntry().Live == nil && !s.Insider(p, item.GetEntry()) {
		return index.Item{}, fault.ErrNotFound.New(rules.EntryNoun, code)
	}
	return item, err
}

// findOwn returns an entry that belongs to this node.
func (s *Service) findOwn(p access.Principal, code string) (index.Item, error) {
	item, err := s.Find(p, code)
	if err == nil && item.GetEntry().Node != s.platform.NodeID {
		return index.Item{}, rules.ErrOtherNode.New()
	}
	return item, err
}

// Ref names an entry in a bulk request.
type Ref struct {
	Code string `json:"code" required:"true"`
	// Revision pins what the caller looked at.
	Revision uint64 `json:"revision,omitempty" doc:"Refuse if the entry has changed since this revision"`
}

// revision is the one that a command about the entry must name.
func (r Ref) revision(item index.Item) (uint64, error) {
	if r.Revision != 0 && r.Revision != item.Revision {
		return 0, rules.ErrStale.New(r.Revision, item.Revision).At("revision")
	}
	return item.Revision, nil
}

func checkBulk(field string, count int) error {
	switch {
	case count == 0:
		return fault.ErrRequired.New().At(field)
	case count > MaxBulk:
		return fault.ErrTooMany.New(MaxBulk).At(field)
	}
	return nil
}
