package accounts

import (
	"context"
	"database/sql"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var (
	errWrongPassword = fault.Define(fault.Unauthenticated, "account.wrong_password",
		"the username or password is wrong", "用户名或密码错误")
	errCurrentPassword = fault.Define(fault.Invalid, "account.current_password",
		"this is not the current password", "当前密码不正确")
	errDisabled = fault.Define(fault.Forbidden, "account.disabled",
		"the account is disabled", "账号已停用")
)

// claim is someone's word that they hold an account.
type claim struct {
	username, password, code, address string
	// visitor, if set, is who the provider of single sign-on says they are, in place of a password.
	visitor *Visitor
	next    *choice
}

// choice is a new password, and the field that its problems are shown at.
type choice struct{ password, field string }

// proven is an account whose holder has given every factor.
type proven struct {
	Account
	policy   Policy
	nextHash string // of the claim's new password
}

// attempt is a claim that has been counted.
type attempt struct {
	claim
	proven
	counters []counter
	// vouched is set when no code is left to check: one was spent to pass a lock, or the provider checked one.
	vouched bool
}

// prove runs work in a transaction if the claim holds. If work refuses, the code stays unused.
// An unknown username takes the same steps, time and lock as a known one.
func (s *Service) prove(ctx context.Context, c claim, work func(*sql.Tx, proven) error) (err error) {
	if c.username = foldUsername(c.username); !usernamePattern.MatchString(c.username) {
		return errWrongPassword.New()
	}
	try, counted := attempt{claim: c}, false
	if try.policy, err = s.Rules(); err != nil {
		return err
	}
	err = s.hasher.inTurn(ctx, func() error {
		if err := store.Tx(ctx, s.db, func(tx *sql.Tx) error { return s.begin(ctx, tx, &try) }); err != nil {
			return err
		}
		counted = true
		return try.checkPassword(s.hasher)
	})
	if err == nil {
		err = s.write(ctx, func(tx *sql.Tx) error { return s.finish(ctx, tx, try, work) })
	}
	if err == nil || !counted {
		return err
	}
	// A client that hangs up does not keep its failure out of the history.
	if failure := s.refuse(context.WithoutCancel(ctx), try, err); failure != nil {
		return failure
	}
	return err
}

func (s *Service) begin(ctx context.Context, tx *sql.Tx, try *attempt) (err error) {
	if try.Account, err = s.find(ctx, tx, try.username); err != nil && !fault.ErrNotFound.Is(err) {
		return err
	}
	access.Identify(ctx, try.Principal()) // never an unknown username, which may be a password
	if try.vouched = try.visitor != nil && try.visitor.Strong; try.vouched {
		return nil // nothing is being guessed
	}
	try.counters, err = s.countTry(ctx, tx, try.policy, try.ID, try.username, try.address)
	if !ErrLocked.Is(err) {
		return err
	}
	// A recovery code cannot be guessed, so it buys one try at the password in spite of any lock.
	lock := err
	if try.vouched, err = s.spendRecoveryCode(ctx, tx, try.ID, try.code); err == nil && !try.vouched {
		return lock
	}
	return err
}

func (try *attempt) checkPassword(h *hasher) error {
	if try.visitor != nil {
		return nil
	} else if !h.matches(try.Account.password, try.claim.password) { //nolint:staticcheck // the account has a password too
		return errWrongPassword.New()
	} else if try.next == nil {
		return nil
	}
	var problem *fault.Error
	if try.nextHash, problem = h.successor(try.Account, try.next.password, try.policy); problem != nil {
		return problem.At(try.next.field)
	}
	return nil
}

func (s *Service) finish(ctx context.Context, tx *sql.Tx, try attempt, work func(*sql.Tx, proven) error) error {
	current, err := s.find(ctx, tx, try.ID)
	if err != nil {
		return err
	}
	if current.password != try.Account.password || try.visitor != nil && current.identity != try.visitor.Identity {
		return errWrongPassword.New() // reset in the meantime
	}
	if current.Factor && !try.vouched {
		if err := s.spendCode(ctx, tx, current.ID, try.code); err != nil {
			return err
		}
	}
	if err := s.admit(ctx, current); err != nil {
		return err
	}
	if try.vouched { // nothing was counted, and the holder's own address may be locked
		try.counters = []counter{familiarCounter(try.username, try.address, try.policy)}
	}
	if err := uncount(ctx, tx, try.counters, true); err != nil {
		return err
	}
	if err := s.arrive(ctx, tx, current.ID, try.address); err != nil {
		return err
	}
	return work(tx, proven{current, try.policy, try.nextHash})
}

// refuse records a wrong guess, and takes back the count of any other try that came to nothing.
func (s *Service) refuse(ctx context.Context, try attempt, why error) error {
	return store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		switch {
		case !errWrongPassword.Is(why) && !errWrongCode.Is(why) && !errUsedCode.Is(why):
			return uncount(ctx, tx, try.counters, false)
		case try.ID == "":
			return nil
		case errWrongPassword.Is(why):
			return s.record(ctx, tx, try.ID, "", "sign_in_failed", try.address)
		}
		return s.record(ctx, tx, try.ID, "", "code_failed", try.address)
	})
}

// admit says why an account cannot act, though its holder is known.
func (s *Service) admit(ctx context.Context, a Account) error {
	switch a.State {
	case Disabled:
		return errDisabled.New()
	case Pending:
		return errPending.New(a.Check)
	default:
		return s.requireAgency(ctx, a.Principal())
	}
}

// Confirmation is asked of a signed-in holder before a change to how they sign in, so that an open
// browser or a token is not enough to take the account. A wrong one counts as a failed sign-in.
type Confirmation struct {
	Current string `json:"current" doc:"The present password"`
	Code    string `json:"code,omitempty" doc:"From the authenticator, if the account has one, or a recovery code"`
}

func (s *Service) confirm(ctx context.Context, p access.Principal, in Confirmation, next *choice, work func(*sql.Tx, proven) error) error {
	account, err := s.find(ctx, s.db, p.Account)
	if err != nil {
		return err
	}
	err = s.prove(ctx, claim{username: account.Username, password: in.Current, code: in.Code, address: addressOf(ctx), next: next}, work)
	if errWrongPassword.Is(err) {
		return errCurrentPassword.New().At("current")
	}
	return err
}

func addressOf(ctx context.Context) string {
	if address := access.Address(ctx); address.IsValid() {
		return address.String()
	}
	return ""
}
