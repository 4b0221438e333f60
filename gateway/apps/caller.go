package apps

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	// trustFor is how long a credential is taken as good without reading it again. A change made
	// through this process applies at once.
	trustFor = time.Second
	// touchEvery bounds how often a credential's last use is written.
	touchEvery = time.Minute
)

// Why a credential does not work.
var (
	ErrCredential = fault.Define(fault.Unauthenticated, "credential.refused",
		"this needs an application's credential that has not expired or been revoked", "需要有效的应用凭据：凭据缺失、有误、已过期或已吊销")
	ErrOtherGrant = fault.Define(fault.Forbidden, "credential.other_grant",
		"this credential was not issued for the grant %q", "该凭据不是为共享授权 %q 签发的")
	ErrOtherApplication = fault.Define(fault.Forbidden, "credential.other_application",
		"the grant %s does not name this application", "共享授权 %s 登记的不是此应用")
	ErrNotForPush = fault.Define(fault.Forbidden, "credential.not_for_push",
		"this credential reads under a grant; pushing data needs one issued without a grant", "该凭据仅用于按授权读取数据；推送数据请使用不绑定授权的凭据")
)

// Caller is an application that has shown a credential.
type Caller struct {
	App, Agency, Credential string
	// Grant is the one grant that the credential reads under. Without one it pushes.
	Grant string

	digest [sha256.Size]byte
}

// MayRead refuses a credential that was not issued for the grant.
func (c Caller) MayRead(grant string) error {
	if c.Grant == "" || c.Grant != grant {
		return ErrOtherGrant.New(grant)
	}
	return nil
}

// MayPush refuses a credential that was issued for reading.
func (c Caller) MayPush() error {
	if c.Grant != "" {
		return ErrNotForPush.New()
	}
	return nil
}

// Authenticate returns the holder of a secret. Nearly every call is answered from memory. With the
// refusal of a credential that once worked, it still says whose that was.
func (s *Service) Authenticate(ctx context.Context, secret string) (Caller, error) {
	if !strings.HasPrefix(secret, SecretPrefix) {
		return Caller{}, ErrCredential.New()
	}
	return s.authenticate(ctx, sha256.Sum256([]byte(secret)))
}

// Recheck tells the keeper of an open connection whether its credential still works.
func (s *Service) Recheck(ctx context.Context, c Caller) error {
	_, err := s.authenticate(ctx, c.digest)
	return err
}

func (s *Service) authenticate(ctx context.Context, digest [sha256.Size]byte) (Caller, error) {
	read := s.known.share(digest, s.Now(), func() (Caller, error) { return s.readCaller(context.WithoutCancel(ctx), digest) })
	caller, err := read()
	if caller.App == "" {
		s.known.drop(digest)
	}
	return caller, err
}

func (s *Service) readCaller(ctx context.Context, digest [sha256.Size]byte) (Caller, error) {
	c, now := Caller{digest: digest}, s.Now().UnixMilli()
	var name string
	var ended, disabled bool
	var used int64
	err := s.platform.DB.QueryRowContext(ctx, `
		SELECT a.id, agency, c.id, grant_id, name, disabled, revoked OR expires_at <= $2, used_at
		FROM application_credentials c JOIN applications a ON a.id = application WHERE digest = $1`, lake.NameDigest(digest[:]), now,
	).Scan(&c.App, &c.Agency, &c.Credential, &c.Grant, &name, &disabled, &ended, &used)
	switch {
	case errors.Is(err, sql.ErrNoRows), err == nil && ended:
		return c, ErrCredential.New()
	case err != nil:
		return c, err
	case disabled:
		return c, ErrDisabled.New(name)
	}
	if _, err := s.agencies.Active(ctx, c.Agency); err != nil || now-used < touchEvery.Milliseconds() {
		return c, err
	}
	_, err = s.platform.DB.ExecContext(ctx, "UPDATE application_credentials SET used_at = $2 WHERE id = $1", c.Credential, now)
	return c, err
}

const callersChanged = "applications' credentials"

// forgetCallers has every gateway read the credentials again.
func (s *Service) forgetCallers(ctx context.Context) {
	s.known.forget()
	s.platform.Cluster.Tell(ctx, callersChanged)
}

// knownCallers lets all calls with one secret within trustFor share one read of the database.
type knownCallers struct {
	mu    sync.Mutex
	reads map[[sha256.Size]byte]func() (Caller, error)
	since time.Time
}

func (k *knownCallers) share(digest [sha256.Size]byte, now time.Time, read func() (Caller, error)) func() (Caller, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.reads == nil || now.Sub(k.since).Abs() > trustFor {
		k.reads, k.since = map[[sha256.Size]byte]func() (Caller, error){}, now
	}
	if k.reads[digest] == nil {
		k.reads[digest] = sync.OnceValues(read)
	}
	return k.reads[digest]
}

// drop keeps guessed secrets from taking up memory.
func (k *knownCallers) drop(digest [sha256.Size]byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.reads, digest)
}

func (k *knownCallers) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.reads = nil
}
