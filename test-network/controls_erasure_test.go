package testnetwork

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() { cascadeParts["erasure"] = cascadeErasure }

// erase has rows erased, and returns the finished erasure.
func (c *sharingCity) erase(t *testing.T, code, item string, values ...string) harness.JSON {
	t.Helper()
	clerk := c.Provider.Cataloger.In(t)
	id := clerk.Call("POST /erasures", harness.Fields{"entry": code, "item": item, "values": values, "ground": "request", "reason": "申请书第 1 号"}).Text("id")
	c.Provider.Approver.In(t).CLI("erasure", "approve", id)
	return clerk.Await("/erasures/"+id, "state=done")
}

// withScopes is a user with a narrower token.
func withScopes(user *harness.User, scopes ...string) *harness.User {
	narrow := *user
	narrow.Token = user.Call("POST /tokens", harness.Fields{"scopes": scopes}).Text("token")
	return &narrow
}

// inLake searches the lake as the node itself can read it.
func (c *sharingCity) inLake(t *testing.T, texts ...string) []string {
	t.Helper()
	ring, err := keys.Load(filepath.Join(c.Dir, "keys"))
	if err != nil {
		t.Fatal(err)
	}
	return harness.Search(t, filepath.Join(c.Dir, "lake"), ring, texts...)
}

func (c *sharingCity) awaitNotice(t *testing.T, kind string) {
	t.Helper()
	harness.Eventually(t, "the notice "+kind, func() bool {
		return slices.Contains(c.Consumer.Cataloger.In(t).Get("/notices?limit=200").Column("items", "kind"), kind)
	})
}

// The resident whose rows are erased. The first row of her key was sent without her id.
const (
	goneName = "欧阳删除"
	goneID   = "31010419850612305X"
	goneRows = residentsHeader + "\n009," + goneName + ",,310104,1," + planted + "旧\n009," + goneName + "," + goneID + ",310104,2," + planted + "新\n"
)

func (c *controlsCity) eraseAResident(t *testing.T) {
	e, consumer, clerk, head := c.publish(t), c.Consumer.Cataloger.In(t), c.Provider.Cataloger.In(t), c.Provider.Approver.In(t)
	e.collect("1.csv", residents)
	e.collect("2.csv", goneRows+"010,"+goneName+","+strings.ToLower(goneID)+",310104,很多,无\n")
	e.collect("3.zip", zipOf(t, "rows.csv", residentsHeader+",jhpt_file_path\n009,"+goneName+","+goneID+",310104,3,无,/files/a.txt\n003,王五,,310104,3,无,/files/b.txt\n",
		"files/a.txt", goneName+"的附件", "files/b.txt", "王五的附件"))
	clerk.CLI("task", "compact", e.task)

	definition, _ := json.Marshal(harness.Fields{
		"name": "补贴名单摘要", "abstract": "摘要", "secrecy_assessed": true, "privacy_assessed": true,
		"sources": []harness.Fields{{"entry": e.code}}, "items": []harness.Fields{{"from": "编号"}, {"from": "姓名"}},
	})
	theme := &sharedEntry{sharingCity: c.sharingCity, t: t, code: clerk.CLIJSON("thematic", "save", harness.File(t, "definition.json", string(definition))).Text("code")}
	theme.review("submit", "publish")
	thematic := "/thematic/" + strings.ReplaceAll(theme.code, "/", "-")
	clerk.Await(thematic, "data=current")

	grants := map[string]string{}
	for _, mode := range []string{"file", "table", "interface", "queue"} {
		grants[mode] = e.decide(e.apply(mode, nil), "approve", nil)
	}
	file, _ := delivered(consumer, "POST /grants/"+grants["file"]+"/deliveries", harness.Fields{})
	consumer.Call("POST /destinations", harness.Fields{"name": "管控业务库", "server": c.addDatabase(t, c.db, "verify")})
	consumer.Call("POST /grants/"+grants["table"]+"/subscriptions", harness.Fields{"destination": "管控业务库", "table": "residents"})
	table := func(want string) {
		t.Helper()
		harness.Eventually(t, "the table to have "+want, func() bool { return selected(t, c.db, "string_agg(id, '' ORDER BY id)", "residents") == want })
	}
	table("001002003009")
	app, data := c.asApplication(t, consumer.Call("POST /applications/"+c.App+"/credentials", harness.Fields{"grant": grants["interface"]})), "/data/"+grants["interface"]
	checkpoint := app.Get(data + "/rows").Text("checkpoint")
	topic := startQueueRefusals(t, c.sharingCity)(t, grants["queue"])
	if message, err := topic(); err != nil || !strings.Contains(message, goneName) {
		t.Fatalf("the topic has %q: %v", message, err)
	}
	objection := "/objections/" + consumer.Call("POST /objections", harness.Fields{"entry": e.code, "rows": []string{"001"}, "reason": "有误"}).Want(t, "rows.0=001").Text("id")
	withScopes(clerk, "read").Get(objection).Want(t, "count=1", "rows=")
	batches, backup := filepath.Join(c.Dir, "lake", "batches", strings.ReplaceAll(e.code, "/", "-")), t.TempDir()
	if err := os.CopyFS(backup, os.DirFS(batches)); err != nil || len(c.inLake(t, goneName)) < 7 {
		t.Fatalf("the lake has the resident in %q: %v", c.inLake(t, goneName), err)
	}

	request := []string{"erasure", "request", e.code, "--item", "身份证号", "--ground", "request", "--reason", "申请书第 2 号", "--json"}
	consumer.Run(goneID, request...).Want(t, 1, "another agency")
	id := harness.Parse(t, head.Run(" "+goneID+"\r\n", request...).Stdout).Text("id")
	path := "/erasures/" + id
	head.Await(path, "matches=5", "values.0="+goneID)
	c.As(access.Auditor, "").In(t).Get(path).Want(t, "state=requested", "values=", "reason=")
	head.Refused("access.own_work", "POST "+path+"/steps", harness.Fields{"action": "approve"})
	withScopes(c.Reviewer.In(t), "write").Call("POST "+path+"/steps", harness.Fields{"action": "approve"}).Want(t, "id="+id, "item=身份证号", "values=", "reason=")
	head.Await(path, "state=done").Want(t, "rows=5", "batches=3", "values=", "barred=true")

	if found := c.inLake(t, goneName, goneID); found != nil {
		t.Errorf("the lake still has %q", found)
	}
	clerk.Get(harness.EntryPath(e.code)+"/files").Want(t, "total=1", "items.0.path=/files/b.txt")
	consumer.Refused("delivery.expired", "GET /deliveries/"+file.Text("id")+"/file", nil)
	app.Refused("interface.start_over", "GET "+data+"/changes?since="+checkpoint, nil)
	if rows := app.Get(data + "/rows"); len(rows.List("rows")) != 3 || strings.Contains(rows.String(), goneName) {
		t.Errorf("the interface gives %s", rows)
	}
	if message, err := topic(); err != nil || strings.Contains(message, goneName) {
		t.Errorf("the topic has %q: %v", message, err)
	}
	table("001002003")
	clerk.Await(thematic, "data=current")
	c.awaitNotice(t, "erasure.received")

	e.collect("again.csv", residents+"009,"+goneName+","+goneID+",310104,2,无\n")
	clerk.Get("/tasks/"+e.task+"/batches").Want(t, "items.0.received=3", "items.0.erased=1")

	// A lake from before the erasure is brought up to the ledger again.
	c.Stop()
	restored, _ := os.ReadDir(backup)
	for _, batch := range restored {
		folder := filepath.Join(batches, batch.Name())
		if err := os.RemoveAll(folder); err != nil || os.CopyFS(folder, os.DirFS(filepath.Join(backup, batch.Name()))) != nil {
			t.Fatal("restoring", folder, err)
		}
	}
	c.Verify().Want(t, 1, "missing")
	if bytes.Contains(c.StoredBlocks(), []byte(goneID)) {
		t.Error("the chain names the resident")
	}
	c.Start()
	harness.Eventually(t, "the erasure to be applied again", func() bool { return c.inLake(t, goneName, goneID) == nil })
	head.CLIJSON("erasure", "lift", id).Want(t, "barred=false")
}

func cascadeErasure(t *testing.T, c *cascadeChain) {
	e := c.City.publishOpen(t)
	e.collect("rows.csv", "编号,区划,姓名\n1,310104,张三\n2,310104,"+goneName+"\n")
	grant := c.Xuhui.grant(t, e, harness.Fields{"mode": "file"}, nil)
	wantRows(t, c.Xuhui.download(t, grant), "1,310104,张三 2,310104,"+goneName)
	path := "/erasures/" + c.City.erase(t, e.code, "姓名", goneName).Text("id")
	c.City.Provider.Cataloger.In(t).Await(path, "nodes.0.cleared=true")
	for _, node := range []cascadeNode{c.City, c.Xuhui} {
		if found := node.inLake(t, goneName); found != nil {
			t.Errorf("a node still has %q", found)
		}
	}
	c.Xuhui.awaitNotice(t, "erasure.received")
	wantRows(t, c.Xuhui.download(t, grant), "1,310104,张三")
}

func TestConsoleErasureAndKeys(t *testing.T) {
	t.Parallel()
	c := newSharingCity(t, "--http")
	e, d := c.publish(t), openDesk(t, c.Node)
	e.collect("rows.csv", residents)
	d.as(c.Provider.Cataloger)
	d.Press("数据删除")
	d.Press("申请删除")
	d.Fill("entry", e.code)
	d.Press("下一步")
	d.Fill("item", "身份证号", "ground", "个人请求删除", "values", "11010519491231002X", "reason", "申请书第 3 号")
	d.Shot("erasure-new")
	d.Press("提交审批")
	path := d.Path()
	d.as(c.Provider.Approver)
	d.Open(path)
	d.WaitFor("拟删除的存储行数")
	d.Look("erasure-approve")
	d.act("批准删除")
	d.WaitFor("办结")
	d.Look("erasure-done")

	d.as(c.As(access.SecAdmin, ""))
	d.Press("密钥管理")
	d.act("轮换密钥", "cipher", keys.SM4)
	d.WaitFor("旧密钥可销毁")
	d.Look("key-ring")
}
