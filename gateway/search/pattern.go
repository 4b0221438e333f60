package search

import (
	"bytes"
	"strings"
)

// pattern is one way in which a word can occur in a text. A pattern serves one goroutine.
type pattern interface {
	// sift narrows a set of a block's texts to those that may match.
	sift(b *block, maybe uint64) uint64
	// in reports whether the text matches anywhere.
	in(t text) bool
	// prefix returns how many characters match at the start of the text, or 0.
	prefix(t text) int
}

// word is one word of a query. Its patterns start with the literal one.
type word struct {
	short []pattern // for names, items, keywords and providers
	long  []pattern // for abstracts, where initials or one syllable would match by chance
}

func newWord(s string) word {
	t := fold(nil, s)
	w := word{[]pattern{newLiteral(t, true)}, []pattern{newLiteral(t, false)}}
	if letters, ok := romanized(t); ok {
		w.short = append(w.short, newPinyin(letters, true), newInitials(letters))
		w.long = append(w.long, newPinyin(letters, false))
	}
	return w
}

// romanized returns a word as it would be typed in pinyin, if it can be: 2 to 63 letters and digits,
// not digits alone. The ü is typed v, and the apostrophe of xi'an is left out.
func romanized(t text) (string, bool) {
	var letters []byte
	for i := range t.len() {
		switch c := t.at(i); {
		case c >= 'a' && c <= 'z', c >= '0' && c <= '9':
			letters = append(letters, byte(c))
		case c == 'ü':
			letters = append(letters, 'v')
		case c != '\'':
			return "", false
		}
	}
	word := string(letters)
	return word, len(word) >= 2 && len(word) < 64 && strings.Trim(word, "0123456789") != ""
}

// grams is a filter: a text must have every one.
type grams []gram

func (g grams) sift(b *block, maybe uint64) uint64 {
	for i := 0; i < len(g) && maybe != 0; i++ {
		maybe &= *b.row(g[i])
	}
	return maybe
}

// literal matches a word character by character.
type literal struct {
	grams
	word text
}

func newLiteral(word text, short bool) *literal {
	p, l := sounds(), &literal{word: word}
	var first, second sound
	for i := range word.len() {
		third := p.readings[word.at(i)] & soundMask
		l.grams = append(l.grams, charGram(word.at(i)))
		if second != 0 && third != 0 {
			l.grams = append(l.grams, pairGram(second, third))
			if short {
				l.grams = append(l.grams, initialGram(p.initials[first], p.initials[second], p.initials[third]))
			}
		}
		first, second = second, third
	}
	return l
}

func (l *literal) in(t text) bool { return t.contains(l.word) }

func (l *literal) prefix(t text) int {
	if bytes.HasPrefix(t, l.word) {
		return l.word.len()
	}
	return 0
}
