package accounts

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// TokenPrefix starts every API token, so that one left in a log or a repository can be found.
const TokenPrefix = "cct_"

// Limits on API tokens. The policy says how long one may last.
const (
	DefaultTokenDays = 90
	MaxTokens        = 100 // for each account
)

var (
	errTokenDays = fault.Define(fault.Invalid, "token.days",
		"a token lasts from 1 to %d days", "令牌有效期应为 1 至 %d 天")
	errOutlasts = fault.Define(fault.Invalid, "token.outlasts",
		"a token cannot outlast the one that makes it, which ends on %s; sign in for a longer one", "新令牌不能晚于当前令牌失效（%s）；如需更长期限，请重新登录获取")
	errTokenCount = fault.Define(fault.Conflict, "token.too_many",
		"the account already has %d tokens; revoke one first", "账号已有 %d 个令牌，请先撤销不用的令牌")
)

// Token lets a program act as an account.
type Token struct {
	ID        string    `json:"id"`
	Label     string    `json:"label"`
	Scopes    []Scope   `json:"scopes"`
	Secret    string    `json:"token,omitempty" doc:"The bearer token; given once, when it is made"`
	CreatedAt time.Time `json:"created_at"`
	UsedAt    time.Time `json:"used_at,omitzero" doc:"To the minute"`
	ExpiresAt time.Time `json:"expires_at"`
}

// TokenRequest describes a new token.
type TokenRequest struct {
	Label  string  `json:"label,omitempty" doc:"What the token is for"`
	Days   int     `json:"days,omitempty" doc:"How long it lasts: 90 by default and 730 at most, unless the policy says less"`
	Scopes []Scope `json:"scopes,omitempty" doc:"Any of read, write, data, account and metrics; by default all that the caller has"`
}

// Authenticate returns the holder of an API token that has the scopes. Nearly every call is answered from memory.
func (s *Service) Authenticate(ctx context.Context, secret string, needs ...Scope) (access.Principal, error) {
	h, err := s.authenticate(ctx, token, secret)
	if err != nil {
		return access.Principal{}, err
	}
	if problem := requireScopes(h.scopes, needs); problem != nil {
		access.Identify(ctx, h.Principal)
		return access.Principal{}, problem
	}
	return h.Principal, nil
}

// CreateToken makes a token for the account of a caller who has a session.
func (s *Service) CreateToken(ctx context.Context, p access.Principal, in TokenRequest) (Token, error) {
	return s.createToken(ctx, holder{Principal: p, scopes: Scopes}, in)
}

// DeriveToken makes a token for the holder of another, which it neither exceeds nor outlasts.
func (s *Service) DeriveToken(ctx context.Context, secret string, in TokenRequest) (Token, error) {
	h, err := s.authenticate(ctx, token, secret)
	if err != nil {
		return Token{}, err
	}
	return s.createToken(ctx, h, in)
}

func (s *Service) createToken(ctx context.Context, h holder, in TokenRequest) (t Token, err error) {
	err = store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		// A reset may have come between the request's authentication and now.
		if account, err := s.find(ctx, tx, h.Account); err != nil {
			return err
		} else if !account.usable() {
			return ErrSignedOut.New()
		}
		t, err = s.issueToken(ctx, tx, h, in)
		return err
	})
	return t, err
}

// SignInForToken signs a program in.
func (s *Service) SignInForToken(ctx context.Context, in SignIn, request TokenRequest) (Entry, error) {
	return s.signIn(ctx, in, func(tx *sql.Tx, a proven) (Token, error) {
		return s.issueToken(ctx, tx, holder{Principal: a.Principal(), scopes: Scopes}, request)
	})
}

// check returns the token that is asked for, and how long it lasts.
func (in TokenRequest) check(by holder, policy Policy, now time.Time) (Token, time.Duration, error) {
	var problems fault.List
	t := Token{Label: cmp.Or(strings.TrimSpace(in.Label), "API"), Scopes: by.scopes, ExpiresAt: by.until}
	if problem := checkName(t.Label); problem != nil {
		problems.Add(problem.At("label"))
	}
	days := cmp.Or(in.Days, min(DefaultTokenDays, policy.TokenDays))
	life := time.Duration(days) * day
	if days < 1 || days > policy.TokenDays {
		problems.Add(errTokenDays.New(policy.TokenDays).At("days"))
	} else if in.Days != 0 && !by.until.IsZero() && life > by.until.Sub(now)+day {
		problems.Add(errOutlasts.New(by.until.Format(time.DateOnly)).At("days"))
	}
	if i := slices.IndexFunc(in.Scopes, func(scope Scope) bool { return !slices.Contains(Scopes, scope) }); i >= 0 {
		problems.Add(fault.ErrChoice.New(in.Scopes[i], joined(Scopes, ", ")).At("scopes"))
	} else if problem := requireScopes(by.scopes, in.Scopes); problem != nil {
		problems.Add(problem.At("scopes"))
	} else if len(in.Scopes) > 0 {
		t.Scopes = slices.DeleteFunc(slices.Clone(Scopes), func(scope Scope) bool { return !slices.Contains(in.Scopes, scope) })
	}
	return t, life, problems.Err()
}

func (s *Service) issueToken(ctx context.Context, tx *sql.Tx, by holder, in TokenRequest) (Token, error) {
	policy, err := s.Rules()
	if err != nil {
		return Token{}, err
	}
	t, life, err := in.check(by, policy, s.now())
	if err != nil {
		return Token{}, err
	}
	held, err := store.Value[int](tx.QueryRowContext(ctx, "SELECT count(*) "+liveTokens, s.live(by.Account, policy)...))
	if err != nil {
		return Token{}, err
	} else if held >= MaxTokens {
		return Token{}, errTokenCount.New(held)
	}
	if t, err = s.issue(ctx, tx, token, by.Account, t, life); err != nil {
		return Token{}, err
	}
	return t, s.record(ctx, tx, by.Account, by.Account, "token_created", t.ID+" "+t.Label+" ("+joined(t.Scopes, " ")+")")
}

const liveTokens = "FROM credentials WHERE account = $1 AND kind = 'token' AND expires_at > $2 AND created_at > $3 "

// live gives the arguments of liveTokens.
func (s *Service) live(account string, policy Policy) []any {
	return []any{account, s.now().UnixMilli(), s.now().Add(-policy.life(token)).UnixMilli()}
}

// Tokens lists an account's tokens to its holder or an overseer, newest first and without their secrets.
func (s *Service) Tokens(ctx context.Context, p access.Principal, who string, r page.Request) (page.Of[Token], error) {
	account, err := s.Get(ctx, p, who)
	policy, policyErr := s.Rules()
	if err := cmp.Or(err, policyErr); err != nil {
		return page.Of[Token]{}, err
	}
	scan := func(row store.Row) (t Token, err error) {
		var (
			created, used, expires int64
			scopes                 string
		)
		err = row.Scan(&t.ID, &t.Label, &scopes, &created, &used, &expires)
		t.Scopes, t.CreatedAt, t.UsedAt, t.ExpiresAt = parseScopes(scopes), store.Instant(created), store.Instant(used), policy.end(token, created, expires)
		return t, err
	}
	return store.Page(ctx, s.db, r, scan, "SELECT id, label, scopes, created_at, used_at, expires_at "+liveTokens+"ORDER BY created_at DESC, id",
		s.live(account.ID, policy)...)
}

// RevokeToken ends a token at once, for its holder or a system or security administrator.
func (s *Service) RevokeToken(ctx context.Context, p access.Principal, who, id string) error {
	account, err := s.Get(ctx, p, who)
	if account.ID != p.Account {
		err = cmp.Or(p.Require(guardians...), err)
	}
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		label, err := store.Value[string](tx.QueryRowContext(ctx,
			"DELETE FROM credentials WHERE id = $1 AND account = $2 AND kind = $3 RETURNING label", id, account.ID, token))
		if errors.Is(err, sql.ErrNoRows) {
			return fault.ErrNotFound.New(fault.Text{EN: "token", ZH: "令牌"}, id)
		} else if err != nil {
			return err
		}
		return s.record(ctx, tx, account.ID, p.Account, "token_revoked", id+" "+label)
	})
}
