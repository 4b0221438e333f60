package lake

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/need"
)

func (l *testLake) duckdb(query string) string {
	l.t.Helper()
	command := exec.CommandContext(l.t.Context(), need.Program(l.t, "duckdb"), "-list", "-noheader", "-c", query)
	command.Dir = filepath.Join(l.dir, "batches", "entry", "1")
	out, err := command.CombinedOutput()
	if err != nil {
		l.t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestDuckDBReadsPlainFilesInPlace(t *testing.T) {
	l := newLake(t, defaultLimits)
	wide := "-999999999999999999999999999999999999.99"
	l.write(Spec{Mode: Replace, Columns: everyType, Plain: true}, []Row{
		{Values: Texts("007", "ab", "9007199254740993", "1.50", wide, "0.000000000000", "0.25", "true", "1931-03-05", "2024-01-05 10:00:00.123456", "-9999999.99")},
		{Values: Texts("", "", "007", "1.5", "x", "1", "1e3", "否", "0000-00-00", "2024/1/5 9:30", "0.00")},
	})
	for query, want := range map[string]string{
		"SELECT string_agg(column_type, ' ') FROM (DESCRIBE 'accepted-*.parquet')": "VARCHAR BLOB BIGINT DECIMAL(10,2) DECIMAL(38,2) " +
			"DECIMAL(20,12) DOUBLE BOOLEAN DATE TIMESTAMP DECIMAL(9,2) BIGINT BIGINT BIGINT BIGINT BLOB VARCHAR MAP(VARCHAR, BLOB)",
		"SELECT COLUMNS('^[^_]'), cardinality(__text) FROM 'accepted-*.parquet'": "" +
			"007|9007199254740993|1.50|" + wide + "|0.000000000000|0.25|true|1931-03-05|2024-01-05 10:00:00.123456|-9999999.99|0\n" +
			"|7|1.50|NULL|1.000000000000|1000.0|false|NULL|2024-01-05 09:30:00|0.00|8",
		"SELECT decode(__text['date']) FROM 'accepted-*.parquet' WHERE 金额 = 1.5 AND __position = 2": "0000-00-00",
	} {
		if got := l.duckdb(query); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestDuckDBCountsEveryRowOfManyFiles(t *testing.T) {
	l := newLake(t, tinyLimits)
	l.write(Spec{Mode: Replace, Columns: everyType, Plain: true}, randomRows(rand.New(rand.NewPCG(8, 8)), 400))
	if got := l.duckdb("SELECT count(DISTINCT r), sum(__position) FROM '*.parquet' r"); got != "400|80200" {
		t.Error(got)
	}
}
