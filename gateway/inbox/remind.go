package inbox

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const remindEvery = 10 * time.Minute

// How far a task's reminders have gone.
const (
	remindedSoon = iota + 1
	remindedOverdue
)

// escalated is the kind of notice that tells the reviewers of an agency's overdue work.
const escalated = "todo.escalated"

type remindArgs struct{}

func (remindArgs) Kind() string { return "inbox.remind" }

func (s *Service) remindJob(ctx context.Context, _ *river.Job[remindArgs]) error {
	return s.Remind(ctx, time.Now())
}

// reschedule counts the open deadlines again, by the calendar as it stands.
func (s *Service) reschedule(ctx context.Context) error {
	days, err := s.calendar.Load(ctx)
	if err != nil {
		return err
	}
	type term struct {
		day  string
		days int
		due  int64
	}
	scan := func(row store.Row) (t term, err error) {
		err = row.Scan(&t.day, &t.days, &t.due)
		return t, err
	}
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		// Each step skips all the tasks that share a term. Those with no days have a fixed date.
		for t := (term{days: 1}); ; {
			next, err := store.All(ctx, tx, scan, "SELECT since_day, days, due FROM todos WHERE NOT done AND (days, since_day, due) >= ($1, $2, $3) "+
				"ORDER BY days, since_day, due LIMIT 1", t.days, t.day, t.due+1)
			if len(next) == 0 {
				return err
			}
			t = next[0]
			since, _ := calendar.Midnight(t.day) // calendar.Date wrote it
			if due := days.Due(since, t.days).UnixMilli(); due != t.due {
				if _, err := tx.ExecContext(ctx, "UPDATE todos SET due = $1, reminded = 0 WHERE NOT done AND since_day = $2 AND days = $3 AND due = $4",
					due, t.day, t.days, t.due); err != nil {
					return err
				}
			}
		}
	})
}

// Remind tells people, once each, of work that is about to fall due and of work that has. The node
// calls it every ten minutes.
func (s *Service) Remind(ctx context.Context, now time.Time) error {
	if err := s.reschedule(ctx); err != nil { // a new release may bring a new year
		return err
	}
	days, err := s.calendar.Load(ctx)
	if err != nil {
		return err
	}
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		todos, err := store.All(ctx, tx, todoScanner(days, now), selectTodos+"AND due <= $2 AND (reminded = 0 OR reminded = $3 AND due < $1) ORDER BY due, id",
			now.UnixMilli(), days.Due(now, 1).UnixMilli(), remindedSoon)
		if err != nil {
			return err
		}
		var reminders digests
		for _, t := range todos {
			// Work that came in today has just been announced.
			if !t.Overdue && (!days.Working(now) || calendar.Date(t.Since) == calendar.Date(now)) {
				continue
			}
			if _, err := tx.ExecContext(ctx, "UPDATE todos SET reminded = $1 WHERE id = $2", s.remindOf(&reminders, t, now), t.ID); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, "DELETE FROM todos WHERE lapses <= $1", now.UnixMilli()); err != nil {
			return err
		}
		return s.PostTx(ctx, tx, append(reminders.notices(), missingYears(days, now)...)...)
	})
}

func (s *Service) remindOf(reminders *digests, t Todo, now time.Time) int {
	due := calendar.Date(t.Due)
	tell := func(n Notice, english, chinese string) {
		n.Text = fault.Text{EN: english + t.Text.EN, ZH: chinese + t.Text.ZH}
		n.Time, n.Entry, n.Link, n.Cause = now, t.Entry, t.Link, fmt.Sprint(n.Kind, t.ID, t.Kind, t.Since.UnixMilli(), due)
		reminders.add(n)
	}
	if !t.Overdue {
		tell(Notice{Kind: "todo.due", Agency: t.Agency, Role: t.Role}, "Due on "+due+": ", due+" 到期：")
		return remindedSoon
	}
	tell(Notice{Kind: "todo.overdue", Agency: t.Agency, Role: t.Role}, "Overdue, due on "+due+": ", "已逾期（"+due+" 到期）：")
	if t.Agency != "" {
		name := s.platform.Index.Reader().AgencyName(t.Agency)
		tell(Notice{Kind: escalated}, "Overdue at "+name+": ", name+"逾期未办：")
	}
	return remindedOverdue
}

// missingYears warns the reviewers about this year and, from December, about the next.
func missingYears(days calendar.Calendar, now time.Time) (notices []Notice) {
	now = now.In(platform.Zone)
	for year := now.Year(); year <= now.AddDate(0, 0, 31).Year(); year++ {
		if !days.Settled(year) {
			notices = append(notices, Notice{Kind: "calendar.missing", Cause: fmt.Sprint("calendar ", year), Link: fmt.Sprint("/calendar?year=", year), Text: fault.Text{
				EN: fmt.Sprintf("The calendar lacks the holidays of %d, so deadlines in it are provisional.", year),
				ZH: fmt.Sprintf("工作日历尚未录入 %d 年的节假日安排，该年的办理时限仅为暂定。", year),
			}})
		}
	}
	return notices
}
