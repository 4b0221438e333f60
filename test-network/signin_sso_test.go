package testnetwork

import (
	"crypto/ed25519"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const providerSecret = "the-client's-secret"

func signInByProvider(t *testing.T, n *harness.Node, p *harness.SignOnProvider) {
	const onward, refused = http.StatusSeeOther, http.StatusUnauthorized
	harness.NewVisitor(t).Visit(http.StatusServiceUnavailable, n.URL+"/sso", nil)
	n.Admin.In(t).Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	auditor := n.NewUser(access.Auditor, "").In(t)
	setOut := func(s harness.SignOn) (browser harness.Visitor, back string) {
		browser = harness.NewVisitor(t)
		page, _ := url.Parse(browser.Visit(onward, n.URL+"/sso?next=/findings", nil))
		s.Query = page.Query()
		return browser, p.Grant(s)
	}
	// The provider's name for this person is an account's here, which must count for nothing.
	person := func(more harness.Fields) harness.SignOn {
		claims := harness.Fields{"sub": "2", "preferred_username": "admin", "amr": []string{"pwd", "mfa"}}
		maps.Copy(claims, more)
		return harness.SignOn{Claims: claims}
	}
	browser, back := setOut(person(nil))
	page := n.URL + browser.Visit(onward, back, nil)
	browser.Visit(onward, n.URL+"/account", nil)
	browser.Visit(refused, page, url.Values{"username": {auditor.Username}, "password": {auditor.Password}})
	browser.Visit(onward, page, url.Values{"username": {auditor.Username}, "password": {auditor.Password}, "code": {auditor.Phone.Code()}})
	auditor.Get("/me").Want(t, "sso=true")

	browser, back = setOut(person(nil))
	harness.NewVisitor(t).Visit(refused, back, nil)
	if next := browser.Visit(onward, back, nil); next != "/findings" || !strings.Contains(browser.Visit(http.StatusOK, n.URL+next, nil), auditor.Username) {
		t.Errorf("signing on led to %s, or to another account", next)
	}
	browser.Visit(refused, back, nil)

	browser, back = setOut(person(harness.Fields{"amr": []string{"pwd"}}))
	browser.Visit(refused, n.URL+browser.Visit(onward, back, nil), url.Values{"code": {"000000"}})
	browser.Visit(onward, n.URL+"/account", nil)

	forged := person(nil)
	_, forged.Key, _ = ed25519.GenerateKey(nil)
	for _, wrong := range []harness.SignOn{
		forged, person(harness.Fields{"nonce": "another"}), person(harness.Fields{"aud": "another"}), person(harness.Fields{"iss": "https://another.test"}),
		person(harness.Fields{"exp": 1}), person(harness.Fields{"aud": []string{harness.SignOnClient, "another"}, "azp": "another"}),
	} {
		browser, back = setOut(wrong)
		browser.Visit(refused, back, nil)
	}
	browser, back = setOut(person(nil))
	browser.Visit(refused, strings.Replace(back, "state=", "state=x", 1), nil)
	// One browser's code under another's state fails on the verifier.
	browser, back = setOut(person(nil))
	_, others := setOut(person(nil))
	browser.Visit(refused, others[:strings.Index(others, "&")]+back[strings.Index(back, "&"):], nil)

	n.Admin.In(t).CLI("account", "disable", auditor.Username)
	browser, back = setOut(person(nil))
	browser.Visit(http.StatusForbidden, back, nil)
}
