package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
)

// CheckCurrent refuses a database that opening would migrate, under a server of an older version
// that may be running. The database is at a postgres:// address or, with none, in a SQLite file.
func CheckCurrent(ctx context.Context, address, file string) error {
	driver := "pgx"
	if address == "" {
		file, err := filepath.Abs(file)
		if err != nil {
			return err
		}
		driver, address = "sqlite", (&url.URL{Scheme: "file", Path: file, RawQuery: "mode=rw&_busy_timeout=30000"}).String()
	}
	db, err := sql.Open(driver, address)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // it was only read
	applied, err := Value[int](db.QueryRowContext(ctx, "SELECT count(DISTINCT version_id) FROM goose_db_version WHERE version_id > 0"))
	if err != nil {
		return fmt.Errorf("reading the node's database: %w", err)
	}
	if known, _ := fs.Glob(migrations, "migrations/*.sql"); applied < len(known) { // the pattern is sound
		return errors.New("an older version of catalogchain runs this node; use that version, or start the server with this one first")
	}
	return nil
}
