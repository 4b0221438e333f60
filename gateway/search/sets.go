package search

import (
	"math/bits"
	"slices"
)

const segmentDocs = 1 << 14

// docSet is a set of one segment's documents.
type docSet [segmentDocs / 64]uint64

func (s *docSet) add(doc int)      { s[doc>>6] |= 1 << (doc & 63) }
func (s *docSet) remove(doc int)   { s[doc>>6] &^= 1 << (doc & 63) }
func (s *docSet) has(doc int) bool { return s[doc>>6]>>(doc&63)&1 != 0 }
func (s *docSet) empty() bool      { return *s == docSet{} }

func (s *docSet) and(t *docSet) {
	for i := range s {
		s[i] &= t[i]
	}
}

func (s *docSet) andNot(t *docSet) {
	for i := range s {
		s[i] &^= t[i]
	}
}

func (s *docSet) or(t *docSet) {
	for i := range s {
		s[i] |= t[i]
	}
}

func (s *docSet) len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s *docSet) ascending(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 | bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (s *docSet) descending(yield func(int) bool) {
	for i := len(s) - 1; i >= 0; i-- {
		for word := bits.Reverse64(s[i]); word != 0; word &= word - 1 {
			if !yield(i<<6 | (63 - bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// lists holds many short lists in one array, which the garbage collector need not look into.
type lists[T any] struct {
	Data []T
	Ends []uint32
}

func (l *lists[T]) len() int { return len(l.Ends) }

func (l *lists[T]) at(i int) []T {
	if i == 0 {
		return l.Data[:l.Ends[0]]
	}
	return l.Data[l.Ends[i-1]:l.Ends[i]]
}

// end closes the list made of what was appended to Data since the last one.
func (l *lists[T]) end() { l.Ends = append(l.Ends, uint32(len(l.Data))) }

func (l *lists[T]) add(list []T) {
	l.Data = append(l.Data, list...)
	l.end()
}

func (l *lists[T]) reset() { l.Data, l.Ends = l.Data[:0], l.Ends[:0] }

// trim gives back the room that appending has reserved.
func (l *lists[T]) trim() { l.Data, l.Ends = trimmed(l.Data), trimmed(l.Ends) }

func trimmed[T any](s []T) []T {
	if cap(s) == len(s) {
		return s
	}
	return slices.Clone(s)
}

// relation links a segment's documents with numbered values, in both directions.
type relation struct {
	Values lists[uint16] // by document

	growing [][]uint16         // documents by value, until the segment is sealed
	packed  lists[uint16]      // the same afterwards
	dense   map[uint16]*docSet // and as sets, for the commonest values
}

// link gives a value to the document being added, and reports whether it lacked it.
func (r *relation) link(value uint16) bool {
	doc := uint16(r.Values.len())
	if int(value) == len(r.growing) {
		r.growing = append(r.growing, nil)
	}
	docs := r.growing[value]
	if len(docs) > 0 && docs[len(docs)-1] == doc {
		return false
	}
	r.growing[value] = append(docs, doc)
	r.Values.Data = append(r.Values.Data, value)
	return true
}

func (r *relation) docs(value uint16) []uint16 {
	if r.growing != nil {
		return r.growing[value]
	}
	return r.packed.at(int(value))
}

// mark adds the documents that have a value to a set.
func (r *relation) mark(value uint16, set *docSet) {
	docs := r.docs(value)
	if len(docs) >= denseDocs && r.dense != nil {
		set.or(r.dense[value])
		return
	}
	for _, doc := range docs {
		set.add(int(doc))
	}
}

// among counts the documents of a set that have a value.
func (r *relation) among(value uint16, set *docSet) (n int) {
	docs := r.docs(value)
	if len(docs) >= denseDocs && r.dense != nil {
		for i, word := range r.dense[value] {
			n += bits.OnesCount64(word & set[i])
		}
		return n
	}
	for _, doc := range docs {
		n += int(set[doc>>6] >> (doc & 63) & 1)
	}
	return n
}

// denseDocs is where a set takes no more room than a list.
const denseDocs = segmentDocs / 16

// seal derives the packed form from Values alone, by a counting sort.
func (r *relation) seal(values int) {
	r.Values.trim()
	next := make([]uint32, values+1)
	for _, value := range r.Values.Data {
		next[int(value)+1]++
	}
	for value := range values {
		next[value+1] += next[value]
	}
	docs := make([]uint16, len(r.Values.Data))
	for doc := range r.Values.len() {
		for _, value := range r.Values.at(doc) {
			docs[next[value]] = uint16(doc)
			next[value]++
		}
	}
	r.growing, r.packed = nil, lists[uint16]{docs, next[:values]}
	dense := map[uint16]*docSet{}
	for value := range values {
		if len(r.packed.at(value)) >= denseDocs {
			dense[uint16(value)] = new(docSet)
			r.mark(uint16(value), dense[uint16(value)])
		}
	}
	r.dense = dense
}
