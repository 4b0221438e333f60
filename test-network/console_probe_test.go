package testnetwork

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleProbes(t *testing.T) {
	t.Parallel()
	db, n := databases.PostgreSQL(t), harness.Serve(t, "--http")
	cataloger, b := n.Agency("民政局").Cataloger, browser.Start(t, n.URL)
	db.Exec(t, `CREATE TABLE elders (id bigint PRIMARY KEY, gmsfhm char(18), xm varchar(50)); COMMENT ON TABLE elders IS '老年人名册';
		CREATE TABLE homes (id int, name text); COMMENT ON TABLE homes IS '养老机构'`)
	b.SignIn(n.Admin.Username, n.Admin.Password)
	b.Press("主机白名单")
	b.Click("添加主机")
	b.Fill("network", db.Host, "port", fmt.Sprint(db.Port), "note", "民政局前置机")
	b.Press("保存")
	b.Look("allowed-hosts")

	b.SignIn(cataloger.Username, cataloger.Password)
	b.Press("探针编目")
	b.Press("添加数据源")
	b.Fill("name", "前置库", "host", db.Host, "port", fmt.Sprint(db.Port), "database", db.Database, "user", db.User, "password", "wrong", "ca", db.CA)
	b.Press("连接并保存")
	b.Expect("拒绝了用户名或密码")
	b.Shot("probe-form")
	b.Fill("password", db.Password)
	b.Press("连接并保存")
	source := b.Path()
	b.Click(`[name=selected][value=elders]`)
	b.Click("所选表生成目录")
	b.Fill("grade", "general-1")
	b.Press("预览")
	b.Expect("新建 1 条", "身份证件号码")
	b.Shot("probe-preview")
	b.Press("生成草稿")
	cataloger.Get("/entries?q=老年人").Want(t, "total=1", "entries.0.grade=general-4")

	db.Exec(t, "ALTER TABLE elders ADD sjhm varchar(11), ALTER xm TYPE varchar(80)")
	b.Open(source)
	b.Press("立即检查")
	b.Expect("结构已变", "character varying(80)")
	b.Look("probe-source")
	b.Click("全部表生成目录")
	b.Press("生成草稿")
	b.Expect("新建 1 条，修订 1 条")
	b.Open(source + "/edit")
	b.Press("连接并保存")
	b.Expect("数据源已保存")
	b.Open("/probes")
	b.Look("probes")
	b.Press("从样例文件生成")
	b.Look("probe-sample")
	b.Upload(harness.File(t, "补贴.csv", sampleFile))
	b.Press("生成草稿")
	b.Expect("新建 1 条", "电话号码")

	b.Press("开放目录接口")
	b.Look("open-data")
	if xml := string(b.Download("#gbt")); !strings.Contains(xml, "<metadatas>") || strings.Contains(xml, "老年人") {
		t.Errorf("with nothing published, the download is %s", xml)
	}
}
