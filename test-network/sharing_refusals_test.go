package testnetwork

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// sharingMode is one way of delivering. Each adds itself to sharingModes.
type sharingMode struct {
	// scenario runs the mode end to end, on a node of its own.
	scenario func(t *testing.T)
	// start sets up what all of the mode's grants in a city need, such as a destination.
	start func(t *testing.T, c *sharingCity) sharingConnect
}

// sharingConnect does what a consumer does once for a grant, such as issuing a credential, and
// returns how it then gets the data. What cannot be set up is fetch's error.
type sharingConnect func(t *testing.T, grant string) (fetch sharingFetch)

// sharingFetch asks for all of a grant's rows afresh. It returns, in any form, whatever arrived,
// also with a refusal, which is a *client.Error.
type sharingFetch func() (data string, err error)

var sharingModes = map[string]sharingMode{}

func TestSharing(t *testing.T) {
	t.Parallel()
	for _, name := range rules.SharingModes.Values() {
		if rules.GivesRows(name) { // the others are in TestControls
			t.Run(name, sharingModes[name].scenario)
		}
	}
	t.Run("refusals", sharingRefusals)
}

// sharingCity is a node with a provider, and a consumer that has an application.
type sharingCity struct {
	*harness.Node
	Provider, Consumer harness.Agency
	Reviewer           *harness.User
	App                string // id

	entries atomic.Int64
}

func newSharingCity(t *testing.T, flags ...string) *sharingCity {
	t.Helper()
	c := &sharingCity{Node: harness.Serve(t, flags...)}
	c.Provider, c.Consumer, c.Reviewer = c.Agency("民政局"), c.Agency("医保局"), c.As(access.Reviewer, "")
	c.Admin.Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	c.App = c.Consumer.Cataloger.Call("POST /applications", harness.Fields{"name": "参保核验系统"}).Text("id")
	return c
}

// sharedEntry is a published entry with a task that merges.
type sharedEntry struct {
	*sharingCity
	t          *testing.T
	code, task string
	content    *ledgerpb.Content
}

const (
	residentsHeader = "编号,姓名,身份证号,区划,补贴,病史"
	residents       = residentsHeader + "\n001,张三,11010519491231002X,310104,300.5,高血压\n002,李四,440524188001010014,310104,,糖尿病\n"
)

// publish makes an entry of residents, shared in every mode, with a sensitive item and one that is not shared.
func (c *sharingCity) publish(t *testing.T, change ...func(*ledgerpb.Content)) *sharedEntry {
	t.Helper()
	e := &sharedEntry{sharingCity: c, t: t, content: gatewaytest.Content(fmt.Sprint("高龄补贴名单", c.entries.Add(1)),
		&ledgerpb.Item{Name: "编号", Field: "id", Length: 10, Key: true, Grade: rules.GradeGeneral1},
		&ledgerpb.Item{Name: "姓名", Field: "name", Grade: rules.GradeGeneral1},
		&ledgerpb.Item{Name: "身份证号", Field: "citizen_id", Length: 18, Grade: rules.GradeGeneral4, Personal: rules.PersonalSensitive},
		&ledgerpb.Item{Name: "区划", Field: "district", Length: 6, Grade: rules.GradeGeneral1},
		&ledgerpb.Item{Name: "补贴", Field: "allowance", Type: "number", Length: 10, Scale: 2, Grade: rules.GradeGeneral1},
		&ledgerpb.Item{Name: "病史", Field: "history", Sharing: rules.ShareNever, Grade: rules.GradeGeneral1})}
	e.content.SharingModes = rules.SharingModes.Values()
	for _, change := range change {
		change(e.content)
	}
	clerk := c.Provider.Cataloger.In(t)
	e.code = clerk.Call("POST /entries", harness.Fields{"content": e.content}).Text("code")
	e.review("submit", "publish")
	e.task = clerk.Call("POST /tasks", harness.Fields{"entry": e.code, "mode": "merge"}).Text("id")
	return e
}

func (e *sharedEntry) review(request, answer string) {
	e.t.Helper()
	for i, who := range []*harness.User{e.Provider.Cataloger, e.Provider.Approver, e.Reviewer} {
		who.In(e.t).Call("POST "+harness.EntryPath(e.code)+"/"+[]string{request, "sign", answer}[i], harness.Fields{"reason": "同意"})
	}
}

// collect uploads a file as the next batch, and sets its bad rows aside.
func (e *sharedEntry) collect(name, file string) {
	e.t.Helper()
	e.Provider.Cataloger.In(e.t).CLI("task", "upload", e.task, harness.File(e.t, name, file), "--set-aside")
}

// apply returns an application that awaits the provider.
func (e *sharedEntry) apply(mode string, terms harness.Fields) string {
	e.t.Helper()
	application := harness.Fields{"entry": e.code, "mode": mode, "app": e.App, "basis": "社会保险法", "scenario": "核对参保资格"}
	maps.Copy(application, terms)
	id := e.Consumer.Cataloger.In(e.t).Call("POST /grants", application).Text("id")
	e.Consumer.Approver.In(e.t).Call("POST /grants/"+id+"/steps", harness.Fields{"action": "sign"})
	return id
}

// decide takes one of the provider's steps.
func (e *sharedEntry) decide(grant, action string, more harness.Fields) string {
	e.t.Helper()
	step := harness.Fields{"action": action, "reason": "依据共享协议"}
	maps.Copy(step, more)
	return e.Provider.Approver.In(e.t).Call("POST /grants/"+grant+"/steps", step).Text("id")
}

// sharingRefusal is one reason for which no mode may deliver.
type sharingRefusal struct {
	terms harness.Fields
	// approve stands in for a plain approval. It, or terms, stop the data from the start.
	approve func(e *sharedEntry, grant string)
	// stop ends a grant that has delivered; stopAll ends all of the entry's.
	stop    func(e *sharedEntry, grant string)
	stopAll func(e *sharedEntry)
	// spoil acts on the entry before any grant.
	spoil func(e *sharedEntry)
	code  string
}

var sharingRefusalTable = map[string]sharingRefusal{
	"no grant": {code: "grant.not_active", approve: func(*sharedEntry, string) {}},
	"expired": {code: "grant.not_active", approve: func(e *sharedEntry, grant string) {
		for term := time.Second; term < time.Minute; term *= 2 { // the approval must fall within the term
			end := time.Now().Add(term)
			if _, err := e.Provider.Approver.Try("POST /grants/"+grant+"/steps", harness.Fields{"action": "approve", "expires_at": end}); err == nil {
				return
			}
		}
		e.t.Fatal("the grant was not approved")
	}},
	"revoked": {code: "grant.not_active", stop: func(e *sharedEntry, grant string) { e.decide(grant, "revoke", nil) }},
	"suspended": {code: "grant.not_active", stop: func(e *sharedEntry, grant string) {
		e.decide(grant, "suspend", harness.Fields{"rectify_by": time.Now().AddDate(0, 0, 7).Format(time.DateOnly)})
	}},
	"wrong address": {code: "grant.address", terms: harness.Fields{"addresses": []string{"192.0.2.7"}}},
	"over quota":    {code: "grant.quota", terms: harness.Fields{"daily_rows": 1}},
	"ungranted item": {code: "grant.not_shared", stopAll: func(e *sharedEntry) {
		clerk := e.Provider.Cataloger.In(e.t)
		e.content.Items[1].Sharing = rules.ShareNever
		clerk.Call("PUT "+harness.EntryPath(e.code), harness.Fields{"revision": clerk.Get(harness.EntryPath(e.code)).Int("revision"), "content": e.content})
		e.review("submit", "publish")
	}},
	"entry offline": {code: "entry.not_live", stopAll: func(e *sharedEntry) { e.review("request-offline", "take-offline") }},
	"tampered lake": {code: "lake.damaged", spoil: func(e *sharedEntry) {
		batch := e.Provider.Cataloger.In(e.t).Get(harness.EntryPath(e.code) + "/provenance?kind=batch").Text("items.0.batch.lake_id")
		files, _ := filepath.Glob(filepath.Join(e.Dir, "lake", "batches", batch, "accepted-*"))
		if len(files) != 1 {
			e.t.Fatalf("the batch %q has the files %v", batch, files)
		}
		content, err := os.ReadFile(files[0])
		if err == nil {
			content[len(content)/2] ^= 1
			err = errors.Join(os.Chmod(files[0], 0o600), os.WriteFile(files[0], content, 0o600))
		}
		if err != nil {
			e.t.Fatal(err)
		}
	}},
}

// sharingRefusals tries every mode against every refusal. Where a grant works at first, it must
// then give its rows, masked, and nothing of an item that it lacks.
func sharingRefusals(t *testing.T) {
	t.Parallel()
	c, connect := newSharingCity(t), map[string]sharingConnect{}
	for name, mode := range sharingModes {
		connect[name] = mode.start(t, c)
	}
	for name, refusal := range sharingRefusalTable {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, grants, fetch := c.publish(t), map[string]string{}, map[string]sharingFetch{}
			if e.collect("rows.csv", residents); refusal.spoil != nil {
				refusal.spoil(e)
			}
			for mode := range sharingModes {
				if grants[mode] = e.apply(mode, refusal.terms); refusal.approve != nil {
					refusal.approve(e, grants[mode])
				} else {
					e.decide(grants[mode], "approve", nil)
				}
				if fetch[mode] = connect[mode](t, grants[mode]); refusal.stop == nil && refusal.stopAll == nil {
					continue
				}
				data, err := fetch[mode]()
				has := func(text string) bool { return strings.Contains(data, text) }
				if err != nil || !has("李四") || !has("110***********002X") || slices.ContainsFunc([]string{"19491231", "病史", "高血压"}, has) {
					t.Fatalf("%s gave %q: %v", mode, data, err)
				}
				if refusal.stop != nil {
					refusal.stop(e, grants[mode])
				}
			}
			if refusal.stopAll != nil {
				refusal.stopAll(e)
			}
			for mode, grant := range grants {
				t.Run(mode, func(t *testing.T) {
					harness.Eventually(t, "the grant to expire", func() bool {
						return name != "expired" || c.Consumer.Cataloger.In(t).Get("/grants/"+grant).Text("state") == "expired"
					})
					if data, err := fetch[mode](); !client.HasCode(err, refusal.code) || strings.Contains(data, "张三") || strings.Contains(data, "李四") {
						t.Errorf("got %q and %v, want nothing and %s", data, err, refusal.code)
					}
				})
			}
		})
	}
}

// delivered asks for a delivery and waits for its end. Its failure is the error.
func delivered(who *harness.User, route string, order harness.Fields) (harness.JSON, error) {
	delivery, err := who.Try(route, order)
	for err == nil && delivery.Text("state") == "preparing" {
		delivery, err = who.Try("GET /deliveries/"+delivery.Text("id")+"?wait=20", nil)
	}
	if code := delivery.Text("failure.code"); err == nil && code != "" {
		err = &client.Error{Code: code, Message: delivery.Text("failure.message")}
	}
	return delivery, err
}
