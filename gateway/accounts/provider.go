package accounts

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// CallbackPath is where the provider sends a browser back to.
const CallbackPath = "/sso/callback"

const (
	providerTimeout = 15 * time.Second
	// maxProviderAnswer is far above any description, key set or token.
	maxProviderAnswer = 1 << 20
	// rediscoverAfter bounds how long a change in the provider's description goes unseen.
	rediscoverAfter = time.Hour
)

var (
	errNoProvider = fault.Define(fault.NotFound, "sso.off",
		"this node has no single sign-on", "本节点未启用单点登录")
	errProviderDown = fault.Define(fault.Unavailable, "sso.unreachable",
		"the sign-on provider cannot be used; its address must be on the node's list of allowed hosts, and the server's log has the cause",
		"无法使用统一身份认证服务；其地址须列入本节点的允许主机，具体原因见服务器日志")
)

// Provider is an OpenID Connect provider. Without an Issuer there is no single sign-on.
type Provider struct {
	Issuer, ClientID, ClientSecret string
	// Roots are the authorities to trust for it, if not the system's.
	Roots *x509.CertPool
	// ACR is the class of authentication that means two factors at this provider.
	ACR string
}

// Check refuses settings that cannot work, or would send the client's secret in the clear.
func (p Provider) Check() error {
	if p.Issuer == "" && p.ClientID == "" {
		return nil
	} else if p.Issuer == "" || p.ClientID == "" {
		return errors.New("single sign-on needs both an issuer and a client id")
	}
	address, err := url.Parse(p.Issuer)
	if err != nil {
		return err
	}
	return requireTLS(address)
}

func requireTLS(address *url.URL) error {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name is not known to be loopback
	if address.Host != "" && (address.Scheme == "https" || address.Scheme == "http" && ip.IsLoopback()) {
		return nil
	}
	return fmt.Errorf("the sign-on provider's address %q must start with https://", address.Redacted())
}

// discovery is what the provider last said of itself.
type discovery struct {
	mu   sync.Mutex
	last *relyingParty
	at   time.Time
}

type relyingParty struct {
	oauth2.Config
	verifier *oidc.IDTokenVerifier
	client   *http.Client
}

// discover asks at first use, so a provider that is down keeps nobody from signing in by password.
func (s *Service) discover(ctx context.Context) (*relyingParty, error) {
	if s.SSO.Issuer == "" {
		return nil, errNoProvider.New()
	}
	s.discovery.mu.Lock()
	last, at := s.discovery.last, s.discovery.at
	s.discovery.mu.Unlock()
	if last != nil && s.now().Sub(at) < rediscoverAfter {
		return last, nil
	}
	client := &http.Client{Timeout: providerTimeout, Transport: guardedTransport{&http.Transport{
		DialContext:       func(ctx context.Context, _, address string) (net.Conn, error) { return s.Dial(ctx, address) },
		TLSClientConfig:   &tls.Config{RootCAs: s.SSO.Roots, MinVersion: tls.VersionTLS12},
		DisableKeepAlives: true,
	}}}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), s.SSO.Issuer)
	if err != nil {
		return nil, errProviderDown.New().Because(err)
	}
	party := &relyingParty{
		Config: oauth2.Config{
			ClientID: s.SSO.ClientID, ClientSecret: s.SSO.ClientSecret, Endpoint: provider.Endpoint(),
			RedirectURL: s.PublicURL + CallbackPath, Scopes: []string{oidc.ScopeOpenID, "profile"},
		},
		verifier: provider.Verifier(&oidc.Config{ClientID: s.SSO.ClientID, Now: s.now}), client: client,
	}
	s.discovery.mu.Lock()
	defer s.discovery.mu.Unlock()
	s.discovery.last, s.discovery.at = party, s.now()
	return party, nil
}

// guardedTransport holds every address that the provider names to TLS, and its answers to a size.
type guardedTransport struct{ next http.RoundTripper }

func (t guardedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := requireTLS(r.URL); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxProviderAnswer)
	}
	return response, err
}
