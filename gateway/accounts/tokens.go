package accounts

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// TokenPrefix starts every API token, so that one left in a log or a repository can be found.
const TokenPrefix = "cct_"

// Limits on API tokens.
const (
	DefaultTokenDays = 90
	MaxTokenDays     = 730
	MaxTokens        = 100 // for each account
)

var (
	errTokenDays = fault.Define(fault.Invalid, "token.days",
		"a token lasts from 1 to %d days", "令牌有效期应为 1 至 %d 天")
	errTokenCount = fault.Define(fault.Conflict, "token.too_many",
		"the account already has %d tokens; revoke one first", "账号已有 %d 个令牌，请先撤销不用的令牌")
)

// Token lets a program act as an account.
type Token struct {
	ID        string    `json:"id"`
	Label     string    `json:"label"`
	Secret    string    `json:"token,omitempty" doc:"The bearer token; given once, when it is made"`
	CreatedAt time.Time `json:"created_at"`
	UsedAt    time.Time `json:"used_at,omitzero" doc:"To the minute"`
	ExpiresAt time.Time `json:"expires_at"`
}

// TokenRequest describes a new token.
type TokenRequest struct {
	Label string `json:"label,omitempty" doc:"What the token is for"`
	Days  int    `json:"days,omitempty" doc:"How long it lasts: 90 by default, 730 at most"`
}

// Authenticate returns the holder of an API token. Nearly every call is answered from memory.
func (s *Service) Authenticate(ctx context.Context, secret string) (access.Principal, error) {
	return s.authenticate(ctx, token, secret)
}

// CreateToken makes a token for the caller's own account.
func (s *Service) CreateToken(ctx context.Context, p access.Principal, in TokenRequest) (t Token, err error) {
	err = store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		// A reset may have come between the request's authentication and now.
		if account, err := s.find(ctx, tx, p.Account); err != nil {
			return err
		} else if account.State == Invited || account.State == Disabled {
			return ErrSignedOut.New()
		}
		t, err = s.issueToken(ctx, tx, p.Account, in)
		return err
	})
	return t, err
}

// SignInForToken makes a token for someone who gives their password.
func (s *Service) SignInForToken(ctx context.Context, in SignIn, request TokenRequest) (t Token, err error) {
	// A bad request is refused first, so that it does not count as a failed sign-in.
	if request, err = request.check(); err != nil {
		return Token{}, err
	}
	err = s.withPassword(ctx, in, func(tx *sql.Tx, a Account) error {
		t, err = s.issueToken(ctx, tx, a.ID, request)
		return err
	})
	return t, err
}

func (in TokenRequest) check() (TokenRequest, error) {
	var problems fault.List
	in = TokenRequest{cmp.Or(strings.TrimSpace(in.Label), "API"), cmp.Or(in.Days, DefaultTokenDays)}
	if problem := checkName(in.Label); problem != nil {
		problems.Add(problem.At("label"))
	}
	if in.Days < 1 || in.Days > MaxTokenDays {
		problems.Add(errTokenDays.New(MaxTokenDays).At("days"))
	}
	return in, problems.Err()
}

func (s *Service) issueToken(ctx context.Context, tx *sql.Tx, account string, in TokenRequest) (Token, error) {
	in, err := in.check()
	if err != nil {
		return Token{}, err
	}
	held, err := store.Value[int](tx.QueryRowContext(ctx, "SELECT count(*) "+liveTokens, account, s.now().UnixMilli()))
	if err != nil {
		return Token{}, err
	} else if held >= MaxTokens {
		return Token{}, errTokenCount.New(held)
	}
	t, err := s.issue(ctx, tx, token, account, in.Label, time.Duration(in.Days)*24*time.Hour)
	if err != nil {
		return Token{}, err
	}
	return t, s.record(ctx, tx, account, account, "token_created", t.ID+" "+t.Label)
}

const liveTokens = "FROM credentials WHERE account = $1 AND kind = 'token' AND expires_at > $2 "

// Tokens lists the caller's tokens, newest first, without their secrets.
func (s *Service) Tokens(ctx context.Context, p access.Principal, r page.Request) (page.Of[Token], error) {
	scan := func(row store.Row) (t Token, err error) {
		var created, used, expires int64
		err = row.Scan(&t.ID, &t.Label, &created, &used, &expires)
		t.CreatedAt, t.ExpiresAt = instant(created), instant(expires)
		if used > 0 {
			t.UsedAt = instant(used)
		}
		return t, err
	}
	return store.Page(ctx, s.db, r, scan, "SELECT id, label, created_at, used_at, expires_at "+liveTokens+"ORDER BY created_at DESC, id",
		p.Account, s.now().UnixMilli())
}

// RevokeToken ends one of the caller's tokens at once.
func (s *Service) RevokeToken(ctx context.Context, p access.Principal, id string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		label, err := store.Value[string](tx.QueryRowContext(ctx,
			"DELETE FROM credentials WHERE id = $1 AND account = $2 AND kind = $3 RETURNING label", id, p.Account, token))
		if errors.Is(err, sql.ErrNoRows) {
			return fault.ErrNotFound.New(fault.Text{EN: "token", ZH: "令牌"}, id)
		} else if err != nil {
			return err
		}
		return s.record(ctx, tx, p.Account, p.Account, "token_revoked", id+" "+label)
	})
}
