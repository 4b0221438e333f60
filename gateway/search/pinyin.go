package search

import (
	"strings"
)

// automaton follows every way of reading a text as a word at once. Bit i of its state is set when
// the characters just read spell the word's first i letters.
type automaton struct {
	readings *[1 << 16]uint32
	steps    [1 << soundBits]step // by sound
}

// step holds the states that a sound leads on from, and those in which it completes the word.
type step struct {
	from, completes uint64
	letters         uint8
}

func (a *automaton) allow(s sound, from, to, length int) {
	if to >= length {
		a.steps[s].completes |= 1 << from
		return
	}
	a.steps[s].from |= 1 << from
	a.steps[s].letters = uint8(to - from)
}

func (a *automaton) next(state uint64, char uint16) (next uint64, complete bool) {
	for r := a.readings[char]; r != 0; r >>= soundBits {
		s := &a.steps[r&soundMask]
		next |= (state & s.from) << (s.letters & 63)
		complete = complete || state&s.completes != 0
	}
	return next, complete
}

func (a *automaton) in(t text) bool {
	var state uint64
	var complete bool
	for i := 0; i < t.len() && !complete; i++ {
		state, complete = a.next(state|1, t.at(i))
	}
	return complete
}

func (a *automaton) prefix(t text) (longest int) {
	state := uint64(1)
	for i := 0; i < t.len() && state != 0; i++ {
		var complete bool
		if state, complete = a.next(state, t.at(i)); complete {
			longest = i + 1
		}
	}
	return longest
}

// initials matches one letter to each character: frdj finds 法人登记.
type initials struct {
	automaton
	grams
}

func newInitials(word string) *initials {
	p := sounds()
	m := &initials{automaton: automaton{readings: &p.readings}}
	for i := range len(word) {
		for s := range p.spellings {
			if p.initials[s] == word[i] {
				m.allow(sound(s), i, i+1, len(word))
			}
		}
		if i >= 2 {
			m.grams = append(m.grams, initialGram(word[i-2], word[i-1], word[i]))
		}
		if i >= 1 {
			m.grams = append(m.grams, initialGram(0, word[i-1], word[i]))
		}
	}
	return m
}

// spelled matches whole syllables, however the word divides into them: xian finds 县 and 西安.
// A word that breaks off inside a later syllable, such as shangh, matches all that it could become.
type spelled struct {
	automaton
	pieces []piece  // by where they start
	alive  []uint64 // by piece, while sifting
}

// piece is a sound at one place in the word.
type piece struct {
	sound    sound
	from, to int
	last     bool
	first    grams // what a text needs for the piece to open the word
	after    []link
}

// link is the gram that a text needs for a piece to follow an earlier one.
type link struct {
	piece int
	gram  gram
}

func newPinyin(word string, short bool) *spelled {
	p := sounds()
	m := &spelled{automaton: automaton{readings: &p.readings}}
	ends := p.syllableEnds(word)
	for from := range len(word) {
		mayBreakOff := ends>>len(word) == 0 && ends>>from&1 != 0
		for s, spelling := range p.spellings {
			fits := strings.HasPrefix(word[from:], spelling) || mayBreakOff && strings.HasPrefix(spelling, word[from:])
			if fits && spelling != "" && (short || spelling != word) {
				m.add(piece{sound: sound(s), from: from, to: from + len(spelling)}, len(word), short)
			}
		}
	}
	m.alive = make([]uint64, len(m.pieces))
	return m
}

func (m *spelled) add(p piece, length int, short bool) {
	m.allow(p.sound, p.from, p.to, length)
	p.last = p.to >= length
	if short {
		p.first = grams{soundGram(p.sound)}
	}
	for i, earlier := range m.pieces {
		if earlier.to == p.from {
			p.after = append(p.after, link{i, pairGram(earlier.sound, p.sound)})
		}
	}
	m.pieces = append(m.pieces, p)
}

// sift keeps the texts that have every pair of sounds along some division of the word.
func (m *spelled) sift(b *block, maybe uint64) (kept uint64) {
	reach := 0
	for i := range m.pieces {
		p := &m.pieces[i]
		if p.from > reach {
			break
		}
		var alive uint64
		if p.from == 0 {
			alive = p.first.sift(b, maybe)
		}
		for _, l := range p.after {
			if earlier := m.alive[l.piece]; earlier != 0 {
				alive |= earlier & *b.row(l.gram)
			}
		}
		if m.alive[i] = alive; alive != 0 {
			reach = max(reach, p.to)
		}
		if p.last {
			kept |= alive
		}
	}
	return kept
}
