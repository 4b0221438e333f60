package search

import (
	"bytes"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/width"
)

// text is folded UTF-16, low byte first. Chinese takes a third less room than in UTF-8, and a
// character's low byte is rare enough for the processor's byte search to skip to it.
type text []byte

func (t text) len() int        { return len(t) / 2 }
func (t text) at(i int) uint16 { return uint16(t[2*i]) | uint16(t[2*i+1])<<8 }

// fold appends s with letter case and width folded. Each character stays one character.
func fold(t text, s string) text {
	for _, r := range s {
		if r < 0x4e00 || r > 0x9fff {
			r = foldRune(r)
		}
		if r > 0xffff {
			high, low := utf16.EncodeRune(r)
			t, r = append(t, byte(high), byte(high>>8)), low
		}
		t = append(t, byte(r), byte(r>>8))
	}
	return t
}

func foldRune(r rune) rune {
	if r > unicode.MaxASCII {
		if folded := width.LookupRune(r).Folded(); folded != 0 {
			r = folded
		}
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// contains reports whether a text holds a word, which is not empty.
func (t text) contains(word text) bool {
	for from, last := 0, len(t)-len(word); from <= last; from++ {
		// Searching past last costs nothing, and spares the slower search of short slices.
		skip := bytes.IndexByte(t[from:], word[0])
		if from += skip; skip < 0 || from > last {
			return false
		}
		if from&1 == 0 && t[from+1] == word[1] && (len(word) == 2 || bytes.Equal(t[from:from+len(word)], word)) {
			return true
		}
	}
	return false
}
