// Package norms holds the use cases of what is published through the ledger for nodes to follow:
// tags, quality rules, masks, services and the security policy. They take effect where the work is
// done, through rules.Norms.
package norms

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Service holds the use cases of norms.
type Service struct {
	platform *platform.Platform
	inbox    *inbox.Service
	held     heldGrants
}

// New has grants rechecked as grades and the policy change. Call it before the node starts.
func New(p *platform.Platform, grants *sharing.Service, box *inbox.Service) *Service {
	s := &Service{platform: p, inbox: box}
	grants.Follow(s.recheck)
	return s
}

// Binding returns the norms that bind a node's entries.
func (s *Service) Binding(node string) (rules.Norms, error) {
	reader := s.platform.Index.Reader()
	norms := rules.NormsOf(node, reader.Record)
	return norms, reader.Err
}

// Filter narrows a list of norms.
type Filter struct {
	Kind  string `query:"kind" enum:"tag,rule,mask,service,policy,signin"`
	Text  string `query:"q" doc:"Part of a name"`
	Entry string `query:"entry" doc:"Only the services of this entry"`
	page.Request
}

// List pages what all nodes have published, the founder's first.
func (s *Service) List(_ context.Context, p access.Principal, f Filter) (page.Of[Norm], error) {
	if err := p.Require(access.Roles...); err != nil {
		return page.Of[Norm]{}, err
	}
	records, err := s.platform.Index.All(ledgerpb.NormsKey(""))
	if i := slices.IndexFunc(records, func(item index.Item) bool { return item.GetNorms().Common }); i > 0 {
		records[0], records[i] = records[i], records[0]
	}
	found := page.Gather[Norm](f.Request)
	for _, item := range records {
		for _, norm := range flatten(item.GetNorms()) {
			if cmp.Or(f.Kind, norm.Kind) == norm.Kind && cmp.Or(f.Entry, norm.Entry) == norm.Entry && strings.Contains(norm.Name, f.Text) {
				found.Add(norm)
			}
		}
	}
	return found.Of, err
}

// Publish adds a norm to this node's, or replaces the one of its kind and name.
func (s *Service) Publish(ctx context.Context, p access.Principal, in Norm) (Norm, error) {
	in.Name = strings.TrimSpace(in.Name)
	saved, err := s.change(ctx, p, in.Kind, in, in.addTo)
	in.Node, in.Common = saved.GetNode(), saved.GetCommon()
	return in, err
}

// Name names one of this node's norms.
type Name struct {
	Kind string `json:"kind" required:"true" enum:"tag,rule,mask,service,policy,signin"`
	Name string `json:"name" required:"true"`
}

// Withdraw takes one of this node's norms back.
func (s *Service) Withdraw(ctx context.Context, p access.Principal, in Name) error {
	_, err := s.change(ctx, p, in.Kind, in, func(own *ledgerpb.Norms) error {
		if !remove(own, in) {
			return fault.ErrNotFound.New(Kinds.Label(in.Kind), in.Name)
		}
		return nil
	})
	return err
}

func (s *Service) change(ctx context.Context, p access.Principal, kind string, asked any, edit func(*ledgerpb.Norms) error) (*ledgerpb.Norms, error) {
	if err := p.Require(Keeper(kind)); err != nil {
		return nil, err
	} else if Kinds.Rank(kind) < 0 {
		return nil, cmp.Or(Kinds.Check(kind), fault.ErrRequired.New()).At("kind")
	}
	outcome, err := s.platform.Ledger.Do(ctx, p, asked, func() (*ledgerpb.Command, error) {
		reader := s.platform.Index.Reader()
		record := reader.Record(ledgerpb.CommonNormsKey)
		if record.GetNorms().GetNode() != s.platform.NodeID {
			record = reader.Record(ledgerpb.NormsKey(s.platform.NodeID))
		}
		own := cmp.Or(proto.CloneOf(record.GetNorms()), &ledgerpb.Norms{Node: s.platform.NodeID})
		save := &ledgerpb.SaveNorms{Revision: record.GetRevision(), Norms: own}
		return &ledgerpb.Command{Body: &ledgerpb.Command_SaveNorms{SaveNorms: save}}, cmp.Or(reader.Err, edit(own))
	})
	if err != nil {
		return nil, err
	}
	item, err := s.platform.Written(outcome)
	return item.GetNorms(), err
}
