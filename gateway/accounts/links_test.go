package accounts

import (
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
)

func TestALinkWorksOnce(t *testing.T) {
	f := newFixture(t)
	if again := must(f.Setup(f.ctx)); len(again) > 0 {
		t.Error("a second link for the first administrator")
	}
	invitation := must(f.Create(f.ctx, f.admin, Profile{"audit", "审计员", access.Auditor, ""}))
	if invitation.URL != "https://catalog.test/link/"+invitation.Secret {
		t.Error(invitation.URL)
	}
	f.want(errWrongPassword, f.signIn("audit", ""))
	f.want(ErrSignedOut, errorOf(f.Authenticate(f.ctx, invitation.Secret)))
	f.want(errWeakPassword, errorOf(f.Accept(f.ctx, Acceptance{Secret: invitation.Secret, Password: "short"})))

	results := make(chan error)
	for range 2 {
		go func() { results <- errorOf(f.Accept(f.ctx, Acceptance{Secret: invitation.Secret, Password: password})) }()
	}
	if a, b := <-results, <-results; errLink.Is(a) == errLink.Is(b) {
		t.Errorf("two answers: %v, %v", a, b)
	}
	f.want(nil, f.signIn("audit", password))
}

func TestResetEndsEverythingBeforeIt(t *testing.T) {
	f := newFixture(t)
	p := f.member("audit", access.Auditor, "")
	token, cookie := f.token(p), must(f.StartSession(f.ctx, SignIn{Username: "audit", Password: password})).Secret
	must(f.Authenticate(f.ctx, token))

	first, second := must(f.Reset(f.ctx, f.admin, "audit")), must(f.Reset(f.ctx, f.admin, "audit"))
	f.want(ErrSignedOut, errorOf(f.Authenticate(f.ctx, token)))
	f.want(ErrSignedOut, errorOf(f.Session(f.ctx, cookie)))
	f.want(ErrSignedOut, errorOf(f.CreateToken(f.ctx, p, TokenRequest{})))
	f.want(errWrongPassword, f.signIn("audit", password))
	f.want(errLink, errorOf(f.Link(f.ctx, first.Secret)))
	f.want(nil, errorOf(f.Link(f.ctx, second.Secret)))
	f.clock = f.clock.Add(LinkLife)
	f.want(errLink, errorOf(f.Link(f.ctx, second.Secret)))
}

func TestRecoveringAnAdministrator(t *testing.T) {
	f := newFixture(t)
	f.member("audit", access.Auditor, "")
	f.want(errNotAdministrator, errorOf(f.Recover(f.ctx, "audit")))
	for range maxFailures {
		f.want(errWrongPassword, f.signIn("admin", "forgotten"))
	}
	must(f.Accept(f.ctx, Acceptance{Secret: must(f.Recover(f.ctx, "admin")).Secret, Password: "Another-horse-9"}))
	f.want(nil, f.signIn("admin", "Another-horse-9"))

	secret := must(f.Appoint(f.ctx, access.SysAdmin)).Secret
	if _, err := f.Accept(f.ctx, Acceptance{Secret: secret}); !slices.Equal(fields(err), []string{"username", "name", "password"}) {
		t.Error(err)
	}
	f.want(errTaken, errorOf(f.Accept(f.ctx, Acceptance{Secret: secret, Password: password, Username: "audit", Name: "接任者"})))
	if made := must(f.Accept(f.ctx, Acceptance{Secret: secret, Password: password, Username: "successor", Name: "接任者"})); made.Role != access.SysAdmin {
		t.Error(made)
	}
	f.want(errLink, errorOf(f.Link(f.ctx, secret)))
}
