package search

import (
	"cmp"
	"slices"
	"strings"
)

type hit struct {
	rank  uint32
	order int64
	id    string
}

func compareHits(a, b hit) int {
	if c := cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(b.order, a.order)); c != 0 {
		return c
	}
	return strings.Compare(a.id, b.id)
}

// top keeps the best hits. It lets them pile up and cuts back now and then, and the last to survive
// a cut turns most later ones away with one comparison.
type top struct {
	size int
	hits []hit
	bar  hit
	full bool
}

// beyond reports whether a hit would be turned away whatever its id.
func (t *top) beyond(rank uint32, order int64) bool {
	return t.full && (rank < t.bar.rank || rank == t.bar.rank && order < t.bar.order)
}

// offer takes the id by its address, because most hits are turned away without it being read.
// It reports whether it kept the hit.
func (t *top) offer(rank uint32, order int64, id *string) bool {
	if t.beyond(rank, order) {
		return false
	}
	h := hit{rank, order, *id}
	if t.full && compareHits(h, t.bar) > 0 {
		return false
	}
	if t.hits = append(t.hits, h); len(t.hits)/2 >= t.size {
		t.bar, t.full = t.best()[t.size-1], true
	}
	return true
}

// merge offers hits that are in order.
func (t *top) merge(hits []hit) {
	for i := range hits {
		if h := &hits[i]; !t.offer(h.rank, h.order, &h.id) {
			return
		}
	}
}

// take returns the hits in order, and starts afresh.
func (t *top) take() []hit {
	hits := slices.Clone(t.best())
	t.hits, t.full = t.hits[:0], false
	return hits
}

// best returns the hits in order.
func (t *top) best() []hit {
	slices.SortFunc(t.hits, compareHits)
	t.hits = t.hits[:min(len(t.hits), t.size)]
	return t.hits
}
