package trail

import (
	"context"
	"fmt"
	"sync"

	"github.com/catalogchain/catalogchain/gateway/page"
)

// maxFitCounts bounds the memory that fitCounts takes.
const maxFitCounts = 200_000

// fitCounts remembers how many of a part's lines fit a search. A sealed part never changes.
type fitCounts struct {
	mu     sync.Mutex
	counts map[fit]int
}

type fit struct{ search, part string }

func (c *fitCounts) get(f fit) (count int, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count, known = c.counts[f]
	return count, known
}

func (c *fitCounts) set(f fit, count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil || len(c.counts) == maxFitCounts {
		c.counts = map[fit]int{}
	}
	c.counts[f] = count
}

// kept is Lines for a query with Keep. A part that has been counted is read again only for the page.
func (l *Log) kept(ctx context.Context, q Query) (page.Of[Line], error) {
	parts, err := l.parts(ctx, q)
	if err != nil {
		return page.Of[Line]{}, err
	}
	r, search := q.Clamp(), fmt.Sprintf("%q %#v %t", q.KeepName, q.Subjects, q.Refused)
	found := page.Gather[Line](r)
	for _, part := range parts {
		before := found.Total
		if count, known := l.fits.get(fit{search, part}); known && (count == 0 || found.Full() || before+count <= r.Offset) {
			found.Total += count
			continue
		}
		err := l.eachIn(ctx, part, q, func(line Line) error {
			found.Add(line)
			return nil
		})
		if err != nil {
			return page.Of[Line]{}, err
		} else if q.KeepName != "" {
			l.fits.set(fit{search, part}, found.Total-before)
		}
	}
	return found.Of, nil
}
