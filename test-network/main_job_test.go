// Package testnetwork holds the scenarios that drive the built program as a whole.
package testnetwork

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// TestMainJob takes one entry from an empty server to a delivery, an audit and a verification.
func TestMainJob(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.catalog()
	j.collect()
	j.share()
	j.node.Restart()
	j.audit()
	j.verify()
}

// job is a node with two agencies, and what they have done so far.
type job struct {
	t                  *testing.T
	node               *harness.Node
	provider, consumer harness.Agency
	reviewer           *harness.User

	code, entry string // the entry's code, and its path in the API
	grant       string
	batch       harness.JSON // the last
	delivery    harness.JSON
}

func newJob(t *testing.T, flags ...string) *job {
	t.Helper()
	n := harness.Serve(t, flags...)
	return &job{t: t, node: n, provider: n.Agency("市场监督管理局"), consumer: n.Agency("税务局"), reviewer: n.As(access.Reviewer, "")}
}

// draft creates a data entry that can be published.
func (j *job) draft(name string, items ...harness.Fields) harness.Fields {
	content := harness.Fields{
		"name": name, "abstract": "第一版摘要", "category": "部门信息资源", "format": "database", "cycle": "daily",
		"sharing": "conditional", "sharing_conditions": "用于履行法定职责", "sharing_modes": []string{"file"}, "opening": "none",
		"grade": "general-4", "secrecy_assessed": true, "privacy_assessed": true, "items": items,
	}
	file := harness.File(j.t, "entry.json", string(j.must(json.Marshal(harness.Fields{"content": content}))))
	j.code = j.provider.Cataloger.CLIJSON("catalog", "create", file).Want(j.t, "state=draft", "version=1").Text("code")
	j.entry = "/entries/" + strings.ReplaceAll(j.code, "/", "-")
	return content
}

func (j *job) publish() {
	j.provider.Cataloger.CLI("catalog", "submit", j.code)
	j.provider.Approver.CLI("catalog", "sign", j.code)
	j.reviewer.CLI("catalog", "publish", j.code)
}

// allow takes an application for the items, or for all, through both approvals.
func (j *job) allow(items ...string) {
	j.grant = j.consumer.Cataloger.Call("POST /grants", harness.Fields{"entry": j.code, "basis": "税收征管职责", "scenario": "核对税务登记", "items": items}).Text("id")
	j.consumer.Cataloger.Refused("grant.not_active", "POST /grants/"+j.grant+"/deliveries", harness.Fields{})
	j.consumer.Approver.CLI("grant", "sign", j.grant)
	j.consumer.Approver.Refused("access.other_agency", "POST /grants/"+j.grant+"/steps", harness.Fields{"action": "approve"})
	j.provider.Approver.CLIJSON("grant", "approve", j.grant).Want(j.t, "state=active")
}

func (j *job) download() []byte {
	path := filepath.Join(j.t.TempDir(), "data.csv")
	j.consumer.Cataloger.CLI("grant", "download", j.grant, "--output", path)
	return j.must(os.ReadFile(path))
}

func (j *job) must(data []byte, err error) []byte {
	j.t.Helper()
	if err != nil {
		j.t.Fatal(err)
	}
	return data
}

// wantRows compares a delivered CSV file with another, value by value. Their rows may come in any order.
func (j *job) wantRows(got, want []byte) {
	j.t.Helper()
	var tables [2][][]string
	for i, file := range [][]byte{[]byte(harness.Unmarked(j.t, string(got))), want} {
		rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file, []byte("\uFEFF")))).ReadAll()
		if err != nil || len(rows) == 0 {
			j.t.Fatalf("%v in %.300q", err, file)
		}
		slices.SortFunc(rows[1:], slices.Compare)
		tables[i] = rows
	}
	if len(tables[0]) != len(tables[1]) {
		j.t.Fatalf("%d lines, want %d:\n%.1000s", len(tables[0]), len(tables[1]), got)
	}
	for i, row := range tables[0] {
		if !slices.Equal(row, tables[1][i]) {
			j.t.Fatalf("got the row %q, want %q", row, tables[1][i])
		}
	}
}

func (j *job) catalog() {
	t, cataloger, outsider := j.t, j.provider.Cataloger, j.consumer.Cataloger
	content := j.draft("上海市企业法人登记信息",
		harness.Fields{"name": "注册号", "field": "number", "type": "string", "length": 18, "key": true, "required": true, "grade": "general-1"},
		harness.Fields{"name": "企业名称", "field": "name", "type": "string", "length": 100, "grade": "general-1"},
		harness.Fields{"name": "注册资本", "field": "capital", "type": "number", "length": 20, "scale": 2, "grade": "general-2"},
		harness.Fields{"name": "成立日期", "field": "founded", "type": "date", "grade": "general-1"},
		harness.Fields{"name": "银行账号", "field": "account", "type": "string", "length": 30, "grade": "general-4", "personal": "sensitive"})
	j.node.Anonymous().Refused("access.signed_out", "GET "+j.entry, nil)
	outsider.Refused("not_found", "GET "+j.entry, nil)

	cataloger.Call("POST "+j.entry+"/submit", nil)
	cataloger.Refused("access.role", "POST "+j.entry+"/sign", nil)
	j.reviewer.Refused("record.state", "POST "+j.entry+"/publish", nil)
	// A promotion does not let anyone approve what they wrote.
	j.node.Admin.CLI("account", "update", cataloger.Username, "--role", "approver")
	cataloger.Refused("access.own_work", "POST "+j.entry+"/sign", nil)
	j.node.Admin.CLI("account", "update", cataloger.Username, "--role", "cataloger")
	j.provider.Approver.Call("POST "+j.entry+"/sign", nil)
	first := j.reviewer.Call("POST "+j.entry+"/publish", nil).Want(t, "state=published", "verification.metadata=passed")

	content["abstract"] = "第二版摘要"
	cataloger.Call("PUT "+j.entry, harness.Fields{"revision": first.Int("revision"), "content": content}).
		Want(t, "proposed.number=2", "proposed.previous="+first.Text("live.digest"))
	outsider.Get(j.entry).Want(t, "live.number=1", "abstract=第一版摘要", "proposed=")
	j.publish()
	outsider.Get(j.entry).Want(t, "live.number=2", "abstract=第二版摘要")
}

func (j *job) collect() {
	const header = "注册号,企业名称,注册资本,成立日期,银行账号\n"
	t, cataloger := j.t, j.provider.Cataloger
	start := func(mode string) string {
		return cataloger.CLIJSON("task", "start", j.code, "--mode", mode).Text("id")
	}
	j.consumer.Cataloger.Refused("access.other_agency", "POST /tasks", harness.Fields{"entry": j.code, "mode": "replace"})

	task := start("replace")
	cataloger.CLI("task", "upload", task, harness.File(t, "old.csv", header+"000,将被替换的企业,1.00,1999-01-01,0\n"))
	cataloger.Run("", "task", "upload", task, harness.File(t, "bad.csv", header+"001,甲,1.00,2020-01-01,1\n002,乙,一百万,2020-01-01,2\n")).
		Want(t, 1, "C3", "注册资本")
	cataloger.Get("/tasks/"+task+"/batches").Want(t, "total=1")
	cataloger.CLI("task", "upload", task, harness.File(t, "all.csv", header+
		"001,\"甲 \"\"联合\"\", 公司\",123456789012345678.90,1931-03-05,0062001\n002,乙公司,50.00,2020-02-29,0062002\n"))
	cataloger.CLI("task", "close", task)

	book, changes := excelize.NewFile(), filepath.Join(t.TempDir(), "changes.xlsx")
	for i, row := range [][]any{{"银行账号", "注册号", "企业名称", "注册资本", "成立日期"}, {"0062002", "002", "乙集团", 80.25, "2020-02-29"}, {"", "003", "𠮷祥商行", nil, nil}} {
		j.must(nil, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	j.must(nil, book.SaveAs(changes))
	task = start("merge")
	cataloger.CLI("task", "upload", task, changes)
	cataloger.CLI("task", "close", task)

	run := cataloger.Call("POST /tasks/"+start("append")+"/uploads", client.File(harness.File(t, "new.csv", header+"004,丁公司,0.00,2026-12-31,0062004\n")))
	harness.Eventually(t, "the run to end", func() bool {
		run = cataloger.Get("/runs/" + run.Text("id") + "?wait=10")
		return run.Text("finished_at") != ""
	})
	j.batch = run.Want(t, "state=succeeded", "batch.number=4", "batch.received=1", "batch.version=2", "batch.encrypted=true").At("batch")
}

func (j *job) share() {
	t, consumer := j.t, j.consumer.Cataloger
	consumer.CLIJSON("catalog", "search", "法人").Want(t, "total=1", "entries.0.code="+j.code, "entries.0.attached=true")
	consumer.Get("/entries?q="+url.QueryEscape("户籍")).Want(t, "total=0")
	j.allow("注册号", "企业名称", "注册资本", "成立日期")

	file := j.download()
	j.wantRows(file, []byte("注册号,企业名称,注册资本,成立日期\n"+
		"001,\"甲 \"\"联合\"\", 公司\",123456789012345678.90,1931-03-05\n002,乙集团,80.25,2020-02-29\n003,𠮷祥商行,,\n004,丁公司,0.00,2026-12-31\n"))
	j.delivery = consumer.Get("/deliveries?grant="+j.grant).Want(t, "total=1").At("items.0").
		Want(t, "rows=4", "first_batch=2", "last_batch=4", fmt.Sprintf("file=sha256:%x", sha256.Sum256(file)))
	if _, err := j.node.Agency("民政局").Cataloger.Try("GET /deliveries/"+j.delivery.Text("id")+"/file", nil); !client.HasCode(err, "not_found") {
		t.Errorf("a third agency asked for the file: %v", err)
	}
}

func (j *job) audit() {
	t, auditor := j.t, j.node.As(access.Auditor, "")
	events := auditor.Get(j.entry + "/provenance?limit=100").List("items")
	var steps []string
	for i, event := range events {
		if event.Text("time") == "" || len(event.Text("transaction")) != 64 || event.Int("block") < max(1, events[max(0, i-1)].Int("block")) {
			t.Errorf("event %d lacks its time or place: %s", i, event)
		}
		if kind := event.Text("kind"); kind != "task" && kind != "verification" {
			steps = append(steps, event.Text("action")+" by "+event.Text("actor.name"))
		}
		if event.Text("action") == "edit" {
			event.Want(t, "changes.0.field=abstract", "changes.0.before=第一版摘要", "changes.0.after=第二版摘要")
		}
	}
	by := func(u *harness.User, actions ...string) (steps []string) {
		for _, action := range actions {
			steps = append(steps, action+" by "+u.Username)
		}
		return steps
	}
	review := slices.Concat(by(j.provider.Cataloger, "submit"), by(j.provider.Approver, "sign"), by(j.reviewer, "publish"))
	want := slices.Concat(by(j.provider.Cataloger, "create"), review, by(j.provider.Cataloger, "edit"), review,
		by(j.provider.Cataloger, "collect", "collect", "collect", "collect"),
		by(j.consumer.Cataloger, "apply"), by(j.consumer.Approver, "sign"), by(j.provider.Approver, "approve"), by(j.consumer.Cataloger, "deliver"))
	if !slices.Equal(steps, want) {
		t.Fatalf("the provenance is\n%q, want\n%q", steps, want)
	}
	events[len(events)-1].Want(t, "delivery.file="+j.delivery.Text("file"), "block="+j.delivery.Text("place.block"))
	auditor.Run("", "audit", "provenance", j.code, "--limit", "100").Want(t, 0, j.delivery.Text("id"))
}

// flip changes one byte of a file, and returns the function that changes it back.
func (j *job) flip(path string, at func(content []byte) int) (restore func()) {
	offset := at(j.must(os.ReadFile(path)))
	j.must(nil, os.Chmod(path, 0o600))
	toggle := func() {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		j.must(nil, err)
		one := []byte{0}
		_, err = file.ReadAt(one, int64(offset))
		j.must(nil, err)
		_, err = file.WriteAt([]byte{one[0] ^ 1}, int64(offset))
		j.must(nil, err)
		j.must(nil, file.Close())
	}
	toggle()
	return toggle
}

// wantNoDownload tries both the file that was delivered and a new one.
func (j *job) wantNoDownload(code string) {
	j.t.Helper()
	j.consumer.Cataloger.Refused(code, "GET /deliveries/"+j.delivery.Text("id")+"/file", nil)
	dir := j.t.TempDir()
	j.consumer.Cataloger.Run("", "grant", "download", j.grant, "--output", filepath.Join(dir, "data.csv")).Want(j.t, 1, code)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		j.t.Errorf("a refused download left %v", left)
	}
	j.node.Admin.Get("/me") // the refusal did not take the server down
}

func (j *job) verify() {
	t, n := j.t, j.node
	n.Verify().Want(t, 0)

	files, _ := filepath.Glob(filepath.Join(n.Dir, "lake", "batches", j.batch.Text("lake_id"), "accepted-*"))
	if len(files) == 0 {
		t.Fatal("the batch has no file in the lake")
	}
	restore := j.flip(files[0], func(content []byte) int { return len(content) / 2 })
	n.Verify().Want(t, 1, j.batch.Text("lake_id"), filepath.Base(files[0]))
	j.wantNoDownload("lake.damaged")
	restore()
	n.Verify().Want(t, 0)
	if n.Ledger != nil {
		return // on Fabric the blocks are a peer's files, not this server's
	}

	restore = j.flip(filepath.Join(n.Dir, "ledger", "chain.blocks"), func(content []byte) int {
		return bytes.Index(content, []byte(j.batch.Text("row_root"))) + 20
	})
	block := "block " + j.batch.Text("place.block")
	n.Verify().Want(t, 1, block)
	j.wantNoDownload("ledger.damaged")
	n.Kill()
	if refusal := n.TryStart(); !strings.Contains(refusal, block) {
		t.Errorf("starting on a damaged chain: %q", refusal)
	}
	restore()
	n.Verify().Want(t, 0)
	n.Start()
	j.download()
}
