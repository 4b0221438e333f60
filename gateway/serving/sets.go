package serving

import (
	"context"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/gateway/matching"
)

const (
	maxSets = 4
	// setWait is how long a call waits for its set, and keepSet how long one outlives its last call.
	setWait = 20 * time.Second
	keepSet = 30 * time.Minute
)

// sets keeps the latest intersections' tags, which take long to make. One that is dropped, or that
// another gateway holds, is made again just the same.
type sets struct {
	mu      sync.Mutex
	all     map[string]*tagSet
	closed  bool
	running sync.WaitGroup
}

type tagSet struct {
	stop context.CancelFunc
	idle *time.Timer
	used time.Time

	done chan struct{}
	made bool // under the lock; tags and err are read after done
	tags []matching.Tag
	err  error
}

type makeTags = func(context.Context) ([]matching.Tag, error)

func (s *sets) get(ctx context.Context, name string, build makeTags) ([]matching.Tag, error) {
	set := s.take(ctx, name, build)
	if set == nil {
		return nil, lookup.ErrPreparing.New()
	}
	select {
	case <-set.done:
		if set.err != nil {
			s.drop(name, set)
		}
		return set.tags, set.err
	case <-time.After(setWait):
		return nil, lookup.ErrPreparing.New()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// take gives nil if there is no room, which there is once one of the others is made.
func (s *sets) take(ctx context.Context, name string, build makeTags) *tagSet {
	s.mu.Lock()
	defer s.mu.Unlock()
	if set := s.all[name]; set != nil {
		set.used = time.Now()
		set.idle.Reset(keepSet)
		return set
	} else if s.closed || len(s.all) >= maxSets && !s.makeRoom() {
		return nil
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	set := &tagSet{stop: stop, used: time.Now(), done: make(chan struct{})}
	set.idle, s.all[name] = time.AfterFunc(keepSet, func() { s.drop(name, set) }), set
	s.running.Go(func() {
		defer close(set.done)
		set.tags, set.err = build(life)
		s.mu.Lock()
		defer s.mu.Unlock()
		set.made = true
	})
	return set
}

func (s *sets) makeRoom() bool {
	oldest := ""
	for name, set := range s.all {
		if set.made && (oldest == "" || set.used.Before(s.all[oldest].used)) {
			oldest = name
		}
	}
	if oldest != "" {
		s.remove(oldest)
	}
	return oldest != ""
}

func (s *sets) drop(name string, set *tagSet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all[name] == set {
		s.remove(name)
	}
}

func (s *sets) remove(name string) {
	s.all[name].stop()
	s.all[name].idle.Stop()
	delete(s.all, name)
}

func (s *sets) close() {
	s.mu.Lock()
	s.closed = true
	for name := range s.all {
		s.remove(name)
	}
	s.mu.Unlock()
	s.running.Wait()
}
