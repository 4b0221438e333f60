package cluster

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/catalogchain/catalogchain/gateway/store"
)

// bookings is into how many pieces a second's allowance is cut, which bounds the writes for it.
const bookings = 50

// Pace allows so many events a second, and as many at once, over all of a node's gateways. One
// goroutine uses it at a time.
type Pace struct {
	// PerSecond does not change.
	PerSecond int

	cluster *Cluster
	name    string
	alone   *rate.Limiter
	// left is what this gateway has booked. It lapses, so that it cannot be saved up.
	left              int
	lapses, notBefore time.Time
}

// NewPace returns the pace of a name.
func (c *Cluster) NewPace(name string, perSecond int) *Pace {
	return &Pace{PerSecond: perSecond, cluster: c, name: name, alone: rate.NewLimiter(rate.Limit(perSecond), perSecond)}
}

// Booking pays for events with time, and may run a second ahead of the clock. A crash of the
// server may forget the last bookings, so they do not wait for its disk.
const book = `INSERT INTO gateway_paces AS p (name, paid_until)
	SELECT $1, date_part('epoch', now()) + $2 FROM set_config('synchronous_commit', 'off', TRUE)
	ON CONFLICT (name) DO UPDATE SET paid_until = greatest(p.paid_until + $2, excluded.paid_until)
	WHERE p.paid_until + $2 <= date_part('epoch', now()) + 1.001 RETURNING TRUE`

// Allow reports whether n more events may happen now, and counts them if so.
func (p *Pace) Allow(ctx context.Context, n int) (bool, error) {
	now := time.Now()
	if !p.cluster.shared {
		return p.alone.AllowN(now, n), nil
	}
	if now.After(p.lapses) {
		p.left = 0
	}
	if n > p.left {
		if n > p.PerSecond || now.Before(p.notBefore) {
			return false, nil
		}
		amount := max(n-p.left, p.PerSecond/bookings)
		booked, err := store.All(ctx, p.cluster.db, store.Value[bool], book, p.name, float64(amount)/float64(p.PerSecond))
		if len(booked) == 0 {
			p.notBefore = now.Add(time.Second / bookings)
			return false, err
		}
		p.left, p.lapses = p.left+amount, now.Add(time.Second)
	}
	p.left -= n
	return true, nil
}
