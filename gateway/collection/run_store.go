package collection

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const selectRuns = `SELECT id, entry, task, source, input, started_by, height, state, rows_read, percent, record, report, batch,
	started_at, finished_at, live FROM runs `

func reportPurpose(id string) string { return "run report " + id }

func (s *Service) scanRun(row store.Row) (*run, error) {
	var r run
	var input, actor, record, report []byte
	var started int64
	var finished sql.NullInt64
	err := row.Scan(&r.ID, &r.Entry, &r.Task, &r.source, &input, &actor, &r.height, &r.State, &r.Rows, &r.Percent,
		&record, &report, &r.batch, &started, &finished, &r.live)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(json.Unmarshal(input, &r.Input), json.Unmarshal(actor, &r.actor)); err != nil {
		return nil, err
	}
	r.StartedBy, r.StartedAt = r.actor.Name, time.UnixMilli(started).UTC()
	if finished.Valid {
		r.FinishedAt = new(time.UnixMilli(finished.Int64).UTC())
	}
	if len(record) > 0 {
		r.record = new(ledgerpb.Batch)
		if err := proto.Unmarshal(record, r.record); err != nil {
			return nil, err
		}
	}
	if len(report) == 0 {
		return &r, nil
	}
	if report, err = s.Keys.Unseal(reportPurpose(r.ID), report); err != nil {
		return nil, err
	}
	return &r, json.Unmarshal(report, &r.Report)
}

func (s *Service) load(ctx context.Context, id string) (*run, error) {
	r, err := s.scanRun(s.DB.QueryRowContext(ctx, selectRuns+"WHERE id = $1", id))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fault.ErrNotFound.New(runNoun, quality.Excerpt(id))
	}
	return r, err
}

// enqueue stores a new run and returns its id, or the id of the run that the same request made.
// Only an entry's oldest unfinished run has a job, so that its batches keep their order.
func (s *Service) enqueue(ctx context.Context, r *run, request *string) (id string, err error) {
	input, inputErr := json.Marshal(r.Input)
	actor, err := json.Marshal(r.actor)
	if err := errors.Join(inputErr, err); err != nil {
		return "", err
	}
	err = store.Tx(ctx, s.DB, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, "SELECT id FROM runs WHERE request = $1", request).Scan(&id); !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if r.Input.Trigger == Pushed { // every gateway that takes a push may wake its task
			if err := tx.QueryRowContext(ctx, "SELECT id FROM runs WHERE entry = $1 AND task = $2 AND finished_at IS NULL", r.Entry, r.Task).Scan(&id); !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		waiting, err := store.Value[int](tx.QueryRowContext(ctx, "SELECT count(*) FROM runs WHERE entry = $1 AND finished_at IS NULL", r.Entry))
		if err != nil {
			return err
		} else if waiting >= MaxWaiting {
			return ErrWaiting.New(waiting)
		}
		id = r.ID
		_, err = tx.ExecContext(ctx, `
			INSERT INTO runs (id, entry, number, task, source, input, started_by, request, height, state, started_at, live)
			SELECT $1, $2, coalesce(max(number), 0) + 1, $3, $4, $5, $6, $7, $8, $9, $10, $11 FROM runs WHERE entry = $2`,
			r.ID, r.Entry, r.Task, r.source, string(input), string(actor), request, s.Index.Head().Height, Queued, time.Now().UnixMilli(), r.live)
		if err != nil || waiting > 0 {
			return err
		}
		return s.Jobs.EnqueueTx(ctx, tx, runJob{r.ID, r.live})
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

func (s *Service) saveProgress(ctx context.Context, r *run) error {
	_, err := s.DB.ExecContext(ctx, "UPDATE runs SET rows_read = $1, percent = $2 WHERE id = $3", r.Rows, r.Percent, r.ID)
	return err
}

// save moves a run to a state. One that ends it gives the entry's next run its turn.
func (s *Service) save(ctx context.Context, r *run, state string) error {
	record, recordErr := proto.Marshal(r.record)
	report, err := json.Marshal(r.Report)
	if err := errors.Join(recordErr, err); err != nil {
		return err
	}
	var finished *int64
	if state == Succeeded || state == Failed {
		finished = new(time.Now().UnixMilli())
	}
	r.State = state
	return store.Tx(ctx, s.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			UPDATE runs SET state = $1, rows_read = $2, percent = $3, record = $4, report = $5, batch = $6, finished_at = $7 WHERE id = $8`,
			state, r.Rows, r.Percent, record, s.Keys.Seal(reportPurpose(r.ID), report), r.batch, finished, r.ID)
		if err != nil || finished == nil {
			return err
		}
		next, err := store.All(ctx, tx, func(row store.Row) (job runJob, err error) {
			err = row.Scan(&job.Run, &job.Live)
			return job, err
		}, "SELECT id, live FROM runs WHERE entry = $1 AND finished_at IS NULL ORDER BY number LIMIT 1", r.Entry)
		if err != nil || len(next) == 0 {
			return err
		}
		return s.Jobs.EnqueueTx(ctx, tx, next[0])
	})
}
