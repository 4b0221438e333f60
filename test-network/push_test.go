package testnetwork

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/brokers"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// pushingAgency is an agency whose application pushes with a plain HTTP client.
type pushingAgency struct {
	*harness.Node
	agency      harness.Agency
	app, secret string
	http        *http.Client
	entries     atomic.Int64
}

func newPushingAgency(t *testing.T, flags ...string) *pushingAgency {
	return pushingAgencyOf(t, harness.Serve(t, flags...))
}

func pushingAgencyOf(t *testing.T, n *harness.Node) *pushingAgency {
	a := &pushingAgency{Node: n, http: &http.Client{}}
	if a.CA != "" {
		a.http.Transport = &http.Transport{TLSClientConfig: brokers.Trust(t, a.CA)}
	}
	a.agency = a.Agency("市场监管局")
	a.As(access.Reviewer, "")
	a.app, a.secret = a.register(a.agency, "登记系统")
	return a
}

func (a *pushingAgency) register(agency harness.Agency, name string) (app, secret string) {
	app = agency.Cataloger.Call("POST /applications", harness.Fields{"name": name}).Text("id")
	return app, agency.Cataloger.Call("POST /applications/"+app+"/credentials", harness.Fields{}).Text("secret")
}

// publish makes an entry of firms, with or without a key.
func (a *pushingAgency) publish(t *testing.T, keyed bool) (code string) {
	items := []*ledgerpb.Item{
		{Name: "编号", Field: "id", Type: "integer", Length: 20, Key: keyed},
		{Name: "名称", Field: "name", Length: 1000, Required: true},
		{Name: "核准时间", Field: "at", Type: "datetime"},
	}
	for _, item := range items {
		item.Grade = rules.GradeGeneral1
	}
	code = a.agency.Cataloger.In(t).Call("POST /entries", harness.Fields{"content": gatewaytest.Content(fmt.Sprint("企业名录", a.entries.Add(1)), items...)}).Text("code")
	for i, who := range []*harness.User{a.agency.Cataloger, a.agency.Approver, a.As(access.Reviewer, "")} {
		who.In(t).Call("POST "+harness.EntryPath(code)+"/"+[]string{"submit", "sign", "publish"}[i], nil)
	}
	return code
}

// pushTask is one task, as its agency and its application see it.
type pushTask struct {
	*pushingAgency
	t              *testing.T
	clerk, program *harness.User
	code, id, path string
	guide          harness.JSON
}

func (a *pushingAgency) start(t *testing.T, keyed bool, flags ...string) *pushTask {
	p := &pushTask{pushingAgency: a, t: t, clerk: a.agency.Cataloger.In(t), program: a.agency.Cataloger.In(t), code: a.publish(t, keyed)}
	p.id = p.clerk.CLIJSON(append([]string{"push", "start", p.code, "--application", "登记系统"}, flags...)...).Text("id")
	p.path, p.program.Token = "/tasks/"+p.id, a.secret
	p.guide = p.program.Get(p.path + "/guide")
	return p
}

// try posts a body; headers come as pairs. The status is 0 if no answer came.
func (p *pushTask) try(url, body string, headers ...string) (int, http.Header, string) {
	request, _ := http.NewRequestWithContext(p.t.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+p.secret)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := p.http.Do(request)
	if err != nil {
		return 0, nil, err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, response.Header, string(answer)
}

func (p *pushTask) post(status int, url, body string, headers ...string) harness.JSON {
	p.t.Helper()
	got, _, answer := p.try(url, body, headers...)
	if got != status {
		p.t.Fatalf("POST %s gave %d, want %d: %s", url, got, status, answer)
	}
	return harness.Parse(p.t, answer)
}

// at gives the address of an operation of the service interface, in any spelling.
func (p *pushTask) at(operation string) string {
	return p.URL + "/" + operation + "/" + strings.SplitN(strings.TrimPrefix(p.guide.Text("addresses.0.url"), p.URL), "/", 3)[2]
}

func (p *pushTask) datas(rows string) string {
	return fmt.Sprintf(`{"topic": %q, "datas": [%s]}`, p.guide.Text("topic"), rows)
}

func (p *pushTask) publish(status int, query, key, rows string) harness.JSON {
	p.t.Helper()
	return p.post(status, p.guide.Text("addresses.0.url")+query, p.datas(rows), "Idempotency-Key", key)
}

// holds waits until nothing is queued, and then wants the entry's rows.
func (p *pushTask) holds(rows string) {
	p.t.Helper()
	p.drained()
	p.clerk.Get(harness.EntryPath(p.code)+"/rows").Want(p.t, "rows="+rows)
}

func (p *pushTask) drained() {
	harness.Eventually(p.t, "the pushes to be collected", func() bool { return p.program.Get(p.path+"/pushes?state=queued").Int("total") == 0 })
}

// runExample runs the guide's own command.
func (p *pushTask) runExample() harness.JSON {
	p.t.Helper()
	need.Program(p.t, "curl")
	shell := exec.CommandContext(p.t.Context(), "sh", "-c", p.guide.Text("commands.push"))
	shell.Env = append(os.Environ(), "CREDENTIAL="+p.secret, "CURL_CA_BUNDLE="+p.CA, "no_proxy=*")
	answer, err := shell.Output()
	if err != nil {
		p.t.Fatalf("%s: %v", p.guide.Text("commands.push"), err)
	}
	return harness.Parse(p.t, string(answer))
}

func gzipped(text string) string {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(packer, text)
	_ = packer.Close()
	return packed.String()
}

func TestPushCollection(t *testing.T) {
	t.Parallel()
	a := newPushingAgency(t)
	t.Run("live", func(t *testing.T) {
		for name, scenario := range map[string]func(*testing.T, *pushingAgency){
			"service interface": pushByInterface, "topic": pushToTopic, "declarations": pushAndDeclare,
			"credentials": pushAsOthers, "overload": pushTooMuch, "pull": pullAnInterface,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				scenario(t, a)
			})
		}
	})
	t.Run("kills", func(t *testing.T) { pushThroughKills(t, a) })
	a.Stop()
	a.Verify().Want(t, 0)
}

func pushByInterface(t *testing.T, a *pushingAgency) {
	p := a.start(t, true, "--source", "push")
	p.runExample().Want(t, "status=0", "err=", "state=checked")
	p.post(200, p.at("addObjects")+"?dry_run=true", p.guide.Text("example_xml")).Want(t, "status=0", "rows=1")
	for _, step := range [][2]string{
		{"addObjects", `{"url": "x", "status": "success", "data": [{"id": 9007199254740993, "name": "甲"}, {"编号": "2", "名称": "乙"}, {"id": 3, "name": "丙"}]}`},
		{"addobjects_gzip", `<request><data><row><id>4</id><name>丁</name></row><row><id>5</id><name>戊</name></row></data></request>`},
		{"updateObjects", `<request><data><row><id>2</id><name>乙&amp;</name><at>2024-01-05 09:30:00</at></row></data></request>`},
		{"updateObjects_GZIP", `{"data": [{"id": 3, "name": "丙2", "at": null}]}`},
		{"deleteObjects", `{"data": [{"id": 4}]}`},
		{"deleteObjects_GZIP", `{"data": [{"id": 5}]}`},
	} {
		if strings.Contains(step[0], "_") {
			step[1] = gzipped(step[1])
		}
		p.post(200, p.at(step[0]), step[1]).Want(t, "status=0", "err=")
	}
	refusal := p.post(200, p.at("addObjects"), `{"data": [{"id": 6, "name": "己"}, {"id": "七", "name": "庚"}]}`, "Accept-Language", "zh")
	if refusal.Want(t, "status=422", "details.0.field=data[1].id"); !strings.Contains(refusal.Text("err"), "第 2 行，编号") {
		t.Errorf("the refusal is %s", refusal)
	}
	p.post(200, p.at("updateObjects"), `{"data": [{"id": 2, "name": "would wipe the time"}]}`).Want(t, "details.0.code=row.partial", "details.0.field=data[0].at")
	p.post(200, p.at("deleteObjects"), `{"data": [{"name": "甲"}]}`).Want(t, "details.0.code=row.required")
	p.post(200, p.at("addObjects_GZIP"), `{"data": []}`).Want(t, "status=400", "code=message.gzip")
	p.post(200, p.at("addObjects")+"?dryrun=true", `{"data": [{"id": 8, "name": "辛"}]}`).Want(t, "code=input.choice")
	p.post(413, p.at("addObjects_GZIP"), gzipped(strings.Repeat(" ", 33<<20))).Want(t, "code=message.too_large")
	p.post(404, p.at("addObjects")+"9", `{}`).Want(t, "code=push.address")
	p.holds(`[["9007199254740993","甲",null],["2","乙\u0026","2024-01-05 09:30:00"],["3","丙2",null]]`)

	events := a.start(t, false, "--source", "push")
	events.post(200, events.at("addEventInfos"), `{"data": [{"id": 1, "name": "变更"}]}`).Want(t, "status=0")
	events.post(200, events.at("addEventInfos_GZIP"), gzipped(`{"data": [{"id": 1, "name": "变更"}]}`)).Want(t, "status=0")
	events.post(200, events.at("deleteObjects"), `{"data": [{"id": 1}]}`).Want(t, "code=push.needs_key")
	events.holds(`[["1","变更",null],["1","变更",null]]`)
}

func pushToTopic(t *testing.T, a *pushingAgency) {
	p := a.start(t, true)
	p.runExample().Want(t, "state=checked")
	p.guide.Want(t, `schema.required=["id","name"]`, "schema.properties.name.maxLength=1000")
	const rows = `{"id": 1, "name": "甲", "at": 1704418200123456}, {"id": 2, "name": "乙", "jhpt_update_time": 1704418200000000}`
	p.publish(200, "", "a/1", rows).Want(t, "id=a/1", "rows=2", "state=queued")
	p.publish(200, "", "a/1", rows).Want(t, "repeated=true")
	p.publish(409, "", "a/1", `{"id": 3, "name": "丙"}`).Want(t, "error.code=push.key_reused")
	refusal := p.publish(422, "", "b", `{"id": 3, "name": "丙"}, {"id": 4, "name": "丁", "at": 1704418200}, {"id": 5, "name": "戊", "at": 1704418200123}, {"id": 6, "title": "己"}`)
	refusal.Want(t, "error.details.0.field=datas[1].at", "error.details.1.code=row.timestamp_unit", "error.details.2.field=datas[3].title")
	p.program.Run("", "push", "show", p.id, "b").Want(t, 0, "refused", "has 10 digits, like a time in seconds", "has 13 digits, like a time in milliseconds")
	if seen := a.As(access.Reviewer, "").In(t).Get(p.path + "/pushes/b"); seen.Text("state") != "refused" || strings.Contains(seen.String(), "1704418200") {
		t.Errorf("a reviewer sees %s", seen)
	}
	p.program.CLI("push", "send", harness.File(t, "b.json", p.datas(`{"id": 3, "name": "丙"}`)), "--key", "b")
	// A key deleted at 11:00 stays deleted when its row of 10:00 is sent again.
	p.publish(200, "", "", `{"id": 2, "jhpt_delete": 1, "jhpt_update_time": "2024-01-05 11:00:00"}`)
	p.publish(200, "", "", `{"id": 2, "name": "乙", "jhpt_update_time": "2024-01-05 10:00:00"}`)
	p.program.Run("", "push", "show", p.id, "a/1", "--wait", "60").Want(t, 0, "collected, 2 rows", "batch 1, on the ledger")
	p.holds(`[["1","甲","2024-01-05 09:30:00.123456"],["3","丙",null]]`)
	p.program.Refused("not_found", "GET "+p.path+"/pushes/never", nil)
	p.clerk.CLI("task", "pause", p.id)
	p.publish(409, "", "", rows).Want(t, "error.code=task.paused")
}

func pushAndDeclare(t *testing.T, a *pushingAgency) {
	p := a.start(t, true)
	settles := func(period string, pairs ...string) {
		t.Helper()
		var latest harness.JSON
		harness.Eventually(t, "the reconciliation of "+period, func() bool {
			latest = p.clerk.Get(p.path + "/reconciliations").At("items.0")
			return strings.HasPrefix(latest.Text("period"), period) && !strings.Contains(p.program.Get(p.path+"/declarations").String(), "pending") &&
				p.program.Get(p.path+"/declarations").Text("items.0.result") == latest.Text("result")
		})
		latest.Want(t, pairs...)
	}
	p.publish(200, "?period=0105", "", `{"id": 1, "name": "甲"}, {"id": 2, "name": "乙"}`)
	p.program.CLIJSON("push", "declare", p.id, "--period", "0105", "--count", "3").Want(t, "accepted=2")
	settles("0105", "result=mismatched", "declared=3", "read=2", "held=2", "batch=2")
	p.clerk.Get(p.path+"/alerts").Want(t, "items.0.kind=mismatch", "items.0.firing=true")

	start := time.Now().Add(-time.Minute)
	p.publish(200, "", "", `{"id": 9, "name": "壬"}`)
	p.holds(`[["1","甲",null],["2","乙",null]]`) // the data stops before the mismatch
	p.publish(200, "?period=0105", "", `{"id": 3, "name": "丙"}`)
	p.drained()
	settles("0105", "result=matched", "declared=3", "held=3")
	p.holds(`[["1","甲",null],["2","乙",null],["9","壬",null],["3","丙",null]]`)
	p.clerk.Get(p.path+"/alerts").Want(t, "items.0.firing=false")

	window := p.program.Call("POST "+p.path+"/declarations", harness.Fields{"start": start, "end": time.Now(), "count": 1}).Want(t, "accepted=1")
	settles(window.Text("period"), "result=matched", "held=1")
	p.clerk.CLI("push", "declare", p.id, "--period", "0106", "--count", "0")
	settles("0106", "result=matched", "declared=0", "batch=")
	p.program.Refused("input.required", "POST "+p.path+"/declarations", harness.Fields{"period": "0107"})
	p.program.Refused("push.period", "POST "+p.path+"/declarations", harness.Fields{"period": "张三的数据", "count": 0})
}

func pushAsOthers(t *testing.T, a *pushingAgency) {
	p := a.start(t, true)
	app, sibling := a.register(a.agency, "另一个系统")
	url, body := p.guide.Text("addresses.0.url"), p.datas(`{"id": 1, "name": "甲"}`)
	p.post(403, url, body, "Authorization", "Bearer "+sibling).Want(t, "error.code=push.other_application")
	p.post(403, url, body, "Authorization", "Bearer "+p.clerk.Token).Want(t, "error.code=access.role")
	p.post(401, url, body, "Authorization", "")
	p.post(401, p.URL+"/addObjects/"+p.id+"/a/b", body, "Authorization", "Bearer cca_guess").Want(t, "status=401")
	p.clerk.Call("POST /applications/"+app+"/disable", nil)
	if status, _, _ := p.try(url, body, "Authorization", "Bearer "+sibling); status < 400 {
		t.Errorf("a disabled application got %d", status)
	}
	p.program.Refused("access.signed_out", "GET /tasks", nil)
	p.program.Get(p.path+"/pushes").Want(t, "total=0")
}

func pushTooMuch(t *testing.T, a *pushingAgency) {
	p := a.start(t, false, "--backlog-mb", "1")
	body := p.datas(strings.Repeat(`{"name": "`+strings.Repeat("x", 1000)+`"},`, 599) + `{"name": "x"}`)
	accepted := 0
	for ; accepted < 50; accepted++ {
		if status, header, answer := p.try(p.guide.Text("addresses.0.url"), body); status != http.StatusOK {
			if status != http.StatusTooManyRequests || header.Get("Retry-After") == "" {
				t.Fatalf("overload gave %d: %s", status, answer)
			}
			break
		}
	}
	p.drained()
	p.post(200, p.guide.Text("addresses.0.url"), body)
	p.drained()
	if total := p.clerk.Get(harness.EntryPath(p.code) + "/rows?limit=1").Int("total"); accepted == 50 || total != 600*(accepted+1) {
		t.Errorf("%d pushes were accepted before the first 429, and the entry has %d rows", accepted, total)
	}
}

func serveFirms(t *testing.T) (url, ca string) {
	own := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, _ := io.ReadAll(r.Body)
		rows := map[string]string{
			`{"area":"310104","page":1,"size":2}`: `{"id": 1, "name": "甲"}, {"id": 2, "name": "乙"}`,
			`{"area":"310104","page":2,"size":2}`: `{"id": "三", "name": "丙"}`,
		}[string(asked)]
		if r.Header.Get("Authorization") != "Bearer key" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"result": {"total": 3, "list": [%s]}}`, rows)
	}))
	t.Cleanup(own.Close)
	return own.URL + "/firms", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate().Raw}))
}

func pullAnInterface(t *testing.T, a *pushingAgency) {
	clerk, code := a.agency.Cataloger.In(t), a.publish(t, true)
	url, ca := serveFirms(t)
	register := []string{
		"interface", "register", code, "--name", "企业查询", "--url", url, "--ca", harness.File(t, "ca.pem", ca), "--document", harness.File(t, "use.md", "分页查询"),
		"--rows-path", "result.list", "--total-path", "result.total", "--page-size", "2", "--fixed", "area=310104", "--secret",
	}
	clerk.Run("Bearer key\n", register...).Want(t, 1, "not on the allow-list")
	a.Admin.In(t).Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	clerk.Run("Bearer key\n", register...).Want(t, 0, "result.list")
	clerk.Run("", "interface", "try", code, "page=2").Want(t, 1, "result.list[0].id")
	task := clerk.CLIJSON("interface", "start", code, "--schedule", "day").Text("id")
	harness.Eventually(t, "the first scheduled run", func() bool { return clerk.Get("/tasks/"+task+"/batches").Int("total") == 1 })
	clerk.Get("/tasks/"+task+"/batches").Want(t, "items.0.accepted=2", "items.0.set_aside=1", "items.0.reconciliation.declared=3", "items.0.reconciliation.result=matched")
	if shown := clerk.Get(harness.EntryPath(code) + "/interface").String(); strings.Contains(shown, "Bearer key") {
		t.Errorf("the secret is shown: %s", shown)
	}
}

// pushThroughKills has four senders repeat each push until it is acknowledged, while the node is
// killed three times. The entry has no key, so a doubled push would show.
func pushThroughKills(t *testing.T, a *pushingAgency) {
	p := a.start(t, false)
	url := p.guide.Text("addresses.0.url")
	var next, acknowledged atomic.Int64
	var stop atomic.Bool
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			for !stop.Load() && t.Context().Err() == nil {
				n := next.Add(1)
				body := p.datas(fmt.Sprintf(`{"id": %d, "name": "甲"}, {"id": -%[1]d, "name": "乙"}`, n))
				for status := 0; status != http.StatusOK && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
					status, _, _ = p.try(url, body, "Idempotency-Key", fmt.Sprint(n))
				}
				acknowledged.Add(1)
			}
		})
	}
	batches := func() int { return p.clerk.Get(p.path + "/batches").Int("total") }
	for kill := range 3 { // with pushes only queued, just after a batch's record, and in the midst of the next
		sent, recorded := acknowledged.Load(), batches()
		harness.Eventually(t, "more pushes", func() bool { return acknowledged.Load() > sent+20 && (kill != 1 || batches() > recorded) })
		a.Kill()
		a.Start()
	}
	stop.Store(true)
	senders.Wait()
	p.drained()
	seen := map[string]int{}
	for offset, total := 0, 1; offset < total; offset += 1000 {
		page := p.clerk.Get(fmt.Sprint(harness.EntryPath(p.code), "/rows?limit=1000&offset=", offset))
		total = page.Int("total")
		for _, id := range page.Column("rows", "0") {
			seen[id]++
		}
	}
	for n := range next.Load() {
		if id := fmt.Sprint(n + 1); seen[id] != 1 || seen["-"+id] != 1 {
			t.Fatalf("the rows of push %s are there %d and %d times", id, seen[id], seen["-"+id])
		}
	}
	if pushes := int(next.Load()); len(seen) != 2*pushes || batches() > pushes/4 {
		t.Errorf("%d pushes left %d rows in %d batches", pushes, len(seen), batches())
	}
}
