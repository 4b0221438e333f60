package testnetwork

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// The sandbox is in development here, since TestControls has production.
func TestConsoleSandbox(t *testing.T) {
	t.Parallel()
	c := newSharingCity(t, "--http")
	db, _ := databases.Sandbox(t)
	b, e, who := browser.Start(t, c.URL), c.publish(t), c.Consumer.Cataloger
	e.collect("rows.csv", residents)
	grant := e.decide(e.apply("sandbox", harness.Fields{"environment": "development"}), "approve", nil)

	b.SignIn(c.Reviewer.Username, c.Reviewer.Password)
	b.Open("/sandbox-servers")
	b.Click("登记服务器")
	b.Fill("environment", "development", "host", db.Host, "port", fmt.Sprint(db.Port), "user", "keeper", "password", "keeper secret", "ca", db.CA)
	b.Shot("sandbox-register")
	b.Press("检查并登记")
	b.Expect("服务器已登记")

	b.SignIn(who.Username, who.Password)
	b.Open("/grants/" + grant + "/sandbox")
	b.Press("开通专库")
	b.WaitFor("领取密码")
	b.Press("领取密码")
	b.Expect("此后不再显示")
	b.Shot("sandbox-password")
	a := enterSandbox(t, who, grant)
	a.want("CREATE TABLE people AS SELECT '<b>' || name AS 姓名, citizen_id FROM data", "")
	b.Open("/grants/" + grant + "/sandbox")
	b.Click("申请导出结果")
	b.Fill("table", "absent", "purpose", "核对名单")
	b.Press("提交审核")
	b.Expect("没有名为")
	b.Fill("table", "people")
	b.Press("提交审核")
	result := b.Path()
	b.Open("/grants/" + grant + "/sandbox")
	b.Look("sandbox")
	b.Press("连接记录")
	b.Look("sandbox-sessions")

	b.SignIn(c.Provider.Approver.Username, c.Provider.Approver.Password)
	b.Open("/sandboxes")
	b.Expect("开发测试环境", "可使用")
	b.Open(result)
	b.Press("查看内容")
	b.Expect("<b>李四", "110***********002X")
	b.Look("sandbox-review")
	b.Press("放行")

	b.SignIn(who.Username, who.Password)
	b.Open(result)
	if file := string(b.Download("下载")); !strings.Contains(file, "<b>李四") {
		t.Errorf("the result is %q", file)
	}
}
