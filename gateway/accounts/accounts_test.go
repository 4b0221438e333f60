package accounts

import (
	"context"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const password = "Correct-horse-9"

// agencies maps the names of the active agencies to their ids.
type agencies map[string]string

func (a agencies) Active(_ context.Context, idOrName string) (string, error) {
	for name, id := range a {
		if idOrName == name || idOrName == id {
			return id, nil
		}
	}
	return "", fault.ErrNotFound.New("agency", idOrName)
}

// fixture is a node with its first administrator, and a clock that the test moves.
type fixture struct {
	*Service
	t        *testing.T
	ctx      context.Context
	clock    time.Time
	agencies agencies
	admin    access.Principal
}

// The usual rules.
const (
	maxFailures = 5
	lockTime    = 30 * time.Minute
	sessionIdle = 30 * time.Minute
	sessionLife = 12 * time.Hour
)

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := emptyNode(t)
	f.Basic = true
	f.admin = must(f.Accept(f.ctx, Acceptance{Secret: must(f.Setup(f.ctx))[0].Secret, Password: password, Username: "admin", Name: "系统管理员"})).Principal()
	return f
}

func emptyNode(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	db := must(store.Open(filepath.Join(t.TempDir(), "catalogchain.db")))
	t.Cleanup(func() { _ = db.Close() })
	f := &fixture{t: t, ctx: t.Context(), clock: time.Now(), agencies: agencies{"市场监管局": "310001", "民政局": "310002"}}
	f.Service = New(db, f.agencies)
	f.PublicURL, f.now = "https://catalog.test", func() time.Time { return f.clock }
	f.Keys, f.hasher.memory = must(keys.Options{}.Open(t.TempDir())), 8 // KiB; these tests hash hundreds of times
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func (f *fixture) want(want *fault.Definition, err error) {
	f.t.Helper()
	if (want == nil && err != nil) || (want != nil && !want.Is(err)) {
		f.t.Errorf("got %v, want %v", err, want)
	}
}

func (f *fixture) member(username string, role access.Role, agency string) access.Principal {
	invitation := must(f.Create(f.ctx, f.admin, Profile{username, username, role, agency}))
	return must(f.Accept(f.ctx, Acceptance{Secret: invitation.Secret, Password: password})).Principal()
}

func (f *fixture) token(p access.Principal) string {
	return must(f.CreateToken(f.ctx, p, TokenRequest{})).Secret
}

func (f *fixture) signIn(username, password string) error {
	return errorOf(f.StartSession(f.from("192.0.2.1"), SignIn{Username: username, Password: password}))
}

func (f *fixture) from(address string) context.Context {
	return access.WithAddress(f.ctx, netip.MustParseAddr(address))
}

func fields(err error) (names []string) {
	for _, problem := range fault.From(err).Problems() {
		names = append(names, problem.Field)
	}
	return names
}

func TestCreateNamesEveryProblem(t *testing.T) {
	f := newFixture(t)
	for in, want := range map[Profile][]string{
		{}: {"username", "name", "role"},
		{"a b", "x\x1b[2J", access.Cataloger, ""}:        {"username", "name", "agency"},
		{"clerk", "经办人", access.Cataloger, "无此局"}:        {"agency"},
		{"clerk", "审计员", access.Auditor, "民政局"}:          {"agency"},
		{"clerk", strings.Repeat("名", 65), "worker", ""}: {"name", "role"},
		{" ＡＤＭＩＮ ", "另一人", access.Auditor, ""}:           {"username"},
	} {
		if _, err := f.Create(f.ctx, f.admin, in); !slices.Equal(fields(err), want) {
			t.Errorf("%v: %v, want problems at %v", in, err, want)
		}
	}
	if all := must(f.List(f.ctx, f.admin, Filter{})); all.Total != 1 {
		t.Errorf("%d accounts after refusals", all.Total)
	}
}

func TestEachRoleDoesOnlyItsPart(t *testing.T) {
	f := newFixture(t)
	f.member("clerk", access.Cataloger, "民政局")
	for _, role := range access.Roles {
		p := access.Principal{Account: "other", Role: role}
		for name, try := range map[string]struct {
			err     error
			allowed []access.Role
		}{
			"list":    {errorOf(f.List(f.ctx, p, Filter{})), overseers},
			"get":     {errorOf(f.Get(f.ctx, p, "clerk")), overseers},
			"probe":   {errorOf(f.Get(f.ctx, p, "nobody")), overseers},
			"events":  {errorOf(f.Events(f.ctx, p, "clerk", page.Request{})), overseers},
			"disable": {errorOf(f.Disable(f.ctx, p, "clerk")), overseers[:2]},
			"enable":  {errorOf(f.Enable(f.ctx, p, "clerk")), overseers[:2]},
			"create":  {errorOf(f.Create(f.ctx, p, Profile{})), overseers[:1]},
			"update":  {errorOf(f.Update(f.ctx, p, "clerk", Profile{})), overseers[:1]},
			"approve": {f.Approve(f.ctx, p, Approvals{}), overseers[1:2]},
			"tokens":  {errorOf(f.Tokens(f.ctx, p, "clerk", page.Request{})), overseers},
			"revoke":  {f.RevokeToken(f.ctx, p, "clerk", "id"), overseers[:2]},
			"reset":   {errorOf(f.Reset(f.ctx, p, "clerk")), overseers[:1]},
			"import":  {errorOf(f.Import(f.ctx, p, strings.NewReader(""), true)), overseers[:1]},
		} {
			if fault.ErrRole.Is(try.err) == slices.Contains(try.allowed, role) {
				t.Errorf("%s by %s: %v", name, role, try.err)
			}
		}
	}
}

func TestRenamingKeepsTheAccountAndItsHistory(t *testing.T) {
	f := newFixture(t)
	clerk := f.member("clerk", access.Cataloger, "民政局")
	token := f.token(clerk)
	must(f.Authenticate(f.ctx, token))
	must(f.Update(f.ctx, f.admin, "Clerk", Profile{Username: "head_1", Name: "局长", Role: access.Approver}))

	want := access.Principal{Account: clerk.Account, Name: "局长", Role: access.Approver, Agency: "310002"}
	if got := must(f.Authenticate(f.ctx, token)); got != want {
		t.Errorf("got %v", got)
	}
	f.want(nil, f.signIn("head_1", password))
	f.want(errTaken, errorOf(f.Update(f.ctx, f.admin, clerk.Account, Profile{Username: "admin"})))
	if names := must(f.Names(f.ctx, clerk.Account, "unknown", clerk.Account)); len(names) != 1 || names[clerk.Account] != "局长" {
		t.Errorf("names: %v", names)
	}
	if heads := must(f.Members(f.ctx, "310002", access.Approver)); len(heads) != 1 {
		t.Errorf("members: %v", heads)
	}
	for text, want := range map[string]int{"局": 1, "_": 1, "%": 0, "AD": 2} {
		if got := must(f.List(f.ctx, f.admin, Filter{Text: text})).Total; got != want {
			t.Errorf("%q finds %d", text, got)
		}
	}
	if got := must(f.List(f.ctx, f.admin, Filter{Agency: "民政局", Role: access.Approver})).Total; got != 1 {
		t.Errorf("the agency's name finds %d", got)
	}
	f.want(fault.ErrChoice, errorOf(f.List(f.ctx, f.admin, Filter{Role: "head"})))
	change := must(f.Events(f.ctx, want, "head_1", page.Request{})).Items[1]
	if change.Actor != "系统管理员" || change.Detail != "clerk → head_1; clerk → 局长; cataloger → approver" {
		t.Errorf("event: %v", change)
	}
}

func TestOneAdministratorAlwaysRemains(t *testing.T) {
	f := newFixture(t)
	must(f.Create(f.ctx, f.admin, Profile{"invited", "未激活", access.SysAdmin, ""}))
	f.want(errLastAdministrator, errorOf(f.Disable(f.ctx, f.admin, "admin")))
	f.want(errLastAdministrator, errorOf(f.Reset(f.ctx, f.admin, "admin")))
	f.want(errOwnRole, errorOf(f.Update(f.ctx, f.admin, "admin", Profile{Role: access.Reviewer})))
	f.want(nil, f.signIn("admin", password))

	second := f.member("second", access.SysAdmin, "")
	results := make(chan error)
	go func() { results <- errorOf(f.Disable(f.ctx, f.admin, "second")) }()
	go func() { results <- errorOf(f.Disable(f.ctx, second, "admin")) }()
	if a, b := <-results, <-results; errLastAdministrator.Is(a) == errLastAdministrator.Is(b) {
		t.Errorf("each disabled the other: %v, %v", a, b)
	}
}

func TestAClosedAgencyStopsItsAccounts(t *testing.T) {
	f := newFixture(t)
	token := f.token(f.member("clerk", access.Cataloger, "民政局"))
	must(f.Authenticate(f.ctx, token))
	delete(f.agencies, "民政局")
	f.want(errAgencyClosed, errorOf(f.Authenticate(f.ctx, token)))
	f.want(errAgencyClosed, f.signIn("clerk", password))
	f.want(nil, errorOf(f.Update(f.ctx, f.admin, "clerk", Profile{Name: "改名"})))

	must(f.Update(f.ctx, f.admin, "clerk", Profile{Agency: "市场监管局"}))
	if p := must(f.Authenticate(f.ctx, token)); p.Agency != "310001" {
		t.Errorf("moved to %q", p.Agency)
	}
}
