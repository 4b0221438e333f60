package norms

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// heldGrants is the held grants as of a block. Only a new line of a policy or a new mask has them all checked again.
type heldGrants struct {
	sync.Mutex
	byKey    map[string]Held
	height   uint64
	policies map[string]*ledgerpb.Norms // by ledger key
}

// HeldGrants pages the grants on this node's entries that the policy holds up, the latest change first.
func (s *Service) HeldGrants(_ context.Context, p access.Principal, r page.Request) (page.Of[Held], error) {
	if err := p.Require(Overseers...); err != nil {
		return page.Of[Held]{}, err
	}
	held, err := s.heldNow(func(h Held) bool { return h.node == s.platform.NodeID })
	return page.Slice(held, r), err
}

// heldNow returns some of the held grants of all nodes, the latest change first.
func (s *Service) heldNow(keep func(Held) bool) (kept []Held, err error) {
	s.held.Lock()
	defer s.held.Unlock()
	if err := s.updateHeld(); err != nil {
		s.held.height = 0
		return nil, err
	}
	now := time.Now().UnixMilli()
	for key, h := range s.held.byKey {
		if now >= h.end {
			delete(s.held.byKey, key)
		} else if keep(h) {
			kept = append(kept, h)
		}
	}
	slices.SortFunc(kept, func(a, b Held) int {
		return cmp.Or(cmp.Compare(b.place.Block, a.place.Block), b.place.Index-a.place.Index, cmp.Compare(b.Grant, a.Grant))
	})
	return kept, nil
}

func (s *Service) updateHeld() error {
	x, from := s.platform.Index, s.held.height
	s.held.height = x.Head().Height
	published, err := x.All(ledgerpb.NormsKey(""))
	policies := map[string]*ledgerpb.Norms{}
	for _, item := range published {
		policies[item.Key] = item.GetNorms()
	}
	var freed []string // perhaps
	if from == 0 || from > s.held.height || adds(policies, s.held.policies) {
		from, s.held.byKey = 0, map[string]Held{}
	} else if adds(s.held.policies, policies) {
		freed = slices.Collect(maps.Keys(s.held.byKey))
	}
	if s.held.policies = policies; err != nil || len(policies) == 0 {
		return err
	}
	holds := s.holder(policies)
	check := func(item index.Item) error {
		delete(s.held.byKey, item.Key)
		held, err := holds(item)
		if held.Grant != "" {
			s.held.byKey[item.Key] = held
		}
		return err
	}
	for _, key := range freed {
		item, err := x.Get(key)
		if err == nil {
			err = check(item)
		}
		if err != nil {
			return err
		}
	}
	if err := x.Since(index.Grants, from, check); err != nil || from == 0 {
		return err
	}
	return x.Since(index.Entries, from, func(entry index.Item) error { // which may have another grade now
		if entry.GetEntry().Live == nil {
			return nil
		}
		return x.Since(index.GrantsOf(entry.EntryCode()), 0, check)
	})
}

// adds reports whether policies have a line or a mask that others lack. Taking one away holds up no grant.
func adds(policies, others map[string]*ledgerpb.Norms) bool {
	for key, n := range policies {
		if !within(n.Policy, others[key].GetPolicy()) || !within(n.Masks, others[key].GetMasks()) {
			return true
		}
	}
	return false
}

func within[T proto.Message](some, all []T) bool {
	for _, one := range some { // both keep their order through edits, and a new order only costs a check
		i := slices.IndexFunc(all, func(other T) bool { return proto.Equal(one, other) })
		if i < 0 {
			return false
		}
		all = all[i+1:]
	}
	return true
}

// markTold spares the database the same notices each minute.
func (s *Service) markTold(told []Held) {
	s.held.Lock()
	defer s.held.Unlock()
	for _, h := range told {
		if key := ledgerpb.GrantKey(h.Grant); s.held.byKey[key] == h {
			h.told = true
			s.held.byKey[key] = h
		}
	}
}
