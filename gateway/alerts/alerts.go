// Package alerts keeps what is wrong on a node until somebody has dealt with it.
//
// Any package may raise and clear causes. All causes of one kind about one thing share an alert
// until that is closed. People hear of it through the inbox, and so through their webhooks.
package alerts

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/notes"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// maxDetails is how many of its causes an alert shows.
const maxDetails = 20

var noun = fault.Text{EN: "alert", ZH: "告警"}

// Service holds the use cases of alerts.
type Service struct {
	// Now is the clock.
	Now func() time.Time

	db       *sql.DB
	notes    *notes.Store
	accounts *accounts.Service
	inbox    *inbox.Service
}

// New returns the service.
func New(p *platform.Platform, a *accounts.Service, i *inbox.Service) *Service {
	return &Service{Now: time.Now, db: p.DB, notes: p.Notes, accounts: a, inbox: i}
}

// Alert is one kind of trouble with one thing.
type Alert struct {
	ID       string     `json:"id"`
	Kind     string     `json:"kind"`
	Severity string     `json:"severity" enum:"critical,warning"`
	About    string     `json:"about" doc:"Such as task/310-4"`
	Text     fault.Text `json:"text" doc:"That of its first detail"`
	Firing   bool       `json:"firing" doc:"The trouble lasts; false once it has passed, or if it was a single event"`
	State    string     `json:"state" enum:"unassigned,assigned,closed"`
	Agencies []string   `json:"agencies,omitempty"`
	Entry    string     `json:"entry,omitempty"`
	Link     string     `json:"link,omitempty" doc:"The console page that it is about"`

	RaisedAt     time.Time `json:"raised_at"`
	ChangedAt    time.Time `json:"changed_at" doc:"When a cause last came or passed"`
	Times        int       `json:"times" doc:"How often a cause came"`
	Assignee     string    `json:"assignee,omitempty"`
	AssigneeName string    `json:"assignee_name,omitempty"`
	ClosedAt     time.Time `json:"closed_at,omitzero"`
	Details      []Detail  `json:"details" doc:"Up to 20 of its causes: those that last, then the latest"`

	told   string
	toldAt time.Time
}

// Detail is one of an alert's causes.
type Detail struct {
	Subject string     `json:"subject,omitempty" doc:"Such as a period"`
	Text    fault.Text `json:"text"`
	Time    time.Time  `json:"time"`
	Firing  bool       `json:"firing"`
}

const (
	fires        = "EXISTS (SELECT 1 FROM alert_causes WHERE alert = id AND firing)"
	selectAlerts = "SELECT id, kind, about, agency, party, entry, link, raised_at, changed_at, times, told_at, told, assignee, closed_at, " + fires + " FROM alerts "
)

func scan(row store.Row) (a Alert, err error) {
	var agency, party string
	var raised, changed, told, closed int64
	err = row.Scan(&a.ID, &a.Kind, &a.About, &agency, &party, &a.Entry, &a.Link, &raised, &changed, &a.Times, &told, &a.told, &a.Assignee, &closed, &a.Firing)
	a.Agencies = slices.DeleteFunc(slices.Compact([]string{agency, party}), func(id string) bool { return id == "" })
	a.Severity, a.RaisedAt, a.ChangedAt, a.toldAt = SeverityOf(a.Kind), instant(raised), instant(changed), instant(told)
	switch {
	case closed != 0:
		a.State, a.ClosedAt = Closed, instant(closed)
	case a.Assignee != "":
		a.State = Assigned
	default:
		a.State = Unassigned
	}
	return a, err
}

func instant(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

func withDetails(ctx context.Context, q store.Querier, a Alert) (_ Alert, err error) {
	a.Details, err = store.All(ctx, q, func(row store.Row) (d Detail, err error) {
		var at int64
		err = row.Scan(&d.Subject, &d.Text.EN, &d.Text.ZH, &at, &d.Firing)
		d.Time = instant(at)
		return d, err
	}, "SELECT subject, text_en, text_zh, at, firing FROM alert_causes WHERE alert = $1 ORDER BY firing DESC, at DESC, subject DESC LIMIT $2", a.ID, maxDetails)
	if len(a.Details) > 0 {
		a.Text = a.Details[0].Text
	}
	return a, err
}

func load(ctx context.Context, q store.Querier, id string) (Alert, error) {
	a, err := scan(q.QueryRowContext(ctx, selectAlerts+"WHERE id = $1", id))
	if errors.Is(err, sql.ErrNoRows) {
		return Alert{}, fault.ErrNotFound.New(noun, id)
	} else if err != nil {
		return Alert{}, err
	}
	return withDetails(ctx, q, a)
}

// seenBy is true for reviewers and auditors, the kind's desks, and the people of the alert's agencies.
func (a Alert) seenBy(who access.Principal) bool {
	return who.Is(access.Reviewer, access.Auditor) || who.Is(kindOf(a.Kind).desks...) || who.Role.InAgency() && slices.Contains(a.Agencies, who.Agency)
}

// Filter narrows the list of alerts.
type Filter struct {
	State    string `query:"state" doc:"unassigned, assigned or closed; or open, for both of the first two"`
	Kind     string `query:"kind"`
	Severity string `query:"severity" doc:"critical or warning"`
	About    string `query:"about" doc:"Such as task/310-4"`
	Firing   bool   `query:"firing" doc:"Only trouble that lasts"`
	Mine     bool   `query:"mine" doc:"Only what is assigned to the caller"`
	page.Request
}

// Open is the filter's state for every alert that is not closed.
const Open = "open"

var stateConditions = map[string]string{
	"": "TRUE", Open: "closed_at = 0", Closed: "closed_at <> 0", Unassigned: "closed_at = 0 AND assignee = ''", Assigned: "closed_at = 0 AND assignee <> ''",
}

// List pages the alerts that the caller sees: the open before the closed, those that fire first, then the latest.
func (s *Service) List(ctx context.Context, who access.Principal, f Filter) (page.Of[Alert], error) {
	var problems fault.List
	if stateConditions[f.State] == "" {
		problems.Add(append(slices.Clip(States), rules.NewTerm(Open, "", "")).Check(f.State).At("state"))
	}
	if problem := Kinds.Check(f.Kind); problem != nil {
		problems.Add(problem.At("kind"))
	}
	if problem := Severities.Check(f.Severity); problem != nil {
		problems.Add(problem.At("severity"))
	}
	if err := cmp.Or(who.Require(access.Roles...), problems.Err()); err != nil {
		return page.Of[Alert]{}, err
	}
	// Joining the kind to '' keeps the query on the index that is in order.
	where := "WHERE " + stateConditions[f.State] + " AND kind || '' IN " + kindsWhere(func(k kind) bool {
		return (!who.Is(access.SysAdmin, access.SecAdmin) || who.Is(k.desks...)) && cmp.Or(f.Kind, k.name) == k.name && cmp.Or(f.Severity, k.severity) == k.severity
	})
	var args []any
	and := func(wanted bool, value, test string) {
		if wanted {
			args = append(args, value)
			where += " AND $" + strconv.Itoa(len(args)) + test
		}
	}
	and(who.Role.InAgency(), who.Agency, " IN (agency, party)")
	and(f.About != "", f.About, " = about")
	and(f.Mine, who.Account, " = assignee")
	if f.Firing {
		where += " AND " + fires
	}
	found, err := s.inOrder(ctx, f.Request, where, args)
	if err != nil {
		return found, err
	}
	return page.Map(found, func(a Alert) (Alert, error) {
		if err := s.name(ctx, &a); err != nil {
			return a, err
		}
		return withDetails(ctx, s.db, a)
	})
}

// inOrder reads one group after another, each from an index, so that a page needs no sorting of all alerts.
func (s *Service) inOrder(ctx context.Context, r page.Request, where string, args []any) (page.Of[Alert], error) {
	total, err := store.Value[int](s.db.QueryRowContext(ctx, "SELECT count(*) FROM alerts "+where, args...))
	if err != nil {
		return page.Of[Alert]{}, err
	}
	r = r.Clamp()
	if r.Offset >= total {
		return page.Of[Alert]{Total: total, Items: []Alert{}}, nil
	}
	var first []Alert
	for _, group := range []string{"closed_at = 0 AND ", "closed_at = 0 AND NOT ", "closed_at <> 0 AND ", "closed_at <> 0 AND NOT "} {
		if lacking := min(r.Offset+r.Limit, total) - len(first); lacking > 0 {
			more, err := store.All(ctx, s.db, scan, selectAlerts+where+" AND "+group+fires+" ORDER BY changed_at DESC, id LIMIT "+strconv.Itoa(lacking), args...)
			if err != nil {
				return page.Of[Alert]{}, err
			}
			first = append(first, more...)
		}
	}
	return page.Of[Alert]{Total: total, Items: page.Slice(first, r).Items}, nil
}

func (s *Service) name(ctx context.Context, a *Alert) error {
	if a.Assignee == "" {
		return nil
	}
	names, err := s.accounts.Names(ctx, a.Assignee)
	a.AssigneeName = names[a.Assignee]
	return err
}
