package collection

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// failuresToAlert lets a server restart without a word.
const failuresToAlert = 3

// Alerts lists a task's alerts.
func (s *Service) Alerts(ctx context.Context, who access.Principal, taskID string, r page.Request) (page.Of[alerts.Alert], error) {
	if _, _, err := s.find(who, taskID); err != nil {
		return page.Of[alerts.Alert]{}, err
	}
	return s.alerts.List(ctx, who, alerts.Filter{About: ledgerpb.TaskKey(taskID), Request: r})
}

// Raise reports trouble that lasts until Clear.
func (b *Binding) Raise(ctx context.Context, kind, subject string, text fault.Text) error {
	return b.service.alerts.Raise(ctx, b.cause(kind, subject, text))
}

// Tell reports a single event, once for its subject.
func (b *Binding) Tell(ctx context.Context, kind, subject string, text fault.Text) error {
	event := b.cause(kind, subject, text)
	event.Once = true
	return b.service.alerts.Raise(ctx, event)
}

// Clear says that some trouble has passed, if there was any.
func (b *Binding) Clear(ctx context.Context, kind, subject string) error {
	return b.service.alerts.Clear(ctx, kind, ledgerpb.TaskKey(b.Task.Id), subject)
}

func (b *Binding) cause(kind, subject string, text fault.Text) alerts.Cause {
	task := b.Task
	return alerts.Cause{
		Kind: kind, About: ledgerpb.TaskKey(task.Id), Subject: subject, Agencies: []string{task.Agency}, Entry: task.Entry, Link: "/tasks/" + task.Id,
		Text: fault.Text{EN: "Task " + task.Id + ": " + text.EN, ZH: "归集任务 " + task.Id + "：" + text.ZH},
	}
}

// calm clears what can no longer be true of a task that has ended.
func (b *Binding) calm(ctx context.Context) error {
	for _, kind := range []string{alerts.Silence, alerts.Failing, alerts.Stopped, alerts.Lag} {
		if err := b.Clear(ctx, kind, ""); err != nil {
			return err
		}
	}
	return nil
}

func (b *Binding) watchSilence(ctx context.Context) error {
	var silence, reported int64
	err := b.service.DB.QueryRowContext(ctx, "SELECT silence, reported_at FROM pulls WHERE task = $1", b.Task.Id).Scan(&silence, &reported)
	if err != nil || silence == 0 || time.Now().UnixMilli() < reported+silence {
		return err
	}
	return b.Raise(ctx, alerts.Silence, "", fault.Textf("no report has been collected since %s; a period without rows must be reported with 0",
		"自 %s 起未收到对账记录；当期无数据也应填报 0", time.UnixMilli(reported).In(platform.Zone).Format("2006-01-02 15:04")))
}
