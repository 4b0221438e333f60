package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotEmpty refuses a copy into a database that a node has used.
var ErrNotEmpty = errors.New("the database already holds a node's data")

// Copied is a table that Copy has moved and read back.
type Copied struct {
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
}

// Used reports whether a node has kept anything in a database.
func Used(ctx context.Context, q Querier) (bool, error) {
	return Value[bool](q.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM serials) OR EXISTS (SELECT 1 FROM accounts)"))
}

// Snapshot returns a transaction that sees the database as it is now, until the caller rolls it back.
func Snapshot(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
	options := &sql.TxOptions{ReadOnly: true}
	if IsPostgreSQL(db) {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	if _, err := Used(ctx, tx); err != nil { // both engines fix the moment at the first read
		return nil, errors.Join(err, tx.Rollback())
	}
	return tx, nil
}

// Copy fills a new database, of either engine, with source, a Snapshot of another. It reads every row back,
// and commits only if all are the same. It leaves out the jobs: more adds them, in the same transactions.
func Copy(ctx context.Context, from *sql.DB, source *sql.Tx, to *sql.DB, more func(from, to *sql.Tx) error) (copied []Copied, err error) {
	list := "SELECT name FROM sqlite_master WHERE type = 'table' AND " + ownTables + " ORDER BY rowid"
	if IsPostgreSQL(from) {
		list = postgresTables + " ORDER BY c.oid"
	}
	// In the order of their making, a table comes after those that it refers to.
	tables, err := All(ctx, source, Value[string], list)
	if err != nil {
		return nil, err
	}
	err = Tx(ctx, to, func(target *sql.Tx) error {
		if used, err := Used(ctx, target); err != nil {
			return err
		} else if used {
			return ErrNotEmpty
		}
		for _, table := range tables {
			rows, err := copyTable(ctx, source, target, table)
			if err != nil {
				return fmt.Errorf("table %s: %w", table, err)
			}
			copied = append(copied, Copied{table, rows})
		}
		return more(source, target)
	})
	return copied, err
}

// One INSERT carries up to this many values or bytes.
const (
	valuesAtOnce = 1000
	bytesAtOnce  = 4 << 20
)

func copyTable(ctx context.Context, source, target *sql.Tx, table string) (int64, error) {
	// A migration may have put in rows of its own.
	if _, err := target.ExecContext(ctx, "DELETE FROM "+table); err != nil { //nolint:gosec // a name from the schema
		return 0, err
	}
	var columns string
	var tuples []string
	var values []any
	var size int
	flush := func() (err error) {
		if len(tuples) > 0 {
			_, err = target.ExecContext(ctx, fmt.Sprintf(`INSERT INTO %s (%s) VALUES %s`, table, columns, strings.Join(tuples, ", ")), values...)
		}
		tuples, values, size = tuples[:0], values[:0], 0
		return err
	}
	sent, err := readTable(ctx, source, table, func(names []string, row []any, bytes int) error {
		places := make([]string, len(row))
		for i := range row {
			places[i] = fmt.Sprint("$", len(values)+i+1)
		}
		columns = `"` + strings.Join(names, `", "`) + `"`
		tuples, values, size = append(tuples, "("+strings.Join(places, ", ")+")"), append(values, row...), size+bytes
		if len(values) < valuesAtOnce && size < bytesAtOnce {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return 0, err
	}
	held, err := readTable(ctx, target, table, func([]string, []any, int) error { return nil })
	if err == nil && held != sent {
		err = fmt.Errorf("the %d rows read back differ from the %d that were copied", held.rows, sent.rows)
	}
	return sent.rows, err
}

// tally stands for a table's rows in any order. They are all different, having a primary key.
type tally struct {
	rows int64
	sum  [sha256.Size]byte
}

// readTable gives each row with values that are the same from either engine.
func readTable(ctx context.Context, tx *sql.Tx, table string, each func(names []string, row []any, bytes int) error) (t tally, err error) {
	rows, err := tx.QueryContext(ctx, "SELECT * FROM "+table) //nolint:gosec // a name from the schema
	if err != nil {
		return t, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return t, err
	}
	names, cells := make([]string, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names[i], cells[i] = column.Name(), cellFor(column.DatabaseTypeName())
	}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return t, err
		}
		row, texts, bytes := make([]any, len(cells)), make([]string, len(cells)), 0
		for i := range cells {
			row[i] = cells[i].(cell).value()
			texts[i] = fmt.Sprintf("%s=%T:%q", names[i], row[i], row[i])
			bytes += len(texts[i])
		}
		// Migrations applied in another order give the columns in another order.
		slices.Sort(texts)
		for i, b := range sha256.Sum256([]byte(strings.Join(texts, " "))) {
			t.sum[i] ^= b
		}
		t.rows++
		if err := each(names, row, bytes); err != nil {
			return t, err
		}
	}
	return t, rows.Err()
}

type cell interface{ value() any }

type cellOf[T any] struct{ sql.Null[T] }

func (c *cellOf[T]) value() any {
	if !c.Valid {
		return nil
	}
	if bytes, is := any(c.V).([]byte); is && bytes == nil {
		return []byte{} // empty, which is not NULL
	}
	return c.V
}

func cellFor(typeName string) cell {
	switch typeName {
	case "TEXT":
		return new(cellOf[string])
	case "BLOB", "BYTEA":
		return new(cellOf[[]byte])
	case "BOOLEAN", "BOOL":
		return new(cellOf[bool])
	case "DOUBLE PRECISION", "REAL", "FLOAT8":
		return new(cellOf[float64])
	}
	return new(cellOf[int64])
}
