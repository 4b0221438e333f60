package quality

import (
	"cmp"
	"context"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/formula"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Trend pages the scores of an entry's batches, the newest first. Compactions have none.
func (s *Service) Trend(_ context.Context, who access.Principal, code string, r page.Request) (page.Of[Summary], error) {
	entry, _, err := s.readable(who, code)
	if err != nil {
		return page.Of[Summary]{}, err
	}
	x := s.platform.Index.Reader()
	r, last := r.Clamp(), x.Record(ledgerpb.ResourceKey(entry.Code)).GetResource().GetLastBatch()
	items := page.Of[index.Item]{Total: int(last)}
	for number := int(last) - r.Offset; number > 0 && len(items.Items) < r.Limit; number-- {
		items.Items = append(items.Items, x.Item(ledgerpb.BatchKey(entry.Code, uint64(number))))
	}
	if x.Err != nil {
		return page.Of[Summary]{}, x.Err
	}
	return page.Map(items, func(item index.Item) (Summary, error) {
		at, err := s.collectedAt(item)
		return summarize(entry, item.GetBatch(), at), err
	})
}

// Overview pages the latest scores of each entry that has data: an agency's own, or all that a
// reviewer or an auditor looks after. The data that changed last comes first.
func (s *Service) Overview(_ context.Context, who access.Principal, r page.Request) (page.Of[Summary], error) {
	if err := who.Require(readers...); err != nil {
		return page.Of[Summary]{}, err
	}
	x, shelf := s.platform.Index.Viewer(), index.Shelf{Kind: index.Resources, Party: index.PartyOf(who, s.platform.NodeID)}
	resources, err := s.platform.Index.Select(shelf, r, index.InState(""), nil)
	if err != nil {
		return page.Of[Summary]{}, err
	}
	return page.Map(resources, func(resource index.Item) (Summary, error) {
		entry := x.Record(ledgerpb.EntryKey(resource.EntryCode())).GetEntry()
		if entry == nil {
			return Summary{Entry: resource.EntryCode()}, x.Err
		}
		item, err := s.latest(entry.Code)
		if err != nil || !item.Found() {
			return summarize(entry, new(ledgerpb.Batch), item.Time()), err
		}
		at, err := s.collectedAt(item)
		return summarize(entry, item.GetBatch(), at), err
	})
}

// RuleSet is all that one version of an entry asks of its rows.
type RuleSet struct {
	Version uint32 `json:"version"`
	Rules   []Rule `json:"rules"`
}

// Rules lists those of an entry as it is published or, with draft, as it is proposed. An insider
// also learns which could not be run now.
func (s *Service) Rules(ctx context.Context, who access.Principal, code string, draft bool) (RuleSet, error) {
	entry, version, content, err := s.version(who, code, draft)
	if err != nil {
		return RuleSet{}, err
	}
	p, err := s.plan(entry.Node, content, func(_ *Plan, read *formula.Read) (err error) {
		if s.entries.Insider(who, entry) && entry.Node == s.platform.NodeID {
			_, err = s.source(ctx, entry.Agency, content, read)
		}
		return err
	})
	if err != nil {
		return RuleSet{}, err
	}
	return RuleSet{version, append(ordered(p.Rules), p.wholeRules()...)}, nil
}

// ordered puts the two rules that every entry has after its own.
func ordered[T any](byRule []T) []T {
	return append(append([]T{}, byRule[usableRule+1:]...), byRule[:usableRule+1]...)
}

// version returns an entry's live content, or its proposed one if that is asked for or is all there is.
func (s *Service) version(who access.Principal, code string, draft bool) (*ledgerpb.Entry, uint32, *ledgerpb.Content, error) {
	item, err := s.entries.Find(who, code)
	if err != nil {
		return nil, 0, nil, err
	}
	entry, x := item.GetEntry(), s.platform.Index.Reader()
	ref := cmp.Or(entry.Live, entry.Latest)
	if draft && s.entries.Insider(who, entry) {
		ref = rules.Proposed(entry)
	}
	content := x.Content(entry.Code, ref)
	if x.Err == nil && len(content.GetItems()) == 0 {
		return nil, 0, nil, ErrNoItems.New(entry.Code)
	}
	return entry, ref.GetNumber(), content, x.Err
}
