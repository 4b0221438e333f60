package push

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// A batch ends once the pushes have paused for quiet, or after longest if they do not. To spare the
// chain, it also ends no sooner than spacing after the one before.
const (
	quiet   = 50 * time.Millisecond
	spacing = time.Second
	longest = 3 * time.Second
)

const isQueued = "batch = 0 AND refusal IS NULL"

// ErrLost is what became of a push that the broker no longer has.
var ErrLost = fault.Define(fault.Conflict, "push.lost",
	"the message queue lost this push before it was collected; send it again, with the same key", "该推送在入湖前被消息队列丢失；请使用相同的幂等键重新推送")

// Run has waiting pushes and declarations taken up, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	defer s.flushing.Wait()
	for tick := time.Tick(spacing / 2); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-s.nudge:
		}
		tasks, err := store.All(ctx, s.DB, store.Value[string],
			"SELECT task FROM topics WHERE queued > 0 UNION SELECT task FROM declarations WHERE due_at <= $1", time.Now().UnixMilli())
		for _, task := range tasks {
			err = errors.Join(err, s.tasks.Wake(ctx, task))
		}
		if err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "waking the tasks that have pushes", "error", err)
		}
	}
}

// puller is the Service as collection sees it.
type puller struct{ *Service }

// span is the numbers of the pushes in a task's latest batch. It is the task's cursor.
type span struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

func (s span) period() string { return fmt.Sprint("pushes from ", s.First) }

// drain is one run of a task.
type drain struct {
	*Service
	fetcher
	pull      *collection.Pull
	done      span
	committed time.Time
}

func (s puller) Pull(ctx context.Context, p *collection.Pull) error {
	if p.Trigger == collection.Check || p.Deep || p.Period != "" { // the node cannot ask the provider for anything
		return collection.ErrOtherSource.New(rules.Sources.Label(p.Task.Source))
	}
	t, err := s.topicOf(ctx, p.Task.Id)
	if err != nil {
		return err
	}
	d := &drain{Service: s.Service, fetcher: fetcher{service: s.Service, topic: t}, pull: p}
	defer d.close()
	t.draining.Store(true)
	defer t.draining.Store(false)
	p.Place = collection.Place{Database: s.broker.Name, Table: t.name, Kind: p.Task.Source}
	if err := p.Cursor(&d.done); err != nil {
		return err
	}
	if p.Trigger == collection.Repair {
		if _, err := s.DB.ExecContext(ctx, "UPDATE declarations SET due_at = ends_at WHERE task = $1 AND result = $2", t.id, rules.Mismatched); err != nil {
			return err
		}
	}
	// A crash may have come between the last batch's record and the note of it.
	if err := d.settle(ctx, 0); err != nil {
		return err
	}
	for {
		took, err := d.batch(ctx)
		if err == nil {
			err = d.reconcile(ctx)
		}
		if err != nil || !took || !p.MayGoOn(ctx) {
			return err
		}
	}
}

// waiting is a push that is not in the lake yet.
type waiting struct {
	number int64
	id     string
	pieces []piece
}

func (s *Service) waitingAfter(ctx context.Context, task string, number int64) ([]waiting, error) {
	return store.All(ctx, s.DB, func(row store.Row) (w waiting, err error) {
		var pieces []byte
		if err := row.Scan(&w.number, &w.id, &pieces); err != nil {
			return w, err
		}
		w.pieces, err = parsePieces(pieces)
		return w, err
	}, "SELECT number, id, pieces FROM pushes WHERE task = $1 AND number > $2 AND "+isQueued+" ORDER BY number LIMIT 200", task, number)
}

// await returns the next pushes, or none if none has come by a time.
func (d *drain) await(ctx context.Context, after int64, until time.Time) ([]waiting, error) {
	for {
		pushes, err := d.waitingAfter(ctx, d.topic.id, after)
		if err != nil || len(pushes) > 0 || time.Now().After(until) {
			return pushes, err
		}
		select {
		case <-d.topic.arrived:
		case <-time.After(time.Until(until)): // another gateway may have taken some
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// batch writes pushes to the lake as they come, and then records them. It reports whether there were any.
func (d *drain) batch(ctx context.Context) (bool, error) {
	pushes, err := d.await(ctx, d.done.Last, d.committed.Add(spacing))
	if err != nil || len(pushes) == 0 {
		return false, err
	}
	next, began := span{First: pushes[0].number}, time.Now()
	load, err := d.pull.Begin(ctx, collection.Part{Period: next.period()})
	if err != nil {
		return false, err
	}
	defer load.Close()
	var end uint64 // the position after the last message read
	for len(pushes) > 0 {
		for _, w := range pushes {
			rows, err := d.fetch(ctx, w.pieces)
			if errors.Is(err, broker.ErrMissing) {
				err = d.lose(ctx, w, err)
			} else if err == nil {
				end = w.pieces[len(w.pieces)-1].position + 1
				err = decodeRows(rows, len(d.pull.Items), func(row lake.Row) error { return load.Write(ctx, row, nil) })
			}
			if next.Last = w.number; err != nil {
				return false, err
			}
		}
		if time.Since(began) > longest {
			break
		}
		if pushes, err = d.await(ctx, next.Last, time.Now().Add(max(quiet, time.Until(d.committed.Add(spacing))))); err != nil {
			return false, err
		}
	}
	if _, err := load.Commit(ctx, next); err != nil {
		return false, err
	}
	d.done, d.committed = next, time.Now()
	return true, d.settle(ctx, end)
}

// settle notes which batch has the pushes of the cursor, and lets the broker drop what lies before a position.
func (d *drain) settle(ctx context.Context, end uint64) error {
	period, err := d.pull.Reconciled(ctx, d.done.period())
	if err != nil || period == nil {
		return err
	}
	const collected = "task = $1 AND number BETWEEN $2 AND $3 AND " + isQueued
	task, first, last := d.topic.id, d.done.First, d.done.Last
	err = store.Tx(ctx, d.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE topics SET queued = queued - (SELECT coalesce(sum(size), 0) FROM pushes WHERE "+collected+") WHERE task = $1", task, first, last)
		if err == nil {
			// A period that gains rows after it was declared is reconciled again.
			_, err = tx.ExecContext(ctx, `UPDATE declarations SET due_at = ends_at, revision = revision + 1
				WHERE task = $1 AND period IN (SELECT period FROM pushes WHERE `+collected+")", task, first, last)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, "UPDATE pushes SET batch = $4, pieces = NULL WHERE "+collected, task, first, last, period.Batch)
		}
		if err != nil || end == 0 {
			return err
		}
		return tx.QueryRowContext(ctx, `UPDATE topics SET trimmed = coalesce((SELECT min(position) FROM pushes WHERE task = $1 AND position < $2 AND `+isQueued+`), $2)
			WHERE task = $1 RETURNING trimmed`, task, end).Scan(&end)
	})
	if err != nil || end == 0 {
		return err
	}
	messages, err := d.broker.Intake.Topic(ctx, d.topic.name)
	if err == nil {
		err = messages.Trim(ctx, end)
	}
	if err != nil && ctx.Err() == nil { // the next batch trims these too
		d.Log.WarnContext(ctx, "trimming a topic", "task", task, "error", err)
	}
	return nil
}

// lose gives up a push that the broker cannot return, so that the later ones are not held up for ever.
func (d *drain) lose(ctx context.Context, w waiting, cause error) error {
	task := d.topic.id
	d.Log.ErrorContext(ctx, "a push is lost", "task", task, "number", w.number, "error", cause)
	sealed, err := d.sealRefusal(task, w.id, ErrLost.New())
	if err := cmp.Or(err, d.pull.Tell(ctx, alerts.Lost, time.Now().Format(time.DateOnly), fault.Textf(
		"the message queue has lost acknowledged pushes; the list of pushes marks them, and they must be sent again",
		"消息队列丢失了已确认的推送；推送记录中已标出，请重新推送"))); err != nil {
		return err
	}
	return store.Tx(ctx, d.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE topics SET queued = queued - (SELECT size FROM pushes WHERE task = $1 AND number = $2) WHERE task = $1", task, w.number)
		if err == nil {
			_, err = tx.ExecContext(ctx, "UPDATE pushes SET refusal = $3, pieces = NULL WHERE task = $1 AND number = $2", task, w.number, sealed)
		}
		return err
	})
}
