package testnetwork

import (
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/brokers"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// controlsParts run on the node of TestControls, before its folder is searched and verified.
var controlsParts = map[string]func(t *testing.T, c *sharingCity){}

// planted starts every sensitive value that the scenario collects.
const planted = "植入机密"

// controlsCity has every kind of source and destination.
type controlsCity struct {
	*sharingCity
	db      *databases.Server
	files   *databases.FileServer
	master  string
	pushes  *pushTask
	secrets []string // besides the rows
}

func TestControls(t *testing.T) {
	t.Parallel()
	c := &controlsCity{db: databases.PostgreSQL(t), files: databases.SFTP(t), master: filepath.Join(t.TempDir(), "master.key")}
	c.sharingCity = newSharingCity(t, "--master-key", c.master)
	c.secrets = []string{c.db.Password, c.Admin.Password, c.Admin.Token, c.Provider.Cataloger.Token}
	for _, name := range slices.Sorted(maps.Keys(controlsParts)) {
		t.Run(name, func(t *testing.T) { controlsParts[name](t, c.sharingCity) })
	}
	_ = t.Run("collection", c.collectEveryWay) && t.Run("erasure", c.eraseAResident) && t.Run("nothing in clear", c.findNothing) &&
		t.Run("rotation", c.rotate) && t.Run("nothing in clear afterwards", c.findNothing)
	c.Stop()
	c.Verify().Want(t, 0, "anchors of compliance reports")
}

func (c *controlsCity) findNothing(t *testing.T) {
	wanted := append([]string{planted, "11010519491231002X", "440524188001010014", "高血压", "糖尿病"}, c.secrets...)
	if found := harness.Search(t, c.Dir, nil, wanted...); found != nil {
		t.Errorf("in the data folder: %q", found)
	}
	// These are encrypted or in memory, so the search passes them, and people who may read no row see them.
	auditor := c.As(access.Auditor, "").In(t)
	for place, shown := range map[string]string{
		"the server's log": c.Log(), "the activity log": auditor.CLI("audit", "export", "-o", "-"), "the log of calls": auditor.Get("/calls?limit=1000").String(),
		"the metrics": string(auditor.Download("GET /metrics", nil)), "a compliance report": c.Reviewer.In(t).Call("POST /compliance", nil).String(),
	} {
		if shown == "" {
			t.Errorf("%s is empty", place)
		}
		for _, text := range wanted {
			if strings.Contains(shown, text) {
				t.Errorf("%s has %q", place, text)
			}
		}
	}
}

// collectEveryWay gives each kind of source good rows and bad ones, which reports and refusals quote.
func (c *controlsCity) collectEveryWay(t *testing.T) {
	f := front{t: t, node: c.Node, db: c.db, user: c.Provider.Cataloger.In(t), agency: c.Provider}
	f.source = f.register("管控前置库", c.db.Database, c.db.Port)
	items := func() []*ledgerpb.Item {
		return []*ledgerpb.Item{
			{Name: "序号", Field: "k", Type: "integer", Length: 9, Key: true},
			{Name: "内容", Field: "v", Length: 40, Grade: rules.GradeGeneral4, Personal: rules.PersonalSensitive},
		}
	}
	rows := "序号,内容\n1," + planted + "一\n" + planted + "二," + planted + "三\n"

	d := depot{front: f}.on(c.files)
	uploads := d.uploads("merge", items()...)
	f.user.Run("", "quality", "check", uploads.code, harness.File(t, "trial.csv", rows)).Want(t, 1, planted+"二")
	uploads.upload("refused.csv", rows, "").Want(t, "state=failed")
	uploads.upload("rows.csv", rows, "set_aside=true").Want(t, "batch.set_aside=1")
	uploads.upload("rows.zip", zipOf(t, "rows.csv", "序号,内容,jhpt_file_path\n2,"+planted+"四,/files/a.txt\n", "files/a.txt", planted+"附件"), "").Want(t, "batch.attachments=1")
	folder := d.folder("/管控", nil, items()...)
	folder.declare("/管控/1.csv", rows, 2)
	folder.collect("batches=1", "bad_rows=1")

	table := &provider{frontTable: f.create("controls", "shanghai", items()...).start(nil)}
	f.exec("%s", table.put(1, hour(1), 1, planted+"五")+table.put(1, hour(1), 2, planted+"六"))
	table.report(1, 2)
	table.run("manual", "rows=2")
	// The row still stands in the front table, where a recount and a deep repair come upon it.
	c.erase(t, table.code, "内容", planted+"六").Want(t, "rows=1")
	table.run("manual", "batches=0")
	table.run("deep", "different=0", "batches=0")

	own := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"list": [{"k": 1, "v": "%[1]s甲"}, {"k": "%[1]s乙"}]}`, planted)
	}))
	defer own.Close()
	pulled, ca := f.publish("管控接口", items()...), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate().Raw})
	c.secrets = append(c.secrets, rand.Text())
	f.user.Run("Bearer "+c.secrets[len(c.secrets)-1]+"\n", "interface", "register", pulled, "--name", "查询", "--url", own.URL, "--ca", harness.File(t, "ca.pem", string(ca)),
		"--document", harness.File(t, "use.md", "查询"), "--rows-path", "list", "--paging", "none", "--secret").Want(t, 0)
	f.user.Await("/tasks/"+f.user.CLIJSON("interface", "start", pulled, "--schedule", "day").Text("id")+"/batches", "items.0.accepted=1", "items.0.set_aside=1")

	// These rows are collected in clear, and must not stay so once their grade is raised.
	agency := &pushingAgency{Node: c.Node, agency: c.Provider, http: &http.Client{Transport: &http.Transport{TLSClientConfig: brokers.Trust(t, c.CA)}}}
	agency.app, agency.secret = agency.register(c.Provider, "登记系统")
	c.pushes, c.secrets = agency.start(t, true), append(c.secrets, agency.secret)
	c.pushes.publish(http.StatusOK, "", "good", strings.Repeat(`{"id": 1, "name": "`+planted+`七"},`, 50)+`{"id": 2, "name": "`+planted+`八"}`)
	if status, _, answer := c.pushes.try(c.pushes.guide.Text("addresses.0.url"), c.pushes.datas(`{"id": "`+planted+`九"}`), "Idempotency-Key", "bad"); !strings.Contains(answer, planted) {
		t.Fatalf("a bad push got %d %s", status, answer)
	}
	c.pushes.drained()
	if harness.Search(t, c.Dir, nil, planted+"八") == nil {
		t.Fatal("the search does not see into plain Parquet")
	}
	entry := harness.EntryPath(c.pushes.code)
	draft := f.user.Get(entry)
	content, _ := draft.At("live.content").Value.(map[string]any)
	content["grade"] = rules.GradeGeneral4
	f.user.Call("PUT "+entry, harness.Fields{"revision": draft.Int("revision"), "content": content})
	(&sharedEntry{sharingCity: c.sharingCity, t: t, code: c.pushes.code}).review("submit", "publish")
	harness.Eventually(t, "the plain files to go", func() bool {
		plain, _ := filepath.Glob(filepath.Join(c.Dir, "lake", "batches", strings.ReplaceAll(c.pushes.code, "/", "-"), "*", "*[^c]"))
		return plain == nil
	})
	f.user.Get(entry+"/provenance?kind=batch").Want(t, "items.1.action=reseal", "items.1.batch.encrypted=true")
}
