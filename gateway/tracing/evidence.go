package tracing

import (
	"hash/fnv"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/watermark"
)

// Limits on what is kept of a file, whatever its size.
const (
	maxMarks    = 1000
	sampleSize  = 4096     // different values of a column
	sampleBytes = 64 << 20 // of all columns together
	maxValue    = 4 << 10
	perValue    = 48 // bytes that keeping one takes, besides its own
)

// evidence is what a file has that could be a mark.
type evidence struct {
	rows    int
	marks   map[watermark.Mark]int // how often each was seen
	last    watermark.Mark
	columns []*sample
	bytes   int
	// cut says that something was left out for want of room.
	cut bool
}

// sample has a column's different values or, if they are too many, those whose hash starts with enough
// zeros. So it is drawn from the whole file, and is the same in any order of the rows.
type sample struct {
	name   string
	zeros  int
	values map[string]int // each one's zeros
}

func (e *evidence) addColumn(name string) *sample {
	e.columns = append(e.columns, &sample{name: name, values: map[string]int{}})
	return e.columns[len(e.columns)-1]
}

func (e *evidence) addMarks(text string) {
	for _, mark := range watermark.Find(text) {
		if e.marks[mark] > 0 || len(e.marks) < maxMarks {
			e.marks[mark]++
			e.last = mark
		} else {
			e.cut = true
		}
	}
}

func (e *evidence) addCell(s *sample, text string) {
	switch {
	case text == "":
		return
	case text == string(e.last): // as in nearly every row of a marked file
		e.marks[e.last]++
		return
	}
	e.addMarks(text)
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // never fails
	// The hash's low bits follow the text's too closely; a multiplication stirs all into the top ones.
	zeros := bits.LeadingZeros64(hash.Sum64() * 0x9e3779b97f4a7c15)
	if zeros < s.zeros || len(text) > maxValue {
		return
	} else if _, kept := s.values[text]; kept {
		return
	}
	s.values[strings.Clone(text)], e.bytes = zeros, e.bytes+len(text)+perValue
	if len(s.values) > sampleSize {
		e.thin(s)
	}
	for e.bytes > sampleBytes {
		for _, each := range e.columns {
			e.thin(each)
		}
	}
}

// thin drops about half of a sample.
func (e *evidence) thin(s *sample) {
	s.zeros++
	for text, zeros := range s.values {
		if zeros < s.zeros {
			delete(s.values, text)
			e.bytes -= len(text) + perValue
		}
	}
}

func (s *sample) texts() []string { return slices.Collect(maps.Keys(s.values)) }
