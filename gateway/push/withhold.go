package push

import (
	"context"
	"database/sql"
	"time"

	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// SealedBefore counts the pushes from before some time that wait to be collected. Those that never
// will be are sealed afresh instead.
func (s *Service) SealedBefore(ctx context.Context, at time.Time) (waiting int, err error) {
	tasks, err := store.All(ctx, s.DB, store.Value[string], "SELECT DISTINCT task FROM pushes WHERE at < $1 AND "+isQueued, at.UnixMilli())
	for i := 0; i < len(tasks) && err == nil; i++ {
		var count int
		count, err = s.release(ctx, tasks[i], at)
		waiting += count
	}
	return waiting, err
}

// Withhold is SealedBefore for an erasure from one entry. It also forgets why its pushes were refused,
// which quotes their values.
func (s *Service) Withhold(ctx context.Context, entry string, before time.Time) (waiting int, err error) {
	err = s.Index.Since(index.TasksOf(entry), 0, func(item index.Item) error {
		task := item.GetTask().Id
		count, err := s.release(ctx, task, before)
		if waiting += count; err != nil || count > 0 {
			return err
		}
		refused, err := store.All(ctx, s.DB, store.Value[string], "SELECT id FROM pushes WHERE task = $1 AND refusal IS NOT NULL AND size = 0", task)
		for i := 0; i < len(refused) && err == nil; i++ {
			var sealed []byte
			if sealed, err = s.sealRefusal(task, refused[i], collection.ErrForgotten.New()); err == nil {
				_, err = s.DB.ExecContext(ctx, "UPDATE pushes SET refusal = $3 WHERE task = $1 AND id = $2 AND refusal IS NOT NULL", task, refused[i], sealed)
			}
		}
		return err
	})
	return waiting, err
}

// release counts a task's pushes from before some time that it will still collect.
func (s *Service) release(ctx context.Context, id string, before time.Time) (int, error) {
	count, err := store.Value[int](s.DB.QueryRowContext(ctx, "SELECT count(*) FROM pushes WHERE task = $1 AND at < $2 AND "+isQueued, id, before.UnixMilli()))
	x := s.Index.Reader()
	task := x.Record(ledgerpb.TaskKey(id)).GetTask()
	if err != nil || count == 0 || !ended(task, x.Record(ledgerpb.EntryKey(task.GetEntry())).GetEntry()) {
		return count, err
	}
	return 0, s.Cluster.Do(ctx, "stranded "+id, func(ctx context.Context) error { return s.requeue(ctx, task) })
}

// requeue stores an ended task's pushes again, without the rows that its entry bars, and lets the
// broker drop the old messages.
func (s *Service) requeue(ctx context.Context, task *ledgerpb.Task) error {
	t, err := s.topicOf(ctx, task.Id)
	if err != nil {
		return err
	}
	items, err := s.itemsOf(ctx, task)
	if err != nil {
		return err
	}
	subjects, err := s.tasks.Barred(ctx, task.Entry)
	if err != nil {
		return err
	}
	f, barred := fetcher{service: s, topic: t}, subjects.In(view.Columns(items))
	defer f.close()
	for after := int64(0); ; {
		pushes, err := s.waitingAfter(ctx, task.Id, after)
		if err != nil {
			return err
		} else if len(pushes) == 0 {
			return s.trimRequeued(ctx, t)
		}
		for _, p := range pushes {
			var kept ticket
			rows, err := f.fetch(ctx, p.pieces)
			if after = p.number; err == nil {
				err = decodeRows(rows, len(items), func(row lake.Row) error {
					if barred == nil || !barred(&row) {
						kept.rows = row.AppendEncoding(kept.rows)
					}
					return nil
				})
			}
			if err == nil {
				err = s.replace(ctx, t, p.number, &kept)
			}
			if err != nil {
				return err
			}
		}
	}
}

func (s *Service) replace(ctx context.Context, t *topic, number int64, kept *ticket) error {
	if err := s.store(ctx, t, []*ticket{kept}); err != nil {
		return err
	}
	return store.Tx(ctx, s.DB, func(tx *sql.Tx) error {
		const push = " WHERE task = $1 AND number = $2"
		_, err := tx.ExecContext(ctx, "UPDATE topics SET queued = queued + $3 - (SELECT size FROM pushes"+push+") WHERE task = $1", t.id, number, len(kept.rows))
		if err == nil && len(kept.rows) == 0 {
			_, err = tx.ExecContext(ctx, "DELETE FROM pushes"+push, t.id, number)
		} else if err == nil {
			_, err = tx.ExecContext(ctx, "UPDATE pushes SET size = $3, position = $4, pieces = $5"+push, t.id, number, len(kept.rows), kept.pieces[0].position, appendPieces(nil, kept.pieces))
		}
		return err
	})
}

func (s *Service) trimRequeued(ctx context.Context, t *topic) error {
	first, err := store.Value[uint64](s.DB.QueryRowContext(ctx, "SELECT coalesce(min(position), 0) FROM pushes WHERE task = $1 AND "+isQueued, t.id))
	if err != nil {
		return err
	}
	messages, err := s.broker.Intake.Topic(ctx, t.name)
	if err != nil {
		return err
	} else if first == 0 {
		return messages.Clear(ctx)
	}
	return messages.Trim(ctx, first)
}

// itemsOf gives the items that a task's pushes have.
func (s *Service) itemsOf(ctx context.Context, task *ledgerpb.Task) ([]*ledgerpb.Item, error) {
	version, err := store.Value[uint32](s.DB.QueryRowContext(ctx, "SELECT coalesce(max(version), 0) FROM topics WHERE task = $1", task.Id))
	if err != nil {
		return nil, err
	}
	item, err := s.Index.Get(ledgerpb.VersionKey(task.Entry, version))
	return item.GetVersion().GetContent().GetItems(), err
}
