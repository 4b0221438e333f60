package collection

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrStopped pauses a task. Its details say how the source differs from what the task needs.
var ErrStopped = fault.Define(fault.Conflict, "task.source_changed",
	"the source no longer fits the entry, so the task is paused", "数据源与目录不再一致，任务已暂停")

// ErrNoPeriod ends a repair of a period that the provider has not reported.
var ErrNoPeriod = fault.Define(fault.NotFound, "task.no_period", "the source has no report for the period %q", "数据源中没有周期 %q 的对账记录")

const (
	// A run that follows its source looks again after each lingerStep, so a batch gathers that much.
	lingerStep = time.Second
	lingerFor  = 10 * time.Minute
)

// Pull is one run, as its source sees it. It is for one goroutine.
type Pull struct {
	*Binding
	Order
	// Items are those of the published entry. Rows have a value for each.
	Items []*ledgerpb.Item
	// Place names the source in reconciliations. The source sets it before its first batch.
	Place Place
	// Attacher is set by a source whose rows have attachments, unless they come in files.
	Attacher Attacher

	run          *run
	plan         *plan
	shape        lake.Columns
	barred       func(*lake.Row) bool // nil unless values were erased from the entry
	began, saved time.Time
}

// Place is where rows come from.
type Place struct{ Database, Table, Kind string }

// workPull takes a run to its end. Whatever an earlier attempt or run left half done belongs to the
// task, and is taken up first.
func (s *Service) workPull(ctx context.Context, r *run, attempt int) error {
	if r.Finished() {
		return nil
	}
	if _, err := s.DB.ExecContext(ctx, "INSERT INTO pulls (task) VALUES ($1) ON CONFLICT DO NOTHING", r.Task); err != nil {
		return err
	}
	b, err := s.bind(ctx, r.Task)
	if err != nil {
		return err
	}
	p := &Pull{Binding: b, Order: r.Input.Order, run: r, began: time.Now()}
	if attempt > maxStarts {
		err = fmt.Errorf("the run was interrupted %d times", maxStarts)
	} else {
		err = p.pull(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case passing(err):
		s.Log.WarnContext(ctx, "a run is waiting for the ledger", "run", r.ID, "error", err)
		return river.JobSnooze(retryAfter)
	case err != nil && !lasting(err) && s.Jobs.Hindered(ctx):
		return err
	case err != nil:
		return p.fail(ctx, err)
	}
	return p.succeed(ctx)
}

func (p *Pull) pull(ctx context.Context) (err error) {
	s, r := p.service, p.run
	r.Report.Different, r.Report.Differences = 0, nil
	if err := s.save(ctx, r, Reading); err != nil {
		return err
	}
	if p.Trigger == Settling {
		return p.dropDrafts(ctx)
	}
	if p.plan, err = s.planFor(r); err != nil {
		return err
	}
	p.Items, p.shape = p.plan.content.Items, columnsOf(p.plan.content.Items)
	barred, err := s.Barred(ctx, r.Entry)
	if err != nil {
		return err
	}
	p.barred = barred.In(p.shape)
	if d := p.memory.Writing; d != nil && d.Record != nil {
		if err := p.settle(ctx); err != nil {
			return err
		}
	}
	if err := p.drop(ctx, &p.memory.Writing); err != nil {
		return err
	}
	if p.Trigger == Compact {
		return p.compact(ctx)
	}
	if err := p.fetch(ctx); err != nil || !p.collects() {
		return err
	}
	if err := p.drop(ctx, &p.memory.Saved); err != nil {
		return err
	}
	return s.compactIfDue(ctx, p.Task)
}

// fetch cuts the source's work short once the task may not go on, even if the source has stalled.
func (p *Pull) fetch(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel(nil)
	watcher.Go(func() {
		for range wait.Ticks(ctx, lingerStep) {
			if err := p.goesOn(); err != nil {
				cancel(err)
			}
		}
	})
	if err := p.service.pullers[p.Task.Source].Pull(ctx, p); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (p *Pull) succeed(ctx context.Context) error {
	s, r := p.service, p.run
	r.Percent = 100
	if p.collects() {
		_, err := s.planNext(ctx, r.Task, false)
		if err := errors.Join(err, p.Clear(ctx, alerts.Failing, ""), p.Clear(ctx, alerts.Stopped, "")); err != nil {
			return err
		}
	}
	if p.Trigger == Scheduled && r.Report.Batches == 0 && r.Report.Mismatched == 0 {
		if _, err := s.DB.ExecContext(ctx, "DELETE FROM runs WHERE task = $1 AND idle AND id <> $2", r.Task, r.ID); err != nil {
			return err
		}
		if _, err := s.DB.ExecContext(ctx, "UPDATE runs SET idle = TRUE WHERE id = $1", r.ID); err != nil {
			return err
		}
	}
	return s.save(ctx, r, Succeeded)
}

func (p *Pull) fail(ctx context.Context, cause error) error {
	s, r := p.service, p.run
	if !lasting(cause) {
		s.Log.ErrorContext(ctx, "a run failed", "run", r.ID, "error", cause)
	}
	if ErrStopped.Is(cause) {
		r.Report.Problems = nil // they leave room for the differences
	}
	r.Report.fail(cause)
	switch {
	case ErrStopped.Is(cause):
		if err := p.Raise(ctx, alerts.Stopped, "", fault.Text{EN: fault.From(cause).In("en"), ZH: fault.From(cause).In("zh")}); err != nil {
			return err
		}
		if _, err := s.pause(ctx, access.Node, r.Task, true); err != nil && !lasting(err) {
			return err
		}
	case p.collects() && p.goesOn() == nil && !ErrNoPeriod.Is(cause):
		failures, err := s.planNext(ctx, r.Task, true)
		if err == nil && failures >= failuresToAlert {
			err = p.Raise(ctx, alerts.Failing, "", fault.Textf("%d runs in a row have failed. The last: %s", "已连续 %d 次归集失败。最近一次：%s",
				failures, fault.Explain(r.Report.Failure.Code)))
		}
		if err != nil {
			return err
		}
	}
	return s.save(ctx, r, Failed)
}

// collects reports whether the run takes the place of a scheduled one.
func (p *Pull) collects() bool {
	return p.Trigger == Scheduled || p.Trigger == Manual || p.Trigger == Repair
}

// goesOn refuses a task that has been paused, closed or taken offline since its run began.
func (p *Pull) goesOn() error {
	x := p.service.Index.Reader()
	task, entry := x.Record(ledgerpb.TaskKey(p.Task.Id)).GetTask(), x.Record(ledgerpb.EntryKey(p.Task.Entry)).GetEntry()
	if x.Err != nil {
		return x.Err
	}
	return rules.CheckCollectable(task, entry)
}

// Save moves the cursor without a batch.
func (p *Pull) Save(ctx context.Context, cursor any) error {
	encoded, err := json.Marshal(cursor)
	if err != nil || bytes.Equal(encoded, p.memory.Cursor) {
		return err
	}
	p.memory.Cursor = encoded
	return p.remember(ctx, p.service.DB)
}

// Linger waits a moment and reports whether a real-time run should look again. It should not once
// another run waits for its turn, or the task or its entry has changed.
func (p *Pull) Linger(ctx context.Context) bool {
	if !p.run.live || time.Since(p.began) > lingerFor {
		return false
	}
	if !wait.For(ctx, lingerStep) {
		return false
	}
	schedule, err := store.Value[string](p.service.DB.QueryRowContext(ctx, "SELECT schedule FROM pulls WHERE task = $1", p.Task.Id))
	return err == nil && schedule == Realtime && p.undisturbed(ctx)
}

// count notes one more row, the done-th of about expected, and now and then looks whether the run may go on.
func (p *Pull) count(ctx context.Context, done, expected uint64) error {
	r := p.run
	if r.Rows++; done%progressRows != 0 || time.Since(p.saved) < progressEvery {
		return nil
	}
	if p.saved = time.Now(); expected > 0 {
		r.Percent = int(min(100*done/expected, 99))
	}
	return cmp.Or(p.goesOn(), p.service.saveProgress(ctx, r))
}
