package testnetwork

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleImport(t *testing.T) {
	t.Parallel()
	node := harness.Serve(t, "--http")
	reviewer, b := node.As(access.Reviewer, ""), browser.Start(t, node.URL)
	b.SignIn(reviewer.Username, reviewer.Password)
	b.Press("目录导入")
	if template := b.Download("下载模板"); !strings.HasPrefix(string(template), "PK") {
		t.Errorf("the template starts %.20q", template)
	}
	b.Upload(harness.File(t, "网页.xls", "<html><table>"))
	b.Press("上传")
	b.Expect("文件实际是 HTML 网页")

	file := "目录清单\n序号,叫什么,信息资源提供方,主题,更新频率,内部备注\n1,<b>养老机构</b>,民政局,养老服务,每月,试点\n2,低保家庭,民政局,,每曰,\n"
	for i := range 1200 {
		file += fmt.Sprintf("%d,河道%[1]d,水务局,,每日,\n", i+3)
	}
	b.Upload(harness.File(t, "目录.csv", file))
	b.Press("上传")
	b.Look("import-columns")
	b.Press("预览")
	b.Expect("没有哪一列是目录名称")
	b.Fill("columns[1].field", "目录名称", "create_agencies", "true")
	b.Press("预览")
	b.WaitFor("尚未保存任何内容")
	b.Look("import-preview")
	b.Expect("1,201", "E4", "不是可选值", "水务局", "养老服务")
	reviewer.Get("/entries").Want(t, "total=0")

	b.Press("调整对应字段")
	b.Fill("create_categories", "true")
	b.Press("预览")
	b.WaitFor("新建分类")
	b.Press("导入为草稿")
	b.WaitFor("导入完成")
	b.Look("import-result")
	b.Press("查看草稿")
	b.Open("/entries?q=养老")
	b.Expect("<b>养老机构</b>")
	exported := harness.File(t, "导出.xlsx", string(b.Download("导出")))
	reviewer.CLIJSON("catalog", "import", exported).Want(t, "created=0", "updated=0", "unchanged=1")
	b.Open("/import")
	b.Look("import-upload")
	b.Expect("目录.csv", "已导入")
}
