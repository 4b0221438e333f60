package accounts

import (
	"context"
	"database/sql"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// A session ends after SessionIdle without a request, and after SessionLife in any case.
const (
	SessionIdle = 30 * time.Minute
	SessionLife = 12 * time.Hour
)

// StartSession checks a password and returns the secret for a browser's cookie.
func (s *Service) StartSession(ctx context.Context, in SignIn) (secret string, err error) {
	err = s.withPassword(ctx, in, func(tx *sql.Tx, a Account) error {
		issued, err := s.issue(ctx, tx, session, a.ID, "", SessionLife)
		if err != nil {
			return err
		}
		secret = issued.Secret
		return s.record(ctx, tx, a.ID, a.ID, "signed_in", in.Address)
	})
	return secret, err
}

// Session returns the holder of a session, and keeps it alive.
func (s *Service) Session(ctx context.Context, secret string) (access.Principal, error) {
	return s.authenticate(ctx, session, secret)
}

// EndSession signs a browser out.
func (s *Service) EndSession(ctx context.Context, secret string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE digest = $1 AND kind = $2", digest(secret), session)
		return err
	})
}

// PasswordChange is a holder's own change of password.
type PasswordChange struct {
	Current  string `json:"current"`
	Password string `json:"password"`
}

// ChangePassword sets the caller's password and ends all the account's sessions. Tokens stay.
// A wrong current password counts as a failed sign-in.
func (s *Service) ChangePassword(ctx context.Context, p access.Principal, in PasswordChange) error {
	account, err := s.find(ctx, s.db, p.Account)
	if err != nil {
		return err
	}
	hash, err := s.hasher.hashNew(ctx, account.Username, in.Password)
	if err != nil {
		return err
	}
	defer s.known.forget()
	err = s.withPassword(ctx, SignIn{Username: account.Username, Password: in.Current}, func(tx *sql.Tx, a Account) error {
		return s.setPassword(ctx, tx, a, hash)
	})
	if errWrongPassword.Is(err) {
		return errCurrentPassword.New().At("current")
	}
	return err
}

func (s *Service) setPassword(ctx context.Context, tx *sql.Tx, a Account, hash string) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE account = $1 AND kind <> $2", a.ID, token); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "UPDATE accounts SET password = $2, password_at = $3 WHERE id = $1", a.ID, hash, s.now().UnixMilli()); err != nil {
		return err
	}
	if err := clearFailures(ctx, tx, a.Username); err != nil {
		return err
	}
	return s.record(ctx, tx, a.ID, a.ID, "password_set", "")
}
