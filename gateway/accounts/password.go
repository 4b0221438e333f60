package accounts

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	// MaxPassword is in characters.
	MaxPassword = 128
	// From passphraseLength on, a password need not mix kinds of character.
	passphraseLength = 16
	// remembered is how many passwords, the present one among them, cannot be chosen again.
	remembered = 3
)

var (
	errShortPassword = fault.Define(fault.Invalid, "password.short",
		"the security policy asks for %d or more characters", "按安全策略，密码至少 %d 位")
	errWeakPassword = fault.Define(fault.Invalid, "password.weak",
		"use %d or more characters of three kinds (capitals, small letters, digits, others), or %d or more of any kind",
		"密码至少 %d 位，并含大写字母、小写字母、数字、其他字符中的三类；满 %d 位则不限类别")
	errGuessablePassword = fault.Define(fault.Invalid, "password.guessable",
		"the password holds the username, or repeats too few characters", "密码不能包含用户名，也不能只由少数几个字符重复而成")
	errReusedPassword = fault.Define(fault.Invalid, "password.reused",
		"choose a password that is not one of your last %d", "新密码不能与最近 %d 次的密码相同")
	// ErrPasswordExpired answers a sign-in that must be repeated with a new password.
	ErrPasswordExpired = fault.Define(fault.Forbidden, "password.expired",
		"the password is over %d days old; give a new one as you sign in", "密码已使用超过 %d 天，请在登录时设置新密码")
)

func checkPassword(username, password string, least int) *fault.Error {
	password = norm.NFKC.String(password)
	kinds, distinct := map[[3]bool]bool{}, map[rune]bool{}
	for _, r := range password {
		kinds[[3]bool{unicode.IsUpper(r), unicode.IsLower(r), unicode.IsDigit(r)}] = true
		distinct[r] = true
	}
	switch length := utf8.RuneCountInString(password); {
	case length > MaxPassword:
		return fault.ErrTooLong.New(MaxPassword)
	case length < least && least >= passphraseLength:
		return errShortPassword.New(least)
	case length < least, length < passphraseLength && len(kinds) < 3:
		return errWeakPassword.New(least, passphraseLength)
	case len(distinct) < 6, len(username) > 3 && strings.Contains(strings.ToLower(password), username):
		return errGuessablePassword.New()
	}
	return nil
}

// successor returns the hash of an account's next password. Only someone who gave the present one
// may get here, since a refusal confirms a guess at an earlier one.
func (h *hasher) successor(a Account, password string, policy Policy) (string, *fault.Error) {
	if problem := checkPassword(a.Username, password, policy.PasswordLength); problem != nil {
		return "", problem
	}
	if slices.ContainsFunc(a.lastPasswords(), func(earlier string) bool { return h.matches(earlier, password) }) {
		return "", errReusedPassword.New(remembered)
	}
	return h.newHash(password), nil
}

func (a Account) lastPasswords() []string { return strings.Fields(a.password + " " + a.earlier) }

// PasswordChange is a holder's own change of password.
type PasswordChange struct {
	Confirmation
	Password string `json:"password"`
}

// ChangePassword sets the caller's password and ends all the account's sessions. Tokens stay.
func (s *Service) ChangePassword(ctx context.Context, p access.Principal, in PasswordChange) error {
	return s.confirm(ctx, p, in.Confirmation, &choice{password: in.Password, field: "password"}, func(tx *sql.Tx, a proven) error {
		return s.setPassword(ctx, tx, a.Account, a.nextHash)
	})
}

func (s *Service) setPassword(ctx context.Context, tx *sql.Tx, a Account, hash string) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE account = $1 AND kind <> $2", a.ID, token); err != nil {
		return err
	}
	earlier := a.lastPasswords()
	_, err := tx.ExecContext(ctx, "UPDATE accounts SET password = $2, password_at = $3, earlier = $4 WHERE id = $1",
		a.ID, hash, s.now().UnixMilli(), strings.Join(earlier[:min(len(earlier), remembered-1)], " "))
	if err != nil {
		return err
	}
	if err := unlock(ctx, tx, a.Username); err != nil {
		return err
	}
	return s.record(ctx, tx, a.ID, a.ID, "password_set", "")
}
