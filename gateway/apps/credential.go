package apps

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// SecretPrefix starts every credential's secret, so that one left in a log or a repository can be found.
const SecretPrefix = "cca_"

// Limits on credentials.
const (
	DefaultDays         = 365
	MaxDays             = 730
	DefaultOverlapHours = 24
	MaxOverlapHours     = 30 * 24
	MaxCredentials      = 10 // that work at once, for one application and grant
)

// The states of a credential. The first two work.
const (
	Working     = "working"
	Overlapping = "overlapping" // it has been replaced, and ends soon
	Expired     = "expired"
	Revoked     = "revoked"
)

var (
	errDays = fault.Define(fault.Invalid, "credential.days",
		"a credential lasts from 1 to %d days", "凭据有效期应为 1 至 %d 天")
	errOverlap = fault.Define(fault.Invalid, "credential.overlap",
		"the overlap is from 0 to %d hours", "新旧凭据并行时间应为 0 至 %d 小时")
	errCredentials = fault.Define(fault.Conflict, "credential.too_many",
		"the application already has %d working credentials for this use; revoke one first", "该应用在此用途下已有 %d 个有效凭据，请先吊销不用的凭据")
	errNotRotatable = fault.Define(fault.Conflict, "credential.ended",
		"the credential %s has been replaced or revoked; issue a new one", "凭据 %s 已被轮换或吊销，请签发新凭据")
)

// Credential lets an application read under one grant, or else push its agency's data.
type Credential struct {
	ID          string    `json:"id"`
	Application string    `json:"application"`
	Grant       string    `json:"grant,omitempty" doc:"The one grant that it reads under. Without one it can only push"`
	Secret      string    `json:"secret,omitempty" doc:"Given once, when it is made"`
	State       string    `json:"state" enum:"working,overlapping,expired,revoked"`
	ReplacedBy  string    `json:"replaced_by,omitempty"`
	CreatedBy   string    `json:"created_by"`
	CreatedAt   time.Time `json:"created_at"`
	UsedAt      time.Time `json:"used_at,omitzero" doc:"To the minute"`
	ExpiresAt   time.Time `json:"expires_at"`
}

// CredentialRequest describes a new credential.
type CredentialRequest struct {
	Grant string `json:"grant,omitempty" doc:"A grant that names the application. Leave it out for a credential that pushes data"`
	Days  int    `json:"days,omitempty" doc:"How long it lasts: 365 by default, 730 at most"`
}

// Rotation describes the change from one credential to the next.
type Rotation struct {
	OverlapHours *int `json:"overlap_hours,omitempty" doc:"How long the old one goes on working: 24 by default, 720 at most"`
	Days         int  `json:"days,omitempty" doc:"How long the new one lasts"`
}

// Issue makes a credential. One for a grant may be made before the grant is approved.
func (s *Service) Issue(ctx context.Context, p access.Principal, id string, in CredentialRequest) (c Credential, err error) {
	app, err := s.find(ctx, p, id, Keepers)
	if err != nil {
		return Credential{}, err
	}
	if in.Grant != "" {
		item, err := s.platform.Index.Get(ledgerpb.GrantKey(in.Grant))
		if err != nil {
			return Credential{}, err
		}
		if grant := item.GetGrant(); grant.GetConsumer() != app.Agency {
			return Credential{}, fault.ErrNotFound.New(rules.GrantNoun, in.Grant).At("grant")
		} else if grant.Terms.GetApp() != app.ID {
			return Credential{}, ErrOtherApplication.New(in.Grant).At("grant")
		}
	}
	err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		c, err = s.issue(ctx, tx, p, app.ID, in)
		return err
	})
	return c, err
}

// Grants returns the grants that name an application and have not ended, which are those that a
// credential is worth issuing for. It checks no role.
func (s *Service) Grants(app Application) (grants []*ledgerpb.Grant, err error) {
	err = s.platform.Index.Since(index.GrantsNaming(app.ID), 0, func(item index.Item) error {
		if g := item.GetGrant(); (g.Consumer == app.Agency || g.Provider == app.Agency) && g.Amendment == nil && rules.GrantOpen(g, s.Now().UnixMilli()) {
			grants = append(grants, g)
		}
		return nil
	})
	return grants, err
}

func (s *Service) issue(ctx context.Context, tx *sql.Tx, p access.Principal, app string, in CredentialRequest) (Credential, error) {
	days, now := cmp.Or(in.Days, DefaultDays), s.now()
	if days < 1 || days > MaxDays {
		return Credential{}, errDays.New(MaxDays).At("days")
	}
	held, err := store.Value[int](tx.QueryRowContext(ctx,
		"SELECT count(*) FROM application_credentials WHERE application = $1 AND grant_id = $2 AND expires_at > $3", app, in.Grant, now.UnixMilli()))
	if err != nil {
		return Credential{}, err
	} else if held >= MaxCredentials {
		return Credential{}, errCredentials.New(held)
	}
	c := Credential{
		ID: newID(), Application: app, Grant: in.Grant, Secret: SecretPrefix + rand.Text() + rand.Text(), State: Working,
		CreatedBy: p.Name, CreatedAt: now, ExpiresAt: now.AddDate(0, 0, days),
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO application_credentials (id, digest, application, grant_id, created_by, created_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		c.ID, lake.Digest([]byte(c.Secret)), app, c.Grant, p.Name, now.UnixMilli(), c.ExpiresAt.UnixMilli())
	return c, err
}

// Rotate makes a credential for the same use as an old one, which goes on working for the overlap
// but never longer than it would have.
func (s *Service) Rotate(ctx context.Context, p access.Principal, id string, in Rotation) (next Credential, err error) {
	old, err := s.credential(ctx, p, id, Keepers)
	if err != nil {
		return Credential{}, err
	}
	hours := *cmp.Or(in.OverlapHours, new(DefaultOverlapHours))
	if hours < 0 || hours > MaxOverlapHours {
		return Credential{}, errOverlap.New(MaxOverlapHours).At("overlap_hours")
	}
	defer s.forgetCallers(ctx)
	err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		if next, err = s.issue(ctx, tx, p, old.Application, CredentialRequest{old.Grant, in.Days}); err != nil {
			return err
		}
		ends := min(old.ExpiresAt.UnixMilli(), next.CreatedAt.Add(time.Duration(hours)*time.Hour).UnixMilli())
		err := tx.QueryRowContext(ctx, `
			UPDATE application_credentials SET replaced_by = $2, expires_at = $3 WHERE id = $1 AND replaced_by = '' AND NOT revoked
			RETURNING id`, id, next.ID, ends).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			return errNotRotatable.New(id)
		}
		return err
	})
	if err != nil {
		return Credential{}, err
	}
	return next, nil
}

// Revoke ends a credential at once.
func (s *Service) Revoke(ctx context.Context, p access.Principal, id string) (Credential, error) {
	if _, err := s.credential(ctx, p, id, Stoppers); err != nil {
		return Credential{}, err
	}
	err := s.change(ctx, "UPDATE application_credentials SET revoked = TRUE, expires_at = $2 WHERE id = $1 AND expires_at > $2", id, s.Now().UnixMilli())
	if err != nil {
		return Credential{}, err
	}
	return s.credential(ctx, p, id, Stoppers)
}

// Credentials pages an application's credentials, newest first, without their secrets.
func (s *Service) Credentials(ctx context.Context, p access.Principal, id string, r page.Request) (page.Of[Credential], error) {
	app, err := s.Get(ctx, p, id)
	if err != nil {
		return page.Of[Credential]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, s.scanCredential, selectIssued+"WHERE application = $1 ORDER BY c.created_at DESC, c.id", app.ID)
}

func (s *Service) credential(ctx context.Context, p access.Principal, id string, roles []access.Role) (Credential, error) {
	if err := p.Require(roles...); err != nil {
		return Credential{}, err
	}
	c, err := s.scanCredential(s.platform.DB.QueryRowContext(ctx, selectIssued+"WHERE c.id = $1 AND $2 IN ('', agency)", id, p.Agency))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.ErrNotFound.New(fault.Text{EN: "credential", ZH: "凭据"}, id)
	}
	return c, err
}

const selectIssued = `
	SELECT c.id, application, grant_id, replaced_by, revoked, c.created_by, c.created_at, used_at, expires_at
	FROM application_credentials c JOIN applications a ON a.id = application `

func (s *Service) scanCredential(row store.Row) (c Credential, err error) {
	var revoked bool
	var created, used, expires int64
	err = row.Scan(&c.ID, &c.Application, &c.Grant, &c.ReplacedBy, &revoked, &c.CreatedBy, &created, &used, &expires)
	c.CreatedAt, c.UsedAt, c.ExpiresAt = store.Instant(created), store.Instant(used), store.Instant(expires)
	switch {
	case revoked:
		c.State = Revoked
	case !c.ExpiresAt.After(s.Now()):
		c.State = Expired
	case c.ReplacedBy != "":
		c.State = Overlapping
	default:
		c.State = Working
	}
	return c, err
}
