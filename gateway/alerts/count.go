package alerts

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
)

// Count sums up the alerts of one kind about one thing.
type Count struct {
	Kind, About, Entry string
	// Raised counts those raised since the time asked for, and Open those not closed, whenever raised.
	Raised, Open, Unassigned, Firing int
}

// Counts serves the node's own watchers and reports, and checks no caller.
func (s *Service) Counts(ctx context.Context, since time.Time) ([]Count, error) {
	return store.All(ctx, s.db, func(row store.Row) (c Count, err error) {
		err = row.Scan(&c.Kind, &c.About, &c.Entry, &c.Raised, &c.Open, &c.Unassigned, &c.Firing)
		return c, err
	}, `SELECT kind, about, entry, count(*) FILTER (WHERE raised_at >= $1), count(*) FILTER (WHERE closed_at = 0),
			count(*) FILTER (WHERE closed_at = 0 AND assignee = ''), count(*) FILTER (WHERE `+fires+`)
		FROM alerts WHERE raised_at >= $1 OR closed_at = 0 OR `+fires+` GROUP BY kind, about, entry`, since.UnixMilli())
}

// Firing counts the alerts about a thing whose trouble lasts. It checks no caller.
func (s *Service) Firing(ctx context.Context, about string) (int, error) {
	return store.Value[int](s.db.QueryRowContext(ctx, "SELECT count(*) FROM alerts WHERE about = $1 AND "+fires, about))
}

// KindCounts is Counts by kind alone, and leaves out Raised.
func (s *Service) KindCounts(ctx context.Context) ([]Count, error) {
	return store.All(ctx, s.db, func(row store.Row) (c Count, err error) {
		err = row.Scan(&c.Kind, &c.Open, &c.Unassigned, &c.Firing)
		return c, err
	}, `SELECT kind, count(*) FILTER (WHERE closed_at = 0), count(*) FILTER (WHERE closed_at = 0 AND assignee = ''), count(*) FILTER (WHERE `+fires+`)
		FROM alerts GROUP BY kind`)
}
