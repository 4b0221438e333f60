package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/gateway/recent"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on the text of a query.
const (
	MaxQueryLength = 200 // characters
	MaxQueryWords  = 16
)

// ErrQuery refuses a query past the limits.
var ErrQuery = fault.Define(fault.Invalid, "search.too_long",
	"a search takes at most %d characters and %d words", "搜索内容最多 %d 个字符、%d 个词")

// Query asks for one page of the documents that match.
type Query struct {
	// Text is words apart by spaces, each of which must occur within one field or item. Without
	// any, every document matches.
	Text string
	// Audience holds the caller's labels. A document is visible if it shares one.
	Audience []string
	// Filters keeps documents that have, for each facet name, one of the values. A name without
	// values filters nothing.
	Filters map[string][]string
	// Count names the facets to count.
	Count []string
	// Sort orders the result.
	Sort Sort
	// Offset and Limit pick the page. A Limit of 0 asks only for the total and the counts.
	Offset, Limit int
}

// Sort is an order of results. Ties go on to the next one.
type Sort int

// The orders of results.
const (
	ByRelevance Sort = iota
	ByOrder          // the larger Doc.Order first
	ByID
)

// Result is a page of IDs, best first, with exact figures for all that match.
type Result struct {
	Total int
	IDs   []string
	// Counts lists each counted facet's values, commonest first. A facet's own filter does not
	// narrow its counts, so they show what choosing another value would give.
	Counts map[string][]Count
}

// Count is how many documents have a facet's value.
type Count struct {
	Value string
	N     int
}

// Search answers a query.
func (x *Index) Search(q Query) (Result, error) {
	words, err := parse(q.Text)
	if err != nil {
		return Result{}, err
	}
	offset, limit := min(max(q.Offset, 0), math.MaxInt32/2), min(max(q.Limit, 0), math.MaxInt32/2)
	size := 0
	if limit > 0 {
		size = offset + limit
	}
	r := &run{Query: q, words: words}
	o := x.ask(recent.Ask("search", q.Text, q.Audience, q.Filters, q.Count, q.Sort, size), size, r.search)
	result := Result{Total: o.total, Counts: map[string][]Count{}}
	for _, h := range o.hits[min(offset, len(o.hits)):] {
		result.IDs = append(result.IDs, h.id)
	}
	for _, name := range q.Count {
		result.Counts[name] = append([]Count{}, o.counts[name]...)
	}
	return result, nil
}

type segmentCounts struct {
	labels []label
	counts []labelCount
}

// sumCounts lists each facet's values, commonest first.
func sumCounts(parts []segmentCounts) map[string][]Count {
	sums := map[label]int{}
	for _, part := range parts {
		for _, c := range part.counts {
			sums[part.labels[c.label]] += int(c.n)
		}
	}
	byFacet := map[string][]Count{}
	for l, n := range sums {
		byFacet[l.Name] = append(byFacet[l.Name], Count{l.Value, n})
	}
	for _, counts := range byFacet {
		slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.N-a.N, strings.Compare(a.Value, b.Value)) })
	}
	return byFacet
}

func parse(query string) ([]word, error) {
	if utf8.RuneCountInString(query) > MaxQueryLength || len(strings.Fields(query)) > MaxQueryWords {
		return nil, ErrQuery.New(MaxQueryLength, MaxQueryWords)
	}
	var words []word
	for s := range strings.FieldsSeq(query) {
		words = append(words, newWord(s))
	}
	return words, nil
}

// run answers a query for one segment after another.
type run struct {
	Query
	words   []word
	matcher matcher
	counts  []labelCount
	tally   []int32 // by label of the present segment
}

// nearMiss holds the documents that fail one counted facet's filter and no other.
type nearMiss struct {
	facet string
	docs  docSet
}

func (r *run) search(s *segment, docs *docSet, best *top) answer {
	visible := s.labelled(label{Audience: true}, r.Audience)
	docs.and(&visible)
	misses := r.filter(s, docs)

	matched := *docs
	for i := range misses {
		matched.or(&misses[i].docs)
	}
	if len(r.words) > 0 {
		r.matcher.match(s, r.words, &matched)
	}

	docs.and(&matched)
	r.counts = r.counts[:0]
	r.count(s, docs, r.Count...)
	for i := range misses {
		misses[i].docs.and(&matched)
		r.count(s, &misses[i].docs, misses[i].facet)
	}
	if best.size > 0 {
		r.offer(s, docs, best)
	}
	return answer{total: docs.len(), counts: slices.Clone(r.counts)}
}

func (r *run) offer(s *segment, docs *docSet, best *top) {
	offer, sorted := func(doc int) bool { return best.offer(0, s.Orders[doc], &s.IDs[doc]) }, s.byOrder
	if r.Sort == ByID {
		offer, sorted = func(doc int) bool { return best.offer(0, 0, &s.IDs[doc]) }, s.byID
	} else if r.Sort == ByRelevance && len(r.words) > 0 {
		for doc := range docs.descending {
			best.offer(r.matcher.rank(s, doc), s.Orders[doc], &s.IDs[doc])
		}
		return
	}
	if sorted == nil || docs.len() <= best.size {
		// Later documents tend to be newer and to have later ids, so this raises the bar early.
		order := docs.descending
		if r.Sort == ByID {
			order = docs.ascending
		}
		for doc := range order {
			offer(doc)
		}
		return
	}
	room := best.size
	for _, doc := range sorted {
		if docs.has(int(doc)) {
			if room--; !offer(int(doc)) || room == 0 {
				return
			}
		}
	}
}

// filter narrows docs by every filter.
func (r *run) filter(s *segment, docs *docSet) (misses []nearMiss) {
	for facet, values := range r.Filters {
		if len(values) == 0 {
			continue
		}
		pass := s.labelled(label{Name: facet}, values)
		for i := range misses {
			misses[i].docs.and(&pass)
		}
		if slices.Contains(r.Count, facet) {
			misses = append(misses, nearMiss{facet, *docs})
			misses[len(misses)-1].docs.andNot(&pass)
		}
		docs.and(&pass)
	}
	return misses
}

// count adds documents to the counts of the wanted facets.
func (r *run) count(s *segment, docs *docSet, wanted ...string) {
	if len(wanted) == 0 || docs.empty() {
		return
	}
	add := func(id int, n func() int) {
		if l := &s.Labels[id]; !l.Audience && slices.Contains(wanted, l.Name) {
			if n := n(); n > 0 {
				r.counts = append(r.counts, labelCount{int32(id), int32(n)})
			}
		}
	}
	if docs.len() >= denseDocs { // then it is quicker to go by label than by document
		for id := range s.Labels {
			add(id, func() int { return s.HasLabel.among(uint16(id), docs) })
		}
		return
	}
	r.tally = append(r.tally[:0], make([]int32, len(s.Labels))...)
	tally := r.tally
	for doc := range docs.ascending {
		for _, id := range s.HasLabel.Values.at(doc) {
			tally[id]++
		}
	}
	for id, n := range tally {
		if n > 0 {
			add(id, func() int { return int(n) })
		}
	}
}
