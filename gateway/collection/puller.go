package collection

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Puller is a kind of source that the node fetches rows from by itself.
type Puller interface {
	// Pull collects what is new since the cursor. After a crash or a failure it is called again.
	Pull(ctx context.Context, p *Pull) error
	// Watch looks for trouble that builds up between runs, even while the task is paused.
	Watch(ctx context.Context, b *Binding) error
	// Retire gives up whatever the source keeps for a task that has ended.
	Retire(ctx context.Context, b *Binding) error
}

// Register adds a kind of source, before the node starts.
func (s *Service) Register(kind string, p Puller) { s.pullers[kind] = p }

// The triggers of a run that is not an upload.
const (
	Scheduled = "scheduled"
	Manual    = "manual"
	Repair    = "repair"
	Check     = "check"
	Compact   = "compact"
	Clean     = "clean"
	Settling  = "settle" // comes before an erasure
)

// Triggers lists those that a person may choose.
var Triggers = []string{Manual, Repair, Check, Compact, Clean}

// ErrOtherSource refuses what a task's kind of source does not do.
var ErrOtherSource = fault.Define(fault.Conflict, "task.other_source",
	"this does not apply to a task whose source is: %s", "该任务的归集方式为“%s”，不支持此操作")

// ErrCheckKey refuses a deep check of rows that cannot be paired.
var ErrCheckKey = fault.Define(fault.Invalid, "task.check_key",
	"a deep check compares rows by key, and the entry has no key items", "深度核对按主键比对数据行，该目录没有主键信息项")

// Order asks for a run.
type Order struct {
	Trigger string `json:"trigger,omitempty" doc:"manual (the default), repair, check, compact or clean"`
	Period  string `json:"period,omitempty" maxLength:"200" doc:"For a repair: a period to collect again, besides the mismatched ones"`
	Deep    bool   `json:"deep,omitempty" doc:"For a repair: also take over every row that a check would list"`
}

// Binding is a task as its source sees it.
type Binding struct {
	Task *ledgerpb.Task
	// Settings are those given to StartPulled, in JSON.
	Settings json.RawMessage

	service *Service
	memory  memory
}

// Owner is the node acting as the task's agency, so that a task that was handed over cannot use the
// former owner's credentials.
func (b *Binding) Owner() access.Principal {
	who := access.Node
	who.Agency = b.Task.Agency
	return who
}

// Cursor decodes what was last saved with Save or Commit, if anything was.
func (b *Binding) Cursor(into any) error {
	if b.memory.Cursor == nil {
		return nil
	}
	return json.Unmarshal(b.memory.Cursor, into)
}

// Fetching is how and when the node fetches a task's rows.
type Fetching struct {
	Timing
	Retention    *Retention     `json:"retention,omitempty" doc:"Absent where the source is not a front machine's staging place"`
	Settings     map[string]any `json:"settings"`
	NextAt       *time.Time     `json:"next_at,omitempty" doc:"Of the next run, scheduled or retried"`
	Failures     int            `json:"failures" doc:"Runs that have failed since the last one that did not"`
	FiringAlerts int            `json:"firing_alerts"`
}

func (s *Service) fetching(ctx context.Context, task string) (*Fetching, error) {
	var f Fetching
	var settings []byte
	var next sql.NullInt64
	var silence int64
	err := s.DB.QueryRowContext(ctx, "SELECT settings, schedule, silence, next_at, failures FROM pulls WHERE task = $1", task).
		Scan(&settings, &f.Schedule, &silence, &next, &f.Failures)
	if errors.Is(err, sql.ErrNoRows) { // another node's
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if f.FiringAlerts, err = s.alerts.Firing(ctx, ledgerpb.TaskKey(task)); err != nil {
		return nil, err
	}
	if f.SilenceMinutes = int(silence / time.Minute.Milliseconds()); next.Valid {
		f.NextAt = new(time.UnixMilli(next.Int64).UTC())
	}
	if s.stages(s.Index.Reader().Record(ledgerpb.TaskKey(task)).GetTask(), settings) {
		retention, err := s.retention(ctx, task)
		if f.Retention = &retention; err != nil {
			return nil, err
		}
	}
	return &f, json.Unmarshal(settings, &f.Settings)
}

// PulledTask starts a task of a registered kind.
type PulledTask struct {
	TaskRequest
	Timing
	Settings any
	// Reports says that the provider declares each period, so that its silence is a fault.
	Reports bool
}

// Collectable returns the items of an entry that the caller may start a task on.
func (s *Service) Collectable(who access.Principal, code string) ([]*ledgerpb.Item, error) {
	if err := who.Require(access.Cataloger); err != nil {
		return nil, err
	}
	entry, err := s.ownEntry(who, code)
	if err == nil {
		err = rules.CheckLive(entry)
	}
	if err != nil {
		return nil, fault.From(err).At("entry")
	}
	x := s.Index.Reader()
	return x.Content(entry.Code, entry.Live).GetItems(), x.Err
}

// StartPulled begins a task whose settings its kind has checked. One with a schedule runs at once.
func (s *Service) StartPulled(ctx context.Context, who access.Principal, in PulledTask) (Task, error) {
	settings, err := json.Marshal(in.Settings)
	if err := cmp.Or(err, in.check()); err != nil {
		return Task{}, err
	}
	task, err := s.start(ctx, who, in.TaskRequest, in, func(id string) error {
		silence, now := time.Duration(in.SilenceMinutes)*time.Minute, time.Now().UnixMilli()
		x := s.Index.Reader()
		if entry := x.Record(ledgerpb.EntryKey(catalog.ParseCode(in.Entry))).GetEntry(); in.Reports && entry != nil {
			silence = cmp.Or(silence, quality.Allowances[x.Content(entry.Code, entry.Live).GetCycle()])
		} else {
			silence = 0
		}
		_, err := s.DB.ExecContext(ctx, `INSERT INTO pulls (task, settings, schedule, silence, reported_at, next_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			id, string(settings), in.Schedule, silence.Milliseconds(), now, sql.NullInt64{Int64: now, Valid: in.Schedule != ""})
		return err
	})
	if err != nil {
		return Task{}, err
	}
	return s.Task(ctx, who, task.ID)
}

// Trigger queues a run outside the schedule; see Wait.
func (s *Service) Trigger(ctx context.Context, who access.Principal, taskID string, order Order) (Run, error) {
	if err := who.Require(access.Cataloger, access.Reviewer); err != nil {
		return Run{}, err
	}
	item, entry, err := s.find(who, taskID)
	if err != nil {
		return Run{}, err
	}
	task := item.GetTask()
	switch order.Trigger = cmp.Or(order.Trigger, Manual); {
	case !slices.Contains(Triggers, order.Trigger):
		return Run{}, fault.ErrChoice.New(quality.Excerpt(order.Trigger), strings.Join(Triggers, ", ")).At("trigger")
	case order.Trigger != Repair && (order.Deep || order.Period != ""):
		return Run{}, fault.ErrChoice.New(order.Trigger, Repair).At("trigger")
	case order.Trigger != Compact && s.pullers[task.Source] == nil:
		return Run{}, ErrOtherSource.New(rules.Sources.Label(task.Source))
	case entry.Node != s.NodeID:
		return Run{}, rules.ErrOtherNode.New()
	}
	if err := cmp.Or(rules.CheckCollectable(task, entry), s.checkOrder(ctx, taskID, order)); err != nil {
		return Run{}, err
	}
	var request *string
	if key := ledger.Key(ctx); key != "" {
		request = new(lake.Digest(fmt.Appendf(nil, "%q %q %q %+v", who.Account, key, taskID, order)))
	}
	id, err := s.enqueue(ctx, pullRun(who, task, order), request)
	if err != nil {
		return Run{}, err
	}
	return s.Run(ctx, who, id)
}

func pullRun(who access.Principal, task *ledgerpb.Task, order Order) *run {
	return &run{Run: Run{ID: newID(), Task: task.Id, Entry: task.Entry, Input: Input{Order: order}}, actor: who, source: task.Source}
}

// Pause stops a task until it is resumed. A run under way stops too, and keeps what it has saved.
func (s *Service) Pause(ctx context.Context, who access.Principal, id string) (Task, error) {
	return s.setPaused(ctx, who, id, true)
}

// Resume lets a paused task go on. One with a schedule runs at once.
func (s *Service) Resume(ctx context.Context, who access.Principal, id string) (Task, error) {
	task, err := s.setPaused(ctx, who, id, false)
	if err == nil {
		_, err = s.DB.ExecContext(ctx, "UPDATE pulls SET next_at = $2, reported_at = $2 WHERE task = $1 AND schedule <> ''", id, time.Now().UnixMilli())
	}
	return task, err
}

func (s *Service) setPaused(ctx context.Context, who access.Principal, id string, paused bool) (Task, error) {
	if err := who.Require(managers...); err != nil {
		return Task{}, err
	}
	if _, _, err := s.find(who, id); err != nil {
		return Task{}, err
	}
	return s.written(s.pause(ctx, who, id, paused))
}

func (s *Service) pause(ctx context.Context, who access.Principal, id string, paused bool) (*ledgerpb.Outcome, error) {
	return s.Ledger.Do(ctx, who, []any{rules.PauseTask, id, paused}, func() (*ledgerpb.Command, error) {
		return &ledgerpb.Command{Body: &ledgerpb.Command_PauseTask{PauseTask: &ledgerpb.PauseTask{Id: id, Paused: paused}}}, nil
	})
}
