package testnetwork

import (
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

const enterprisesCSV = "统一社会信用代码,企业名称,成立日期\n" +
	"91310000MA1FL0001X,示例食品有限公司,2019-03-05\n" +
	"91310000MA1FL0002Y,\"示例科技（上海）有限公司, 二部\",2021-11-30\n"

// TestConsoleMainJob does the whole job in a browser, from an empty folder: set-up, cataloging,
// collection, sharing and audit.
func TestConsoleMainJob(t *testing.T) {
	t.Parallel()
	n := harness.Attach(t, t.TempDir(), "--http")
	d := openDesk(t, n)
	people := setUpInConsole(d, n)

	entry := catalogInConsole(d, people)

	d.as(people["market.clerk"])
	d.Open(entry)
	d.Press("发起归集任务")
	d.Look("job-task-new")
	d.Fill("mode", "merge")
	d.Press("发起任务")
	d.Upload(harness.File(t, "企业.csv", enterprisesCSV))
	d.Press("上传")
	d.WaitFor("已归集")
	d.Look("job-collected")

	d.as(people["civil.clerk"])
	d.Press("目录检索")
	d.Fill("q", "法人")
	d.Press("搜索")
	d.shows(".hits .row > a mark", "法人")
	d.Press("企业法人登记信息")
	d.Expect("已挂接")
	d.Press("申请使用")
	d.Look("job-apply")
	d.Fill("basis", "《社会团体登记管理条例》", "scenario", "核对社会组织发起单位的登记信息")
	d.Press("提交申请")
	grant := d.Path()
	for _, step := range [][2]string{{"civil.head", "签批"}, {"market.head", "同意"}} {
		d.as(people[step[0]])
		d.Open(grant)
		d.Look("job-grant-" + step[0])
		d.Press(step[1])
	}
	d.as(people["civil.clerk"])
	d.Open(grant)
	d.Expect("已授权")
	d.Fill("format", "csv")
	got := strings.ReplaceAll(strings.TrimPrefix(harness.Unmarked(t, string(d.Download("下载数据"))), "\ufeff"), "\r\n", "\n")
	if got != enterprisesCSV {
		t.Errorf("downloaded:\n%s\nwant:\n%s", got, enterprisesCSV)
	}

	d.as(people["auditor"])
	d.Open(entry)
	d.Press("血缘关系")
	d.shows(".node b", "企业法人登记信息", "第 1 批", "民政局", "民政局")
	d.Press("溯源记录")
	d.Expect("市场监管局经办人", "市场监管局负责人", "审核员", "民政局经办人", "民政局负责人", "更新周期", "区块", "交易", "交付")
	d.Look("job-provenance")
}

// setUpInConsole makes the administrator, two agencies and their people, and returns those by username.
func setUpInConsole(d desk, n *harness.Node) map[string]*harness.User {
	const password = "catalog-chain-2027"
	d.Open(n.SetupLink())
	d.Fill("username", "admin", "name", "系统管理员", "password", password, "repeat", password)
	d.Press("保存并登录")
	d.Look("job-first-home")
	d.Press("继续设置")
	d.act("新建部门", "name", "市场监督管理局")
	d.act("新建部门", "name", "民政局")

	d.Press("账号管理")
	d.Click("批量导入")
	d.Upload(harness.File(d.t, "accounts.csv", `用户名,姓名,角色,部门
market.clerk,市场监管局经办人,经办人,市场监督管理局
market.head,市场监管局负责人,部门负责人,市场监督管理局
civil.clerk,民政局经办人,经办人,民政局
civil.head,民政局负责人,部门负责人,民政局
reviewer,审核员,主管部门,
auditor,审计员,审计员,
`))
	d.Press("导入")
	d.Shot("job-invitations")
	people := map[string]*harness.User{}
	for _, link := range d.Texts(".secret code") {
		d.Open(link)
		username := d.Value("[name=username]")
		people[username] = &harness.User{Username: username, Password: password}
		d.Fill("password", password, "repeat", password)
		d.Press("保存并登录")
		d.Expect("欢迎")
	}
	return people
}

// catalogInConsole publishes an entry and then a revision of it, and returns its page.
func catalogInConsole(d desk, people map[string]*harness.User) string {
	d.as(people["market.clerk"])
	d.Click("新建目录")
	d.Press("新建数据目录")
	d.Fill("name", "企业法人登记信息", "abstract", "本市登记在册的企业法人")
	d.classify()
	d.Click(cell(1, "name"))
	d.Paste("统一社会信用代码\tcredit_code\t字符串型\t18\t\t是\t是\n企业名称\tname\t字符串型\t200\n成立日期\tfounded\t日期型D\n")
	d.Press("保存并提交")
	d.Expect("已提交", "待签批")
	entry := d.Path()
	review := func() {
		d.as(people["market.head"])
		d.Open(entry)
		d.act("签批")
		d.as(people["reviewer"])
		d.Open(entry)
		d.act("校验并发布")
		d.Expect("已校验并发布")
	}
	review()

	d.as(people["market.clerk"])
	d.Open(entry)
	d.Press("修订")
	d.Fill("cycle", "每周")
	d.Press("保存并提交")
	d.as(people["civil.clerk"])
	d.Open(entry)
	d.Expect("每日")
	review()
	d.Expect("每周")

	d.Press("版本历史")
	digests := d.Texts("form .digest code")
	if len(digests) != 3 || digests[1] != digests[2] {
		d.t.Fatalf("version 2 does not show version 1's digest as its previous one: %q", digests)
	}
	return entry
}
