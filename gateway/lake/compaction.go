package lake

import (
	"context"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// VerifyCompaction checks that a batch holds just the rows and tombstones that others leave behind.
func (l *Lake) VerifyCompaction(ctx context.Context, compacted *ledgerpb.Batch, others []*ledgerpb.Batch) error {
	var roots [2]string
	for i, records := range [][]*ledgerpb.Batch{others, {compacted}} {
		state, err := l.State(ctx, records)
		if err != nil {
			return err
		}
		var tree Tree
		for row, err := range state.RowsAndTombstones(ctx) {
			if err != nil {
				return err
			}
			tree.Add(&Row{Values: row.Values, Op: row.Op, Order: row.Order})
		}
		roots[i] = tree.Root()
	}
	if roots[0] != roots[1] {
		return damaged("batches/"+compacted.GetLakeId(), "its rows are not those of the batches that it compacts", "其数据行与所合并的批次不符")
	}
	return nil
}
