package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

// A gateway that gets no answer gives up its work well before the server frees its leases.
const (
	heartbeat      = time.Second
	answerTimeout  = 8 * time.Second
	sessionTimeout = 15 * time.Second
)

// session is one spell of being connected. Leases do not outlast it.
type session struct {
	key   int64
	alive context.Context
	end   context.CancelCauseFunc
	// news carries what other gateways tell.
	news *pgx.Conn
	// asked is when the last question that the server answered was put.
	asked atomic.Pointer[time.Time]

	mu    sync.Mutex
	locks *pgx.Conn
}

// ask runs a statement that gives one boolean. After a failure nobody knows which locks are held,
// so it ends the session.
func (s *session) ask(query string, args ...any) (answer bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(s.alive, answerTimeout)
	defer cancel()
	asked := time.Now()
	if err := s.locks.QueryRow(ctx, query, args...).Scan(&answer); err != nil {
		s.end(fmt.Errorf("%w: %w", store.ErrLeaseLost, err))
		return false, context.Cause(s.alive)
	}
	s.asked.Store(&asked)
	return answer, nil
}

type sessionKey struct{}

// Held fails if ctx is under a lease that may have passed to another gateway. It goes by the clock,
// so it also stops a process that has just woken from a freeze. Stores other than the database ask
// it before a write takes effect.
func Held(ctx context.Context) error {
	s, leased := ctx.Value(sessionKey{}).(*session)
	if leased && (s.alive.Err() != nil || time.Since(*s.asked.Load()) > heartbeat+answerTimeout) {
		return store.ErrLeaseLost
	}
	return nil
}

func (s *session) close() {
	s.end(store.ErrLeaseLost)
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
	defer cancel()
	for _, conn := range []*pgx.Conn{s.locks, s.news} {
		if conn != nil {
			_ = conn.Close(ctx)
		}
	}
}

func (c *Cluster) connect(ctx context.Context, config *pgx.ConnConfig) (err error) {
	s := &session{key: rand.Int64()} //nolint:gosec // a name, not a secret
	s.alive, s.end = context.WithCancelCause(context.Background())
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if s.news, err = pgx.ConnectConfig(ctx, config); err != nil {
		return err
	}
	if _, err = s.news.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	config = config.Copy()
	config.RuntimeParams["idle_session_timeout"] = fmt.Sprint(sessionTimeout.Milliseconds())
	if s.locks, err = pgx.ConnectConfig(ctx, config); err != nil {
		return err
	}
	joining := new(pgx.Batch)
	joining.Queue("SELECT pg_advisory_lock($1)", s.key)
	joining.Queue("DELETE FROM gateways WHERE id = $1 OR NOT ("+alive+")", c.self.ID)
	joining.Queue("INSERT INTO gateways (id, session, name, works, setup, started_at) VALUES ($1, $2, $3, $4, $5, $6)",
		c.self.ID, s.key, c.self.Name, c.self.Works, c.setup, c.self.Started.UnixMilli())
	if err = s.locks.SendBatch(ctx, joining).Close(); err == nil {
		c.session.Store(s)
	}
	return err
}

// stay keeps a session until ctx ends, and makes a new one whenever it is lost.
func (c *Cluster) stay(ctx context.Context, config *pgx.ConnConfig) {
	for {
		s := c.session.Load()
		err := c.attend(ctx, s)
		s.close()
		if ctx.Err() != nil {
			return
		}
		c.log.Error("cut off from the database; work under leases has stopped", "error", err)
		for c.connect(ctx, config) != nil {
			if !wait.For(ctx, heartbeat) {
				return
			}
		}
		c.log.Warn("connected to the database again")
		c.hearAll()
	}
}

// attend passes on what is told and proves the session alive, until either connection fails.
func (c *Cluster) attend(ctx context.Context, s *session) error {
	defer context.AfterFunc(ctx, func() { s.end(store.ErrLeaseLost) })()
	var beating sync.WaitGroup
	beating.Go(func() {
		for wait.For(s.alive, heartbeat) {
			_, _ = s.ask("SELECT TRUE") // a failure ends the session
		}
	})
	s.end(fmt.Errorf("%w: %w", store.ErrLeaseLost, c.listen(s)))
	beating.Wait()
	return context.Cause(s.alive)
}
