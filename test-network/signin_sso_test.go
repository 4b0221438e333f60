package testnetwork

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const providerClient, providerSecret, providerUser = "catalog", "the-client's-secret", "civil-head"

// signOnProvider is a small OpenID Connect provider. Its page for people is on plain HTTP, since a
// browser would not trust its certificate, and signs providerUser in at once.
type signOnProvider struct {
	*httptest.Server
	ca    string
	key   ed25519.PrivateKey
	codes sync.Map // to what was asked
}

type signOn struct {
	query url.Values
	// claims replace the usual ones, and key the provider's own.
	claims harness.Fields
	key    ed25519.PrivateKey
}

func startProvider(t *testing.T) *signOnProvider {
	public, private, _ := ed25519.GenerateKey(nil)
	p, mux := &signOnProvider{key: private}, http.NewServeMux()
	p.Server = httptest.NewTLSServer(mux)
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("state") { // not the browser's request for an icon
			http.Redirect(w, r, p.grant(signOn{query: r.URL.Query()}), http.StatusFound)
		}
	}))
	t.Cleanup(func() { p.Close(); page.Close() })
	p.ca = harness.File(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})))
	mux.Handle("/keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: public, KeyID: "1", Algorithm: oidc.EdDSA}}})
	mux.HandleFunc("/token", p.redeem)
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(oidc.ProviderConfig{
			IssuerURL: p.URL, AuthURL: page.URL, TokenURL: p.URL + "/token", JWKSURL: p.URL + "/keys", Algorithms: []string{oidc.EdDSA},
		})
	})
	return p
}

// grant returns the address to which the browser goes back.
func (p *signOnProvider) grant(s signOn) string {
	code := rand.Text()
	p.codes.Store(code, s)
	return s.query.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {s.query.Get("state")}}.Encode()
}

func (p *signOnProvider) redeem(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	stored, _ := p.codes.LoadAndDelete(r.FormValue("code"))
	s, known := stored.(signOn)
	client, secret, _ := r.BasicAuth()
	if !known || client != providerClient || secret != url.QueryEscape(providerSecret) || r.FormValue("redirect_uri") != s.query.Get("redirect_uri") ||
		s.query.Get("code_challenge_method") != "S256" || s.query.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		return
	}
	claims := harness.Fields{
		"iss": p.URL, "aud": providerClient, "sub": "1", "preferred_username": providerUser, "nonce": s.query.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix(),
	}
	if maps.Copy(claims, s.claims); s.key == nil {
		s.key = p.key
	}
	text, _ := json.Marshal(claims)
	_ = json.NewEncoder(w).Encode(harness.Fields{"access_token": "unused", "token_type": "Bearer", "id_token": oidctest.SignIDToken(s.key, "1", oidc.EdDSA, string(text))})
}

func (p *signOnProvider) signsIn(t *testing.T, n *harness.Node) {
	const onward, refused = http.StatusSeeOther, http.StatusUnauthorized
	harness.NewVisitor(t).Visit(http.StatusServiceUnavailable, n.URL+"/sso", nil)
	n.Admin.In(t).Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	auditor := n.NewUser(access.Auditor, "").In(t)
	setOut := func(s signOn) (browser harness.Visitor, back string) {
		browser = harness.NewVisitor(t)
		page, _ := url.Parse(browser.Visit(onward, n.URL+"/sso?next=/findings", nil))
		s.query = page.Query()
		return browser, p.grant(s)
	}
	// The provider's name for this person is an account's here, which must count for nothing.
	person := func(more harness.Fields) signOn {
		claims := harness.Fields{"sub": "2", "preferred_username": "admin", "amr": []string{"pwd", "mfa"}}
		maps.Copy(claims, more)
		return signOn{claims: claims}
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
	_, forged.key, _ = ed25519.GenerateKey(nil)
	for _, wrong := range []signOn{
		forged, person(harness.Fields{"nonce": "another"}), person(harness.Fields{"aud": "another"}), person(harness.Fields{"iss": "https://another.test"}),
		person(harness.Fields{"exp": 1}), person(harness.Fields{"aud": []string{providerClient, "another"}, "azp": "another"}),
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
