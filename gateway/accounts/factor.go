package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/pquerna/otp/hotp"
	"golang.org/x/text/unicode/norm"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	// codePeriod is in seconds. With SHA-1 and six digits, it is what every authenticator does (RFC 6238).
	codePeriod    = 30
	factorPurpose = "account factor"
)

var (
	// ErrFactorRequired answers a sign-in or a link that must be repeated with an Enrolment.
	ErrFactorRequired = fault.Define(fault.Forbidden, "factor.required",
		"this node needs a second factor; set up an authenticator app as you sign in", "本节点要求双因素认证，请在登录时绑定身份验证器")
	// ErrCodeRequired answers a right password that came without a code.
	ErrCodeRequired = fault.Define(fault.Unauthenticated, "factor.code_required",
		"give the code from your authenticator app, or a recovery code", "请输入身份验证器中的动态口令，或恢复码")
	errWrongCode = fault.Define(fault.Unauthenticated, "factor.wrong_code",
		"the code is wrong; check that the phone's clock is right", "动态口令或恢复码不正确，请确认手机时间准确")
	errUsedCode = fault.Define(fault.Unauthenticated, "factor.used_code",
		"this code has been used; wait for the next one", "该动态口令已使用过，请等待下一个")
	errKey = fault.Define(fault.Invalid, "factor.key",
		"a key is 32 to 64 random characters of base32, in a multiple of 8", "密钥应为 32 至 64 个随机的 Base32 字符，且个数为 8 的倍数")
	errKeyCode = fault.Define(fault.Invalid, "factor.key_code",
		"this is not the code that the new authenticator shows; check that the phone's clock is right", "这不是新身份验证器显示的动态口令，请确认手机时间准确")
	errFactorKept = fault.Define(fault.Conflict, "factor.kept",
		"this node needs a second factor; an authenticator can be replaced, but not removed", "本节点要求双因素认证，身份验证器只能更换，不能解绑")
)

var keyPattern = regexp.MustCompile(`^([A-Z2-7]{8}){4,8}$`)

// Enrolment sets up an authenticator. The holder's side draws the key, so whoever else has seen
// their link learns nothing of it.
type Enrolment struct {
	Key     string `json:"key,omitempty" doc:"A new random TOTP key of 32 base32 characters; answers factor.required"`
	KeyCode string `json:"key_code,omitempty" doc:"The code that this key gives now"`
}

// NewKey draws a key of 160 bits.
func NewKey() string { return (rand.Text() + rand.Text())[:32] }

// KeyAddress is what a QR code tells an authenticator, for an account on the node at a URL.
func KeyAddress(key, username, nodeURL string) string {
	issuer := "catalogchain"
	if node, err := url.Parse(nodeURL); err == nil && node.Host != "" && !strings.Contains(node.Hostname(), ":") {
		issuer = node.Hostname()
	}
	query := url.Values{"secret": {key}, "issuer": {issuer}}
	return (&url.URL{Scheme: "otpauth", Host: "totp", Path: "/" + issuer + ":" + username, RawQuery: query.Encode()}).String()
}

// foldCode takes a code or a key as people type it: in groups, in either case, or in full-width forms.
func foldCode(code string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKC.String(code))
}

// foldBase32 also reads the digits that base32 lacks as the letters that they resemble.
func foldBase32(code string) string { return lookAlikes.Replace(foldCode(code)) }

var lookAlikes = strings.NewReplacer("0", "O", "1", "I", "8", "B")

// stepOf returns the period in which a key gives a code, or 0. A phone's clock may be one period out.
func (s *Service) stepOf(key, code string) int64 {
	now := s.now().Unix() / codePeriod
	for step := now + 1; step >= now-1; step-- {
		if hotp.Validate(foldCode(code), uint64(step), key) {
			return step
		}
	}
	return 0
}

// spendCode takes a code once. After it, no code of the same or an earlier period is good.
func (s *Service) spendCode(ctx context.Context, tx *sql.Tx, account, code string) error {
	if foldCode(code) == "" {
		return ErrCodeRequired.New().At("code")
	}
	if spent, err := s.spendRecoveryCode(ctx, tx, account, code); spent || err != nil {
		return err
	}
	var (
		sealed []byte
		last   int64
	)
	if err := tx.QueryRowContext(ctx, "SELECT sealed, last_step FROM account_factors WHERE account = $1", account).Scan(&sealed, &last); err != nil {
		return err
	}
	key, err := s.Keys.Unseal(factorPurpose, sealed)
	if err != nil {
		return err
	}
	step := s.stepOf(string(key), code)
	if step == 0 {
		return errWrongCode.New().At("code")
	} else if step <= last {
		return errUsedCode.New().At("code")
	}
	_, err = tx.ExecContext(ctx, "UPDATE account_factors SET last_step = $2 WHERE account = $1", account, step)
	return err
}

// offer enrols an account that has no authenticator, if its holder gives one or the policy demands it.
func (s *Service) offer(ctx context.Context, tx *sql.Tx, account string, in Enrolment, policy Policy) ([]string, error) {
	if in.Key != "" {
		return s.enrol(ctx, tx, account, in)
	} else if policy.Level3 {
		return nil, ErrFactorRequired.New()
	}
	return nil, nil
}

// enrol replaces an account's authenticator, and returns its new recovery codes.
func (s *Service) enrol(ctx context.Context, tx *sql.Tx, account string, in Enrolment) ([]string, error) {
	key := foldCode(in.Key)
	if !keyPattern.MatchString(key) || strings.Count(key, key[:8]) > 1 {
		return nil, errKey.New().At("key")
	}
	step := s.stepOf(key, in.KeyCode)
	if step == 0 {
		return nil, errKeyCode.New().At("key_code")
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO account_factors (account, sealed, last_step) VALUES ($1, $2, $3)
		ON CONFLICT (account) DO UPDATE SET sealed = excluded.sealed, last_step = excluded.last_step`,
		account, s.Keys.Seal(factorPurpose, []byte(key)), step)
	if err != nil {
		return nil, err
	}
	if err := s.record(ctx, tx, account, account, "factor_set", ""); err != nil {
		return nil, err
	}
	return drawRecoveryCodes(ctx, tx, account)
}

// FactorChange is a holder's first authenticator, or a new one.
type FactorChange struct {
	Confirmation
	Enrolment
}

// SetFactor sets up the caller's authenticator. Any earlier one, and its recovery codes, stop working.
func (s *Service) SetFactor(ctx context.Context, p access.Principal, in FactorChange) (out Recovery, err error) {
	err = s.confirm(ctx, p, in.Confirmation, nil, func(tx *sql.Tx, a proven) (err error) {
		out.Codes, err = s.enrol(ctx, tx, a.ID, in.Enrolment)
		return err
	})
	return out, err
}

// RemoveFactor goes back to the password alone, on a node that allows it.
func (s *Service) RemoveFactor(ctx context.Context, p access.Principal, in Confirmation) error {
	return s.confirm(ctx, p, in, nil, func(tx *sql.Tx, a proven) error {
		if a.policy.Level3 {
			return errFactorKept.New()
		}
		if err := forget(ctx, tx, a.ID, "account_factors", "recovery_codes"); err != nil {
			return err
		}
		return s.record(ctx, tx, a.ID, a.ID, "factor_removed", "")
	})
}
