package testnetwork

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestTableCollection(t *testing.T) {
	onEachDatabase(t, func(f front) {
		for _, method := range []string{"shanghai", "shandong", "timestamp"} {
			cases := map[string]func(*provider){"increments": increments, "killed": killedLoad}
			if method != "timestamp" {
				cases["reconciliation"], cases["retention"] = reconciliation, tableRetention
			}
			for name, test := range cases {
				f.sub(method+" "+name, func(f front) { test(&provider{frontTable: f.create(method+"_"+name, method)}) })
			}
		}
		for _, method := range []string{"shanghai", "shandong", "log"} {
			f.sub(method+" values", func(f front) { values(f, method) })
		}
		for name, test := range map[string]func(front){
			"fractions": fractions, "long names": longNames, "faults": faultyTables, "drift": drift,
			"batch numbers": batchNumbers, "log": byLog, "history": history,
			"stalled": stalled, "swapped": swapped,
		} {
			f.sub(name, test)
		}
		if f.mysql() {
			f.sub("unlogged", unlogged)
		} else {
			f.sub("locked", locked)
		}
	})
}

func increments(p *provider) {
	p.start(nil)
	// Row 1 is stamped first, but commits only after row 2 was collected.
	commit := p.hold(p.put(1, "2024-01-05 01:00:00", 1, "a"))
	p.exec("%s", p.put(1, "2024-01-05 01:00:05", 2, "b"))
	p.report(1, 1)
	p.run("manual", "rows=1")
	commit()
	p.run("manual", "rows=1", "late=1", "batch.reconciliation.late=true")
	p.holds("1|a", "2|b")
	p.alerted("late", "was closed: 1,")

	// A lower key with the very time of the last row collected, and that row changed within its second.
	p.exec("%s", p.put(2, "2024-01-05 02:00:00", 9, "c"))
	p.report(2, 1)
	p.run("manual", "rows=1")
	p.run("manual", "rows=0", "batches=0")
	p.exec("%s", p.put(2, "2024-01-05 02:00:00", 3, "d")+p.put(2, "2024-01-05 02:00:00", 9, "e"))
	p.run("manual", "rows=2")
	p.holds("1|a", "2|b", "3|d", "9|e")

	// A deleted key stays so when its earlier row comes again.
	p.exec("%s", p.put(3, "2024-01-05 03:00:00", 9, ""))
	p.report(3, 1)
	p.run("manual", "rows=1")
	p.run("check", "different=0")
	p.exec("%s", p.put(4, "2024-01-05 02:00:00", 9, "e"))
	if p.method == "shandong" {
		p.report(4, 1)
	}
	p.run("manual")
	p.holds("1|a", "2|b", "3|d")
}

// killedLoad has 2,500 rows with one time, and kills the node after 1,000.
func killedLoad(p *provider) {
	var valve *throttle
	p.front, valve = p.throttled()
	var rows strings.Builder
	var want []string
	for key := range 2500 {
		rows.WriteString(p.put(1, "2024-01-05 01:00:00", key, fmt.Sprintf("%040d", key)))
		want = append(want, fmt.Sprintf("%d|%040[1]d", key))
	}
	p.hold(rows.String())()
	p.report(1, 2500)
	p.start(harness.Fields{"checkpoint_rows": 1000})
	valve.limit.Store(140_000)
	id := p.queue(harness.Fields{})
	harness.Eventually(p.t, "the checkpoint", func() bool { return p.user.Get("/runs/"+id).Int("rows") == 1000 })
	p.node.Kill()
	valve.limit.Store(math.MaxInt64)
	p.node.Start()
	// Had it started over, the run would have read 3,500.
	p.await(id).Want(p.t, "state=succeeded", "rows=2500", "batch.number=1", "batch.received=2500", "batch.reconciliation.result=matched")
	p.holds(want...)
}

func reconciliation(p *provider) {
	t := p.t
	p.start(nil)
	p.exec("%s", p.put(1, hour(1), 1, "a")+p.put(2, hour(2), 2, "b")+p.put(3, hour(3), 3, "c"))
	p.report(1, 1)
	p.report(2, 2)
	p.report(3, 1)
	p.report(4, 0)
	p.user.Run("", "task", "collect", p.task).Want(t, 1, "Batches: 3", "do not reconcile: 1")
	for period, state := range []string{"1", "-1", "1", "1"} {
		p.state(period+1, state)
	}
	p.user.Get("/tasks/"+p.task+"/reconciliations").Want(t, "total=4", "items.0.declared=0", "items.0.batch=", "items.0.result=matched")
	p.user.Get("/entries/"+p.code+"/provenance?kind=batch").Want(t, "items.1.batch.reconciliation.result=mismatched", "items.1.batch.reconciliation.declared=2",
		"items.1.batch.reconciliation.read=1", "items.1.batch.reconciliation.held=1", "items.1.batch.reconciliation.table="+p.name,
		"items.1.batch.reconciliation.database="+p.db.Database, "items.1.batch.reconciliation.kind="+p.db.Kind)
	p.alerted("mismatch", "2 rows declared, 1 read")

	consumer := p.node.Agency(p.name + "局")
	grant := "/grants/" + consumer.Cataloger.In(t).Call("POST /grants", harness.Fields{"entry": p.code, "basis": "法定职责", "scenario": "核验"}).Text("id")
	consumer.Approver.In(t).Call("POST "+grant+"/steps", harness.Fields{"action": "sign"})
	p.agency.Approver.In(t).Call("POST "+grant+"/steps", harness.Fields{"action": "approve"})
	shares := func(rows string) (file string) {
		t.Helper()
		id := consumer.Cataloger.In(t).Call("POST "+grant+"/deliveries", harness.Fields{"format": "csv"}).Text("id")
		consumer.Cataloger.In(t).Get("/deliveries/"+id+"?wait=60").Want(t, "state=ready", "rows="+rows)
		return "GET /deliveries/" + id + "/file"
	}
	shares("1")
	p.run("manual", "batches=0")
	p.await(p.queue(harness.Fields{"trigger": "compact"})).Want(t, "failure.code=batch.unreconciled")

	p.exec("%s", p.put(2, hour(2), 4, "d"))
	p.run("repair", "batches=1", "batch.mends=2", "batch.reconciliation.result=matched")
	p.state(2, "1")
	p.holds("1|a", "2|b", "3|c", "4|d")
	p.user.Get("/tasks/"+p.task).Want(t, "fetching.firing_alerts=0")
	file := shares("4")

	p.user.CLI("task", "withdraw", p.task, "3", "--reason", "误报")
	p.run("manual", "batches=0")
	consumer.Cataloger.In(t).Refused("delivery.expired", file, nil)
	shares("3")

	// A period without a report is noticed at the next one. A wrong count is mended by correcting it.
	p.report(6, 5)
	p.run("manual", "mismatched=1")
	p.alerted("gap", map[string]string{"shanghai": hour(5), "shandong": batchNumber(5)}[p.method])
	table, where := p.reports(6)
	p.exec("UPDATE %s SET data_count = 0 WHERE %s", table, where)
	p.run("manual", "mismatched=0", "batch.mends=5")
	p.state(6, "1")
}

func batchNumbers(f front) {
	p := &provider{frontTable: f.create("numbers", "shandong").start(nil)}
	// One key twice in a batch, the later one first.
	p.exec("%s", p.put(1, "2024-01-05 01:00:09", 1, "later")+p.put(1, "2024-01-05 01:00:01", 1, "earlier"))
	p.report(1, 2)
	p.run("manual", "batch.received=2", "repeated=1")
	p.holds("1|later")

	p.exec("%s", p.put(1, hour(2), 2, "again")+p.put(2, hour(2), 3, "unreported"))
	p.report(1, 1)
	p.exec("INSERT INTO data_reconciliation (id, table_name, data_batch, data_count) VALUES ('odd', 'NUMBERS', '2024-1', 1)")
	p.run("manual", "mismatched=0")
	p.alerted("reuse", batchNumber(1))
	p.alerted("report", "2024-1")
	p.state(1, "1,1")

	p.exec("INSERT INTO numbers VALUES (4, 'x', 'odd', '%s', 'X', '%s')", batchNumber(3), hour(3))
	p.report(3, 1)
	p.run("manual", "batch.set_aside=1", "problems.0.code=row.mark", "problems.0.field=序号=4")
	p.run("manual", "batches=0")
	p.holds("1|later", "2|again")
	p.run("check", "different=1", "differences.0.key=序号=3", "differences.0.kind=missing")
	p.await(p.queue(harness.Fields{"trigger": "repair", "period": batchNumber(3)})).Want(f.t, "batches=1")
	p.await(p.queue(harness.Fields{"trigger": "repair", "period": batchNumber(9)})).Want(f.t, "failure.code=task.no_period")
}

func fractions(f front) {
	x := f.create("fractions", "timestamp", &ledgerpb.Item{Name: "k", Key: true, Length: 9}, &ledgerpb.Item{Name: "at", Type: "datetime"})
	f.exec("ALTER TABLE fractions DROP jhpt_update_time")
	x.start(harness.Fields{"time_column": "at"})
	f.exec("INSERT INTO fractions (k, at) VALUES ('a', '2024-01-05 10:00:00.123456')")
	for _, rows := range []string{"1", "0", "0"} {
		x.run("manual", "rows="+rows)
	}
	// Rows without a time, or with one yet to come, neither get lost nor hold the others up.
	f.exec("INSERT INTO fractions (k, at) VALUES ('b', NULL), ('c', '2099-01-01 00:00:00.000001')")
	x.run("manual", "rows=2")
	f.exec("INSERT INTO fractions (k, at) VALUES ('d', '2024-01-05 10:00:00.123457')")
	x.run("manual", "rows=1", "late=0")
	x.run("manual", "rows=0")

	f.exec("DELETE FROM fractions WHERE k = 'a'")
	x.user.Run("", "task", "check", x.task).Want(f.t, 1, "extra: k=a")
	x.run("deep", "different=1")
	x.holds("b|", "c|2099-01-01 00:00:00.000001", "d|2024-01-05 10:00:00.123457")
}

func faultyTables(f front) {
	code := f.publish("faulty", &ledgerpb.Item{Name: "k", Key: true, Length: 9}, &ledgerpb.Item{Name: "金额", Field: "amount", Type: "number", Length: 38, Scale: 2},
		&ledgerpb.Item{Name: "日期", Field: "since", Type: "date"}, &ledgerpb.Item{Name: "名称", Field: "name", Length: 10})
	f.exec(`CREATE TABLE faulty (k varchar(9) %s, amount decimal(40,2), since integer, stray integer, ID varchar(64), BATCH varchar(20), TIME timestamp);
		CREATE TABLE narrow (table_name varchar(100), data_batch varchar(20), data_count integer, zt varchar(1))`, f.either("", "CHARACTER SET gbk"))
	request := harness.Fields{"entry": code, "source": f.source, "table": "faulty", "method": "shandong", "report_table": "narrow", "report_columns": []string{"data_state=zt"}}
	got := strings.Join(f.user.Call("POST /table-tasks/check", request).Column("problems", "code"), " ")
	want := "table.column_type table.column_missing table.column_missing table.precision table.column_extra table.key" + f.either("", " table.encoding") + " table.narrow_state"
	if got != want {
		f.t.Errorf("got %s\nwant %s", got, want)
	}
	f.user.Refused("table.key", "POST /table-tasks", request)
	f.user.Run("", "table", "check", code, "--source", f.source, "--table", strings.Repeat("t", 129), "--method", "full").Want(f.t, 1, "more than 128", "there is no table")
	f.agency.Approver.In(f.t).Refused("access.role", "POST /table-tasks/check", request)
	f.node.Agency("民政局").Cataloger.In(f.t).Refused("access.other_agency", "POST /table-tasks/check", request)
}

func drift(f front) {
	x := f.create("drift", "full")
	f.user.Refused("task.schedule", "POST /table-tasks", x.request(harness.Fields{"schedule": "0 0 30 2 *"}))
	f.exec("INSERT INTO drift VALUES (1, 'a')")
	x.task = f.user.CLIJSON("table", "start", x.code, "--source", f.source, "--table", "drift", "--method", "full", "--schedule", "year").Text("id")
	harness.Eventually(f.t, "the first scheduled run", func() bool { return f.user.Get("/tasks/"+x.task+"/runs").Text("items.0.state") == "succeeded" })
	if next := f.user.Get("/tasks/" + x.task).Text("fetching.next_at"); !strings.HasSuffix(next, "-12-31T16:00:00Z") {
		f.t.Errorf("the next run is at %s, not at New Year in China", next)
	}
	f.user.CLI("task", "schedule", x.task)
	f.exec("ALTER TABLE drift ADD added integer; ALTER TABLE drift %s varchar(80)", f.either("ALTER v TYPE", "MODIFY v"))
	x.await(x.queue(harness.Fields{})).Want(f.t, "failure.code=task.source_changed", "problems.0.code=table.column_type", "problems.1.code=table.column_extra")
	x.alerted("stopped", "added")
	f.user.Refused("task.paused", "POST /tasks/"+x.task+"/runs", harness.Fields{})
	f.exec("ALTER TABLE drift DROP added; ALTER TABLE drift %s varchar(40); UPDATE drift SET k = 2", f.either("ALTER v TYPE", "MODIFY v"))
	f.user.CLIJSON("task", "resume", x.task).Want(f.t, "state=open")
	x.run("manual")
	x.holds("2|a")

	// Withdrawing a whole copy brings the one before it back.
	f.user.Call("POST /tasks/"+x.task+"/withdrawals", harness.Fields{"batch": 2, "reason": "误推"})
	x.holds("1|a")
}

func byLog(f front) {
	x := f.create("logged", "log")
	f.exec("INSERT INTO logged VALUES (1, 'a'), (2, 'b')")
	x.start(harness.Fields{"schedule": "realtime"})
	sees := func(want ...string) {
		f.t.Helper()
		harness.Eventually(f.t, fmt.Sprint(want), func() bool {
			return f.user.Get("/tasks/"+x.task).Int("last_batch") > 0 && slices.Equal(x.lake(""), want)
		})
	}
	sees("1|a", "2|b")
	commit := f.hold("INSERT INTO logged VALUES (3, 'c')")
	f.exec("UPDATE logged SET k = 5 WHERE k = 1; DELETE FROM logged WHERE k = 2%s", f.either("", "; FLUSH BINARY LOGS"))
	sees("5|a")
	commit()
	sees("3|c", "5|a")

	f.user.CLIJSON("task", "pause", x.task).Want(f.t, "state=paused")
	f.exec("UPDATE logged SET v = 'd' WHERE k = 3")
	f.user.CLI("task", "resume", x.task)
	sees("3|d", "5|a")
	f.exec("TRUNCATE logged; INSERT INTO logged VALUES (7, 'e')")
	sees("7|e")
	x.alerted("reload", "")
	f.user.CLI("task", "close", x.task)
}

func history(f front) {
	p := &provider{frontTable: f.create("history", "timestamp").start(nil)}
	for period, value := range []string{"a", "b", ""} {
		p.exec("%s", p.put(period, hour(period), 1, value)+p.put(period, hour(period), 10+period, "x"))
		p.run("manual")
	}
	p.run("compact", "batch.number=4", "batch.compacts=1", "batch.received=4")
	p.exec("%s", p.put(1, hour(1), 1, "b")) // the tombstone has outlasted the compaction
	p.run("manual", "batches=0")
	p.holds("10|x", "11|x", "12|x")
	if got := p.lake("&batch=2"); !slices.Equal(got, []string{"10|x", "11|x", "1|b"}) {
		f.t.Errorf("as of batch 2: %v", got)
	}
	f.user.Refused("input.required", "POST /tasks/"+p.task+"/withdrawals", harness.Fields{"batch": 3})
	f.user.Call("POST /tasks/"+p.task+"/withdrawals", harness.Fields{"batch": 3, "reason": "误删"})
	p.holds("10|x", "11|x", "1|b")
	f.user.Get("/tasks/"+p.task+"/batches").Want(f.t, "items.0.withdrawn=true", "items.1.withdrawn=true", "items.2.withdrawn=false")
	p.run("compact", "batch.number=5", "batch.received=3")
	if out := f.user.CLI("lake", "rows", p.code); !strings.Contains(out, "3 of 3, as of batch 5") {
		f.t.Error(out)
	}
}
