package collection

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Realtime is the schedule of a task that follows its source without a break.
const Realtime = "realtime"

// named are the schedules of DB31/T 1240, 6.1.1 a.
var named = map[string]string{"minute": "* * * * *", "hour": "@hourly", "day": "@daily", "month": "@monthly", "year": "@yearly"}

const (
	// A failed run is tried again after firstRetry, and each time after twice as long.
	firstRetry, longestRetry = 5 * time.Second, time.Hour
	watchEvery               = time.Minute
)

// ErrSchedule refuses a schedule that cannot be read or never comes.
var ErrSchedule = fault.Define(fault.Invalid, "task.schedule",
	"%q is not a schedule: give realtime, minute, hour, day, month, year, or five cron fields such as \"30 2 * * *\"",
	"%q 不是有效的归集周期：请填写 realtime、minute、hour、day、month、year，或五段式 cron 表达式（如“30 2 * * *”）")

// Timing says when a task runs.
type Timing struct {
	Schedule       string `json:"schedule,omitempty" maxLength:"200" doc:"realtime, minute, hour, day, month, year or a cron line, at +08:00; without one the task runs only when asked"`
	SilenceMinutes int    `json:"silence_minutes,omitempty" minimum:"0" maximum:"1000000" doc:"How long the provider may go without a report; a little over the entry's update cycle by default"`
}

func (t Timing) check() error {
	if t.Schedule != "" && nextAfter(t.Schedule, time.Now()).IsZero() {
		return ErrSchedule.New(quality.Excerpt(t.Schedule)).At("schedule")
	}
	return nil
}

// nextAfter is zero for a schedule that is empty, malformed or never due.
func nextAfter(schedule string, now time.Time) time.Time {
	if schedule == Realtime {
		return now
	}
	if named[schedule] == "" && (len(strings.Fields(schedule)) != 5 || strings.ContainsAny(schedule, "=@")) {
		return time.Time{}
	}
	parsed, err := cron.ParseStandard(cmp.Or(named[schedule], schedule))
	if err != nil {
		return time.Time{}
	}
	return parsed.Next(now.In(platform.Zone))
}

// Reschedule changes when a task runs. Without SilenceMinutes, that stays as it is.
func (s *Service) Reschedule(ctx context.Context, who access.Principal, id string, timing Timing) (Task, error) {
	if err := cmp.Or(who.Require(access.Cataloger, access.Reviewer), timing.check()); err != nil {
		return Task{}, err
	}
	task, err := s.Task(ctx, who, id)
	if err != nil {
		return Task{}, err
	} else if task.Fetching == nil {
		return Task{}, ErrOtherSource.New(rules.Sources.Label(task.Source))
	}
	_, err = s.DB.ExecContext(ctx, `UPDATE pulls SET schedule = $2, next_at = $3, silence = CASE WHEN CAST($4 AS BIGINT) > 0 THEN $4 ELSE silence END WHERE task = $1`,
		id, timing.Schedule, stored(nextAfter(timing.Schedule, time.Now())), int64(timing.SilenceMinutes)*time.Minute.Milliseconds())
	if err != nil {
		return Task{}, err
	}
	return s.Task(ctx, who, id)
}

func stored(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
}

// planNext sets when a task runs again, after a run that did or did not fail.
func (s *Service) planNext(ctx context.Context, task string, failed bool) (failures int, err error) {
	err = store.Tx(ctx, s.DB, func(tx *sql.Tx) error {
		var schedule string
		if err := tx.QueryRowContext(ctx, "SELECT schedule, failures FROM pulls WHERE task = $1", task).Scan(&schedule, &failures); err != nil {
			return err
		}
		next := nextAfter(schedule, time.Now())
		if failed {
			next, failures = time.Now().Add(min(firstRetry<<min(failures, 16), longestRetry)), failures+1
		} else {
			failures = 0
		}
		_, err := tx.ExecContext(ctx, "UPDATE pulls SET next_at = $2, failures = $3 WHERE task = $1", task, stored(next), failures)
		return err
	})
	return failures, err
}

// Schedule queues runs as they fall due, and watches over the tasks, until ctx ends. Times that
// passed while the node was down make one run.
func (s *Service) Schedule(ctx context.Context) {
	var chores sync.WaitGroup
	for interval, chore := range map[time.Duration]func(context.Context) error{time.Second: s.queueDue, watchEvery: s.Watch} {
		chores.Go(func() {
			for range wait.Ticks(ctx, interval) {
				if err := chore(ctx); err != nil && ctx.Err() == nil {
					s.Log.WarnContext(ctx, "scheduling collection", "error", err)
				}
			}
		})
	}
	chores.Wait()
}

// queueDue leaves next_at alone. The run moves it as it ends, so no crash can lose a turn.
func (s *Service) queueDue(ctx context.Context) error {
	type due struct{ task, schedule string }
	all, err := store.All(ctx, s.DB, func(row store.Row) (d due, err error) {
		err = row.Scan(&d.task, &d.schedule)
		return d, err
	}, `SELECT task, schedule FROM pulls WHERE next_at <= $1 AND task NOT IN (SELECT task FROM runs WHERE finished_at IS NULL)`, time.Now().UnixMilli())
	for _, d := range all {
		x := s.Index.Reader()
		task := x.Record(ledgerpb.TaskKey(d.task)).GetTask()
		if task != nil && rules.TaskState(task, x.Record(ledgerpb.EntryKey(task.Entry)).GetEntry()) == Open {
			r := pullRun(access.Node, task, Order{Trigger: Scheduled})
			r.live = d.schedule == Realtime
			_, x.Err = s.enqueue(ctx, r, nil)
		}
		err = errors.Join(err, x.Err)
	}
	return err
}

// Watch raises the alerts that no run would, and retires the tasks that have ended. The node does
// this every minute.
func (s *Service) Watch(ctx context.Context) error {
	tasks, err := store.All(ctx, s.DB, store.Value[string], "SELECT task FROM pulls WHERE NOT retired")
	for _, task := range tasks {
		// A source that is out of reach is reported by its runs.
		if failed := s.watch(ctx, task); failed != nil && !lasting(failed) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

func (s *Service) watch(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, watchEvery)
	defer cancel()
	b, err := s.bind(ctx, id)
	if err != nil || s.pullers[b.Task.GetSource()] == nil {
		return err
	}
	entry, err := s.Index.Get(ledgerpb.EntryKey(b.Task.Entry))
	if err != nil {
		return err
	}
	switch rules.TaskState(b.Task, entry.GetEntry()) {
	case Closed, Outdated:
		return s.retire(ctx, b)
	case Open:
		if err := cmp.Or(b.watchSilence(ctx), s.cleanDaily(ctx, b.Task)); err != nil {
			return err
		}
	}
	return s.pullers[b.Task.Source].Watch(ctx, b)
}

func (s *Service) retire(ctx context.Context, b *Binding) error {
	if busy, err := store.Value[bool](s.DB.QueryRowContext(ctx, "SELECT count(*) > 0 FROM runs WHERE task = $1 AND finished_at IS NULL", b.Task.Id)); err != nil || busy {
		return err
	}
	if err := cmp.Or(b.drop(ctx, &b.memory.Writing), b.drop(ctx, &b.memory.Saved), s.pullers[b.Task.Source].Retire(ctx, b), b.calm(ctx)); err != nil {
		return err
	}
	_, err := s.DB.ExecContext(ctx, "UPDATE pulls SET retired = TRUE, next_at = NULL WHERE task = $1", b.Task.Id)
	return err
}
