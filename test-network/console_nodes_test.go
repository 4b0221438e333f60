package testnetwork

import (
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleNodes(t *testing.T) {
	t.Parallel()
	n := harness.Demo(t)
	head := n.As(access.Approver, "民政局")
	if len(n.Ledger) > 0 {
		t.Skip("the demo has a district only on the embedded ledger")
	}
	head.Await("/flows", "items.0.state=current")
	b := browser.Start(t, n.URL)
	b.SignIn(head.Username, head.Password)
	b.Open("/nodes")
	b.Expect("南山区节点", "在线", "南山区节点 → 示例市节点")
	b.Look("nodes")
	b.Open("/nodes/flows")
	b.Expect("社区助餐点名录", "已同步")
	b.Look("nodes-flows")
	b.Press("停止")
	b.Expect("已停止")
	b.Open("/nodes/transfers")
	b.Expect("按授权提取")
	b.Look("nodes-transfers")
	b.Open("/nodes/backflows")
	b.Click("设置回流")
	b.Fill("entry", head.Get("/backflows").Text("items.0.entry"))
	b.Fill("item", "街道")
	b.Press("保存")
	b.Expect("此处没有信息项")
	b.Fill("item", "区划代码")
	b.Press("保存")
	b.Expect("已保存", "避暑避寒服务点")
	b.Open(harness.EntryPath(head.Get("/norms?kind=service").Text("items.0.entry")))
	b.Expect("/api/v1/services/企业登记查询")
	b.Shot("entry-services")

	b.SignIn(n.Admin.Username, n.Admin.Password)
	b.Open("/nodes")
	b.Click("修改节点")
	b.Fill("node", "district")
	b.Shot("nodes-change")
	b.Press("停用")
	b.Expect("已退出")
}
