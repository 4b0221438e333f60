package lake

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// telling is the length from which a value identifies someone in whichever column it stands.
const telling = 8

// Subjects are values that name people whose rows are erased. They are held as keyed hashes.
type Subjects struct {
	secret []byte
	byItem map[string]map[[16]byte]bool
}

// NewSubjects starts with none.
func NewSubjects(secret []byte) *Subjects {
	return &Subjects{secret, map[string]map[[16]byte]bool{}}
}

// hash ignores spaces around a value, the width of its digits, and the case of a citizen id's last letter.
func (s *Subjects) hash(text string) [16]byte {
	if text = tidy(text); len(text) == 18 && text[17] == 'x' {
		text = text[:17] + "X"
	}
	var room [128]byte
	sum := sha256.Sum256(append(append(room[:0], s.secret...), text...))
	return [16]byte(sum[:])
}

// Mark gives the hash of a value of a column, for Add.
func (s *Subjects) Mark(column Column, text string) string {
	text, _ = column.Standard(text)
	sum := s.hash(text)
	return hex.EncodeToString(sum[:])
}

// Add names the rows that have a marked value in an item.
func (s *Subjects) Add(item, mark string) {
	if s.byItem[item] == nil {
		s.byItem[item] = map[[16]byte]bool{}
	}
	var sum [16]byte
	_, _ = hex.Decode(sum[:], []byte(mark[:min(len(mark), 2*len(sum))])) // anything else matches no value
	s.byItem[item][sum] = true
}

// In returns the test for rows of a structure, or nil if there are no subjects. Where the item cannot
// be trusted to hold the value, as in a row that was set aside, a long value counts in any column.
func (s *Subjects) In(columns Columns) func(*Row) bool {
	if s == nil || len(s.byItem) == 0 {
		return nil
	}
	places := map[string]int{}
	for item := range s.byItem {
		places[item] = slices.IndexFunc(columns, func(c Column) bool { return c.Name == item })
	}
	return func(row *Row) bool {
		for item, marks := range s.byItem {
			at := places[item]
			if at >= 0 && !row.Values[at].Null {
				if text, _ := columns[at].Standard(row.Values[at].Text); marks[s.hash(text)] {
					return true
				}
			}
			if (at < 0 || row.Note != "") && slices.ContainsFunc(row.Values, func(v Value) bool {
				return len(strings.TrimSpace(v.Text)) >= telling && marks[s.hash(v.Text)]
			}) {
				return true
			}
		}
		return false
	}
}

// place is where a row stands among an entry's batches.
type place struct {
	batch    uint64
	position int64
}

// matchedRow is a row of a subject.
type matchedRow struct {
	place
	order int64
}

// outdates reports whether the row keeps another of its key from being current.
func (m matchedRow) outdates(row *Row, at place, replacedAt uint64) bool {
	if at.batch < m.batch || at.batch == m.batch && at.position < m.position {
		return m.order == 0 || row.Order <= m.order
	}
	return replacedAt <= m.batch && row.Order != 0 && row.Order < m.order
}

// Find gives, by batch, the positions of the subjects' rows in some batches, oldest first. It adds
// the rows that those have outdated, which would otherwise become current again.
func (l *Lake) Find(ctx context.Context, records []*ledgerpb.Batch, subjects *Subjects) (map[uint64][]uint64, error) {
	found, matched := map[uint64][]uint64{}, map[string][]matchedRow{}
	var key []byte
	err := l.eachKept(ctx, records, func(record *ledgerpb.Batch, b *Batch) error {
		named := subjects.In(b.Columns)
		return b.scanRows(ctx, Raw, false, func(row *Row) error {
			if row.Op == Erased || !named(row) {
				return nil
			}
			found[record.Number] = append(found[record.Number], uint64(row.Position))
			if row.Note == "" && rules.Sound(record) && b.Columns.Keyed() {
				key = b.Columns.AppendKey(append(key[:0], byte(record.Epoch)), row.Values)
				matched[string(key)] = append(matched[string(key)], matchedRow{place{record.Number, row.Position}, row.Order})
			}
			return nil
		})
	})
	if err != nil || len(matched) == 0 {
		return found, err
	}
	var replacedAt uint64
	return found, l.eachKept(ctx, records, func(record *ledgerpb.Batch, b *Batch) error {
		if record.Mode == Replace && record.Compaction == nil && rules.Sound(record) {
			replacedAt = record.Number
		}
		positions := found[record.Number]
		err := b.scanRows(ctx, Accepted, true, func(row *Row) error {
			key = b.Columns.AppendKey(append(key[:0], byte(record.Epoch)), row.Values)
			at := place{record.Number, row.Position}
			if slices.ContainsFunc(matched[string(key)], func(m matchedRow) bool { return m.outdates(row, at, replacedAt) }) {
				positions = append(positions, uint64(row.Position))
			}
			return nil
		})
		if slices.Sort(positions); len(positions) > 0 {
			found[record.Number] = slices.Compact(positions)
		}
		return err
	})
}

func (l *Lake) eachKept(ctx context.Context, records []*ledgerpb.Batch, visit func(*ledgerpb.Batch, *Batch) error) error {
	for _, record := range records {
		if record.DiscardedAt != 0 {
			continue
		}
		b, err := l.Batch(ctx, record)
		if err == nil {
			err = visit(record, b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
