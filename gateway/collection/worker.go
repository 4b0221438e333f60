package collection

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	queueName = "collection"
	workers   = 4
	// Runs that follow a source mostly wait, and must not hold up the others.
	liveQueue   = "collection_live"
	liveWorkers = 100
	// A run fails after this many errors of the node's own, such as a batch that the disk cannot hold.
	maxErrors = 3
	// A run that was begun this often is not read again: it may be what brings the node down.
	maxStarts  = 10
	retryAfter = 2 * time.Second
)

type runJob struct {
	Run  string `json:"run"`
	Live bool   `json:"live,omitempty"`
}

func (runJob) Kind() string { return "collect" }

// The job must outlast any trouble, since the entry's later runs wait for this one to end.
func (j runJob) InsertOpts() river.InsertOpts {
	opts := river.InsertOpts{Queue: queueName, MaxAttempts: 10_000}
	if j.Live {
		opts.Queue = liveQueue
	}
	return opts
}

type sweepJob struct{}

func (sweepJob) Kind() string { return "sweep_uploads" }

func (s *Service) sweep(ctx context.Context, _ *river.Job[sweepJob]) error {
	needed, err := store.All(ctx, s.DB, store.Value[string], "SELECT id FROM runs WHERE finished_at IS NULL")
	if err != nil {
		return err
	}
	return s.uploads.sweep(ctx, needed)
}

// work takes a run to its end from wherever an earlier attempt left it. The order is: write the
// batch and sync it, save its record, commit that to the ledger, and only then report success.
func (s *Service) work(ctx context.Context, job *river.Job[runJob]) error {
	r, err := s.load(ctx, job.Args.Run)
	if err != nil {
		return err
	}
	if r.Input.Trigger != "" {
		return s.workPull(ctx, r, job.Attempt)
	}
	if !r.Finished() {
		err := s.advance(ctx, r, job.Attempt)
		if err != nil && ctx.Err() == nil && (lasting(err) || r.record == nil && !passing(err) && job.Attempt >= maxErrors && !s.Jobs.Hindered(ctx)) {
			err = s.fail(ctx, r, err)
		}
		if passing(err) {
			s.Log.WarnContext(ctx, "a run is waiting for the ledger", "run", r.ID, "error", err)
			return river.JobSnooze(retryAfter)
		} else if err != nil {
			return err
		}
	}
	// A backup that saw the run unfinished needs its file, which the sweep then takes.
	if busy, err := platform.BackingUp(ctx, s.DB); err != nil || busy {
		return err
	}
	return s.sources[r.source].release(ctx, r)
}

// passing reports whether an error says only that the ledger is busy, out of reach or in repair.
func passing(err error) bool {
	if err == nil {
		return false
	}
	kind := fault.From(err).Kind
	return kind == fault.Unavailable || kind == fault.Overloaded || ledger.ErrDamaged.Is(err)
}

// lasting reports whether trying again would meet the same refusal.
func lasting(err error) bool { return !passing(err) && fault.From(err).Kind != fault.Internal }

func (s *Service) advance(ctx context.Context, r *run, attempt int) error {
	for {
		if r.record == nil {
			if attempt > maxStarts {
				return fmt.Errorf("the run was interrupted %d times", maxStarts)
			}
			if recorded, err := s.discard(ctx, r); err != nil || recorded {
				return err
			}
			if err := s.prepare(ctx, r); err != nil {
				return err
			}
		}
		number, err := s.record(ctx, r.actor, r.ID, r.record)
		if err == nil {
			return s.succeed(ctx, r, number)
		}
		entry, readErr := s.Index.Get(ledgerpb.EntryKey(r.Entry))
		if !rules.ErrBatchOrder.Is(err) || readErr != nil {
			return err
		}
		if entry.GetEntry().GetLive().GetNumber() == r.record.Version {
			return ledger.ErrBehind.New().Because(err)
		}
		// A version was published meanwhile. Its grades or code lists may differ, so start over.
		r.record = nil
	}
}

func (s *Service) prepare(ctx context.Context, r *run) (err error) {
	if r.record, err = s.collect(ctx, r); err != nil {
		return err
	}
	r.Percent = 100
	return s.save(ctx, r, Recording)
}

// record commits a batch. The ledger takes it once under its key, however often it is sent.
func (s *Service) record(ctx context.Context, who access.Principal, key string, record *ledgerpb.Batch) (number uint64, err error) {
	outcome, err := s.Ledger.Do(ledger.WithKey(ctx, "run\x00"+key), who, record.Manifest, func() (*ledgerpb.Command, error) {
		x, batch := s.Index.Reader(), proto.CloneOf(record)
		batch.Number = x.Record(ledgerpb.ResourceKey(batch.Entry)).GetResource().GetLastBatch() + 1
		batch.Previous = x.Record(ledgerpb.TaskKey(batch.Task)).GetTask().GetLastBatch()
		return &ledgerpb.Command{Body: &ledgerpb.Command_RecordBatch{RecordBatch: batch}}, x.Err
	})
	if err != nil {
		return 0, err
	}
	written, err := s.Written(outcome)
	return written.GetBatch().GetNumber(), err
}

func (s *Service) succeed(ctx context.Context, r *run, number uint64) error {
	if err := s.compactIfDue(ctx, &ledgerpb.Task{Id: r.Task, Entry: r.Entry, Source: r.source}); err != nil {
		return err
	}
	r.batch, r.Percent = number, 100
	return s.save(ctx, r, Succeeded)
}

func (s *Service) fail(ctx context.Context, r *run, cause error) error {
	rows, report := r.Rows, r.Report
	if recorded, err := s.discard(ctx, r); err != nil || recorded {
		return err
	}
	if !lasting(cause) {
		s.Log.ErrorContext(ctx, "a run failed", "run", r.ID, "error", cause)
	}
	r.Rows, r.Report = rows, report
	r.Report.fail(cause)
	return s.save(ctx, r, Failed)
}

// discard takes a run back to its start and deletes its files, unless the ledger turns out to hold
// its batch: then the run has succeeded, whatever this node believed.
func (s *Service) discard(ctx context.Context, r *run) (recorded bool, err error) {
	found, err := s.recorded(ctx, r.Task, r.lakeID(), r.height)
	if err != nil {
		return false, err
	}
	if found != nil {
		r.Rows = int64(found.Received)
		return true, s.succeed(ctx, r, found.Number)
	}
	// The record goes first, so that no later attempt can commit it without its files.
	r.record, r.Rows, r.Percent, r.Report = nil, 0, 0, Report{}
	if err := s.save(ctx, r, Reading); err != nil {
		return false, err
	}
	return false, s.Lake.Remove(ctx, r.lakeID())
}

// recorded returns the ledger's record of some files, if a task made one in or after a block.
func (s *Service) recorded(ctx context.Context, task, lakeID string, height uint64) (found *ledgerpb.Batch, err error) {
	if err := s.Ledger.Confirm(ctx); err != nil {
		return nil, err
	}
	err = s.Index.Since(index.BatchesOf(task), height, func(item index.Item) error {
		if item.GetBatch().GetLakeId() == lakeID {
			found = item.GetBatch()
		}
		return nil
	})
	return found, err
}
