package databases

import (
	"context"
	"database/sql"
	"fmt"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver

	"github.com/catalogchain/catalogchain/test-network/need"
)

const postgresFolders = "/usr/lib/postgresql/*/bin"

// PostgreSQL starts a server that lasts as long as the test, and skips the test without one.
func PostgreSQL(t testing.TB, settings ...string) *Server {
	t.Helper()
	need.Program(t, locate("initdb", postgresFolders))
	s, err := StartPostgreSQL(t.Context(), append([]string{"fsync=off"}, settings...)...)
	return forTest(t, s, err)
}

// StartPostgreSQL starts a server with settings such as "work_mem=64MB". The caller stops it.
func StartPostgreSQL(ctx context.Context, settings ...string) (*Server, error) {
	return start("postgresql", func(s *Server) (err error) {
		s.Database, s.stop = "postgres", syscall.SIGQUIT
		if err := s.write("password", s.Password); err != nil {
			return err
		}
		// In the plain C locale, extensions such as pg_trgm do not take Chinese characters for letters.
		if err := s.run(ctx, locate("initdb", postgresFolders), "--pgdata=data", "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8",
			"--auth=scram-sha-256", "--username="+s.User, "--pwfile=password"); err != nil {
			return err
		}
		s.URL = fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", s.User, s.Password, s.Address(), s.Database)
		if s.DB, err = sql.Open("pgx", s.URL); err != nil {
			return err
		}
		args := []string{"-D", "data", "-h", s.Host, "-p", fmt.Sprint(s.Port), "--unix_socket_directories=",
			"--ssl=on", "--ssl_cert_file=" + s.path("cert.pem"), "--ssl_key_file=" + s.path("key.pem")}
		for _, setting := range settings {
			args = append(args, "--"+setting)
		}
		return s.serve(ctx, locate("postgres", postgresFolders), args...)
	})
}
