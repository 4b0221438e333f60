package collection

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// An erased row mostly still stands in its source, where a recount or a whole load would find it.
// So an entry bars its values, and a row that has one is stored as erased from the start.

// NoSubjects starts a set of subjects under an entry's own secret.
func (s *Service) NoSubjects(code string) *lake.Subjects {
	return lake.NewSubjects(s.Keys.Derive("barred values " + code))
}

// Barred returns the values that an entry no longer takes.
func (s *Service) Barred(ctx context.Context, code string) (*lake.Subjects, error) {
	barred := s.NoSubjects(code)
	_, err := store.All(ctx, s.DB, func(row store.Row) (item string, err error) {
		var mark string
		if err = row.Scan(&item, &mark); err == nil {
			barred.Add(item, mark)
		}
		return item, err
	}, "SELECT item, mark FROM barred_values WHERE entry = $1", code)
	return barred, err
}

// Bar sets the marks that an erasure bars from an entry, for the runs that begin from now on.
func (s *Service) Bar(ctx context.Context, code, erasure, item string, marks []string) error {
	return store.Tx(ctx, s.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM barred_values WHERE entry = $1 AND erasure = $2", code, erasure)
		for i := 0; i < len(marks) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, "INSERT INTO barred_values (entry, erasure, item, mark) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", code, erasure, item, marks[i])
		}
		return err
	})
}

// Barring reports whether an erasure bars any value.
func (s *Service) Barring(ctx context.Context, code, erasure string) (bool, error) {
	return store.Value[bool](s.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM barred_values WHERE entry = $1 AND erasure = $2)", code, erasure))
}

// Settle queues, once for an erasure, a run of each of an entry's tasks that drops any half-done load.
// Runs take turns, so when it reports that those have ended, so have all that began before the bar.
func (s *Service) Settle(ctx context.Context, code, erasure string) (ended bool, err error) {
	var tasks []*ledgerpb.Task
	err = s.Index.Since(index.TasksOf(code), 0, func(item index.Item) error {
		tasks = append(tasks, item.GetTask())
		return nil
	})
	ended = err == nil
	for _, task := range tasks {
		id, err := s.enqueue(ctx, pullRun(access.Node, task, Order{Trigger: Settling}), new("settle "+erasure+" "+task.Id))
		if ErrWaiting.Is(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		r, err := s.load(ctx, id)
		if err != nil {
			return false, err
		}
		ended = ended && r.Finished()
	}
	return ended, err
}

// dropDrafts is the work of such a run. A batch that the ledger already has still moves the cursor.
func (p *Pull) dropDrafts(ctx context.Context) error {
	if d := p.memory.Writing; d != nil && d.Record != nil {
		found, err := p.service.recorded(ctx, p.Task.Id, d.LakeID, d.Height)
		if found != nil {
			err = p.advance(ctx, d.Cursor, found.Reconciliation, found)
		}
		if err != nil {
			return err
		}
	}
	if err := p.drop(ctx, &p.memory.Writing); err != nil {
		return err
	}
	return cmp.Or(p.drop(ctx, &p.memory.Saved), p.service.Lake.Remove(ctx, p.lakeID(copyName+p.Task.Id)))
}

// ForgetReports takes all that may quote a row out of the reports of an entry's finished runs, and
// deletes its agency's trials. The counts stay.
func (s *Service) ForgetReports(ctx context.Context, code string) error {
	for after := ""; ; {
		runs, err := store.All(ctx, s.DB, s.scanRun, selectRuns+"WHERE entry = $1 AND finished_at IS NOT NULL AND id > $2 ORDER BY id LIMIT 200", code, after)
		if err != nil {
			return err
		} else if len(runs) == 0 {
			return s.quality.ForgetTrials(ctx, s.Index.Reader().Record(ledgerpb.EntryKey(code)).GetEntry().GetAgency())
		}
		for _, r := range runs {
			report := &r.Report
			if after = r.ID; report.Failure == nil && len(report.Problems)+len(report.Notes)+len(report.Differences) == 0 {
				continue
			}
			if report.Problems, report.Notes, report.Differences = nil, nil, nil; report.Failure != nil && !ErrBadRows.Is(report.Failure) {
				report.Failure = ErrForgotten.New()
			}
			encoded, err := json.Marshal(report)
			if err == nil {
				_, err = s.DB.ExecContext(ctx, "UPDATE runs SET report = $2 WHERE id = $1", r.ID, s.Keys.Seal(reportPurpose(r.ID), encoded))
			}
			if err != nil {
				return err
			}
		}
	}
}

// ErrForgotten stands for a fault that may have quoted a row.
var ErrForgotten = fault.Define(fault.Invalid, "erasure.forgotten",
	"the details were deleted with an erasure from this entry", "详情已随该目录的数据删除一并清除")
