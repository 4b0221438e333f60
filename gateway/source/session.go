package source

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"net"
	"strconv"
	"strings"

	"github.com/go-mysql-org/go-mysql/client"
	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// Session is one connection that streams rows as text, with no allocation for a value. However the
// server is set up, times that have a zone are given at +08:00.
type Session struct {
	*Conn
	// query may return a driver's error.
	query func(ctx context.Context, sql string, use func(values [][]byte) error) error
	end   func() error
	// postgres is nil on MySQL.
	postgres *sql.Conn
	// tooLong is the error for a row past the limit, if one is set.
	tooLong error
}

// Session starts a session, which the caller ends.
func (c *Conn) Session(ctx context.Context) (*Session, error) {
	// By default PostgreSQL waits for a lock without end. openGauss has a limit under another name.
	s, open, settings := &Session{Conn: c}, (*Session).openPostgres, `SET TIME ZONE INTERVAL '+08:00' HOUR TO MINUTE;
		SET DateStyle = ISO; SET bytea_output = hex; SET extra_float_digits = 3; SET lc_monetary = 'C'; SET statement_timeout = 0;
		SELECT set_config(name, '1min', false) FROM pg_catalog.pg_settings WHERE name = 'lock_timeout' AND setting = '0'`
	if Protocol(c.Settings.Kind) == MySQL {
		// The server must bear with a reader that stops to sync its files or to wait for the ledger.
		open, settings = (*Session).openMySQL, "SET NAMES utf8mb4, time_zone = '+08:00', net_write_timeout = 3600, lock_wait_timeout = 10"
	}
	if err := open(s, ctx); err != nil {
		return nil, c.Explain(err)
	}
	if err := s.Exec(ctx, settings); err != nil {
		s.End()
		return nil, err
	}
	return s, nil
}

// Connect opens a source for one session. The caller calls Disconnect.
func (s *Service) Connect(ctx context.Context, who access.Principal, id string) (*Session, error) {
	conn, err := s.Open(ctx, who, id)
	if err != nil {
		return nil, err
	}
	session, err := conn.Session(ctx)
	if err != nil {
		conn.Close()
	}
	return session, err
}

// Disconnect ends the session and closes its Conn.
func (s *Session) Disconnect() {
	s.End()
	s.Close()
}

// End closes the session's connection, but not the Conn.
func (s *Session) End() { _ = s.end() } // a failure to say goodbye loses nothing

// Query calls use for each row. A null is nil, and the bytes last only for the call. An error from
// use is returned as it is, and leaves the session unusable.
func (s *Session) Query(ctx context.Context, sql string, use func(values [][]byte) error) error {
	ctx, dog := s.watch(ctx)
	defer dog.end()
	var stopped error
	err := s.query(ctx, sql, func(values [][]byte) error {
		stopped = use(values)
		dog.restart()
		return stopped
	})
	switch {
	case stopped != nil:
		return stopped
	case err != nil && ctx.Err() != nil:
		return interrupted(ctx)
	case errors.As(err, new(*pgproto3.ExceededMaxBodyLenErr)):
		return s.tooLong
	}
	return s.Explain(err)
}

// Exec runs statements in turn.
func (s *Session) Exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, err := s.Rows(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// Rows returns a small result whole. A null is empty.
func (s *Session) Rows(ctx context.Context, sql string) (rows [][]string, err error) {
	err = s.Query(ctx, sql, func(values [][]byte) error {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// Value returns the first value of a result, or "" if it has none.
func (s *Session) Value(ctx context.Context, sql string) (string, error) {
	rows, err := s.Rows(ctx, sql)
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}

// Snapshot runs work in a transaction whose queries all see the same data.
func (s *Session) Snapshot(ctx context.Context, work func() error) error {
	begin := []string{"BEGIN ISOLATION LEVEL REPEATABLE READ"}
	if Protocol(s.Settings.Kind) == MySQL {
		begin = []string{"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION WITH CONSISTENT SNAPSHOT"}
	}
	if err := s.Exec(ctx, begin...); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return s.Exec(ctx, "COMMIT")
}

func (s *Session) openPostgres(ctx context.Context) error {
	conn, err := s.DB.Conn(ctx)
	if err != nil {
		return err
	}
	s.end, s.postgres = conn.Close, conn
	s.query = func(ctx context.Context, sql string, use func([][]byte) error) error {
		return conn.Raw(func(driverConn any) error {
			return queryPostgres(ctx, driverConn.(*stdlib.Conn).Conn().PgConn(), sql, use)
		})
	}
	return nil
}

func queryPostgres(ctx context.Context, conn *pgconn.PgConn, sql string, use func([][]byte) error) error {
	results := conn.Exec(ctx, sql)
	for results.NextResult() {
		for rows := results.ResultReader(); rows.NextRow(); {
			if err := use(rows.Values()); err != nil {
				_ = conn.Conn().Close() // or closing the results would read all the other rows
				_ = results.Close()
				return err
			}
		}
	}
	return results.Close()
}

func (s *Session) openMySQL(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	link, err := s.dial(ctx, "tcp", s.address)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = link.Close() })()
	conn, err := client.ConnectWithDialer(ctx, "tcp", s.address, s.credentials.User, s.credentials.Password, s.Settings.Database,
		func(context.Context, string, string) (net.Conn, error) { return link, nil },
		func(c *client.Conn) error { c.SetTLSConfig(s.Settings.tlsConfig()); return nil })
	if err != nil {
		_ = link.Close()
		return err
	}
	s.end = func() error { defer func() { _ = link.Close() }(); return conn.Quit() }
	s.query = func(ctx context.Context, sql string, use func([][]byte) error) error {
		defer context.AfterFunc(ctx, func() { _ = link.Close() })()
		var values [][]byte
		numbers := make([]byte, 0, 1024)
		return conn.ExecuteSelectStreaming(sql, new(mysql.Result), func(row []mysql.FieldValue) error {
			values, numbers = values[:0], numbers[:0]
			for i := range row {
				values = append(values, textOf(&row[i], &numbers))
			}
			return use(values)
		}, nil)
	}
	return nil
}

// textOf spells the numbers that the driver has parsed, at the end of a buffer.
func textOf(field *mysql.FieldValue, numbers *[]byte) []byte {
	start := len(*numbers)
	switch field.Type {
	case mysql.FieldValueTypeNull:
		return nil
	case mysql.FieldValueTypeSigned:
		*numbers = strconv.AppendInt(*numbers, field.AsInt64(), 10)
	case mysql.FieldValueTypeUnsigned:
		*numbers = strconv.AppendUint(*numbers, field.AsUint64(), 10)
	case mysql.FieldValueTypeFloat:
		*numbers = strconv.AppendFloat(*numbers, field.AsFloat64(), 'f', -1, 64)
	default:
		if text := field.AsString(); len(text) > 0 {
			return text
		}
	}
	return (*numbers)[start:]
}

// Literal writes text for the SQL of a kind of server, in a way that no setting there changes.
func Literal(kind, text string) string {
	switch {
	case !strings.ContainsAny(text, "\\\x00"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case Protocol(kind) == MySQL:
		return "_utf8mb4 X'" + hex.EncodeToString([]byte(text)) + "'"
	}
	return "E'" + strings.NewReplacer("'", "''", `\`, `\\`, "\x00", `\000`).Replace(text) + "'"
}
