package norms

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// heldGrants is this node's held grants as of a block. Only a change of the norms has them all checked again.
type heldGrants struct {
	sync.Mutex
	byKey  map[string]Held
	height uint64
}

// HeldGrants pages the grants on this node's entries that the policy holds up, the latest change first.
func (s *Service) HeldGrants(_ context.Context, p access.Principal, r page.Request) (page.Of[Held], error) {
	if err := p.Require(Overseers...); err != nil {
		return page.Of[Held]{}, err
	}
	s.held.Lock()
	defer s.held.Unlock()
	if err := s.updateHeld(); err != nil {
		s.held.height = 0
		return page.Of[Held]{}, err
	}
	now := time.Now().UnixMilli()
	maps.DeleteFunc(s.held.byKey, func(_ string, h Held) bool { return now >= h.end })
	return page.Slice(slices.SortedFunc(maps.Values(s.held.byKey), func(a, b Held) int {
		return cmp.Or(cmp.Compare(b.place.Block, a.place.Block), b.place.Index-a.place.Index, cmp.Compare(b.Grant, a.Grant))
	}), r), nil
}

func (s *Service) updateHeld() error {
	x, from := s.platform.Index, s.held.height
	s.held.height = x.Head().Height
	published, err := x.All(ledgerpb.NormsKey(""))
	if from == 0 || from > s.held.height || slices.ContainsFunc(published, func(n index.Item) bool { return n.Place.Block >= from }) {
		from, s.held.byKey = 0, map[string]Held{}
	}
	if err != nil || len(published) == 0 {
		return err
	}
	holds := s.holder()
	check := func(item index.Item) error {
		delete(s.held.byKey, item.Key)
		held, err := holds(item)
		if held.node == s.platform.NodeID {
			s.held.byKey[item.Key] = held
		}
		return err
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
