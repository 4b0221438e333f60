package search

import (
	"crypto/sha256"
	"fmt"
	"sync"
)

// These bound what one segment remembers to under two megabytes.
const (
	memoAnswers = 64
	memoHits    = 250 // in one answer
	memoCounts  = 2000
)

// question identifies all that an answer depends on, apart from the segment.
type question [sha256.Size]byte

func questionOf(parts ...any) question { return sha256.Sum256(fmt.Appendf(nil, "%#v", parts)) }

// answer is one segment's part of a result. It is shared, and must not be changed.
type answer struct {
	total  int
	hits   []hit // best first
	counts []labelCount
}

type labelCount struct{ label, n int32 }

// memo keeps a segment's answers for as long as its documents stay the same. A write touches few
// segments, so a question that was asked before costs little more than those.
type memo struct {
	mu      sync.Mutex
	answers map[question]remembered
}

// remembered has the numbers of documents added and alive. None comes back to life, so every change shows in them.
type remembered struct {
	answer
	added, alive int
}

// recall returns the answer for the live documents, and works it out if it is not remembered.
func (s *segment) recall(q question, live *docSet, work func() answer) answer {
	m, added, alive := s.memo, len(s.IDs), live.len()
	m.mu.Lock()
	old, known := m.answers[q]
	m.mu.Unlock()
	if known && old.added == added && old.alive == alive {
		return old.answer
	}
	a := work()
	if len(a.hits) <= memoHits && len(a.counts) <= memoCounts {
		m.keep(q, remembered{a, added, alive})
	}
	return a
}

func (m *memo) keep(q question, r remembered) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.answers, q)
	for other := range m.answers { // in no particular order
		if len(m.answers) < memoAnswers {
			break
		}
		delete(m.answers, other)
	}
	m.answers[q] = r
}
