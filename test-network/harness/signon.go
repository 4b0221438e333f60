package harness

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

// SignOnClient is the node's id at a SignOnProvider, and SignOnUser the name that it gives by default.
const SignOnClient, SignOnUser = "catalog", "civil-head"

// SignOnProvider is a small OpenID Connect provider. Its page for people is on plain HTTP, since a
// browser would not trust its certificate, and signs SignOnUser in at once.
type SignOnProvider struct {
	*httptest.Server
	ca, secret string
	key        ed25519.PrivateKey
	codes      sync.Map // to what was asked
}

// SignOn is one person's visit to the provider.
type SignOn struct {
	Query url.Values
	// Claims replace the usual ones, and Key the provider's own.
	Claims Fields
	Key    ed25519.PrivateKey
}

// StartSignOn starts a provider that knows the node by a secret, which may be empty.
func StartSignOn(t testing.TB, secret string) *SignOnProvider {
	public, private, _ := ed25519.GenerateKey(nil)
	p, mux := &SignOnProvider{key: private, secret: secret}, http.NewServeMux()
	p.Server = httptest.NewTLSServer(mux)
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("state") { // not the browser's request for an icon
			http.Redirect(w, r, p.Grant(SignOn{Query: r.URL.Query()}), http.StatusFound)
		}
	}))
	t.Cleanup(func() { p.Close(); page.Close() })
	p.ca = File(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})))
	mux.Handle("/keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: public, KeyID: "1", Algorithm: oidc.EdDSA}}})
	mux.HandleFunc("/token", p.redeem)
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(oidc.ProviderConfig{
			IssuerURL: p.URL, AuthURL: page.URL, TokenURL: p.URL + "/token", JWKSURL: p.URL + "/keys", Algorithms: []string{oidc.EdDSA},
		})
	})
	return p
}

// Flags name the provider to a server, but for the secret.
func (p *SignOnProvider) Flags() []string {
	return []string{"--oidc-issuer", p.URL, "--oidc-client-id", SignOnClient, "--oidc-ca", p.ca}
}

// Grant returns the address to which the browser goes back.
func (p *SignOnProvider) Grant(s SignOn) string {
	code := rand.Text()
	p.codes.Store(code, s)
	return s.Query.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {s.Query.Get("state")}}.Encode()
}

func (p *SignOnProvider) redeem(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	stored, _ := p.codes.LoadAndDelete(r.FormValue("code"))
	s, known := stored.(SignOn)
	client, secret, _ := r.BasicAuth()
	if !known || client != SignOnClient || secret != url.QueryEscape(p.secret) || r.FormValue("redirect_uri") != s.Query.Get("redirect_uri") ||
		s.Query.Get("code_challenge_method") != "S256" || s.Query.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		return
	}
	claims := Fields{
		"iss": p.URL, "aud": SignOnClient, "sub": "1", "preferred_username": SignOnUser, "nonce": s.Query.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix(),
	}
	if maps.Copy(claims, s.Claims); s.Key == nil {
		s.Key = p.key
	}
	text, _ := json.Marshal(claims)
	_ = json.NewEncoder(w).Encode(Fields{"access_token": "unused", "token_type": "Bearer", "id_token": oidctest.SignIDToken(s.Key, "1", oidc.EdDSA, string(text))})
}
