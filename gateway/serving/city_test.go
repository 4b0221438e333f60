package serving_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const header = "编号,姓名,区划,电话,备注,jhpt_delete\n"

// people has four rows, of which three are in the district 310104.
const people = "1,张三,310104,13800001111,甲,0\n2,李四,310104,13800002222,乙,0\n3,王五,310105,13800003333,丙,0\n4,赵六,310104,,丁,0\n"

// city is a provider with one entry, and a consumer with one application.
type city struct {
	*gatewaytest.Node
	t                  *testing.T
	provider, consumer gatewaytest.Agency
	code, task, app    string
	handler            http.Handler
}

func newCity(t *testing.T) *city {
	t.Parallel()
	c := &city{Node: gatewaytest.Start(t), t: t}
	c.provider, c.consumer, c.handler = c.Agency("民政局"), c.Agency("医保局"), api.New(c.Gateway)
	content := gatewaytest.Content("补贴名单",
		&ledgerpb.Item{Name: "编号", Type: "integer", Key: true, Grade: rules.GradeGeneral1}, &ledgerpb.Item{Name: "姓名", Grade: rules.GradeGeneral1},
		&ledgerpb.Item{Name: "区划", Grade: rules.GradeGeneral1}, &ledgerpb.Item{Name: "电话", Grade: rules.GradeGeneral4, Personal: rules.PersonalSensitive},
		&ledgerpb.Item{Name: "备注", Grade: rules.GradeGeneral1})
	content.SharingModes = []string{rules.DeliverInterface, rules.DeliverCheck, rules.DeliverIntersection}
	c.code = c.Publish(c.provider, content)
	app, err := c.Apps.Create(t.Context(), c.consumer.Cataloger, apps.Profile{Name: "结算系统"})
	c.Must(err)
	c.app = app.ID
	return c
}

// collect adds a batch, under a new task if a mode is given.
func (c *city) collect(mode, rows string) {
	c.t.Helper()
	ctx, who := c.t.Context(), c.provider.Cataloger
	if mode != "" {
		if c.task != "" {
			_, err := c.Collection.Close(ctx, who, c.task)
			c.Must(err)
		}
		task, err := c.Collection.Start(ctx, who, collection.TaskRequest{Entry: c.code, Mode: mode})
		c.Must(err)
		c.task = task.ID
	}
	run, err := c.Collection.Upload(ctx, who, c.task, "rows.csv", strings.NewReader(header+rows), collection.Options{SetAside: true})
	c.Must(err)
	run, err = c.Collection.Wait(ctx, who, run.ID, collection.MaxWait)
	c.Must(err)
	if run.State != collection.Succeeded {
		c.t.Fatalf("collecting: %v %v", run.Report.Failure, run.Report.Problems)
	}
}

func (c *city) step(who access.Principal, id string, step sharing.Step) {
	c.t.Helper()
	_, err := c.Sharing.Step(c.t.Context(), who, id, step)
	c.Must(err)
}

// inXuhui gives every item but the remark, for one district.
var inXuhui = sharing.Step{
	Items: []string{"编号", "姓名", "区划", "电话"},
	Terms: &sharing.Terms{Filter: []view.Condition{{Item: "区划", Op: "=", Values: []string{"310104"}}}, Masks: map[string]string{"电话": "keep:3,0"}},
}

// caller is the application with its credential for one grant.
type caller struct {
	*city
	grant, secret string
}

func (c *city) grant(approval sharing.Step) caller {
	c.t.Helper()
	return c.grantBy(rules.DeliverInterface, approval)
}

func (c *city) grantBy(mode string, approval sharing.Step) caller {
	c.t.Helper()
	grant, err := c.Sharing.Apply(c.t.Context(), c.consumer.Cataloger, sharing.Application{
		Entry: c.code, Purpose: sharing.Purpose{Basis: "社会保险法", Scenario: "核对参保资格"}, Mode: mode, Terms: sharing.Terms{App: c.app},
	})
	c.Must(err)
	c.step(c.consumer.Approver, grant.ID, sharing.Step{Action: rules.Sign})
	approval.Action, approval.Reason = rules.Approve, "同意"
	c.step(c.provider.Approver, grant.ID, approval)
	credential, err := c.Apps.Issue(c.t.Context(), c.consumer.Cataloger, c.app, apps.CredentialRequest{Grant: grant.ID})
	c.Must(err)
	return caller{c, grant.ID, credential.Secret}
}

type row = map[string]*string

type member struct {
	ID, Op   string
	Row, Key row
}

type answer struct {
	member
	Rows, Changes    []member
	Next, Checkpoint string
	Batch            int
	SetAside         int `json:"set_aside"`
	Error            struct{ Code, Field string }

	call, body string
}

// try sends a GET, or a POST if there is a body.
func (c caller) try(path, body string) answer {
	c.t.Helper()
	r := httptest.NewRequest(http.MethodGet, serving.Path+c.grant+"/"+path, strings.NewReader(body))
	if r.Header.Set("Authorization", "Bearer "+c.secret); body != "" {
		r.Method = http.MethodPost
	}
	w := httptest.NewRecorder()
	c.handler.ServeHTTP(w, r.WithContext(access.WithAddress(c.t.Context(), netip.MustParseAddr("127.0.0.1"))))
	a := answer{call: w.Header().Get(serving.CallHeader), body: w.Body.String()}
	if err := json.Unmarshal(w.Body.Bytes(), &a); err != nil || (w.Code == http.StatusOK) != (a.Error.Code == "") {
		c.t.Fatalf("%s: %d %s: %v", path, w.Code, a.body, err)
	}
	return a
}

func (c caller) get(path string) answer {
	c.t.Helper()
	return c.expect("", path, "")
}

func (c caller) expect(code, path, body string) answer {
	c.t.Helper()
	a := c.try(path, body)
	if a.Error.Code != code {
		c.t.Fatalf("%s: got %s, want %q", path, a.body, code)
	}
	return a
}

func (c caller) eventually(code, path string) {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); c.try(path, "").Error.Code != code && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	c.expect(code, path, "")
}

// replica is what a consumer keeps: each row, as text, by its id.
type replica struct {
	rows       map[string]string
	checkpoint string
}

func text(r row) string {
	var parts []string
	for _, name := range []string{"编号", "姓名", "区划", "电话", "备注"} {
		if value, shown := r[name]; value != nil {
			parts = append(parts, *value)
		} else if shown {
			parts = append(parts, "null")
		}
	}
	return strings.Join(parts, " ")
}

// follow reads to the last page, two rows at a time, and returns how many rows or changes came.
func (c caller) follow(r *replica, path string) (count int) {
	c.t.Helper()
	r.rows = maps.Collect(maps.All(r.rows))
	for cursor := ""; ; {
		a := c.get(path + "&limit=2&cursor=" + cursor)
		for _, m := range append(a.Rows, a.Changes...) {
			if _, held := r.rows[m.ID]; m.Op == "delete" && !held || m.Op == "" && held {
				c.t.Fatalf("%s gave %+v", path, m)
			}
			if count++; m.Op == "delete" {
				delete(r.rows, m.ID)
			} else {
				r.rows[m.ID] = text(m.Row)
			}
		}
		if cursor, r.checkpoint = a.Next, a.Checkpoint; cursor == "" {
			return count
		}
	}
}

// sync follows the changes, and wants that many of them and the same rows as a new reading gives.
func (c caller) sync(r *replica, changes int) {
	c.t.Helper()
	var fresh replica
	c.follow(&fresh, "rows?")
	if got := c.follow(r, "changes?since="+url.QueryEscape(r.checkpoint)); got != changes || !maps.Equal(r.rows, fresh.rows) {
		c.t.Fatalf("%d changes, not %d, leave %v; a new reading gives %v", got, changes, r.rows, fresh.rows)
	}
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
