package probe_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/probe"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/need"
)

const citizenID = "11010519491231002X" // the example in GB 11643

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a node with an agency whose database has a table of people.
type site struct {
	*gatewaytest.Node
	t      *testing.T
	db     *databases.Server
	agency gatewaytest.Agency
	id     string
	rule   string
}

func start(t *testing.T, db *databases.Server) *site {
	s := &site{Node: gatewaytest.Start(t), t: t, db: db}
	s.agency = s.Agency("民政局")
	s.create("people", "老年人名册", "id bigint PRIMARY KEY", "c1 varchar(18)", "xm varchar(50) NOT NULL", "amount decimal(10,2)", "jhpt_delete int")
	db.Exec(t, "INSERT INTO people VALUES (1, '"+citizenID+"', '某甲', 1.5, 0)")
	s.rule = must(s.Sources.Allow(t.Context(), gatewaytest.SysAdmin, source.Rule{Network: db.Host, Port: db.Port})).ID
	s.id = must(s.Probes.Add(t.Context(), s.agency.Cataloger, probe.Setup{
		Settings:    source.Settings{Name: "前置库", Kind: db.Kind, Host: db.Host, Port: db.Port, Database: db.Database, CA: db.CA},
		Credentials: source.Credentials{User: db.User, Password: db.Password},
	})).ID
	return s
}

func (s *site) create(table, comment string, columns ...string) {
	statement := "CREATE TABLE %[1]s (%[2]s); COMMENT ON TABLE %[1]s IS '%[3]s'"
	if s.db.Kind == source.MySQL {
		statement = "CREATE TABLE %s (%s) ENGINE MEMORY COMMENT '%s'"
	}
	s.db.Exec(s.t, fmt.Sprintf(statement, table, strings.Join(columns, ", "), comment))
}

func (s *site) draft(want string, r probe.Request) probe.Report {
	s.t.Helper()
	report := must(s.Probes.Draft(s.t.Context(), s.agency.Cataloger, s.id, r))
	if got := fmt.Sprint(report.Created, report.Updated, report.Unchanged, report.Rejected); got != want {
		s.t.Fatalf("created, updated, unchanged and rejected are %s, want %s; the first: %+v", got, want, report.Entries[0])
	}
	return report
}

func (s *site) entry(code string) catalog.Entry {
	return must(s.Catalog.Get(s.t.Context(), s.agency.Cataloger, code))
}

func (s *site) wantState(table, want string) {
	s.t.Helper()
	if got := must(s.Probes.Tables(s.t.Context(), s.agency.Approver, s.id, probe.Filter{Text: table})).Items[0]; got.State != want {
		s.t.Fatalf("%s is %+v, want %s", table, got, want)
	}
}

func (s *site) notices() (kinds string) {
	for _, n := range must(s.Inbox.List(s.t.Context(), s.agency.Cataloger, inbox.Filter{})).Items {
		kinds += n.Kind + " "
	}
	return kinds
}

func (s *site) days(n int) {
	s.Must(s.Probes.CheckDue(s.t.Context(), time.Now().AddDate(0, 0, n)))
}

func (s *site) publishPeople() (code string) {
	drafted := s.entry(s.draft("1 0 0 0", probe.Request{Defaults: probe.Defaults{Grade: rules.GradeGeneral1}}).Entries[0].Code)
	drafted.Content.Items[2].Name = "老人姓名"
	must(s.Catalog.Save(s.t.Context(), s.agency.Cataloger, catalog.Draft{
		Code: drafted.Code, Revision: drafted.Revision, Content: gatewaytest.Content(drafted.Name, drafted.Content.Items...),
	}))
	s.Review(s.agency, drafted.Code, rules.Submit)
	return drafted.Code
}

func TestDraftingTwoHundredTables(t *testing.T) {
	t.Parallel()
	databases.Each(t, func(t *testing.T, db *databases.Server) {
		s, ctx := start(t, db), t.Context()
		for i := range 199 {
			s.create(fmt.Sprintf("t%03d", i), fmt.Sprint("台账", i/2), "id int", fmt.Sprintf("c%d date", i%3))
		}
		db.Exec(t, "CREATE VIEW a_view AS SELECT id FROM people")
		imported := must(s.Catalog.Save(ctx, s.agency.Cataloger, catalog.Draft{Content: &ledgerpb.Content{Name: "台账0", Abstract: "导入的说明"}}))

		s.draft("199 1 0 0", probe.Request{DryRun: true})
		s.wantState("people", probe.Unlinked)
		report := s.draft("199 1 0 0", probe.Request{})
		people := s.entry(report.Entries[0].Code)
		var items []string
		for _, item := range people.Content.Items {
			items = append(items, fmt.Sprint(item.Field, " ", item.Type, item.Length, item.Scale, item.Key, item.Required, " ", item.Personal))
		}
		want := "id integer0 0 true true ; c1 string18 0 false false sensitive; xm string50 0 false true personal; amount number10 2 false false "
		if got := strings.Join(items, "; "); got != want || people.Name != "老年人名册" || people.Grade != rules.GradeGeneral4 {
			t.Errorf("%s, graded %s, has %s", people.Name, people.Grade, got)
		}
		if got := s.entry(imported.Code); got.Items != 2 || got.Abstract != "导入的说明" || report.Entries[2].Name != "台账0（t001）" {
			t.Errorf("the imported entry is %+v, and its namesake %+v", got.Summary, report.Entries[2])
		}

		height := s.Index.Head().Height
		s.draft("0 0 200 0", probe.Request{})
		_, err := s.DB.ExecContext(ctx, "UPDATE probed_tables SET entry = NULL") // as a crash before the links would leave it
		s.Must(err)
		s.draft("0 0 200 0", probe.Request{})
		if got := must(s.Probes.Get(ctx, s.agency.Cataloger, s.id)); got.Tables != 201 || got.Linked != 200 || s.Index.Head().Height != height {
			t.Errorf("after repeats: %+v, %d more blocks", got, s.Index.Head().Height-height)
		}
		s.draft("1 0 0 0", probe.Request{Tables: []string{"a_view"}})
		if _, err := s.Probes.Draft(ctx, s.agency.Cataloger, s.id, probe.Request{Tables: []string{"absent"}}); !fault.ErrNotFound.Is(err) {
			t.Errorf("an unknown table: %v", err)
		}
		s.Stop()
		nowhere(t, s.Dir, citizenID, "某甲", db.Password, db.User)
	})
}

func nowhere(t *testing.T, dir string, secrets ...string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, secret := range secrets {
			if bytes.Contains(data, []byte(secret)) {
				t.Errorf("%s holds %s", path, secret)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestDriftIsRaisedOnceAndMended(t *testing.T) {
	t.Parallel()
	databases.Each(t, func(t *testing.T, db *databases.Server) {
		s := start(t, db)
		code := s.publishPeople()
		if v := s.entry(code).Verification; v.Resource != rules.Passed {
			t.Fatalf("published with %+v", v)
		}
		db.Exec(t, "ALTER TABLE people DROP amount; ALTER TABLE people ADD sjhm varchar(11)")
		s.days(0)
		s.wantState("people", probe.Matches) // not due yet
		s.days(1)
		s.days(2)
		s.wantState("people", probe.Drifted)
		v := s.entry(code).Verification
		if v.Resource != rules.Failed || len(v.Findings) != 2 || v.Findings[1].Field != "sjhm" || s.notices() != "entry.unverified " {
			t.Fatalf("verification %+v, notices %s", v, s.notices())
		}

		s.draft("0 1 0 0", probe.Request{})
		s.wantState("people", probe.Revised)
		if items := s.entry(code).Proposed.Content.Items; len(items) != 4 || items[2].Name != "老人姓名" || items[3].Personal == "" {
			t.Fatalf("revised to %v", items)
		}
		s.Review(s.agency, code, rules.RequestOffline)
		s.Review(s.agency, code, rules.Submit)
		s.wantState("people", probe.Matches)

		db.Exec(t, "DROP TABLE people")
		if v := must(s.Catalog.Verify(t.Context(), gatewaytest.Auditor, code)); !probe.ErrTableGone.Is(v.Findings.Err()) {
			t.Errorf("a verification does not look at the source: %+v", v)
		}
		s.wantState("people", probe.Gone)
	})
}

func TestOutagesLinksAndMergers(t *testing.T) {
	t.Parallel()
	s, ctx := start(t, databases.PostgreSQL(t)), t.Context()
	code, other := s.publishPeople(), s.Agency("卫健委")
	s.create("copy", "", "id bigint")
	s.db.Exec(t, "CREATE TABLE empty (); CREATE VIEW broken AS SELECT 1 / (id - 1) AS lxdh FROM people")
	if report := s.draft("1 0 0 0", probe.Request{Tables: []string{"broken"}}); !report.Entries[0].Unsampled || len(report.Entries[0].Suggestions) != 1 {
		t.Errorf("a view that cannot be read: %+v", report.Entries[0])
	}
	link := func(table, code string) error {
		_, err := s.Probes.Link(ctx, s.agency.Cataloger, s.id, probe.Link{Table: table, Code: code})
		return err
	}
	foreign := s.Publish(other, gatewaytest.Content("别家的", &ledgerpb.Item{Name: "id"}))
	if !probe.ErrLinked.Is(link("copy", code)) || !probe.ErrNotLinkable.Is(link("copy", foreign)) || !fault.ErrNotFound.Is(link("absent", "")) {
		t.Error("a wrong link is accepted")
	}
	if _, err := s.Probes.Draft(ctx, other.Cataloger, s.id, probe.Request{}); !fault.ErrNotFound.Is(err) {
		t.Errorf("another agency drafts: %v", err)
	}

	s.Must(s.Sources.Disallow(ctx, gatewaytest.SysAdmin, s.rule))
	s.days(1)
	s.days(2)
	failure := must(s.Probes.Get(ctx, s.agency.Cataloger, s.id)).Failure
	if v := must(s.Catalog.Verify(ctx, s.agency.Cataloger, code)); !source.ErrNotAllowed.Is(failure) || v.Resource != rules.NotChecked || s.notices() != "probe.unread " {
		t.Errorf("cut off: %v, %+v, notices %s", failure, v, s.notices())
	}
	s.Must(link("people", ""))
	s.Must(link("copy", code))
	s.wantState("copy", probe.Drifted)

	must(s.Catalog.Merge(ctx, gatewaytest.SysAdmin, s.agency.ID, other.ID))
	if must(s.Probes.List(ctx, other.Cataloger, page.Request{})).Total != 1 {
		t.Error("the source did not follow the merger")
	}
}

func TestDraftingFromAFile(t *testing.T) {
	t.Parallel()
	n := gatewaytest.Start(t)
	agency := n.Agency("民政局")
	draft := func(r probe.Sample, name, text string) (probe.Report, error) {
		return n.Probes.DraftFile(t.Context(), agency.Cataloger, r, name, strings.NewReader(text))
	}
	const file = "序号,证号,金额\n1," + citizenID + ",3.5\n"
	first := must(draft(probe.Sample{}, "补贴名单.csv", file)).Entries[0]
	if first.Name != "补贴名单" || first.Grade != rules.GradeGeneral4 || first.Suggestions[0].Evidence != "values" {
		t.Errorf("drafted %+v", first)
	}
	if again := must(draft(probe.Sample{}, "补贴名单.csv", file)); again.Unchanged != 1 {
		t.Errorf("again: %+v", again)
	}
	const other = "序号,街道\n1,南京东路\n"
	if _, err := draft(probe.Sample{}, "补贴名单.csv", other); !probe.ErrNameTaken.Is(err) {
		t.Errorf("other columns under the same name: %v", err)
	}
	if revised := must(draft(probe.Sample{Code: first.Code}, "新.csv", other)); revised.Updated != 1 || revised.Entries[0].Items != 2 {
		t.Errorf("by code: %+v", revised)
	}
	if _, err := draft(probe.Sample{}, "大.csv", strings.Repeat("x", probe.MaxSampleMB<<20+1)); !probe.ErrSampleSize.Is(err) {
		t.Errorf("too large: %v", err)
	}
	t.Run("corpus", func(t *testing.T) {
		for name, want := range map[string]int{"divisions_streets.csv": 5, "province_panel_utf8bom.csv": 23} {
			got := must(draft(probe.Sample{}, name, string(must(os.ReadFile(need.Corpus(t, "tables", name)))))).Entries[0]
			if got.Items != want || got.Suggestions != nil {
				t.Errorf("%s: %+v", name, got)
			}
		}
	})
	n.Stop()
	nowhere(t, n.Dir, citizenID)
}
