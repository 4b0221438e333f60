package rotation

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	queueName = "keys"
	saveEvery = 500 * time.Millisecond
	waitOut   = 2 * time.Second
)

type rotateJob struct{}

func (rotateJob) Kind() string { return "rotate_keys" }

func (rotateJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: queueName} }

// work takes the ring to where it was asked to go, from wherever a crash left it.
func (s *Service) work(ctx context.Context, _ *river.Job[rotateJob]) error {
	// Another gateway may have just changed the ring, and this one would still find nothing to do.
	if s.platform.Cluster.Shared() && !wait.For(ctx, keys.Recheck) {
		return ctx.Err()
	}
	return s.platform.Cluster.Do(ctx, workLease, func(ctx context.Context) error {
		status, err := s.status(ctx)
		if err != nil || status.State != Rewrapping && status.State != Destroying {
			return err
		}
		p := &pass{Service: s, key: status.Keys[0]}
		if err = p.advance(ctx, status.State == Destroying); err == nil || ctx.Err() != nil {
			return err
		}
		problem, _ := json.Marshal(fault.From(err).Text) // text always encodes
		_, saveErr := s.platform.DB.ExecContext(ctx, "UPDATE rotations SET problem = $2 WHERE number = $1", p.key.Number, string(problem))
		if ErrHeld.Is(err) {
			return cmp.Or(saveErr, river.JobSnooze(waitOut))
		}
		return err
	})
}

// pass is one search of all that the node stores.
type pass struct {
	*Service
	key            keys.Key
	files, secrets int // changed since the last save
	changed        bool
	unreadable     int
	saved          time.Time
}

func (p *pass) advance(ctx context.Context, destroy bool) error {
	db, settled := p.platform.DB, p.key.CreatedAt.Add(keys.Settle)
	if _, err := db.ExecContext(ctx, "INSERT INTO rotations (number) VALUES ($1) ON CONFLICT (number) DO NOTHING", p.key.Number); err != nil {
		return err
	}
	select {
	case <-time.After(min(time.Until(settled), keys.Settle)):
	case <-ctx.Done():
		return ctx.Err()
	}
	if destroy {
		if waiting, err := p.queue.SealedBefore(ctx, settled); err != nil || waiting > 0 {
			return cmp.Or[error](err, ErrHeld.New(waiting))
		}
	}
	// A file may be copied under its old key behind a pass, so only one that changes nothing is proof.
	for again := true; again; again = destroy && p.changed {
		if err := p.run(ctx); err != nil {
			return err
		}
	}
	if destroy {
		if err := p.checkSeen(ctx); err != nil {
			return err
		}
	}
	_, err := db.ExecContext(ctx, "UPDATE rotations SET finished_at = $2, problem = 'null' WHERE number = $1", p.key.Number, time.Now().UnixMilli())
	if err != nil || !destroy {
		return err
	}
	p.platform.Log.InfoContext(ctx, "destroying the earlier keys", "before", p.key.Number)
	return p.changeRing(ctx, func() error { return p.platform.Keys.Destroy(p.key.Number) })
}

// checkSeen holds the search to the ledger, since a disk that is not mounted also has nothing under an earlier key.
func (p *pass) checkSeen(ctx context.Context) error {
	x := p.platform.Index.Reader()
	return p.platform.Index.Each("batch/", func(item index.Item) error {
		b := item.GetBatch()
		if item.Stamp.GetNode() != p.platform.NodeID || !b.GetEncrypted() || !platform.InUse(b, x.Record(ledgerpb.ResourceKey(b.Entry)).GetResource()) {
			return x.Err
		}
		if seen, err := p.platform.Lake.Rewrapped(ctx, b); err != nil || seen {
			return err
		}
		return ErrUnseen.New(b.Number, b.Entry)
	})
}

func (p *pass) run(ctx context.Context) error {
	p.changed, p.unreadable = false, 0
	staging := filepath.Join(p.platform.Dir, lake.StagingFolder)
	for _, files := range []*lake.Lake{lake.New(lake.Folder(staging), p.platform.Keys, staging), p.platform.Lake} {
		if err := files.Rewrap(ctx, func(name string, readable bool) error { return p.count(ctx, &p.files, name, readable) }); err != nil {
			return err
		}
	}
	err := rewrapDatabase(ctx, p.platform, func(name string, readable bool) error { return p.count(ctx, &p.secrets, name, readable) })
	return cmp.Or(err, p.save(ctx))
}

func (p *pass) count(ctx context.Context, counter *int, name string, readable bool) error {
	if !readable {
		p.unreadable++
		p.platform.Log.WarnContext(ctx, "no key of the ring opens this", "where", name)
		return nil
	}
	*counter++
	if p.changed = true; time.Since(p.saved) < saveEvery {
		return nil
	}
	return p.save(ctx)
}

func (p *pass) save(ctx context.Context) error {
	_, err := p.platform.DB.ExecContext(ctx, "UPDATE rotations SET files = files + $2, secrets = secrets + $3, unreadable = $4 WHERE number = $1",
		p.key.Number, p.files, p.secrets, p.unreadable)
	p.files, p.secrets, p.saved = 0, 0, time.Now()
	return err
}
