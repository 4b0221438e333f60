package testnetwork

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const firstPassword = "Correct-horse-9"

var recoveryCode = regexp.MustCompile(`\w{4}-\w{4}-\w{4}-\w{4}`)

// TestLevel3SignIn signs in to a node that has `serve`'s defaults. Its parts run in order.
func TestLevel3SignIn(t *testing.T) {
	t.Parallel()
	provider := harness.StartSignOn(t, providerSecret)
	flags := append(provider.Flags(), harness.Level3, "--http", "--oidc-client-secret-file", harness.File(t, "secret", providerSecret))
	n := harness.Attach(t, filepath.Join(t.TempDir(), "data"), flags...).SetUp()
	n.Admin.Call("POST /agencies", harness.Fields{"name": "民政局"})
	t.Run("CommandLine", func(t *testing.T) { signInByCommand(t, n) })
	t.Run("SingleSignOn", func(t *testing.T) { signInByProvider(t, n, provider) })
	t.Run("Console", func(t *testing.T) { signInByBrowser(t, n) })
	for _, secret := range []string{providerSecret, firstPassword, n.Admin.Phone.Key} {
		if strings.Contains(n.Log(), secret) {
			t.Errorf("the log holds %s", secret)
		}
	}
}

func inputLines(texts ...string) string { return strings.Join(texts, "\n") + "\n" }

func signInByCommand(t *testing.T, n *harness.Node) {
	admin, security, clerk := n.Admin.In(t), n.As(access.SecAdmin, "").In(t), n.Anonymous().In(t)
	link := admin.CLIJSON("account", "create", "clerk", "--name", "经办人", "--role", "cataloger", "--agency", "民政局").Text("url")
	phone := &harness.Phone{Key: accounts.NewKey()}
	clerk.Run(inputLines(firstPassword, "000000"), "account", "accept", link).Want(t, 1, "Add this key", "factor.key_code")
	accepted := clerk.Run(inputLines(firstPassword, phone.Key, phone.Code()), "account", "accept", link, "--own-key").Want(t, 0, "pending")
	codes, check := recoveryCode.FindAllString(accepted.Stderr, -1), security.CLIJSON("account", "list", "--pending").Text("items.0.check")
	accepted.Want(t, 0, "check code "+check)

	code := phone.Code()
	clerk.Run(inputLines(firstPassword, code), "login", "clerk").Want(t, 1, "account.pending", check)
	admin.Run("", "account", "approve", "clerk", check).Want(t, 1, "access.role")
	security.CLI("account", "approve", "clerk", check)
	clerk.Token = strings.TrimSpace(clerk.Run(inputLines(firstPassword, code), "login", "clerk").Want(t, 0).Stdout)
	clerk.Refused("factor.used_code", "POST /login", harness.Fields{"username": "clerk", "password": firstPassword, "code": code})

	reader, made := n.Anonymous().In(t), clerk.CLIJSON("token", "create", "--scopes", "read", "--days", "1")
	reader.Token = made.Text("token")
	reader.Get("/entries")
	reader.Refused("token.scope", "POST /tokens", harness.Fields{})
	security.Run("", "token", "list", "--account", "clerk").Want(t, 0, made.Text("id"))
	security.CLI("token", "revoke", made.Text("id"), "--account", "clerk")
	reader.Refused("access.signed_out", "GET /entries", nil)

	security.Run("", "policy", "tighten", "failures", "--value", "9").Want(t, 1, "policy.sign_in_value")
	security.CLI("policy", "tighten", "failures", "--value", "3")
	clerk.CLIJSON("policy", "sign-in").Want(t, "level3=true", "failures=3", "password_days=90")
	for range 2 { // after the code that was used twice
		clerk.Refused("account.wrong_password", "POST /login", harness.Fields{"username": "clerk", "password": "guess"})
	}
	clerk.Run(inputLines(firstPassword), "login", "clerk").Want(t, 1, "account.locked")
	clerk.Run(inputLines(firstPassword, codes[0]), "login", "clerk").Want(t, 0, accounts.TokenPrefix)

	phone = &harness.Phone{Key: accounts.NewKey()}
	clerk.Run(inputLines(firstPassword, codes[1], phone.Key, phone.Code()), "authenticator", "set", "--own-key").Want(t, 0, "recovery codes")
	clerk.Run(inputLines(firstPassword, codes[2]), "authenticator", "recovery-codes").Want(t, 1, "factor.wrong_code")
	clerk.Run(inputLines(firstPassword, phone.Code()), "authenticator", "remove").Want(t, 1, "factor.kept")
	harness.Run(t, "account", "recover", "--role", "auditor", "--data", n.Dir).Want(t, 1, "not a system or security administrator")
}

func signInByBrowser(t *testing.T, n *harness.Node) {
	d, security := openDesk(t, n), n.As(access.SecAdmin, "").In(t)
	signIn := func(username, password, code string) {
		d.Fill("username", username, "password", password, "code", code)
		d.Press("main button")
	}
	const known = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	d.Open(n.Admin.In(t).Call("POST /accounts", harness.Fields{"username": "head", "name": "民政局负责人", "role": "approver", "agency": "民政局"}).Text("url") + "?key=" + known)
	d.Look("level3-link")
	phone := &harness.Phone{Key: d.Value("[name=key]")}
	if phone.Key == known || phone.Key != strings.ReplaceAll(d.Text(".enrolment code"), " ", "") {
		t.Fatalf("the page's key is %s", phone.Key)
	}
	d.Fill("password", firstPassword, "repeat", firstPassword, "key_code", "1")
	d.Press("保存")
	d.holds("[name=key]", phone.Key)
	d.Fill("password", firstPassword, "repeat", firstPassword, "key_code", phone.Code())
	d.Press("保存")
	d.Shot("level3-recovery")
	codes, check := d.Texts(".recovery-codes code"), d.Text(".check-code")
	d.Press("我已妥善保存")
	d.Look("level3-signin")
	signIn("head", firstPassword, codes[0])
	d.Expect("等待安全管理员审批", check)

	signIn(security.Username, security.Password, security.Phone.Code())
	d.Press("a.tile[href='/accounts/approvals']")
	d.Look("level3-approvals")
	d.shows("tbody code", check)
	d.Click("[name=selected]")
	d.Press("批准")
	d.Expect("已批准 1 个账号")
	d.Open("/norms?tab=signin")
	d.act("发布", "name", "会话空闲超时分钟数", "value", "15")
	d.Look("level3-policy")
	security.Get("/policy/sign-in").Want(t, "idle_minutes=15")
	d.Open("/accounts/clerk")
	d.Look("level3-account")

	d.Open("/signin")
	d.Press("使用统一身份认证登录")
	d.Look("level3-connect")
	d.Expect(harness.SignOnUser)
	signIn("head", firstPassword, codes[0]) // the refusal did not use it up
	d.Open("/account/factor")
	d.Look("level3-factor")
	d.Expect("剩余 9 个恢复码", "已关联")
	d.Click("更换手机")
	d.Shot("level3-new-phone")
	phone = &harness.Phone{Key: d.Value("[name=key]")}
	d.Fill("current", firstPassword, "code", codes[1], "key_code", phone.Code())
	d.Press("footer .primary")
	d.Expect("您的恢复码", "剩余 10 个恢复码")

	d.Open("/signin?next=/account/factor")
	d.Press("使用统一身份认证登录")
	d.Fill("code", phone.Code())
	d.Press("main button")
	d.Press("解除关联")
	d.Expect("已解除关联")
}
