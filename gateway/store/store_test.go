package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pressly/goose/v3"
	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/gateway/page"
)

func open(t *testing.T) (*sql.DB, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "数据 ?#%", "catalogchain.db")
	db, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db, path
}

func TestConcurrentTransactionsLoseNothing(t *testing.T) {
	db, _ := open(t)
	var writers errgroup.Group
	for range 40 {
		writers.Go(func() error {
			return Tx(t.Context(), db, func(tx *sql.Tx) error {
				n, err := Value[int](tx.QueryRow("SELECT count(*) FROM serials"))
				if err == nil {
					_, err = tx.Exec("INSERT INTO serials (next, name) VALUES ($2, $1)", n+100, n)
				}
				return err
			})
		})
	}
	if err := writers.Wait(); err != nil {
		t.Fatal(err)
	}
	got, err := Page(t.Context(), db, page.Request{Offset: 38}, Value[int], "SELECT next FROM serials ORDER BY next")
	if err != nil || got.Total != 40 || !slices.Equal(got.Items, []int{38, 39}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFailedTransactionChangesNothing(t *testing.T) {
	db, _ := open(t)
	refusal := errors.New("refused")
	err := Tx(t.Context(), db, func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT INTO serials VALUES ('a', 1)")
		return errors.Join(err, refusal)
	})
	n, _ := Value[int](db.QueryRow("SELECT count(*) FROM serials"))
	if !errors.Is(err, refusal) || n != 0 {
		t.Errorf("%d rows after %v", n, err)
	}
}

func TestFilesArePrivate(t *testing.T) {
	_, path := open(t)
	for _, name := range []string{path, path + "-wal", filepath.Dir(path)} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestTheFirstReleasesRowsAreCarriedOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "catalogchain.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	files, _ := fs.Sub(migrations, "migrations") // the name is sound
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err == nil {
		_, err = provider.UpTo(t.Context(), 16)
	}
	if err == nil {
		_, err = db.Exec(`
			INSERT INTO accounts (id, username, name, role, agency, password, created_at) VALUES ('a', 'a', 'a', 'sysadmin', '', 'hash', 1), ('b', 'b', 'b', 'auditor', '', '', 2);
			INSERT INTO credentials VALUES ('1', '1', 'token', 'a', '', 3, 7, 9), ('2', '2', 'session', 'a', '', 4, 5, 9);
			INSERT INTO sign_in_attempts VALUES ('user:a', 1, 9), ('address:192.0.2.1', 0, 9);
			INSERT INTO runs (id, entry, number, task, source, input, started_by, height, state, started_at) VALUES ('r', '310001003/000012', 1, '310-1', '', '', '', 0, '', 0);
			INSERT INTO alerts VALUES ('310-1', 'mismatch', 'p1', 'one', '一', 1, FALSE), ('310-1', 'mismatch', 'p2', 'two', '二', 2, TRUE), ('310-2', 'late', '', 'three', '三', 3, FALSE)`)
	}
	if err = errors.Join(err, db.Close()); err == nil {
		db, err = Open(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for query, want := range map[string][]string{
		"SELECT seen_at FROM accounts ORDER BY id":                                                       {"7", "0"},
		"SELECT username || allowed FROM sign_in_attempts ORDER BY allowed":                              {"a5", "100"},
		"SELECT scopes FROM credentials ORDER BY id":                                                     {"read write data account metrics", ""},
		"SELECT printf('%s %s %d %d %s', kind, about, times, closed_at, agency) FROM alerts ORDER BY id": {"mismatch task/310-1 2 0 310001", "late task/310-2 1 3 "},
		"SELECT text_en || firing FROM alert_causes JOIN alerts ON alert = id ORDER BY at":               {"Task 310-1: one0", "Task 310-1: two1", "Task 310-2: three0"},
	} {
		if got, err := All(t.Context(), db, Value[string], query); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v", query, got, err)
		}
	}
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	db, path := open(t)
	if _, err := db.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}
