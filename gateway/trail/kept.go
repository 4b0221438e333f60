package trail

import (
	"context"

	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/recent"
)

// fitCounts has, by part, how many lines fit a search. A sealed part never changes.
type fitCounts map[string]int

const (
	fitsBudget = 64 << 20
	fitBytes   = 64 // for one part
)

// kept is Lines for a query with Keep. A part that has been counted is read again only for the page.
func (l *Log) kept(ctx context.Context, q Query) (page.Of[Line], error) {
	parts, err := l.parts(ctx, q)
	if err != nil {
		return page.Of[Line]{}, err
	}
	r, asked := q.Clamp(), recent.Ask(q.KeepName, q.Subjects, q.Refused, q.From.Unix(), q.Until.Unix())
	earlier, _ := l.fits.Get(asked)
	found, counts := page.Gather[Line](r), make(fitCounts, len(parts))
	for _, part := range parts {
		before := found.Total
		if count, known := earlier[part]; known && (count == 0 || found.Full() || before+count <= r.Offset) {
			found.Total += count
		} else if err := l.eachIn(ctx, part, q, func(line Line) error {
			found.Add(line)
			return nil
		}); err != nil {
			return page.Of[Line]{}, err
		}
		counts[part] = found.Total - before
	}
	if q.KeepName != "" {
		l.fits.Put(asked, counts, len(counts)*fitBytes)
	}
	return found.Of, nil
}
