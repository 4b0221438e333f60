package thematic

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Where a thematic entry's data stands. It is shared only in the first two.
const (
	Current     = "current"
	Behind      = "behind"
	Empty       = "empty"
	Outdated    = "outdated"
	Stopped     = "stopped"
	Unpublished = "unpublished"
)

// Summary is a thematic entry in a list.
type Summary struct {
	Code       string `json:"code"`
	Name       string `json:"name"`
	Agency     string `json:"agency"`
	AgencyName string `json:"agency_name"`
	Data       string `json:"data" enum:"current,behind,empty,outdated,stopped,unpublished" doc:"It is shared only when current or behind its sources"`
	// Why is set for a stopped entry.
	Why   *fault.Text `json:"why,omitempty"`
	Task  string      `json:"task,omitempty" doc:"Whose runs are its refreshes"`
	Batch *Batch      `json:"batch,omitempty" doc:"The latest"`
}

// Entry is one version of a thematic entry, with the origin of each item.
type Entry struct {
	Summary
	Version    uint32      `json:"version"`
	Proposed   bool        `json:"proposed" doc:"This version is not published yet"`
	Sources    []Origin    `json:"sources"`
	Items      []Descent   `json:"items"`
	Definition *Definition `json:"definition,omitempty" doc:"For its agency, its node's reviewers and auditors"`
}

// Origin is one source of a thematic entry.
type Origin struct {
	Letter     string   `json:"letter"`
	Entry      string   `json:"entry"`
	Name       string   `json:"name"`
	AgencyName string   `json:"agency_name"`
	Grant      string   `json:"grant,omitempty"`
	Conditions []string `json:"conditions,omitempty" doc:"Its items that choose or join rows"`
}

// Descent is the origin of one item.
type Descent struct {
	Name     string `json:"name"`
	Grade    string `json:"grade,omitempty"`
	Function string `json:"function,omitempty"`
	Letter   string `json:"letter,omitempty"`
	Entry    string `json:"entry,omitempty"`
	Item     string `json:"item,omitempty"`
	Mask     string `json:"mask,omitempty"`
}

// Query chooses a version.
type Query struct {
	Version uint32 `query:"version" doc:"By default the proposed one for those who may see it, or else the published one"`
}

// Get returns a thematic entry. Others than its insiders see the published version.
func (s *Service) Get(ctx context.Context, who access.Principal, code string, q Query) (Entry, error) {
	item, err := s.catalog.Find(who, code)
	if err != nil {
		return Entry{}, err
	}
	x, entry := s.Index.Reader(), item.GetEntry()
	insider, number := s.catalog.Insider(who, entry), s.shown(who, entry).Number
	if q.Version != 0 && !insider && q.Version != number {
		return Entry{}, fault.ErrNotFound.New(rules.VersionNoun, fmt.Sprint(q.Version))
	}
	shown := Entry{Version: cmp.Or(q.Version, number)}
	content := x.Content(entry.Code, &ledgerpb.VersionRef{Number: shown.Version})
	if content.GetDerivation() == nil {
		return Entry{}, cmp.Or[error](x.Err, ErrNotThematic.New(entry.Code))
	}
	if shown.Summary, err = s.summary(who, entry); err != nil {
		return Entry{}, err
	}
	shown.Proposed, shown.Items = shown.Version > entry.Live.GetNumber(), descents(content)
	for i, source := range content.Derivation.Sources {
		origin := x.Record(ledgerpb.EntryKey(source.Entry)).GetEntry()
		shown.Sources = append(shown.Sources, Origin{Letter(i), source.Entry, origin.GetLive().GetName(), x.AgencyName(origin.GetAgency()), source.Grant, source.Conditions})
	}
	if insider {
		if d, err := s.definitionOf(ctx, content); err == nil {
			shown.Definition = &d
		} else if !errDefinitionMissing.Is(err) {
			return Entry{}, err
		}
	}
	return shown, x.Err
}

// shown is nil for an entry that the caller may not know of.
func (s *Service) shown(who access.Principal, entry *ledgerpb.Entry) *ledgerpb.VersionRef {
	if s.catalog.Insider(who, entry) {
		return rules.Proposed(entry)
	}
	return entry.Live
}

func descents(content *ledgerpb.Content) (all []Descent) {
	for i, d := range content.Derivation.Items {
		descent := Descent{Name: content.Items[i].Name, Grade: content.Items[i].Grade, Function: d.Function, Item: d.Item, Mask: d.Mask}
		if d.Item != "" {
			descent.Letter, descent.Entry = Letter(int(d.Source)), content.Derivation.Sources[d.Source].Entry
		}
		all = append(all, descent)
	}
	return all
}

func (s *Service) summary(who access.Principal, entry *ledgerpb.Entry) (Summary, error) {
	x := s.Index.Viewer()
	sum := Summary{Code: entry.Code, Name: cmp.Or(entry.Live, entry.Latest).Name, Agency: entry.Agency, AgencyName: x.AgencyName(entry.Agency), Data: Current}
	now, err := s.standingOf(entry.Code)
	switch {
	case rules.State(entry) != rules.StatePublished:
		sum.Data = Unpublished
	case now.stopped != nil:
		sum.Data = Stopped
	case !now.last.Found():
		sum.Data = Empty
	case now.outdated:
		sum.Data = Outdated
	case now.behind:
		sum.Data = Behind
	}
	if now.last.Found() {
		sum.Batch = new(showBatch(x, now.last))
	}
	if s.catalog.Insider(who, entry) {
		if sum.Task = now.task.GetId(); sum.Data == Stopped {
			sum.Why = &fault.From(now.stopped).Problems()[0].Text
		}
	}
	return sum, cmp.Or(err, x.Err)
}

// Filter narrows the list of thematic entries.
type Filter struct {
	Agency string `query:"agency" doc:"An id"`
	page.Request
}

// List pages, by code, the thematic entries that the caller may see.
func (s *Service) List(_ context.Context, who access.Principal, f Filter) (page.Of[Summary], error) {
	entries, err := s.derived(who, "")
	if err != nil {
		return page.Of[Summary]{}, err
	}
	entries = slices.DeleteFunc(entries, func(entry *ledgerpb.Entry) bool { return f.Agency != "" && entry.Agency != f.Agency })
	return page.Map(page.Slice(entries, f.Request), func(entry *ledgerpb.Entry) (Summary, error) { return s.summary(who, entry) })
}

// derived returns the entries that the caller may see and that were ever derived from a source, or from any.
func (s *Service) derived(who access.Principal, source string) (entries []*ledgerpb.Entry, err error) {
	codes, err := s.Index.Derived(source)
	x := s.Index.Viewer()
	for _, code := range codes {
		if entry := x.Record(ledgerpb.EntryKey(code)).GetEntry(); entry != nil && s.shown(who, entry) != nil && rules.State(entry) != rules.StateDiscarded {
			entries = append(entries, entry)
		}
	}
	return entries, cmp.Or(err, x.Err)
}
