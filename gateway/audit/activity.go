package audit

import (
	"cmp"
	"context"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var activityLists = map[string]index.List{"entry": index.Entries, "task": index.Tasks, "grant": index.Grants, "delivery": index.Deliveries}

// ActivityRequest chooses a kind of record.
type ActivityRequest struct {
	Kind string `query:"kind" enum:"entry,task,grant,delivery" doc:"entry by default"`
	page.Request
}

// Activity pages the last event of each record of one kind on the whole chain, the latest first.
func (s *Service) Activity(ctx context.Context, who access.Principal, in ActivityRequest) (page.Of[Event], error) {
	if err := who.Require(access.Auditor); err != nil {
		return page.Of[Event]{}, err
	}
	list, ok := activityLists[cmp.Or(in.Kind, "entry")]
	if !ok {
		return page.Of[Event]{}, fault.ErrChoice.New(in.Kind, "entry, task, grant, delivery").At("kind")
	}
	items, err := s.platform.Index.Page(list, in.Request, nil)
	if err != nil {
		return page.Of[Event]{}, err
	}
	return page.Map(items, func(item index.Item) (Event, error) {
		v, err := s.view(who, item.EntryCode())
		if err != nil {
			return Event{}, err
		}
		return v.event(ctx, item)
	})
}
