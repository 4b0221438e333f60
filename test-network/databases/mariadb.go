package databases

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/catalogchain/catalogchain/test-network/need"
)

// MariaDB starts a server that lasts as long as the test, and skips the test without one.
func MariaDB(t testing.TB, settings ...string) *Server {
	t.Helper()
	need.Program(t, "mariadb-install-db")
	s, err := StartMariaDB(t.Context(), append([]string{"innodb_flush_log_at_trx_commit=0", "debug_no_sync=1"}, settings...)...)
	return forTest(t, s, err)
}

// StartMariaDB starts a server with settings such as "innodb_buffer_pool_size=1G". The caller stops it.
func StartMariaDB(ctx context.Context, settings ...string) (*Server, error) {
	return start("mysql", func(s *Server) error {
		s.stop = os.Kill
		args := []string{"--no-defaults", "--datadir=" + s.path("data"), "--innodb_log_file_size=16M", "--skip-name-resolve"}
		for _, setting := range settings {
			args = append(args, "--"+setting)
		}
		if err := s.run(ctx, "mariadb-install-db", append(args, "--skip-test-db")...); err != nil {
			return err
		}
		if err := s.write("init.sql", fmt.Sprintf("CREATE DATABASE %s;\nGRANT ALL ON *.* TO %s IDENTIFIED BY '%s' WITH GRANT OPTION;\n",
			s.Database, s.User, s.Password)); err != nil {
			return err
		}
		config := mysql.NewConfig()
		config.Addr, config.DBName, config.User, config.Passwd = s.Address(), s.Database, s.User, s.Password
		config.MultiStatements, config.Logger = true, &mysql.NopLogger{}
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return err
		}
		s.DB = sql.OpenDB(connector)
		return s.serve(ctx, locate("mariadbd", "/usr/sbin"), append(args,
			"--bind-address="+s.Host, fmt.Sprint("--port=", s.Port), "--socket="+s.path("socket"), "--init-file="+s.path("init.sql"),
			"--character-set-server=utf8mb4", "--ssl-cert="+s.path("cert.pem"), "--ssl-key="+s.path("key.pem"))...)
	})
}
