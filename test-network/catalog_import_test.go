package testnetwork

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func catalogImport(t *testing.T, c catalogCity) {
	cataloger := c.ownedBy("老龄办").owner.Cataloger
	file := harness.File(t, "目录 1.csv", "老龄办目录\n叫什么,更新周期\n养老机构,每月\n低保家庭,每曰\n")
	if got := cataloger.Run("", "catalog", "import", file); got.Status == 0 || !strings.Contains(got.Stderr, "no column holds the entries' names") {
		t.Errorf("without a mapping: %s", got)
	}
	upload := "/imports/" + cataloger.Call("POST /imports", client.File(file)).Text("id")
	cataloger.Call("POST "+upload+"/preview", harness.Fields{"columns": []harness.Fields{{"column": "叫什么", "field": "name"}}})
	cataloger.Get(upload+"?wait=60").Want(t, "state=checked", "done=2", "total=2", "report.created=1", "report.rejected=1")
	cataloger.Get(upload+"/layout").Want(t, "sheets.0.columns.0.field=name", "sheets.0.columns.1.field=cycle")
	cataloger.Get(upload+"/findings").Want(t, "items.0.row=4", "items.0.problems.0.field=B4")
	cataloger.Get("/entries?state=draft").Want(t, "total=0")

	got := cataloger.Run("", "catalog", "import", file, "--map", "叫什么=name", "--json")
	want := `{"created":1,"updated":0,"unchanged":0,"rejected":[{"row":4,"reason":"B4:\"每曰\"isnotoneof:Realtime;`
	if got.Status != 1 || !strings.HasPrefix(strings.Join(strings.Fields(got.Stdout), ""), want) || !strings.Contains(got.Stderr, "A1: not read: 老龄办目录") {
		t.Errorf("with a bad row: %s", got)
	}

	for _, command := range [][]string{{"template", "template.xlsx"}, {"export", "export.csv", "--agency", "老龄办"}} {
		saved := filepath.Join(t.TempDir(), command[1])
		cataloger.CLI(append([]string{"catalog", command[0], "-o", saved}, command[2:]...)...)
		cataloger.CLIJSON("catalog", "import", saved).Want(t, "created=0", "updated=0")
		if content, err := os.ReadFile(saved); err != nil || strings.Contains(string(content), ",养老机构,老龄办,") != (command[0] == "export") {
			t.Errorf("%s: %.200q, %v", command[0], content, err)
		}
	}
}

// catalogAfternoon publishes 500 entries of a spreadsheet and 200 tables, half of which the
// spreadsheet also has, without touching any one of them.
func catalogAfternoon(t *testing.T, c catalogCity) {
	db := databases.PostgreSQL(t)
	c = c.ownedBy("人社局")
	clerk := c.owner.Cataloger
	var rows, tables strings.Builder
	rows.WriteString("目录名称,摘要,更新周期,共享属性,信息项列表\n")
	for i := range 500 {
		fmt.Fprintf(&rows, "参保台账%03d,表格中的摘要,每年,无条件共享,身份证号、金额\n", i)
	}
	for i := 400; i < 600; i++ {
		fmt.Fprintf(&tables, `CREATE TABLE t%d (id int, zj char(18), je numeric(10,2));
			COMMENT ON COLUMN t%[1]d.zj IS '身份证号'; COMMENT ON COLUMN t%[1]d.je IS '金额';`, i)
		if i < 550 {
			fmt.Fprintf(&tables, "COMMENT ON TABLE t%d IS '参保台账%[1]d';", i)
		}
	}
	db.Exec(t, tables.String())
	c.node.Admin.In(t).Call("POST /allowed-hosts", harness.Fields{"network": db.Host, "port": db.Port})

	clerk.CLIJSON("catalog", "import", harness.File(t, "目录.csv", rows.String())).Want(t, "created=500")
	source := "/sources/" + clerk.Call("POST /sources", harness.Fields{
		"name": "业务库", "kind": db.Kind, "host": db.Host, "port": db.Port, "database": db.Database, "ca": db.CA, "user": db.User, "password": db.Password,
	}).Text("id")
	drafted := clerk.Call("POST "+source+"/draft", harness.Fields{}).Want(t, "created=100", "updated=100")
	clerk.CLI("catalog", "edit", "--all", "--only-empty", "--item-type", "string", "--item-grade", "general-1",
		"--set-abstract", "本部门履职中产生的数据", "--set-category", "部门信息资源", "--set-format", "database", "--set-cycle", "monthly",
		"--set-sharing", "conditional", "--set-sharing-conditions", "用于履行法定职责", "--set-sharing-modes", "file", "--set-opening", "none",
		"--set-secrecy-assessed", "--set-privacy-assessed")
	clerk.CLI("catalog", "submit", "--all")
	c.owner.Approver.CLI("catalog", "sign", "--all")
	c.reviewer.CLI("catalog", "publish", "--all", "--agency", c.owner.ID)

	c.other.Cataloger.Get("/entries?limit=1&agency="+c.owner.ID).Want(t, "total=600")
	clerk.Get(harness.EntryPath(clerk.Get("/entries?q=参保台账000").Text("entries.0.code"))).
		Want(t, "grade=general-4", "live.content.items.0.personal=sensitive", "live.content.items.1.grade=general-1")
	clerk.Get(source).Want(t, "linked=200", "drifted=0")
	clerk.Get(harness.EntryPath(drafted.Text("entries.0.code"))).Want(t, "abstract=表格中的摘要", "live.content.cycle=yearly", "live.content.sharing_conditions=",
		"grade=general-4", "live.content.items.0.field=zj", "live.content.items.0.personal=sensitive", "verification.resource=passed")
	clerk.Get(harness.EntryPath(drafted.Text("entries.199.code"))).Want(t, "abstract=本部门履职中产生的数据", "sharing=conditional")
}
