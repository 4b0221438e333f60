// Package store opens the node's SQL database, which holds what must last but stays off chain.
//
// It is SQLite for one gateway, and PostgreSQL for several. Callers write the SQL that both take;
// docs/scale.md has the rules.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the "sqlite" driver
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer is returned by Open for a database that a later version of the product has migrated.
var ErrNewer = errors.New("written by a newer version of catalogchain")

// Every transaction takes the write lock as it begins, and so waits its turn. One that began as a
// reader would instead fail at its first write whenever another writer had got in between.
const settings = "_txlock=immediate&_busy_timeout=30000&_journal_mode=WAL&_synchronous=FULL&_foreign_keys=1"

// Open opens or creates the SQLite database at path and brings its schema up to date.
// A commit is on disk when it returns.
func Open(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(16)
	if err := migrate(context.Background(), db, goose.DialectSQLite3, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), db.Close())
	}
	return db, nil
}

// createPrivate makes the file ahead of SQLite, whose journal files copy its mode. An existing
// file is not opened: closing it would drop the locks that SQLite holds on it in this process.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, files fs.FS) error {
	files, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithAllowOutofOrder(true))
	if err != nil {
		return err
	}
	version, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	known := func(s *goose.Source) bool { return s.Version == version }
	if version > 0 && !slices.ContainsFunc(provider.ListSources(), known) {
		return fmt.Errorf("schema version %d: %w", version, ErrNewer)
	}
	_, err = provider.Up(ctx)
	return err
}
