package web

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	sessionCookie = "catalogchain_session"
	// expiryWarning is how long before a password expires its holder is told.
	expiryWarning = 14 * 24 * time.Hour
)

var errPasswordsDiffer = fault.Define(fault.Invalid, "console.passwords_differ",
	"the two passwords differ", "两次输入的密码不一致")

func init() {
	publicForm("/signin", showSignIn, signIn)
	publicForm(accounts.LinkPath+"{secret}", showLink, acceptLink)
	post("/signout", signOut, nil)
	get("/session", keepSession)
	areaFunctions["signInPolicy"] = func(v *view) any { return func() (accounts.Policy, error) { return v.gw.Accounts.Rules() } }
}

// sessionCookieAt has the port in the name, since browsers share cookies between a host's ports
// and several nodes may run on one host.
func sessionCookieAt(publicURL string) string {
	if address, err := url.Parse(publicURL); err == nil && address.Port() != "" {
		return sessionCookie + "_" + address.Port()
	}
	return sessionCookie
}

// signInPath leads back, after signing in, to the page that was asked for.
func signInPath(r *request) string {
	if r.http.Method != http.MethodGet || r.http.URL.Path == "/" {
		return "/signin"
	}
	return "/signin?next=" + url.QueryEscape(r.http.URL.RequestURI())
}

// showSignIn adds the fields that a refusal has asked for, and keeps them until the form passes.
func showSignIn(r *request) error {
	asks := func(refusal *fault.Definition, field string) bool {
		return r.form.Has(field) || r.problem != nil && r.problem.Code == refusal.Code
	}
	policy, err := r.gw.Accounts.Rules()
	if err != nil {
		return err
	}
	var visitor accounts.Visitor
	if ticket := r.ticket(); ticket != "" {
		if visitor, err = r.gw.Accounts.Visitor(r.ctx, ticket); err != nil {
			return err
		}
	}
	data := dict("Visitor", visitor, "SSO", r.gw.Accounts.SSO.Issuer != "", "Renew", asks(accounts.ErrPasswordExpired, "new_password"))
	if asks(accounts.ErrFactorRequired, "key") {
		if data["Enrolment"], err = r.enrolment(r.value("username") + visitor.Username); err != nil {
			return err
		}
	} else {
		data["Code"] = policy.Level3 || visitor.Username != "" || asks(accounts.ErrCodeRequired, "code") || r.problem != nil
	}
	return r.render("signin/signin", data)
}

func signIn(r *request) error {
	password, err := r.newPassword("new_password")
	if err != nil {
		return err
	}
	entry, err := r.gw.Accounts.StartSession(r.ctx, accounts.SignIn{
		Username: r.value("username"), Password: r.form.Get("password"), Code: r.value("code"),
		NewPassword: password, Enrolment: r.enrolled(), Ticket: r.ticket(),
	})
	if err != nil {
		return err
	}
	return r.enter(entry, r.query("next"))
}

// enter takes a browser that has signed in to the page that it wanted.
func (r *request) enter(entry accounts.Entry, next string) error {
	if err := r.useSession(entry.Secret); err != nil {
		return err
	}
	next = localPath(next)
	if entry.RecoveryCodes != nil {
		return r.render("signin/recovery", dict("Codes", entry.RecoveryCodes, "Next", next))
	}
	if left := time.Until(entry.PasswordExpiresAt); left > 0 && left < expiryWarning {
		return r.done(next, "signin.expires_soon", "Count", int(left.Hours()/24)+1)
	}
	return r.redirect(next)
}

// useSession ends any session that the browser already has.
func (r *request) useSession(secret string) error {
	r.setCookie(r.sessionCookie, secret, 0)
	r.dropTicket()
	if r.session == "" {
		return nil
	}
	return r.gw.Accounts.EndSession(r.ctx, r.session)
}

func signOut(r *request) error {
	if err := r.gw.Accounts.EndSession(r.ctx, r.session); err != nil {
		return err
	}
	r.setCookie(r.sessionCookie, "", -1)
	return r.done("/signin", "signin.signed_out")
}

// keepSession counts as use of the session, and gives the token that its forms need. A page names
// the account that it was shown to, so that one person's form is never sent in another's name.
func keepSession(r *request) error {
	if r.query("account") != r.who.Account {
		return errForged.New()
	}
	access.Unlogged(r.ctx)
	r.w.Header().Set("Content-Type", "text/plain")
	_, err := io.WriteString(r.w, r.csrfToken())
	return err
}

// showLink serves the first administrator's link, invitations and password resets alike.
func showLink(r *request) error {
	account, err := r.gw.Accounts.Link(r.ctx, r.path("secret"))
	if err != nil {
		return err
	}
	policy, err := r.gw.Accounts.Rules()
	data := dict("Account", account)
	if err == nil && policy.Level3 {
		data["Enrolment"], err = r.enrolment(cmp.Or(account.Username, string(account.Role)))
	}
	if err != nil {
		return err
	}
	r.defaults.Set("username", account.Username)
	return r.render("signin/link", data)
}

func acceptLink(r *request) error {
	password, err := r.newPassword("password")
	if err != nil {
		return err
	}
	made, err := r.gw.Accounts.AcceptInBrowser(r.ctx, accounts.Acceptance{
		Secret: r.path("secret"), Password: password, Username: r.value("username"), Name: r.value("name"), Enrolment: r.enrolled(),
	})
	if err == nil && made.Secret != "" {
		err = r.useSession(made.Secret)
	}
	switch {
	case err != nil:
		return err
	case made.RecoveryCodes != nil:
		return r.render("signin/recovery", dict("Codes", made.RecoveryCodes, "Check", made.Check, "Next", "/"))
	case made.Secret == "":
		return r.done("/signin", "account.password_changed")
	}
	return r.done("/", "signin.welcome", "Name", made.Name)
}

// newPassword returns the password that was typed in a field and again.
func (r *request) newPassword(field string) (string, error) {
	if r.form.Get(field) != r.form.Get("repeat") {
		return "", errPasswordsDiffer.New().At("repeat")
	}
	return r.form.Get(field), nil
}
