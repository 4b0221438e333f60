package testnetwork

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() { controlsParts["sandbox"] = controlsSandbox }

// analyst is a consumer at a SQL prompt.
type analyst struct {
	t     *testing.T
	login harness.JSON
	conn  *pgx.Conn
}

func (a *analyst) dial(database, tls string) (*analyst, error) {
	conn, err := pgx.Connect(a.t.Context(), fmt.Sprintf("host=%s port=%d dbname=%s user=%s password=%s sslmode=%s",
		a.login.Text("host"), a.login.Int("port"), database, a.login.Text("user"), a.login.Text("password"), tls))
	if err == nil {
		a.t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	}
	return &analyst{a.t, a.login, conn}, err
}

func (a *analyst) again() (*analyst, error) { return a.dial(a.login.Text("database"), "require") }

// enterSandbox opens a grant's sandbox and signs in to it.
func enterSandbox(t *testing.T, who *harness.User, grant string) *analyst {
	t.Helper()
	who.CLIJSON("sandbox", "open", grant).Want(t, "state=open")
	a, err := (&analyst{t: t, login: who.CLIJSON("sandbox", "password", grant)}).again()
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// run gives the values of a statement's rows, or its error.
func (a *analyst) run(sql string) string {
	results, err := a.conn.PgConn().Exec(a.t.Context(), sql).ReadAll()
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		rows = append(rows, string(bytes.Join(row, []byte(","))))
	}
	return strings.Join(rows, " ")
}

func (a *analyst) want(sql, want string) {
	a.t.Helper()
	if got := a.run(sql); got != want {
		a.t.Fatalf("%s gives %q, want %q", sql, got, want)
	}
}

func (a *analyst) denied(statements ...string) {
	a.t.Helper()
	for _, sql := range statements {
		if got := a.run(sql); !strings.Contains(got, "SQLSTATE 42501") {
			a.t.Errorf("%s gives %q, want a refusal", sql, got)
		}
	}
}

func (a *analyst) awaitCut() {
	a.t.Helper()
	harness.Eventually(a.t, "the session to be ended", func() bool { return a.run("SELECT 1") != "1" })
}

func (a *analyst) awaitShut() {
	a.t.Helper()
	a.awaitCut()
	harness.Eventually(a.t, "the role to be shut", func() bool {
		b, err := a.again()
		if err == nil {
			_ = b.conn.Close(a.t.Context())
		}
		return err != nil
	})
}

func (a *analyst) awaitOpen() (b *analyst) {
	a.t.Helper()
	harness.Eventually(a.t, "the role to be admitted", func() bool {
		var err error
		b, err = a.again()
		return err == nil
	})
	return b
}

// sandboxes is a city with a sandbox server and an entry to grant.
type sandboxes struct {
	*sharedEntry
	db *databases.Server
}

func (s sandboxes) grant(terms harness.Fields, approval harness.Fields) string {
	s.t.Helper()
	return s.decide(s.apply("sandbox", terms), "approve", approval)
}

func (s sandboxes) in(t *testing.T) sandboxes {
	e := *s.sharedEntry
	e.t = t
	return sandboxes{&e, s.db}
}

func controlsSandbox(t *testing.T, c *sharingCity) {
	db, server := databases.Sandbox(t)
	s, who, reviewer := sandboxes{c.publish(t), db}, c.Consumer.Cataloger.In(t), c.Reviewer.In(t)
	s.collect("rows.csv", residents+"003,王五,,310115,10,无\n")

	development := s.grant(harness.Fields{"environment": "development"}, nil)
	who.Refused("sandbox.no_server", "POST /grants/"+development+"/sandbox", nil)
	db.Exec(t, "CREATE DATABASE reports")
	reviewer.Refused("sandbox.public_database", "PUT /sandbox-servers/production", server)
	db.Exec(t, "DROP DATABASE reports")
	reviewer.Run("keeper secret\n", "sandbox", "register", "production", "--host", db.Host, "--port", fmt.Sprint(db.Port), "--user", "keeper",
		"--ca", harness.File(t, "ca.pem", db.CA)).Want(t, 0, "production")
	reviewer.Refused("sandbox.shared_server", "PUT /sandbox-servers/development", server)
	who.Refused("sandbox.no_server", "POST /grants/"+development+"/sandbox", nil)

	t.Run("use", func(t *testing.T) { s.in(t).use() })
	t.Run("expiry", func(t *testing.T) { s.in(t).expiry() })
	harness.Eventually(t, "the sandboxes to be deleted", func() bool { return reviewer.Get("/sandboxes").Int("total") == 0 })
	if left := selected(t, db, "name", "(SELECT datname AS name FROM pg_database UNION SELECT rolname FROM pg_roles) t WHERE name LIKE 'sandbox%'"); left != "" {
		t.Errorf("the server still has %s", left)
	}
	reviewer.CLI("sandbox", "forget", "production")
}

func (s sandboxes) use() {
	t, who := s.t, s.Consumer.Cataloger.In(s.t)
	grant := s.grant(harness.Fields{"filter": []harness.Fields{{"item": "区划", "op": "=", "values": []string{"310104"}}}}, nil)
	a := enterSandbox(t, who, grant)
	const rows = "SELECT id, name, citizen_id, allowance FROM granted.data ORDER BY id"
	a.want(rows, "001,张三,110***********002X,300.50 002,李四,440***********0014,")
	who.Get("/deliveries?grant="+grant).Want(t, "total=1", "items.0.mode=sandbox", "items.0.rows=2")
	who.Refused("grant.other_mode", "POST /grants/"+grant+"/deliveries", harness.Fields{})
	a.want("CREATE TABLE scratch (n int); DROP TABLE scratch; CREATE TABLE totals AS SELECT district AS 区划, count(*) AS 人数, '=1+1' AS note FROM data GROUP BY 1", "")
	a.denied("DELETE FROM granted.data", "DROP TABLE granted.data", "CREATE TABLE granted.mine (n int)", "CREATE SCHEMA mine", "ALTER ROLE CURRENT_USER VALID UNTIL 'infinity'")

	// Another grant's role reaches neither this database nor the server's own, and sees no name from here.
	other := s.grant(nil, harness.Fields{"terms": harness.Fields{"masks": harness.Fields{"身份证号": "none"}}})
	b := enterSandbox(t, who, other)
	b.want("SELECT count(*) FROM pg_class WHERE relname = 'totals'", "0")
	b.want("SELECT citizen_id FROM data WHERE id = '002'", "440524188001010014")
	for _, database := range []string{a.login.Text("database"), "postgres"} {
		if _, err := b.dial(database, "require"); err == nil || !strings.Contains(err.Error(), "42501") {
			t.Errorf("connecting to %s: %v", database, err)
		}
	}
	if plain, err := b.dial(b.login.Text("database"), "disable"); err != nil {
		t.Fatal(err)
	} else {
		plain.awaitCut()
	}

	s.collect("rows.csv", residentsHeader+"\n003,王五,,310104,10,无\n")
	harness.Eventually(t, "the new batch", func() bool { return a.run("SELECT count(*) FROM data") == "3" })
	waiting := s.review(a, grant)

	s.decide(grant, "suspend", nil)
	a.awaitShut()
	who.Get("/grants/"+grant+"/sandbox").Want(t, "state=locked", "failure.code=grant.not_active")
	s.Provider.Approver.In(t).Refused("grant.not_active", "POST /results/"+waiting+"/steps", harness.Fields{"action": "release"})
	s.decide(grant, "resume", nil)
	a = a.awaitOpen()
	a.want("SELECT count(*) FROM totals", "1")
	if cut := fmt.Sprint(who.CLIJSON("sandbox", "sessions", grant).Column("items", "failure.code")); !strings.Contains(cut, "grant.not_active") {
		t.Errorf("the sessions were ended for %s", cut)
	}
	if logged := s.As(access.Auditor, "").In(t).Get("/audit/log?kind=data&refused=true&q=sandbox+session"); logged.Int("total") < 2 {
		t.Errorf("the activity log has %s", logged)
	}

	// What was copied under wider terms does not outlast them.
	b.want("CREATE TABLE kept AS TABLE data", "")
	copied := who.CLIJSON("result", "submit", other, "kept", "--purpose", "留存").Text("id")
	s.Provider.Approver.In(t).CLI("result", "release", copied)
	key, sealed := filepath.Join(t.TempDir(), "agency.key"), filepath.Join(t.TempDir(), "result.age")
	s.Consumer.Approver.In(t).CLI("key", "lodge", strings.TrimSpace(who.CLI("key", "new", "-o", key)))
	who.CLI("result", "download", copied, "-o", sealed)
	harness.Run(t, "decrypt", sealed, "--identity", key).Want(t, 0)
	if plain := sure(os.ReadFile(strings.TrimSuffix(sealed, ".age")))(t); !bytes.Equal(plain, s.Provider.Approver.In(t).Download("GET /results/"+copied+"/file", nil)) {
		t.Errorf("the encrypted result is %q", plain)
	}
	s.decide(other, "restrict", harness.Fields{"terms": harness.Fields{"masks": harness.Fields{"身份证号": "hide"}}})
	b.awaitCut()
	harness.Eventually(t, "the narrower rows", func() bool {
		return who.Get("/grants/"+other+"/sandbox").Text("state") == "open" && who.Get("/results/"+copied).Text("kept") == "false"
	})
	b = b.awaitOpen()
	b.want("SELECT DISTINCT citizen_id, to_regclass('kept') FROM data", "******,")

	// Another person's password ends the first, and lasts no longer than that person's account.
	leaver := s.NewUser(access.Cataloger, s.Consumer.ID).In(t)
	last := enterSandbox(t, leaver, other)
	b.awaitShut()
	s.Admin.In(t).CLI("account", "disable", leaver.Username)
	last.awaitShut()
	who.CLI("sandbox", "delete", other)

	s.erase(t, s.code, "姓名", "王五")
	who.Get("/results/"+waiting).Want(t, "kept=false") // or the erasure would not be done
	a.awaitCut()
	harness.Eventually(t, "the sandbox to be made again", func() bool { return who.Get("/grants/"+grant+"/sandbox").Text("state") == "open" })
	a = a.awaitOpen()
	a.want("SELECT name, to_regclass('totals') FROM data ORDER BY id", "张三, 李四,")
	s.decide(grant, "revoke", nil)
	a.awaitShut()
}

// review takes a result through to its download, and returns another that still waits.
func (s sandboxes) review(a *analyst, grant string) (waiting string) {
	t, who, provider := s.t, s.Consumer.Cataloger.In(s.t), s.Provider.Approver.In(s.t)
	submit := func(table string) string {
		t.Helper()
		return who.CLIJSON("result", "submit", grant, table, "--purpose", "按区划统计人数").Text("id")
	}
	for table, code := range map[string]string{"absent": "sandbox.no_table", `totals"; SELECT '`: "sandbox.no_table", "many": "sandbox.result_size", "long": "sandbox.result_size"} {
		a.want("CREATE OR REPLACE VIEW many AS SELECT generate_series(0, 100000) AS n", "")
		a.want("CREATE OR REPLACE VIEW long AS SELECT repeat(repeat('x', 1024), 65 * 1024) AS t", "")
		who.Refused(code, "POST /grants/"+grant+"/results", harness.Fields{"table": table, "purpose": "统计"})
	}
	result := submit("totals")
	a.want("UPDATE totals SET note = (SELECT string_agg(name, ' ') FROM data)", "")
	who.Refused("sandbox.not_released", "GET /results/"+result+"/file", nil)
	who.Refused("access.role", "GET /results/"+result+"/rows", nil)
	s.Consumer.Approver.In(t).Refused("access.other_agency", "POST /results/"+result+"/steps", harness.Fields{"action": "release"})
	if tasks := fmt.Sprint(provider.Get("/todos?limit=1000").Column("items", "link")); !strings.Contains(tasks, "/results/"+result) {
		t.Errorf("the provider has only the tasks %s", tasks)
	}
	provider.Get("/results/"+result+"/rows").Want(t, "total=1", "columns.1=人数", "items.0.1=2")
	reviewed := provider.Download("GET /results/"+result+"/file", nil)
	digest := provider.CLIJSON("result", "release", result).Want(t, "state=released").Text("file")
	left := who.CLI("result", "download", result, "-o", "-")
	if left != string(reviewed) || harness.Unmarked(t, left) != "\ufeff区划,人数,note\r\n310104,2,'=1+1\r\n" || digest != fmt.Sprintf("sha256:%x", sha256.Sum256(reviewed)) {
		t.Errorf("%q was reviewed as %s, and %q left", reviewed, digest, left)
	}
	provider.Run("", "trace", harness.File(t, "result.csv", left)).Want(t, 0, grant)
	who.CLI("receipt", "get", s.code, "--record", "result/"+result, "-o", filepath.Join(t.TempDir(), "receipt.json"))

	// The node's own check reads the file. One from outside has no digest for it, and says so.
	auditor := s.As(access.Auditor, "").In(t)
	auditor.Run("", "audit", "check").Want(t, 0, "Checked      the files of 1 sandbox results")
	s.Verify().Want(t, 0, "Not checked  the files of 1 sandbox results")
	t.Run("an altered result", func(t *testing.T) {
		(&audited{sharedEntry: s.sharedEntry}).reseal(t, sure(filepath.Glob(filepath.Join(s.Dir, "lake", "blobs", "results", result+"*")))(t)[0], func(plain []byte) { plain[len(plain)/2] ^= 1 })
		auditor.In(t).Run("", "audit", "check").Want(t, 1, "DAMAGED", "result/"+result)
	})

	// The node reads a view with no more rights than its author has.
	a.want("CREATE VIEW reader AS SELECT rolsuper OR rolcreaterole OR rolcreatedb AS mighty FROM pg_roles WHERE rolname = session_user", "")
	refused := submit("work.reader")
	provider.Get("/results/"+refused+"/rows").Want(t, "items.0.0=f")
	provider.CLIJSON("result", "refuse", refused, "--reason", "与用途无关").Want(t, "state=refused", "kept=false")
	who.Refused("sandbox.result_gone", "GET /results/"+refused+"/file", nil)
	return submit("totals")
}

// expiry lets a grant run out, with sessions open, while the node is down.
func (s sandboxes) expiry() {
	t, who := s.t, s.Consumer.Cataloger.In(s.t)
	var a *analyst
	// The node must be down before the end, however slow the machine is.
	for term := 3 * time.Second; ; term *= 2 {
		grant := s.grant(nil, nil)
		a = enterSandbox(t, who, grant)
		end := time.Now().Add(term).Truncate(time.Millisecond)
		_, err := s.Provider.Approver.In(t).Try("POST /grants/"+grant+"/steps", harness.Fields{"action": "restrict", "reason": "缩短期限", "expires_at": end})
		if err != nil {
			s.decide(grant, "revoke", nil)
			continue
		}
		applied := fmt.Sprintf(`SELECT rolvaliduntil = '%[1]s' AND pg_get_functiondef('granted.in_force'::regproc) LIKE '%%%[1]s%%' FROM pg_roles WHERE rolname = current_user`,
			end.UTC().Format(time.RFC3339Nano))
		harness.Eventually(t, "the server to have the new end", func() bool { return a.run(applied) != "f" })
		if s.Stop(); a.run("SELECT count(*) > 0 FROM data") == "t" {
			break
		}
		s.Start()
	}
	defer s.Start()
	a.awaitShut()

	// Even with the warden gone, as after a restart of the server, the table itself refuses.
	s.db.Exec(t, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'catalogchain warden';
		ALTER ROLE `+a.login.Text("user")+` VALID UNTIL 'infinity'`)
	a.awaitOpen().denied("SELECT * FROM granted.data", "COPY granted.data TO STDOUT")
}
