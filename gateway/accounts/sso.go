package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// FlowLife is how long each step of single sign-on may take.
const FlowLife = 10 * time.Minute

var (
	errFlow = fault.Define(fault.Unauthenticated, "sso.flow",
		"this single sign-on was not started in this browser, or took too long; start again", "本次单点登录并非由此浏览器发起，或已超时，请重新登录")
	errProviderAnswer = fault.Define(fault.Unauthenticated, "sso.refused",
		"the sign-on provider did not confirm who you are", "统一身份认证服务未能确认您的身份")
)

// flow is kept, sealed, by the browser that set out, so a stranger's visit stores nothing here.
type flow struct{ State, Nonce, Verifier, Next string }

// Visitor is someone whom the provider has identified.
type Visitor struct {
	// Identity is the issuer and the subject. Names are not matched, since an administrator can rename accounts.
	Identity string
	Name     string
	// Strong is set if the provider checked two factors.
	Strong bool
	// Username is that of the connected account, if there is one.
	Username string `json:"-"`
}

// StartSSO returns the provider's page, and what the browser must bring back. FinishSSO returns next.
func (s *Service) StartSSO(ctx context.Context, next string) (address, kept string, err error) {
	party, err := s.discover(ctx)
	if err != nil {
		return "", "", err
	}
	f := flow{rand.Text(), rand.Text(), oauth2.GenerateVerifier(), next}
	options := []oauth2.AuthCodeOption{oidc.Nonce(f.Nonce), oauth2.S256ChallengeOption(f.Verifier)}
	if s.SSO.ACR != "" {
		options = append(options, oauth2.SetAuthURLParam("acr_values", s.SSO.ACR))
	}
	return party.AuthCodeURL(f.State, options...), entrust(s, f), nil
}

// FinishSSO checks the provider's answer, and returns a ticket for SignIn.
func (s *Service) FinishSSO(ctx context.Context, kept, state, code string) (ticket, next string, err error) {
	f, ok := reclaim[flow](s, kept)
	if !ok || subtle.ConstantTimeCompare([]byte(state), []byte(f.State)) != 1 {
		return "", "", errFlow.New()
	}
	party, err := s.discover(ctx)
	if err != nil {
		return "", "", err
	}
	visitor, err := s.redeem(oidc.ClientContext(ctx, party.client), party, f, code)
	if err != nil {
		return "", "", errProviderAnswer.New().Because(err)
	}
	return entrust(s, visitor), f.Next, nil
}

func (s *Service) redeem(ctx context.Context, party *relyingParty, f flow, code string) (Visitor, error) {
	if code == "" {
		return Visitor{}, errors.New("the provider sent no code")
	}
	answer, err := party.Exchange(ctx, code, oauth2.VerifierOption(f.Verifier))
	if err != nil {
		return Visitor{}, err
	}
	signed, _ := answer.Extra("id_token").(string)
	id, err := party.verifier.Verify(ctx, signed)
	if err != nil {
		return Visitor{}, err
	}
	var claims struct {
		Username string   `json:"preferred_username"`
		Name     string   `json:"name"`
		Party    string   `json:"azp"`
		Class    string   `json:"acr"`
		Methods  []string `json:"amr"`
	}
	if err := id.Claims(&claims); err != nil {
		return Visitor{}, err
	}
	if id.Nonce != f.Nonce || id.Subject == "" || cmp.Or(claims.Party, s.SSO.ClientID) != s.SSO.ClientID {
		return Visitor{}, errors.New("the ID token has no subject, or is for another sign-in")
	}
	name := cmp.Or(claims.Username, claims.Name)
	if checkName(name) != nil {
		name = fmt.Sprintf("%.64q", id.Subject)
	}
	strong := slices.Contains(claims.Methods, "mfa") || s.SSO.ACR != "" && claims.Class == s.SSO.ACR
	return Visitor{Identity: id.Issuer + " " + strconv.Quote(id.Subject), Name: name, Strong: strong}, nil
}

// Visitor says whom a ticket is for.
func (s *Service) Visitor(ctx context.Context, ticket string) (Visitor, error) {
	visitor, ok := reclaim[Visitor](s, ticket)
	if !ok {
		return Visitor{}, errFlow.New()
	}
	username, err := store.Value[string](s.db.QueryRowContext(ctx, "SELECT username FROM accounts WHERE identity = $1 AND identity <> ''", visitor.Identity))
	if visitor.Username = username; errors.Is(err, sql.ErrNoRows) {
		return visitor, nil
	}
	return visitor, err
}

// connect lets a visitor, if there is one, sign in as the account from now on. Only the account's
// holder gets here, so no administrator can connect an account to themselves.
func (s *Service) connect(ctx context.Context, tx *sql.Tx, account string, visitor Visitor) error {
	if visitor.Identity == "" {
		return nil
	}
	if _, err := tx.ExecContext(ctx, "UPDATE accounts SET identity = $2 WHERE id = $1", account, visitor.Identity); err != nil {
		return err
	}
	return s.record(ctx, tx, account, account, "sso_connected", visitor.Name)
}

// Disconnect ends single sign-on for the caller's account.
func (s *Service) Disconnect(ctx context.Context, p access.Principal) error {
	_, err := s.change(ctx, p.Account, func(tx *sql.Tx, a Account) error {
		if !a.SSO {
			return nil
		}
		if _, err := tx.ExecContext(ctx, "UPDATE accounts SET identity = '' WHERE id = $1", a.ID); err != nil {
			return err
		}
		return s.record(ctx, tx, a.ID, a.ID, "sso_disconnected", "")
	})
	return err
}

type entrusted[T any] struct {
	Value T
	Until time.Time
}

// entrust seals a value for a browser to keep for FlowLife. Its type is the seal's purpose.
func entrust[T any](s *Service, value T) string {
	plain, _ := json.Marshal(entrusted[T]{value, s.now().Add(FlowLife)}) // strings and a time
	return base64.RawURLEncoding.EncodeToString(s.Keys.Seal(fmt.Sprintf("%T", value), plain))
}

func reclaim[T any](s *Service, text string) (value T, ok bool) {
	sealed, _ := base64.RawURLEncoding.DecodeString(text) // a part does not unseal
	plain, err := s.Keys.Unseal(fmt.Sprintf("%T", value), sealed)
	var e entrusted[T]
	if err != nil || json.Unmarshal(plain, &e) != nil || s.now().After(e.Until) {
		return value, false
	}
	return e.Value, true
}
