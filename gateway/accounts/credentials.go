package accounts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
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

// issue stores a new credential and returns it with its secret.
func (s *Service) issue(ctx context.Context, tx *sql.Tx, k kind, account, label string, life time.Duration) (Token, error) {
	now := instant(s.now().UnixMilli())
	t := Token{ID: rand.Text()[:12], Label: label, Secret: rand.Text() + rand.Text(), CreatedAt: now, ExpiresAt: now.Add(life)}
	if k == token {
		t.Secret = TokenPrefix + t.Secret
	}
	if _, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE expires_at <= $1", now.UnixMilli()); err != nil {
		return Token{}, err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO credentials (digest, id, kind, account, label, created_at, used_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, 0, $7)`,
		digest(t.Secret), t.ID, k, account, label, now.UnixMilli(), t.ExpiresAt.UnixMilli())
	return t, err
}

func revokeAll(ctx context.Context, tx *sql.Tx, account string) error {
	_, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE account = $1", account)
	return err
}

// authenticate returns the holder of a session or token.
func (s *Service) authenticate(ctx context.Context, k kind, secret string) (access.Principal, error) {
	key, now := credentialKey{k, sha256.Sum256([]byte(secret))}, s.now()
	known := s.known.current(now)
	cached, ok := known.Load(key)
	if !ok {
		p, err := s.readHolder(ctx, k, digest(secret), now)
		if err != nil {
			return access.Principal{}, err
		}
		// Had access been ended during the read, this map would already be out of use.
		known.Store(key, p)
		cached = p
	}
	p, _ := cached.(access.Principal)
	if err := s.requireAgency(ctx, p); err != nil {
		return access.Principal{}, err
	}
	return p, nil
}

func (s *Service) readHolder(ctx context.Context, k kind, digest string, now time.Time) (p access.Principal, err error) {
	var created, used int64
	err = s.db.QueryRowContext(ctx, `
		SELECT a.id, name, role, agency, c.created_at, used_at FROM credentials c JOIN accounts a ON a.id = account
		WHERE digest = $1 AND kind = $2 AND expires_at > $3 AND NOT disabled`, digest, k, now.UnixMilli(),
	).Scan(&p.Account, &p.Name, &p.Role, &p.Agency, &created, &used)
	switch {
	case errors.Is(err, sql.ErrNoRows), err == nil && k == session && now.Sub(instant(max(created, used))) > SessionIdle:
		return p, ErrSignedOut.New()
	case err == nil && now.Sub(instant(used)) > touchEvery:
		_, err = s.db.ExecContext(ctx, "UPDATE credentials SET used_at = $2 WHERE digest = $1 AND used_at = $3", digest, now.UnixMilli(), used)
	}
	return p, err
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
