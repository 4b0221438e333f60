package trail

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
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

func (q Query) where(kind string) (string, []any) {
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	text, args := " FROM log_sums WHERE kind = $1 AND first_at >= $2 AND first_at < $3", []any{kind, q.From.UnixMilli(), until}
	if q.Subjects == nil {
		return text, args
	}
	places := []string{"NULL"} // an empty list is not SQL
	for _, subject := range q.Subjects {
		args = append(args, subject)
		places = append(places, "$"+strconv.Itoa(len(args)))
	}
	return text + " AND subject IN (" + strings.Join(places, ", ") + ")", args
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
	where, args := q.where(l.kind.Name)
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
	shares, err := store.All(ctx, l.platform.DB, scan,
		fmt.Sprintf("SELECT part, %s %s %s LIMIT %d", count, where, newestFirst("HAVING "+count+" > 0"), min(r.Offset, math.MaxInt32)+r.Limit), args...)
	if err != nil {
		return found, err
	}
	if found.Total, err = store.Value[int](l.platform.DB.QueryRowContext(ctx, "SELECT coalesce("+count+", 0)"+where, args...)); err != nil {
		return found, err
	}
	skip := r.Offset
	for _, s := range shares {
		if end := s.lines - skip; end > 0 && len(found.Items) < r.Limit {
			lines, err := l.matches(ctx, s.part, q, max(end-(r.Limit-len(found.Items)), 0), end)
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
	where, args := q.where(l.kind.Name)
	if q.Refused {
		where += " AND refused > 0"
	}
	return store.All(ctx, l.platform.DB, store.Value[string], "SELECT part"+where+newestFirst(""), args...)
}

func (l *Log) eachIn(ctx context.Context, part string, q Query, visit func(Line) error) error {
	lines, err := l.matches(ctx, part, q, 0, math.MaxInt)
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

// matches returns a part's lines that fit a query, from one of them up to another, counting from 0.
func (l *Log) matches(ctx context.Context, part string, q Query, from, to int) (lines []Line, err error) {
	subjects := map[string]bool{}
	for _, subject := range q.Subjects {
		subjects[subject] = true
	}
	seen := 0
	var tested Line
	for row, err := range l.rows(ctx, part) {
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

func (l *Log) rows(ctx context.Context, part string) iter.Seq2[*lake.Row, error] {
	anchor, err := l.record(ctx, part)
	if anchor == nil {
		err = cmp.Or[error](err, fault.ErrNotFound.New(rules.AnchorNoun, part))
	}
	var batch *lake.Batch
	if err == nil {
		batch, err = l.platform.Lake.Batch(ctx, Batch(anchor))
	}
	if err != nil {
		return func(yield func(*lake.Row, error) bool) { yield(nil, err) }
	}
	return batch.Rows(ctx, lake.Raw)
}

// Sum adds up the lines on one subject in one day, by China Standard Time.
type Sum struct {
	Subject                string
	Day                    time.Time
	Lines, Refused, Amount uint64
}

// Sums pages the sums, the latest day first.
func (l *Log) Sums(ctx context.Context, q Query) (page.Of[Sum], error) {
	if err := l.catchUp(ctx); err != nil {
		return page.Of[Sum]{}, err
	}
	epoch := time.Date(1970, 1, 1, 0, 0, 0, 0, platform.Zone)
	where, args := q.where(l.kind.Name)
	return store.Page(ctx, l.platform.DB, q.Request, func(row store.Row) (s Sum, err error) {
		var days int
		err = row.Scan(&days, &s.Subject, &s.Lines, &s.Refused, &s.Amount)
		s.Day = epoch.AddDate(0, 0, days)
		return s, err
	}, fmt.Sprintf("SELECT (first_at + %d) / 86400000, subject, sum(lines), sum(refused), sum(amount) %s GROUP BY 1, 2 ORDER BY 1 DESC, 3 DESC, 2",
		-epoch.UnixMilli(), where), args...)
}
