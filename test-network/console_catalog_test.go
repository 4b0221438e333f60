package testnetwork

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// TestConsoleCatalog works the catalog's pages in the sample city. Its parts run in order.
func TestConsoleCatalog(t *testing.T) {
	t.Parallel()
	n := harness.Demo(t)
	const market = "市场监督管理局"
	c := catalogPages{
		desk: openDesk(t, n), clerk: n.As(access.Cataloger, market), head: n.As(access.Approver, market),
		reviewer: n.As(access.Reviewer, ""), other: n.As(access.Cataloger, "人力资源和社会保障局"),
	}
	auditor := n.As(access.Auditor, "")
	c.tour(map[string]*harness.User{
		"cataloger": c.clerk, "approver": c.head, "reviewer": c.reviewer, "auditor": auditor, "sysadmin": n.Admin, "secadmin": n.As(access.SecAdmin, ""),
	})
	c.useKeyboard()
	c.explore(auditor)
	c.search()
	c.editTwoHundredItems()
	c.workInBulk()
	c.changeStructure()
	c.handOver()
}

type catalogPages struct {
	desk
	clerk, head, reviewer, other *harness.User
}

func (c catalogPages) openEntry(name string) {
	c.t.Helper()
	c.Open("/entries?q=" + name)
	c.Press(name)
}

func (c catalogPages) search() {
	c.as(c.other)
	c.Press("目录检索")
	c.Keys("/qyfr")
	c.Press("搜索")
	c.shows(".hits li:first-child .row > a mark", "企业法人")

	c.Fill("q", "登记")
	c.Press("搜索")
	c.Look("search-words")
	c.Press(".facets a[title=民政局]")
	c.Press(".tabs a[href*=duty]")
	c.shows(".hits .row > a", "社会组织登记管理")
	c.shows(".facets a[aria-current]", "民政局 1")

	// Another agency's draft is not there to be found.
	c.Open("/entries?q=食品经营许可")
	c.Expect("没有符合条件的目录")

	c.openEntry("企业法人登记信息")
	c.Look("entry-outsider")
	c.Press("血缘关系")
	c.Expect("市场主体登记注册", "市场主体登记业务系统", "第 2 批", "人力资源和社会保障局")

	c.Press("历史目录")
	c.Expect("企业法人登记信息")
	c.Fill("date", "2020-01-01")
	c.Press("查询")
	c.Expect("该日期没有")
}

func (c catalogPages) editTwoHundredItems() {
	c.as(c.clerk)
	c.Open("/entries/new")
	c.Look("entry-new")
	c.Fill("name", "企业法人登记基本信息")
	c.WaitFor("已有相似目录")
	c.classify()
	c.Fill("abstract", "咨询电话 13812345678", "tags", "法人，<b>登记</b>")
	c.Click("[name=links]")
	c.WaitFor("市场主体登记业务系统")
	c.Click(".candidates button")

	var rows strings.Builder
	for i := 1; i <= 200; i++ {
		fmt.Fprintf(&rows, "信息项%d\tfield_%d\t字符串型\t%d\r\n", i, i, i)
	}
	c.Click(cell(1, "name"))
	c.Paste(rows.String())
	c.Click("[data-pick-all]")
	c.Fill(cell(1, "grade"), "一般数据2级")
	c.Click("[data-pick-all]")
	c.Fill(cell(150, "name"), "信息项7", cell(3, "type"), "")

	if status := c.Press("保存并提交"); status != http.StatusUnprocessableEntity {
		c.t.Fatalf("a wrong form was answered with %d", status)
	}
	c.Shot("entry-refused")
	c.shows(".field:has([name=abstract]) .problem", "含有手机号码；上链内容无法删除，请填入联系方式栏")
	c.shows("#items tr:nth-child(150) .problem", `"信息项7" 重复`)
	c.holds("[name=abstract]", "咨询电话 13812345678")
	c.holds(cell(200, "grade"), "general-2")

	// Well formed but incomplete: the draft is kept, and the form comes back with what it lacks.
	c.Fill("abstract", "企业的基本登记信息", cell(150, "name"), "信息项150", "private.phone", "13812345678")
	c.Press("保存并提交")
	c.Expect("草稿已保存", "暂不能提交")
	c.shows("#items tr:nth-child(3) .problem", "此项必填")
	c.Fill(cell(3, "type"), "整型I")

	// Rows move, and a deletion can be undone.
	c.Click("#items tr:nth-child(2) [data-pick]")
	c.Click("上移")
	c.Click("删除")
	c.Click("撤销删除")
	c.Click(cell(200, "name"))
	c.Keys("\r")
	c.shows("#items .count", "201")
	c.Press("保存草稿")

	saved := c.clerk.Get("/entries/" + strings.TrimPrefix(c.Path(), "/entries/"))
	saved.At("proposed").Want(c.t, "number=2", "content.items.0.name=信息项2", "content.items.1.name=信息项1", "content.items.2.type=integer",
		"content.items.199.length=200", "content.items.199.grade=general-2", "content.tags.1=<b>登记</b>", "private.phone=13812345678")
	if items, links := saved.List("proposed.content.items"), saved.List("proposed.content.links"); len(items) != 200 || len(links) != 1 {
		c.t.Errorf("saved %d items and %d links", len(items), len(links))
	}
	c.Expect("<b>登记</b>")

	// Saving the form as it opens changes nothing.
	c.Press("编辑")
	c.Press("保存草稿")
	c.clerk.Get("/entries/"+strings.TrimPrefix(c.Path(), "/entries/")).Want(c.t, "proposed.number=2")
}

func (c catalogPages) workInBulk() {
	for i := range 25 {
		content := harness.Fields{"name": fmt.Sprint("批量编目", i), "abstract": "批量编目的说明"}
		if i > 0 {
			content["items"] = []harness.Fields{{"name": "编号", "type": "string"}}
		}
		c.clerk.Call("POST /entries", harness.Fields{"content": content})
	}
	selectAll := func() {
		c.Click("[data-select-all]")
		c.Click("[name=everything]")
	}
	c.Open("/work?q=批量编目")
	c.Look("work")
	selectAll()
	c.Click("批量修改")
	c.classify()
	c.Shot("work-edit")
	c.Press("保存")
	c.Expect("已处理 25 条")

	selectAll()
	c.act("提交")
	c.Shot("work-partly")
	c.Expect("成功 24 条，未通过 1 条", "批量编目0", "信息项：此项必填")
	c.Click("[data-select-all]")
	c.act("废弃草稿")

	c.as(c.head)
	c.Look("home-approver")
	c.Open("/work?q=批量编目")
	c.Click("[name=selected]")
	c.act("退回")
	c.shows("dialog[open] .problem", "此项必填")
	c.Fill("reason", "请补充责任处室")
	c.Press("退回")
	selectAll()
	c.act("签批")
	c.Expect("已处理 23 条")

	c.as(c.reviewer)
	c.Look("home-reviewer")
	c.Open("/work?q=批量编目")
	selectAll()
	c.act("校验并发布")
	c.other.Get("/entries?q=批量编目").Want(c.t, "total=23")

	c.as(c.clerk)
	c.Press(".feed .unread button")
	c.Expect("退回理由：请补充责任处室")
	c.Look("entry-returned")
}

func (c catalogPages) changeStructure() {
	c.openEntry("企业法人登记信息")
	entry := c.Path()
	c.Look("entry")
	c.Press("修订")
	c.Look("entry-edit")
	c.Click("#items tr:nth-child(2) [data-pick]")
	c.Click("删除")
	c.Click("添加信息项")
	c.Keys("Industry")
	last := browser.Eval[int](c.Browser, `document.querySelectorAll("#items tbody tr").length`)
	c.Fill(cell(last, "type"), "string", cell(1, "length"), "20", "cycle", "每周")
	c.Press("保存并提交")
	c.Expect("须先下线")

	c.Press(".tabs a[href$=changes]")
	c.Look("entry-changes")
	c.shows(".comparison .added th, .comparison .removed th", "Industry 新增", "企业名称 删除")
	c.Press("影响范围")
	c.Look("entry-impact")
	c.Expect("人力资源和社会保障局", "企业名称")

	review := func(last string) {
		c.as(c.head)
		c.Open(entry)
		c.act("签批")
		c.as(c.reviewer)
		c.Open("/work?view=compare&q=企业法人")
		c.Look("work-compare")
		c.Click("[data-select-all]")
		c.act(last)
		c.as(c.clerk)
		c.Open(entry)
	}
	c.act("申请下线", "reason", "变更表结构")
	review("批准下线")
	c.act("提交")
	review("校验并发布")
	c.Expect("Industry")

	c.Press("立即校验")
	c.Expect("校验通过")
	c.Press("血缘关系")
	c.Look("entry-lineage")
	c.Press("版本历史")
	c.Look("entry-history")
	c.Fill("from", "1", "to", "3")
	c.Press("对比所选版本")
	c.Expect("第 1 版与第 3 版对比", "结构有变更")
	c.Press("第 1 版")
	c.Look("entry-version")
	c.Expect("现已不再生效", "企业名称")

	c.as(c.other)
	c.Open("/inbox")
	c.Look("inbox")
	c.Expect("已下线", "已按新结构发布")
	c.Press("全部标为已读")
	c.shows(".topbar .badge")
}

func (c catalogPages) handOver() {
	c.as(c.reviewer)
	c.openEntry("食品经营许可信息")
	c.Click("更多")
	c.act("移交", "agency", "人力资源和社会保障局")
	c.Expect("已移交给人力资源和社会保障局")
	c.other.Get("/entries?q=食品经营许可").Want(c.t, "total=1")
}
