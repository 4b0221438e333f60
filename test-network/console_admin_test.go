package testnetwork

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// TestConsoleAdministration works the administrators' pages on a new node. Its parts run in order.
func TestConsoleAdministration(t *testing.T) {
	t.Parallel()
	n := harness.Serve(t, "--http")
	d := openDesk(t, n)
	d.Open("/agencies")
	d.Look("signin")
	d.Fill("username", n.Admin.Username, "password", "not the password")
	if status := d.Press("登录"); status != http.StatusUnauthorized {
		t.Fatalf("a wrong password was answered with %d", status)
	}
	d.Fill("password", n.Admin.Password)
	d.Press("登录")
	d.shows("h1", "部门管理")

	keepAgencies(d)
	outlastSession(d, n)
	keepReferences(d)
	keepOwnAccount(d, n, keepAccounts(d, n))
}

func keepAgencies(d desk) {
	d.Look("agencies-empty")
	d.act("新建部门", "name", "老龄办", "credit_code", "123")
	d.shows("dialog[open] .problem", "不是有效的统一社会信用代码")
	d.holds("dialog[open] [name=name]", "老龄办")
	d.Fill("credit_code", "")
	d.Press("保存")

	d.Click("批量导入")
	d.Upload(harness.File(d.t, "部门.csv", "部门名称\n民政局\n老龄办\n卫生局\n"))
	d.Press("导入")
	d.Expect("新增 2 个，更新 0 个，未变 1 个")
	d.Press("卫生局")
	d.act("编辑", "name", "卫生健康委员会")
	d.Press("停用")
	d.Look("agency")
	d.shows(".page-head .tag", "已停用")
	d.Press("启用")

	d.Press("部门管理")
	d.Press("老龄办")
	d.act("并入其他部门", "into", "民政局")
	d.Press("部门管理")
	d.Look("agencies")
	d.shows("tbody td:last-child", "已合并 → 民政局", "正常", "正常")
}

// outlastSession leaves a form open while its session ends, and sends it under the next.
func outlastSession(d desk, n *harness.Node) {
	elsewhere := func(path, fields string) {
		browser.Eval[int](d.Browser, fmt.Sprintf(`(() => {
			const request = new XMLHttpRequest();
			request.open("POST", %q, false);
			request.send(new URLSearchParams(%s));
			return request.status;
		})()`, path, fields))
	}
	d.Click("新建部门")
	d.Fill("name", "水务局")
	elsewhere("/signout", `{_csrf: document.querySelector("[name=_csrf]").value}`)
	browser.Eval[int](d.Browser, `(now => { Date.now = () => now() + 3600_000; return 0; })(Date.now)`)
	d.Click("保存")
	harness.Eventually(d.t, "the page to say that its session has ended", func() bool { return d.Text("#signed-out h2") != "" })
	d.Shot("session-ended")
	d.Click("#signed-out button")
	elsewhere("/signin", fmt.Sprintf("{username: %q, password: %q}", n.Admin.Username, n.Admin.Password))
	d.Press("保存")
	d.Expect("水务局")
	n.Admin.Get("/agencies?q="+url.QueryEscape("水务局")).Want(d.t, "total=1")
}

func keepReferences(d desk) {
	d.Press("目录分类")
	d.Press("tbody tr:first-child a[href*=under]")
	d.Look("category")
	d.Fill("name", d.Value("[name=name]")+"养老", "code", "201")
	d.Press("保存")
	d.Press("a[href*='name='][href$='%e8%80%81']")
	d.Fill("retired", "true")
	d.Press("保存")
	d.Look("categories")
	d.shows("tbody tr:nth-child(2) td:is(:first-child, :nth-child(5))", "主题信息资源/养老", "已停用")

	d.Press("代码集")
	d.Press("新建代码集")
	d.Fill("name", "性别", "lines", "1 男\n2\t女\n1 未说明")
	d.Press("保存")
	d.Shot("codelist-refused")
	d.shows(".problem", `第 3 项："1" 重复`)
	d.Fill("lines", strings.Replace(d.Value("[name=lines]"), "1 未说明", "9　未说明", 1))
	d.Press("保存")
	d.shows("tbody tr", "1 男", "2 女", "9 未说明")
	d.Press("编辑")
	d.Upload(harness.File(d.t, "性别.csv", "代码,名称\n01,男性\n02,女性\n"))
	d.Press("保存")
	d.Look("codelist")
	d.shows("tbody tr", "01 男性", "02 女性")
}

// keepAccounts returns a good link for a cataloger.
func keepAccounts(d desk, n *harness.Node) string {
	d.Press("账号管理")
	d.act("邀请用户", "username", n.Admin.Username, "name", "民政局经办人", "role", "经办人", "agency", "民政局")
	d.Shot("account-refused")
	d.Expect("已被使用")
	d.Fill("username", "civil.clerk")
	d.Press("生成邀请链接")
	first := d.Text(".secret code")
	d.Look("accounts")

	d.Press("civil.clerk")
	d.act("编辑", "agency", "卫生健康委员会")
	d.Press("停用")
	d.Press("启用")
	d.Press("重新邀请")
	d.Shot("account")
	second := d.Text(".secret code")
	n.Admin.Get("/accounts/civil.clerk").Want(d.t, "state=invited", "agency="+n.Admin.Get("/agencies?q=卫生").Text("items.0.id"))

	d.Open(first)
	d.Look("link-used")
	d.shows("[name=password]")
	return second
}

func keepOwnAccount(d desk, n *harness.Node, link string) {
	const old, changed = "first-password-1", "second-password-2"
	d.Open(link)
	d.Fill("password", old, "repeat", changed)
	d.Press("保存并登录")
	d.shows(".problem", "两次输入的密码不一致")
	d.Fill("password", old, "repeat", old)
	d.Press("保存并登录")

	d.Open("/accounts")
	d.Look("forbidden")
	d.shows("h1", "没有权限")

	d.Open("/account/tokens")
	d.act("新建令牌", "label", "导入脚本")
	program := n.Anonymous()
	program.Token = d.Text(".secret code")
	program.Get("/entries").Want(d.t, "total=0")
	d.Press("吊销")
	program.Refused("access.signed_out", "GET /entries", nil)

	d.Press("密码")
	d.Look("password")
	d.Fill("current", old, "password", changed, "repeat", changed)
	d.Press("修改密码")
	d.SignIn("civil.clerk", changed)
	d.Click(".topbar summary")
	d.Press("退出登录")
	d.Open("/")
	d.shows("h1", "登录")
}
