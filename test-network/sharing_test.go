package testnetwork

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// sharedList publishes an entry and collects rows for it, which it returns as a delivered CSV has them.
func sharedList(t *testing.T, n *harness.Node, provider harness.Agency, rows int) (code, table string) {
	t.Helper()
	code = provider.Cataloger.Call("POST /entries", harness.Fields{"content": harness.Fields{
		"name": "养老机构名单", "abstract": "已备案的养老机构", "category": "部门信息资源", "format": "database", "cycle": "daily",
		"sharing": "conditional", "sharing_conditions": "用于履行法定职责", "sharing_modes": []string{"file"}, "opening": "none",
		"grade": "general-1", "secrecy_assessed": true, "privacy_assessed": true,
		"items": []harness.Fields{{"name": "编号", "type": "string", "key": true}, {"name": "名称", "type": "string"}},
	}}).Text("code")
	entry := "POST /entries/" + strings.Replace(code, "/", "-", 1)
	provider.Cataloger.Call(entry+"/submit", nil)
	provider.Approver.Call(entry+"/sign", nil)
	n.As(access.Reviewer, "").Call(entry+"/publish", nil)
	lines := []byte("\uFEFF编号,名称\r\n")
	for i := range rows {
		lines = fmt.Appendf(lines, "%07d,第%d养老院\r\n", i, i)
	}
	task := provider.Cataloger.Call("POST /tasks", harness.Fields{"entry": code, "mode": "replace"}).Text("id")
	provider.Cataloger.CLI("task", "upload", task, harness.File(t, "rows.csv", string(lines)))
	return code, string(lines)
}

func TestDeliveriesSurviveAKill(t *testing.T) {
	t.Parallel()
	n := harness.Serve(t)
	provider, consumer := n.Agency("民政局"), n.Agency("医保局")
	code, table := sharedList(t, n, provider, 60_000)
	who := consumer.Cataloger
	grant := who.CLIJSON("grant", "apply", code, "--basis", "社会保险法", "--scenario", "核对定点机构").Text("id")
	consumer.Approver.CLI("grant", "sign", grant)
	provider.Approver.CLIJSON("grant", "approve", grant, "--items", "名称,编号").Want(t, "state=active")

	var ids []string
	for range 6 { // more than there are workers, so the kill finds them at different stages
		ids = append(ids, who.Call("POST /grants/"+grant+"/deliveries", nil).Text("id"))
	}
	n.Kill()
	n.Start()
	for _, id := range ids {
		if harness.Unmarked(t, who.CLI("delivery", "download", id, "-o", "-")) != table {
			t.Errorf("delivery %s differs from what was collected", id)
		}
	}
	saved := filepath.Join(t.TempDir(), "list.jsonl")
	who.CLI("grant", "download", grant, "-o", saved)
	if file, err := os.ReadFile(saved); err != nil || !strings.HasPrefix(string(file), `{"编号":"0000000","名称":"第0养老院","_watermark":"WM`+grant) {
		t.Errorf("the saved file starts %.60q: %v", file, err)
	}
	provider.Approver.CLIJSON("delivery", "list", "--grant", grant).Want(t, "total=7", "items.0.rows=60000")
	if files, err := os.ReadDir(filepath.Join(n.Dir, "lake", "blobs", "deliveries")); err != nil || len(files) != 7 {
		t.Errorf("seven deliveries left %v: %v", files, err)
	}
	provider.Approver.CLI("grant", "revoke", grant, "--reason", "超范围使用")
	who.Refused("grant.not_active", "GET /deliveries/"+ids[0]+"/file", nil)
	if history := who.CLI("grant", "history", grant); !strings.Contains(history, "超范围使用") {
		t.Errorf("the history lacks the reason:\n%s", history)
	}
}

func TestConsoleGrants(t *testing.T) {
	t.Parallel()
	n := harness.Serve(t, "--http")
	b := browser.Start(t, n.URL)
	provider, consumer := n.Agency("民政局"), n.Agency("医保局")
	code, _ := sharedList(t, n, provider, 2)
	visit := func(who *harness.User, path string) {
		t.Helper()
		b.SignIn(who.Username, who.Password)
		b.Open(path)
	}

	visit(consumer.Cataloger, "/grants/new?entry="+code)
	b.Look("grant-apply")
	b.Fill("basis", "社会保险法")
	b.Press("提交申请")
	b.Expect("此项必填")
	b.Fill("scenario", "核对定点机构")
	b.Press("提交申请")
	b.Expect("待申请方签批", "社会保险法")
	grant := b.Path()

	visit(consumer.Approver, "/grants?tab=waiting")
	b.Look("grant-list")
	b.Press("养老机构名单")
	b.Press("签批")

	visit(provider.Approver, grant)
	b.Look("grant-decide")
	b.Press("驳回")
	b.Expect("此项必填")
	b.Click("[name=items][value=编号]")
	b.Click("[name=onward]")
	b.Press("同意")
	b.Expect("已授权", "可经主题目录提供")

	visit(consumer.Cataloger, grant)
	b.Fill("format", "csv")
	if file := harness.Unmarked(t, string(b.Download("下载数据"))); file != "\uFEFF名称\r\n第0养老院\r\n第1养老院\r\n" {
		t.Errorf("downloaded %q", file)
	}
	b.Expect("已交付", "行根")
	b.Look("delivery")
	b.Press("查看授权")
	b.Look("grant-active")

	visit(provider.Approver, "/deliveries")
	b.Look("delivery-list")
	b.Open(grant)
	b.Click("撤销授权")
	b.Fill("reason", "超范围使用")
	b.Press("确认撤销")
	b.Expect("已撤销", "超范围使用")
	b.Look("grant-revoked")
}
