package search

import (
	"math"
	"strings"
)

const (
	// similarEnough admits the same name or the same items alone, or a fair part of both.
	similarEnough = 0.4
	// comparedItems bounds the work for a very wide table.
	comparedItems = 500
	scoreSteps    = 1000
)

// Match is a document that resembles another. Its score runs from 0.4 to 1.
type Match struct {
	ID    string
	Score float64
}

// Similar returns the visible documents most like the one described, best first. The score is the
// Dice coefficient of the names' character pairs, averaged with that of the items if any are given.
func (x *Index) Similar(name string, items []string, audience []string, limit int) []Match {
	if limit <= 0 {
		return nil
	}
	l := newLikeness(name, items)
	best := top{size: limit}
	x.visit(func(s *segment, docs *docSet) {
		visible := s.labelled(label{Audience: true}, audience)
		docs.and(&visible)
		l.compare(s, docs)
		docs.and(&l.sharing)
		for doc := range docs.descending {
			if score := l.score(s, doc); score >= similarEnough {
				best.offer(uint32(math.Round(score*scoreSteps)), s.Orders[doc], &s.IDs[doc])
			}
		}
	})
	var matches []Match
	for _, h := range best.best() {
		matches = append(matches, Match{h.id, float64(h.rank) / scoreSteps})
	}
	return matches
}

// likeness counts what each document of a segment shares with a name and its items.
type likeness struct {
	pairs, items             []*literal
	sharedPairs, sharedItems [segmentDocs]uint16
	sharing                  docSet // those that share anything
}

func newLikeness(name string, items []string) *likeness {
	l := &likeness{}
	t := fold(nil, strings.TrimSpace(name))
	for i := range min(pairsIn(t), MaxQueryLength) {
		l.pairs = append(l.pairs, newLiteral(t[2*i:min(2*i+4, len(t))], true))
	}
	seen := map[string]bool{"": true}
	for _, item := range items[:min(len(items), comparedItems)] {
		if t := fold(nil, item); !seen[string(t)] {
			seen[string(t)] = true
			l.items = append(l.items, newLiteral(t, true))
		}
	}
	return l
}

// pairsIn counts a text's character pairs. A lone character counts as one.
func pairsIn(t text) int { return max(t.len()-1, min(t.len(), 1)) }

func (l *likeness) compare(s *segment, docs *docSet) {
	clear(l.sharedPairs[:])
	clear(l.sharedItems[:])
	l.sharing = docSet{}
	for _, pair := range l.pairs {
		s.Names.find(pair, docs, func(doc int, _ text) {
			l.sharedPairs[doc]++
			l.sharing.add(doc)
		})
	}
	for _, item := range l.items {
		s.Terms.find(item, nil, func(id int, term text) {
			if s.TermKinds[id] == itemTerm && len(term) == len(item.word) {
				for _, doc := range s.HasTerm.docs(uint16(id)) {
					l.sharedItems[doc]++
					l.sharing.add(int(doc))
				}
			}
		})
	}
}

func (l *likeness) score(s *segment, doc int) float64 {
	names := dice(int(l.sharedPairs[doc]), len(l.pairs), pairsIn(s.Names.at(doc)))
	if len(l.items) == 0 {
		return names
	}
	return (names + dice(int(l.sharedItems[doc]), len(l.items), min(int(s.Items[doc]), comparedItems))) / 2
}

func dice(shared, a, b int) float64 {
	if shared == 0 {
		return 0
	}
	return 2 * float64(min(shared, b)) / float64(a+b)
}
