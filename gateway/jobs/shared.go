package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

const rescueEvery = time.Second

// listenerPool is where River takes the connection on which it hears of new jobs.
func listenerPool(ctx context.Context, db *sql.DB) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig("pool_max_conns=1")
	if err != nil {
		return nil, err
	}
	if config.ConnConfig, err = store.Connection(ctx, db); err != nil {
		return nil, err
	}
	return pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
}

// alone runs a job under a lease, which ends the work of a gateway that was taken for dead.
func (q *Queue) alone(ctx context.Context, job int64, work func(context.Context) error) error {
	if !q.cluster.Shared() {
		return work(ctx)
	}
	held, release, err := q.cluster.TryLock(ctx, "job "+strconv.FormatInt(job, 10))
	if err != nil {
		return river.JobSnooze(rescueEvery)
	}
	defer release()
	err = work(held)
	if err != nil && (errors.Is(context.Cause(held), store.ErrLeaseLost) || errors.Is(err, store.ErrLeaseLost)) {
		return river.JobSnooze(0)
	}
	return err
}

// rescue releases what crashed gateways left marked as running, or as River's leader, now instead
// of after a time-out. With SQLite there is one gateway, so at its start that is everything.
func (q *Queue) rescue(ctx context.Context) error {
	runner, leader := "TRUE", "TRUE"
	if q.cluster.Shared() {
		runner, leader = cluster.Gone("attempted_by[cardinality(attempted_by)]"), cluster.Gone("leader_id")
	}
	// The cut-off attempt still counts, so a job that brings the process down is given up in the end.
	_, err := q.db.ExecContext(ctx, fmt.Sprintf(`
		UPDATE river_job SET state = 'available' WHERE state = 'running' AND attempt < max_attempts AND %[1]s;
		UPDATE river_job SET state = 'discarded', finalized_at = CURRENT_TIMESTAMP WHERE state = 'running' AND attempt >= max_attempts AND %[1]s;
		DELETE FROM river_leader WHERE %[2]s`, runner, leader))
	return err
}

// watch releases, until Stop, the jobs that nobody works on.
func (q *Queue) watch(ctx context.Context) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var watching sync.WaitGroup
	watching.Go(func() { q.freeStranded(ctx, strandedAfter) })
	if q.cluster.Shared() {
		watching.Go(func() { q.cluster.Lead(ctx, "rescue jobs", q.rescueOthers) })
	}
	rest := q.leave
	q.leave = func() {
		stop()
		watching.Wait()
		rest()
	}
}

func (q *Queue) rescueOthers(ctx context.Context) {
	for range wait.Rounds(ctx, rescueEvery) {
		if err := q.rescue(ctx); err != nil && ctx.Err() == nil {
			q.log.Warn("releasing interrupted jobs", "error", err)
		}
	}
}
