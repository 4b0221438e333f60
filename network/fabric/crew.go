package fabric

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// attemptTimeout ends the wait for a transaction that an orderer took and then lost.
	attemptTimeout = 20 * time.Second
	retryPause     = 150 * time.Millisecond
	reportEvery    = 15 * time.Second
)

// crew is the folder's members at work on one command, which holds the folder's lock.
type crew struct {
	*Network
	sessions []*session // the founder's first, if it is here
	watched  []Part     // waiting is pointless once one of these has stopped
	unlock   func()
}

func (n *Network) assemble() (*crew, error) {
	members, err := n.members()
	if err != nil {
		return nil, err
	}
	c := &crew{Network: n}
	if c.unlock, err = n.lock(); err != nil {
		return nil, err
	}
	for _, node := range members {
		var s *session
		if err = node.checkExpiry(0); err == nil {
			s, err = node.connect()
		}
		if err != nil {
			c.close()
			return nil, err
		}
		c.sessions = append(c.sessions, s)
	}
	return c, nil
}

func (c *crew) close() {
	for _, s := range c.sessions {
		s.close()
	}
	c.unlock()
}

// await repeats a step until it succeeds. Steps look before they act, so repeating one is safe.
func (c *crew) await(ctx context.Context, what string, step func(context.Context) error) error {
	reported := time.Now()
	var last error
	for {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := withDetails(step(attempt))
		cancel()
		if err == nil || errors.Is(err, ErrRefused) {
			return err
		}
		if ctx.Err() == nil || last == nil {
			last = err
		}
		for _, part := range c.watched {
			if err := part.checkAlive(); err != nil {
				return err
			}
		}
		if err := sleep(ctx, retryPause); err != nil {
			return fmt.Errorf("%w while waiting for %s: %w", err, what, last)
		}
		if time.Since(reported) > reportEvery {
			c.progress("waiting for %s: %v", what, last)
			reported = time.Now()
		}
	}
}

// each awaits a step on all the nodes at once.
func (c *crew) each(ctx context.Context, what string, step func(context.Context, *session) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range c.sessions {
		group.Go(func() error {
			return c.await(ctx, s.node.ID+" to "+what, func(ctx context.Context) error { return step(ctx, s) })
		})
	}
	return group.Wait()
}

// level waits until each of the folder's running peers has the blocks that any of them has now.
func (c *crew) level(ctx context.Context) error {
	heights := make([]uint64, len(c.sessions))
	for i, s := range c.sessions {
		heights[i], _ = s.height(ctx)
	}
	target := slices.Max(heights)
	for i, s := range c.sessions {
		for heights[i] > 0 && heights[i] < target {
			err := sleep(ctx, 20*time.Millisecond)
			if err == nil {
				heights[i], err = s.height(ctx)
			}
			if err != nil {
				return s.node.fail(err)
			}
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
