package platform

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/store"
)

const maxReserved = 1024

// Serials hands out the numbers in codes and ids. The ledger has no counters, which would make
// every creation conflict with every other.
type Serials struct {
	db    *sql.DB
	index *index.Index

	mu     sync.Mutex
	ranges map[string]*reserved
}

// reserved is a range that the database has given to this process.
type reserved struct {
	next, end, size int64
	at              time.Time
}

// NewSerials returns the serials kept in db.
func NewSerials(db *sql.DB, x *index.Index) *Serials {
	return &Serials{db: db, index: x, ranges: map[string]*reserved{}}
}

// Next returns an unused number of a series, from 1. Numbers may be skipped, never repeated. key
// gives a number's ledger key, so that a database older than the chain does no harm.
func (s *Serials) Next(ctx context.Context, series string, key func(int64) string) (int64, error) {
	for {
		number, err := s.take(ctx, series)
		if err != nil {
			return 0, err
		}
		if used, err := s.index.Get(key(number)); err != nil || !used.Found() {
			return number, err
		}
	}
}

func (s *Serials) take(ctx context.Context, series string) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.ranges[series]
	if r == nil {
		r = new(reserved)
		s.ranges[series] = r
	}
	if r.next == r.end {
		// A crash skips what is reserved, so only a burst reserves ahead.
		size := int64(1)
		if time.Since(r.at) < 3*time.Second {
			size = min(16*r.size, maxReserved)
		}
		end, err := store.Value[int64](s.db.QueryRowContext(ctx, `
			INSERT INTO serials (name, next) VALUES ($1, 1 + CAST($2 AS BIGINT))
			ON CONFLICT (name) DO UPDATE SET next = serials.next + $2 RETURNING next`, series, size))
		if err != nil {
			return 0, err
		}
		*r = reserved{next: end - size, end: end, size: size, at: time.Now()}
	}
	r.next++
	return r.next - 1, nil
}

// Release gives back what is reserved and unused, where no other process has reserved since.
func (s *Serials) Release(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		for series, r := range s.ranges {
			delete(s.ranges, series)
			if _, err := tx.ExecContext(ctx, "UPDATE serials SET next = $1 WHERE name = $2 AND next = $3", r.next, series, r.end); err != nil {
				return err
			}
		}
		return nil
	})
}
