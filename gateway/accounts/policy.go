package accounts

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
)

const day = 24 * time.Hour

// Config is what the operator says of sign-in. No administrator can change it.
type Config struct {
	// Basic makes the second factor optional, and does without approval and without expiry of
	// passwords and accounts, as far as the published policy allows.
	Basic bool
	SSO   Provider
}

// Policy is the rules of sign-in in force on the node.
type Policy struct {
	Level3         bool `json:"level3" doc:"Every account needs a second factor and a security administrator's approval"`
	PasswordLength int  `json:"password_length"`
	PasswordDays   int  `json:"password_days" doc:"0 if passwords do not expire"`
	Failures       int  `json:"failures"`
	LockMinutes    int  `json:"lock_minutes"`
	IdleMinutes    int  `json:"idle_minutes"`
	SessionHours   int  `json:"session_hours"`
	UnusedDays     int  `json:"unused_days" doc:"0 if unused accounts stay enabled"`
	TokenDays      int  `json:"token_days"`
}

// Policy tells any account the rules.
func (s *Service) Policy(_ context.Context, p access.Principal) (Policy, error) {
	if err := p.Require(access.Roles...); err != nil {
		return Policy{}, err
	}
	return s.Rules()
}

// Rules is Policy for the pages that lead to signing in, and checks no caller.
func (s *Service) Rules() (Policy, error) {
	norms, err := s.Norms()
	_, demanded := norms.SignIn(rules.SignInLevel3)
	level3 := demanded || !s.Basic
	always := func(setting string) int {
		value, _ := norms.SignIn(setting)
		return value
	}
	atLevel3 := func(setting string) int {
		if value, published := norms.SignIn(setting); published || level3 {
			return value
		}
		return 0
	}
	return Policy{
		Level3: level3, PasswordLength: always(rules.SignInPasswordLength), PasswordDays: atLevel3(rules.SignInPasswordDays),
		Failures: always(rules.SignInFailures), LockMinutes: always(rules.SignInLockMinutes),
		IdleMinutes: always(rules.SignInIdleMinutes), SessionHours: always(rules.SignInSessionHours),
		UnusedDays: atLevel3(rules.SignInUnusedDays), TokenDays: always(rules.SignInTokenDays),
	}, err
}

// life is the longest that a session or token lasts. It also cuts short those made under looser rules.
func (p Policy) life(k kind) time.Duration {
	if k == session {
		return time.Duration(p.SessionHours) * time.Hour
	}
	return time.Duration(p.TokenDays) * day
}

// PasswordExpiry is when an account must choose a new password, or the zero time.
func (p Policy) PasswordExpiry(a Account) time.Time {
	if p.PasswordDays == 0 || a.PasswordAt.IsZero() {
		return time.Time{}
	}
	return a.PasswordAt.Add(time.Duration(p.PasswordDays) * day)
}

func (p Policy) end(k kind, created, expires int64) time.Time {
	return store.Instant(min(expires, created+p.life(k).Milliseconds()))
}
