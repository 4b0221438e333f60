package catalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// PastVersion is a version in an entry's history.
type PastVersion struct {
	Version
	PublishedAt time.Time `json:"published_at,omitzero" doc:"When it was first published, if ever"`
	Live        bool      `json:"live"`
}

// history is the versions of an entry that a principal may see: outsiders, those once published.
type history struct {
	entry     *ledgerpb.Entry
	insider   bool
	numbers   []uint32 // newest first
	published map[uint32]time.Time
}

func (s *Service) history(p access.Principal, code string) (history, error) {
	item, err := s.Find(p, code)
	if err != nil {
		return history{}, err
	}
	h := history{entry: item.GetEntry(), insider: s.Insider(p, item.GetEntry()), published: map[uint32]time.Time{}}
	revisions, err := s.platform.Index.History(item.Key)
	for _, revision := range slices.Backward(revisions) {
		if revision.Stamp.Action == rules.Publish {
			h.published[revision.GetEntry().Live.Number] = revision.Time()
		}
	}
	for number := h.entry.Latest.Number; number > 0; number-- {
		if h.insider || !h.published[number].IsZero() {
			h.numbers = append(h.numbers, number)
		}
	}
	return h, err
}

func (s *Service) pastVersion(ctx context.Context, h history, number uint32) (PastVersion, error) {
	if !slices.Contains(h.numbers, number) {
		return PastVersion{}, fault.ErrNotFound.New(rules.VersionNoun, strconv.Itoa(int(number)))
	}
	version, err := s.version(ctx, h.entry.Code, number, h.insider)
	if err != nil {
		return PastVersion{}, err
	}
	return PastVersion{*version, h.published[number], number == h.entry.Live.GetNumber() && !h.entry.Offline}, nil
}

// Versions pages an entry's versions, newest first.
func (s *Service) Versions(ctx context.Context, p access.Principal, code string, r page.Request) (page.Of[PastVersion], error) {
	h, err := s.history(p, code)
	if err != nil {
		return page.Of[PastVersion]{}, err
	}
	return page.Map(page.Slice(h.numbers, r), func(number uint32) (PastVersion, error) { return s.pastVersion(ctx, h, number) })
}

// Version returns one version of an entry.
func (s *Service) Version(ctx context.Context, p access.Principal, code string, number uint32) (PastVersion, error) {
	h, err := s.history(p, code)
	if err != nil {
		return PastVersion{}, err
	}
	return s.pastVersion(ctx, h, number)
}

// Diff sets two versions side by side.
type Diff struct {
	From       PastVersion `json:"from"`
	To         PastVersion `json:"to"`
	Changes    []Change    `json:"changes"`
	Structural bool        `json:"structural" doc:"Whether rows of one do not fit the other"`
}

// Diff compares two versions. A zero to means the newest, and a zero from the one before to.
func (s *Service) Diff(ctx context.Context, p access.Principal, code string, from, to uint32) (diff Diff, err error) {
	h, err := s.history(p, code)
	if err != nil {
		return Diff{}, err
	}
	if diff.To, err = s.pastVersion(ctx, h, cmp.Or(to, h.numbers[0])); err != nil {
		return Diff{}, err
	}
	before := h.numbers[min(slices.Index(h.numbers, diff.To.Number)+1, len(h.numbers)-1)]
	if diff.From, err = s.pastVersion(ctx, h, cmp.Or(from, before)); err != nil {
		return Diff{}, err
	}
	diff.Changes = append([]Change{}, Compare(diff.From.Content, diff.To.Content)...)
	diff.Structural = !rules.SameStructure(diff.From.Content, diff.To.Content)
	return diff, nil
}
