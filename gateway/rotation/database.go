package rotation

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// A transaction changes at most so many values, or bytes of them.
const (
	groupValues = 500
	groupBytes  = 8 << 20
)

// dialect finds a database's columns of bytes, and a row in any table.
type dialect struct{ columns, row, isRow string }

var (
	sqlite = dialect{
		"SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type = 'BLOB' AND t.name NOT LIKE 'river%'",
		"CAST(rowid AS TEXT)", "rowid = CAST($3 AS BIGINT)",
	}
	postgreSQL = dialect{
		"SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = current_schema() AND data_type = 'bytea' AND table_name NOT LIKE 'river%'",
		"CAST(ctid AS TEXT)", "ctid = CAST(CAST($3 AS TEXT) AS tid)",
	}
)

// rewrapDatabase puts every sealed value under the key in use. It asks the database for its columns,
// so that no secret can be left out of a list.
func rewrapDatabase(ctx context.Context, p *platform.Platform, done func(name string, readable bool) error) error {
	db, ring, d := p.DB, p.Keys, sqlite
	if store.IsPostgreSQL(db) {
		d = postgreSQL
	}
	columns, err := store.All(ctx, db, func(row store.Row) (c column, err error) {
		c.prefix, c.least = keys.SealedPrefix, keys.Overhead
		c.renew = func(old []byte, _ []string) ([]byte, error) { return ring.Rewrap(old) }
		err = row.Scan(&c.table, &c.name)
		return c, err
	}, d.columns)
	if ring.Earlier() {
		columns = append(columns, earlierColumns(p)...)
	}
	for _, c := range columns {
		c.dialect, c.db, c.done = d, db, done
		if err := c.rewrap(ctx); err != nil {
			return fmt.Errorf("%s.%s: %w", c.table, c.name, err)
		}
	}
	return err
}

type column struct {
	dialect
	db          *sql.DB
	table, name string
	done        func(name string, readable bool) error

	// A sealed value starts with prefix. One shorter than least is a digest that happens to start so.
	prefix string
	least  int
	// renew gives nil for a value that can stay. It also gets the row's cells that reads names.
	renew func(old []byte, cells []string) ([]byte, error)
	reads []string
}

type change struct {
	row        string
	old, fresh []byte
}

func (c column) rewrap(ctx context.Context) error {
	selected := strings.Join(append([]string{c.row}, c.reads...), ", ")
	rows, err := c.db.QueryContext(ctx, fmt.Sprintf("SELECT %q, %s FROM %q WHERE substr(%[1]q, 1, %[4]d) = $1", c.name, selected, c.table, len(c.prefix)), []byte(c.prefix))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports the failure
	var group []change
	for size := 0; rows.Next(); {
		var next change
		cells, into := make([]string, len(c.reads)), []any{&next.old, &next.row}
		for i := range cells {
			into = append(into, &cells[i])
		}
		if err := rows.Scan(into...); err != nil {
			return err
		}
		switch next.fresh, err = c.renew(next.old, cells); {
		case err != nil && len(next.old) >= c.least:
			err = c.done(c.table+"."+c.name+" "+next.row, false)
		case next.fresh == nil:
			continue
		default:
			if group, size = append(group, next), size+len(next.fresh); len(group) == groupValues || size > groupBytes {
				err, group, size = c.write(ctx, group), group[:0], 0
			}
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(rows.Err(), rows.Close(), c.write(ctx, group))
}

// write passes over a row that has changed since it was read. The next pass looks at it again.
func (c column) write(ctx context.Context, group []change) error {
	if len(group) == 0 {
		return nil
	}
	err := store.Tx(ctx, c.db, func(tx *sql.Tx) error {
		for _, each := range group {
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("UPDATE %q SET %q = $1 WHERE %[2]q = $2 AND %s", c.table, c.name, c.isRow), each.fresh, each.old, each.row); err != nil {
				return err
			}
		}
		return nil
	})
	for i := 0; i < len(group) && err == nil; i++ {
		err = c.done(c.table+"."+c.name, true)
	}
	return err
}

// StoreKey returns the key of a store that encrypts by itself. A rotation wraps it again, as it does a file's.
func StoreKey(ctx context.Context, db *sql.DB, ring *keys.Ring, name string) ([]byte, error) {
	purpose, first := "store key "+name, keys.NewKey()
	if ring.Earlier() { // the store may have files under the key that the first release derived
		first = ring.Derive(name + " files")
	}
	if _, err := db.ExecContext(ctx, "INSERT INTO store_keys (name, sealed) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING", name, ring.Seal(purpose, first)); err != nil {
		return nil, err
	}
	sealed, err := store.Value[[]byte](db.QueryRowContext(ctx, "SELECT sealed FROM store_keys WHERE name = $1", name))
	if err != nil {
		return nil, err
	}
	key, err := ring.Unseal(purpose, sealed)
	if err != nil {
		return nil, fmt.Errorf("the keys folder is another node's, or from before a rotation: the database's key for the %s %w", name, err)
	}
	return key, nil
}
