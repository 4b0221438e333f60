package store

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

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

func TestNewerDatabaseIsRefused(t *testing.T) {
	db, path := open(t)
	if _, err := db.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}
