package source

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/stdlib"
)

// ConnectTo opens one session on a server that is not kept as a source. The allow-list applies. The
// caller calls Disconnect.
func (s *Service) ConnectTo(ctx context.Context, settings Settings, c Credentials) (*Session, error) {
	settings = settings.withDefaults()
	if err := settings.check(c); err != nil {
		return nil, err
	}
	conn, err := s.connect(ctx, settings, c)
	if err != nil {
		return nil, err
	}
	session, err := conn.Session(ctx)
	if err != nil {
		conn.Close()
	}
	return session, err
}

// LimitRow has a query on PostgreSQL end with tooLong at a row of more bytes, before that takes any memory.
func (s *Session) LimitRow(bytes int, tooLong error) error {
	s.tooLong = tooLong
	return s.Explain(s.postgres.Raw(func(driverConn any) error {
		driverConn.(*stdlib.Conn).Conn().PgConn().Frontend().SetMaxBodyLen(bytes)
		return nil
	}))
}

// Leave sends PostgreSQL a statement and hangs up. The server runs it to its end, as long as it has
// nothing to tell the client. The session is of no more use.
func (s *Session) Leave(ctx context.Context, sql string) (err error) {
	gone := s.postgres.Raw(func(driverConn any) error {
		// Any call that awaits an answer would cancel the statement when the connection closes.
		conn := driverConn.(*stdlib.Conn).Conn().PgConn()
		conn.Frontend().Send(&pgproto3.Query{String: sql})
		err = conn.Frontend().Flush()
		_ = conn.Close(ctx) // a failure to say goodbye loses nothing
		return driver.ErrBadConn
	})
	if !errors.Is(gone, driver.ErrBadConn) {
		err = gone
	}
	return s.Explain(err)
}
