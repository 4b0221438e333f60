package testnetwork

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestAccountsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	const password, another = "Correct-horse-9\n", "Another-horse-9\n"
	n := harness.Attach(t, filepath.Join(t.TempDir(), "data"))
	accept := func(link string, flags ...string) harness.Result {
		return n.Anonymous().Run(password, append([]string{"account", "accept", link}, flags...)...)
	}
	login := func(username, password string) *harness.User {
		t.Helper()
		u := n.Anonymous()
		u.Token = strings.TrimSpace(u.Run(password, "login", username).Want(t, 0, accounts.TokenPrefix).Stdout)
		return u
	}

	stale := n.SetupLink()
	n.Restart()
	accept(stale, "--username", "admin", "--name", "系统管理员").Want(t, 1, "link.invalid")
	accept(n.SetupLink()).Want(t, 1, "username: ", "name: a value is required")
	accept(n.SetupLink(), "--username", "admin", "--name", "系统管理员").Want(t, 0, "sysadmin")
	admin := login("admin", password)
	used := n.SetupLink()
	if n.Restart(); n.SetupLink() != used {
		t.Fatal("a node with an administrator printed a link")
	}

	n.Anonymous().Run("", "whoami").Want(t, 1, "Set CATALOGCHAIN_TOKEN")
	admin.Run("", "account", "disable", "").Want(t, 1, "USERNAME is empty")
	admin.CLI("agency", "create", "民政局")
	file := harness.File(t, "账号.csv", "用户名,姓名,角色,部门\nclerk,民政局经办人,经办人,民政局\naudit,审计员,审计员,\n")
	admin.CLIJSON("account", "import", file, "--dry-run").Want(t, "created=2", "invitations=[]")
	accept(admin.CLIJSON("account", "import", file).Want(t, "created=2").Text("invitations.0.url")).Want(t, 0, "active")
	accept(admin.CLIJSON("account", "create", "head", "--name", "负责人", "--role", "approver", "--agency", "民政局").Text("url")).Want(t, 0, "approver")
	admin.Run("", "account", "list", "--limit", "3").Want(t, 0, "invited", "民政局经办人", "3 of 4")

	clerk := login("clerk", password)
	clerk.Run("", "account", "list").Want(t, 1, "access.role")
	admin.CLI("account", "update", "clerk", "--name", "社会组织处经办人")
	clerk.CLIJSON("whoami").Want(t, "name=社会组织处经办人")
	clerk.Run(password+another, "account", "password").Want(t, 0)

	admin.CLI("agency", "disable", "民政局")
	clerk.Run("", "whoami").Want(t, 1, "account.agency_closed")
	admin.CLI("agency", "enable", "民政局")
	spare := n.Anonymous()
	made := clerk.CLIJSON("token", "create", "--label", "报表", "--days", "7")
	spare.Token = made.Text("token")
	spare.Run("", "token", "list").Want(t, 0, "报表")
	clerk.CLI("token", "revoke", made.Text("id"))
	spare.Run("", "whoami").Want(t, 1, "access.signed_out")

	admin.CLI("account", "disable", "clerk")
	clerk.Run("", "whoami").Want(t, 1, "access.signed_out")
	admin.CLI("account", "enable", "clerk")
	login("clerk", another)
	accept(admin.CLIJSON("account", "reset", "clerk").Text("url")).Want(t, 0)
	login("clerk", password).Run("", "account", "events", "clerk").Want(t, 0, "reset", "disabled", "系统管理员")

	// The only administrator forgets the password and is locked out, which a restart does not undo.
	for range 5 {
		n.Anonymous().Refused("account.wrong_password", "POST /login", harness.Fields{"username": "admin", "password": "forgotten"})
	}
	n.Restart()
	n.Anonymous().Run(password, "login", "admin").Want(t, 1, "account.locked")
	n.Stop()
	harness.Run(t, "account", "recover", "admin", "--data", t.TempDir()).Want(t, 1, "not a node's data folder")
	link := harness.Run(t, "account", "recover", "admin", "--data", n.Dir).Want(t, 0, accounts.LinkPath).Stdout
	n.Start()
	admin.Run("", "whoami").Want(t, 1, "access.signed_out")
	accept(strings.TrimSpace(link)).Want(t, 0, "active")
	login("admin", password).CLIJSON("whoami").Want(t, "role=sysadmin")
}
