package collection

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const maxKeepDays = 36_500

// Faults in cleaning a front machine.
var (
	ErrNotStaging = fault.Define(fault.Conflict, "retention.not_staging",
		"only front tables and folders under the Shanghai or Shandong convention are cleaned; any other source may be the agency's own data",
		"只清理按上海或山东规范设置的前置表和文件夹；其他数据源可能是部门的业务数据")
	ErrNotCleaning = fault.Define(fault.Conflict, "retention.off",
		"clean-up is not switched on for this task; the agency's approver does that", "该任务未启用前置机清理，须由部门负责人启用")
	ErrCleaned = fault.Define(fault.Conflict, "retention.cleaned",
		"the period %q has been cleaned from the front machine, so it cannot be collected again", "周期 %q 的数据已从前置机清理，无法重新归集")
)

// Cleaner is a Puller that takes the trigger Clean.
type Cleaner interface {
	// Stages reports whether a task's source is only a place where data waits to be collected.
	Stages(settings json.RawMessage) bool
}

// Retention says how long collected data stays on a task's front machine.
type Retention struct {
	Clean    bool `json:"clean" doc:"Delete there, once a day, what the lake holds unchanged. Off by default"`
	KeepDays int  `json:"keep_days" doc:"After its collection"`
}

func (s *Service) stages(task *ledgerpb.Task, settings json.RawMessage) bool {
	cleaner, ok := s.pullers[task.GetSource()].(Cleaner)
	return ok && cleaner.Stages(settings)
}

// SetRetention is for the agency's approver, since the node then deletes the agency's data.
func (s *Service) SetRetention(ctx context.Context, who access.Principal, id string, in Retention) (Task, error) {
	if err := who.Require(access.Approver); err != nil {
		return Task{}, err
	}
	task, err := s.Task(ctx, who, id)
	switch {
	case err != nil:
		return Task{}, err
	case task.Fetching == nil || task.Fetching.Retention == nil:
		return Task{}, ErrNotStaging.New()
	case in.KeepDays < 0 || in.KeepDays > maxKeepDays:
		return Task{}, rules.ErrForm.New(fmt.Sprint("0…", maxKeepDays)).At("keep_days")
	}
	access.Concerns(ctx, fmt.Sprintf("%s clean=%t keep_days=%d", ledgerpb.TaskKey(id), in.Clean, in.KeepDays))
	if _, err := s.DB.ExecContext(ctx, "UPDATE pulls SET keep_days = $2 WHERE task = $1", id, sql.NullInt64{Int64: int64(in.KeepDays), Valid: in.Clean}); err != nil {
		return Task{}, err
	}
	return s.Task(ctx, who, id)
}

func (s *Service) retention(ctx context.Context, task string) (Retention, error) {
	days, err := store.Value[sql.NullInt64](s.DB.QueryRowContext(ctx, "SELECT max(keep_days) FROM pulls WHERE task = $1", task))
	return Retention{days.Valid, int(days.Int64)}, err
}

// cleanDaily queues the day's clean-up, if that is switched on.
func (s *Service) cleanDaily(ctx context.Context, task *ledgerpb.Task) error {
	if r, err := s.retention(ctx, task.Id); err != nil || !r.Clean {
		return err
	}
	_, err := s.enqueue(ctx, pullRun(access.Node, task, Order{Trigger: Clean}), new("clean "+task.Id+" "+time.Now().In(platform.Zone).Format(time.DateOnly)))
	return err
}

// Spent gives the batch of a period that may be cleaned: clean-up is on, the period reconciled long
// enough ago, and its batch stands and passes every digest. Otherwise it gives nil.
func (p *Pull) Spent(ctx context.Context, period string) (*ledgerpb.Batch, error) {
	s := p.service
	r, err := s.retention(ctx, p.Task.Id)
	if err != nil || !r.Clean {
		return nil, cmp.Or[error](err, ErrNotCleaning.New())
	}
	last, err := p.Reconciled(ctx, period)
	if err != nil || last == nil || last.Batch == 0 || time.Since(last.Time) < time.Duration(r.KeepDays)*24*time.Hour {
		return nil, err
	}
	emptied, err := store.Value[bool](s.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM cleaned_periods WHERE task = $1 AND name = $2 AND emptied)", p.Task.Id, period))
	if err != nil || emptied {
		return nil, err
	}
	records, err := s.Platform.Batches(ctx, p.Task.Entry, last.Batch, last.Batch)
	if err != nil || !rules.Sound(records[0]) {
		return nil, err
	}
	batch, err := s.Lake.Batch(ctx, records[0])
	if err != nil {
		return nil, err
	}
	return records[0], batch.CheckFiles(ctx)
}

// Cleaning notes, before anything of a period is deleted, that it can no longer be collected again.
// An emptied period is not looked at again.
func (p *Pull) Cleaning(ctx context.Context, period string, emptied bool) error {
	_, err := p.service.DB.ExecContext(ctx, "INSERT INTO cleaned_periods (task, name, emptied) VALUES ($1, $2, $3) ON CONFLICT (task, name) DO UPDATE SET emptied = $3",
		p.Task.Id, period, emptied)
	return err
}

// Cleaned counts in the run's report what was deleted, and what was left because the lake does not hold it so.
func (p *Pull) Cleaned(deleted, left uint64) {
	p.run.Report.Cleaned += deleted
	p.run.Report.Left += left
}

// checkOrder refuses a run that the task's clean-up rules out.
func (s *Service) checkOrder(ctx context.Context, task string, order Order) error {
	if order.Trigger == Clean {
		if r, err := s.retention(ctx, task); err != nil || !r.Clean {
			return cmp.Or[error](err, ErrNotCleaning.New())
		}
	}
	cleaned, err := store.Value[bool](s.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM cleaned_periods WHERE task = $1 AND name = $2)", task, order.Period))
	if cleaned {
		return ErrCleaned.New(order.Period).At("period")
	}
	return err
}

// Collected passes on those of a period's rows that its batch, or a later one of late rows, has
// accepted just so. The rows have two values more than the items, which only pass through.
func (p *Pull) Collected(ctx context.Context, batch *ledgerpb.Batch, rows Rows, use func(*lake.Row) error) error {
	s, records := p.service, []*ledgerpb.Batch{batch}
	err := s.Index.Since(index.BatchesOf(p.Task.Id), 0, func(item index.Item) error {
		if b := item.GetBatch(); b.Number <= batch.Number || !b.Reconciliation.GetLate() || !rules.Sound(b) {
			return nil
		}
		late, err := s.Platform.Batches(ctx, batch.Entry, item.GetBatch().Number, item.GetBatch().Number)
		records = append(records, late...)
		return err
	})
	if err != nil {
		return err
	}
	return p.copyOf(ctx, rows, func(copied *lake.Batch) error {
		return s.Lake.Collected(ctx, records, copied, len(p.Items), use)
	}, lake.Column{Name: "\x00first", Type: lake.Binary}, lake.Column{Name: "\x00second", Type: lake.Binary})
}
