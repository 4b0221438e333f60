package tabular

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// Record types of Excel 97-2003 workbooks, from [MS-XLS] 2.3.
const (
	recordFormula    = 0x0006
	recordEOF        = 0x000A
	recordDate1904   = 0x0022
	recordFilePass   = 0x002F
	recordContinue   = 0x003C
	recordBoundSheet = 0x0085
	recordMulRK      = 0x00BD
	recordRString    = 0x00D6
	recordXF         = 0x00E0
	recordMergeCells = 0x00E5
	recordSST        = 0x00FC
	recordLabelSST   = 0x00FD
	recordNumber     = 0x0203
	recordLabel      = 0x0204
	recordBoolErr    = 0x0205
	recordString     = 0x0207
	recordRK         = 0x027E
	recordFormat     = 0x041E
	recordBOF        = 0x0809
)

// biffReader walks the records of a workbook stream. A read beyond a record's end gives zeros and
// sets damaged, so that callers check once.
type biffReader struct {
	stream  []byte // after the present record
	kind    int
	body    []byte // the unread part of the present record
	damaged bool
}

// next moves to the next record. A stream must end with an EOF record, so its end is damage.
func (r *biffReader) next() bool {
	if r.damaged = r.damaged || len(r.stream) < 4; r.damaged {
		return false
	}
	end := 4 + int(binary.LittleEndian.Uint16(r.stream[2:]))
	if r.damaged = end > len(r.stream); r.damaged {
		return false
	}
	r.kind, r.body, r.stream = int(binary.LittleEndian.Uint16(r.stream)), r.stream[4:end], r.stream[end:]
	return true
}

// more reports whether the record has bytes left, moving on to its continuation if need be.
func (r *biffReader) more() bool {
	for len(r.body) == 0 && len(r.stream) >= 2 && binary.LittleEndian.Uint16(r.stream) == recordContinue && r.next() {
	}
	return len(r.body) > 0 && !r.damaged
}

func (r *biffReader) skip(n int) {
	for n > 0 && r.more() {
		step := min(n, len(r.body))
		r.body, n = r.body[step:], n-step
	}
	r.damaged = r.damaged || n > 0
}

// bits reads a little-endian number of up to eight bytes.
func (r *biffReader) bits(size int) uint64 {
	if !r.more() || len(r.body) < size {
		r.damaged = true
		return 0
	}
	var padded [8]byte
	copy(padded[:], r.body[:size])
	r.body = r.body[size:]
	return binary.LittleEndian.Uint64(padded[:])
}

func (r *biffReader) int(size int) int { return int(r.bits(size) & math.MaxInt32) }

// text reads a string whose length takes that many bytes. Its characters take one byte or two, and
// each continuation record says anew which.
func (r *biffReader) text(lengthSize int) string {
	length, flags := r.int(lengthSize), r.int(1)
	trailer := 0
	if flags&8 != 0 {
		trailer += 4 * r.int(2) // formatting runs
	}
	if flags&4 != 0 {
		trailer += r.int(4) // phonetic hints
	}
	var units []uint16
	for len(units) < length && !r.damaged {
		if len(r.body) == 0 {
			flags = r.int(1)
		}
		units = append(units, uint16(r.bits(1+flags&1)&math.MaxUint16))
	}
	r.skip(trailer)
	characters := utf16.Decode(units)
	// Half a surrogate pair would become a U+FFFD that the file never held.
	if slices.Contains(characters, utf8.RuneError) && !slices.Contains(units, utf8.RuneError) {
		r.damaged = true
	}
	return string(characters)
}

// rk reads the 30-bit form of a number.
func (r *biffReader) rk() float64 {
	bits := r.bits(4)
	number := math.Float64frombits(bits &^ 3 << 32)
	if bits&2 != 0 {
		number = float64(int32(bits) >> 2)
	}
	if bits&1 != 0 {
		number /= 100
	}
	return number
}
