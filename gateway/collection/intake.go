package collection

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Pushed is the trigger of a run that takes in rows which the provider has sent.
const Pushed = "pushed"

// Holder is a Puller that answers for rows before they are collected.
type Holder interface {
	// Holds returns a fault while closing a task would strand some.
	Holds(ctx context.Context, task string) error
}

func (s *Service) checkClosable(ctx context.Context, task *ledgerpb.Task, entry *ledgerpb.Entry) error {
	if holder, ok := s.pullers[task.Source].(Holder); ok && (rules.TaskState(task, entry) == Open || rules.TaskState(task, entry) == Paused) {
		return holder.Holds(ctx, task.Id)
	}
	return nil
}

// Checks returns what an entry's rows must pass, for a source that refuses bad ones at the door.
func (s *Service) Checks(ctx context.Context, entry string) (*quality.Plan, error) {
	return s.checksFor(ctx, entry)
}

// Settings decodes what StartPulled was given. A task of another node has none.
func (s *Service) Settings(ctx context.Context, task string, into any) error {
	settings, err := store.Value[[]byte](s.DB.QueryRowContext(ctx, "SELECT settings FROM pulls WHERE task = $1", task))
	if errors.Is(err, sql.ErrNoRows) {
		return rules.ErrOtherNode.New()
	} else if err != nil {
		return err
	}
	return json.Unmarshal(settings, into)
}

// Wake queues a run for a task that has rows waiting, unless it has one, waits to try again, or is not open.
func (s *Service) Wake(ctx context.Context, id string) error {
	x := s.Index.Reader()
	task := x.Record(ledgerpb.TaskKey(id)).GetTask()
	if task == nil || rules.TaskState(task, x.Record(ledgerpb.EntryKey(task.Entry)).GetEntry()) != Open {
		return x.Err
	}
	busy, err := store.Value[bool](s.DB.QueryRowContext(ctx, `SELECT failures > 0 AND next_at IS NOT NULL
		OR EXISTS (SELECT 1 FROM runs WHERE entry = $2 AND finished_at IS NULL AND task = $1) FROM pulls WHERE task = $1`, id, task.Entry))
	if err != nil || busy {
		return err
	}
	r := pullRun(access.Node, task, Order{Trigger: Pushed})
	r.live = true
	_, err = s.enqueue(ctx, r, nil)
	return err
}

// pushedFor bounds a woken run, so that a busy task leaves a turn to those that wait for a worker.
const pushedFor = time.Minute

// MayGoOn reports whether a woken run may begin another batch; see Linger.
func (p *Pull) MayGoOn(ctx context.Context) bool {
	return p.Trigger == Pushed && time.Since(p.began) < pushedFor && p.undisturbed(ctx)
}

// undisturbed is false once another run waits for its turn, or the task or its entry has changed.
func (p *Pull) undisturbed(ctx context.Context) bool {
	s := p.service
	alone, err := store.Value[bool](s.DB.QueryRowContext(ctx, "SELECT count(*) = 1 FROM runs WHERE entry = $1 AND finished_at IS NULL", p.Task.Entry))
	entry, readErr := s.Index.Get(ledgerpb.EntryKey(p.Task.Entry))
	return err == nil && readErr == nil && alone && entry.GetEntry().GetLive().GetNumber() == p.plan.version && p.goesOn() == nil
}

// Declare sets the provider's count, where that comes with the rows.
func (l *Load) Declare(count *uint64) { l.part.Declared = count }
