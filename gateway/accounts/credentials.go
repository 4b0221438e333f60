package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// kind keeps a secret to its one use: a link or a cookie is no good as a token.
type kind string

const (
	session kind = "session"
	token   kind = "token"
	link    kind = "link"
)

const (
	// trustFor is how long a credential is taken as good without reading it again. Changes made
	// through this Service apply at once; only those of another process wait this long.
	trustFor = time.Second
	// touchEvery bounds how often a credential's last use is written.
	touchEvery = time.Minute
)

var (
	// ErrSignedOut answers a missing, unknown, expired or revoked session or token.
	ErrSignedOut = fault.Define(fault.Unauthenticated, "access.signed_out",
		"not signed in, or the token or session has ended", "尚未登录，或令牌、会话已失效")
	errAgencyClosed = fault.Define(fault.Forbidden, "account.agency_closed",
		"the account's agency is disabled or merged; an administrator can move the account to another",
		"账号所属部门已停用或已合并，请联系管理员调整账号的部门")
)

// digest is all that is stored of a secret. Secrets are random, so no slow hash is needed.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// issue stores a new credential with a token's label, scopes and any earlier end, and returns it with its secret.
func (s *Service) issue(ctx context.Context, tx *sql.Tx, k kind, account string, t Token, life time.Duration) (Token, error) {
	now := store.Instant(s.now().UnixMilli())
	t.ID, t.Secret, t.CreatedAt = rand.Text()[:12], rand.Text()+rand.Text(), now
	if t.ExpiresAt.IsZero() || t.ExpiresAt.After(now.Add(life)) {
		t.ExpiresAt = now.Add(life)
	}
	if k == token {
		t.Secret = TokenPrefix + t.Secret
	}
	if _, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE expires_at <= $1", now.UnixMilli()); err != nil {
		return Token{}, err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO credentials (digest, id, kind, account, label, scopes, created_at, used_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, 0, $8)`,
		digest(t.Secret), t.ID, k, account, t.Label, joined(t.Scopes, " "), now.UnixMilli(), t.ExpiresAt.UnixMilli())
	return t, err
}

// forget deletes an account's rows from tables.
func forget(ctx context.Context, tx *sql.Tx, account string, tables ...string) error {
	for _, table := range tables {
		if _, err := tx.ExecContext(ctx, "DELETE FROM "+table+" WHERE account = $1", account); err != nil { //nolint:gosec // constant names
			return err
		}
	}
	return nil
}

// holder is who presents a session or a token, and how far it goes.
type holder struct {
	access.Principal
	scopes []Scope
	until  time.Time
}

// authenticate returns the holder of a session or token.
func (s *Service) authenticate(ctx context.Context, k kind, secret string) (holder, error) {
	key, now := credentialKey{k, sha256.Sum256([]byte(secret))}, s.now()
	known := s.known.current(now)
	cached, ok := known.Load(key)
	if !ok {
		h, err := s.readHolder(ctx, k, digest(secret), now)
		if err != nil {
			return holder{}, err
		}
		// Had access been ended during the read, this map would already be out of use.
		known.Store(key, h)
		cached = h
	}
	h, _ := cached.(holder)
	if err := s.requireAgency(ctx, h.Principal); err != nil {
		return holder{}, err
	}
	return h, nil
}

// readHolder judges a credential by the policy of this moment.
func (s *Service) readHolder(ctx context.Context, k kind, digest string, now time.Time) (h holder, err error) {
	var (
		created, used, expires int64
		scopes, check          string
		factor                 bool
	)
	err = s.db.QueryRowContext(ctx, `
		SELECT a.id, name, role, agency, pending, scopes, c.created_at, used_at, expires_at, EXISTS (SELECT 1 FROM account_factors f WHERE f.account = a.id)
		FROM credentials c JOIN accounts a ON a.id = c.account WHERE digest = $1 AND kind = $2 AND NOT disabled`, digest, k,
	).Scan(&h.Account, &h.Name, &h.Role, &h.Agency, &check, &scopes, &created, &used, &expires, &factor)
	if errors.Is(err, sql.ErrNoRows) {
		return h, ErrSignedOut.New()
	}
	policy, policyErr := s.Rules()
	h.scopes, h.until = parseScopes(scopes), policy.end(k, created, expires)
	idle, lacksFactor := now.Sub(store.Instant(max(created, used))) > time.Duration(policy.IdleMinutes)*time.Minute, policy.Level3 && !factor
	switch {
	case err != nil || policyErr != nil:
		return h, cmp.Or(err, policyErr)
	case !now.Before(h.until), k == session && (idle || lacksFactor):
		return h, ErrSignedOut.New()
	case check != "":
		access.Identify(ctx, h.Principal)
		return h, errPending.New(check)
	case lacksFactor:
		return h, ErrFactorRequired.New()
	case now.Sub(store.Instant(used)) <= touchEvery:
		return h, nil
	}
	return h, store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "UPDATE credentials SET used_at = $2 WHERE digest = $1", digest, now.UnixMilli()); err != nil {
			return err
		}
		return s.see(ctx, tx, h.Account)
	})
}

func (s *Service) requireAgency(ctx context.Context, p access.Principal) error {
	if p.Agency == "" {
		return nil
	}
	_, err := s.agencies.Active(ctx, p.Agency)
	if err != nil && fault.From(err).Kind < fault.Internal {
		return errAgencyClosed.New().Because(err)
	}
	return err
}

type credentialKey struct {
	kind   kind
	digest [sha256.Size]byte
}

// knownCredentials maps the credentials that were just read to their holders. The whole map is
// dropped after trustFor, which also bounds its size.
type knownCredentials struct {
	mu      sync.Mutex
	holders *sync.Map
	since   time.Time
}

func (k *knownCredentials) current(now time.Time) *sync.Map {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.holders == nil || now.Sub(k.since) > trustFor {
		k.holders, k.since = new(sync.Map), now
	}
	return k.holders
}

func (k *knownCredentials) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.holders = nil
}
