// Package jobs runs durable background work with River, on the node's SQL database.
//
// A job runs at least once: again after an error, a stop or a crash. Work must therefore be safe
// to repeat. It never runs on two of a node's gateways at once.
package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/store"
)

const (
	defaultWorkers = 4
	// stopGrace is how long running jobs may go on after Stop, before their contexts are cancelled.
	stopGrace = 2 * time.Second
	// rescueAfter is far above any real job, because River starts a second copy of a job that has
	// run for this long. Jobs cut off by a crash do not wait for it; see rescue.
	rescueAfter = 7 * 24 * time.Hour
)

// Queue holds the node's jobs. Use cases register their work on it before Start.
type Queue struct {
	// DiskFull, if set before Start, tells whether jobs have room to write.
	DiskFull func() bool

	db      *sql.DB
	cluster *cluster.Cluster
	log     *slog.Logger
	client  *river.Client[*sql.Tx]
	workers *river.Workers
	hasWork bool
	running sync.Map // by job id
	// wake makes a queue look for jobs now.
	wake func(queue string)
	// leave ends what Start began besides River.
	leave func()
}

// New prepares River's tables. Jobs can be enqueued at once, and run after Start.
func New(ctx context.Context, db *sql.DB, c *cluster.Cluster, log *slog.Logger) (*Queue, error) {
	q := &Queue{db: db, cluster: c, log: log, workers: river.NewWorkers(), wake: func(string) {}, leave: func() {}}
	var driver riverdriver.Driver[*sql.Tx]
	if c.Shared() {
		listeners, err := listenerPool(ctx, db)
		if err != nil {
			return nil, err
		}
		driver, q.leave = riverdatabasesql.NewWithPgxListener(db, listeners), listeners.Close
	} else {
		waking := newWakingDriver(db)
		driver, q.wake = waking, waking.wake
	}
	err := c.Do(ctx, "job tables", func(ctx context.Context) error { return migrate(ctx, driver) })
	if err != nil {
		q.leave()
		return nil, err
	}
	q.client, err = river.NewClient[*sql.Tx](driver, &river.Config{
		ID: c.ID(),
		// River narrates its every step at the info level; failures come through the error handler.
		Logger:               slog.New(warningsOnly{log.Handler()}),
		ErrorHandler:         failures{log},
		Workers:              q.workers,
		Queues:               map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: defaultWorkers}},
		FetchCooldown:        2 * time.Millisecond,
		JobTimeout:           -1,
		RescueStuckJobsAfter: rescueAfter,
		SoftStopTimeout:      stopGrace,
	})
	return q, err
}

func migrate(ctx context.Context, driver riverdriver.Driver[*sql.Tx]) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err == nil { // the first release may have left one, which nothing would take
		err = driver.GetExecutor().Exec(ctx, "DELETE FROM river_job WHERE kind = 'grant.warn_of_expiry'")
	}
	if err != nil {
		return fmt.Errorf("preparing the job tables: %w", err)
	}
	return nil
}

// Handle registers the work for one kind of job. It has no time limit. An error retries the job
// with a growing delay, 25 times in all unless the arguments' InsertOpts say otherwise;
// river.JobCancel gives up, and river.JobSnooze waits without counting an attempt. Nor does an error
// count while the node is Hindered.
func Handle[T river.JobArgs](q *Queue, work func(ctx context.Context, job *river.Job[T]) error) {
	river.AddWorker(q.workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		return q.attend(ctx, job.ID, func(ctx context.Context) error { return work(ctx, job) })
	}))
	q.hasWork = true
}

// AddQueue adds a named queue with its own number of workers, so that long jobs do not hold up
// short ones. A job chooses it in its arguments' InsertOpts method.
func (q *Queue) AddQueue(name string, workers int) error {
	return q.client.Queues().Add(name, river.QueueConfig{MaxWorkers: workers})
}

// Every enqueues a job soon after Start and then at each interval.
func (q *Queue) Every(interval time.Duration, args river.JobArgs) {
	q.client.PeriodicJobs().Add(river.NewPeriodicJob(river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return args, nil },
		&river.PeriodicJobOpts{RunOnStart: true}))
}

// Enqueue stores a job, which starts at once if a worker is free.
func (q *Queue) Enqueue(ctx context.Context, args river.JobArgs) error {
	return store.Tx(ctx, q.db, func(tx *sql.Tx) error { return q.EnqueueTx(ctx, tx, args) })
}

// EnqueueTx stores a job that exists, and starts, only if the transaction commits.
func (q *Queue) EnqueueTx(ctx context.Context, tx *sql.Tx, args river.JobArgs) error {
	inserted, err := q.client.InsertTx(ctx, tx, args, nil)
	if err != nil {
		return fmt.Errorf("enqueueing %s: %w", args.Kind(), err)
	}
	// The woken fetch needs the write lock that tx holds, so it runs just after the commit.
	q.wake(inserted.Job.Queue)
	return nil
}

// Start begins working, until Stop; ctx bounds only the start itself. A gateway that takes no work
// only enqueues.
func (q *Queue) Start(ctx context.Context) error {
	if !q.hasWork || !q.cluster.Works() {
		return nil
	}
	if err := q.rescue(ctx); err != nil {
		return fmt.Errorf("releasing interrupted jobs: %w", err)
	}
	q.watch(ctx)
	return q.client.Start(context.WithoutCancel(ctx))
}

// Stop lets running jobs finish briefly, cancels the rest and waits for them until ctx ends.
// Cancelled jobs run again after the next Start.
func (q *Queue) Stop(ctx context.Context) error {
	defer q.leave()
	return q.client.Stop(ctx)
}

// failures logs each failed attempt and leaves the retry to River.
type failures struct{ log *slog.Logger }

func (f failures) HandleError(ctx context.Context, job *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	f.log.WarnContext(ctx, "job failed", "kind", job.Kind, "job", job.ID, "attempt", job.Attempt, "error", err)
	return nil
}

func (f failures) HandlePanic(ctx context.Context, job *rivertype.JobRow, value any, trace string) *river.ErrorHandlerResult {
	f.log.ErrorContext(ctx, "job panicked", "kind", job.Kind, "job", job.ID, "panic", value, "trace", trace)
	return nil
}

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
