package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	recoveryCodes = 10
	// recoveryLength gives 80 bits: too many to guess, and so no slow hash or lock is needed.
	recoveryLength = 16
)

var errNoFactor = fault.Define(fault.Conflict, "factor.none",
	"the account has no authenticator", "该账号尚未绑定身份验证器")

// Recovery holds the codes that each stand in once for the authenticator's.
type Recovery struct {
	Codes []string `json:"recovery_codes" doc:"Given once"`
}

// RenewRecoveryCodes replaces the caller's recovery codes.
func (s *Service) RenewRecoveryCodes(ctx context.Context, p access.Principal, in Confirmation) (out Recovery, err error) {
	err = s.confirm(ctx, p, in, nil, func(tx *sql.Tx, a proven) (err error) {
		if !a.Factor {
			return errNoFactor.New()
		}
		if out.Codes, err = drawRecoveryCodes(ctx, tx, a.ID); err != nil {
			return err
		}
		return s.record(ctx, tx, a.ID, a.ID, "recovery_renewed", "")
	})
	return out, err
}

func drawRecoveryCodes(ctx context.Context, tx *sql.Tx, account string) (codes []string, err error) {
	if err := forget(ctx, tx, account, "recovery_codes"); err != nil {
		return nil, err
	}
	for range recoveryCodes {
		code := rand.Text()[:recoveryLength]
		if _, err := tx.ExecContext(ctx, "INSERT INTO recovery_codes (account, digest) VALUES ($1, $2)", account, digest(account+code)); err != nil {
			return nil, err
		}
		codes = append(codes, InGroups(code, "-"))
	}
	return codes, nil
}

func (s *Service) spendRecoveryCode(ctx context.Context, tx *sql.Tx, account, code string) (spent bool, err error) {
	result, err := tx.ExecContext(ctx, "DELETE FROM recovery_codes WHERE account = $1 AND digest = $2", account, digest(account+foldBase32(code)))
	if err != nil {
		return false, err
	}
	if n, err := result.RowsAffected(); err != nil || n == 0 {
		return false, err
	}
	return true, s.record(ctx, tx, account, "", "recovery_used", addressOf(ctx))
}

// InGroups writes a key or a code four characters at a time, for people to copy.
func InGroups(code, between string) string {
	var groups []string
	for ; len(code) > 4; code = code[4:] {
		groups = append(groups, code[:4])
	}
	return strings.Join(append(groups, code), between)
}
