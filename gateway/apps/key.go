package apps

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Faults of keys. None quotes what was given, which may be a private key.
var (
	ErrNoKey = fault.Define(fault.Conflict, "key.none",
		"%s has lodged no encryption key, and sensitive items leave only encrypted to one", "%s 尚未登记加密公钥，敏感数据项须加密后才能交付")
	errRecipient = fault.Define(fault.Invalid, "key.unreadable",
		"give one age public key, which starts with age1", "请填写一个以 age1 开头的 age 公钥")
	errPrivate = fault.Define(fault.Invalid, "key.private",
		"this is a private key, which must stay with you; make a new pair and lodge only its public key",
		"这是私钥，不应交给任何人；请重新生成密钥对，并只登记公钥")
)

// Key is an agency's public key. The node never has the private one.
type Key struct {
	ID        string    `json:"id" doc:"The key's fingerprint"`
	Agency    string    `json:"agency"`
	Recipient string    `json:"recipient" doc:"The age public key"`
	LodgedBy  string    `json:"lodged_by"`
	LodgedAt  time.Time `json:"lodged_at"`
	RetiredAt time.Time `json:"retired_at,omitzero" doc:"Absent for the key in use"`
}

// Age returns what age encrypts to.
func (k Key) Age() (age.Recipient, error) {
	recipients, err := age.ParseRecipients(strings.NewReader(k.Recipient))
	if err != nil || len(recipients) != 1 {
		return nil, errRecipient.New().At("recipient")
	}
	return recipients[0], nil
}

// Fingerprint names a public key, briefly enough to compare by telephone.
func Fingerprint(recipient string) string {
	sum := sha256.Sum256([]byte(recipient))
	return fmt.Sprintf("%x-%x", sum[:4], sum[4:8])
}

// KeyRequest gives a public key.
type KeyRequest struct {
	Recipient string `json:"recipient" doc:"An age public key: X25519 (age1...) or post-quantum (age1pq1...)"`
}

// Lodge makes a key the one that the caller's agency is sent data under, and retires the one before.
func (s *Service) Lodge(ctx context.Context, p access.Principal, in KeyRequest) (Key, error) {
	if err := p.Require(Keepers...); err != nil {
		return Key{}, err
	}
	if strings.Contains(strings.ToUpper(in.Recipient), "AGE-SECRET-KEY-") {
		return Key{}, errPrivate.New().At("recipient")
	}
	recipient, err := Key{Recipient: strings.TrimSpace(in.Recipient)}.Age()
	if err != nil {
		return Key{}, err
	}
	// Some keys of the right form are no use, such as a point of low order.
	if _, err := age.Encrypt(io.Discard, recipient); err != nil {
		return Key{}, errRecipient.New().At("recipient")
	}
	key := Key{Agency: p.Agency, Recipient: fmt.Sprint(recipient), LodgedBy: p.Name, LodgedAt: s.now()}
	key.ID = Fingerprint(key.Recipient)
	return key, store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		now := key.LodgedAt.UnixMilli()
		if _, err := tx.ExecContext(ctx, "UPDATE agency_keys SET retired_at = $2 WHERE agency = $1 AND retired_at = 0", p.Agency, now); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO agency_keys ("+keyColumns+") VALUES ($1, $2, $3, $4, $5, 0) "+
			"ON CONFLICT (agency, id) DO UPDATE SET lodged_by = $4, lodged_at = $5, retired_at = 0",
			p.Agency, key.ID, s.platform.Keys.Seal(key.purpose(), []byte(key.Recipient)), p.Name, now)
		return err
	})
}

func (k Key) purpose() string { return "public key " + k.Agency + " " + k.ID }

// Retire takes a key out of use without lodging another, as when its private key has leaked.
func (s *Service) Retire(ctx context.Context, p access.Principal, id string) (Key, error) {
	if err := p.Require(Stoppers...); err != nil {
		return Key{}, err
	}
	retired, err := store.All(ctx, s.platform.DB, s.scanKey,
		"UPDATE agency_keys SET retired_at = $3 WHERE id = $1 AND $2 IN ('', agency) AND retired_at = 0 RETURNING "+keyColumns,
		id, p.Agency, s.Now().UnixMilli())
	if err != nil {
		return Key{}, err
	} else if len(retired) == 0 {
		return Key{}, fault.ErrNotFound.New(fault.Text{EN: "key in use", ZH: "在用公钥"}, id)
	}
	return retired[0], nil
}

// Key returns the key that an agency has in use, or ErrNoKey. It checks no role.
func (s *Service) Key(ctx context.Context, agency string) (Key, error) {
	key, err := s.scanKey(s.platform.DB.QueryRowContext(ctx, "SELECT "+keyColumns+" FROM agency_keys WHERE agency = $1 AND retired_at = 0", agency))
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNoKey.New(s.agencies.Name(agency))
	}
	return key, err
}

// Keys pages the keys that the caller may see, each agency's newest first.
func (s *Service) Keys(ctx context.Context, p access.Principal, f Filter) (page.Of[Key], error) {
	if err := p.Require(Readers...); err != nil {
		return page.Of[Key]{}, err
	}
	return store.Page(ctx, s.platform.DB, f.Request, s.scanKey, "SELECT "+keyColumns+
		" FROM agency_keys WHERE $1 IN ('', agency) AND $2 IN ('', agency) ORDER BY agency, retired_at <> 0, lodged_at DESC, id", p.Agency, f.Agency)
}

const keyColumns = "agency, id, recipient, lodged_by, lodged_at, retired_at"

func (s *Service) scanKey(row store.Row) (k Key, err error) {
	var sealed []byte
	var lodged, retired int64
	if err := row.Scan(&k.Agency, &k.ID, &sealed, &k.LodgedBy, &lodged, &retired); err != nil {
		return Key{}, err
	}
	recipient, err := s.platform.Keys.Unseal(k.purpose(), sealed)
	if err != nil {
		return Key{}, fmt.Errorf("the key %s of agency %s %w", k.ID, k.Agency, err)
	}
	k.Recipient, k.LodgedAt, k.RetiredAt = string(recipient), store.Instant(lodged), store.Instant(retired)
	return k, nil
}
