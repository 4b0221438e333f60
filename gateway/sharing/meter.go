package sharing

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults of a grant's limits.
var (
	ErrRate = fault.Define(fault.Overloaded, "grant.rate",
		"the grant allows %d calls a second; slow down", "该授权每秒最多调用 %d 次，请降低频率")
	ErrQuota = fault.Define(fault.Forbidden, "grant.quota",
		"this would pass the grant's quota of %d %s a day, which starts afresh at midnight, China Standard Time",
		"将超出该授权每日 %d %s的配额，配额于北京时间零点重置")
)

// The units of a quota.
const (
	unitCalls = "calls"
	unitRows  = "rows"
)

var unitNames = map[string]fault.Text{unitCalls: {EN: "calls", ZH: "次调用"}, unitRows: {EN: "rows", ZH: "行数据"}}

// meters holds the meter of each grant that has been used.
type meters struct {
	db      *sql.DB
	cluster *cluster.Cluster
	all     sync.Map
}

func (m *meters) of(grant string) *meter {
	found, _ := m.all.LoadOrStore(grant, &meter{db: m.db, cluster: m.cluster, grant: grant, calls: lease{unit: unitCalls}, rows: lease{unit: unitRows}})
	return found.(*meter)
}

// meter enforces one grant's rate and quotas. The database has the count, so that gateways share it
// and a restart keeps it. A meter books ahead there, by a little more as use grows, and spends from
// memory. A crash can thus cost a grant some of its day's quota, and never gives it more.
type meter struct {
	db      *sql.DB
	cluster *cluster.Cluster
	grant   string

	mu          sync.Mutex
	pace        *cluster.Pace
	day         string
	dayEnds     time.Time
	calls, rows lease
}

// lease is the part of one quota that a meter has booked.
type lease struct {
	unit               string
	limit, spent, left uint64
}

func (m *meter) take(ctx context.Context, terms *ledgerpb.Terms, now time.Time, calls, rows uint64) error {
	if calls+rows == 0 || terms.Rate+terms.DailyCalls+terms.DailyRows == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if terms.Rate > 0 && calls > 0 {
		if m.pace == nil || m.pace.PerSecond != int(terms.Rate) {
			m.pace = m.cluster.NewPace("grant "+m.grant, int(terms.Rate))
		}
		if allowed, err := m.pace.Allow(ctx, int(calls)); err != nil {
			return err
		} else if !allowed {
			return ErrRate.New(terms.Rate)
		}
	}
	if now.UnixMilli() > m.dayEnds.UnixMilli() {
		m.day, m.dayEnds, m.calls, m.rows = calendar.Date(now), calendar.EndOfDay(now), lease{unit: unitCalls}, lease{unit: unitRows}
	}
	if err := m.book(ctx, &m.calls, terms.DailyCalls, calls); err != nil {
		return err
	}
	if err := m.book(ctx, &m.rows, terms.DailyRows, rows); err != nil {
		return err
	}
	m.calls.spend(calls)
	m.rows.spend(rows)
	return nil
}

func (l *lease) spend(amount uint64) {
	if l.limit > 0 {
		l.left, l.spent = l.left-amount, l.spent+amount
	}
}

// book makes sure that a lease has an amount left.
func (m *meter) book(ctx context.Context, l *lease, limit, amount uint64) error {
	if l.limit != limit { // what was booked under another limit may pass this one
		if err := m.giveBack(ctx, l); err != nil {
			return err
		}
		l.limit = limit
	}
	if limit == 0 || amount <= l.left {
		return nil
	}
	need := amount - l.left
	// A refusal takes no write lock, however often a caller past its quota tries.
	if used, err := m.used(ctx, m.db, m.day, l.unit); err != nil {
		return err
	} else if used+need > limit {
		return ErrQuota.New(limit, unitNames[l.unit])
	}
	var booked uint64
	err := store.Tx(ctx, m.db, func(tx *sql.Tx) error {
		used, err := m.used(ctx, tx, m.day, l.unit)
		if err != nil {
			return err
		} else if used+need > limit {
			return ErrQuota.New(limit, unitNames[l.unit])
		}
		booked = need + min(l.spent/4, limit/100, (limit-used-need)/2)
		_, err = tx.ExecContext(ctx, `INSERT INTO grant_usage (grant_id, day, unit, used) VALUES ($1, $2, $3, $4)
			ON CONFLICT (grant_id, day, unit) DO UPDATE SET used = grant_usage.used + $4`, m.grant, m.day, l.unit, booked)
		return err
	})
	if err == nil {
		l.left += booked
	}
	return err
}

func (m *meter) used(ctx context.Context, q store.Querier, day, unit string) (uint64, error) {
	return store.Value[uint64](q.QueryRowContext(ctx,
		"SELECT coalesce(max(used), 0) FROM grant_usage WHERE grant_id = $1 AND day = $2 AND unit = $3", m.grant, day, unit))
}

func (m *meter) giveBack(ctx context.Context, l *lease) error {
	left := l.left
	if l.left = 0; left == 0 {
		return nil
	}
	_, err := m.db.ExecContext(ctx, "UPDATE grant_usage SET used = used - $4 WHERE grant_id = $1 AND day = $2 AND unit = $3", m.grant, m.day, l.unit, left)
	return err
}

// Usage is what a grant has used today. Only what has a quota is counted.
type Usage struct {
	Calls uint64 `json:"calls"`
	Rows  uint64 `json:"rows"`
}

func (m *meter) usage(ctx context.Context) (Usage, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	today := calendar.Date(time.Now())
	calls, callsErr := m.used(ctx, m.db, today, unitCalls)
	rows, rowsErr := m.used(ctx, m.db, today, unitRows)
	if m.day == today {
		calls, rows = calls-min(calls, m.calls.left), rows-min(rows, m.rows.left)
	}
	return Usage{calls, rows}, errors.Join(callsErr, rowsErr)
}

// ReturnQuotas gives back what has been booked and not used. Call it as the node stops.
func (s *Service) ReturnQuotas(ctx context.Context) (err error) {
	for _, found := range s.meters.all.Range {
		m := found.(*meter)
		m.mu.Lock()
		err = errors.Join(err, m.giveBack(ctx, &m.calls), m.giveBack(ctx, &m.rows))
		m.mu.Unlock()
	}
	return err
}
