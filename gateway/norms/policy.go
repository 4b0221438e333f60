package norms

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Line is what the policy asks of one grade on this node.
type Line struct {
	Grade       string   `json:"grade"`
	Modes       []string `json:"modes" doc:"The ways in which its data may leave"`
	Mask        bool     `json:"mask"`
	Encrypt     bool     `json:"encrypt"`
	Countersign bool     `json:"countersign"`
}

// Policy pages the policy in force on this node, from the lowest grade up.
func (s *Service) Policy(_ context.Context, p access.Principal, r page.Request) (page.Of[Line], error) {
	norms, err := s.Binding(s.platform.NodeID)
	if err := cmp.Or(p.Require(access.Roles...), err); err != nil {
		return page.Of[Line]{}, err
	}
	return page.Map(page.Slice(rules.Grades.Values(), r), func(grade string) (Line, error) {
		policy := norms.Policy(grade)
		modes := slices.DeleteFunc(rules.SharingModes.Values(), func(mode string) bool { return slices.Contains(policy.BarredModes, mode) })
		return Line{grade, modes, policy.Mask, policy.Encrypt, policy.Countersign}, nil
	})
}

// Overseers see which grants the policy holds up.
var Overseers = []access.Role{access.Reviewer, access.SecAdmin, access.Auditor}

// Held is an active grant under which the policy lets nothing leave.
type Held struct {
	Grant     string     `json:"grant"`
	Revision  uint64     `json:"revision"`
	Entry     string     `json:"entry"`
	EntryName string     `json:"entry_name"`
	Provider  string     `json:"provider"`
	Consumer  string     `json:"consumer"`
	Grade     string     `json:"grade"`
	Why       fault.Text `json:"why"`
	Signable  bool       `json:"signable" doc:"It lacks only a reviewer's countersignature"`

	node  string // the entry's
	code  string // of the fault
	end   int64
	place index.Place
	told  bool
}

// holder returns what checks one grant after another. It gives the zero Held for one that is not held up.
func (s *Service) holder(policies map[string]*ledgerpb.Norms) func(index.Item) (Held, error) {
	reader, now := s.platform.Index.Reader(), time.Now().UnixMilli()
	return func(item index.Item) (Held, error) {
		grant := item.GetGrant()
		if rules.GrantState(grant, now) != rules.GrantActive {
			return Held{}, nil
		}
		entry := reader.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry()
		live := reader.Content(grant.Entry, entry.GetLive())
		if live == nil {
			return Held{}, reader.Err
		}
		refusal := rules.Norms{policies[ledgerpb.CommonNormsKey], policies[ledgerpb.NormsKey(entry.Node)]}.CheckGrant(grant, live)
		if refusal == nil {
			return Held{}, reader.Err
		}
		return Held{
			grant.Id, item.Revision, entry.Code, live.Name, entry.Agency, grant.Consumer, rules.GrantGrade(grant, live),
			fault.From(refusal).Text, rules.ErrCountersign.Is(refusal), entry.Node, fault.From(refusal).Code, rules.GrantEnd(grant), item.Place, false,
		}, reader.Err
	}
}

// Countersignature pins what a reviewer looked at.
type Countersignature struct {
	Revision uint64 `json:"revision,omitempty" doc:"Refuse if the grant has changed since this revision"`
}

// Countersign adds a reviewer's approval to an active grant, at the grade that it has now.
func (s *Service) Countersign(ctx context.Context, p access.Principal, id string, in Countersignature) error {
	if err := p.Require(access.Reviewer); err != nil {
		return err
	}
	_, err := s.platform.Ledger.Do(ctx, p, []any{id, in}, func() (*ledgerpb.Command, error) {
		item, err := s.platform.Find(ledgerpb.GrantKey, rules.GrantNoun, id)
		sign := &ledgerpb.Countersign{Grant: id, Revision: cmp.Or(in.Revision, item.GetRevision())}
		return &ledgerpb.Command{Body: &ledgerpb.Command_Countersign{Countersign: sign}}, err
	})
	return err
}

// recheck only tells people. Data stops without it, since every permit consults the policy.
func (s *Service) recheck(ctx context.Context, entry string) error {
	untold, err := s.heldNow(func(h Held) bool { return !h.told && (entry == "" || h.Entry == entry) })
	for some := range slices.Chunk(untold, toldAtOnce) {
		if err := s.tell(ctx, some); err != nil {
			return err
		}
		s.markTold(some)
	}
	return err
}

// toldAtOnce keeps a transaction short, since every other writer waits for it.
const toldAtOnce = 50

func (s *Service) tell(ctx context.Context, all []Held) error {
	reader := s.platform.Index.Viewer()
	var notices []inbox.Notice
	for _, held := range all {
		notice := inbox.Notice{
			Kind: "grant.held", Entry: held.Entry, Link: "/grants/" + held.Grant,
			Cause: fmt.Sprint("held ", held.Grant, " ", held.Revision, " ", held.Grade, " ", held.code),
			Text:  fault.Textf("The grant %s on “%s” delivers nothing for now: %s", "共享授权 %s（“%s”）暂不能交付：%s", held.Grant, held.EntryName, held.Why),
		}
		for _, agency := range []string{held.Provider, held.Consumer} {
			if notice.Agency = agency; reader.Record(ledgerpb.AgencyKey(agency)).GetAgency().GetNode() == s.platform.NodeID {
				notices = append(notices, notice)
			}
		}
		if notice.Agency, notice.Link = "", "/norms/held"; held.node == s.platform.NodeID {
			notices = append(notices, notice)
		}
	}
	if reader.Err != nil {
		return reader.Err
	}
	return s.inbox.Post(ctx, notices...)
}
