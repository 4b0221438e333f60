package index

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Place is where on this chain a record was written.
type Place struct {
	Block       uint64 `json:"block"`
	Index       int    `json:"index"` // of the transaction in the block
	Transaction string `json:"transaction"`
}

// Item is one revision of a record. The zero Item stands for a key with no record; the getters of
// its nil Record return zero values.
type Item struct {
	*ledgerpb.Record
	Key   string
	Place Place
	value []byte
	past  bool // imported, and replaced on the earlier chain
}

// Found reports whether there is a record.
func (i Item) Found() bool { return i.Record != nil }

// Hash is the digest by which later records link to this one.
func (i Item) Hash() []byte { return i.Digest(i.value) }

// Time is when the record was written.
func (i Item) Time() time.Time { return time.UnixMilli(i.GetStamp().GetTime()).UTC() }

// Recorded is Time, but passes over a batch's revisions that only changed its files.
func (i Item) Recorded() time.Time {
	return time.UnixMilli(cmp.Or(i.GetBatch().GetRecordedAt(), i.GetStamp().GetTime())).UTC()
}

const positionSize = 12

// position is the place in a form that sorts.
func position(block uint64, index int) string {
	return string(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, block), uint32(index)))
}

func (i Item) position() string { return position(i.Place.Block, i.Place.Index) }

func (i Item) encode() []byte {
	out := make([]byte, 0, positionSize+binary.MaxVarintLen16+len(i.Place.Transaction)+len(i.value))
	out = binary.AppendUvarint(append(out, i.position()...), uint64(len(i.Place.Transaction)))
	return append(append(out, i.Place.Transaction...), i.value...)
}

// decode keeps encoded, which the caller must not change afterwards.
func decode(key string, encoded []byte) (Item, error) {
	if encoded == nil {
		return Item{}, nil
	}
	length, n := binary.Uvarint(encoded[min(positionSize, len(encoded)):])
	if n <= 0 || length > uint64(len(encoded)-positionSize-n) {
		return Item{}, fmt.Errorf("index: %s: %w", key, errors.New("the value is cut short"))
	}
	rest := encoded[positionSize+n:]
	item := Item{Key: key, value: rest[length:], Place: Place{
		Block:       binary.BigEndian.Uint64(encoded),
		Index:       int(binary.BigEndian.Uint32(encoded[8:])),
		Transaction: string(rest[:length]),
	}}
	var err error
	if item.Record, err = ledgerpb.Decode(item.value); err != nil {
		return Item{}, fmt.Errorf("index: %s: %w", key, err)
	}
	return item, nil
}

func read(from pebble.Reader, key, at string) (Item, error) {
	encoded, err := get(from, at)
	if err != nil {
		return Item{}, err
	}
	return decode(key, encoded)
}

func historyKey(key string, revision uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(historyKeys+key+"\x00"), revision))
}
