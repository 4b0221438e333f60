package thematic

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Batch is one refresh of a thematic entry, with the batches that it was made from.
type Batch struct {
	Entry     string      `json:"entry"`
	EntryName string      `json:"entry_name"`
	Number    uint64      `json:"number"`
	Version   uint32      `json:"version" doc:"Which says where each item came from"`
	Rows      uint64      `json:"rows"`
	SetAside  uint64      `json:"set_aside"`
	Withdrawn bool        `json:"withdrawn"`
	Time      time.Time   `json:"time"`
	Place     index.Place `json:"place"`

	Sources []*ledgerpb.Reading `json:"sources"`
}

func showBatch(x *index.Reader, item index.Item) Batch {
	b := item.GetBatch()
	return Batch{
		Entry: b.Entry, EntryName: x.Record(ledgerpb.EntryKey(b.Entry)).GetEntry().GetLive().GetName(), Number: b.Number, Version: b.Version,
		Rows: b.Accepted, SetAside: b.SetAside, Withdrawn: b.WithdrawnAt != 0, Time: item.Recorded(), Place: item.Place, Sources: b.Lineage.GetSources(),
	}
}

func (s *Service) batches(list index.List, r page.Request, keep func(index.Item) bool) (page.Of[Batch], error) {
	items, err := s.Index.Page(list, r, keep)
	if err != nil {
		return page.Of[Batch]{}, err
	}
	x := s.Index.Viewer()
	return page.Map(items, func(item index.Item) (Batch, error) { return showBatch(x, item), x.Err })
}

// Batches lists a thematic entry's batches, the latest first.
func (s *Service) Batches(_ context.Context, who access.Principal, code string, r page.Request) (page.Of[Batch], error) {
	item, err := s.catalog.Find(who, code)
	if err != nil {
		return page.Of[Batch]{}, err
	}
	x, entry := s.Index.Reader(), item.GetEntry()
	if x.Content(entry.Code, s.shown(who, entry)).GetDerivation() == nil {
		return page.Of[Batch]{}, cmp.Or[error](x.Err, ErrNotThematic.New(entry.Code))
	}
	return s.batches(index.BatchesOf(entry.Code), r, nil)
}

// BatchFilter narrows the batches that were derived from an entry.
type BatchFilter struct {
	Batch uint64 `query:"batch" doc:"Only those whose span of source batches includes this one"`
	page.Request
}

// BatchesFrom lists the batches of thematic entries that read an entry, the latest first.
func (s *Service) BatchesFrom(_ context.Context, who access.Principal, code string, f BatchFilter) (page.Of[Batch], error) {
	item, err := s.catalog.Find(who, code)
	if err != nil {
		return page.Of[Batch]{}, err
	}
	var keep func(index.Item) bool
	if f.Batch != 0 {
		keep = func(derived index.Item) bool {
			return slices.ContainsFunc(derived.GetBatch().Lineage.Sources, func(read *ledgerpb.Reading) bool {
				return read.Entry == item.EntryCode() && read.FirstBatch <= f.Batch && f.Batch <= read.LastBatch
			})
		}
	}
	return s.batches(index.BatchesFrom(item.EntryCode()), f.Request, keep)
}

// Derivative is a thematic entry as one of its sources sees it.
type Derivative struct {
	Summary
	Grants     []string  `json:"grants,omitempty"`
	Items      []Descent `json:"items" doc:"Those that come from this source"`
	Conditions []string  `json:"conditions,omitempty" doc:"The source's items that choose or join rows"`
}

// Derivatives lists, by code, the thematic entries that are defined on an entry.
func (s *Service) Derivatives(_ context.Context, who access.Principal, code string, r page.Request) (page.Of[Derivative], error) {
	item, err := s.catalog.Find(who, code)
	if err != nil {
		return page.Of[Derivative]{}, err
	}
	code, x := item.EntryCode(), s.Index.Viewer()
	contentOf := func(entry *ledgerpb.Entry) *ledgerpb.Content {
		return x.Content(entry.Code, cmp.Or(entry.Live, entry.Latest))
	}
	entries, err := s.derived(who, code)
	entries = slices.DeleteFunc(entries, func(entry *ledgerpb.Entry) bool {
		return !slices.ContainsFunc(contentOf(entry).GetDerivation().GetSources(), func(source *ledgerpb.Source) bool { return source.Entry == code })
	})
	if err := cmp.Or(err, x.Err); err != nil {
		return page.Of[Derivative]{}, err
	}
	return page.Map(page.Slice(entries, r), func(entry *ledgerpb.Entry) (d Derivative, err error) {
		content := contentOf(entry)
		d.Items = slices.DeleteFunc(descents(content), func(descent Descent) bool { return descent.Entry != code })
		for _, source := range content.Derivation.Sources {
			if source.Entry == code {
				d.Conditions = append(d.Conditions, source.Conditions...)
			}
			if source.Entry == code && source.Grant != "" {
				d.Grants = append(d.Grants, source.Grant)
			}
		}
		d.Summary, err = s.summary(who, entry)
		return d, err
	})
}
