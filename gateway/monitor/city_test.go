package monitor_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const day = 24 * time.Hour

var (
	reviewer, sysAdmin, auditor = gatewaytest.Reviewer, gatewaytest.SysAdmin, gatewaytest.Auditor
	secAdmin                    = access.Principal{Account: "secadmin", Name: "安全管理员", Role: access.SecAdmin}
)

// city has a provider with one daily entry, a consumer with one application, and a clock for monitoring.
type city struct {
	*gatewaytest.Node
	t                  *testing.T
	provider, consumer gatewaytest.Agency
	code, task, app    string
	ahead              atomic.Int64
}

func newCity(t *testing.T) *city {
	t.Parallel()
	c := &city{Node: gatewaytest.Start(t), t: t}
	c.Alerts.Now = func() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }
	c.provider, c.consumer = c.Agency("民政局"), c.Agency("医保局")
	content := gatewaytest.Content("补贴名单", &ledgerpb.Item{Name: "编号", Key: true, Grade: rules.GradeGeneral1},
		&ledgerpb.Item{Name: "电话", Grade: rules.GradeGeneral4, Personal: rules.PersonalSensitive})
	content.SharingModes = []string{rules.DeliverInterface, rules.DeliverFile}
	c.code = c.Publish(c.provider, content)
	c.app = must(c.Apps.Create(t.Context(), c.consumer.Cataloger, apps.Profile{Name: "结算系统"})).ID
	c.task = must(c.Collection.Start(t.Context(), c.provider.Cataloger, collection.TaskRequest{Entry: c.code, Mode: rules.ModeReplace})).ID
	run := must(c.Collection.Upload(t.Context(), c.provider.Cataloger, c.task, "rows.csv", strings.NewReader("编号,电话\n1,13800001111\n"), collection.Options{}))
	same(t, must(c.Collection.Wait(t.Context(), c.provider.Cataloger, run.ID, collection.MaxWait)).State, collection.Succeeded)
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func refusal(_ any, err error) string {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}

// grant is one that the provider has approved, with its application's credential if it has one.
type grant struct {
	*city
	id, secret string
}

func (c *city) grant(mode string, terms sharing.Terms) grant {
	ctx, in := c.t.Context(), sharing.Application{Entry: c.code, Purpose: sharing.Purpose{Basis: "社会保险法", Scenario: "核对参保资格"}, Mode: mode}
	if mode == rules.DeliverInterface {
		in.App = c.app
	}
	g := grant{city: c, id: must(c.Sharing.Apply(ctx, c.consumer.Cataloger, in)).ID}
	must(c.Sharing.Step(ctx, c.consumer.Approver, g.id, sharing.Step{Action: rules.Sign}))
	must(c.Sharing.Step(ctx, c.provider.Approver, g.id, sharing.Step{Action: rules.Approve, Reason: "同意", Terms: &terms}))
	if mode == rules.DeliverInterface {
		g.secret = must(c.Apps.Issue(ctx, c.consumer.Cataloger, c.app, apps.CredentialRequest{Grant: g.id, Days: 100})).Secret
	}
	return g
}

// call makes calls that must all end with a fault's code, or with "".
func (g grant) call(times int, operation, from, code string) {
	g.t.Helper()
	for range times {
		r := serving.Request{Grant: g.id, Operation: operation, Secret: g.secret, Address: netip.MustParseAddr(from)}
		if got := refusal(g.Serving.Call(g.t.Context(), r, nil)); got == "interface.preparing" {
			g.call(1, operation, from, code)
		} else if got != code {
			g.t.Fatalf("a call gave %q, want %q", got, code)
		}
	}
}

func (c *city) look(later time.Duration) {
	c.t.Helper()
	c.ahead.Add(int64(later))
	c.Must(c.Monitor.Look(c.t.Context(), reviewer))
}

func (c *city) list(who access.Principal, f alerts.Filter) []alerts.Alert {
	f.Limit = page.MaxLimit
	return must(c.Alerts.List(c.t.Context(), who, f)).Items
}

// firing looks, and wants one firing alert of a kind for each of the texts.
func (c *city) firing(kind string, texts ...string) []alerts.Alert {
	c.t.Helper()
	c.look(0)
	found := c.list(reviewer, alerts.Filter{Kind: kind, Firing: true})
	for _, text := range texts {
		if !slices.ContainsFunc(found, func(a alerts.Alert) bool {
			return strings.Contains(a.Text.EN, text) && !strings.Contains(a.Text.EN+a.Text.ZH, "%!")
		}) {
			c.t.Fatalf("no %s alert says %q: %+v", kind, text, found)
		}
	}
	if len(found) != len(texts) {
		c.t.Fatalf("%s alerts: %+v, want %d", kind, found, len(texts))
	}
	return found
}

func (c *city) notices(who access.Principal, kind string) (count int) {
	for _, n := range must(c.Inbox.List(c.t.Context(), who, inbox.Filter{Request: page.Request{Limit: page.MaxLimit}})).Items {
		if n.Kind == kind {
			count++
		}
	}
	return count
}
