package testnetwork

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

func valueItems() []*ledgerpb.Item {
	return []*ledgerpb.Item{
		{Name: "k", Type: "integer", Length: 20, Key: true}, {Name: "flag", Type: "integer", Length: 3},
		{Name: "wide", Type: "number", Length: 38, Scale: 2}, {Name: "zero", Type: "number", Length: 20, Scale: 12},
		{Name: "doc", Type: "text"}, {Name: "since", Type: "date"}, {Name: "clock", Type: "datetime"}, {Name: "zoned", Type: "datetime"},
		{Name: "bytes", Type: "binary"}, {Name: "ratio", Type: "double"}, {Name: "sure", Type: "boolean"}, {Name: "kind", Length: 10},
	}
}

const (
	fullOfDigits = "999999999999999999999999999999999999.99"
	largestKey   = "18446744073709551615"
)

// values passes awkward values through a convention or the log, in pages of two rows.
func values(f front, method string) {
	t, name := f.t, "values_"+method
	p := &provider{frontTable: f.create(name, method, valueItems()...)}
	f.exec(f.either("ALTER TABLE %s ALTER doc TYPE json USING doc::json, ALTER zoned TYPE timestamptz",
		"ALTER TABLE %s MODIFY k bigint unsigned NOT NULL, MODIFY flag tinyint(1), MODIFY zoned timestamp NULL, MODIFY kind enum('甲','it''s')"), name)
	p.start(harness.Fields{"checkpoint_rows": 2})
	p.run("manual")
	var want []string
	insert := func(key, flag, doc, since, clock string) {
		extra := map[string]string{"shanghai": ", '" + hour(1) + "', 0", "shandong": fmt.Sprintf(", '%s', '%s', 'I', '%s'", key, batchNumber(1), hour(1))}[method]
		f.exec("INSERT INTO %s VALUES (%s, %s, %s, 0, %s, '%s', '%s', %s, %s, 0.25, true, 'it''s'%s)", name, key, flag, fullOfDigits, doc, since, clock,
			f.either("'2024-01-04 21:30:00-05'", "'2024-01-04 21:30:00'"), f.either(`'\x00ff'`, "X'00ff'"), extra)
	}
	// 02:30 on that day is not on the clocks of PostgreSQL's zone.
	for i, key := range []string{"1", "18446744073709551613", "18446744073709551614", largestKey} {
		flag := []string{"0", "1", "2", "9"}[i]
		insert(key, flag, `'{"id": 9007199254740993}'`, "1931-03-05", "2024-03-10 02:30:00")
		want = append(want, strings.Join([]string{
			key, flag, fullOfDigits, "0.000000000000", `{"id": 9007199254740993}`, "1931-03-05", "2024-03-10 02:30:00",
			f.either("2024-01-05 10:30:00+08", "2024-01-05 10:30:00"), "00ff", "0.25", f.either("true", "1"), "it's",
		}, "|"))
	}
	var problems []string
	if f.mysql() { // PostgreSQL can hold none of these
		insert("2", "0", "''", "0000-00-00", hour(1))
		insert("3", "0", "''", "2024-00-10", hour(1))
		insert("4", "0", "''", "2024-01-01", "0000-00-00 08:30:00")
		insert("5", "0", "concat('a', char(0))", "2024-01-01", hour(1))
		problems = []string{`since: "0000-00-00"`, `since: "2024-00-10"`, `clock: "0000-00-00 08:30:00"`, "doc: the text holds U+0000"}
	}
	p.report(1, len(want)+len(problems))
	run := p.run("manual", "batch.accepted=4", fmt.Sprint("batch.set_aside=", len(problems)), "batch.reconciliation.result=matched")
	for i, problem := range problems {
		if got := run.List("problems")[i]; !strings.Contains(got.Text("message"), problem) || got.Text("field") != fmt.Sprint("k=", i+2) {
			t.Errorf("problem %d is %s, want %s", i, got, problem)
		}
	}
	p.holds(want...)
	p.run("manual", "batches=0")
	p.run("check", "different=0")

	if method == "shanghai" {
		f.sub("DuckDB in place", func(f front) {
			files := filepath.Join(f.node.Dir, "lake", "batches", run.Text("batch.lake_id"))
			wantTyped(f, filepath.Join(files, "accepted-*.parquet"))
			if f.mysql() {
				wantDuckDB(f.t, "0000-00-00", "SELECT decode(_text['since']) FROM '%s/set-aside-*.parquet' WHERE k = 2 AND since IS NULL", files)
			}
		})
		f.sub("DuckDB through an export", func(f front) { exportSensitive(f, name) })
	}
}

func wantDuckDB(t *testing.T, want, query string, args ...any) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), need.Program(t, "duckdb"), "-list", "-noheader", "-c", fmt.Sprintf(query, args...)).CombinedOutput()
	if got := strings.TrimSpace(string(out)); err != nil || got != want {
		t.Errorf("%s: %v\n got %s\nwant %s", query, err, got, want)
	}
}

func wantTyped(f front, files string) {
	f.t.Helper()
	wantDuckDB(f.t, "DECIMAL(20,0) BIGINT DECIMAL(38,2) DECIMAL(20,12) VARCHAR DATE TIMESTAMP TIMESTAMP BLOB DOUBLE BOOLEAN VARCHAR",
		"SELECT string_agg(column_type, ' ') FROM (DESCRIBE SELECT COLUMNS('^[^_]') FROM '%s')", files)
	wantDuckDB(f.t, "4|"+largestKey+"|9|"+fullOfDigits+`|0.000000000000|{"id": 9007199254740993}|1931-03-05|2024-03-10 02:30:00|2024-01-05 10:30:00|00FF|0.25|true`,
		"SELECT count(*) OVER (), k, flag, wide, zero, doc, since, clock, zoned, hex(bytes), ratio, sure FROM '%s' ORDER BY k DESC LIMIT 1", files)
}

func exportSensitive(f front, table string) {
	items := valueItems()
	items[4].Grade, items[4].Personal = "general-4", "sensitive"
	x := &frontTable{front: f, name: table, method: "full", code: f.publish("敏感数据", items...)}
	x.start(nil).run("manual", "batch.encrypted=true")
	f.user.Refused("lake.sensitive", "GET /entries/"+x.code+"/rows", nil)
	f.user.Refused("input.required", "POST /entries/"+x.code+"/exports", harness.Fields{})
	f.node.As(access.Reviewer, "").In(f.t).Refused("access.role", "POST /entries/"+x.code+"/exports", harness.Fields{"reason": "查看"})
	file := filepath.Join(f.t.TempDir(), "export.parquet")
	f.user.CLI("lake", "export", x.code, "--reason", "年度统计", "-o", file)
	content, err := os.ReadFile(file)
	if err != nil {
		f.t.Fatal(err)
	}
	f.user.Get("/entries/"+x.code+"/provenance?kind=export").Want(f.t, "total=1", "items.0.reason=年度统计", "items.0.export.rows=4",
		"items.0.actor.role=cataloger", fmt.Sprintf("items.0.export.file=sha256:%x", sha256.Sum256(content)))
	wantTyped(f, file)
}

// longNames has two columns that PostgreSQL would cut to one name.
func longNames(f front) {
	start := strings.Repeat("统一社会信用代", 3)
	x := f.create("long_names", "full", &ledgerpb.Item{Name: start + "码甲", Length: 9}, &ledgerpb.Item{Name: start + "码乙", Length: 9})
	f.exec("INSERT INTO long_names VALUES ('甲', '乙')")
	x.start(nil).run("manual")
	x.holds("甲|乙")
	f.user.Get("/entries/"+x.code+"/rows").Want(f.t, "columns.0="+start+"码甲", "columns.1="+start+"码乙")
}
