package testnetwork

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const maskedResident = "001,张三,110***********002X,310104,300.50"

func init() {
	cascadeParts["down to a district"] = func(t *testing.T, c *cascadeChain) { cascadeModes(t, c.City, c.Xuhui) }
	cascadeParts["up to the city"] = func(t *testing.T, c *cascadeChain) { cascadeModes(t, c.Xuhui, c.City) }
	cascadeParts["up and back"] = cascadeFlows
	cascadeParts["stored files"] = cascadeStored
}

// cascadeModes has one node's agency receive another's entry in every mode, and then lose its grants.
func cascadeModes(t *testing.T, from, to cascadeNode) {
	e, who := from.publish(t), to.Consumer.Cataloger.In(t)
	e.collect("rows.csv", residents+"003,王五,,310105,1,无\n")
	to.sees(t, from)
	if found := who.CLIJSON("catalog", "search", e.content.Name); !strings.Contains(found.String(), e.code) {
		t.Fatalf("the search found %s", found)
	}
	grants := map[string]string{}
	for _, mode := range []string{"file", "table", "interface", "queue"} {
		// The provider's filter tests an item that is not shared, so the other node never learns it.
		grants[mode] = to.grant(t, e,
			harness.Fields{"mode": mode, "app": to.App, "addresses": []string{"127.0.0.1"}, "filter": []harness.Fields{{"item": "区划", "op": "=", "values": []string{"310104"}}}},
			harness.Fields{"filter": []harness.Fields{{"item": "病史", "op": "!=", "values": []string{"糖尿病"}}}})
	}
	if shown := to.Reviewer.In(t).Get("/grants/"+grants["file"]).Want(t, "terms.withheld=true"); strings.Contains(shown.String(), "糖尿病") {
		t.Fatalf("the consumer's node shows %s", shown)
	}

	wantRows(t, to.download(t, grants["file"]), maskedResident)
	e.Provider.Approver.In(t).Await("/deliveries?grant="+grants["file"], "items.0.rows=1", "items.0.state=recorded")
	if sent := e.Provider.Approver.In(t).CLIJSON("flow", "transfers", "--grant", grants["file"]).Want(t, "total=1", "items.0.form=extract", "items.0.rows=1"); sent.Text("items.0.received_at") == "" {
		t.Errorf("the transfer is not acknowledged: %s", sent)
	}

	db := databases.PostgreSQL(t)
	who.Call("POST /destinations", harness.Fields{"name": "级联库", "server": to.addDatabase(t, db, "verify")})
	who.CLI("delivery", "send", grants["table"], "--destination", "级联库", "--table", "residents", "--continuing")
	table := func(want string) {
		t.Helper()
		harness.Eventually(t, "the table to hold "+want, func() bool { return selected(t, db, "id, name, citizen_id", "residents ORDER BY id") == want })
	}
	table("001,张三,110***********002X")

	app := to.asApplication(t, who.Call("POST /applications/"+to.App+"/credentials", harness.Fields{"grant": grants["interface"]}))
	app.Get("/data/"+grants["interface"]+"/row?key=001").Want(t, "row.姓名=张三", "row.身份证号=110***********002X")
	app.Get("/data/"+grants["interface"]+"/row?key=002").Want(t, "row=")

	if _, err := delivered(who, "POST /grants/"+grants["queue"]+"/deliveries", harness.Fields{}); err != nil {
		t.Fatal(err)
	}
	reader := newQueueReader(t, to.sharingCity, grants["queue"], to.CA)
	reader.topic = who.Get("/grants/" + grants["queue"] + "/topic")
	reading, stop := context.WithCancel(t.Context())
	messages, ended := make(chan string, 10), make(chan error, 1)
	defer stop()
	go func() {
		ended <- followNATS(reading, t, reader, "grant-"+grants["queue"], func(m []byte) { messages <- string(m) })
	}()
	select {
	case m := <-messages:
		if !strings.Contains(m, "110***********002X") || strings.Contains(m, "李四") {
			t.Errorf("the topic has %s", m)
		}
	case err := <-ended:
		t.Fatal(err)
	}

	// One row leaves the filter and another enters it. Only that crosses.
	e.collect("changes.csv", residentsHeader+"\n001,张三,11010519491231002X,310105,300.5,高血压\n002,李四,440524188001010014,310104,,无\n")
	table("002,李四,440***********0014")
	who.Get("/transfers?grant="+grants["table"]).Want(t, "total=2", "items.0.rows=2")
	who.Await("/deliveries?grant="+grants["table"], "items.0.changes=true", "items.0.deleted=1", "items.0.held=1")

	for _, grant := range grants {
		e.Provider.Approver.In(t).CLI("grant", "revoke", grant, "--reason", "超范围使用")
		who.Await("/grants/"+grant, "state=revoked", "reason=超范围使用")
	}
	who.Refused("grant.not_active", "POST /grants/"+grants["file"]+"/deliveries", nil)
	who.Refused("grant.not_active", "POST /grants/"+grants["table"]+"/deliveries", harness.Fields{"destination": "级联库"})
	app.Refused("grant.not_active", "GET /data/"+grants["interface"]+"/rows", nil)
	harness.Eventually(t, "the topic to be cut off and the copies deleted", func() bool {
		return len(ended) > 0 && !to.holds(grants["file"]) && !to.holds(grants["table"]) && !from.holds(grants["file"])
	})
}

// cascadeStored has pushed batches cross as they are stored, for as long as they hold only current rows.
func cascadeStored(t *testing.T, c *cascadeChain) {
	p, pushes := pushingAgencyOf(t, c.City.Node).start(t, true), 0
	push := func(rows string) {
		pushes++
		p.publish(200, "", fmt.Sprint(pushes), rows)
		p.drained()
	}
	receives := func(to cascadeNode, grant, rows string, transfer ...string) {
		t.Helper()
		to.sees(t, c.City)
		wantRows(t, to.download(t, grant), rows)
		to.Consumer.Cataloger.In(t).Get("/transfers?grant="+grant).Want(t, transfer...)
	}
	grantTo := func(to cascadeNode) string {
		return harness.GrantAcross(agencyIn(t, to.Consumer), agencyIn(t, p.agency), harness.Fields{"entry": p.code}, nil)
	}
	push(`{"id": 1, "name": "甲"}`)
	early := grantTo(c.Xuhui)
	receives(c.Xuhui, early, "1,甲,", "total=1", "items.0.form=stored")
	push(`{"id": 1, "name": "乙"}, {"id": 2, "name": "丙"}`)
	receives(c.Xuhui, early, "1,乙, 2,丙,", "total=2", "items.0.form=stored", "items.0.rows=2")
	c.Xuhui.Verify().Want(t, 0, "copies of other nodes' data")

	// The row that has since been replaced must not reach a later grant's node.
	late := grantTo(c.Minhang)
	receives(c.Minhang, late, "1,乙, 2,丙,", "total=1", "items.0.form=extract", "items.0.rows=2")
	push(`{"id": 2, "name": "丁"}, {"id": 2, "name": "戊"}`)
	receives(c.Minhang, late, "1,乙, 2,戊,", "total=2", "items.0.rows=1")
	receives(c.Xuhui, early, "1,乙, 2,戊,", "total=3", "items.0.form=extract")
}

// cascadeFlows has a district's data go up to the city's lake, and the city's go back by division code.
func cascadeFlows(t *testing.T, c *cascadeChain) {
	const header = "编号,区划,姓名\n"
	up, city := c.Xuhui.publishOpen(t), c.City.Consumer.Cataloger.In(t)
	up.collect("rows.csv", header+"1,310104,甲\n")
	grant := c.City.grant(t, up, harness.Fields{}, nil)
	city.CLI("flow", "start", grant)
	city.Await("/flows?grant="+grant, "items.0.state=current", "items.0.last_batch=1")
	up.collect("more.csv", header+"1,310104,乙\n2,310104,丙\n")
	city.Await("/flows?grant="+grant, "items.0.state=current", "items.0.last_batch=2")
	city.Get("/transfers?grant="+grant).Want(t, "total=2", "items.0.form=extract", "items.1.form=extract", "items.0.rows=2") // a stored manifest would name rows.csv
	c.Xuhui.Stop()
	wantRows(t, c.City.download(t, grant), "1,310104,乙 2,310104,丙")
	c.Xuhui.Start()
	if err := os.RemoveAll(filepath.Join(c.City.Dir, "lake", "transfers", grant)); err != nil {
		t.Fatal(err)
	}
	wantRows(t, c.City.download(t, grant), "1,310104,乙 2,310104,丙")

	back := c.City.publishOpen(t)
	back.collect("rows.csv", header+"1,310104,甲\n2,310112,乙\n3,310115,丙\n4,,丁\n")
	early := c.Xuhui.grant(t, back, harness.Fields{}, nil)
	wantRows(t, c.Xuhui.download(t, early), "1,310104,甲 2,310112,乙 3,310115,丙 4,,丁")
	c.Xuhui.Consumer.Approver.In(t).Refused("access.other_node", "POST /backflows", harness.Fields{"entry": back.code})
	back.Provider.Approver.In(t).CLI("flow", "return", back.code, "区划")
	late := c.Minhang.grant(t, back, harness.Fields{}, nil)
	back.collect("moved.csv", header+"1,310112,甲\n5,310104,戊\n")
	for _, district := range []struct {
		cascadeNode
		grant, rows string
	}{{c.Xuhui, early, "5,310104,戊"}, {c.Minhang, late, "2,310112,乙 1,310112,甲"}} {
		district.Consumer.Cataloger.In(t).Await("/flows?grant="+district.grant, "items.0.backflow=true", "items.0.state=current", "items.0.last_batch=2")
		wantRows(t, district.download(t, district.grant), district.rows)
	}
}
