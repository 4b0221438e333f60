package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// MaxConnections is the size of one gateway's pool.
const MaxConnections = 20

// Advisory locks. They have two keys, which keeps them apart from the one-key locks of leases.
const (
	writeLock  = "1667457902, 1"
	schemaLock = "1667457902, 2"
)

// ErrLeaseLost ends work whose gateway was cut off from the database: another may have taken over.
var ErrLeaseLost = errors.New("this gateway lost its connection to the database, and with it its leases")

// OpenPostgreSQL opens the database at a postgres:// address and brings its schema up to date.
// Several gateways may do so at once.
func OpenPostgreSQL(ctx context.Context, address string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The library's message quotes the address, and finds the password only in a sound one.
		return nil, errors.New("the database's address must have the form postgres://USER:PASSWORD@HOST:PORT/NAME, with readable certificate files if it names any")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	config.RuntimeParams["application_name"] = "catalogchain"
	// A gateway that freezes in a transaction must not keep the others from writing.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "30s"
	// Each statement must see what was committed before the transaction got its turn.
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(MaxConnections)
	db.SetMaxIdleConns(MaxConnections)
	db.SetConnMaxIdleTime(time.Minute)
	if err := prepare(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s on %s: %w", config.Database, config.Host, err), db.Close())
	}
	return db, nil
}

// IsPostgreSQL reports whether db came from OpenPostgreSQL.
func IsPostgreSQL(db *sql.DB) bool {
	_, is := db.Driver().(*stdlib.Driver)
	return is
}

// Connection returns the settings of a PostgreSQL database, for a connection outside the pool.
func Connection(ctx context.Context, db *sql.DB) (config *pgx.ConnConfig, err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	err = conn.Raw(func(raw any) error {
		config = raw.(*stdlib.Conn).Conn().Config()
		config.OnNotification = nil // which would pass a new connection's news to this one
		return nil
	})
	return config, err
}

// waitForWriter makes a statement outside any transaction wait for the one that holds the write
// lock, as it does in SQLite. Such statements do not wait for each other.
const waitForWriter = `
CREATE OR REPLACE FUNCTION wait_for_writer() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN PERFORM pg_advisory_xact_lock_shared(` + writeLock + `); RETURN NULL; END $$;
DO $$ DECLARE t name; BEGIN
	FOR t IN ` + postgresTables + ` AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'wait_for_writer') LOOP
		EXECUTE format('CREATE TRIGGER wait_for_writer BEFORE INSERT OR UPDATE OR DELETE ON %I EXECUTE FUNCTION wait_for_writer()', t);
	END LOOP;
END $$`

// The tables that hold the node's data: not those of the libraries, nor those by which its gateways keep in step.
const (
	ownTables      = `name NOT LIKE 'river%' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'goose%' AND name NOT LIKE 'gateway%'`
	postgresTables = `SELECT name FROM pg_class c, CAST(relname AS TEXT) name
		WHERE relkind = 'r' AND relnamespace = CAST(current_schema() AS regnamespace) AND ` + ownTables
)

func prepare(ctx context.Context, db *sql.DB) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	var version int
	var encoding, commits string
	err = conn.QueryRowContext(ctx, `SELECT CAST(current_setting('server_version_num') AS INT), current_setting('server_encoding'),
		current_setting('synchronous_commit'), pg_advisory_lock(`+schemaLock+`)`).Scan(&version, &encoding, &commits, new(any))
	switch {
	case err != nil:
		return err
	case version < 14_0000 || encoding != "UTF8":
		return fmt.Errorf("it must be PostgreSQL 14 or later in UTF8, and is %d in %s", version/1_0000, encoding)
	case commits == "off":
		return errors.New("synchronous_commit is off, so a crash would lose acknowledged writes")
	}
	files, err := translated()
	if err == nil {
		err = migrate(ctx, db, goose.DialectPostgres, files)
	}
	if err == nil {
		_, err = conn.ExecContext(ctx, waitForWriter+"; SELECT pg_advisory_unlock("+schemaLock+")")
	}
	return err
}

var (
	typeNames = regexp.MustCompile(`\b(BLOB|INTEGER|REAL|TEXT)\b`)
	// Each behaves as its SQLite type does. Text sorts by its bytes, whatever the server's locale.
	postgresTypes = map[string]string{"BLOB": "BYTEA", "INTEGER": "BIGINT", "REAL": "DOUBLE PRECISION", "TEXT": `TEXT COLLATE "C"`}
)

// translated returns the migrations with PostgreSQL's types.
func translated() (fs.FS, error) {
	files := fstest.MapFS{}
	names, err := fs.Glob(migrations, "migrations/*.sql")
	for _, name := range names {
		text, err := migrations.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[name] = &fstest.MapFile{Data: []byte(typeNames.ReplaceAllStringFunc(string(text), func(t string) string { return postgresTypes[t] }))}
	}
	return files, err
}

type fenceKey struct{}

// Fence returns a context under which Tx fails unless some session holds the advisory lock key.
// A gateway that was frozen, and has not yet noticed that it lost its leases, thus writes nothing.
func Fence(ctx context.Context, key int64) context.Context {
	return context.WithValue(ctx, fenceKey{}, key)
}

// takeTurn gives a transaction the one write lock, which SQLite has by nature.
func takeTurn(ctx context.Context, tx *sql.Tx) error {
	key, fenced := ctx.Value(fenceKey{}).(int64)
	if !fenced {
		_, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock("+writeLock+")")
		return err
	}
	lost, err := Value[bool](tx.QueryRowContext(ctx, "SELECT pg_try_advisory_xact_lock_shared($1) FROM pg_advisory_xact_lock("+writeLock+")", key))
	if lost {
		return ErrLeaseLost
	}
	return err
}
