package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivertype"

	"github.com/catalogchain/catalogchain/gateway/store"
)

// CopyDatabase is store.Copy with the unfinished jobs, which River keeps differently on each engine.
func CopyDatabase(ctx context.Context, from, to *sql.DB) ([]store.Copied, error) {
	if err := migrate(ctx, plainDriver(from)); err != nil {
		return nil, err
	}
	snapshot, err := store.Snapshot(ctx, from)
	if err != nil {
		return nil, err
	}
	defer func() { _ = snapshot.Rollback() }() // it only read
	return CopySnapshot(ctx, from, snapshot, to)
}

// CopySnapshot is CopyDatabase from a moment of the caller's choosing.
func CopySnapshot(ctx context.Context, from *sql.DB, snapshot *sql.Tx, to *sql.DB) ([]store.Copied, error) {
	source, target := plainDriver(from), plainDriver(to)
	if err := migrate(ctx, target); err != nil {
		return nil, err
	}
	jobs := store.Copied{Table: "river_job"}
	copied, err := store.Copy(ctx, from, snapshot, to, func(from, to *sql.Tx) (err error) {
		if jobs.Rows, err = copyJobs(ctx, source.UnwrapExecutor(from), target.UnwrapExecutor(to)); err != nil {
			return fmt.Errorf("jobs: %w", err)
		}
		const unfinished = "SELECT count(*) FROM river_job WHERE finalized_at IS NULL"
		had, err := store.Value[int64](from.QueryRowContext(ctx, unfinished))
		has, errHas := store.Value[int64](to.QueryRowContext(ctx, unfinished))
		if err = errors.Join(err, errHas); err == nil && has != had {
			err = fmt.Errorf("%d jobs arrived of %d", has, had)
		}
		return err
	})
	return append(copied, jobs), err
}

func plainDriver(db *sql.DB) riverdriver.Driver[*sql.Tx] {
	if store.IsPostgreSQL(db) {
		return riverdatabasesql.New(db)
	}
	return riversqlite.New(db)
}

func copyJobs(ctx context.Context, from, to riverdriver.Executor) (count int64, err error) {
	for last := int64(0); ; {
		jobs, err := from.JobList(ctx, &riverdriver.JobListParams{
			Max: 1000, OrderByClause: "id", WhereClause: fmt.Sprint("finalized_at IS NULL AND id > ", last),
		})
		if err != nil || len(jobs) == 0 {
			return count, err
		}
		for _, job := range jobs {
			if job.State == rivertype.JobStateRunning {
				job.State, job.MaxAttempts = rivertype.JobStateAvailable, max(job.MaxAttempts, job.Attempt+1)
			}
			_, err := to.JobInsertFull(ctx, &riverdriver.JobInsertFullParams{
				Attempt: job.Attempt, CreatedAt: &job.CreatedAt, EncodedArgs: job.EncodedArgs, Kind: job.Kind, MaxAttempts: job.MaxAttempts,
				Metadata: job.Metadata, Priority: job.Priority, Queue: job.Queue, ScheduledAt: &job.ScheduledAt, State: job.State, Tags: []string{},
			})
			if err != nil {
				return count, err
			}
			last, count = job.ID, count+1
		}
	}
}
