package collection

import (
	"context"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The kinds of alert that any source can have.
const (
	alertMismatch = "mismatch"
	alertSilence  = "silence"
	alertFailing  = "failing"
	alertStopped  = "stopped"
	alertLate     = "late"

	// failuresToAlert lets a server restart without a word.
	failuresToAlert = 3
)

// Alert is something wrong with a task. It also goes to the agency's and the reviewers' inboxes.
type Alert struct {
	Kind    string     `json:"kind" doc:"mismatch, silence, failing, stopped, late, gap, reuse, report, lag or reload"`
	Subject string     `json:"subject,omitempty" doc:"Such as a period"`
	Text    fault.Text `json:"text"`
	Time    time.Time  `json:"time"`
	Open    bool       `json:"open" doc:"The trouble lasts; false once it has passed, or if it was a single event"`
}

// Alerts lists a task's alerts: the open ones first, then the latest.
func (s *Service) Alerts(ctx context.Context, who access.Principal, taskID string, r page.Request) (page.Of[Alert], error) {
	if _, _, err := s.find(who, taskID); err != nil {
		return page.Of[Alert]{}, err
	}
	return store.Page(ctx, s.DB, r, func(row store.Row) (a Alert, err error) {
		var at int64
		err = row.Scan(&a.Kind, &a.Subject, &a.Text.EN, &a.Text.ZH, &at, &a.Open)
		a.Time = time.UnixMilli(at).UTC()
		return a, err
	}, "SELECT kind, subject, text_en, text_zh, at, open FROM alerts WHERE task = $1 ORDER BY open DESC, at DESC, kind, subject", taskID)
}

// Raise reports trouble that lasts until Clear. While it is open, raising it again does nothing.
func (b *Binding) Raise(ctx context.Context, kind, subject string, text fault.Text) error {
	return b.alert(ctx, Alert{kind, subject, text, time.Now(), true})
}

// Tell reports a single event, once for its subject.
func (b *Binding) Tell(ctx context.Context, kind, subject string, text fault.Text) error {
	return b.alert(ctx, Alert{kind, subject, text, time.Now(), false})
}

// Clear says that some trouble has passed, if there was any.
func (b *Binding) Clear(ctx context.Context, kind, subject string) error {
	return b.service.clear(ctx, b.Task.Id, kind, subject)
}

func (s *Service) clear(ctx context.Context, task, kind, subject string) error {
	_, err := s.DB.ExecContext(ctx, "UPDATE alerts SET open = FALSE WHERE task = $1 AND kind = $2 AND subject = $3 AND open", task, kind, subject)
	return err
}

func (b *Binding) alert(ctx context.Context, a Alert) error {
	s, task := b.service, b.Task
	known, err := store.Value[bool](s.DB.QueryRowContext(ctx,
		"SELECT count(*) > 0 FROM alerts WHERE task = $1 AND kind = $2 AND subject = $3 AND (open OR NOT $4)", task.Id, a.Kind, a.Subject, a.Open))
	if err != nil || known {
		return err
	}
	// The notices go first: a crash in between may repeat them, but cannot lose them.
	notice := inbox.Notice{
		Kind: "task." + a.Kind, Entry: task.Entry, Link: "/tasks/" + task.Id + "/alerts", Cause: fmt.Sprint(task.Id, a.Kind, a.Subject, a.Time.UnixNano()),
		Text: fault.Text{EN: "Task " + task.Id + ": " + a.Text.EN, ZH: "归集任务 " + task.Id + "：" + a.Text.ZH},
	}
	toAgency := notice
	toAgency.Agency = task.Agency
	if err := s.inbox.Post(ctx, notice, toAgency); err != nil {
		return err
	}
	_, err = s.DB.ExecContext(ctx, `INSERT INTO alerts (task, kind, subject, text_en, text_zh, at, open) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (task, kind, subject) DO UPDATE SET text_en = $4, text_zh = $5, at = $6, open = $7`,
		task.Id, a.Kind, a.Subject, a.Text.EN, a.Text.ZH, a.Time.UnixMilli(), a.Open)
	return err
}

func (b *Binding) watchSilence(ctx context.Context) error {
	var silence, reported int64
	err := b.service.DB.QueryRowContext(ctx, "SELECT silence, reported_at FROM pulls WHERE task = $1", b.Task.Id).Scan(&silence, &reported)
	if err != nil || silence == 0 || time.Now().UnixMilli() < reported+silence {
		return err
	}
	return b.Raise(ctx, alertSilence, "", Textf("no report has been collected since %s; a period without rows must be reported with 0",
		"自 %s 起未收到对账记录；当期无数据也应填报 0", time.UnixMilli(reported).In(platform.Zone).Format("2006-01-02 15:04")))
}
