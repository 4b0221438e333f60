package lake

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

// keyedRow is all that is needed of a row to tell whether another with its key is newer.
type keyedRow struct {
	key     [16]byte // the start of the key's SHA-256
	order   int64
	ordinal uint64 // the row's place among all that were added
	deleted bool
	content uint64 // only in a comparison
}

const (
	keyedRowSize = 32
	contentSize  = 8
	partitions   = 256
)

// keySet finds the rows that share a key, however many rows there are. It deals them into
// partitions by the key's hash, spills those to an encrypted file when they grow, and in the end
// looks at one partition at a time.
type keySet struct {
	lake       *Lake
	columns    Columns
	scratch    []byte
	held       [partitions][]byte
	count      int
	comparison *comparison // nil unless two sets of rows are being compared

	file      *os.File
	encrypter io.WriteCloser
	spills    [][partitions + 1]int64 // where each partition starts in each spill
	written   int64
}

func (l *Lake) newKeySet(columns Columns) *keySet { return &keySet{lake: l, columns: columns} }

// add takes the rows in the order of their arrival.
func (s *keySet) add(row *Row, ordinal uint64) error {
	s.scratch = s.columns.AppendKey(s.scratch[:0], row.Values)
	sum := sha256.Sum256(s.scratch)
	ordinal <<= 1
	if row.Op == Delete {
		ordinal |= 1
	}
	part := &s.held[sum[len(sum)-1]]
	if cap(*part)-len(*part) < keyedRowSize {
		*part = slices.Grow(*part, len(*part)) // append alone grows large slices in small steps
	}
	if s.comparison != nil {
		sum[0] = sum[0]&^1 | s.comparison.side
	}
	*part = append(*part, sum[:16]...)
	*part = binary.LittleEndian.AppendUint64(*part, uint64(row.Order))
	*part = binary.LittleEndian.AppendUint64(*part, ordinal)
	if s.comparison != nil {
		*part = s.appendContent(*part, row)
	}
	if s.count++; s.count < s.lake.limits.keysInMemory {
		return nil
	}
	return s.spill()
}

func decodeKeyedRow(b []byte) keyedRow {
	order, ordinal := binary.LittleEndian.Uint64(b[16:]), binary.LittleEndian.Uint64(b[24:])
	row := keyedRow{key: [16]byte(b), order: int64(order), ordinal: ordinal >> 1, deleted: ordinal&1 == 1}
	if len(b) > keyedRowSize {
		row.content = binary.LittleEndian.Uint64(b[keyedRowSize:])
	}
	return row
}

func (s *keySet) spill() (err error) {
	if s.file == nil {
		if err := durable.MkdirAll(s.lake.scratch); err != nil {
			return err
		}
		if s.file, err = os.CreateTemp(s.lake.scratch, ".keys-*"); err != nil {
			return err
		}
		// Without a name, the file cannot outlive a crash.
		_ = os.Remove(s.file.Name())
		s.encrypter = s.lake.ring.Encrypt(s.file)
	}
	var starts [partitions + 1]int64
	for p, part := range s.held {
		if _, err := s.encrypter.Write(part); err != nil {
			return err
		}
		starts[p], s.written, s.held[p] = s.written, s.written+int64(len(part)), part[:0]
	}
	starts[partitions] = s.written
	s.spills, s.count = append(s.spills, starts), 0
	return nil
}

// resolve calls meet for each row whose key has come before, with the newest of those earlier rows.
// It ends the set's use.
func (s *keySet) resolve(ctx context.Context, meet func(standing, arriving *keyedRow)) error {
	spilled, err := s.openSpills()
	if err != nil {
		return err
	}
	newest := map[[16]byte]keyedRow{}
	var standing, arriving keyedRow
	size := keyedRowSize
	if s.comparison != nil {
		size += contentSize
	}
	fold := func(records []byte) {
		for record := range slices.Chunk(records, size) {
			var met bool
			arriving = decodeKeyedRow(record)
			if standing, met = newest[arriving.key]; met {
				meet(&standing, &arriving)
				if !arriving.replaces(&standing) {
					continue
				}
				// A row without an order must not let an older one in after it.
				arriving.order = cmp.Or(arriving.order, standing.order)
			}
			newest[arriving.key] = arriving
		}
	}
	var records []byte
	for p := range s.held {
		clear(newest)
		for _, starts := range s.spills {
			size := int(starts[p+1] - starts[p])
			records = slices.Grow(records[:0], size)[:size]
			if n, err := spilled.ReadAt(records, starts[p]); n < size {
				return err
			}
			fold(records)
		}
		fold(s.held[p])
		if s.comparison != nil {
			s.comparison.pair(newest)
		}
		s.held[p] = nil
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// replaces reports whether r, which arrived later, is also the newer in the source's order.
func (r *keyedRow) replaces(standing *keyedRow) bool {
	return r.order == 0 || standing.order == 0 || r.order >= standing.order
}

func (s *keySet) openSpills() (io.ReaderAt, error) {
	if s.file == nil {
		return bytes.NewReader(nil), nil
	}
	if err := s.encrypter.Close(); err != nil {
		return nil, err
	}
	size, err := s.file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return s.lake.ring.Decrypt(s.file, size)
}

func (s *keySet) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}
