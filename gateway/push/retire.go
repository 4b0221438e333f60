package push

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// refusalsLast is how long a provider can ask about a push that was refused.
const refusalsLast = 30 * 24 * time.Hour

// Faults about pushes that are not collected yet.
var (
	ErrWaiting = fault.Define(fault.Conflict, "push.waiting",
		"%d acknowledged pushes are not collected yet; let the task run for a moment before closing it", "尚有 %d 次已确认的推送未入湖；请让任务运行片刻后再关闭")
	ErrNotEnded = fault.Define(fault.Conflict, "push.not_stranded",
		"the task has not ended, so its pushes will still be collected", "该任务尚未结束，其推送仍会入湖")
)

func (s *Service) countWaiting(ctx context.Context, task string) (int, error) {
	return store.Value[int](s.DB.QueryRowContext(ctx, "SELECT count(*) FROM pushes WHERE task = $1 AND "+isQueued, task))
}

func (s puller) Holds(ctx context.Context, task string) error {
	count, err := s.countWaiting(ctx, task)
	if count > 0 {
		return ErrWaiting.New(count)
	}
	return err
}

// Watch forgets old refusals. A lost push has a size, and is kept.
func (s puller) Watch(ctx context.Context, b *collection.Binding) error {
	_, err := s.DB.ExecContext(ctx, "DELETE FROM pushes WHERE task = $1 AND refusal IS NOT NULL AND at < $2 AND size = 0",
		b.Task.Id, time.Now().Add(-refusalsLast).UnixMilli())
	return err
}

// Retire removes a task's topic, unless it holds pushes that the ledger will no longer take.
func (s puller) Retire(ctx context.Context, b *collection.Binding) error {
	if _, err := s.DB.ExecContext(ctx, "UPDATE declarations SET due_at = NULL WHERE task = $1", b.Task.Id); err != nil {
		return err
	}
	if count, err := s.countWaiting(ctx, b.Task.Id); err != nil {
		return err
	} else if count > 0 {
		return b.Raise(ctx, alerts.Stranded, "", fault.Textf(
			"the task ended before %d acknowledged pushes were collected; download their rows from its list of pushes, and upload them to another task",
			"任务结束时尚有 %d 次已确认的推送未入湖；请在推送记录页下载这些数据，并上传到其他任务", count))
	}
	used, err := store.Value[bool](s.DB.QueryRowContext(ctx, "SELECT count(*) > 0 FROM topics WHERE task = $1 AND broker = $2", b.Task.Id, s.broker.Name))
	if err != nil || !used {
		return err
	}
	return s.broker.Intake.Remove(ctx, topicPrefix+b.Task.Id)
}

func ended(task *ledgerpb.Task, entry *ledgerpb.Entry) bool {
	return task.GetClosed() || task.GetEpoch() != entry.GetEpoch()
}

// Stranded gives an agency back, as JSON Lines, the rows of the pushes that an ended task left uncollected.
func (s *Service) Stranded(ctx context.Context, who access.Principal, id string, w io.Writer) error {
	t, err := s.find(ctx, who, id, access.Cataloger)
	if err != nil {
		return err
	} else if !ended(t.task, t.entry) {
		return ErrNotEnded.New()
	}
	items, err := s.itemsOf(ctx, t.task)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	f, lines := fetcher{service: s, topic: t.topic}, json.NewEncoder(out)
	defer f.close()
	write := func(row lake.Row) error {
		line := map[string]any{}
		for i, value := range row.Values {
			if line[items[i].Name] = value.Text; value.Null {
				line[items[i].Name] = nil
			}
		}
		if line[front.Deleted] = "0"; row.Op == lake.Delete {
			line[front.Deleted] = "1"
		}
		return lines.Encode(line)
	}
	for after := int64(0); ; {
		pushes, err := s.waitingAfter(ctx, t.id, after)
		if err != nil {
			return err
		} else if len(pushes) == 0 {
			return out.Flush()
		}
		for _, p := range pushes {
			rows, err := f.fetch(ctx, p.pieces)
			if err == nil {
				err = decodeRows(rows, len(items), write)
			}
			if after = p.number; err != nil {
				return err
			}
		}
	}
}
