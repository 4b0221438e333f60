package accounts

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// Lengths of a password, in characters. From passphraseLength on it need not mix kinds of them.
const (
	MinPassword      = 10
	MaxPassword      = 128
	passphraseLength = 16
)

const (
	argonMemory = 19 * 1024 // KiB
	argonPasses = 2
	hashFormat  = "$argon2id$v=19$m=%d,t=%d,p=1$%s"
	// maxWaiting is how many password checks may queue before more are turned away.
	maxWaiting = 128
)

var (
	errWeakPassword = fault.Define(fault.Invalid, "password.weak",
		"use %d or more characters of three kinds (capitals, small letters, digits, others), or %d or more of any kind",
		"密码至少 %d 位，并含大写字母、小写字母、数字、其他字符中的三类；满 %d 位则不限类别")
	errGuessablePassword = fault.Define(fault.Invalid, "password.guessable",
		"the password holds the username, or repeats too few characters", "密码不能包含用户名，也不能只由少数几个字符重复而成")
	errBusy = fault.Define(fault.Overloaded, "account.busy",
		"too many people are signing in; try again shortly", "登录请求过多，请稍后再试")
)

func checkPassword(username, password string) *fault.Error {
	password = norm.NFKC.String(password)
	kinds, distinct := map[[3]bool]bool{}, map[rune]bool{}
	for _, r := range password {
		kinds[[3]bool{unicode.IsUpper(r), unicode.IsLower(r), unicode.IsDigit(r)}] = true
		distinct[r] = true
	}
	switch length := utf8.RuneCountInString(password); {
	case length > MaxPassword:
		return fault.ErrTooLong.New(MaxPassword)
	case length < MinPassword, length < passphraseLength && len(kinds) < 3:
		return errWeakPassword.New(MinPassword, passphraseLength)
	case len(distinct) < 6, len(username) > 3 && strings.Contains(strings.ToLower(password), username):
		return errGuessablePassword.New()
	}
	return nil
}

// hasher rations password hashing, which anyone can ask for and which is costly by design, so
// that it never takes more than half of the processors.
type hasher struct{ waiting, working chan struct{} }

func newHasher() *hasher {
	return &hasher{make(chan struct{}, maxWaiting), make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}
}

func (h *hasher) turn(ctx context.Context) (release func(), err error) {
	select {
	case h.waiting <- struct{}{}:
		defer func() { <-h.waiting }()
	default:
		return nil, errBusy.New()
	}
	select {
	case h.working <- struct{}{}:
		return func() { <-h.working }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// hashNew checks a new password against the rules and returns its hash in the PHC string format.
func (h *hasher) hashNew(ctx context.Context, username, password string) (string, error) {
	if problem := checkPassword(username, password); problem != nil {
		return "", problem.At("password")
	}
	release, err := h.turn(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // never fails
	return hash(password, salt, argonMemory, argonPasses), nil
}

// hash folds full-width characters first, since an input method may switch to them unnoticed.
func hash(password string, salt []byte, memory, passes uint32) string {
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, passes, memory, 1, 32)
	return fmt.Sprintf(hashFormat, memory, passes, base64.RawStdEncoding.EncodeToString(salt)+"$"+base64.RawStdEncoding.EncodeToString(key))
}

// matches takes as long to refuse an account that has no hash as one that has.
func matches(stored, password string) bool {
	memory, passes, saltAndKey := uint32(argonMemory), uint32(argonPasses), ""
	_, _ = fmt.Sscanf(stored, hashFormat, &memory, &passes, &saltAndKey) // what does not parse cannot match
	encodedSalt, _, _ := strings.Cut(saltAndKey, "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encodedSalt)
	return subtle.ConstantTimeCompare([]byte(hash(password, salt, memory, passes)), []byte(stored)) == 1
}
