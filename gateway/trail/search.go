package trail

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Query chooses lines. The log checks no role: its owner gives the subjects that a caller may see.
type Query struct {
	// Subjects are those wanted, or nil for all.
	Subjects []string
	// From and Until are whole minutes; Until is not included. Either may be zero.
	From, Until time.Time
	// Refused leaves out all other lines. Sums ignores it.
	Refused bool
	// Keep, if set, is a further test, for which every line of the period is read. It is given no ID. Sums ignores it.
	Keep func(Line) bool
	// KeepName, if set, stands for all that Keep tests. Lines then remembers how many fit in each part.
	KeepName string
	page.Request
}

// Days turns a first and a last day, by China Standard Time, into a query's bounds. Either may be empty.
func Days(first, last string) (from, until time.Time, err error) {
	var problems fault.List
	day := func(field, text string, later int) time.Time {
		at, err := time.ParseInLocation(time.DateOnly, text, platform.Zone)
		if text == "" {
			return time.Time{}
		} else if err != nil {
			problems.Add(rules.ErrForm.New("2026-01-05").At(field))
		}
		return at.AddDate(0, 0, later)
	}
	from, until = day("from", first, 0), day("to", last, 1)
	return from, until, problems.Err()
}

func (l *Log) where(q Query) (string, []any) {
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	c := store.Where(l.platform.DB)
	c.And("kind = " + c.Arg(l.kind.Name) + " AND first_at >= " + c.Arg(q.From.UnixMilli()) + " AND first_at < " + c.Arg(until))
	if q.Subjects == nil {
		return " FROM log_sums" + c.SQL, c.Args
	}
	// SQLite takes a cross join in the order given, and so looks up each subject instead of reading the whole period.
	from := " FROM " + c.Table(q.Subjects) + " CROSS JOIN log_sums"
	c.And("subject = value")
	return from + c.SQL, c.Args
}

// Lines pages the lines, newest first. Each has been checked against its anchor.
func (l *Log) Lines(ctx context.Context, q Query) (page.Of[Line], error) {
	found, r := page.Of[Line]{Items: []Line{}}, q.Clamp()
	if q.Keep != nil {
		return l.kept(ctx, q)
	}
	if err := l.catchUp(ctx); err != nil {
		return found, err
	}
	where, args := l.where(q)
	count := "sum(lines)"
	if q.Refused {
		count = "sum(refused)"
	}
	type share struct {
		part  string
		lines int
	}
	scan := func(row store.Row) (s share, err error) {
		err = row.Scan(&s.part, &s.lines)
		return s, err
	}
	most := min(r.Offset, math.MaxInt32) + r.Limit
	shares, err := store.All(ctx, l.platform.DB, scan, fmt.Sprintf("SELECT part, %s %s %s LIMIT %d", count, where, newestFirst("HAVING "+count+" > 0"), most), args...)
	for _, s := range shares {
		found.Total += s.lines
	}
	if len(shares) == most { // there may be more
		found.Total, err = store.Value[int](l.platform.DB.QueryRowContext(ctx, "SELECT coalesce("+count+", 0)"+where, args...))
	}
	if err != nil {
		return found, err
	}
	skip := r.Offset
	for _, s := range shares {
		if end := s.lines - skip; end > 0 && len(found.Items) < r.Limit {
			lines, err := l.stretch(ctx, s.part, q, max(end-(r.Limit-len(found.Items)), 0), end, s.lines)
			if err != nil {
				return found, err
			}
			slices.Reverse(lines)
			found.Items = append(found.Items, lines...)
		}
		skip = max(skip-s.lines, 0)
	}
	return found, nil
}

// Each visits all the lines that fit a query, newest first.
func (l *Log) Each(ctx context.Context, q Query, visit func(Line) error) error {
	parts, err := l.parts(ctx, q)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := l.eachIn(ctx, part, q, visit); err != nil {
			return err
		}
	}
	return nil
}

// parts lists those that may have lines for a query, newest first.
func (l *Log) parts(ctx context.Context, q Query) ([]string, error) {
	if err := l.catchUp(ctx); err != nil {
		return nil, err
	}
	where, args := l.where(q)
	if q.Refused {
		where += " AND refused > 0"
	}
	return store.All(ctx, l.platform.DB, store.Value[string], "SELECT part"+where+newestFirst(""), args...)
}

func (l *Log) eachIn(ctx context.Context, part string, q Query, visit func(Line) error) error {
	batch, err := l.batch(ctx, part)
	if err != nil {
		return err
	}
	lines, err := q.matches(part, batch.Rows(ctx, lake.Raw), 0, math.MaxInt)
	if err != nil {
		return err
	}
	for _, line := range slices.Backward(lines) {
		if err := visit(line); err != nil {
			return err
		}
	}
	return nil
}

func newestFirst(having string) string {
	return " GROUP BY first_at, part " + having + " ORDER BY first_at DESC, length(part) DESC, part DESC"
}

// tailLines is how near its end a part's lines must be for the rest of it to be passed over.
const tailLines = 200

// stretch is matches for a part in which so many lines are known to fit.
func (l *Log) stretch(ctx context.Context, part string, q Query, from, to, fit int) ([]Line, error) {
	batch, err := l.batch(ctx, part)
	if err != nil {
		return nil, err
	}
	if last := fit - from; last <= tailLines && batch.Received > tailLines {
		lines, err := q.matches(part, batch.Tail(ctx, last), 0, math.MaxInt)
		if err != nil {
			return nil, err
		} else if len(lines) >= last {
			return lines[len(lines)-last:][:to-from], nil
		}
	}
	return q.matches(part, batch.Rows(ctx, lake.Raw), from, to)
}

// matches returns those of a part's rows that fit, from one of them up to another, counting from 0.
func (q Query) matches(part string, rows iter.Seq2[*lake.Row, error], from, to int) (lines []Line, err error) {
	subjects := make(map[string]bool, len(q.Subjects))
	for _, subject := range q.Subjects {
		subjects[subject] = true
	}
	seen := 0
	var tested Line
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		if q.Subjects != nil && !subjects[row.Values[0].Text] || q.Refused && row.Values[1].Text == "" {
			continue
		}
		if q.Keep != nil {
			if tested = lineOf(row, tested.Details[:0]); !q.Keep(tested) {
				continue
			}
		}
		if seen++; seen > from {
			line := lineOf(row, nil)
			line.ID = lineID(part, row.Position)
			lines = append(lines, line)
		}
		if seen == to {
			break
		}
	}
	return lines, nil
}

func (l *Log) batch(ctx context.Context, part string) (*lake.Batch, error) {
	anchor, err := l.record(ctx, part)
	if anchor == nil || err != nil {
		return nil, cmp.Or[error](err, fault.ErrNotFound.New(rules.AnchorNoun, part))
	}
	return l.platform.Lake.Batch(ctx, Batch(anchor))
}

// Sum adds up the lines on one subject in one day, by China Standard Time.
type Sum struct {
	Subject                string
	Day                    time.Time
	Lines, Refused, Amount uint64
}

// SumOrder says which sums come first. Its value is their column in the query.
type SumOrder int

// The orders of sums, each from the greatest. Ties go to the latest day, then to the most lines.
const (
	ByDay     SumOrder = 1
	ByLines   SumOrder = 3
	ByRefused SumOrder = 4
	ByAmount  SumOrder = 5
)

// Sums pages the sums.
func (l *Log) Sums(ctx context.Context, q Query, order SumOrder) (page.Of[Sum], error) {
	if err := l.catchUp(ctx); err != nil {
		return page.Of[Sum]{}, err
	}
	epoch := time.Date(1970, 1, 1, 0, 0, 0, 0, platform.Zone)
	where, args := l.where(q)
	return store.Page(ctx, l.platform.DB, q.Request, func(row store.Row) (s Sum, err error) {
		var days int
		err = row.Scan(&days, &s.Subject, &s.Lines, &s.Refused, &s.Amount)
		s.Day = epoch.AddDate(0, 0, days)
		return s, err
	}, fmt.Sprintf("SELECT (first_at + %d) / 86400000, subject, sum(lines), sum(refused), sum(amount) %s GROUP BY 1, 2 ORDER BY %d DESC, 1 DESC, 3 DESC, 2",
		-epoch.UnixMilli(), where, order), args...)
}
