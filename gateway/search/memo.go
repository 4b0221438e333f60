package search

import (
	"weak"

	"github.com/catalogchain/catalogchain/gateway/recent"
)

// Sizes in bytes.
const (
	memoBudget  = 32 << 20
	answerBytes = 200
	hitBytes    = 32
	countBytes  = 8
)

// answer is one segment's part of a result.
type answer struct {
	total  int
	hits   []hit // best first
	counts []labelCount

	// bar is what the segments before it had set. The hits that fall short of it are left out.
	bar bar
	// These are numbers of the segment's documents. None comes back to life, so every change shows in them.
	added, alive int
}

type labelCount struct{ label, n int32 }

// outcome is the answer of all segments to one question.
type outcome struct {
	total  int
	hits   []hit
	counts map[string][]Count
	// parts keeps no segment in memory that compaction has dropped.
	parts map[weak.Pointer[segment]]answer
}

// ask gives an outcome that others share. For each segment that has changed since the question was last asked,
// work offers its hits to own, and gives its total and counts. A write touches few segments.
func (x *Index) ask(q recent.Question, size int, work func(s *segment, live *docSet, own *top) answer) outcome {
	earlier, _ := x.memo.Get(q)
	o, best := outcome{parts: make(map[weak.Pointer[segment]]answer, len(earlier.parts))}, top{size: size}
	var counted []segmentCounts
	changed, bytes := false, 0
	x.visit(func(s *segment, live *docSet) {
		added, alive, key := len(s.IDs), live.len(), weak.Make(s)
		a, known := earlier.parts[key]
		if !known || a.added != added || a.alive != alive || a.bar.above(best.bar) {
			own := top{size: size, bar: best.bar}
			a, changed = work(s, live, &own), true
			a.hits, a.bar, a.added, a.alive = trimmed(own.best()), best.bar, added, alive
		}
		best.merge(a.hits)
		o.parts[key], o.total, counted = a, o.total+a.total, append(counted, segmentCounts{s.Labels, a.counts})
		bytes += answerBytes + len(a.hits)*hitBytes + len(a.counts)*countBytes
	})
	if !changed && len(o.parts) == len(earlier.parts) {
		return earlier
	}
	o.hits, o.counts = trimmed(best.best()), sumCounts(counted)
	for _, values := range o.counts {
		bytes += len(values) * hitBytes
	}
	x.memo.Put(q, o, bytes+len(o.hits)*hitBytes)
	return o
}
