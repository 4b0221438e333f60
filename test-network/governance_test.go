package testnetwork

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// residentsList publishes an entry with a personal item, and collects three rows for it.
func residentsList(t *testing.T, n *harness.Node, provider harness.Agency) string {
	t.Helper()
	code := provider.Cataloger.Call("POST /entries", harness.Fields{"content": harness.Fields{
		"name": "高龄津贴名单", "abstract": "领取高龄津贴的老年人", "category": "部门信息资源", "format": "database", "cycle": "monthly",
		"sharing": "conditional", "sharing_conditions": "用于履行法定职责", "sharing_modes": []string{"file", "interface"}, "opening": "none",
		"grade": "general-2", "secrecy_assessed": true, "privacy_assessed": true, "items": []harness.Fields{
			{"name": "编号", "type": "string", "key": true, "grade": "general-1"}, {"name": "姓名", "type": "string", "personal": "personal", "grade": "general-2"},
			{"name": "街道", "type": "string", "grade": "general-1"}, {"name": "年龄", "type": "integer", "grade": "general-2"},
		},
	}}).Text("code")
	provider.Cataloger.Call("POST "+harness.EntryPath(code)+"/submit", nil)
	provider.Approver.Call("POST "+harness.EntryPath(code)+"/sign", nil)
	n.As(access.Reviewer, "").Call("POST "+harness.EntryPath(code)+"/publish", nil)
	task := provider.Cataloger.Call("POST /tasks", harness.Fields{"entry": code, "mode": "replace"}).Text("id")
	provider.Cataloger.CLI("task", "upload", task, harness.File(t, "rows.csv", "编号,姓名,街道,年龄\n1,张三,东街,81\n2,李四,西街,92\n3,王五,东街,95\n"))
	return code
}

func TestGovernanceCommands(t *testing.T) {
	t.Parallel()
	n := harness.Serve(t)
	provider, consumer, reviewer := n.Agency("民政局"), n.Agency("医保局"), n.As(access.Reviewer, "")
	code, clerk := residentsList(t, n, provider), consumer.Cataloger
	prints := func(output string, want ...string) {
		t.Helper()
		for _, text := range want {
			if !strings.Contains(output, text) {
				t.Fatalf("no %q in:\n%s", text, output)
			}
		}
	}

	demand := clerk.CLIJSON("demand", "file", "高龄老人名单", "--items", "姓名,年龄", "--basis", "社会保险法", "--scenario", "长期护理保险").Text("id")
	consumer.Approver.CLI("demand", "sign", demand)
	reviewer.CLI("demand", "assign", demand, "--provider", "民政局")
	provider.Cataloger.CLIJSON("demand", "meet", demand, "--entry", code).Want(t, "state=met")
	prints(clerk.CLI("responsibility", "list", "高龄"), code)
	prints(clerk.CLI("grant", "sample", code, "--rows", "2", "-o", "-"), "000002")

	id := clerk.CLIJSON("grant", "apply", code, "--basis", "社会保险法", "--scenario", "长期护理保险", "--filter", "街道 = 东街", "--addresses", "127.0.0.0/8,::1").Text("id")
	consumer.Approver.CLI("grant", "sign", id)
	provider.Approver.CLIJSON("inbox", "todo").Want(t, "total=1", "items.0.kind=grant.reply", "items.0.days_left=10")
	provider.Approver.CLI("grant", "approve", id, "--filter", "年龄 >= 90", "--mask", "年龄=round:10", "--daily-rows", "100")
	prints(clerk.CLI("grant", "terms", id), "街道 = 东街", "round:10", "withheld")
	if file := harness.Unmarked(t, clerk.CLI("grant", "download", id, "-o", "-")); file != "\uFEFF编号,姓名,街道,年龄\r\n3,王**,东街,90\r\n" {
		t.Errorf("downloaded %q", file)
	}

	change := clerk.CLIJSON("grant", "change", id, "--reason", "机房搬迁", "--addresses", "192.0.2.7", "--filter", "").Text("id")
	consumer.Approver.CLI("grant", "sign", change)
	provider.Approver.CLIJSON("grant", "approve", change).Want(t, "state=effected")
	clerk.Refused("grant.address", "POST /grants/"+id+"/deliveries", harness.Fields{})
	reviewer.CLI("negative", "add", code, "--basis", "个人信息保护法")
	prints(clerk.CLI("grant", "show", id), "negative list")
	prints(provider.Approver.CLI("negative", "show", code), id)

	reviewer.CLI("calendar", "set", "2040", "--holiday", "国庆节,2040-10-01,2040-10-07,2040-09-29", "--holiday", "元旦,2040-01-01")
	prints(clerk.CLI("calendar", "show", "2040"), "2040-09-29")
	prints(reviewer.CLI("calendar", "reset", "2040"), "lacks this year")
}

func TestConsoleGovernance(t *testing.T) {
	t.Parallel()
	n := harness.Serve(t, "--http")
	d := openDesk(t, n)
	provider, consumer, reviewer := n.Agency("民政局"), n.Agency("医保局"), n.As(access.Reviewer, "")
	code := residentsList(t, n, provider)
	visit := func(who *harness.User, path string) {
		t.Helper()
		d.as(who)
		d.Open(path)
	}

	visit(consumer.Cataloger, "/lists/demands")
	d.Press("提出需求")
	d.Look("demand-new")
	d.Fill("name", "高龄老人名单", "items", "姓名、年龄", "provider", "民政局", "basis", "社会保险法", "scenario", "长期护理保险")
	d.Press("提交需求")
	demand := d.Path()
	consumer.Approver.CLI("demand", "sign", demand[strings.LastIndex(demand, "/")+1:])
	d.Open("/grants/sample?entry=" + code)
	d.Expect("样**")
	d.Look("grant-sample")
	d.Open("/grants/new?entry=" + code)
	d.Look("grant-apply-terms")
	d.Fill("basis", "社会保险法", "scenario", "长期护理保险", "masks.姓名", "明文", "where[0].item", "年龄", "where[0].op", "不小于", "where[0].values", "九十")
	d.Press("提交申请")
	d.Expect("不是“年龄”可能的取值")
	d.Fill("where[0].values", "90")
	d.Press("提交申请")
	grant := d.Path()
	id := strings.TrimPrefix(grant, "/grants/")
	consumer.Approver.CLI("grant", "sign", id)

	visit(provider.Approver, "/todo")
	d.Expect("剩 10 个工作日")
	d.Look("todo")
	d.Press("去办理")
	d.Fill("reason", "具体条款\n保存期限")
	d.Press("退回补正")
	visit(consumer.Cataloger, grant)
	d.Press("补正并重新提交")
	d.shows(".alert.warning li", "具体条款", "保存期限")
	d.holds(`[name="where[0].values"]`, "90")
	d.Fill("basis", "社会保险法第七十四条")
	d.Press("提交申请")
	consumer.Approver.CLI("grant", "sign", id)

	visit(provider.Approver, grant)
	d.Expect("申请方希望： 明文", "第七十四条")
	d.Look("grant-approve-terms")
	d.Click(".more-terms summary")
	d.Fill("where[0].item", "街道", "where[0].values", "东街", "daily_rows", "500")
	d.Press("同意")
	d.Expect("姓名 · 脱敏")
	d.act("暂停", "reason", "超范围使用", "rectify_by", time.Now().AddDate(0, 0, 20).Format(time.DateOnly))
	d.Expect("已暂停", "整改期限")
	d.Look("grant-suspended")
	d.act("恢复")
	d.Press("调整授权")
	d.Look("grant-restrict")
	d.Fill("masks.年龄", "向下取整", "reason", "最小必要")
	d.Press("保存")
	d.Expect("会泄露")
	d.Fill("masks.年龄", "明文", "masks.街道", "全部隐藏")
	d.Press("保存")

	visit(consumer.Cataloger, grant)
	d.Fill("format", "csv")
	if file := harness.Unmarked(t, string(d.Download("下载数据"))); file != "\uFEFF编号,姓名,街道,年龄\r\n3,王**,******,95\r\n" {
		t.Errorf("downloaded %q", file)
	}
	d.Open(grant)
	d.Expect("不公开的行范围条件", "今日已用 1")
	d.Press("申请变更")
	d.Fill("reason", "扩大到八十岁", "where[0].values", "80")
	d.Press("提交申请")
	d.Expect("变更申请", "扩大到八十岁")
	d.act("撤回")
	d.Open(grant)
	d.act("申请续期", "reason", "继续使用")
	d.Expect("续期申请")

	visit(reviewer, demand)
	d.act("分派")
	d.Expect("待提供方确认", "剩 15 个工作日")
	d.Look("demand")
	d.Open("/lists/negative")
	d.act("列入目录", "entry", code)
	d.act("列入负面清单", "extent", "部分信息项", "items", "姓名", "basis", "个人信息保护法")
	d.Expect("已列入负面清单", id)
	d.Look("negative-listing")
	for name, path := range map[string]string{"negative": "/lists/negative", "responsibilities": "/lists/responsibilities", "todo-node": "/todo?tab=node"} {
		d.Open(path)
		d.Expect("高龄津贴名单")
		d.Look(name)
	}
	tryCalendar(d)
	tryWebhook(d, n)
}

func tryCalendar(d desk) {
	d.t.Helper()
	d.Open("/calendar?year=2026")
	d.shows(".month .makeup", "4", "14", "28", "9", "20", "10")
	d.Look("calendar")
	d.Open("/calendar?year=2040")
	d.Expect("尚未录入 2040 年")
	d.Fill("holidays[1].name", "国庆节", "holidays[1].from", "2040-10-01", "holidays[1].to", "2040-10-07", "holidays[1].workdays", "2040-09-28")
	d.Press("保存")
	d.shows(".holiday:nth-child(2) .problem", "2040-09-28 不是周六或周日，不能作为调休上班日")
	d.Fill("holidays[1].workdays", "2040-09-29")
	d.Press("保存")
	d.shows(".month .makeup", "29")
}

func tryWebhook(d desk, n *harness.Node) {
	d.t.Helper()
	received := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		select {
		case received <- fmt.Sprint(r.Header.Get("Webhook-Signature"), string(body)):
		default:
		}
	}))
	defer receiver.Close()
	n.As(access.SysAdmin, "").Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	d.Open("/inbox/webhook")
	d.Fill("url", receiver.URL)
	d.Press("保存")
	d.Expect("whsec_")
	d.Look("webhook")
	d.Press("发送测试消息")
	d.Expect("测试消息已送达")
	if call := <-received; !strings.HasPrefix(call, "v1,") || !strings.Contains(call, "webhook.test") {
		d.t.Errorf("the webhook got %s", call)
	}
}
