package importer

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	importQueue  = "imports"
	previewQueue = "import_previews"

	// KeepDays is how long an uploaded file and its report are kept.
	KeepDays = 7
)

type workArgs struct {
	ID      string           `json:"id"`
	Who     access.Principal `json:"who"`
	Preview bool             `json:"preview"`
}

func (workArgs) Kind() string { return "import" }

func (a workArgs) InsertOpts() river.InsertOpts {
	if a.Preview {
		return river.InsertOpts{Queue: previewQueue, MaxAttempts: 3}
	}
	return river.InsertOpts{Queue: importQueue, MaxAttempts: 5}
}

// work starts from the top after a crash: entries that were saved by then are found unchanged.
func (s *Service) work(ctx context.Context, job *river.Job[workArgs]) error {
	if !job.Args.Preview { // the queue's one worker is only this gateway's
		held, release, err := s.platform.Cluster.Lock(ctx, importQueue)
		if err != nil {
			return err
		}
		defer release()
		ctx = held
	}
	upload, err := s.Get(ctx, job.Args.Who, job.Args.ID)
	if fault.ErrNotFound.Is(err) || err == nil && !upload.Busy() {
		return nil
	} else if err != nil {
		return err
	}
	r := s.newRun(job.Args.Who, upload.Settings, job.Args.Preview)
	r.upload = upload.ID
	r.progress = func(ctx context.Context, entries int) error { return s.advance(ctx, upload.ID, entries) }
	err = s.withLayout(ctx, upload, func(layout Layout) error { return r.plan(ctx, layout) })
	if err == nil {
		err = s.setTotal(ctx, upload.ID, len(r.records))
	}
	if err == nil {
		err = r.save(ctx)
	}
	switch {
	case err == nil:
		return s.finish(ctx, upload.ID, r)
	case !isPassing(err):
		return s.fail(ctx, upload.ID, fault.From(err))
	case job.Attempt >= job.MaxAttempts:
		s.platform.Log.Error("giving up an import", "import", upload.ID, "error", err)
		return s.fail(context.WithoutCancel(ctx), upload.ID, errInterrupted.New(fault.From(err).Text))
	}
	return err
}

type purgeArgs struct{}

func (purgeArgs) Kind() string { return "import_purge" }

// purge removes old files before their rows, so that a crash leaves no file that nothing names.
func (s *Service) purge(ctx context.Context, _ *river.Job[purgeArgs]) error {
	before := time.Now().AddDate(0, 0, -KeepDays).UnixMilli()
	if _, err := s.platform.DB.ExecContext(ctx, "DELETE FROM import_claims WHERE at < $1", before); err != nil {
		return err
	}
	ids, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT id FROM imports WHERE used_at < $1", before)
	for _, id := range ids {
		if err := s.platform.Lake.RemoveBlob(ctx, blobName(id)); err != nil {
			return err
		}
		if _, err := s.platform.DB.ExecContext(ctx, "DELETE FROM imports WHERE id = $1", id); err != nil {
			return err
		}
	}
	return err
}
