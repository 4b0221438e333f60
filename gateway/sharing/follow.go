package sharing

import (
	"context"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/index"
)

// followers are told when what an entry's grants deliver may have changed.
type followers struct {
	told []func(ctx context.Context, entry string) error
	wake chan struct{}

	mu      sync.Mutex
	changed map[string]bool
}

// Follow registers work to do soon after an entry's data, its state or one of its grants changes.
// With "" for the entry, as at the start and each minute, it should look at all of them, since a
// crash loses the call. It should be brief. Call Follow before the node starts.
func (s *Service) Follow(work func(ctx context.Context, entry string) error) {
	s.followers.told = append(s.followers.told, work)
}

// Touch has the followers look at an entry soon.
func (s *Service) Touch(entry string) {
	s.followers.touch(entry)
	s.platform.Cluster.TellOf(context.Background(), touched, entry)
}

// touched carries a Touch to the gateway that runs the followers.
const touched = "entry touched"

func (f *followers) notice(changes []index.Change, _ uint64) {
	for _, change := range changes {
		if change.GetResource() != nil || change.GetGrant() != nil || change.GetNegative() != nil || change.GetBackflow() != nil || change.GetNode() != nil || change.GetEntry().GetLive() != nil || change.OfPolicy() {
			f.touch(change.EntryCode())
		}
	}
}

// manyEntries is the point from which one look at everything costs less than one for each.
const manyEntries = 200

func (f *followers) touch(entry string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if entry == "" || len(f.changed) >= manyEntries {
		f.changed = map[string]bool{"": true}
	} else if !f.changed[""] {
		f.changed[entry] = true
	}
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Continue calls the followers, until ctx ends.
func (s *Service) Continue(ctx context.Context) {
	f, tick := &s.followers, time.Tick(time.Minute)
	for f.touch(""); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			f.touch("")
		case <-f.wake:
		}
		f.mu.Lock()
		changed := f.changed
		f.changed = map[string]bool{}
		f.mu.Unlock()
		_ = s.platform.Cluster.CatchUp(ctx) // a block that comes later touches its entries itself
		for entry := range changed {
			for _, work := range f.told {
				if err := work(ctx, entry); err != nil && ctx.Err() == nil {
					s.platform.Log.Warn("continuing deliveries", "entry", entry, "error", err)
				}
			}
		}
	}
}
