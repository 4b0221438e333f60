// Package agencies keeps the bodies that own entries and hold grants. They live on the ledger, so
// every node knows every other's.
package agencies

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Agency is a department, or a street or town office.
type Agency struct {
	ID         string `json:"id" doc:"Starts the codes of the entries that it creates"`
	Node       string `json:"node"`
	Name       string `json:"name"`
	CreditCode string `json:"credit_code,omitempty"`
	State      string `json:"state" enum:"active,disabled,merged"`
	MergedInto string `json:"merged_into,omitempty"`
	Own        bool   `json:"own" doc:"Whether it belongs to this node"`

	revision uint64
}

// The states of an agency.
const (
	Active   = "active"
	Disabled = "disabled"
	Merged   = "merged"
)

// naming is the lease held from checking that a name is free until the index shows it taken.
const naming = "agency names"

// Service holds the use cases for agencies.
type Service struct {
	platform *platform.Platform

	loading sync.Mutex
	loaded  *directory // nil once an agency has changed
}

// New returns the node's agencies. Call it before the ledger client starts.
func New(p *platform.Platform) *Service {
	s := &Service{platform: p}
	p.Index.After(s.forget)
	return s
}

func (s *Service) view(item index.Item) Agency {
	a := item.GetAgency()
	agency := Agency{a.Id, a.Node, a.Name, a.CreditCode, Active, a.MergedInto, a.Node == s.platform.NodeID, item.Revision}
	if a.MergedInto != "" {
		agency.State = Merged
	} else if a.Disabled {
		agency.State = Disabled
	}
	return agency
}

// Name returns an agency's name, or its id if it is unknown.
func (s *Service) Name(id string) string {
	if name := s.platform.Index.Reader().AgencyName(id); name != "" {
		return name
	}
	return id
}

// NameAt returns the name that an agency had at an instant.
func (s *Service) NameAt(id string, instant time.Time) (name string, err error) {
	revisions, err := s.platform.Index.History(ledgerpb.AgencyKey(id))
	for _, revision := range revisions {
		if name == "" || !revision.Time().After(instant) {
			name = revision.GetAgency().Name
		}
	}
	return name, err
}

// Active returns the id of this node's working agency with an id or name.
func (s *Service) Active(_ context.Context, idOrName string) (string, error) {
	agency, err := s.own(idOrName)
	if err == nil && agency.State == Disabled {
		err = rules.ErrDisabled.New(agency.Name)
	}
	return agency.ID, err
}

func (s *Service) own(idOrName string) (Agency, error) {
	agency, err := s.Find(idOrName)
	switch {
	case err != nil:
	case !agency.Own:
		err = rules.ErrOtherNode.New()
	case agency.State == Merged:
		err = rules.ErrMerged.New(agency.Name)
	}
	return agency, err
}

// Get returns an agency by id or name to anyone signed in.
func (s *Service) Get(_ context.Context, _ access.Principal, idOrName string) (Agency, error) {
	return s.Find(idOrName)
}

// Filter narrows the list of agencies.
type Filter struct {
	Text  string `query:"q" doc:"Part of a name or an id"`
	State string `query:"state" enum:"active,disabled,merged"`
	Own   bool   `query:"own" doc:"Only this node's"`
	page.Request
}

// List pages the agencies of all nodes.
func (s *Service) List(_ context.Context, _ access.Principal, f Filter) (page.Of[Agency], error) {
	d, err := s.directory()
	found, text := page.Gather[Agency](f.Request), tabular.Key(f.Text)
	for i, a := range d.all {
		if (f.State == "" || f.State == a.State) && (a.Own || !f.Own) &&
			(text == "" || strings.Contains(d.keys[i], text) || strings.Contains(a.ID, text)) {
			found.Add(a)
		}
	}
	return found.Of, err
}
