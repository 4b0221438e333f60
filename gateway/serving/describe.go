package serving

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/interfaces"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Path starts the path of every grant's interface. The grant's id and the operation follow.
const Path = "/api/v1/data/"

// Interface is what a grant's application can call. It holds no data and no filter, so it can be
// read before the grant is approved.
type Interface struct {
	Grant, Entry, EntryName string
	Consumer, Application   string
	Mode                    string
	Items                   []Item
	// Key names the items that a lookup gives, in order. It is empty if the entry has no key, or the grant hides it.
	Key []string
	// Services are the names under which the entry is registered for every node.
	Services []string
	Proxying
}

// Proxying says whether the provider has registered an interface, and which of its parameters may be set.
type Proxying struct {
	Proxied    bool                   `json:"proxied"`
	Parameters []interfaces.Parameter `json:"parameters"`
}

// Item is one member of a row.
type Item struct {
	lake.Column
	Description string
	Masked      bool
}

// Interface describes a grant's interface to those who may see its calls.
func (s *Service) Interface(ctx context.Context, p access.Principal, id string) (Interface, error) {
	grant, err := s.grant(p, id)
	if err != nil {
		return Interface{}, err
	}
	return s.interfaceOf(ctx, grant)
}

func (s *Service) describeTo(ctx context.Context, c *call) error {
	item, err := s.platform.Find(ledgerpb.GrantKey, rules.GrantNoun, c.Grant)
	if err := cmp.Or(err, c.Parameters.only("")); err != nil {
		return err
	}
	switch grant, now := item.GetGrant(), time.Now().UnixMilli(); {
	case grant.Terms.GetApp() != c.caller.App:
		return apps.ErrOtherApplication.New(grant.Id)
	case !rules.GrantOpen(grant, now):
		return rules.ErrNotActive.New(grant.Id, rules.GrantStates.Label(rules.GrantState(grant, now)))
	case grant.State == rules.GrantActive: // the log has it as an answered call, and is held against the terms
		if _, err := s.sharing.Permit(ctx, sharing.Use{Grant: grant.Id, Mode: grant.Mode, App: c.caller.App, Address: c.Address, Calls: 1}); err != nil {
			return err
		}
	}
	code := item.GetGrant().Entry
	if err := c.checkService(s.platform.Index.Reader().Norms(code), code); err != nil {
		return err
	}
	described, err := s.interfaceOf(ctx, item.GetGrant())
	if err != nil {
		return err
	}
	document, err := json.Marshal(described.OpenAPI(""))
	c.body = append(c.body, document...)
	return err
}

func (s *Service) interfaceOf(ctx context.Context, grant *ledgerpb.Grant) (Interface, error) {
	if !rules.Called(grant.Mode) {
		return Interface{}, sharing.ErrMode.New(grant.Id, rules.SharingModes.Label(grant.Mode))
	}
	reader := s.platform.Index.Reader()
	live := reader.Content(grant.Entry, reader.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetLive())
	i := Interface{Grant: grant.Id, Entry: grant.Entry, EntryName: live.GetName(), Consumer: grant.Consumer, Application: grant.Terms.GetApp(), Mode: grant.Mode}
	columns, spec := view.Columns(live.GetItems()), view.Spec{Items: grant.Items, Masks: map[string]string{}}
	for n, item := range live.GetItems() {
		if !slices.Contains(grant.Items, item.Name) {
			continue
		}
		shown := Item{columns[n], item.Description, rules.Masked(grant.Terms, live, item)}
		if shown.Masked {
			shown.Type, spec.Masks[item.Name] = lake.Text, "masked"
		}
		i.Items = append(i.Items, shown)
	}
	if i.Key = keyNames(columns); slices.ContainsFunc(i.Key, func(name string) bool { return hidden(spec, name) }) {
		i.Key = nil
	}
	if rules.Tests(grant.Mode) {
		return i, reader.Err
	}
	for _, service := range reader.Norms(grant.Entry).Services(grant.Entry) {
		i.Services = append(i.Services, service.Name)
	}
	if node := reader.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetNode(); node != s.platform.NodeID {
		i.Proxying = s.proxyingAt(ctx, node, grant)
		return i, reader.Err
	}
	registered, err := s.interfaces.Of(ctx, grant.Entry)
	if i.Proxied = err == nil; fault.ErrNotFound.Is(err) {
		err = nil
	}
	i.Parameters = slices.DeleteFunc(registered.Parameters, func(p interfaces.Parameter) bool { return p.Value != "" || reveals(p, spec, columns) })
	return i, cmp.Or(err, reader.Err)
}
