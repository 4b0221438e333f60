package accounts

import (
	"context"
	"database/sql"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// SignIn is one try at signing in. The last fields answer the refusals that ask for them.
type SignIn struct {
	Username    string `json:"username" required:"true"`
	Password    string `json:"password" required:"true"`
	Code        string `json:"code,omitempty" doc:"From the authenticator, or a recovery code; answers factor.code_required"`
	NewPassword string `json:"new_password,omitempty" doc:"Answers password.expired"`
	Enrolment
	// Ticket is from FinishSSO. It stands in for the username and password of the account that is
	// connected to it. If none is, it is connected to the account that signs in.
	Ticket string `json:"-"`
}

// Entry is what a sign-in gives: a token or a session, whose secret is for a browser's cookie.
type Entry struct {
	Token
	RecoveryCodes     []string  `json:"recovery_codes,omitempty" doc:"Given once, if an authenticator was set up"`
	PasswordExpiresAt time.Time `json:"password_expires_at,omitzero"`
}

// signIn has the holder prove who they are and meet the policy, and then calls enter.
func (s *Service) signIn(ctx context.Context, in SignIn, enter func(*sql.Tx, proven) (Token, error)) (entry Entry, err error) {
	c := claim{username: in.Username, password: in.Password, code: in.Code, address: addressOf(ctx)}
	var visitor Visitor
	if in.Ticket != "" {
		if visitor, err = s.Visitor(ctx, in.Ticket); err != nil {
			return Entry{}, err
		}
	}
	if visitor.Username != "" {
		c.username, c.visitor = visitor.Username, &visitor
	} else if in.NewPassword != "" {
		c.next = &choice{in.NewPassword, "new_password"}
	}
	err = s.prove(ctx, c, func(tx *sql.Tx, a proven) (err error) {
		if !a.Factor {
			if entry.RecoveryCodes, err = s.offer(ctx, tx, a.ID, in.Enrolment, a.policy); err != nil {
				return err
			}
		}
		if c.visitor == nil {
			if err := s.renewPassword(ctx, tx, a); err != nil {
				return err
			}
			if a.nextHash == "" {
				entry.PasswordExpiresAt = a.policy.PasswordExpiry(a.Account)
			}
			if err := s.connect(ctx, tx, a.ID, visitor); err != nil {
				return err
			}
		}
		entry.Token, err = enter(tx, a)
		return err
	})
	if err != nil {
		return Entry{}, err
	}
	return entry, nil
}

func (s *Service) renewPassword(ctx context.Context, tx *sql.Tx, a proven) error {
	if a.nextHash != "" {
		return s.setPassword(ctx, tx, a.Account, a.nextHash)
	}
	if expiry := a.policy.PasswordExpiry(a.Account); !expiry.IsZero() && !s.now().Before(expiry) {
		return ErrPasswordExpired.New(a.policy.PasswordDays)
	}
	return nil
}

// StartSession signs a browser in.
func (s *Service) StartSession(ctx context.Context, in SignIn) (Entry, error) {
	return s.signIn(ctx, in, func(tx *sql.Tx, a proven) (Token, error) { return s.openSession(ctx, tx, a) })
}

func (s *Service) openSession(ctx context.Context, tx *sql.Tx, a proven) (Token, error) {
	issued, err := s.issue(ctx, tx, session, a.ID, Token{}, a.policy.life(session))
	if err != nil {
		return Token{}, err
	}
	return issued, s.record(ctx, tx, a.ID, a.ID, "signed_in", addressOf(ctx))
}

// Session returns the holder of a session, and keeps it alive.
func (s *Service) Session(ctx context.Context, secret string) (access.Principal, error) {
	h, err := s.authenticate(ctx, session, secret)
	return h.Principal, err
}

// EndSession signs a browser out.
func (s *Service) EndSession(ctx context.Context, secret string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE digest = $1 AND kind = $2", digest(secret), session)
		return err
	})
}
