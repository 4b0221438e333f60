package lake

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strings"
)

// NULMark stands for U+0000 in text where that cannot be stored, as in PostgreSQL.
const NULMark = "\u2400"

const holdingPrefix = "sum-sha256:"

// Holding is a digest of rows in no order: the sum, modulo 2^256, of a keyed hash of each. So it
// can follow a table through its changes, and be worked out again from the table alone.
type Holding struct {
	Rows uint64

	columns Columns
	sum     [4]uint64 // the least significant first
	scratch []byte    // starts with the key
}

// NewHolding starts with no rows.
func NewHolding(key [32]byte, columns Columns) *Holding {
	return &Holding{columns: columns, scratch: key[:]}
}

// Resume starts from an earlier holding instead.
func (h *Holding) Resume(digest string, rows uint64) error {
	sum, err := parseDigest(strings.TrimPrefix(digest, "sum-"))
	for i := range h.sum {
		h.sum[i] = binary.BigEndian.Uint64(sum[24-8*i:])
	}
	h.Rows = rows
	return err
}

// Add counts a row, whose values are in their standard spelling.
func (h *Holding) Add(values []Value) { h.fold(values, bits.Add64); h.Rows++ }

// Remove undoes Add.
func (h *Holding) Remove(values []Value) { h.fold(values, bits.Sub64); h.Rows-- }

func (h *Holding) fold(values []Value, with func(x, y, carry uint64) (uint64, uint64)) {
	b := h.scratch[:32]
	for i, value := range values {
		if h.columns[i].Type == Text && strings.IndexByte(value.Text, 0) >= 0 {
			value.Text = strings.ReplaceAll(value.Text, "\x00", NULMark)
		}
		b = value.appendEncoding(b)
	}
	h.scratch = b
	hash, carry := sha256.Sum256(b), uint64(0)
	for i := range h.sum {
		h.sum[i], carry = with(h.sum[i], binary.BigEndian.Uint64(hash[24-8*i:]), carry)
	}
}

// Digest gives the sum in the form that names its algorithm.
func (h *Holding) Digest() string {
	var sum []byte
	for i := range h.sum {
		sum = binary.BigEndian.AppendUint64(sum, h.sum[3-i])
	}
	return holdingPrefix + hex.EncodeToString(sum)
}
