package testnetwork

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const sampleFile = "姓名,联系电话,金额\n某甲,13800000000,1.5\n"

func catalogProbe(t *testing.T, c catalogCity) {
	db, n, admin := databases.MariaDB(t), c.node, c.node.Admin.In(t)
	cataloger := c.ownedBy("社会福利中心").owner.Cataloger
	db.Exec(t, "CREATE TABLE homes (id int PRIMARY KEY, lxr varchar(20) COMMENT '联系人') COMMENT '养老机构'")
	add := []string{"source", "add", "前置库", "--kind", "mysql", "--host", db.Host, "--port", fmt.Sprint(db.Port),
		"--database", db.Database, "--user", db.User, "--ca", harness.File(t, "ca.pem", db.CA), "--json"}
	if refused := cataloger.Run(db.Password+"\n", add...); !strings.Contains(refused.Stderr, "source.not_allowed") {
		t.Fatalf("with an empty allow-list: %s", refused)
	}
	cataloger.Refused("access.role", "POST /allowed-hosts", harness.Fields{"network": db.Host})
	rule := admin.CLIJSON("source", "allow", db.Host, "--port", fmt.Sprint(db.Port)).Text("id")
	added := cataloger.Run(db.Password+"\n", add...)
	id := harness.Parse(t, added.Stdout).Want(t, "tables=1", "schedule=daily").Text("id")
	cataloger.CLIJSON("source", "update", id, "--schedule", "hourly").Want(t, "schedule=hourly", "name=前置库")

	code := cataloger.CLIJSON("probe", "draft", id, "homes", "--grade", "general-1").
		Want(t, "created=1", "entries.0.name=养老机构", "entries.0.suggestions.0.evidence=comment").Text("entries.0.code")
	db.Exec(t, "ALTER TABLE homes MODIFY lxr varchar(40)")
	n.Restart()
	cataloger.CLIJSON("probe", "check", id).Want(t, "drifted=1")
	cataloger.Get(harness.EntryPath(code)).Want(t, "verification.resource=failed")
	cataloger.Get("/sources/"+id+"/tables").Want(t, "items.0.differences.0.code=drift.type", "items.0.differences.0.field=lxr")
	for _, command := range [][]string{
		{"varchar(40)", "probe", "tables", id},
		{"1 updated", "probe", "draft", id, "--dry-run"},
		{"联系电话: telephone numbers", "probe", "file", harness.File(t, "补贴.csv", sampleFile)},
		{"前置库", "source", "list"},
	} {
		if out := cataloger.CLI(command[1:]...); !strings.Contains(out, command[0]) {
			t.Errorf("%v prints %s", command[1:], out)
		}
	}
	cataloger.CLIJSON("probe", "unlink", id, "homes").Want(t, "linked=0")
	cataloger.CLIJSON("probe", "link", id, "homes", code).Want(t, "linked=1")

	heir := c.ownedBy("养老服务中心").owner.Cataloger
	c.reviewer.CLI("catalog", "hand-over", code, "--to", "养老服务中心")
	own := harness.Parse(t, heir.Run(db.Password+"\n", add...).Stdout).Text("id")
	heir.Call("POST /sources/"+own+"/draft", harness.Fields{}).Want(t, "created=0", "entries.0.code="+code)
	cataloger.Get("/sources/"+id).Want(t, "linked=0")

	admin.CLI("source", "disallow", rule)
	cataloger.Refused("source.not_allowed", "POST /sources/"+id+"/check", nil)
	shown := cataloger.Get("/sources").Want(t, "items.0.failure.code=source.not_allowed").String() + added.String() + n.Log()
	if strings.Contains(shown, db.User) || strings.Contains(shown, db.Password) {
		t.Errorf("the credentials show in %s", shown)
	}
	cataloger.CLI("source", "delete", id)
	cataloger.Get("/sources").Want(t, "total=0")
}
