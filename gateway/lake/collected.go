package lake

import (
	"context"

	"github.com/bits-and-blooms/bitset"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Collected gives those rows in a copy of a source that some batches have accepted, letter for
// letter and with the same operation and order. Only the copy's first so many values count. Of rows
// that are alike in all this, it gives one.
func (l *Lake) Collected(ctx context.Context, records []*ledgerpb.Batch, source *Batch, values int, use func(*Row) error) error {
	var collected bitset.BitSet
	rows := l.newKeySet(Columns{{Type: Binary, Key: true}})
	defer rows.close()
	rows.comparison = &comparison{judge: func(held, copied *keyedRow) {
		if held != nil && copied != nil {
			collected.Set(uint(copied.ordinal))
		}
	}}
	own, whole := []*ledgerpb.Batch{source.Record()}, Row{Values: make([]Value, 1)}
	var encoded []byte
	for side, records := range [][]*ledgerpb.Batch{records, own} {
		rows.comparison.side = byte(side)
		err := l.scanAll(ctx, records, Accepted, false, func(row *Row, ordinal uint64) error {
			encoded = (&Row{Op: row.Op, Order: row.Order, Values: row.Values[:min(values, len(row.Values))]}).AppendEncoding(encoded[:0])
			whole.Values[0].Text = string(encoded)
			return rows.add(&whole, ordinal)
		})
		if err != nil {
			return err
		}
	}
	if err := rows.resolve(ctx, func(_, _ *keyedRow) {}); err != nil {
		return err
	}
	return l.pick(ctx, own, &collected, use)
}
