package inbox

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrNoExtension refuses more time for a task that has none to give.
var ErrNoExtension = fault.Define(fault.Conflict, "todo.no_extension",
	"this deadline cannot be extended here, or has been already", "该事项不能在此延期，或已延期过")

// ErrNotManual refuses to tick off work that only its own step ends.
var ErrNotManual = fault.Define(fault.Conflict, "todo.not_manual",
	"this ends by itself once its step is taken", "该事项办理后将自动办结")

// Todo is an open task.
type Todo struct {
	ID     string      `json:"id"`
	Kind   string      `json:"kind" doc:"A stable name, such as grant.reply"`
	Text   fault.Text  `json:"text"`
	Entry  string      `json:"entry,omitempty"`
	Link   string      `json:"link" doc:"The console page that it is about"`
	Agency string      `json:"agency,omitempty" doc:"Whom it waits for; the reviewers if absent"`
	Role   access.Role `json:"role,omitempty"`
	Since  time.Time   `json:"since"`
	Days   int         `json:"days,omitempty" doc:"The working days allowed"`
	calendar.Deadline
	Manual    bool `json:"manual,omitempty" doc:"Its owner marks it done"`
	Extension int  `json:"extension,omitempty" doc:"The working days that a reviewer may still add"`

	reminded int
}

// TodoFilter narrows the open tasks.
type TodoFilter struct {
	Kind    string `query:"kind" doc:"Only this kind, such as grant.reply"`
	Overdue bool   `query:"overdue" doc:"Only what is past its deadline"`
	Node    bool   `query:"node" doc:"Everyone's on this node, for a reviewer or an auditor"`
	page.Request
}

// selectTodos takes the time as $1.
const selectTodos = `SELECT id, kind, text_en, text_zh, entry, link, agency, role, since, days, due, manual, extension, reminded
	FROM todos WHERE NOT done AND lapses > $1 `

func todoScanner(days calendar.Calendar, now time.Time) func(store.Row) (Todo, error) {
	return func(row store.Row) (t Todo, err error) {
		var since, due int64
		err = row.Scan(&t.ID, &t.Kind, &t.Text.EN, &t.Text.ZH, &t.Entry, &t.Link, &t.Agency, &t.Role, &since, &t.Days, &due,
			&t.Manual, &t.Extension, &t.reminded)
		t.Since = time.UnixMilli(since).UTC()
		t.Deadline = deadline(days, t.Since, time.UnixMilli(due).UTC(), t.Days, now)
		return t, err
	}
}

// Todos pages what waits for a principal, the earliest deadline first.
func (s *Service) Todos(ctx context.Context, p access.Principal, f TodoFilter) (page.Of[Todo], error) {
	days, err := s.calendar.Load(ctx)
	if f.Node {
		err = cmp.Or(p.Require(access.Reviewer, access.Auditor), err)
	}
	if err != nil {
		return page.Of[Todo]{}, err
	}
	if problem := TodoKinds.Check(f.Kind); problem != nil {
		return page.Of[Todo]{}, problem.At("kind")
	}
	now := time.Now()
	query, args := selectTodos, []any{now.UnixMilli()}
	// An index counts all the tasks faster than it tests each. Few have ended: Remind clears away the lapsed.
	all, ended := "SELECT count(*) FROM todos", "SELECT count(*) FROM todos WHERE CASE WHEN done THEN 0 ELSE lapses END <= $1"
	if !f.Node {
		// Joining a column to '' keeps a query off the indexes that would suit it worse.
		query += "AND agency = $2 AND role || '' IN ('', $3) "
		all += " WHERE agency = $2 AND role IN ('', $3)"
		ended += " AND agency || '' = $2 AND role IN ('', $3)"
		args = append(args, Box(p), string(p.Role))
	}
	const order = "ORDER BY due, since, id"
	if f.Kind != "" {
		args = append(args, f.Kind)
		query += fmt.Sprintf("AND kind = $%d ", len(args))
	}
	if f.Overdue {
		query += "AND due < $1 "
	}
	if f.Overdue || f.Kind != "" {
		return store.PageCountedBy(ctx, s.platform.DB, f.Request, todoScanner(days, now), "SELECT count(*) FROM ("+query+") AS matches", query+order, args...)
	}
	total, err := store.Value[int](s.platform.DB.QueryRowContext(ctx, "SELECT ("+all+") - ("+ended+")", args...))
	if err != nil {
		return page.Of[Todo]{}, err
	}
	r := f.Clamp()
	todos, err := store.All(ctx, s.platform.DB, todoScanner(days, now),
		fmt.Sprintf("%s LIMIT %d OFFSET %d", query+order, min(r.Limit, max(total-r.Offset, 0)), r.Offset), args...)
	return page.Of[Todo]{Total: total, Items: todos}, err
}

// DeadlineOf is Deadlines.Of for an answer with one task.
func (s *Service) DeadlineOf(ctx context.Context, t Task) (*calendar.Deadline, error) {
	return s.Deadlines(ctx).Of(t)
}

func deadline(days calendar.Calendar, since, due time.Time, workingDays int, now time.Time) calendar.Deadline {
	d := days.Deadline(since, due, now)
	d.Provisional = d.Provisional && workingDays > 0 // a fixed date owes nothing to the calendar
	return d
}

func (s *Service) todo(ctx context.Context, p access.Principal, id string) (Todo, error) {
	days, err := s.calendar.Load(ctx)
	if err != nil {
		return Todo{}, err
	}
	now := time.Now()
	found, err := store.All(ctx, s.platform.DB, todoScanner(days, now), selectTodos+"AND id = $2 AND (agency = $3 OR $4)",
		now.UnixMilli(), id, Box(p), p.Is(access.Reviewer))
	if len(found) == 0 {
		return Todo{}, cmp.Or[error](err, fault.ErrNotFound.New(fault.Text{EN: "task", ZH: "待办事项"}, id))
	}
	return found[0], nil
}

// Finish marks a manual task done, for its own agency or a reviewer.
func (s *Service) Finish(ctx context.Context, p access.Principal, id string) error {
	t, err := s.todo(ctx, p, id)
	if err != nil || !t.Manual {
		return cmp.Or[error](err, ErrNotManual.New())
	}
	_, err = s.platform.DB.ExecContext(ctx, "UPDATE todos SET done = TRUE WHERE id = $1", id)
	return err
}

// Extend gives a manual task its one extension.
func (s *Service) Extend(ctx context.Context, p access.Principal, id string) (Todo, error) {
	t, err := s.todo(ctx, p, id)
	if err := cmp.Or(p.Require(access.Reviewer), err); err != nil || t.Extension == 0 {
		return Todo{}, cmp.Or[error](err, ErrNoExtension.New())
	}
	if _, err := s.platform.DB.ExecContext(ctx, "UPDATE todos SET days = days + extension, extension = 0 WHERE id = $1", id); err != nil {
		return Todo{}, err
	}
	if err := s.reschedule(ctx); err != nil {
		return Todo{}, err
	}
	return s.todo(ctx, p, id)
}
