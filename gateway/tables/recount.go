package tables

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/platform"
)

const (
	maxSpans = 64
	// A span is recounted when it has doubled its age since the last count, and at least this often.
	recountEvery = 24 * time.Hour
	// clockSlack is how far a server's clock may be ahead of the node's without its rows being in the future.
	clockSlack = time.Minute
)

// span is a stretch of closed periods, from where the span before it ends.
type span struct {
	Until string `json:"until,omitempty"`
	// Since is a batch number: no earlier batch has seen the span's rows.
	Since     uint64    `json:"since"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	CountedAt time.Time `json:"counted_at,omitzero"`
	// Rows and Sum are the count of its rows and the sum of their hashes, when the lake was last found
	// to have them all. A count alone would miss one row that came while another left.
	Rows uint64   `json:"rows"`
	Sum  *big.Int `json:"sum,omitempty"` // nil until then
}

// end is where the closed periods end, or "" before the first.
func (c cursor) end() string {
	if len(c.Spans) == 0 {
		return ""
	}
	return c.Spans[len(c.Spans)-1].Until
}

// extended gives the cursor that follows once the periods up to a place are closed.
func (v *visit) extended(until string) (cursor, error) {
	since, err := v.pull.NextBatch()
	return v.cursor.extended(until, since, time.Now()), err
}

func (c cursor) extended(until string, since uint64, now time.Time) cursor {
	if until <= c.end() {
		return c
	}
	spans := append(slices.Clone(c.Spans), span{Until: until, Since: since, ClosedAt: now, CountedAt: now})
	if len(spans) > maxSpans {
		// The two smallest neighbours become one, so a change never has much more than its share read again.
		at := 0
		for i := range len(spans) - 2 {
			if spans[i].Rows+spans[i+1].Rows < spans[at].Rows+spans[at+1].Rows {
				at = i
			}
		}
		spans = slices.Replace(spans, at, at+2, joined(spans[at], spans[at+1]))
	}
	c.Spans = spans
	return c
}

func joined(a, b span) span {
	if b.Since, b.Rows = a.Since, a.Rows+b.Rows; a.Sum != nil && b.Sum != nil {
		b.Sum = new(big.Int).Add(a.Sum, b.Sum)
	} else {
		b.Sum = nil
	}
	return b
}

func (s span) due(now time.Time) bool {
	return s.Sum == nil || now.Sub(s.CountedAt) >= min(s.CountedAt.Sub(s.ClosedAt), recountEvery)
}

// closed selects the rows of closed periods between two places. A batch below the last one is
// closed only if it was collected itself.
func (v *visit) closed(from, until string) string {
	if until == "" {
		return "1 = 0"
	}
	if v.settings.Method != Shandong {
		return v.between(from, until)
	}
	return fmt.Sprintf("(%s AND %s IN (SELECT %s FROM %s WHERE %s AND %s = '%s'))", v.between(from, until),
		v.asText(v.axis()), v.asText(v.reports[reportBatch]), v.reportTable, v.ownReports(), v.reports[reportState], front.Collected)
}

// asText lets two tables' columns be compared, whatever their types and collations.
func (l *layout) asText(column string) string {
	if l.mysql() {
		return "CAST(" + column + " AS BINARY(20))"
	}
	return "CAST(" + column + " AS text)"
}

// recount collects what has appeared in the periods that were closed before some time. The server
// does the counting; only a span whose count or sum has changed is read, and compared with the lake.
func (v *visit) recount(ctx context.Context, closedBefore time.Time) error {
	next, now := v.cursor, time.Now()
	next.Spans = slices.Clone(next.Spans)
	return v.Snapshot(ctx, func() error {
		var changed []string
		since, err := v.pull.NextBatch()
		if err != nil {
			return err
		}
		if next.Future.Rows == 0 {
			next.Future.Since = since
		}
		count := func(s *span, where string) error {
			before := *s
			if s.Rows, s.Sum, err = v.fingerprint(ctx, where); err == nil && s.Rows > 0 && (before.Sum == nil || before.Sum.Cmp(s.Sum) != 0) {
				changed, since = append(changed, where), min(since, s.Since)
			}
			return err
		}
		from := ""
		for i := range next.Spans {
			s := &next.Spans[i]
			if s.ClosedAt.Before(closedBefore) && (s.due(now) || v.pull.Trigger != collection.Scheduled) {
				if s.CountedAt = now; count(s, v.closed(from, s.Until)) != nil {
					return err
				}
			}
			from = s.Until
		}
		if v.settings.Method == Timestamp && count(&next.Future, v.between(platform.Clock(now.Add(clockSlack)), "")) != nil {
			return err
		}
		if v.cursor = next; len(changed) == 0 {
			return v.pull.Save(ctx, next)
		}
		return v.pull.CollectLate(ctx, "recount "+platform.Clock(now), since, v.rows(ctx, "("+strings.Join(changed, " OR ")+")"), next)
	})
}

// rowHash has the server work out a hash, in hexadecimal, of all that is read of a row.
func (l *layout) rowHash() string {
	names := l.quoted(l.columns)
	if l.mysql() {
		// Lengths keep the values apart. MySQL's quote refuses bytes that are not text, and its later versions lack md5.
		for i, name := range names {
			names[i] = fmt.Sprintf("ifnull(length(CAST(%s AS BINARY)), -1), CAST(%[1]s AS BINARY)", name)
		}
		return "left(sha2(concat_ws(',', " + strings.Join(names, ", ") + "), 256), 32)"
	}
	return "md5(CAST(ROW(" + strings.Join(names, ", ") + ") AS text))"
}

func (l *layout) fingerprint(ctx context.Context, where string) (rows uint64, sum *big.Int, err error) {
	hash := "('x' || substr(" + l.rowHash() + ", 1, 15))::bit(60)::bigint"
	if l.mysql() {
		hash = "CAST(conv(substr(" + l.rowHash() + ", 1, 15), 16, 10) AS UNSIGNED)"
	}
	found, err := l.Rows(ctx, "SELECT count(*), coalesce(sum("+hash+"), 0)"+l.from()+" WHERE "+where)
	if err != nil {
		return 0, nil, err
	}
	sum = new(big.Int)
	_, err = fmt.Sscan(strings.Join(found[0], " "), &rows, sum)
	return rows, sum, err
}
