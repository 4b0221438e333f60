package watermark

import (
	"crypto/hmac"
	"crypto/sha256"
	"math"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// invisible follows a text whose bit is set. A program that saves in an encoding without it, such as
// GBK, writes a question mark instead, which therefore counts the same.
const (
	invisible = "\u200b"
	replaced  = "?"
)

// secondsAt is the place of the last digit of a time's seconds, in its standard spelling.
const secondsAt = len("2006-01-02 15:04:05") - 1

// Hidden is a grant's mark in the values of one type. Each value carries one bit, which follows from
// the rest of that value by a keyed hash. So the mark needs no other column, no order and no original
// to be read, and equal values stay equal. It is safe for concurrent use.
type Hidden struct {
	column lake.Column
	key    [sha256.Size]byte
}

// Carries reports whether a column's values have a bit to spare. A key has none: two would become one.
func Carries(c lake.Column) bool {
	return !c.Key && (c.Type == lake.Text || c.Type == lake.Integer || c.Type == lake.Decimal || c.Type == lake.DateTime)
}

// NewHidden takes a column that Carries.
func NewHidden(secret []byte, column lake.Column) Hidden {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("hidden watermark\x00"))
	column.Name = ""
	return Hidden{column, [sha256.Size]byte(mac.Sum(nil))}
}

// bit is the one that a value with this stem carries. Only one bit of the hash ever shows, so it cannot be extended.
func (h Hidden) bit(stem string) byte {
	var room [128]byte
	return sha256.Sum256(append(append(room[:0], h.key[:]...), stem...))[0] & 1
}

// split parts a value into its stem, which is the value with its bit cleared, and that bit. at is the
// place of the digit that has the bit. The stem is empty if the value carries none.
func (h Hidden) split(text string) (stem string, bit byte, at int) {
	if text = strings.TrimSpace(text); h.column.Type == lake.Text {
		if stem = strings.TrimSpace(strings.TrimRight(text, invisible+replaced)); stem != text {
			bit = 1
		}
		return stem, bit, 0
	}
	text, ok := h.column.Standard(text)
	if at = len(text) - 1; h.column.Type == lake.DateTime {
		at = secondsAt
	}
	if !ok || at < 0 || at >= len(text) {
		return "", 0, 0
	}
	stem = withDigit(text, at, 0)
	if strings.Trim(stem, "-0.") == "" { // nothing stays nothing
		return "", 0, 0
	}
	return stem, text[at] & 1, at
}

// withDigit makes a digit even or odd. That never carries over to the next.
func withDigit(text string, at int, bit byte) string {
	if text[at]&1 == bit {
		return text
	}
	return text[:at] + string(text[at]^1) + text[at+1:]
}

// Apply marks a value: half of all numbers move by one in their last place, half of all times by a
// second, and half of all texts get a zero-width space at their end.
func (h Hidden) Apply(value lake.Value) lake.Value {
	stem, bit, at := h.split(value.Text)
	if stem == "" {
		return value
	}
	switch wanted := h.bit(stem); {
	case wanted == bit:
	case h.column.Type != lake.Text:
		value.Text = withDigit(stem, at, wanted)
	case wanted == 1:
		value.Text += invisible
	}
	return value
}

// Reading is what some values say of one mark.
type Reading struct {
	// Values counts the different values that carry a bit, and Agree those that have the mark's.
	Values, Agree int
}

// Read compares values, as any program may have saved them, with the mark. A stem that comes with
// both bits says nothing.
func (h Hidden) Read(texts []string) (r Reading) {
	const both = 0b11
	seen := make(map[string]byte, len(texts))
	for _, text := range texts {
		if stem, bit, _ := h.split(text); stem != "" {
			seen[stem] |= 1 << bit
		}
	}
	for stem, bits := range seen {
		if bits != both {
			if r.Values++; bits == 1<<h.bit(stem) {
				r.Agree++
			}
		}
	}
	return r
}

// Odds bounds the chance that values made without the mark's key agree this well. Each of those agrees
// as a fair coin falls, so this is Chernoff's bound for such coins: 2^-n if all n agree.
func (r Reading) Odds() float64 {
	if 2*r.Agree <= r.Values {
		return 1
	}
	exponent := 0.0
	for _, count := range []int{r.Agree, r.Values - r.Agree} {
		if count > 0 {
			exponent += float64(count) * math.Log(2*float64(count)/float64(r.Values))
		}
	}
	return math.Exp(-exponent)
}
