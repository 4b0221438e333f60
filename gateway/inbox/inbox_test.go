package inbox_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

type office struct {
	*gatewaytest.Node
	t      *testing.T
	agency gatewaytest.Agency
}

func newOffice(t *testing.T) *office {
	t.Parallel()
	o := &office{Node: gatewaytest.Start(t), t: t}
	o.agency = o.Agency("民政局")
	return o
}

func (o *office) step(who access.Principal, code, action string) {
	o.t.Helper()
	_, err := o.Catalog.Step(o.t.Context(), who, catalog.Ref{Code: code}, catalog.Step{Action: action})
	o.Must(err)
}

func (o *office) submit(name string) string {
	o.t.Helper()
	entry, err := o.Catalog.Save(o.t.Context(), o.agency.Cataloger, catalog.Draft{Content: gatewaytest.Content(name, &ledgerpb.Item{Name: "编号"})})
	o.Must(err)
	o.step(o.agency.Cataloger, entry.Code, rules.Submit)
	return entry.Code
}

func (o *office) todos(who access.Principal) []inbox.Todo {
	o.t.Helper()
	todos, err := o.Inbox.Todos(o.t.Context(), who, inbox.TodoFilter{})
	o.Must(err)
	return todos.Items
}

// reminded wants the kinds of a person's reminders, newest first.
func (o *office) reminded(who access.Principal, want ...string) {
	o.t.Helper()
	notices, err := o.Inbox.List(o.t.Context(), who, inbox.Filter{})
	o.Must(err)
	var kinds []string
	for _, notice := range notices.Items {
		if strings.HasPrefix(notice.Kind, "todo.") {
			kinds = append(kinds, notice.Kind)
		}
	}
	if !slices.Equal(kinds, want) {
		o.t.Fatalf("%s has %+v, want %v", who.Account, notices.Items, want)
	}
}

func (o *office) refused(err error, want *fault.Definition) {
	o.t.Helper()
	if !want.Is(err) {
		o.t.Fatalf("got %v, want %s", err, want.Code)
	}
}

func TestRemindersComeOnceAndToThoseWhoCanAct(t *testing.T) {
	o := newOffice(t)
	code := o.submit("甲")
	o.submit("乙")
	due := o.todos(o.agency.Approver)[1].Due
	o.Must(o.Inbox.Remind(t.Context(), time.Now()))
	o.reminded(o.agency.Approver)
	for _, now := range []time.Time{due.Add(-time.Hour), due.Add(-time.Minute), due.Add(time.Minute), due.Add(time.Hour)} {
		o.Must(o.Inbox.Remind(t.Context(), now))
	}
	o.reminded(o.agency.Approver, "todo.overdue", "todo.due")
	o.reminded(o.agency.Cataloger)
	o.reminded(gatewaytest.Reviewer, "todo.escalated")

	o.step(o.agency.Approver, code, rules.Sign)
	if review := o.todos(gatewaytest.Reviewer); len(review) != 1 || review[0].Days != 2 || len(o.todos(o.agency.Approver)) != 1 {
		t.Fatalf("after a sign-off the reviewer has %+v", review)
	}
	_, err := o.Inbox.Todos(t.Context(), o.agency.Approver, inbox.TodoFilter{Node: true})
	o.refused(err, fault.ErrRole)

	o.Must(o.Inbox.Remind(t.Context(), time.Date(2098, time.December, 20, 0, 0, 0, 0, time.UTC)))
	notices, err := o.Inbox.List(t.Context(), gatewaytest.Reviewer, inbox.Filter{})
	if o.Must(err); !slices.ContainsFunc(notices.Items, func(n inbox.Notice) bool { return n.Link == "/calendar?year=2099" }) {
		t.Errorf("nobody is told of the missing year: %+v", notices.Items)
	}
}

func TestDeadlinesMoveWithTheCalendar(t *testing.T) {
	o := newOffice(t)
	o.submit("甲")
	before := o.todos(o.agency.Approver)[0]
	closed := calendar.Arrangement{Provisional: true, Holidays: []calendar.Holiday{{Name: "台风", From: calendar.Date(before.Due)}}}
	year, err := o.Calendar.Year(t.Context(), o.agency.Approver, before.Due.Year())
	o.Must(err)
	closed.Holidays = append(closed.Holidays, slices.DeleteFunc(slices.Clone(year.Holidays), func(h calendar.Holiday) bool {
		return slices.Contains(h.Workdays, closed.Holidays[0].From)
	})...)
	_, err = o.Calendar.Save(t.Context(), o.agency.Approver, year.Year, closed)
	o.refused(err, fault.ErrRole)
	_, err = o.Calendar.Save(t.Context(), gatewaytest.Reviewer, year.Year, closed)
	o.Must(err)
	if after := o.todos(o.agency.Approver)[0]; after.Due.Equal(before.Due) || !after.Provisional {
		t.Fatalf("with its last day a holiday, %+v became %+v", before, after)
	}
	_, err = o.Calendar.Reset(t.Context(), gatewaytest.Reviewer, year.Year)
	if o.Must(err); !o.todos(o.agency.Approver)[0].Due.Equal(before.Due) {
		t.Fatal("the deadline did not move back")
	}
}

func TestAChangeInDutiesAsksForAnUpdate(t *testing.T) {
	o := newOffice(t)
	ctx, who := t.Context(), o.agency.Cataloger
	draft := catalog.Draft{Level: rules.LevelDuty, Content: &ledgerpb.Content{Name: "养老服务", Abstract: "职责", LegalBasis: "三定方案", Office: "养老处"}}
	for range 2 {
		saved, err := o.Catalog.Save(ctx, who, draft)
		o.Must(err)
		o.Review(o.agency, saved.Code, rules.Submit)
		entry, err := o.Catalog.Get(ctx, who, saved.Code)
		o.Must(err)
		draft.Code, draft.Revision, draft.Content.Abstract = entry.Code, entry.Revision, "调整后的职责"
	}
	todo := o.todos(who)[0]
	_, err := o.Inbox.Extend(ctx, who, todo.ID)
	o.refused(err, fault.ErrRole)
	extended, err := o.Inbox.Extend(ctx, gatewaytest.Reviewer, todo.ID)
	if o.Must(err); todo.Days != 10 || extended.Days != 15 || !extended.Due.After(todo.Due) {
		t.Fatalf("%+v became %+v", todo, extended)
	}
	_, err = o.Inbox.Extend(ctx, gatewaytest.Reviewer, todo.ID)
	o.refused(err, inbox.ErrNoExtension)
	o.refused(o.Inbox.Finish(ctx, o.Agency("体育局").Cataloger, todo.ID), fault.ErrNotFound)
	o.Must(o.Inbox.Finish(ctx, who, todo.ID))
	if left, err := o.Inbox.Todos(ctx, who, inbox.TodoFilter{}); err != nil || left.Total != 0 {
		t.Errorf("a finished task is still counted: %+v, %v", left, err)
	}
	o.submit("甲")
	o.refused(o.Inbox.Finish(ctx, o.agency.Approver, o.todos(o.agency.Approver)[0].ID), inbox.ErrNotManual)

	// A rebuilt index opens nothing again, and loses nothing.
	o.Stop()
	o.Must(os.RemoveAll(filepath.Join(o.Dir, "index")))
	o.Resume()
	if open := o.todos(o.agency.Approver); len(open) != 1 || open[0].Kind != "entry.sign" || len(o.todos(gatewaytest.Reviewer)) != 0 {
		t.Fatalf("after a rebuild: %+v", open)
	}
}

type hookCall struct {
	header http.Header
	body   []byte
}

func TestNoticesAreCountedOnceForEachReader(t *testing.T) {
	o := newOffice(t)
	ctx, clerk, head := t.Context(), o.agency.Cataloger, o.agency.Approver
	post := func(cause string, role access.Role) {
		o.Must(o.Inbox.Post(ctx, inbox.Notice{Agency: o.agency.ID, Role: role, Cause: cause}))
	}
	has := func(who access.Principal, all, unread int) []inbox.Notice {
		t.Helper()
		every, err := o.Inbox.List(ctx, who, inbox.Filter{})
		o.Must(err)
		left, err := o.Inbox.List(ctx, who, inbox.Filter{Unread: true})
		if o.Must(err); every.Total != all || len(every.Items) != all || left.Total != unread || len(left.Items) != unread {
			t.Fatalf("%s has %+v, of which unread %+v; want %d and %d", who.Role, every, left, all, unread)
		}
		return left.Items
	}
	post("a", "")
	post("a", "")
	post("b", "")
	post("c", access.Approver)
	first := has(clerk, 2, 2)[0].ID
	o.Must(o.Inbox.MarkRead(ctx, clerk, first))
	o.Must(o.Inbox.MarkRead(ctx, clerk, first))
	has(clerk, 2, 1)
	has(head, 3, 3)
	o.Must(o.Inbox.MarkRead(ctx, clerk, ""))
	post("d", access.Cataloger)
	has(clerk, 3, 1)
	has(head, 3, 3)
}

func TestWebhook(t *testing.T) {
	o := newOffice(t)
	ctx, calls := t.Context(), make(chan hookCall, 10)
	var failed atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		} else if calls <- (hookCall{r.Header, body}); !failed.Swap(true) {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer receiver.Close()
	invited, err := o.Accounts.Create(ctx, gatewaytest.SysAdmin, accounts.Profile{Username: "head", Name: "负责人", Role: access.Approver, Agency: o.agency.ID})
	o.Must(err)
	who := access.Principal{Account: invited.Account.ID, Role: access.Approver, Agency: o.agency.ID}
	set := func(address string) (inbox.Webhook, error) {
		return o.Inbox.SetWebhook(ctx, who, inbox.WebhookRequest{URL: address})
	}

	_, err = set(strings.Replace(receiver.URL, "http", "ftp", 1))
	o.refused(err, inbox.ErrHookURL)
	_, err = set(receiver.URL + "/moved")
	o.Must(err)
	o.refused(o.Inbox.TestWebhook(ctx, who), source.ErrNotAllowed)
	_, err = o.Sources.Allow(ctx, gatewaytest.SysAdmin, source.Rule{Network: "127.0.0.1"})
	o.Must(err)
	o.refused(o.Inbox.TestWebhook(ctx, who), inbox.ErrHookStatus)
	if shown, err := o.Inbox.Webhook(ctx, who); err != nil || shown.Secret != "" || shown.Problem == nil || len(calls) > 0 {
		t.Fatalf("%+v, %v, after %d calls", shown, err, len(calls))
	}

	hook, err := set(receiver.URL)
	o.Must(err)
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(hook.Secret, "whsec_"))
	o.Must(err)
	o.submit("养老机构名录")
	var ids []string
	for range 2 { // the first is answered with a failure
		select {
		case call := <-calls:
			var notice inbox.Notice
			o.Must(json.Unmarshal(call.body, &notice))
			mac := hmac.New(sha256.New, key)
			mac.Write([]byte(call.header.Get("Webhook-Id") + "." + call.header.Get("Webhook-Timestamp") + "." + string(call.body)))
			if call.header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) || notice.Text.ZH != "签批目录“养老机构名录”" {
				t.Fatalf("%v %s", call.header, call.body)
			}
			ids = append(ids, call.header.Get("Webhook-Id"))
		case <-time.After(2 * time.Minute):
			t.Fatalf("%d calls came", len(ids))
		}
	}
	if ids[0] != ids[1] {
		t.Errorf("a repeat has another id: %v", ids)
	}
}
