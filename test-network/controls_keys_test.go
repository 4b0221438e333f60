package testnetwork

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func (c *controlsCity) rotate(t *testing.T) {
	officer, clerk, p := c.As(access.SecAdmin, "").In(t), c.Provider.Cataloger.In(t), c.pushes
	p.t, p.program = t, p.program.In(t)
	e := c.publish(t)
	e.collect("rows.csv", residents)
	files, calls := e.decide(e.apply("file", nil), "approve", nil), e.decide(e.apply("interface", nil), "approve", nil)
	consumer := c.Consumer.Cataloger.In(t)
	app := c.asApplication(t, consumer.Call("POST /applications/"+c.App+"/credentials", harness.Fields{"grant": calls}))
	cursor := app.Get("/data/" + calls + "/rows?limit=1").Text("next")
	prepared, _ := delivered(consumer, "POST /grants/"+files+"/deliveries", harness.Fields{})
	p.publish(http.StatusOK, "", "waiting", `{"id": 3, "name": "`+planted+`十"}`)
	before := filepath.Join(t.TempDir(), "keys")
	if err := os.CopyFS(before, os.DirFS(filepath.Join(c.Dir, "keys"))); err != nil {
		t.Fatal(err)
	}

	c.Admin.In(t).Refused("access.role", "POST /key-ring/rotations", harness.Fields{})
	officer.Refused("keys.nothing_earlier", "POST /key-ring/destructions", nil)
	officer.CLIJSON("keys", "rotate", "--cipher", keys.SM4, "--digest", keys.SM3, "--no-wait").Want(t, "key=2", "master="+c.master)
	c.Kill()
	if err := os.Rename(c.master, c.master+".away"); err != nil {
		t.Fatal(err)
	}
	if refusal := c.TryStart(); !strings.Contains(refusal, "needs its master key") {
		t.Fatalf("without the master key: %q", refusal)
	}
	if err := os.Rename(c.master+".away", c.master); err != nil {
		t.Fatal(err)
	}
	c.Start()
	if ring := officer.Await("/key-ring", "state=rewrapped", "unreadable=0"); ring.Int("files") == 0 || ring.Int("secrets") == 0 {
		t.Fatalf("the rotation did nothing: %s", ring)
	}
	p.program.Await(p.path+"/pushes/waiting", "state=collected")
	officer.CLIJSON("keys", "destroy").Want(t, "state=settled")

	old, err := keys.Load(before)
	if err != nil {
		t.Fatal(err)
	}
	if found := harness.Search(t, filepath.Join(c.Dir, "lake"), old, planted, "PAR1"); slices.ContainsFunc(found, func(place string) bool { return strings.Contains(place, ".enc") }) {
		t.Errorf("the earlier keys still open %q", found)
	}
	c.Restart()
	app.Get("/data/"+calls+"/rows?limit=1&cursor="+cursor).Want(t, "rows.0.编号="+map[string]string{"001": "002", "002": "001"}[app.Get("/data/"+calls+"/rows?limit=1").Text("rows.0.编号")])
	if file := consumer.Download("GET /deliveries/"+prepared.Text("id")+"/file", nil); !strings.Contains(string(file), "张三") {
		t.Errorf("the file from before the rotation has %q", file)
	}

	// New data has the new algorithms, beside the old.
	e.collect("more.csv", residentsHeader+"\n003,王五,,310104,1,"+planted+"\n")
	saved := filepath.Join(t.TempDir(), "list.csv")
	consumer.CLI("grant", "download", files, "-o", saved)
	checked, batches := consumer.CLIJSON("delivery", "check", saved).Want(t, "rows=3"), clerk.Get(harness.EntryPath(e.code)+"/provenance?kind=batch")
	if got := fmt.Sprintf("%.4s%.4s%.4s%.4s", batches.Text("items.0.batch.row_root"), batches.Text("items.1.batch.row_root"), batches.Text("items.1.batch.manifest"), checked.Text("file")); got != "sha2sm3:sm3:sm3:" {
		t.Errorf("the digests start with %s", got)
	}
	c.erase(t, e.code, "编号", "003").Want(t, "rows=1")
}
