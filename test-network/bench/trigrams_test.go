package bench

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/catalogchain/catalogchain/test-network/databases"
)

// trigrams is the search baseline: PostgreSQL with pg_trgm, all in memory and free to use every core.
// It has one index over all the text, and highlights nothing.
type trigrams struct{ conn *pgx.Conn }

func startTrigrams(b *testing.B, count int) trigrams {
	b.Helper()
	server := databases.PostgreSQL(b, "shared_buffers=2GB", "effective_cache_size=8GB", "work_mem=256MB", "maintenance_work_mem=1GB",
		"random_page_cost=1.1", "jit=off", "plan_cache_mode=force_custom_plan", "default_statistics_target=1000", "autovacuum=off",
		fmt.Sprint("max_parallel_workers_per_gather=", runtime.NumCPU()-1), "max_wal_size=8GB", "checkpoint_timeout=1d")
	conn, err := pgx.Connect(b.Context(), server.URL)
	must(b, err)
	server.Exec(b, `CREATE EXTENSION pg_trgm; CREATE EXTENSION pg_prewarm;
		CREATE TABLE entries (id int, level text COLLATE "C", state text COLLATE "C", agency text COLLATE "C", category text COLLATE "C",
			sharing text COLLATE "C", opening text COLLATE "C", grade text COLLATE "C", name text, body text)`)
	columns := strings.Fields("id level state agency category sharing opening grade name body")
	_, err = conn.CopyFrom(b.Context(), pgx.Identifier{"entries"}, columns, pgx.CopyFromSlice(count, func(i int) ([]any, error) {
		agency, c := searchEntry(i)
		return []any{i, "data", "draft", agency, c.Category, c.Sharing, c.Opening, c.Grade, c.Name, strings.Join(searchedTexts(agency, c), "\n")}, nil
	}))
	must(b, err)
	server.Exec(b, `ALTER TABLE entries ADD PRIMARY KEY (id); CREATE INDEX words ON entries USING gin (body gin_trgm_ops) WITH (fastupdate = off)`)
	server.Exec(b, `VACUUM (FREEZE, ANALYZE) entries`)
	server.Exec(b, `CHECKPOINT; SELECT pg_prewarm('entries'), pg_prewarm('words'), pg_prewarm('entries_pkey')`)
	var chinese bool
	must(b, conn.QueryRow(b.Context(), `SELECT cardinality(show_trgm('养老机构')) > 0`).Scan(&chinese))
	if !chinese {
		b.Fatal("pg_trgm makes no trigrams of Chinese in this locale")
	}
	return trigrams{conn}
}

const (
	facetColumns = `level, state, agency, category, sharing, opening, grade`
	// A match in the name comes first, the earlier and the shorter the better.
	rankColumn = `CASE strpos(name, $1) WHEN 0 THEN 2000 WHEN 1 THEN length(name) ELSE 1000 + length(name) END AS rank`
	matching   = ` FROM entries WHERE body LIKE $2`
)

// trigramQuery counts each combination of facets first, which runs in parallel and is then cheap to add up.
func trigramQuery(with, pageFrom, countsFrom string) string {
	return with + ` SELECT
		(SELECT json_agg(entries) FROM (SELECT id FROM ` + pageFrom + ` ORDER BY rank, id DESC LIMIT 20) page JOIN entries USING (id)),
		json_agg(counts), sum(n) FILTER (WHERE level IS NOT NULL)::int
		FROM (SELECT ` + facetColumns + `, sum(n) AS n
			FROM (SELECT ` + facetColumns + `, count(*) AS n FROM ` + countsFrom + ` GROUP BY ` + facetColumns + `) combinations
			GROUP BY GROUPING SETS (` + facetColumns + `)) counts`
}

// Which is faster, matching once and keeping the rows or matching twice, depends on the word.
var trigramQueries = []string{
	trigramQuery(`WITH found AS MATERIALIZED (SELECT id, `+facetColumns+`, `+rankColumn+matching+`)`, `found`, `found`),
	trigramQuery(``, `(SELECT id, `+rankColumn+matching+`) found`, `entries WHERE body LIKE $2`),
}

// search returns the time of the faster way, and checks that it finds as many as the product did.
func (t trigrams) search(b *testing.B, text string, want int) time.Duration {
	b.Helper()
	fastest := time.Hour
	for _, query := range trigramQueries {
		var page, counts []byte
		var total int
		began := time.Now()
		must(b, t.conn.QueryRow(b.Context(), query, text, "%"+text+"%").Scan(&page, &counts, &total))
		if fastest = min(fastest, time.Since(began)); total != want {
			b.Fatalf("%s: PostgreSQL finds %d entries and the product %d", text, total, want)
		}
	}
	return fastest
}
