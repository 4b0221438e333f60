package search

import (
	"math"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/recent"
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
	work := func(s *segment, live *docSet, own *top) answer {
		visible := s.labelled(label{Audience: true}, audience)
		visible.and(live)
		l.offer(s, &visible, own)
		return answer{}
	}
	var matches []Match
	for _, h := range x.ask(recent.Ask("similar", name, items, audience, limit), limit, work).hits {
		matches = append(matches, Match{h.id, float64(h.rank) / scoreSteps})
	}
	return matches
}

// likeness counts what each document of a segment shares with a name and its items.
type likeness struct {
	pairs, items []*literal
	// likelyPairs goes by signatures, so it may be too high, but never too low.
	likelyPairs, sharedItems counter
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

// offer reads only the names of those documents that could be among the best.
func (l *likeness) offer(s *segment, docs *docSet, best *top) {
	l.compare(s, docs)
	candidates := l.candidates(docs)
	for doc := range candidates.descending {
		name, items := s.Names.at(doc), l.sharedItems.of(doc)
		rank := func(pairs int) (uint32, bool) {
			score := l.score(pairs, pairsIn(name), items, min(int(s.Items[doc]), comparedItems))
			return uint32(math.Round(score * scoreSteps)), score >= similarEnough
		}
		if most, ok := rank(l.likelyPairs.of(doc)); !ok || best.beyond(most, s.Orders[doc]) {
			continue
		}
		if exact, ok := rank(l.sharedPairs(name)); ok {
			best.offer(exact, s.Orders[doc], &s.IDs[doc])
		}
	}
}

func (l *likeness) compare(s *segment, docs *docSet) {
	l.likelyPairs.reset()
	l.sharedItems.reset()
	for _, pair := range l.pairs {
		likely := *docs
		s.Names.sift(pair, &likely)
		l.likelyPairs.add(likely)
	}
	for _, item := range l.items {
		s.Terms.find(item, nil, func(id int, term text) {
			if s.TermKinds[id] == itemTerm && len(term) == len(item.word) {
				var having docSet
				s.HasTerm.mark(uint16(id), &having)
				l.sharedItems.add(having)
			}
		})
	}
}

// candidates returns the documents that would be similar enough if they had nothing but what they share.
func (l *likeness) candidates(docs *docSet) (all docSet) {
	items := len(l.items) + 1 // the fewest that suffice, which falls as the pairs rise
	for pairs := 0; pairs <= len(l.pairs); pairs++ {
		before := items
		for items > 0 && l.score(pairs, pairs, items-1, items-1) >= similarEnough {
			items--
		}
		if items < before {
			enough := *docs
			l.likelyPairs.atLeast(pairs, &enough)
			l.sharedItems.atLeast(items, &enough)
			all.or(&enough)
		}
	}
	return all
}

func (l *likeness) sharedPairs(name text) (n int) {
	for _, pair := range l.pairs {
		if pair.in(name) {
			n++
		}
	}
	return n
}

// score is that of a document that shares so many of its pairs and of its items.
func (l *likeness) score(sharedPairs, pairs, sharedItems, items int) float64 {
	names := dice(sharedPairs, len(l.pairs), pairs)
	if len(l.items) == 0 {
		return names
	}
	return (names + dice(sharedItems, len(l.items), items)) / 2
}

func dice(shared, a, b int) float64 {
	if shared == 0 {
		return 0
	}
	return 2 * float64(min(shared, b)) / float64(a+b)
}
