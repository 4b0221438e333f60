package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

// ErrTaken is TryLock's answer while someone else has the lease.
var ErrTaken = errors.New("the lease is taken")

// maxPoll is the longest that a waiter takes to notice that another gateway has let go.
const maxPoll = 250 * time.Millisecond

// Lock waits for the lease of a name, which one goroutine of one gateway has at a time. The work
// goes under held, which ends if the lease is lost. The caller then calls release.
func (c *Cluster) Lock(ctx context.Context, name string) (held context.Context, release func(), err error) {
	return c.current(c.lock(ctx, name, true))
}

// TryLock is Lock without the wait.
func (c *Cluster) TryLock(ctx context.Context, name string) (held context.Context, release func(), err error) {
	return c.current(c.lock(ctx, name, false))
}

// current lets a lease's holder begin once its index shows what the one before wrote.
func (c *Cluster) current(held context.Context, release func(), err error) (context.Context, func(), error) {
	if err == nil {
		if err = c.CatchUp(held); err != nil {
			release()
		}
	}
	return held, release, err
}

// Do runs work under the lease of a name.
func (c *Cluster) Do(ctx context.Context, name string, work func(context.Context) error) error {
	held, release, err := c.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer release()
	return work(held)
}

// Try runs work under the lease of a name, unless someone else has it.
func (c *Cluster) Try(ctx context.Context, name string, work func(context.Context) error) error {
	held, release, err := c.TryLock(ctx, name)
	if errors.Is(err, ErrTaken) {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	return work(held)
}

// Lead runs a loop on one of the gateways that work, and on another when that one goes. It returns
// when ctx ends, or when the loop does of its own accord.
func (c *Cluster) Lead(ctx context.Context, name string, loop func(context.Context)) {
	if !c.Works() {
		<-ctx.Done()
		return
	}
	for {
		err := c.Do(ctx, name, func(held context.Context) error {
			loop(held)
			return held.Err()
		})
		if err == nil || !wait.For(ctx, maxPoll) {
			return
		}
	}
}

func (c *Cluster) lock(ctx context.Context, name string, patient bool) (context.Context, func(), error) {
	pass, err := c.takeTurn(ctx, name, patient)
	if err != nil || !c.shared {
		return ctx, pass, err
	}
	s := c.session.Load()
	sum := sha256.Sum256([]byte(name))
	key, gate := int64(binary.BigEndian.Uint64(sum[:])), int64(binary.BigEndian.Uint64(sum[8:]))
	if err := s.acquire(ctx, key, gate, patient); err != nil {
		pass()
		return ctx, nil, err
	}
	held, cancel := context.WithCancelCause(store.Fence(context.WithValue(ctx, sessionKey{}, s), s.key))
	unwatch := context.AfterFunc(s.alive, func() { cancel(context.Cause(s.alive)) })
	release := sync.OnceFunc(func() {
		unwatch()
		cancel(nil)
		s.unlock(key)
		pass()
	})
	return held, release, nil
}

// acquire takes the lock key. Whoever waits for it holds the lock gate meanwhile, and nobody gets
// past a held gate, so a busy gateway cannot keep a lease from the others for ever.
func (s *session) acquire(ctx context.Context, key, gate int64, patient bool) error {
	got, err := s.ask("SELECT CASE WHEN pg_try_advisory_xact_lock($2) THEN pg_try_advisory_lock($1) ELSE FALSE END", key, gate)
	if got || err != nil {
		return err
	}
	if !patient {
		return ErrTaken
	}
	if err := s.poll(ctx, gate); err != nil {
		return err
	}
	defer s.unlock(gate)
	return s.poll(ctx, key)
}

// poll does not wait in the server, where it would hold up the session's other leases.
func (s *session) poll(ctx context.Context, key int64) error {
	for began := time.Now(); ; {
		if got, err := s.ask("SELECT pg_try_advisory_lock($1)", key); got || err != nil {
			return err
		}
		if !wait.For(ctx, min(time.Millisecond+time.Since(began)/8, maxPoll)) {
			return ctx.Err()
		}
	}
}

// unlock cannot fail: a failure ends the session, which frees the lock as well.
func (s *session) unlock(key int64) { _, _ = s.ask("SELECT pg_advisory_unlock($1)", key) }

// turn puts this process's own takers of one lease in line.
type turn struct {
	taken  chan struct{}
	takers int
}

func (c *Cluster) takeTurn(ctx context.Context, name string, patient bool) (pass func(), err error) {
	c.mu.Lock()
	t := c.turns[name]
	if t == nil {
		t = &turn{taken: make(chan struct{}, 1)}
		c.turns[name] = t
	}
	t.takers++
	c.mu.Unlock()
	leave := func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if t.takers--; t.takers == 0 {
			delete(c.turns, name)
		}
	}
	pass = sync.OnceFunc(func() {
		<-t.taken
		leave()
	})
	select {
	case t.taken <- struct{}{}:
		return pass, nil
	default:
		err = ErrTaken
	}
	if patient {
		select {
		case t.taken <- struct{}{}:
			return pass, nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	leave()
	return nil, err
}
