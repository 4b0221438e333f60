package collection

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults that only a whole batch shows.
var (
	ErrKeyExists = fault.Define(fault.Conflict, "row.key_exists",
		"row %d, %s: the key %q is in the data already; to change its row, use a task that merges",
		"第 %d 行，%s：主键 %q 已存在；如需更新该行，请使用按主键合并的任务")
	ErrAllBad = fault.Define(fault.Invalid, "run.all_bad",
		"all %d rows have problems, and would leave the entry without data; nothing was collected",
		"全部 %d 行均存在问题，全量替换将清空该目录的数据；本次数据未入库")
)

// typedItems says of each item whether its values are anything but text or bytes.
func typedItems(items []*ledgerpb.Item) []bool {
	typed := make([]bool, len(items))
	for i, item := range items {
		typed[i] = quality.Typed(item)
	}
	return typed
}

func columnsOf(items []*ledgerpb.Item) lake.Columns { return view.Columns(items) }

// checksFor compiles the rules of an entry as it is published now.
func (s *Service) checksFor(ctx context.Context, code string) (*quality.Plan, error) {
	x := s.Index.Reader()
	entry := x.Record(ledgerpb.EntryKey(code)).GetEntry()
	content := x.Content(code, entry.GetLive())
	if x.Err != nil {
		return nil, x.Err
	}
	return s.quality.Plan(ctx, entry.GetAgency(), content)
}

// checker starts on one batch.
func (s *Service) checker(ctx context.Context, p *plan) (*quality.Checker, error) {
	checks, err := s.quality.Plan(ctx, p.agency, p.content)
	if err != nil {
		return nil, err
	}
	return checks.Checker(), nil
}

// assess gives a finished batch's record its scores. arrived is when its rows were there to be read.
func (s *Service) assess(ctx context.Context, record *ledgerpb.Batch, c *quality.Checker, repeated *uint64, arrived time.Time) error {
	if record.Mode == lake.Replace && record.Accepted == 0 && record.SetAside > 0 {
		return ErrAllBad.New(record.SetAside)
	}
	arrival := quality.Arrival{Repeated: repeated, Counts: record.Reconciliation}
	last, err := s.lastUpdate(ctx, record.Entry, record.Task)
	if err != nil {
		return err
	} else if last != 0 {
		arrival.Since = arrived.Sub(time.UnixMilli(last))
	}
	record.Quality, err = s.quality.Record(ctx, c, arrival)
	return err
}

// lastUpdate is when an entry last got a batch, or its task a report of no rows; 0 if never.
func (s *Service) lastUpdate(ctx context.Context, code, task string) (int64, error) {
	x := s.Index.Reader()
	var last int64
	for number := x.Record(ledgerpb.ResourceKey(code)).GetResource().GetLastBatch(); number > 0 && last == 0; number-- {
		// The first revision has the time of collection, where a later one has that of withdrawal.
		item, err := s.Index.Revision(ledgerpb.BatchKey(code, number), 1)
		if err != nil {
			return 0, err
		} else if item.GetBatch().GetCompaction() == nil {
			last = item.GetStamp().GetTime()
		}
	}
	reported, err := store.All(ctx, s.DB, store.Value[int64], "SELECT at FROM periods WHERE task = $1 ORDER BY number DESC LIMIT 1", task)
	if len(reported) > 0 {
		last = max(last, reported[0])
	}
	if err != nil {
		return 0, err
	}
	return last, x.Err
}
