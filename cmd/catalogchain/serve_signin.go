package main

import (
	"context"
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
)

const level3, basic = "level3", "basic"

// signingIn holds the settings of how people sign in.
type signingIn struct {
	level    string
	provider accounts.Provider
	ca       string
}

func (s *signingIn) flags(flags *pflag.FlagSet) {
	flags.StringVar(&s.level, "sign-in", level3, "`level3`, or basic: no second factor, approval or expiry unless the published policy asks for them")
	s.providerFlags(flags)
	secretVar(flags, &s.provider.ClientSecret, "oidc-client-secret", "the node's client secret there")
	flags.StringVar(&s.provider.ACR, "oidc-acr", "", "the authentication `class` by which the provider says that it checked two factors")
	checked(flags, "sign-in", func(text string) error {
		if text != level3 && text != basic {
			return fmt.Errorf("%q is neither %s nor %s", text, level3, basic)
		}
		return nil
	})
}

// providerFlags are enough for a client that has no secret.
func (s *signingIn) providerFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.provider.Issuer, "oidc-issuer", "", "the `URL` of an OpenID Connect provider, for single sign-on")
	flags.StringVar(&s.provider.ClientID, "oidc-client-id", "", "the node's client `id` there")
	pathVar(flags, &s.ca, "oidc-ca", "", "a PEM `file` with the provider's authority, if the system does not trust it")
}

func (s *signingIn) config() (accounts.Config, error) {
	config := accounts.Config{Basic: s.level == basic, SSO: s.provider}
	if s.ca != "" {
		pem, err := os.ReadFile(s.ca)
		if err != nil {
			return config, fmt.Errorf("--oidc-ca: %w", err)
		}
		if config.SSO.Roots = x509.NewCertPool(); !config.SSO.Roots.AppendCertsFromPEM(pem) {
			return config, fmt.Errorf("--oidc-ca: %s holds no PEM certificate", s.ca)
		}
	}
	return config, config.SSO.Check()
}

// firstLinks says how to make the administrators that a node lacks.
func firstLinks(ctx context.Context, g *gateway.Gateway) (string, error) {
	links, err := g.Accounts.Setup(ctx)
	var text strings.Builder
	for _, link := range links {
		lead := "Make the first administrator with this link."
		if link.Account.Role == access.SecAdmin {
			lead = "Give this link to another person: the security administrator, who approves every later account."
		}
		fmt.Fprintf(&text, "%s It works once, within %.0f hours:\n\n  %s\n\n", lead, accounts.LinkLife.Hours(), link.URL)
	}
	return text.String(), err
}
