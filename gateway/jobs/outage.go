package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/store"
)

const (
	lookEvery = 500 * time.Millisecond
	// strandedAfter is far above the time that River takes to start a job or to note its end.
	strandedAfter = 5 * time.Second
)

// Hindered reports whether the disk is full or the database out of reach, so that a job's error
// says nothing about the job.
func (q *Queue) Hindered(ctx context.Context) bool {
	return q.DiskFull != nil && q.DiskFull() || q.db.PingContext(ctx) != nil
}

// attend runs a job once. If it fails in an outage, it waits that out and starts again uncounted.
func (q *Queue) attend(ctx context.Context, job int64, work func(context.Context) error) error {
	if _, already := q.running.LoadOrStore(job, true); already {
		return river.JobSnooze(rescueEvery)
	}
	defer q.running.Delete(job)
	err := q.alone(ctx, job, work)
	if _, cancelled := errors.AsType[*river.JobCancelError](err); err == nil || cancelled || ctx.Err() != nil || !q.Hindered(ctx) {
		return err
	}
	q.log.WarnContext(ctx, "a job is waiting for the disk or the database", "job", job, "error", err)
	for tick := time.Tick(lookEvery); ctx.Err() == nil && q.Hindered(ctx); {
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
	return river.JobSnooze(0)
}

// freeStranded releases, until ctx ends, the jobs that the database has as running here and that are
// not: the answer to their fetch was lost, or their end could not be written. River would leave them
// for as long as this gateway lives.
func (q *Queue) freeStranded(ctx context.Context, every time.Duration) {
	type attempt struct{ job, number int64 }
	mine, args := "", []any{}
	if q.cluster.Shared() {
		mine, args = " AND attempted_by[cardinality(attempted_by)] = $1", []any{q.cluster.ID()}
	}
	var suspects map[attempt]bool
	for tick := time.Tick(every); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		// An error means that the outage goes on, and the next look makes up for it.
		marked, _ := store.All(ctx, q.db, func(row store.Row) (a attempt, err error) {
			err = row.Scan(&a.job, &a.number)
			return a, err
		}, "SELECT id, attempt FROM river_job WHERE state = 'running'"+mine, args...)
		idle := map[attempt]bool{}
		for _, a := range marked {
			if _, running := q.running.Load(a.job); running {
				continue
			}
			if idle[a] = true; suspects[a] {
				_, err := q.db.ExecContext(ctx, "UPDATE river_job SET state = 'available', attempt = attempt - 1 WHERE state = 'running' AND id = $1 AND attempt = $2", a.job, a.number)
				q.log.WarnContext(ctx, "releasing a job that an outage left marked as running", "job", a.job, "error", err)
			}
		}
		suspects = idle
	}
}
