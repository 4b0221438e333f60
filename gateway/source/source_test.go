package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/test-network/databases"
)

var (
	sysadmin  = access.Principal{Name: "系统管理员", Role: access.SysAdmin}
	cataloger = access.Principal{Role: access.Cataloger, Agency: "market"}
	outsider  = access.Principal{Role: access.Cataloger, Agency: "civil"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newService(t *testing.T) *Service {
	dir := t.TempDir()
	db := must(store.Open(filepath.Join(dir, "db")))
	t.Cleanup(func() { _ = db.Close() })
	return New(db, must(keys.Options{}.Open(dir)), ownAgency{})
}

type ownAgency struct{}

func (ownAgency) Owner(_ context.Context, p access.Principal, _ string) (string, error) {
	return p.Agency, nil
}

func refused(t *testing.T, err error, want *fault.Definition, field string) {
	t.Helper()
	if !want.Is(err) || fault.From(err).Field != field {
		t.Errorf("got %v, want %s at %q", err, want.Code, field)
	}
}

// listen returns a loopback port on which connections are accepted and never answered.
func listen(t *testing.T) int {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}

func TestOnlyListedAddressesAreDialled(t *testing.T) {
	s, ctx, open, other := newService(t), t.Context(), listen(t), listen(t)
	dial := func(host string, port int) error {
		conn, err := s.Dial(ctx, net.JoinHostPort(host, fmt.Sprint(port)))
		if err == nil {
			return conn.Close()
		}
		return err
	}
	refused(t, dial("127.0.0.1", open), ErrNotAllowed, "host")
	rule := must(s.Allow(ctx, sysadmin, Rule{Network: " 127.0.0.1 ", Port: open}))
	for _, host := range []string{"127.0.0.1", "localhost", "::ffff:127.0.0.1"} {
		if err := dial(host, open); err != nil {
			t.Errorf("%s: %v", host, err)
		}
		refused(t, dial(host, other), ErrNotAllowed, "host")
	}
	if again := must(s.Allow(ctx, sysadmin, Rule{"127.0.0.1/32", open, "前置机"})); again.ID != rule.ID || again.Note != "前置机" {
		t.Errorf("adding a rule again gives %+v", again)
	}
	if err := s.Disallow(ctx, sysadmin, rule.ID); err != nil {
		t.Fatal(err)
	}
	refused(t, dial("127.0.0.1", open), ErrNotAllowed, "host")
	refused(t, s.Disallow(ctx, sysadmin, rule.ID), fault.ErrNotFound, "")
}

func TestRules(t *testing.T) {
	for to, want := range map[string]bool{"10.20.3.4:5432": true, "[::ffff:10.20.3.4]:1": true, "10.21.0.1:5432": false, "[fd00::1]:5432": false} {
		if got := (Rule{Network: "10.20.0.0/16"}).admits(netip.MustParseAddrPort(to)); got != want {
			t.Errorf("%s: admitted is %v", to, got)
		}
	}
	s := newService(t)
	for _, network := range []string{"", "db.example", "0.0.0.0/0", "10.1.2.3/8", "10.1.2.3:5432"} {
		_, err := s.Allow(t.Context(), sysadmin, Rule{Network: network})
		refused(t, err, ErrNetwork, "network")
	}
	_, err := s.Allow(t.Context(), cataloger, Rule{Network: "10.20.0.0/16"})
	refused(t, err, fault.ErrRole, "")
}

func TestEveryFaultInSettingsIsNamed(t *testing.T) {
	_, err := newService(t).Create(t.Context(), cataloger, "",
		Settings{Kind: "oracle", Host: "db:5432/front", Port: 70000, Database: "a\x00b", TLS: "maybe", CA: "x"}, Credentials{})
	var fields []string
	for _, problem := range fault.From(err).Problems() {
		fields = append(fields, problem.Field)
	}
	if got := strings.Join(fields, " "); got != "name database user kind tls host port ca" {
		t.Errorf("got %s", got)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	s, port := newService(t), listen(t)
	must(s.Allow(t.Context(), sysadmin, Rule{Network: "127.0.0.1", Port: port}))
	for _, kind := range Kinds {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		_, err := s.Create(ctx, cataloger, "", Settings{Name: "库", Kind: kind, Host: "127.0.0.1", Port: port, Database: "d"}, Credentials{User: "u"})
		cancel()
		refused(t, err, ErrTimeout, "")
	}
}

func TestTheEnvironmentIsIgnored(t *testing.T) {
	s, server := newService(t), databases.PostgreSQL(t)
	for _, name := range strings.Fields(`PGHOST PGPORT PGSSLMODE PGSSLROOTCERT PGSSLCERT PGSSLNEGOTIATION PGOPTIONS PGTZ
		PGREQUIREAUTH PGCHANNELBINDING PGTARGETSESSIONATTRS PGCONNECT_TIMEOUT PGMINPROTOCOLVERSION`) {
		t.Setenv(name, "nonsense")
	}
	t.Setenv("PGPASSWORD", server.Password)
	must(s.Allow(t.Context(), sysadmin, Rule{Network: server.Host, Port: server.Port}))
	_, err := s.Create(t.Context(), cataloger, "", settingsOf(server), Credentials{User: server.User})
	refused(t, err, ErrSignIn, "password")
	must(s.Create(t.Context(), cataloger, "", settingsOf(server), Credentials{server.User, server.Password}))
}

func settingsOf(server *databases.Server) Settings {
	return Settings{Name: "前置库", Kind: server.Kind, Host: server.Host, Port: server.Port, Database: server.Database, CA: server.CA}
}

func TestOnRealServers(t *testing.T) {
	databases.Each(t, func(t *testing.T, server *databases.Server) {
		s, ctx := newService(t), t.Context()
		settings, credentials := settingsOf(server), Credentials{server.User, server.Password}
		_, err := s.Create(ctx, cataloger, "", settings, credentials)
		refused(t, err, ErrNotAllowed, "host")
		must(s.Allow(ctx, sysadmin, Rule{Network: server.Host, Port: server.Port}))
		source := must(s.Create(ctx, cataloger, "", settings, credentials))
		conn := must(s.Open(ctx, cataloger, source.ID))
		defer conn.Close()

		t.Run("refusals", func(t *testing.T) { testRefusals(t, s, settings, credentials) })
		t.Run("keeping", func(t *testing.T) { testKeeping(t, s, source, credentials) })
		t.Run("schema", func(t *testing.T) { testSchema(t, server, conn) })
		if server.Kind == MySQL {
			file := filepath.Join(t.TempDir(), "rows")
			if err := os.WriteFile(file, []byte("1\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			server.Exec(t, "CREATE TABLE loaded (n int)")
			_, err := conn.DB.ExecContext(ctx, fmt.Sprintf("LOAD DATA LOCAL INFILE '%s' INTO TABLE loaded", file))
			if rows := must(store.Value[int](server.DB.QueryRowContext(ctx, "SELECT count(*) FROM loaded"))); err == nil || rows != 0 {
				t.Errorf("a local file gave %d rows: %v", rows, err)
			}
		}
	})
}

func testRefusals(t *testing.T, s *Service, good Settings, credentials Credentials) {
	for _, c := range []struct {
		want   *fault.Definition
		field  string
		change func(*Settings, *Credentials)
	}{
		{ErrSignIn, "password", func(_ *Settings, c *Credentials) { c.Password += "' x" }},
		{ErrNoDatabase, "database", func(s *Settings, _ *Credentials) { s.Database = "absent?allowAllFiles=true" }},
		{ErrCertificate, "ca", func(s *Settings, _ *Credentials) { s.CA = "" }},
		{ErrCertificate, "ca", func(s *Settings, _ *Credentials) { s.Host = "localhost" }},
		// These two get as far as storing, so they did connect.
		{ErrNameTaken, "name", func(s *Settings, _ *Credentials) { s.CA, s.TLS = "", TLSEncrypt }},
		{ErrNameTaken, "name", func(s *Settings, _ *Credentials) { s.TLS = TLSNone }},
	} {
		settings, given := good, credentials
		c.change(&settings, &given)
		_, err := s.Create(t.Context(), cataloger, "", settings, given)
		refused(t, err, c.want, c.field)
		hidden(t, fmt.Sprint(err), credentials)
	}
}

func hidden(t *testing.T, text string, c Credentials) {
	t.Helper()
	if strings.Contains(text, c.User) || strings.Contains(text, c.Password) {
		t.Errorf("the credentials show in %q", text)
	}
}

func testKeeping(t *testing.T, s *Service, source Source, credentials Credentials) {
	ctx := t.Context()
	list := must(s.List(ctx, cataloger, page.Request{}))
	if list.Total != 1 || list.Items[0].Agency != cataloger.Agency || must(s.List(ctx, outsider, page.Request{})).Total != 0 {
		t.Fatalf("listed: %+v", list)
	}
	hidden(t, string(must(json.Marshal(list)))+string(list.Items[0].sealed), credentials)
	_, err := s.Open(ctx, outsider, source.ID)
	refused(t, err, fault.ErrNotFound, "")
	_, err = s.Open(ctx, access.Principal{Role: access.Approver, Agency: cataloger.Agency}, source.ID)
	refused(t, err, fault.ErrRole, "")

	source.Name = "改名"
	must(s.Update(ctx, cataloger, source.ID, source.Settings, Credentials{}))
	moved, weaker := source.Settings, source.Settings
	moved.Port, weaker.TLS = listen(t), TLSNone
	for _, settings := range []Settings{moved, weaker} {
		_, err = s.Update(ctx, cataloger, source.ID, settings, Credentials{})
		refused(t, err, ErrCredentialsAgain, "password")
	}
	if got := must(s.Get(ctx, cataloger, source.ID)); got.Settings != source.Settings {
		t.Errorf("stored: %+v", got)
	}
	refused(t, s.Delete(ctx, outsider, source.ID), fault.ErrNotFound, "")
	refused(t, cmp.Or(s.Delete(ctx, cataloger, source.ID), s.Delete(ctx, cataloger, source.ID)), fault.ErrNotFound, "")
}

var schemas = map[string]string{
	PostgreSQL: `CREATE DOMAIN credit_code AS char(18) NOT NULL; CREATE TYPE state AS ENUM ('a');
		CREATE TABLE %[1]s (code credit_code, gone int, year smallint, "名 称" varchar(200) NOT NULL, capital numeric(38, 2),
			ratio double precision, founded date, changed timestamp(6) with time zone, scope text, state state, seal bytea,
			PRIMARY KEY (year, code)) PARTITION BY LIST (year);
		CREATE TABLE part PARTITION OF %[1]s DEFAULT; ALTER TABLE %[1]s DROP gone;
		COMMENT ON TABLE %[1]s IS '企业登记'; COMMENT ON COLUMN %[1]s.code IS '信用代码'`,
	MySQL: "CREATE TABLE %s (code char(18) COMMENT '信用代码', year tinyint(1) unsigned, `名 称` varchar(200) NOT NULL, capital decimal(38, 2)," +
		`ratio double, founded date, changed datetime(6), scope longtext, state enum('a'), seal blob,
			PRIMARY KEY (year, code)) COMMENT '企业登记' CHARSET gbk`,
}

func testSchema(t *testing.T, server *databases.Server, conn *Conn) {
	const name = "企业 \"x\"`"
	table := conn.Qualify(name)
	server.Exec(t, fmt.Sprintf(schemas[server.Kind], table))
	server.Exec(t, fmt.Sprintf(`CREATE VIEW codes AS SELECT code FROM %[1]s;
		INSERT INTO %[1]s VALUES ('91310000MA1FL00000', 9, '样例公司', 1.5, NULL, '2020-02-29', NULL, repeat('长', 999), 'a', 'x')`, table))
	tables := must(conn.Tables(t.Context()))
	if len(tables) != 2 || !tables[0].View || tables[0].Comment != "" || tables[1].Name != name || tables[1].Comment != "企业登记" {
		t.Fatalf("tables: %+v", tables)
	}
	var got []string
	for _, c := range tables[1].Columns {
		got = append(got, fmt.Sprint(c.Name, c.Type, c.Required, c.Key))
	}
	want := "code{text 18 0} true true; year{integer 0 0} true true; 名 称{text 200 0} true false; capital{decimal 38 2} false false; " +
		"ratio{double 0 0} false false; founded{date 0 0} false false; changed{date and time 0 0} false false; " +
		"scope{long text 0 0} false false; state{text 0 0} false false; seal{binary 0 0} false false"
	if strings.Join(got, "; ") != want || tables[1].Columns[0].Comment != "信用代码" {
		t.Errorf("columns: %+v", tables[1].Columns)
	}
	values := map[int]string{}
	err := conn.Sample(t.Context(), tables[1], 10, func(column int, value string) { values[column] = value })
	if want := fmt.Sprintf("map[0:91310000MA1FL00000 1:9 2:样例公司 3:1.50 5:2020-02-29 7:%s 8:a]", strings.Repeat("长", 200)); fmt.Sprint(values) != want || err != nil {
		t.Errorf("sampled %v, %v", values, err)
	}
	refused(t, conn.Sample(t.Context(), Table{Name: "absent", Columns: tables[0].Columns}, 1, nil), ErrServer, "")
}
