package testnetwork

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() { sharingModes["table"] = sharingMode{sharingByTable, startTables} }

// addDatabase registers a database with the consumer, as a source.
func (c *sharingCity) addDatabase(t *testing.T, db *databases.Server, tls string) string {
	t.Helper()
	return c.Consumer.Cataloger.In(t).Call("POST /sources", harness.Fields{
		"name": db.Kind + tls, "kind": db.Kind, "host": db.Host, "port": db.Port, "database": db.Database,
		"user": db.User, "password": db.Password, "tls": tls, "ca": db.CA,
	}).Text("id")
}

// selected gives a query's rows, with commas between values and spaces between rows, or its error.
func selected(t *testing.T, db *databases.Server, columns, from string) string {
	t.Helper()
	rows, err := db.DB.QueryContext(t.Context(), "SELECT concat_ws(',', "+columns+") FROM "+from)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = rows.Close() }()
	var lines []string
	for line := ""; rows.Next() && rows.Scan(&line) == nil; {
		lines = append(lines, line)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, " ")
}

func startTables(t *testing.T, c *sharingCity) sharingConnect {
	db := databases.PostgreSQL(t)
	c.Consumer.Cataloger.Call("POST /destinations", harness.Fields{"name": "业务库", "server": c.addDatabase(t, db, "verify")})
	return func(t *testing.T, grant string) sharingFetch {
		tries := 0
		return func() (string, error) {
			tries++
			table := fmt.Sprintf("t%s_%d", strings.ReplaceAll(grant, "-", "_"), tries)
			_, err := delivered(c.Consumer.Cataloger.In(t), "POST /grants/"+grant+"/deliveries", harness.Fields{"destination": "业务库", "table": table})
			return selected(t, db, "row_to_json(t)", table+" t"), err
		}
	}
}

func sharingByTable(t *testing.T) {
	t.Parallel()
	databases.Each(t, func(t *testing.T, db *databases.Server) {
		c := newSharingCity(t)
		who, e := c.Consumer.Cataloger, c.publish(t)
		e.collect("rows.csv", residents+"003,王五,,310115,10,无\n")
		grant := e.decide(e.apply("table", harness.Fields{"filter": []harness.Fields{{"item": "区划", "op": "=", "values": []string{"310104"}}}}),
			"approve", harness.Fields{"terms": harness.Fields{"masks": harness.Fields{"身份证号": "none"}}})

		who.Refused("destination.not_encrypted", "POST /destinations", harness.Fields{"name": "明文", "server": c.addDatabase(t, db, "none")})
		who.CLI("destination", "add", "业务库", "--server", c.addDatabase(t, db, "verify"))
		who.CLI("destination", "test", "业务库")
		send := []string{"delivery", "send", grant, "--destination", "业务库", "--table", "residents", "--continuing"}
		who.Run("", send...).Want(t, 1, "no encryption key")
		key := filepath.Join(t.TempDir(), "agency.key")
		c.Consumer.Approver.CLI("key", "lodge", strings.TrimSpace(who.CLI("key", "new", "-o", key)))
		subscription := who.CLIJSON(send...).Text("id")

		holds := func(deliveries int, want string) string {
			t.Helper()
			var newest harness.JSON
			harness.Eventually(t, fmt.Sprint("delivery ", deliveries), func() bool {
				if failure := who.Get("/subscriptions/" + subscription).Text("failure.message"); failure != "" {
					t.Fatal(failure)
				}
				newest = who.Get("/deliveries?grant=" + grant)
				return newest.Int("total") == deliveries && newest.Text("items.0.state") == "sent"
			})
			if got := selected(t, db, "id, name, allowance, left(citizen_id, 4)", "residents ORDER BY id"); got != want {
				t.Fatalf("after delivery %d the table holds %q, want %q", deliveries, got, want)
			}
			return newest.Text("items.0.id")
		}
		const atFirst = "001,张三,300.50,cc1: 002,李四,cc1:"
		holds(1, atFirst)
		// A row leaves the scope, one enters it, one is new, one is bad, and one changes only where the consumer cannot see.
		e.collect("rows.csv", residentsHeader+"\n002,李四,440524188001010014,310105,,糖尿病\n003,王五,,310104,10,无\n004,赵六,,310104,1,无\n"+
			"005,钱七,,310104,很多,无\n001,张三,11010519491231002X,310104,300.5,已痊愈\n")
		const later = "001,张三,300.50,cc1: 003,王五,10.00,cc1: 004,赵六,1.00,cc1:"
		holds(2, later)
		e.collect("rows.csv", residentsHeader+",jhpt_delete\n004,赵六,,310104,1,无,1\n003,王五,,310104,20,无,0\n")
		last := holds(3, "001,张三,300.50,cc1: 003,王五,20.00,cc1:")
		if got, want := selected(t, db, "kind, last_batch, rows_put, rows_deleted, rows_held, rows_set_aside", "catalogchain_deliveries ORDER BY seq"),
			"whole,1,2,0,2,0 changes,2,2,1,3,1 changes,3,1,1,2,0"; got != want {
			t.Errorf("the reconciliation rows are %q, want %q", got, want)
		}

		at := func(args ...string) harness.Result {
			t.Helper()
			return who.Run(db.Password+"\n", append(args, "--table", "residents", "--kind", db.Kind, "--host", db.Host, "--port", fmt.Sprint(db.Port),
				"--database", db.Database, "--user", db.User, "--ca", harness.File(t, "ca.pem", db.CA))...)
		}
		at("decrypt", "--identity", key).Want(t, 0, `{"编号":"001","姓名":"张三","身份证号":"11010519491231002X","区划":"310104","补贴":"300.50","_watermark":"WM`+grant)
		at("delivery", "check").Want(t, 1, "private key")
		at("delivery", "check", "--identity", key, "--confirm").Want(t, 0, "This is delivery "+last, "Receipt is confirmed")
		db.Exec(t, "UPDATE residents SET allowance = 2000 WHERE id = '003'")
		at("delivery", "check", "--identity", key).Want(t, 1, "not delivery "+last)
		who.CLIJSON("delivery", "replay", last).Want(t, "replays="+last, "changes=false", "rows=2")
		who.Call("POST /deliveries/"+last+"/table-checks", harness.Fields{}).Want(t, "replays="+last)

		c.Provider.Cataloger.Call("POST /tasks/"+e.task+"/withdrawals", harness.Fields{"batch": 3, "reason": "误传"})
		holds(5, later)
		if notices := who.Get("/notices").Column("items", "kind"); !strings.Contains(fmt.Sprint(notices), "batch.withdrawn") {
			t.Errorf("the consumer was told only of %v", notices)
		}
		c.Provider.Approver.CLIJSON("delivery", "usage").Want(t, "total=1", "items.0.consumer_name=医保局", "items.0.deliveries=5", "items.0.confirmed=1", "items.0.rows=11")
		who.CLIJSON("delivery", "usage").Want(t, "total=0")

		e.decide(grant, "revoke", nil)
		e.collect("rows.csv", residentsHeader+"\n006,孙八,,310104,1,无\n")
		harness.Eventually(t, "the subscription to end", func() bool { return who.Get("/subscriptions/"+subscription).Text("state") == "ended" })
		holds(5, later)
		c.Stop()
		c.Verify().Want(t, 0)
	})
}
