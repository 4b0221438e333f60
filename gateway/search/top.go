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

// bar is a hit that enough others are at least as good as, once there is one.
type bar struct {
	hit
	set bool
}

// above reports whether it would turn away a hit that another lets through.
func (b bar) above(other bar) bool {
	return b.set && (!other.set || compareHits(b.hit, other.hit) < 0)
}

// top keeps the best hits. It lets them pile up and cuts back now and then, and the last to survive
// a cut turns most later ones away with one comparison.
type top struct {
	size int
	hits []hit
	bar  bar
}

// beyond reports whether a hit would be turned away whatever its id.
func (t *top) beyond(rank uint32, order int64) bool {
	return t.bar.set && (rank < t.bar.rank || rank == t.bar.rank && order < t.bar.order)
}

// offer takes the id by its address, because most hits are turned away without it being read.
// It reports whether it kept the hit.
func (t *top) offer(rank uint32, order int64, id *string) bool {
	if t.beyond(rank, order) {
		return false
	}
	h := hit{rank, order, *id}
	if t.bar.set && compareHits(h, t.bar.hit) > 0 {
		return false
	}
	if t.hits = append(t.hits, h); len(t.hits)/2 >= t.size {
		t.cut()
	}
	return true
}

func (t *top) cut() { t.bar = bar{t.best()[t.size-1], true} }

// merge takes in hits that are in order, and raises the bar as far as it can.
func (t *top) merge(hits []hit) {
	taken := 0
	for taken < len(hits) && t.offer(hits[taken].rank, hits[taken].order, &hits[taken].id) {
		taken++
	}
	if taken > 0 && len(t.hits) >= t.size {
		t.cut()
	}
}

// best returns the hits in order.
func (t *top) best() []hit {
	slices.SortFunc(t.hits, compareHits)
	t.hits = t.hits[:min(len(t.hits), t.size)]
	return t.hits
}
