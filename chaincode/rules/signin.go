package rules

import (
	"slices"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The settings of sign-in that the security policy can tighten.
const (
	SignInLevel3         = "level3"
	SignInPasswordLength = "password_length"
	SignInPasswordDays   = "password_days"
	SignInFailures       = "failures"
	SignInLockMinutes    = "lock_minutes"
	SignInIdleMinutes    = "idle_minutes"
	SignInSessionHours   = "session_hours"
	SignInUnusedDays     = "unused_days"
	SignInTokenDays      = "token_days"
)

// SignInSettings names them for people.
var SignInSettings = Vocabulary{
	NewTerm(SignInLevel3, "Second factor and approval of accounts (1 is on)", "双因素认证与账号审批（1 为开启）"),
	NewTerm(SignInPasswordLength, "Least characters in a password", "密码最少位数"),
	NewTerm(SignInPasswordDays, "Days that a password lasts", "密码有效天数"),
	NewTerm(SignInFailures, "Failed sign-ins that lock", "触发锁定的登录失败次数"),
	NewTerm(SignInLockMinutes, "Minutes that a lock lasts", "锁定分钟数"),
	NewTerm(SignInIdleMinutes, "Idle minutes that end a session", "会话空闲超时分钟数"),
	NewTerm(SignInSessionHours, "Hours that a session lasts", "会话最长小时数"),
	NewTerm(SignInUnusedDays, "Unused days that disable an account", "账号闲置停用天数"),
	NewTerm(SignInTokenDays, "Days that a token may last", "令牌最长有效天数"),
}

// signInRange runs from a setting's usual value to the strictest at which people can still work,
// so that no policy can shut a node's users out.
type signInRange struct{ usual, strictest uint32 }

var signInRanges = map[string]signInRange{
	SignInLevel3: {1, 1}, SignInPasswordLength: {10, 32}, SignInPasswordDays: {90, 7}, SignInFailures: {5, 3},
	SignInLockMinutes: {30, 1440}, SignInIdleMinutes: {30, 5}, SignInSessionHours: {12, 1}, SignInUnusedDays: {90, 30}, SignInTokenDays: {730, 1},
}

func (r signInRange) stricter(a, b uint32) uint32 {
	if r.strictest > r.usual {
		return max(a, b)
	}
	return min(a, b)
}

var errSignInValue = fault.Define(fault.Invalid, "policy.sign_in_value",
	"the value must be from %d, the usual one, to %d, the strictest", "取值应在 %d（默认值）至 %d（最严）之间")

// SignIn returns the strictest published value of a setting, or else its usual one.
func (n Norms) SignIn(setting string) (value int, published bool) {
	limits := signInRanges[setting]
	strictest := limits.usual
	for _, line := range slices.Concat(n[0].GetSignIn(), n[1].GetSignIn()) {
		if line.Setting == setting {
			strictest, published = limits.stricter(strictest, line.Value), true
		}
	}
	return int(strictest), published
}

func (c *checker) signIn(lines []*ledgerpb.SignInLine) {
	each(c, "sign_in", lines, len(SignInSettings), (*ledgerpb.SignInLine).GetSetting, func(line *ledgerpb.SignInLine) {
		c.needChoice("name", line.GetSetting(), SignInSettings)
		r, known := signInRanges[line.GetSetting()]
		if known && (line.Value < min(r.usual, r.strictest) || line.Value > max(r.usual, r.strictest)) {
			c.add("value", errSignInValue.New(r.usual, r.strictest))
		}
	})
}

// tighterSignIn refuses a district's new lines that ask for less than the city's.
func (c *checker) tighterSignIn(lines, before []*ledgerpb.SignInLine, city Norms) {
	for _, line := range lines {
		kept := slices.ContainsFunc(before, func(old *ledgerpb.SignInLine) bool { return old.Setting == line.Setting && old.Value == line.Value })
		if least, _ := city.SignIn(line.Setting); !kept && signInRanges[line.Setting].stricter(line.Value, uint32(least)) != line.Value {
			c.add("value", ErrLoosens.New(SignInSettings.Label(line.Setting)))
		}
	}
}
