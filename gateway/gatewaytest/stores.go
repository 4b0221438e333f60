package gatewaytest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/s3"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// newStores are in the node's folder, unless CATALOGCHAIN_TEST_DATABASE names a PostgreSQL server,
// or CATALOGCHAIN_TEST_LAKE a bucket as http://KEY:SECRET@HOST/BUCKET.
func newStores(t testing.TB) (stores gateway.Stores) {
	t.Helper()
	if server := os.Getenv("CATALOGCHAIN_TEST_DATABASE"); server != "" {
		stores.Database = NewDatabase(t, server)
	}
	if address, err := url.Parse(os.Getenv("CATALOGCHAIN_TEST_LAKE")); err != nil {
		t.Fatal(err)
	} else if user := address.User; user != nil {
		secret, _ := user.Password()
		address.User = nil
		stores.Lake = s3.Config{URL: address.JoinPath(rand.Text()).String(), AccessKey: user.Username(), SecretKey: secret}
	}
	return stores
}

// NewDatabase makes a database that lasts as long as the test, on the PostgreSQL server at an
// address, and returns its own address.
func NewDatabase(t testing.TB, server string) string {
	t.Helper()
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	run := func(statement string) {
		db, err := sql.Open("pgx", server)
		if err == nil {
			_, err = db.ExecContext(context.WithoutCancel(t.Context()), statement) //nolint:gosec // it names only a database of our own making
			_ = db.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	address.Path = "test_" + strings.ToLower(rand.Text())
	run("CREATE DATABASE " + address.Path)
	t.Cleanup(func() { run("DROP DATABASE " + address.Path + " WITH (FORCE)") })
	return address.String()
}

// NeedSQLite skips a test whose own SQL suits only SQLite, or which handles the logs' journals as files.
func (n *Node) NeedSQLite() {
	if store.IsPostgreSQL(n.DB) {
		n.t.Skip("needs SQLite")
	}
}
