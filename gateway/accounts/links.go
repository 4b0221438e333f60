package accounts

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	// LinkPath is followed by a link's secret in the console's address for it.
	LinkPath = "/link/"
	// LinkLife is how long a link can wait to be used.
	LinkLife = 72 * time.Hour
)

var (
	errLink = fault.Define(fault.NotFound, "link.invalid",
		"the link has been used, replaced or has expired; ask an administrator for a new one", "链接已使用、已被替换或已过期，请向管理员索取新链接")
)

// Invitation is a one-time link for choosing a password. It is shown once and never stored.
type Invitation struct {
	Account   Account   `json:"account"`
	URL       string    `json:"url"`
	Secret    string    `json:"secret" doc:"The end of the address, for accepting the link through the API"`
	ExpiresAt time.Time `json:"expires_at"`
}

// invite ends every way into an account, and makes its link. The operator's links name the role
// that they vouch for, which then needs no approval.
func (s *Service) invite(ctx context.Context, tx *sql.Tx, a Account, vouched access.Role) (Invitation, error) {
	if err := forget(ctx, tx, a.ID, "credentials", "account_factors", "recovery_codes", "familiar_addresses"); err != nil {
		return Invitation{}, err
	}
	if _, err := tx.ExecContext(ctx, "UPDATE accounts SET password = '', password_at = 0, pending = '', identity = '' WHERE id = $1", a.ID); err != nil {
		return Invitation{}, err
	}
	a, err := s.find(ctx, tx, a.ID)
	if err != nil {
		return Invitation{}, err
	}
	return s.newLink(ctx, tx, a, vouched)
}

func (s *Service) newLink(ctx context.Context, tx *sql.Tx, a Account, vouched access.Role) (Invitation, error) {
	issued, err := s.issue(ctx, tx, link, a.ID, Token{Label: string(vouched)}, LinkLife)
	return Invitation{a, s.PublicURL + LinkPath + issued.Secret, issued.Secret, issued.ExpiresAt}, err
}

// Reset makes a new link for an account whose holder lost the last one, their phone or their
// password. The old password, factors, sessions, tokens and links stop working at once.
func (s *Service) Reset(ctx context.Context, p access.Principal, who string) (invitation Invitation, err error) {
	if err := p.Require(access.SysAdmin); err != nil {
		return Invitation{}, err
	}
	_, err = s.change(ctx, who, func(tx *sql.Tx, a Account) error {
		if a.State == Disabled {
			return errDisabled.New()
		}
		if invitation, err = s.invite(ctx, tx, a, ""); err != nil {
			return err
		}
		return s.record(ctx, tx, a.ID, p.Account, "reset", "")
	})
	if err != nil {
		return Invitation{}, err
	}
	return invitation, nil
}

// Link returns the account that a link is for, without using the link up. An account with no ID
// is an administrator yet to be made, who also chooses a username and a name.
func (s *Service) Link(ctx context.Context, secret string) (Account, error) {
	account, _, err := s.linked(ctx, s.db, secret)
	return account, err
}

func (s *Service) linked(ctx context.Context, q store.Querier, secret string) (a Account, vouched access.Role, err error) {
	err = q.QueryRowContext(ctx, "SELECT account, label FROM credentials WHERE digest = $1 AND kind = $2 AND expires_at > $3",
		digest(secret), link, s.now().UnixMilli()).Scan(&a.ID, &vouched)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return Account{}, "", errLink.New()
	case err != nil || a.ID == "":
		return Account{Role: vouched, State: Invited}, vouched, err
	}
	a, err = s.find(ctx, q, a.ID)
	return a, vouched, err
}
