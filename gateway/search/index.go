// Package search finds catalog entries in memory by any substring, by pinyin or by initials.
//
// Documents are appended to segments of at most 16,384. A segment keeps folded text with bit-sliced
// signatures that rule out most texts, 64 at a time; what is left is compared with the query, so
// results are exact. Item names, keywords and providers repeat, so a segment stores and matches each
// once. A full segment never changes again, except that its documents die; writes move the survivors
// of a worn segment forward a few at a time, which bounds memory without a pause. Each segment's
// part of recent results is remembered until it changes.
package search

import (
	"slices"
	"sync"

	"github.com/catalogchain/catalogchain/gateway/recent"
)

// Doc is what is searched of one entry.
type Doc struct {
	ID       string
	Name     string
	Abstract string
	Provider string
	Items    []string
	// Keywords are found like items, but play no part in similarity.
	Keywords []string
	Facets   []Facet
	// Audience lists the labels that may see the document. Without any, nobody does.
	Audience []string
	// Order ranks documents that match equally well: the larger first.
	Order int64
}

// Facet is a value to filter and count by. A document may have several values under one name.
type Facet struct {
	Name  string
	Value string
}

// Index is a set of documents. It is safe for concurrent use.
type Index struct {
	mu     sync.RWMutex
	sealed []*segment
	open   *segment
	places map[string]place
	memo   *recent.Cache[recent.Question, outcome]
}

type place struct {
	segment *segment
	doc     int
}

// New returns an empty index.
func New() *Index {
	return &Index{open: newSegment(), places: map[string]place{}, memo: recent.New[recent.Question, outcome](memoBudget)}
}

// Len returns the number of documents.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.places)
}

// Apply removes documents by ID, then adds or replaces others. Readers see all of it or none.
// Of one document, the first 30,000 items and keywords and the first 30,000 labels are indexed.
func (x *Index) Apply(put []Doc, remove []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, id := range remove {
		x.remove(id)
	}
	var r record
	for i := range put {
		r.fill(&put[i])
		x.put(&r)
	}
	// A segment is worn once a third of it has died, so each death owes at most two moves.
	x.compact(4 * (len(put) + len(remove)))
}

func (x *Index) remove(id string) {
	if p, ok := x.places[id]; ok {
		p.segment.kill(p.doc)
		delete(x.places, id)
	}
}

func (x *Index) put(r *record) {
	if p, ok := x.places[r.id]; ok {
		p.segment.kill(p.doc)
	}
	if !x.open.fits(r) {
		x.open.seal()
		x.sealed = append(x.sealed, x.open)
		x.open = newSegment()
	}
	x.places[r.id] = place{x.open, x.open.add(r)}
}

// compact moves up to budget documents out of the most worn segments, and drops the empty ones.
func (x *Index) compact(budget int) {
	for {
		x.sealed = slices.DeleteFunc(x.sealed, func(s *segment) bool { return s.dead == len(s.IDs) })
		var worst *segment
		for _, s := range x.sealed {
			if s.wear() >= 1.0/3 && (worst == nil || s.wear() > worst.wear()) {
				worst = s
			}
		}
		if worst == nil || budget == 0 {
			return
		}
		budget -= x.move(worst, budget)
	}
}

// move puts up to limit of a segment's documents into the open segment, and returns how many.
func (x *Index) move(from *segment, limit int) int {
	var r record
	moved, live := 0, from.Live
	for doc := range live.ascending {
		if moved == limit {
			break
		}
		from.read(doc, &r)
		x.put(&r)
		moved++
	}
	return moved
}

// visit shows every segment as of one moment, newest first, with a copy of its live set. Only the
// open segment is visited under the lock, so a long search does not hold up writes.
func (x *Index) visit(f func(s *segment, live *docSet)) {
	sealed, live := func() ([]*segment, []docSet) {
		x.mu.RLock()
		defer x.mu.RUnlock()
		live := make([]docSet, len(x.sealed)+1)
		for i, s := range x.sealed {
			live[i] = s.Live
		}
		live[len(x.sealed)] = x.open.Live
		f(x.open, &live[len(x.sealed)])
		return slices.Clone(x.sealed), live
	}()
	for i, s := range slices.Backward(sealed) {
		f(s, &live[i])
	}
}
