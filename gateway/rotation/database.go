package rotation

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/keys"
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
func rewrapDatabase(ctx context.Context, db *sql.DB, ring *keys.Ring, done func(name string, readable bool) error) error {
	d := sqlite
	if store.IsPostgreSQL(db) {
		d = postgreSQL
	}
	columns, err := store.All(ctx, db, func(row store.Row) (c column, err error) {
		c.dialect, c.db, c.done = d, db, done
		err = row.Scan(&c.table, &c.name)
		return c, err
	}, d.columns)
	for _, c := range columns {
		if err := c.rewrap(ctx, ring); err != nil {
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
}

type change struct {
	row        string
	old, fresh []byte
}

func (c column) rewrap(ctx context.Context, ring *keys.Ring) error {
	rows, err := c.db.QueryContext(ctx, fmt.Sprintf("SELECT %s, %q FROM %q WHERE substr(%[2]q, 1, %[4]d) = $1", c.row, c.name, c.table, len(keys.SealedPrefix)), []byte(keys.SealedPrefix))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports the failure
	var group []change
	for size := 0; rows.Next(); {
		var next change
		if err := rows.Scan(&next.row, &next.old); err != nil {
			return err
		}
		switch next.fresh, err = ring.Rewrap(next.old); {
		case err != nil && len(next.old) >= keys.Overhead: // a shorter value is a digest that happens to start so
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
	purpose := "store key " + name
	if _, err := db.ExecContext(ctx, "INSERT INTO store_keys (name, sealed) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING", name, ring.Seal(purpose, keys.NewKey())); err != nil {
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
