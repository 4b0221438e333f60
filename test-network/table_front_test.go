package testnetwork

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// front is an agency with its database registered on a node.
type front struct {
	t      *testing.T
	node   *harness.Node
	db     *databases.Server
	user   *harness.User
	agency harness.Agency
	source string
}

func newFront(t *testing.T, db *databases.Server, flags ...string) front {
	f := front{t: t, db: db, node: harness.Serve(t, flags...)}
	f.agency = f.node.Agency("市场监管局")
	f.user = f.agency.Cataloger
	f.source = f.register("前置库", db.Database, db.Port)
	return f
}

// onEachDatabase runs a test against servers that keep a log, and whose clocks are not at +08:00.
func onEachDatabase(t *testing.T, test func(f front)) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) *databases.Server{
		"PostgreSQL": func(t *testing.T) *databases.Server {
			return databases.PostgreSQL(t, "wal_level=logical", "timezone=America/New_York", "datestyle=SQL,DMY")
		},
		"MariaDB": func(t *testing.T) *databases.Server {
			return databases.MariaDB(t, "log_bin=binlog", "binlog_format=ROW", "server_id=1", "default_time_zone=-05:00", "sql_mode=",
				"lower_case_table_names=1", "binlog_ignore_db=unlogged")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFront(t, start(t))
			test(f)
			f.node.Stop()
			f.node.Verify().Want(t, 0)
		})
	}
}

func (f front) register(name, database string, port int) string {
	f.node.Admin.In(f.t).Call("POST /allowed-hosts", harness.Fields{"network": f.db.Host, "port": port})
	return f.user.Call("POST /sources", harness.Fields{
		"name": name, "kind": f.db.Kind, "host": f.db.Host, "port": port, "database": database, "user": f.db.User, "password": f.db.Password, "ca": f.db.CA,
	}).Text("id")
}

func (f front) sub(name string, test func(f front)) {
	f.t.Run(name, func(t *testing.T) {
		f.t, f.user = t, f.user.In(t)
		test(f)
	})
}

func (f front) mysql() bool { return f.db.Kind == "mysql" }

// either picks PostgreSQL's or MariaDB's way of saying something.
func (f front) either(postgres, mariadb string) string {
	if f.mysql() {
		return mariadb
	}
	return postgres
}

func (f front) exec(format string, args ...any) {
	f.t.Helper()
	f.db.Exec(f.t, fmt.Sprintf(format, args...))
}

// query gives a result's first column.
func (f front) query(query string) []string {
	f.t.Helper()
	values, err := store.All(f.t.Context(), f.db.DB, store.Value[string], query)
	if err != nil {
		f.t.Fatal(err)
	}
	return values
}

// publish makes an entry, whose items are not sensitive unless they say so.
func (f front) publish(name string, items ...*ledgerpb.Item) (code string) {
	for _, item := range items {
		item.Grade = cmp.Or(item.Grade, "general-1")
	}
	code = f.user.Call("POST /entries", harness.Fields{"content": gatewaytest.Content(name, items...)}).Text("code")
	code = strings.ReplaceAll(code, "/", "-")
	for i, who := range []*harness.User{f.user, f.agency.Approver, f.node.As(access.Reviewer, "")} {
		who.In(f.t).Call("POST /entries/"+code+[]string{"/submit", "/sign", "/publish"}[i], harness.Fields{})
	}
	return code
}

// frontTable is an entry that is fed from a table.
type frontTable struct {
	front
	name, method, code, task string
}

// create makes the tables from the product's DDL. Without items, they have a number k and a text v.
func (f front) create(name, method string, items ...*ledgerpb.Item) *frontTable {
	if items == nil {
		items = []*ledgerpb.Item{{Name: "序号", Field: "k", Type: "integer", Length: 9, Key: true}, {Name: "内容", Field: "v", Length: 40}}
	}
	table := &frontTable{front: f, name: name, method: method, code: f.publish(name, items...)}
	f.db.Exec(f.t, f.user.Call("POST /table-tasks/ddl", table.request(nil)).Text("sql"))
	return table
}

func (x *frontTable) request(more harness.Fields) harness.Fields {
	request := harness.Fields{"entry": x.code, "source": x.source, "table": x.name, "method": x.method}
	maps.Copy(request, more)
	return request
}

// start makes a task that runs only when asked, unless more has a schedule.
func (x *frontTable) start(more harness.Fields) *frontTable {
	x.t.Helper()
	if _, scheduled := more["schedule"]; x.method == "log" && !scheduled {
		defer func() { x.user.Call("PUT /tasks/"+x.task+"/schedule", harness.Fields{}) }()
	}
	x.task = x.user.Call("POST /table-tasks", x.request(more)).Text("id")
	return x
}

func (x *frontTable) queue(order harness.Fields) string {
	x.t.Helper()
	return x.user.Call("POST /tasks/"+x.task+"/runs", order).Text("id")
}

func (x *frontTable) await(id string) (run harness.JSON) {
	x.t.Helper()
	harness.Eventually(x.t, "the run's end", func() bool {
		run = x.user.Get("/runs/" + id + "?wait=5")
		return run.Text("finished_at") != ""
	})
	return run
}

// run waits for a run that must succeed, with the results given as in harness.JSON.Want.
func (x *frontTable) run(trigger string, want ...string) harness.JSON {
	x.t.Helper()
	order := harness.Fields{"trigger": trigger}
	if trigger == "deep" {
		order = harness.Fields{"trigger": "repair", "deep": true}
	}
	return x.await(x.queue(order)).Want(x.t, append([]string{"state=succeeded"}, want...)...)
}

// lake gives the entry's rows, sorted, each as its values with bars between.
func (x *frontTable) lake(query string) (rows []string) {
	x.t.Helper()
	for total := 1; len(rows) < total; {
		page := x.user.Get(fmt.Sprintf("/entries/%s/rows?limit=500&offset=%d%s", x.code, len(rows), query))
		total = page.Int("total")
		for _, row := range page.List("rows") {
			rows = append(rows, strings.Join(row.Column("", ""), "|"))
		}
	}
	slices.Sort(rows)
	return rows
}

func (x *frontTable) holds(want ...string) {
	x.t.Helper()
	slices.Sort(want)
	if got := x.lake(""); !slices.Equal(got, want) {
		x.t.Fatalf("%s: the lake has %d rows, want %d:\n got %.1500q\nwant %.1500q", x.name, len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (x *frontTable) alerted(kind, text string) {
	x.t.Helper()
	alerts := x.user.Get("/tasks/" + x.task + "/alerts")
	if !slices.ContainsFunc(alerts.List("items"), func(a harness.JSON) bool {
		return a.Text("kind") == kind && slices.ContainsFunc(a.List("details"), func(d harness.JSON) bool { return strings.Contains(d.Text("text.en"), text) })
	}) {
		x.t.Fatalf("no %s alert with %q in %s", kind, text, alerts)
	}
}

// provider writes to a table of k and v as an agency would under the table's method. Period n is
// hour n of 5 January 2024 for Shanghai, and that day's batch n for Shandong.
type provider struct {
	*frontTable
	serial atomic.Int64
}

func batchNumber(period int) string { return fmt.Sprintf("20240105%08d", period) }

func hour(period int) string {
	return time.Date(2024, 1, 5, period, 0, 0, 0, time.UTC).Format(time.DateTime)
}

// put is the SQL that sets a key's value, or deletes the key if the value is empty.
func (p *provider) put(period int, at string, key int, value string) string {
	deleted, operation := 0, "U"
	if value == "" {
		deleted, operation = 1, "D"
	}
	update := p.either("ON CONFLICT (k) DO UPDATE SET", "ON DUPLICATE KEY UPDATE")
	switch p.method {
	case "shandong":
		return fmt.Sprintf("INSERT INTO %s VALUES (%d, '%s', '%09d', '%s', '%s', '%s');", p.name, key, value, p.serial.Add(1), batchNumber(period), operation, at)
	case "shanghai", "timestamp":
		return fmt.Sprintf("INSERT INTO %s VALUES (%d, '%s', '%s', %d) %s v = '%[3]s', jhpt_update_time = '%[4]s', jhpt_delete = %[5]d;", p.name, key, value, at, deleted, update)
	}
	if value == "" {
		return fmt.Sprintf("DELETE FROM %s WHERE k = %d;", p.name, key)
	}
	return fmt.Sprintf("INSERT INTO %s VALUES (%d, '%s') %s v = '%[3]s';", p.name, key, value, update)
}

// reports selects the table's reports of a period.
func (p *provider) reports(period int) (table, where string) {
	if p.method == "shandong" {
		return "data_reconciliation", fmt.Sprintf("table_name = '%s' AND data_batch = '%s'", p.name, batchNumber(period))
	}
	return "jhpt_reconciliation", fmt.Sprintf("table_name = '%s' AND start_time = '%s'", p.name, hour(period))
}

func (p *provider) report(period, count int) {
	p.t.Helper()
	id := fmt.Sprint(p.name, p.serial.Add(1))
	switch p.method {
	case "shandong":
		p.exec("INSERT INTO data_reconciliation (id, table_name, data_batch, data_count) VALUES ('%s', '%s', '%s', %d)", id, p.name, batchNumber(period), count)
	case "shanghai":
		p.exec("INSERT INTO jhpt_reconciliation (id, table_name, start_time, end_time, data_count) VALUES ('%s', '%s', '%s', '%s', %d)", id, p.name, hour(period), hour(period+1), count)
	}
}

func (p *provider) state(period int, want string) {
	p.t.Helper()
	table, where := p.reports(period)
	if got := strings.Join(p.query("SELECT data_state FROM "+table+" WHERE "+where), ","); got != want {
		p.t.Fatalf("period %d has the state %s, want %s", period, got, want)
	}
}

// hold runs statements in a transaction that commits only when the result is called.
func (f front) hold(statements string) (commit func()) {
	f.t.Helper()
	tx, err := f.db.DB.BeginTx(f.t.Context(), nil)
	if err == nil {
		_, err = tx.ExecContext(f.t.Context(), statements)
	}
	if err != nil {
		f.t.Fatal(err)
	}
	return func() {
		if err := tx.Commit(); err != nil {
			f.t.Error(err)
		}
	}
}

// throttle stands between the node and its database, and passes on only so many bytes of the
// answers on each connection, so that a run can be caught in the middle.
type throttle struct {
	limit atomic.Int64
}

func (f front) throttled() (front, *throttle) {
	listener, err := net.Listen("tcp", f.db.Host+":0")
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = listener.Close() })
	valve := new(throttle)
	valve.limit.Store(math.MaxInt64)
	go func() {
		for {
			node, err := listener.Accept()
			if err != nil {
				return
			}
			db, err := net.Dial("tcp", f.db.Address())
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(db, node); _ = db.Close(); _ = node.Close() }()
			go func() { _, _ = io.CopyN(node, db, valve.limit.Load()) }()
		}
	}()
	f.source = f.register(f.t.Name(), f.db.Database, listener.Addr().(*net.TCPAddr).Port)
	return f, valve
}
