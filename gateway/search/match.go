package search

// How closely a word fits a short text.
const (
	inside = iota
	atStart
	whole
)

// A word scores by the best place it is found in, and a document by the sum over the words.
// The pairs are for a literal match and one by sound.
var (
	nameScores = [2][3]uint16{{inside: 32, atStart: 40, whole: 64}, {inside: 18, atStart: 22, whole: 28}}
	termScores = [2][3]uint16{{inside: 6, atStart: 6, whole: 10}, {inside: 4, atStart: 4, whole: 5}}
)

const (
	providerScore = 2
	abstractScore = 1
	bestTermScore = 10
)

func fit(p pattern, t text) int {
	switch p.prefix(t) {
	case 0:
		return inside
	case t.len():
		return whole
	}
	return atStart
}

// matcher scores the documents of one segment after another.
type matcher struct {
	scores  [segmentDocs]uint16
	named   docSet // a word was found in the name
	missing docSet // the present word has not been found yet
	byScore [bestTermScore + 1]docSet
}

// match narrows docs to those that have every word.
func (m *matcher) match(s *segment, words []word, docs *docSet) {
	clear(m.scores[:len(s.IDs)])
	m.named = docSet{}
	for _, w := range words {
		if docs.empty() {
			return
		}
		m.missing = *docs
		m.matchNames(s, w)
		m.matchTerms(s, w)
		for _, p := range w.long {
			s.Abstracts.find(p, &m.missing, func(doc int, _ text) { m.award(doc, abstractScore) })
		}
		docs.andNot(&m.missing)
	}
}

func (m *matcher) award(doc int, score uint16) {
	m.scores[doc] += score
	m.missing.remove(doc)
}

func (m *matcher) matchNames(s *segment, w word) {
	for i, p := range w.short {
		scores := &nameScores[min(i, 1)]
		s.Names.find(p, &m.missing, func(doc int, name text) {
			m.award(doc, scores[fit(p, name)])
			m.named.add(doc)
		})
	}
}

func (m *matcher) matchTerms(s *segment, w word) {
	var used [bestTermScore + 1]bool
	for i, p := range w.short {
		s.Terms.find(p, nil, func(id int, term text) {
			score := uint16(providerScore)
			if s.TermKinds[id] != providerTerm {
				score = termScores[min(i, 1)][fit(p, term)]
			}
			used[score] = true
			s.HasTerm.mark(uint16(id), &m.byScore[score])
		})
	}
	for score := bestTermScore; score > 0; score-- {
		if docs := &m.byScore[score]; used[score] {
			docs.and(&m.missing)
			for doc := range docs.ascending {
				m.scores[doc] += uint16(score)
			}
			m.missing.andNot(docs)
			*docs = docSet{}
		}
	}
}

// rank orders a matched document: by score, then, if its name matched, the shorter name first.
func (m *matcher) rank(s *segment, doc int) uint32 {
	rank := uint32(m.scores[doc]) << 16
	if m.named.has(doc) {
		rank |= uint32(max(0xffff-s.Names.at(doc).len(), 0))
	}
	return rank
}
