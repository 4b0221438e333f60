package monitor_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func (c *city) cause(kind, about, subject string) alerts.Cause {
	return alerts.Cause{Kind: kind, About: about, Subject: subject, Agencies: []string{c.provider.ID}, Text: fault.Textf("trouble %s", "故障 %s", subject)}
}

func TestAnAlertIsAssignedAndClosedWithWhatWasDone(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	heard := make(chan inbox.Notice, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n inbox.Notice
		_ = json.NewDecoder(r.Body).Decode(&n)
		heard <- n
	}))
	defer hook.Close()
	c.allow(hook)
	account := func(name string, role access.Role, agency string) access.Principal {
		return must(c.Accounts.Create(ctx, sysAdmin, accounts.Profile{Username: name, Name: name, Role: role, Agency: agency})).Account.Principal()
	}
	clerk := account("clerk", access.Cataloger, c.provider.ID)
	account("outsider", access.Cataloger, c.consumer.ID)
	account("desk", access.Reviewer, "")
	must(c.Inbox.SetWebhook(ctx, clerk, inbox.WebhookRequest{URL: hook.URL}))

	failing := c.cause(alerts.Failing, "task/1", "")
	c.Must(c.Alerts.Raise(ctx, failing))
	id := c.list(clerk, alerts.Filter{})[0].ID
	told := <-heard
	same(t, []string{told.Kind, told.Link}, []string{"alert.failing", "/alerts/" + id})
	step := func(who access.Principal, action, assignee, remark string) string {
		return refusal(c.Alerts.Step(ctx, who, id, alerts.StepRequest{Action: action, Assignee: assignee, Remark: remark}))
	}
	for _, who := range []access.Principal{c.consumer.Approver, sysAdmin, secAdmin} {
		same(t, []any{len(c.list(who, alerts.Filter{Kind: alerts.Failing})), step(who, alerts.Note, "", "看看")}, []any{0, "not_found"})
	}
	same(t, []string{
		step(auditor, alerts.Close, "", "已处理"), step(auditor, alerts.Note, "", "请说明原因"), step(reviewer, alerts.Assign, "outsider", ""),
		step(clerk, alerts.Assign, "desk", ""), step(reviewer, "drop", "", ""), step(reviewer, alerts.Assign, "Clerk", "请今日处理"),
	}, []string{"alert.not_handler", "", "alert.assignee", "alert.assignee", "input.choice", ""})
	same(t, []any{(<-heard).Kind, c.list(clerk, alerts.Filter{Mine: true})[0].State, len(c.list(reviewer, alerts.Filter{Mine: true}))}, []any{"alert.assigned", alerts.Assigned, 0})
	c.Must(c.Inbox.DeleteWebhook(ctx, clerk))
	same(t, []string{
		step(clerk, alerts.Close, "", " "), step(clerk, alerts.Close, "", strings.Repeat("长", 2001)), step(clerk, alerts.Close, "", "已更换口令"), step(reviewer, alerts.Close, "", "再办"),
	}, []string{"input.required", "input.too_long", "", "alert.closed"})
	closed := must(c.Alerts.Get(ctx, auditor, id))
	same(t, []any{closed.State, closed.AssigneeName, len(closed.Steps), closed.Steps[2].By, closed.Steps[2].Remark}, []any{alerts.Closed, "clerk", 3, "clerk", "已更换口令"})

	// A closed alert stands for its cause until that has passed.
	c.Must(c.Alerts.Raise(ctx, failing))
	same(t, len(c.list(clerk, alerts.Filter{})), 1)
	c.Must(c.Alerts.Clear(ctx, failing.Kind, failing.About, ""))
	c.Must(c.Alerts.Raise(ctx, failing))
	same(t, []int{len(c.list(clerk, alerts.Filter{})), len(c.list(clerk, alerts.Filter{State: alerts.Open}))}, []int{2, 1})

	// An agency cannot close an alert about its own conduct.
	c.Must(c.Alerts.Raise(ctx, c.cause(alerts.Unauthorised, "grant/1", "")))
	id = c.list(clerk, alerts.Filter{Kind: alerts.Unauthorised})[0].ID
	same(t, []string{step(clerk, alerts.Close, "", "误报"), step(clerk, alerts.Note, "", "配置有误"), step(secAdmin, alerts.Close, "", "已核实")}, []string{"alert.not_handler", "", ""})
	same(t, refusal(c.Alerts.List(ctx, clerk, alerts.Filter{State: "done"})), "input.choice")
}

func TestOneCauseMakesOneAlertAndFewNotices(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	var raising sync.WaitGroup
	for range 8 {
		raising.Go(func() {
			if err := c.Alerts.Raise(ctx, c.cause(alerts.Mismatch, "task/1", "0")); err != nil {
				t.Error(err)
			}
		})
	}
	raising.Wait()
	random, firing, times := rand.New(rand.NewPCG(1, 2)), map[string]bool{"0": true}, 1
	for range 60 {
		if period := fmt.Sprint(random.IntN(3)); random.IntN(5) < 2 {
			c.Must(c.Alerts.Raise(ctx, c.cause(alerts.Mismatch, "task/1", period)))
			if !firing[period] {
				firing[period], times = true, times+1
			}
		} else {
			c.Must(c.Alerts.Clear(ctx, alerts.Mismatch, "task/1", period))
			delete(firing, period)
		}
		all := c.list(reviewer, alerts.Filter{Kind: alerts.Mismatch})
		same(t, []any{len(all), all[0].Firing, all[0].Times}, []any{1, len(firing) > 0, times})
	}
	if told := c.notices(reviewer, "alert.mismatch") + c.notices(reviewer, "alert.passed"); told > 3 {
		t.Errorf("%d notices of one alert", told)
	}

	for task := range 20 {
		event := c.cause(alerts.Gap, fmt.Sprint("task/", task), "\xff\x00")
		event.Once = true
		c.Must(c.Alerts.Raise(ctx, event))
		c.Must(c.Alerts.Raise(ctx, event))
	}
	gaps := c.list(reviewer, alerts.Filter{Kind: alerts.Gap})
	if told := c.notices(c.provider.Approver, "alert.gap"); len(gaps) != 20 || gaps[0].Times != 1 || told < 6 || told > 7 { // the hour may turn
		t.Errorf("%d alerts made %d notices", len(gaps), told)
	}

	must(c.Alerts.Step(ctx, reviewer, gaps[0].ID, alerts.StepRequest{Action: alerts.Assign}))
	lapsing := c.cause(alerts.Health, "part/lake", "a gateway that has gone")
	lapsing.For = time.Hour
	c.Must(c.Alerts.Raise(ctx, lapsing))
	c.firing(alerts.Health, "trouble")
	lapsing.Kind = alerts.Channel // which the monitor's own look at channels does not see, and must not clear
	c.Must(c.Alerts.Raise(ctx, lapsing))
	c.firing(alerts.Channel, "trouble")
	c.look(25 * time.Hour)
	c.firing(alerts.Health)
	c.firing(alerts.Channel)
	open := func(kind string) int { return len(c.list(reviewer, alerts.Filter{Kind: kind, State: alerts.Open})) }
	same(t, []int{open(alerts.Gap), open(alerts.Mismatch), c.notices(reviewer, "alert.unassigned")}, []int{1, 1, 1})
}
