package trail

import (
	"context"
	"database/sql"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// MinYears is how long every line is kept: the term for records of use in article 29 of Order 809,
// which also covers the six months for records of sign-ins and administration.
const MinYears = 3

// ErrExpired answers a request for lines that were deleted at the end of their term.
var ErrExpired = fault.Define(fault.NotFound, "log.expired",
	"the lines under the anchor %s were deleted at the end of their retention period", "锚定记录 %s 下的日志已过保存期限并被清理")

// Lapsed reports whether a node may have deleted an anchor's lines by now. The term runs from the
// anchor's own writing, so a node gains nothing by misdating lines.
func Lapsed(anchored *ledgerpb.Record, now time.Time) bool {
	return time.UnixMilli(anchored.GetStamp().GetTime()).AddDate(MinYears, 0, 0).Before(now)
}

// Open returns the batch that holds the lines under an anchor's record.
func Open(ctx context.Context, l *lake.Lake, anchored *ledgerpb.Record) (*lake.Batch, error) {
	batch, err := l.Batch(ctx, Batch(anchored.GetAnchor()))
	if lake.ErrDamaged.Is(err) && Lapsed(anchored, time.Now()) {
		err = ErrExpired.New(anchored.GetAnchor().Id)
	}
	return batch, err
}

// Expire deletes the anchored lines of every log that are older than so many years, and never fewer
// than MinYears. It returns the number of parts. The anchors stay, so proofs taken earlier still hold.
func Expire(ctx context.Context, p *platform.Platform, years int, now time.Time) (int, error) {
	before := now.AddDate(-max(years, MinYears), 0, -1).UnixMilli()
	ids, err := store.All(ctx, p.DB, store.Value[string], "SELECT id FROM log_parts WHERE first_at < $1 AND record IS NULL", before)
	if err != nil {
		return 0, err
	}
	done := 0
	for _, id := range ids {
		item, err := p.Index.Get(ledgerpb.AnchorKey(id))
		if err != nil {
			return done, err
		} else if !item.Found() || !Lapsed(item.Record, now) { // the ledger's date counts, not the database's
			continue
		}
		if err := p.Lake.Remove(ctx, Batch(item.GetAnchor()).LakeId); err != nil {
			return done, err
		}
		err = store.Tx(ctx, p.DB, func(tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, "DELETE FROM log_sums WHERE part = $1", id); err != nil {
				return err
			}
			_, err := tx.ExecContext(ctx, "DELETE FROM log_parts WHERE id = $1", id)
			return err
		})
		if err != nil {
			return done, err
		}
		done++
	}
	return done, nil
}

// Listed reports whether the database leads a search to just the lines that a part has. Otherwise a
// line could be hidden from searches while its file stayed whole.
func Listed(ctx context.Context, db store.Querier, batch *lake.Batch, anchor *ledgerpb.Anchor) (bool, error) {
	held := part{anchor: new(ledgerpb.Anchor), sums: map[string]*Sum{}}
	for row, err := range batch.Rows(ctx, lake.Raw) {
		if err != nil {
			return false, err
		}
		held.count(lineOf(row, nil))
	}
	listed, err := store.All(ctx, db, func(row store.Row) (s Sum, err error) {
		err = row.Scan(&s.Subject, &s.Lines, &s.Refused, &s.Amount)
		return s, err
	}, "SELECT subject, lines, refused, amount FROM log_sums WHERE part = $1 AND kind = $2 AND first_at = $3", anchor.Id, anchor.Kind, anchor.FirstAt)
	for _, sum := range listed {
		if want := held.sums[sum.Subject]; want == nil || want.Lines != sum.Lines || want.Refused != sum.Refused || want.Amount != sum.Amount {
			return false, nil
		}
	}
	return len(listed) == len(held.sums), err
}
