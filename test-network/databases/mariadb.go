package databases

import (
	"database/sql"
	"fmt"
	"os"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/catalogchain/catalogchain/test-network/need"
)

// mysqld, if set, is the path of MySQL's own server, which then runs in MariaDB's place.
var mysqld = os.Getenv("CATALOGCHAIN_MYSQLD")

// MariaDB starts a server with settings such as "innodb_buffer_pool_size=1G". It lasts as long as
// the test, which is skipped without one.
func MariaDB(t testing.TB, settings ...string) *Server {
	t.Helper()
	server, install := locate("mariadbd", "/usr/sbin"), []string{"mariadb-install-db", "--skip-test-db"}
	args := []string{"--no-defaults", "--skip-name-resolve", "--innodb_flush_log_at_trx_commit=0"}
	if mysqld == "" {
		args = append(args, "--innodb_log_file_size=16M", "--debug_no_sync=1")
	} else {
		server, install = mysqld, []string{mysqld, "--initialize-insecure"}
		args = append(args, "--loose-mysqlx=0", "--sync_binlog=0")
	}
	need.Program(t, install[0])
	for _, setting := range settings {
		args = append(args, "--"+setting)
	}
	ctx := t.Context()
	s, err := start("mysql", func(s *Server) error {
		s.stop, args = os.Kill, append(args, "--datadir="+s.path("data"))
		if err := s.run(ctx, install[0], append(args, install[1])...); err != nil {
			return err
		}
		if err := s.write("init.sql", fmt.Sprintf("CREATE DATABASE %s;\nCREATE USER %s IDENTIFIED BY '%s';\nGRANT ALL ON *.* TO %[2]s WITH GRANT OPTION;\n",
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
		return s.serve(ctx, server, append(args,
			"--bind-address="+s.Host, fmt.Sprint("--port=", s.Port), "--socket="+s.path("socket"), "--init-file="+s.path("init.sql"),
			"--character-set-server=utf8mb4", "--ssl-cert="+s.path("cert.pem"), "--ssl-key="+s.path("key.pem"))...)
	})
	return forTest(t, s, err)
}
