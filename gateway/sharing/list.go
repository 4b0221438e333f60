package sharing

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The two sides of a grant.
const (
	AsConsumer = "consumer"
	AsProvider = "provider"
)

// awaited has, for each state, the step without which an application goes no further.
var awaited = map[string]string{
	rules.GrantApplied: rules.Sign, rules.GrantSigned: rules.Approve, rules.GrantReturned: rules.Resubmit, rules.GrantDisputed: rules.Remand,
}

// shelf holds the records of a kind that a principal sees.
func (s *Service) shelf(kind index.List, p access.Principal) index.Shelf {
	return index.Shelf{Kind: kind, Party: index.PartyOf(p, s.platform.NodeID)}
}

func onSide(side string, g index.Group) bool {
	return (side != AsConsumer || g.Consumes) && (side != AsProvider || g.Provides)
}

// mayAwait reports whether any grant of a group can wait for a principal.
func mayAwait(p access.Principal, g index.Group) bool {
	like := &ledgerpb.Grant{State: g.State, ExpiresAt: math.MaxInt64}
	if g.Provides {
		like.Provider = p.Agency
	}
	if g.Consumes {
		like.Consumer = p.Agency
	}
	_, err := rules.MayStepGrant(like, ledger.Actor(p), awaited[g.State], 0)
	return err == nil
}

// Filter narrows the list of grants.
type Filter struct {
	Entry   string `query:"entry" doc:"An entry's code"`
	State   string `query:"state" enum:"applied,signed,returned,disputed,active,suspended,effected,refused,revoked,withdrawn,expired"`
	Side    string `query:"side" enum:"consumer,provider" doc:"Only where the caller's agency, or one of its node's, is this party"`
	Waiting bool   `query:"waiting" doc:"Only what awaits the caller's sign-off, approval, completion or ruling"`
	page.Request
}

// List pages the grants that a principal may see, the latest change first.
func (s *Service) List(ctx context.Context, p access.Principal, f Filter) (page.Of[Summary], error) {
	if err := mayRead(p); err != nil {
		return page.Of[Summary]{}, err
	}
	reader, now := s.platform.Index.Viewer(), time.Now().UnixMilli()
	var keep func(index.Item) bool
	if f.Waiting {
		actor := ledger.Actor(p)
		keep = func(item index.Item) bool {
			agency, err := rules.MayStepGrant(item.GetGrant(), actor, awaited[item.GetGrant().State], now)
			return err == nil && (agency == p.Agency || s.ours(reader, agency))
		}
	}
	var items page.Of[index.Item]
	var err error
	if code := catalog.ParseCode(f.Entry); code == "" {
		items, err = s.platform.Index.Select(s.shelf(index.Grants, p), f.Request, func(g index.Group) bool {
			return cmp.Or(f.State, g.State) == g.State && onSide(f.Side, g) && (!f.Waiting || mayAwait(p, g))
		}, func(index.Group) func(index.Item) bool { return keep })
	} else {
		items, err = s.platform.Index.Page(index.GrantsOf(code), f.Request, func(item index.Item) bool {
			grant, state := item.GetGrant(), rules.GrantState(item.GetGrant(), now)
			g := index.Group{Provides: s.sees(p, reader, grant.Provider, grant.Provider), Consumes: s.sees(p, reader, grant.Consumer, grant.Consumer)}
			return (g.Provides || g.Consumes) && cmp.Or(f.State, state) == state && onSide(f.Side, g) && (keep == nil || keep(item))
		})
	}
	if err := cmp.Or(err, reader.Err); err != nil {
		return page.Of[Summary]{}, err
	}
	due := s.inbox.Deadlines(ctx)
	return page.Map(items, func(item index.Item) (Summary, error) { return s.summary(due, p, item) })
}

// InUse names an active grant.
type InUse struct{ Grant, EntryName string }

// InUse lists the latest active grants to the caller's agency, for choosing one.
func (s *Service) InUse(p access.Principal) ([]InUse, error) {
	if err := p.Require(access.Cataloger, access.Approver); err != nil {
		return nil, err
	}
	items, err := s.platform.Index.Select(s.shelf(index.Grants, p), page.Request{Limit: page.MaxLimit},
		func(g index.Group) bool { return g.Consumes && g.State == rules.GrantActive }, nil)
	reader := s.platform.Index.Viewer()
	var held []InUse
	for _, item := range items.Items {
		grant := item.GetGrant()
		held = append(held, InUse{grant.Id, reader.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetLive().GetName()})
	}
	return held, cmp.Or(err, reader.Err)
}

// DeliveryFilter narrows the list of deliveries.
type DeliveryFilter struct {
	Grant string `query:"grant"`
	Entry string `query:"entry" doc:"An entry's code"`
	page.Request
}

// Deliveries pages the deliveries on the ledger that a principal may see, newest first.
func (s *Service) Deliveries(ctx context.Context, p access.Principal, f DeliveryFilter) (page.Of[Delivery], error) {
	if err := mayRead(p); err != nil {
		return page.Of[Delivery]{}, err
	}
	reader, code := s.platform.Index.Viewer(), catalog.ParseCode(f.Entry)
	var items page.Of[index.Item]
	var err error
	if of := cmp.Or(f.Grant, code); of == "" {
		items, err = s.platform.Index.Select(s.shelf(index.Deliveries, p), f.Request, index.InState(""), nil)
	} else {
		keep := func(item index.Item) bool {
			d := item.GetDelivery()
			return (code == "" || code == d.Entry) && s.seesDelivery(p, reader, d)
		}
		if grant := reader.Record(ledgerpb.GrantKey(f.Grant)).GetGrant(); code == "" && grant != nil && s.sees(p, reader, grant.Provider, grant.Consumer) {
			keep = nil
		}
		items, err = s.platform.Index.Page(index.DeliveriesOf(of), f.Request, keep)
	}
	if err := cmp.Or(err, reader.Err); err != nil {
		return page.Of[Delivery]{}, err
	}
	ids, accounts := make([]string, len(items.Items)), make([]string, len(items.Items))
	for i, item := range items.Items {
		ids[i], accounts[i] = item.GetDelivery().Id, item.Stamp.Actor.GetAccount()
	}
	requests, err := s.requestsByID(ctx, ids)
	names, namesErr := s.accounts.Names(ctx, accounts...)
	if err := cmp.Or(err, namesErr); err != nil {
		return page.Of[Delivery]{}, err
	}
	return page.Map(items, func(item index.Item) (Delivery, error) {
		id := item.GetDelivery().Id
		shown, err := s.showDelivery(p, id, requests[id])
		shown.ActorName = names[shown.Account]
		return shown, err
	})
}

// requestsByID reads the requests of a page of deliveries in one query.
func (s *Service) requestsByID(ctx context.Context, ids []string) (map[string]request, error) {
	byID := map[string]request{}
	if len(ids) == 0 {
		return byID, nil
	}
	places, args := make([]string, len(ids)), make([]any, len(ids))
	for i, id := range ids {
		places[i], args[i] = "$"+strconv.Itoa(i+1), id
	}
	found, err := store.All(ctx, s.platform.DB, scanRequest, selectRequests+"WHERE id IN ("+strings.Join(places, ", ")+")", args...)
	for _, r := range found {
		byID[r.id] = r
	}
	return byID, err
}
