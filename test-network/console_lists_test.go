package testnetwork

import (
	"fmt"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// What a large city needs of lists: finding one agency, one entry or one page among many.
func TestConsoleLongLists(t *testing.T) {
	t.Parallel()
	n := harness.Demo(t)
	for i := range 30 {
		n.Admin.CLI("agency", "create", fmt.Sprintf("第%d街道办事处", i))
	}
	d := openDesk(t, n)

	d.as(n.Admin)
	d.Open("/accounts")
	d.Click(".filter [name=agency]")
	d.Keys("人社局")
	d.shows(".finder button", "人力资源和社会保障局")
	d.Shot("finder")
	d.Enter("")
	d.shows("tbody td:first-child", "labour.clerk", "labour.head")

	d.Open("/agencies?q=街道办事处&limit=2")
	d.Click("[data-pages]")
	d.Enter("9")
	d.shows(".pager [aria-current]", "9")
	d.holds("[name=q]", "街道办事处")
	d.Open("/audit/log") // which is not this role's to read

	d.as(n.As(access.Auditor, ""))
	d.Open("/grants")
	d.Click("[name=entry]")
	d.Keys("qyfr")
	d.Click("查询") // which does not send a name in place of a code
	d.WaitFor("市场监督管理局 · 310001003/000001")
	d.Enter("")
	d.holds("[name=entry]", "310001003/000001")
	d.Expect("企业法人登记信息")
	d.Fill("entry", "310/999")
	d.Enter("")
	d.Press("清除筛选条件")
	d.holds("[name=entry]", "")

	d.Open("/audit/log?account=" + n.Admin.Username)
	d.Expect("账号管理 GET /accounts", "没有权限", "access.role")
}
