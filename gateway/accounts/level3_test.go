package accounts

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// person is an account's holder, with their phone's key.
type person struct {
	Accepted
	key string
}

// level3 is a node as `serve` starts it, with its two first administrators.
func level3(t *testing.T) (f *fixture, admin, security person) {
	t.Helper()
	f = emptyNode(t)
	links := must(f.Setup(f.ctx))
	admin, security = f.take(links[0], "admin"), f.take(links[1], "security")
	f.admin = admin.Principal()
	return f, admin, security
}

func (f *fixture) newPhone() Enrolment {
	key := NewKey()
	return Enrolment{key, must(totp.GenerateCode(key, f.clock))}
}

func (f *fixture) take(link Invitation, username string) person {
	phone := f.newPhone()
	return person{must(f.Accept(f.ctx, Acceptance{link.Secret, password, username, username, phone, true})), phone.Key}
}

// next waits for the phone's next code.
func (f *fixture) next(key string) string {
	f.clock = f.clock.Add(codePeriod * time.Second)
	return must(totp.GenerateCode(key, f.clock))
}

func (f *fixture) with(p person, code, address string) error {
	return errorOf(f.StartSession(f.from(address), SignIn{Username: p.Username, Password: password, Code: code}))
}

func (f *fixture) enter(p person) error { return f.with(p, f.next(p.key), "192.0.2.1") }

func (f *fixture) approve(by person, username string) error {
	return f.Approve(f.ctx, by.Principal(), Approvals{[]Approval{{username, must(f.Get(f.ctx, by.Principal(), username)).Check}}})
}

func (f *fixture) publish(lines map[string]uint32) {
	city := new(ledgerpb.Norms)
	for setting, value := range lines {
		city.SignIn = append(city.SignIn, &ledgerpb.SignInLine{Setting: setting, Value: value})
	}
	f.Norms = func() (rules.Norms, error) { return rules.Norms{city}, nil }
	f.known.forget()
}

func TestACodeWorksOnce(t *testing.T) {
	f, admin, _ := level3(t)
	at := func(periods int) string {
		return must(totp.GenerateCode(admin.key, f.clock.Add(time.Duration(periods*codePeriod)*time.Second)))
	}
	f.want(ErrCodeRequired, f.with(admin, "", "192.0.2.1"))
	f.want(errUsedCode, f.with(admin, at(0), "192.0.2.1")) // it set the phone up
	f.want(errWrongCode, f.with(admin, at(2), "192.0.2.1"))

	code, results := f.next(admin.key), make(chan error)
	for range 2 {
		go func() { results <- f.with(admin, code[:3]+"　"+code[3:], "192.0.2.1") }()
	}
	if a, b := <-results, <-results; (a == nil) == (b == nil) || !errUsedCode.Is(a) && !errUsedCode.Is(b) {
		t.Errorf("one code twice: %v, %v", a, b)
	}
	f.want(nil, f.with(admin, at(1), "192.0.2.1"))
	f.want(errUsedCode, f.with(admin, at(0), "192.0.2.1"))

	sealed := must(store.Value[[]byte](f.db.QueryRow("SELECT sealed FROM account_factors WHERE account = $1", admin.ID)))
	if scanned := must(otp.NewKeyFromURL(KeyAddress(admin.key, "管理员", "https://catalog.test:8443"))); bytes.Contains(sealed, []byte(admin.key)) ||
		scanned.Secret() != admin.key || scanned.AccountName() != "管理员" || scanned.Issuer() != "catalog.test" {
		t.Errorf("the key is stored in the clear, or scans as %v", scanned)
	}
}

func TestStrangersCannotShutAnAdministratorOut(t *testing.T) {
	f, admin, _ := level3(t)
	const desk, stranger, hotel = "192.0.2.1", "198.51.100.1", "203.0.113.1"
	guess := func(address string) {
		for range maxFailures {
			// The right password without a code takes back nothing from the count of wrong codes.
			f.want(ErrCodeRequired, f.with(admin, "", address))
			f.want(errWrongCode, f.with(admin, "guess", address))
		}
	}
	f.want(nil, f.with(admin, f.next(admin.key), desk))
	guess(stranger)
	f.want(ErrLocked, f.with(admin, f.next(admin.key), hotel))
	f.want(nil, f.with(admin, f.next(admin.key), desk))
	f.want(ErrLocked, f.with(admin, f.next(admin.key), stranger))

	guess(desk)
	f.want(ErrLocked, f.with(admin, f.next(admin.key), desk))
	f.want(errWrongPassword, errorOf(f.StartSession(f.from(desk), SignIn{Username: "admin", Code: admin.RecoveryCodes[0]})))
	f.want(ErrLocked, f.with(admin, admin.RecoveryCodes[0], desk)) // it bought one try
	f.want(nil, f.with(admin, strings.ToLower(strings.ReplaceAll(admin.RecoveryCodes[1], "O", "0")), desk))
	f.want(nil, f.with(admin, f.next(admin.key), desk))
}

func TestALostPhone(t *testing.T) {
	f, admin, security := level3(t)
	f.want(errWrongCode, f.with(admin, security.RecoveryCodes[0], "192.0.2.1"))
	f.want(nil, f.with(admin, admin.RecoveryCodes[0], "192.0.2.1"))
	f.want(errWrongCode, f.with(admin, admin.RecoveryCodes[0], "192.0.2.1"))

	phone, again := f.newPhone(), Confirmation{password, admin.RecoveryCodes[1]}
	f.want(errFactorKept, f.RemoveFactor(f.ctx, f.admin, again))
	f.want(ErrCodeRequired, errorOf(f.SetFactor(f.ctx, f.admin, FactorChange{Confirmation{Current: password}, phone})))
	f.want(errKey, errorOf(f.SetFactor(f.ctx, f.admin, FactorChange{again, Enrolment{Key: strings.Repeat("A", 32)}})))
	f.want(errKeyCode, errorOf(f.SetFactor(f.ctx, f.admin, FactorChange{again, Enrolment{Key: phone.Key}})))
	fresh := must(f.SetFactor(f.ctx, f.admin, FactorChange{again, phone}))
	f.want(errWrongCode, f.enter(admin))
	f.want(errWrongCode, f.with(admin, admin.RecoveryCodes[2], "192.0.2.1"))
	if renewed := must(f.RenewRecoveryCodes(f.ctx, f.admin, Confirmation{password, f.next(phone.Key)})); slices.Contains(renewed.Codes, fresh.Codes[0]) ||
		must(f.Get(f.ctx, f.admin, "admin")).RecoveryLeft != recoveryCodes {
		t.Error("the codes were not replaced")
	}

	// With the codes gone too, only the operator can help the last of either administrator.
	for _, last := range []person{admin, security} {
		f.want(errLastAdministrator, errorOf(f.Reset(f.ctx, f.admin, last.Username)))
		link := must(f.Recover(f.ctx, last.Username))
		if links := must(f.Setup(f.ctx)); len(links) > 0 {
			t.Error("a restart would offer a new administrator")
		}
		f.want(ErrFactorRequired, errorOf(f.Accept(f.ctx, Acceptance{Secret: link.Secret, Password: password})))
		f.want(nil, errorOf(f.Authenticate(f.ctx, f.take(link, "").Secret)))
	}
}

func TestNoAdministratorGainsRightsAlone(t *testing.T) {
	f, admin, security := level3(t)
	shut := func(p person) {
		t.Helper()
		f.want(errPending, f.enter(p))
		f.want(ErrSignedOut, errorOf(f.CreateToken(f.ctx, p.Principal(), TokenRequest{})))
		f.want(fault.ErrRole, f.approve(admin, p.Username))
	}
	// The system administrator keeps every link, and answers it.
	for _, profile := range []Profile{{"clerk", "经办人", access.Cataloger, "民政局"}, {"second", "安全管理员", access.SecAdmin, ""}} {
		puppet := f.take(must(f.Create(f.ctx, f.admin, profile)), "")
		if shut(puppet); puppet.Secret != "" || puppet.State != Pending {
			t.Errorf("accepted as %+v", puppet)
		}
	}
	imported := must(f.Import(f.ctx, f.admin, strings.NewReader("username,name,role\naudit,审计员,auditor\n"), false))
	audit := f.take(imported.Invitations[0], "")
	shut(audit)
	f.want(errLastAdministrator, errorOf(f.Disable(f.ctx, f.admin, "security")))
	f.want(errLastAdministrator, errorOf(f.Update(f.ctx, f.admin, "security", Profile{Role: access.SysAdmin})))
	if waiting := must(f.List(f.ctx, security.Principal(), Filter{Pending: true})); waiting.Total != 3 {
		t.Errorf("%d wait", waiting.Total)
	}

	// An approval is of what was checked, and lasts until the next change of rights.
	must(f.Update(f.ctx, f.admin, "audit", Profile{Name: "另一人"}))
	f.want(errCheck, f.Approve(f.ctx, security.Principal(), Approvals{[]Approval{{"audit", audit.Check}}}))
	f.want(nil, f.approve(security, "audit"))
	f.want(nil, f.enter(audit))
	token := f.token(audit.Principal())
	for _, move := range []Profile{{Role: access.Cataloger, Agency: "民政局"}, {Agency: "市场监管局"}} {
		must(f.Authenticate(f.ctx, token))
		must(f.Update(f.ctx, f.admin, "audit", move))
		f.want(errPending, errorOf(f.Authenticate(f.ctx, token)))
		f.want(nil, f.approve(security, "audit"))
	}
	must(f.Disable(f.ctx, security.Principal(), "audit"))
	f.want(fault.ErrRole, errorOf(f.Enable(f.ctx, security.Principal(), "audit")))
	must(f.Enable(f.ctx, f.admin, "audit"))
	shut(audit)
	f.want(nil, f.approve(security, "audit"))

	link := must(f.Reset(f.ctx, f.admin, "audit"))
	f.want(errCheck, f.approve(security, "audit")) // not before it is known who took the link
	shut(f.take(link, ""))

	// The operator's link vouches for one role.
	link = must(f.Recover(f.ctx, "second"))
	must(f.Update(f.ctx, f.admin, "second", Profile{Role: access.Reviewer}))
	shut(f.take(link, ""))
}

func TestPasswordsAndUnusedAccountsExpire(t *testing.T) {
	f, admin, security := level3(t)
	for _, profile := range []Profile{{"idle", "甲", access.SysAdmin, ""}, {"script", "乙", access.Reviewer, ""}} {
		f.take(must(f.Create(f.ctx, f.admin, profile)), "")
		f.want(nil, f.approve(security, profile.Username))
	}
	token := must(f.CreateToken(f.ctx, must(f.Get(f.ctx, f.admin, "script")).Principal(), TokenRequest{Days: 365})).Secret
	f.want(nil, f.enter(admin))
	f.clock = f.clock.Add(89 * day)
	must(f.Authenticate(f.ctx, token))
	if early := must(f.DisableUnused(f.ctx)); len(early) > 0 {
		t.Errorf("disabled %v", early)
	}
	f.clock = f.clock.Add(2 * day)
	if got := must(f.DisableUnused(f.ctx)); !slices.Equal(got, []string{must(f.Get(f.ctx, f.admin, "idle")).ID}) {
		t.Errorf("disabled %v", got)
	}

	in := SignIn{Username: "admin", Password: password, Code: f.next(admin.key)}
	for _, try := range []struct {
		password string
		want     *fault.Definition
	}{{"", ErrPasswordExpired}, {"short", errWeakPassword}, {password, errReusedPassword}, {"Another-horse-9", nil}} {
		in.NewPassword = try.password
		f.want(try.want, errorOf(f.StartSession(f.ctx, in)))
	}
	f.want(errReusedPassword, f.ChangePassword(f.ctx, f.admin, PasswordChange{Confirmation{in.NewPassword, f.next(admin.key)}, password}))
}

func TestThePublishedPolicyBindsWhatIsInUse(t *testing.T) {
	f := newFixture(t)
	in := SignIn{Username: "admin", Password: password}
	token, cookie := f.token(f.admin), must(f.StartSession(f.ctx, in)).Secret
	f.publish(map[string]uint32{rules.SignInIdleMinutes: 5, rules.SignInTokenDays: 2, rules.SignInFailures: 3, rules.SignInLockMinutes: 60, rules.SignInPasswordLength: 20})
	f.clock = f.clock.Add(6 * time.Minute)
	f.want(ErrSignedOut, errorOf(f.Session(f.ctx, cookie)))
	f.want(errTokenDays, errorOf(f.CreateToken(f.ctx, f.admin, TokenRequest{Days: 3})))
	f.want(errShortPassword, f.ChangePassword(f.ctx, f.admin, PasswordChange{Confirmation{Current: password}, "Another-horse-9"}))
	for range 3 {
		f.want(errWrongPassword, f.signIn("admin", "wrong"))
	}
	f.clock = f.clock.Add(59 * time.Minute)
	f.want(ErrLocked, f.signIn("admin", password))
	must(f.Authenticate(f.ctx, token))
	f.clock = f.clock.Add(2 * day)
	f.want(ErrSignedOut, errorOf(f.Authenticate(f.ctx, token)))

	token = f.token(f.admin)
	f.publish(map[string]uint32{rules.SignInLevel3: 1})
	f.want(ErrFactorRequired, errorOf(f.Authenticate(f.ctx, token)))
	f.want(ErrFactorRequired, errorOf(f.StartSession(f.ctx, in)))
	if in.Enrolment = f.newPhone(); len(must(f.StartSession(f.ctx, in)).RecoveryCodes) != recoveryCodes {
		t.Error("no recovery codes")
	}
	must(f.Authenticate(f.ctx, token))
	f.publish(nil)
	f.want(nil, f.RemoveFactor(f.ctx, f.admin, Confirmation{password, f.next(in.Key)}))
	f.want(nil, f.signIn("admin", password))
}

func TestATokenMakesNoGreaterOne(t *testing.T) {
	f := newFixture(t)
	parent := must(f.CreateToken(f.ctx, f.admin, TokenRequest{Days: 10, Scopes: []Scope{ScopeAccount, ScopeRead, ScopeRead}}))
	f.want(nil, errorOf(f.Authenticate(f.ctx, parent.Secret, ScopeRead)))
	f.want(errScope, errorOf(f.Authenticate(f.ctx, parent.Secret, ScopeData)))
	f.want(fault.ErrChoice, errorOf(f.DeriveToken(f.ctx, parent.Secret, TokenRequest{Scopes: []Scope{"all"}})))
	f.want(errScope, errorOf(f.DeriveToken(f.ctx, parent.Secret, TokenRequest{Scopes: []Scope{ScopeData}})))
	f.want(errOutlasts, errorOf(f.DeriveToken(f.ctx, parent.Secret, TokenRequest{Days: 30})))
	f.clock = f.clock.Add(time.Hour)
	must(f.DeriveToken(f.ctx, parent.Secret, TokenRequest{}))
	if child := must(f.Tokens(f.ctx, f.admin, "admin", page.Request{})).Items[0]; child.ID == parent.ID ||
		fmt.Sprint(child.Scopes) != "[read account]" || !child.ExpiresAt.Equal(parent.ExpiresAt) {
		t.Errorf("%+v made %+v", parent, child)
	}
}
