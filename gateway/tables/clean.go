package tables

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// deleteRows is how many rows one statement deletes, which keeps the provider's writers waiting briefly.
const deleteRows = 500

// Stages is true under a convention, whose table holds only what is on its way to the node.
func (puller) Stages(encoded json.RawMessage) bool {
	var settings Settings
	return json.Unmarshal(encoded, &settings) == nil && settings.reports()
}

// clean deletes the rows of old periods that still equal what was collected. The reports stay.
func (v *visit) clean(ctx context.Context) error {
	reports, err := v.pending(ctx, true)
	if err != nil {
		return err
	}
	for _, r := range reports {
		batch, err := v.pull.Spent(ctx, r.period)
		if err == nil && batch != nil && !r.fresh && batch.Reconciliation.GetDeclared() == r.declared { // or it is to be collected again
			err = v.cleanPeriod(ctx, r, batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cleanPeriod reads each row with the server's hash of it, and deletes by that hash. So a row that
// changes after it was compared stays.
func (v *visit) cleanPeriod(ctx context.Context, r report, batch *ledgerpb.Batch) error {
	var before uint64
	maker, width := v.rowMaker(), len(v.columns)
	rows := func(write func(lake.Row) error) error {
		query := "SELECT " + strings.Join(append(v.quoted(v.columns), v.rowHash()), ", ") + v.from() + " WHERE " + r.where
		return v.Query(ctx, query, func(values [][]byte) error {
			before++
			row, problem := maker.row(int64(before), values[:width])
			if problem != nil {
				return nil //nolint:nilerr // a row that cannot be compared stays
			}
			row.Values = append(slices.Clip(row.Values), lake.Texts(v.literal(string(values[width])), v.keyLiteral(values))...)
			return write(row)
		})
	}
	var hashes, keys []string
	flush := func() error {
		if len(hashes) == 0 {
			return nil
		}
		where := r.where + " AND " + v.rowHash() + " IN (" + strings.Join(hashes, ", ") + ")"
		if v.resumable() {
			where += " AND (" + strings.Join(v.keyNames(), ", ") + ") IN (" + strings.Join(keys, ", ") + ")"
		}
		if hashes, keys = hashes[:0], keys[:0]; ctx.Err() != nil {
			return ctx.Err()
		} else if err := v.pull.Cleaning(ctx, r.period, false); err != nil {
			return err
		}
		return v.Exec(ctx, "DELETE"+v.from()+" WHERE "+where)
	}
	err := v.pull.Collected(ctx, batch, rows, func(row *lake.Row) error {
		if hashes, keys = append(hashes, row.Values[v.items].Text), append(keys, row.Values[v.items+1].Text); len(hashes) < deleteRows {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	} else if err := flush(); err != nil {
		return err
	}
	left, err := v.count(ctx, r.where)
	if err != nil {
		return err
	}
	if v.pull.Cleaned(before-min(left, before), left); left > 0 {
		return nil
	}
	return v.pull.Cleaning(ctx, r.period, true)
}

func (l *layout) keyNames() (names []string) {
	for _, i := range l.key {
		names = append(names, l.Quote(l.columns[i].Name))
	}
	return names
}

// keyLiteral writes a row's key for a statement, if its text says exactly which row that is.
func (l *layout) keyLiteral(values [][]byte) string {
	if !l.resumable() {
		return ""
	}
	var parts []string
	for _, i := range l.key {
		parts = append(parts, l.exactly(l.columns[i], values[i]))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
