package accounts

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func TestPasswordRules(t *testing.T) {
	for password, want := range map[string]*fault.Definition{
		"Correct-horse-9":            nil,
		"four plain small words":     nil,
		"目录链平台的口令Ab":                 nil,
		"Sh0rt-one":                  errWeakPassword,
		"onlyletters123":             errWeakPassword,
		"abababababababababab":       errGuessablePassword,
		"Operator@2027":              errGuessablePassword,
		strings.Repeat("Ab1-xy", 22): fault.ErrTooLong,
	} {
		if got := checkPassword("operator", password, 10); (got == nil) != (want == nil) || (got != nil && got.Code != want.Code) {
			t.Errorf("%q: %v", password, got)
		}
	}
}

func TestHashingIsStrongAndGivesItsMemoryBack(t *testing.T) {
	h := newHasher()
	var stored string
	if err := h.inTurn(t.Context(), func() error { stored = h.newHash(password); return nil }); err != nil ||
		!strings.HasPrefix(stored, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatal(stored, err)
	}
	h.quiet.Stop()
	h.sweep()
	var heap runtime.MemStats
	if runtime.ReadMemStats(&heap); heap.HeapSys-heap.HeapReleased >= argonMemory<<10 {
		t.Errorf("the heap still holds %d bytes", heap.HeapSys-heap.HeapReleased)
	}
}

func TestFailuresLockKnownAndUnknownNamesAlike(t *testing.T) {
	f := newFixture(t)
	for _, username := range []string{"admin", "nobody"} {
		results := make(chan error)
		for range 3 * maxFailures {
			go func() { results <- f.signIn(username, "Wrong-horse-9") }()
		}
		checked := 0
		for range 3 * maxFailures {
			if err := <-results; !ErrLocked.Is(err) {
				f.want(errWrongPassword, err)
				checked++
			}
		}
		if checked != maxFailures {
			t.Errorf("%s: %d passwords were checked", username, checked)
		}
	}
	f.want(ErrLocked, f.signIn("ADMIN", password))
	if c := must(f.Census(f.ctx, f.admin)); c.States[Locked] != 1 || c.States[Active] != c.Total-1 || c.Roles[f.admin.Role] != 1 {
		t.Errorf("the census: %+v", c)
	}
	if state := must(f.Get(f.ctx, f.admin, "admin")).State; state != Locked {
		t.Error(state)
	}
	must(f.Enable(f.ctx, f.admin, "admin"))
	f.want(nil, f.signIn("ａｄｍｉｎ", "Ｃorrect-horse-９"))
	f.clock = f.clock.Add(lockTime)
	f.want(errWrongPassword, f.signIn("nobody", password))
}

func TestAnAddressIsLimitedAcrossNames(t *testing.T) {
	f := newFixture(t)
	f.member("audit", access.Auditor, "")
	must(f.db.Exec("INSERT INTO sign_in_attempts (subject, attempts, allowed, expires_at) VALUES ($1, $2, $3, $4)",
		"address:"+network("2001:db8::1"), MaxFailuresByAddress-1, MaxFailuresByAddress, f.clock.Add(lockTime).UnixMilli()))
	for i, try := range []struct {
		username string
		want     *fault.Definition
	}{{"admin", nil}, {"nobody", errWrongPassword}, {"audit", ErrLocked}, {"admin", nil}} {
		f.want(try.want, errorOf(f.StartSession(f.from(fmt.Sprint("2001:db8::", i)), SignIn{Username: try.username, Password: password})))
	}
	f.want(nil, f.signIn("audit", password))
}

func TestSessionsEnd(t *testing.T) {
	f := newFixture(t)
	start := func() string {
		return must(f.StartSession(f.ctx, SignIn{Username: "admin", Password: password})).Secret
	}
	idle, busy, ended := start(), start(), start()
	f.want(ErrSignedOut, errorOf(f.Authenticate(f.ctx, busy)))
	must(f.Session(f.ctx, ended))
	f.want(nil, f.EndSession(f.ctx, ended))
	f.want(ErrSignedOut, errorOf(f.Session(f.ctx, ended)))

	const step = sessionIdle - time.Minute
	for range sessionLife / step {
		f.clock = f.clock.Add(step)
		f.want(nil, errorOf(f.Session(f.ctx, busy)))
	}
	f.want(ErrSignedOut, errorOf(f.Session(f.ctx, idle)))
	f.clock = f.clock.Add(step)
	f.want(ErrSignedOut, errorOf(f.Session(f.ctx, busy)))
}

func TestChangingAPasswordEndsSessionsButNotTokens(t *testing.T) {
	f := newFixture(t)
	token, cookie := f.token(f.admin), must(f.StartSession(f.ctx, SignIn{Username: "admin", Password: password})).Secret
	f.want(errCurrentPassword, f.ChangePassword(f.ctx, f.admin, PasswordChange{Confirmation{Current: "wrong"}, "Another-horse-9"}))
	must(f.Session(f.ctx, cookie))
	f.want(nil, f.ChangePassword(f.ctx, f.admin, PasswordChange{Confirmation{Current: password}, "Another-horse-9"}))
	f.want(ErrSignedOut, errorOf(f.Session(f.ctx, cookie)))
	f.want(nil, errorOf(f.Authenticate(f.ctx, token)))
	f.want(errWrongPassword, f.signIn("admin", password))
	f.want(nil, f.signIn("admin", "Another-horse-9"))
}

func TestTokensEnd(t *testing.T) {
	f := newFixture(t)
	p := f.member("audit", access.Auditor, "")
	short := must(f.SignInForToken(f.ctx, SignIn{Username: "audit", Password: password}, TokenRequest{Days: 1}))
	revoked, kept := must(f.CreateToken(f.ctx, p, TokenRequest{Label: "报表"})), f.token(p)
	f.want(errTokenDays, errorOf(f.CreateToken(f.ctx, p, TokenRequest{Days: 731})))

	must(f.Authenticate(f.ctx, revoked.Secret))
	f.want(fault.ErrNotFound, f.RevokeToken(f.ctx, f.admin, "admin", revoked.ID))
	f.want(nil, f.RevokeToken(f.ctx, p, p.Account, revoked.ID))
	f.want(ErrSignedOut, errorOf(f.Authenticate(f.ctx, revoked.Secret)))

	must(f.Authenticate(f.ctx, short.Secret))
	f.clock = f.clock.Add(24 * time.Hour)
	f.want(ErrSignedOut, errorOf(f.Authenticate(f.ctx, short.Secret)))
	if left := must(f.Tokens(f.ctx, p, p.Account, page.Request{})); left.Total != 1 || left.Items[0].Secret != "" {
		t.Error(left)
	}

	must(f.Authenticate(f.ctx, kept))
	must(f.Disable(f.ctx, f.admin, "audit"))
	f.want(errDisabled, f.signIn("audit", password))
	must(f.Enable(f.ctx, f.admin, "audit"))
	f.want(ErrSignedOut, errorOf(f.Authenticate(f.ctx, kept)))
	f.want(nil, f.signIn("audit", password))
}

func TestAKnownTokenNeedsNoDatabase(t *testing.T) {
	f := newFixture(t)
	token := f.token(f.admin)
	stored := must(store.Value[string](f.db.QueryRow("SELECT group_concat(digest || id || label) FROM credentials")))
	if strings.Contains(stored, strings.TrimPrefix(token, TokenPrefix)) {
		t.Error("the secret is stored")
	}
	must(f.Authenticate(f.ctx, token))
	f.want(nil, f.db.Close())
	f.want(nil, errorOf(f.Authenticate(f.ctx, token)))
	f.clock = f.clock.Add(2 * trustFor)
	if _, err := f.Authenticate(f.ctx, token); err == nil {
		t.Error("trusted for too long")
	}
}
