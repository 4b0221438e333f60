package accounts

import (
	"context"
	"database/sql"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Acceptance is the answer to a link.
type Acceptance struct {
	Secret   string `json:"secret" doc:"The end of the link's address"`
	Password string `json:"password"`
	Username string `json:"username,omitempty" doc:"Only when the link makes an administrator"`
	Name     string `json:"name,omitempty" doc:"Only when the link makes an administrator"`
	Enrolment
	SignIn bool `json:"sign_in,omitempty" doc:"Also give a token, unless the account must wait for approval"`
}

// Accepted is an account whose holder has just used its link.
type Accepted struct {
	Account
	RecoveryCodes []string `json:"recovery_codes,omitempty" doc:"Given once, if an authenticator was set up"`
	Secret        string   `json:"token,omitempty"`
}

// Accept sets the password and the authenticator, and uses the link up. A refused answer leaves the link good.
func (s *Service) Accept(ctx context.Context, in Acceptance) (Accepted, error) {
	return s.accept(ctx, in, func(tx *sql.Tx, a proven) (Token, error) {
		return s.issueToken(ctx, tx, holder{Principal: a.Principal(), scopes: Scopes}, TokenRequest{})
	})
}

// AcceptInBrowser is Accept, with a session's secret in place of a token.
func (s *Service) AcceptInBrowser(ctx context.Context, in Acceptance) (Accepted, error) {
	in.SignIn = true
	return s.accept(ctx, in, func(tx *sql.Tx, a proven) (Token, error) { return s.openSession(ctx, tx, a) })
}

func (s *Service) accept(ctx context.Context, in Acceptance, enter func(*sql.Tx, proven) (Token, error)) (out Accepted, err error) {
	if out.Account, err = s.Link(ctx, in.Secret); err != nil {
		return Accepted{}, err
	}
	defer func() { access.Identify(ctx, out.Principal()) }()
	policy, err := s.Rules()
	if err != nil {
		return out, err
	}
	profile, problems := Profile{Username: out.Username}, fault.List(nil)
	if out.ID == "" {
		profile, problems = s.check(ctx, Profile{Username: in.Username, Name: in.Name, Role: out.Role}, "")
	}
	if problem := checkPassword(profile.Username, in.Password, policy.PasswordLength); problem != nil {
		problems.Add(problem.At("password"))
	}
	if err := problems.Err(); err != nil {
		return out, err
	}
	var hash string
	if err := s.hasher.inTurn(ctx, func() error { hash = s.hasher.newHash(in.Password); return nil }); err != nil {
		return out, err
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		taken, err := s.take(ctx, tx, in, profile, hash, policy)
		if err == nil && in.SignIn && s.admit(ctx, taken.Account) == nil {
			var t Token
			t, err = enter(tx, proven{Account: taken.Account, policy: policy})
			taken.Secret = t.Secret
		}
		if err == nil {
			out = taken
		}
		return err
	})
	return out, err
}

func (s *Service) take(ctx context.Context, tx *sql.Tx, in Acceptance, profile Profile, hash string, policy Policy) (out Accepted, err error) {
	// Read again under the write lock, so that of two answers only one wins.
	a, vouched, err := s.linked(ctx, tx, in.Secret)
	if err != nil {
		return out, err
	}
	if _, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE digest = $1", digest(in.Secret)); err != nil {
		return out, err
	}
	if a.ID == "" {
		if a, err = s.insert(ctx, tx, "", profile); err != nil {
			return out, err
		}
	}
	if err := s.setPassword(ctx, tx, a, hash); err != nil {
		return out, err
	}
	if out.RecoveryCodes, err = s.offer(ctx, tx, a.ID, in.Enrolment, policy); err != nil {
		return out, err
	}
	if err := s.arrive(ctx, tx, a.ID, addressOf(ctx)); err != nil {
		return out, err
	}
	if vouched != a.Role {
		if err := s.hold(ctx, tx, a.ID); err != nil {
			return out, err
		}
	}
	out.Account, err = s.find(ctx, tx, a.ID)
	return out, err
}
