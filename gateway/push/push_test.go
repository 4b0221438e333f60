package push_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/push"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/brokers"
)

// provider is an agency with an entry and a topic for it.
type provider struct {
	*gatewaytest.Node
	t          *testing.T
	agency     gatewaytest.Agency
	app        access.Principal
	code, task string
}

func newProvider(t *testing.T, queue broker.Config) *provider {
	p := &provider{Node: gatewaytest.Start(t), t: t}
	if p.Queue = queue; queue.URL != "" {
		p.Restart()
	}
	p.agency = p.Agency("民政局")
	p.code = p.Publish(p.agency, gatewaytest.Content("名录", &ledgerpb.Item{Name: "k", Key: true, Grade: rules.GradeGeneral1}, &ledgerpb.Item{Name: "v", Grade: rules.GradeGeneral1}))
	app, err := p.Apps.Create(t.Context(), p.agency.Cataloger, apps.Profile{Name: "登记系统"})
	p.Must(err)
	task, err := p.Pushes.Start(t.Context(), p.agency.Cataloger, push.TaskRequest{Entry: p.code, Settings: push.Settings{Application: app.Name}})
	p.Must(err)
	p.app, p.task = access.Principal{Account: app.ID, Role: push.Application, Agency: p.agency.ID}, task.ID
	return p
}

func (p *provider) push(key, value string) (push.Push, error) {
	body := fmt.Sprintf(`{"datas": [{"k": %q, "v": %q}], "topic": "push-%s"}`, key, value, p.task)
	return p.Pushes.Publish(p.t.Context(), p.app, push.Call{Key: key, Body: strings.NewReader(body)})
}

func (p *provider) want(key, state string) {
	p.t.Helper()
	if got, err := p.Pushes.Get(p.t.Context(), p.app, p.task, key, time.Minute); err != nil || got.State != state {
		p.t.Fatalf("the push %s is %q, want %s: %v", key, got.State, state, err)
	}
}

// hold keeps the task's pushes in the broker, as a failure that is not retried for an hour would.
func (p *provider) hold(held bool) {
	_, err := p.DB.ExecContext(p.t.Context(), "UPDATE pulls SET failures = $1, next_at = $2", map[bool]int{true: 1}[held], time.Now().Add(time.Hour).UnixMilli())
	p.Must(err)
}

func (p *provider) rows() map[string]string {
	preview, err := p.Collection.Preview(p.t.Context(), p.agency.Cataloger, p.code, 0, page.Request{Limit: page.MaxLimit})
	p.Must(err)
	rows := map[string]string{}
	for _, row := range preview.Rows {
		rows[*row[0]] = *row[1]
	}
	return rows
}

func TestEveryBrokerKeepsPushesAcrossARestart(t *testing.T) {
	for name, start := range map[string]func(testing.TB) broker.Config{
		"embedded": func(testing.TB) broker.Config { return broker.Config{} }, "nats": brokers.NATS, "kafka": brokers.Kafka,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProvider(t, start(t))
			p.hold(true)
			// The first is larger than one message of any broker.
			value := func(i int) string { return strings.Repeat(fmt.Sprint("机密", i), max(1, 300_000-i*300_000)) }
			var senders sync.WaitGroup
			for i := range 40 { // each twice, at once
				senders.Go(func() {
					if _, err := p.push(fmt.Sprint(i%20), value(i%20)); err != nil {
						t.Error(err)
					}
				})
			}
			senders.Wait()
			p.Restart()
			p.Must(filepath.WalkDir(p.Dir, func(path string, _ os.DirEntry, _ error) error {
				if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("机密")) {
					t.Errorf("%s holds a pushed value in the clear", path)
				}
				return nil
			}))
			p.hold(false)
			for i := range 20 {
				p.want(fmt.Sprint(i), push.Collected)
			}
			if again, err := p.push("3", value(3)); err != nil || !again.Repeated || again.Batch == 0 {
				t.Errorf("a late repeat gave %+v, %v", again, err)
			}
			if _, err := p.push("3", "other"); !push.ErrKeyReused.Is(err) {
				t.Errorf("a key with other rows gave %v", err)
			}
			_, err := p.push("20", value(20)) // after the topic was trimmed
			p.Must(err)
			p.want("20", push.Collected)
			batches, err := p.Collection.Batches(t.Context(), p.agency.Cataloger, p.task, page.Request{})
			p.Must(err)
			var received uint64
			for _, batch := range batches.Items {
				received += batch.Received
			}
			rows := p.rows()
			for i := range 21 {
				if rows[fmt.Sprint(i)] != value(i) || received != 21 {
					t.Fatalf("row %d is %.40q, among %d received", i, rows[fmt.Sprint(i)], received)
				}
			}
		})
	}
}

func TestAPushThatTheBrokerLosesIsMarkedAndCanBeSentAgain(t *testing.T) {
	t.Parallel()
	p := newProvider(t, broker.Config{})
	p.hold(true)
	_, err := p.push("a", "1")
	p.Must(err)
	p.Stop()
	p.Must(os.RemoveAll(filepath.Join(p.Dir, "queue")))
	p.Resume()
	_, err = p.push("b", "2") // it takes the lost one's position
	p.Must(err)
	p.hold(false)
	p.want("a", push.Lost)
	p.want("b", push.Collected)
	_, err = p.push("a", "1")
	p.Must(err)
	p.want("a", push.Collected)
	alerts, err := p.Collection.Alerts(t.Context(), p.agency.Cataloger, p.task, page.Request{})
	if rows := p.rows(); err != nil || alerts.Total != 1 || rows["a"] != "1" || rows["b"] != "2" {
		t.Errorf("rows %v, alerts %v: %v", rows, alerts, err)
	}
}

func TestATaskDoesNotEndWithoutAWordOnWaitingPushes(t *testing.T) {
	t.Parallel()
	p, ctx := newProvider(t, broker.Config{}), t.Context()
	clerk := p.agency.Cataloger
	p.hold(true)
	_, err := p.push("a", "<1>")
	p.Must(err)
	if _, err := p.Collection.Close(ctx, clerk, p.task); !push.ErrWaiting.Is(err) {
		t.Errorf("closing gave %v", err)
	}
	if err := push.New(p.Platform, p.Collection, p.Apps, &broker.Broker{Name: broker.Kafka}).CheckBroker(ctx); err == nil {
		t.Error("the node would leave its broker with a push in it")
	}
	p.Restart()

	p.Review(p.agency, p.code, rules.RequestOffline)
	entry, err := p.Index.Get(ledgerpb.EntryKey(p.code))
	p.Must(err)
	_, err = p.Catalog.Save(ctx, clerk, catalog.Draft{Code: p.code, Revision: entry.Revision, Content: gatewaytest.Content("名录", &ledgerpb.Item{Name: "other"})})
	p.Must(err)
	p.Review(p.agency, p.code, rules.Submit)
	p.Must(p.Collection.Watch(ctx))
	p.want("a", push.Stranded)
	var saved strings.Builder
	p.Must(p.Pushes.Stranded(ctx, clerk, p.task, &saved))
	task, err := p.Collection.Task(ctx, clerk, p.task)
	if want := `{"jhpt_delete":"0","k":"a","v":"\u003c1\u003e"}` + "\n"; err != nil || saved.String() != want || task.State != collection.Outdated || task.Fetching.FiringAlerts != 1 {
		t.Errorf("saved %q from %+v: %v", &saved, task, err)
	}
}

func TestARepeatGetsTheFirstAnswerThoughItWouldNowBeRefused(t *testing.T) {
	t.Parallel()
	p, ctx := newProvider(t, broker.Config{}), t.Context()
	clerk := p.agency.Cataloger
	list, err := p.Catalog.SaveCodeList(ctx, gatewaytest.Reviewer, catalog.CodeList{Name: "状态", Values: []*ledgerpb.CodeValue{{Code: "1", Label: "存续"}}})
	p.Must(err)
	code := p.Publish(p.agency, gatewaytest.Content("状态表", &ledgerpb.Item{Name: "k"}, &ledgerpb.Item{Name: "v", CodeList: list.Name}))
	task, err := p.Pushes.Start(ctx, clerk, push.TaskRequest{Entry: code, Settings: push.Settings{Application: p.app.Account}})
	p.Must(err)
	p.task = task.ID
	_, err = p.push("a", "1")
	p.Must(err)
	p.want("a", push.Collected)
	repeat := func(other *fault.Definition) {
		t.Helper()
		if again, err := p.push("a", "1"); err != nil || !again.Repeated || again.State != push.Collected {
			t.Errorf("the repeat gave %+v, %v", again, err)
		}
		if _, err := p.push("b", "1"); !other.Is(err) {
			t.Errorf("a new push gave %v", err)
		}
	}

	list.Values = []*ledgerpb.CodeValue{{Code: "2", Label: "存续"}}
	_, err = p.Catalog.SaveCodeList(ctx, gatewaytest.Reviewer, list)
	p.Must(err)
	p.Restart() // which forgets the checks
	repeat(push.ErrRefused)
	_, err = p.Collection.Close(ctx, clerk, p.task)
	p.Must(err)
	repeat(rules.ErrTaskClosed)
}
