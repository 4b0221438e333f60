package search

import (
	"math/bits"
	"runtime"
)

// A gram is the hash of something small that a text contains. Pairs are taken by sound, so that one
// signature serves both Chinese and pinyin.
type gram uint32

func hashGram(kind, value uint32) gram {
	h := (kind<<24 | value) * 0x9e3779b1
	return gram((h ^ h>>15) * 0x85ebca6b)
}

func charGram(c uint16) gram         { return hashGram(1, uint32(c)) }
func soundGram(s sound) gram         { return hashGram(2, s) }
func pairGram(a, b sound) gram       { return hashGram(3, a<<soundBits|b) }
func initialGram(a, b, c uint8) gram { return hashGram(4, uint32(a)<<16|uint32(b)<<8|uint32(c)) }

// layout says what a column's signatures hold.
type layout struct {
	rows  uint32 // bits in a signature, a power of two
	short bool   // the texts are also found by initials and by a single syllable
}

// These sizes leave about a fifth of the bits set for texts of the usual length.
var (
	nameLayout     = layout{512, true}
	termLayout     = layout{256, true}
	abstractLayout = layout{1024, false}
)

// block holds the signatures of 64 texts: bit i of a row is set if text i has a gram of that row.
type block struct {
	words        []uint64
	rows, stride uint32
}

func (b *block) row(g gram) *uint64 { return &b.words[uint64(g)*uint64(b.rows)>>32*uint64(b.stride)] }

// column is a list of texts with their signatures.
type column struct {
	Texts lists[byte]

	layout
	blocks []block
}

func (c *column) at(i int) text { return c.Texts.at(i) }

func (c *column) add(t text) {
	c.Texts.add(t)
	c.sign(c.Texts.len() - 1)
}

// sign sets the signature of the first text that lacks one.
func (c *column) sign(i int) {
	if i%64 == 0 {
		c.blocks = append(c.blocks, block{make([]uint64, c.rows), c.rows, 1})
	}
	p, t, b, bit := sounds(), c.at(i), &c.blocks[i/64], uint64(1)<<(i%64)
	var second, first uint32 // the readings of the two characters before this one
	for j := range t.len() {
		char := t.at(j)
		*b.row(charGram(char)) |= bit
		readings := p.readings[char]
		for z := readings; z != 0; z >>= soundBits {
			for y := second; y != 0; y >>= soundBits {
				*b.row(pairGram(y&soundMask, z&soundMask)) |= bit
			}
		}
		if c.short {
			b.signShort(p, bit, first, second, readings)
		}
		first, second = second, readings
	}
}

func (b *block) signShort(p *phonetics, bit uint64, first, second, third uint32) {
	for z := third; z != 0; z >>= soundBits {
		*b.row(soundGram(z & soundMask)) |= bit
		for y := second; y != 0; y >>= soundBits {
			middle, last := p.initials[y&soundMask], p.initials[z&soundMask]
			*b.row(initialGram(0, middle, last)) |= bit
			for x := first; x != 0; x >>= soundBits {
				*b.row(initialGram(p.initials[x&soundMask], middle, last)) |= bit
			}
		}
	}
}

// seal interleaves the blocks. Signing writes many rows of one block, but a search reads a few rows
// of every block, and now finds each row in one stretch of memory.
func (c *column) seal() {
	c.Texts.trim()
	stride := len(c.blocks)
	words := make([]uint64, int(c.rows)*stride)
	for n, b := range c.blocks {
		for row, word := range b.words {
			words[row*stride+n] = word
		}
		c.blocks[n] = block{words[n:], c.rows, uint32(stride)}
	}
}

// sift narrows docs to those whose signatures allow a pattern, without reading their texts.
func (c *column) sift(p pattern, docs *docSet) {
	for n := range c.blocks {
		docs[n] = p.sift(&c.blocks[n], docs[n])
	}
}

// find reports each text that a pattern matches, among the given documents or, with nil, among all.
func (c *column) find(p pattern, among *docSet, found func(i int, t text)) {
	for n := range c.blocks {
		maybe := ^uint64(0) >> max(0, 64*(n+1)-c.Texts.len())
		if among != nil {
			maybe &= among[n]
		}
		if maybe == 0 {
			continue
		}
		maybe = p.sift(&c.blocks[n], maybe)
		for c.fetch(n, maybe); maybe != 0; maybe &= maybe - 1 {
			i := n<<6 | bits.TrailingZeros64(maybe)
			if t := c.at(i); p.in(t) {
				found(i, t)
			}
		}
	}
}

// fetch reads both ends of some of a block's texts. A broad search mostly waits for memory, and
// these reads, unlike the comparisons, all wait at once.
func (c *column) fetch(block int, texts uint64) {
	var sum byte
	for ; texts != 0; texts &= texts - 1 {
		if t := c.at(block<<6 | bits.TrailingZeros64(texts)); len(t) > 0 {
			sum += t[0] + t[len(t)-1]
		}
	}
	runtime.KeepAlive(sum)
}
