package alerts

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// What can be done with an alert.
const (
	Assign = "assign"
	Note   = "note"
	Close  = "close"
)

// Actions names them.
var Actions = rules.Vocabulary{rules.NewTerm(Assign, "Assign", "分派"), rules.NewTerm(Note, "Add a note", "补充说明"), rules.NewTerm(Close, "Close", "办结")}

const (
	maxRemark = 2000
	// maxNotes is the step after which an alert takes no more notes.
	maxNotes = 200
)

// Why a step is refused.
var (
	ErrClosed = fault.Define(fault.Conflict, "alert.closed",
		"the alert %s is closed already", "告警 %s 已办结")
	ErrNotHandler = fault.Define(fault.Forbidden, "alert.not_handler",
		"this alert is for others to assign and close; you can add a note", "该告警应由其他角色分派和办结，你可以补充说明")
	ErrAssignee = fault.Define(fault.Invalid, "alert.assignee",
		"%q is not an account to which you can assign this alert", "%q 不是可承办该告警的有效账号")
)

// Case is an alert with its handling.
type Case struct {
	Alert
	Steps    []Step    `json:"steps"`
	Actions  []string  `json:"actions" doc:"What the caller may do now"`
	Handlers []Handler `json:"handlers,omitempty" doc:"To whom the caller may assign it"`
}

// Step is one thing that was done with an alert.
type Step struct {
	Time     time.Time `json:"time"`
	Action   string    `json:"action" enum:"assign,note,close"`
	By       string    `json:"by,omitempty" doc:"A name; absent where the node closed a warning whose cause had passed"`
	Assignee string    `json:"assignee,omitempty" doc:"A name"`
	Remark   string    `json:"remark,omitempty"`
}

// Handler is somebody who may deal with an alert.
type Handler struct {
	access.Principal
	Username string `json:"username"`
}

// StepRequest assigns an alert, adds a note to it, or closes it.
type StepRequest struct {
	Action   string `json:"action" doc:"assign, note or close"`
	Assignee string `json:"assignee,omitempty" doc:"An account's id or user name; the caller by default"`
	Remark   string `json:"remark,omitempty" doc:"To close: what was done"`
}

// handledBy leaves out auditors, who judge the handling.
func (a Alert) handledBy(who access.Principal) bool {
	return a.seenBy(who) && !who.Is(access.Auditor) && (!who.Role.InAgency() || !kindOf(a.Kind).guarded())
}

func (s *Service) find(ctx context.Context, who access.Principal, id string) (Alert, error) {
	a, err := load(ctx, s.db, id)
	if err == nil && !a.seenBy(who) {
		return Alert{}, fault.ErrNotFound.New(noun, id)
	}
	return a, err
}

// Get returns an alert with all that was done about it.
func (s *Service) Get(ctx context.Context, who access.Principal, id string) (c Case, err error) {
	if c.Alert, err = s.find(ctx, who, id); err != nil {
		return Case{}, err
	}
	c.Steps, err = store.All(ctx, s.db, func(row store.Row) (step Step, err error) {
		var at int64
		err = row.Scan(&at, &step.Action, &step.By, &step.Assignee, &step.Remark)
		step.Time = instant(at)
		return step, err
	}, "SELECT at, action, actor, assignee, remark FROM alert_steps WHERE alert = $1 ORDER BY number", id)
	for i := 0; i < len(c.Steps) && err == nil; i++ {
		c.Steps[i].Remark, err = s.notes.Text(ctx, c.Steps[i].Remark)
	}
	if c.Actions = []string{Note}; err == nil && c.State != Closed && c.handledBy(who) {
		c.Actions = Actions.Values()
		c.Handlers, err = s.handlers(ctx, who, c.Alert)
	}
	if err := cmp.Or(err, s.name(ctx, &c.Alert)); err != nil {
		return Case{}, err
	}
	return c, nil
}

// handlers keeps an agency's people to their own colleagues.
func (s *Service) handlers(ctx context.Context, who access.Principal, a Alert) (all []Handler, err error) {
	for _, role := range access.Roles {
		for _, agency := range append([]string{""}, a.Agencies...) {
			if role.InAgency() == (agency == "") || who.Role.InAgency() && agency != who.Agency || !a.handledBy(access.Principal{Role: role, Agency: agency}) {
				continue
			}
			members, err := s.accounts.Members(ctx, agency, role)
			if err != nil {
				return nil, err
			}
			for _, member := range members {
				all = append(all, Handler{member.Principal(), member.Username})
			}
		}
	}
	return all, nil
}

// Step deals with an alert. One that is closed while its cause lasts stays closed, and the cause
// makes a new alert only if it passes and comes back.
func (s *Service) Step(ctx context.Context, who access.Principal, id string, in StepRequest) (Case, error) {
	a, err := s.find(ctx, who, id)
	in.Remark = strings.TrimSpace(in.Remark)
	if err := cmp.Or(err, in.check()); err != nil {
		return Case{}, err
	} else if in.Action != Note && !a.handledBy(who) {
		return Case{}, ErrNotHandler.New()
	}
	var assignee access.Principal
	if in.Action == Assign {
		if assignee, err = s.assignee(ctx, who, a, strings.TrimSpace(in.Assignee)); err != nil {
			return Case{}, err
		}
	}
	step, now := Step{Action: in.Action, By: cmp.Or(who.Name, who.Account), Assignee: assignee.Name}, s.Now()
	if in.Remark != "" {
		if step.Remark, err = s.notes.Save(ctx, in.Remark); err != nil {
			return Case{}, err
		}
	}
	err = store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		if err := record(ctx, tx, id, step, assignee.Account, now); err != nil || in.Action != Assign || assignee.Account == who.Account {
			return err
		}
		n := a.notice("assigned", "%s: %s", "%s：%s", now)
		n.Agency, n.Role, n.Text = inbox.Box(assignee), assignee.Role, fault.Textf("Assigned to %s. %s", "已分派给%s。%s", assignee.Name, n.Text)
		return s.inbox.PostTx(ctx, tx, n)
	})
	if err != nil {
		return Case{}, err
	}
	return s.Get(ctx, who, id)
}

func (in StepRequest) check() error {
	switch {
	case in.Action == "":
		return fault.ErrRequired.New().At("action")
	case Actions.Rank(in.Action) < 0:
		return Actions.Check(in.Action).At("action")
	case in.Remark == "" && in.Action != Assign:
		return fault.ErrRequired.New().At("remark")
	case utf8.RuneCountInString(in.Remark) > maxRemark:
		return fault.ErrTooLong.New(maxRemark).At("remark")
	}
	return nil
}

func (s *Service) assignee(ctx context.Context, who access.Principal, a Alert, named string) (access.Principal, error) {
	if named == "" {
		return who, nil
	}
	handlers, err := s.handlers(ctx, who, a)
	if i := slices.IndexFunc(handlers, func(h Handler) bool { return h.Account == named || strings.EqualFold(h.Username, named) }); i >= 0 {
		return handlers[i].Principal, nil
	}
	return access.Principal{}, cmp.Or[error](err, ErrAssignee.New(named[:min(len(named), 64)]).At("assignee"))
}

// record takes a step whose remark is a note's digest.
func record(ctx context.Context, tx *sql.Tx, id string, step Step, assignee string, now time.Time) error {
	var closed, steps int64
	err := tx.QueryRowContext(ctx, "SELECT closed_at, (SELECT count(*) FROM alert_steps WHERE alert = id) FROM alerts WHERE id = $1", id).Scan(&closed, &steps)
	switch {
	case err != nil:
	case step.Action == Note && steps >= maxNotes:
		err = fault.ErrTooMany.New(maxNotes).At("remark")
	case step.Action != Note && closed != 0:
		err = ErrClosed.New(id)
	case step.Action == Assign:
		_, err = tx.ExecContext(ctx, "UPDATE alerts SET assignee = $2 WHERE id = $1", id, assignee)
	case step.Action == Close:
		_, err = tx.ExecContext(ctx, "UPDATE alerts SET closed_at = $2 WHERE id = $1", id, now.UnixMilli())
	}
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO alert_steps (alert, number, at, action, actor, assignee, remark) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		id, steps+1, now.UnixMilli(), step.Action, step.By, step.Assignee, step.Remark)
	return err
}
