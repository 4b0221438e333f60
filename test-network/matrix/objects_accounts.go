package matrix

import (
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// buildAccounts makes people whose sign-in a request may change or end, and what their inboxes need.
func (w *World) buildAccounts(name string) (string, bool) {
	switch name {
	case "person":
		return describe(w.person(), harness.Fields{}), true
	case "enrolled": // a person with an authenticator, and a recovery code
		c := w.person()
		return describe(c, harness.Fields{"code": enrol(c.User)}), true
	case "hooked": // a person with a webhook
		c := w.person()
		c.User.Call("PUT /me/webhook", harness.Fields{"url": w.Object("hook-address")})
		return describe(c, harness.Fields{}), true
	case "phone":
		phone := harness.Phone{Key: accounts.NewKey()}
		return asJSON(harness.Fields{"key": phone.Key, "code": phone.Code()}), true
	case "waiting-account":
		return w.waitingAccount(), true
	case "sign-on": // the provider's address
		w.signOn = harness.StartSignOn(w.t, "")
		w.AddFlags(w.signOn.Flags()...)
		w.Restart()
		return w.signOn.URL, true
	case "signed-on": // a person who has been to the provider, and whose browser is about to bring back the query
		c := w.person()
		page := c.browser.Visit(http.StatusSeeOther, w.visitProvider(c), nil)
		c.browser.Visit(http.StatusSeeOther, w.URL+page, url.Values{"username": {c.User.Username}, "password": {c.User.Password}})
		c.browser = harness.NewVisitor(w.t)
		back, _ := url.Parse(w.visitProvider(c)) // the node's own address
		return describe(c, harness.Fields{"query": back.RawQuery}), true
	case "node-folder":
		return w.Dir, true
	case "hook-address":
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		w.t.Cleanup(server.Close)
		return server.URL, true
	case "duty-todo":
		return w.dutyTodo(), true
	}
	return "", false
}

// quietAgency is one that no other request tells of anything, so that its people's webhooks stay idle.
func (w *World) quietAgency() harness.Agency {
	if w.quiet.ID == "" {
		w.quiet = w.Agency(w.build("name"))
	}
	return w.quiet
}

func (w *World) person() *Caller {
	u := w.NewUser(access.Cataloger, w.quietAgency().ID)
	w.people[u.Token] = w.signIn(OtherClerk, u)
	return w.people[u.Token]
}

// describe gives a person as an object, with further fields.
func describe(c *Caller, fields harness.Fields) string {
	fields["token"], fields["username"], fields["password"] = c.Token, c.User.Username, c.User.Password
	return asJSON(fields)
}

// enrol sets up an authenticator, and returns a recovery code.
func enrol(u *harness.User) string {
	phone := harness.Phone{Key: accounts.NewKey()}
	return u.Call("POST /me/totp", harness.Fields{"current": u.Password, "key": phone.Key, "key_code": phone.Code()}).Text("recovery_codes.0")
}

// visitProvider starts a single sign-on, and returns the address to which the browser is sent back.
func (w *World) visitProvider(c *Caller) string {
	w.Object("sign-on")
	page, err := url.Parse(c.browser.Visit(http.StatusSeeOther, w.URL+"/sso", nil))
	if err != nil {
		w.t.Fatal(err)
	}
	return w.signOn.Grant(harness.SignOn{Query: page.Query(), Claims: harness.Fields{"sub": c.Name}})
}

// waitingAccount accepts an invitation at level 3, since only there does an account wait for approval.
// That level refuses everyone who has no authenticator, so it is withdrawn at once by one who has.
func (w *World) waitingAccount() string {
	secret, security := w.Object("new account.secret"), w.NewUser(access.SecAdmin, "")
	phone := harness.Phone{Key: accounts.NewKey()}
	enrol(security)
	security.Call("POST /norms", harness.Fields{"kind": "signin", "name": "level3", "value": 1})
	defer security.Call("POST /norms/withdrawals", harness.Fields{"kind": "signin", "name": "level3"})
	return w.Anonymous().Call("POST /links/accept", harness.Fields{"secret": secret, "password": security.Password, "key": phone.Key, "key_code": phone.Code()}).String()
}

// dutyTodo revises a duty, which opens a to-do that is ticked off by hand and can be extended.
func (w *World) dutyTodo() (id string) {
	agency := w.quietAgency()
	content := harness.Fields{"name": w.build("name"), "abstract": "登记养老机构", "legal_basis": "老年人权益保障法"}
	code := agency.Cataloger.Call("POST /entries", harness.Fields{"level": "duty", "content": content}).Text("code")
	w.Review(agency, code)
	content["abstract"] = "备案养老机构"
	revision := agency.Cataloger.Get(harness.EntryPath(code)).Int("revision")
	agency.Cataloger.Call("PUT "+harness.EntryPath(code), harness.Fields{"revision": revision, "content": content})
	w.Review(agency, code)
	harness.Eventually(w.t, "the duty's to-do", func() bool {
		for _, todo := range agency.Cataloger.Get("/todos?limit=1000").List("items") {
			if todo.Text("entry") == code && todo.Text("kind") == "entry.duty" {
				id = todo.Text("id")
			}
		}
		return id != ""
	})
	return id
}
