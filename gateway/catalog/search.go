package catalog

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/search"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	maxCounts       = 200 // values of one facet
	maxMatchedItems = 5
)

// Facets are what a search counts by.
var Facets = []string{"level", "state", "agency", "category", "sharing", "opening", "grade"}

// Query asks for entries. Its zero value lists all that the caller may see, latest first.
type Query struct {
	Text     string `query:"q" doc:"Words, pinyin or initials to find in names, abstracts, items, tags and providers; or a code"`
	State    string `query:"state" enum:"draft,submitted,signed,returned,published,offline,discarded" doc:"A stage also finds revisions of published entries"`
	Level    string `query:"level" enum:"duty,system,data"`
	Agency   string `query:"agency" doc:"An id or name"`
	Category string `query:"category" doc:"Includes the categories below it"`
	Sharing  string `query:"sharing" enum:"unconditional,conditional,none"`
	Opening  string `query:"opening" enum:"unconditional,conditional,none"`
	Grade    string `query:"grade" enum:"general-1,general-2,general-3,general-4,important,core"`
	Tag      string `query:"tag"`
	Sort     string `query:"sort" enum:"relevance,latest,code" doc:"relevance by default"`
	page.Request
}

var sorts = map[string]search.Sort{"latest": search.ByOrder, "code": search.ByID}

// Found is a ranked page of entries, with counts over all that match.
type Found struct {
	Total   int                `json:"total"`
	Entries []Hit              `json:"entries"`
	Counts  map[string][]Count `json:"counts" doc:"By level, state, agency, category, sharing, opening and grade"`
}

// Hit is an entry that a search found.
type Hit struct {
	Summary
	Highlights *Highlights `json:"highlights,omitempty"`
}

// Highlights marks the query in those of an entry's texts where it occurs.
type Highlights struct {
	Name     []search.Span   `json:"name,omitempty"`
	Abstract []search.Span   `json:"abstract,omitempty"`
	Agency   []search.Span   `json:"agency,omitempty"`
	Items    [][]search.Span `json:"items,omitempty" doc:"The first few items and tags that match"`
}

// Count is how many entries a filter on this value would find.
type Count struct {
	Value string `json:"value"`
	Name  string `json:"name,omitempty" doc:"An agency's"`
	Count int    `json:"count"`
}

func (s *Service) agencyID(idOrName string) (string, error) {
	if idOrName == "" {
		return "", nil
	}
	agency, err := s.agencies.Find(idOrName)
	if err != nil {
		return "", fault.From(err).At("agency")
	}
	return agency.ID, nil
}

func (s *Service) textQuery(p access.Principal, q Query) (query search.Query, err error) {
	if q.Agency, err = s.agencyID(q.Agency); err != nil {
		return query, err
	}
	if problem := rules.States.Check(q.State); problem != nil {
		return query, problem.At("state")
	}
	r := q.Clamp()
	query = search.Query{
		Text: q.Text, Audience: append(s.audience(inside, p), everyone), Filters: map[string][]string{},
		Sort: sorts[q.Sort], Offset: r.Offset, Limit: r.Limit,
	}
	if q.State != "" {
		query.Audience = append(query.Audience, s.audience(aside, p)...)
	}
	for name, value := range map[string]string{
		"state": q.State, "level": q.Level, "agency": q.Agency, "category": q.Category,
		"sharing": q.Sharing, "opening": q.Opening, "grade": q.Grade, "tag": q.Tag,
	} {
		if value != "" {
			query.Filters[name] = []string{value}
		}
	}
	reader := s.platform.Index.Reader()
	if q.Tag != "" {
		query.Filters["tag"] = rules.NormsOf(s.platform.NodeID, reader.Record).Spellings(q.Tag)
	}
	return query, reader.Err
}

// Search finds the entries that a principal may see.
func (s *Service) Search(_ context.Context, p access.Principal, q Query) (Found, error) {
	return s.SearchCounting(p, q, Facets)
}

// SearchCounting is Search with a choice of what to count by: any of Facets, and tag.
func (s *Service) SearchCounting(p access.Principal, q Query, facets []string) (Found, error) {
	query, err := s.textQuery(p, q)
	if err != nil {
		return Found{}, err
	}
	query.Count = facets
	result, err := s.searchText(query)
	if err != nil {
		return Found{}, fault.From(err).At("q")
	}
	if hidden := s.audience(aside, p); q.State == "" && hidden != nil {
		query.Audience, query.Count, query.Limit = hidden, []string{"state"}, 0
		more, _ := s.searchText(query) // the same text was just accepted
		result.Counts["state"] = addCounts(result.Counts["state"], more.Counts["state"])
	}

	reader, marker := s.platform.Index.Viewer(), search.NewHighlighter(q.Text)
	found := Found{Total: result.Total, Entries: make([]Hit, 0, len(result.IDs)), Counts: map[string][]Count{}}
	for _, id := range result.IDs {
		if sum, ok := s.hydrate(p, reader, id); ok {
			found.Entries = append(found.Entries, Hit{sum, highlight(marker, sum)})
		}
	}
	for _, facet := range facets {
		if found.Counts[facet], err = s.describeCounts(facet, result.Counts[facet]); err != nil {
			return Found{}, err
		}
	}
	return found, reader.Err
}

// describeCounts keeps a facet's commonest values, and names those that are agencies.
func (s *Service) describeCounts(facet string, all []search.Count) (counts []Count, err error) {
	name := func(string) string { return "" }
	if facet == "agency" {
		name, err = s.agencies.Namer()
	}
	counts = make([]Count, min(len(all), maxCounts))
	for i := range counts {
		counts[i] = Count{all[i].Value, name(all[i].Value), all[i].N}
	}
	return counts, err
}

// searchText answers a query. Codes are not indexed, so one is looked up and then filtered alone.
func (s *Service) searchText(query search.Query) (search.Result, error) {
	d, alone := s.documents(), search.New()
	item := d.reader.Item(ledgerpb.EntryKey(ParseCode(query.Text)))
	if !item.Found() {
		return s.text.Search(query)
	}
	d.add(item)
	if err := d.flush(alone); err != nil {
		return search.Result{}, err
	}
	query.Text = ""
	return alone.Search(query)
}

func addCounts(counts, more []search.Count) []search.Count {
	for _, count := range more {
		if i := slices.IndexFunc(counts, func(c search.Count) bool { return c.Value == count.Value }); i >= 0 {
			counts[i].N += count.N
		} else {
			counts = append(counts, count)
		}
	}
	return counts
}

// hydrate reads the entry behind a document. It checks visibility again, because the entry may
// have changed hands since the text index was searched.
func (s *Service) hydrate(p access.Principal, reader *index.Reader, id string) (Summary, bool) {
	code, work := strings.CutSuffix(id, workSuffix)
	item := reader.Item(ledgerpb.EntryKey(code))
	entry := item.GetEntry()
	if entry == nil || (work || entry.Live == nil) && !s.Insider(p, entry) {
		return Summary{}, false
	}
	version := shown(entry)
	if work {
		version = rules.Proposed(entry)
	}
	return s.summary(p, reader, item, version.Number, reader.Content(code, version)), true
}

func highlight(marker search.Highlighter, sum Summary) *Highlights {
	marked := func(text string) []search.Span {
		if spans := marker.Spans(text); slices.ContainsFunc(spans, func(s search.Span) bool { return s.Match }) {
			return spans
		}
		return nil
	}
	h := &Highlights{Name: marked(sum.Name), Abstract: marked(sum.Abstract), Agency: marked(sum.AgencyName)}
	for _, name := range append(itemNames(sum.Content), sum.Content.GetTags()...) {
		if len(h.Items) == maxMatchedItems {
			break
		}
		if spans := marked(name); spans != nil {
			h.Items = append(h.Items, spans)
		}
	}
	if h.Name == nil && h.Abstract == nil && h.Agency == nil && h.Items == nil {
		return nil
	}
	return h
}

// Count returns how many entries a query finds.
func (s *Service) Count(p access.Principal, q Query) (int, error) {
	query, err := s.textQuery(p, q)
	if err != nil {
		return 0, err
	}
	query.Limit = 0
	result, err := s.searchText(query)
	return result.Total, err
}

// found returns the documents that a query finds, whatever its paging, in code order.
func (s *Service) found(p access.Principal, q Query) ([]string, error) {
	query, err := s.textQuery(p, q)
	if err != nil {
		return nil, err
	}
	query.Offset, query.Limit, query.Sort = 0, math.MaxInt32, search.ByID
	result, err := s.searchText(query)
	return result.IDs, err
}

// Each visits, in code order, every entry that a query finds, whatever its paging.
func (s *Service) Each(ctx context.Context, p access.Principal, q Query, visit func(Summary) error) error {
	ids, err := s.found(p, q)
	if err != nil {
		return err
	}
	return index.Walk(ctx, s.platform.Index, ids, func(reader *index.Reader, id string) (Summary, error) {
		sum, _ := s.hydrate(p, reader, id)
		return sum, nil
	}, func(sum Summary) error {
		if sum.Code == "" {
			return nil
		}
		return visit(sum)
	})
}

// Codes returns those of the entries that Each would visit. One may have changed hands by the time it is read.
func (s *Service) Codes(p access.Principal, q Query) ([]string, error) {
	codes, err := s.found(p, q)
	for i, id := range codes {
		codes[i] = strings.TrimSuffix(id, workSuffix)
	}
	return codes, err
}
