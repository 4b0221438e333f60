package testnetwork

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

func tableRetention(p *provider) {
	t, head := p.t, p.agency.Approver.In(p.t)
	p.start(nil)
	p.exec("%s", p.put(1, hour(1), 1, "a")+p.put(1, hour(1), 2, "b")+p.put(1, hour(1), 3, "")+p.put(2, hour(2), 4, "mismatched")+p.put(3, hour(3), 5, "unreported"))
	p.report(1, 3)
	p.report(2, 9)
	p.run("manual", "batches=2")
	p.user.Refused("retention.off", "POST /tasks/"+p.task+"/runs", harness.Fields{"trigger": "clean"})
	p.user.Refused("access.role", "PUT /tasks/"+p.task+"/retention", harness.Fields{"clean": true, "keep_days": 0})
	head.CLI("task", "retention", p.task, "1")
	p.run("clean", "cleaned=")

	p.exec("UPDATE %s SET v = 'B' WHERE k = 2", p.name) // behind the node's back
	head.CLI("task", "retention", p.task, "0")
	p.run("clean", "left=1")
	if left := p.query("SELECT v FROM " + p.name + " ORDER BY k"); !slices.Equal(left, []string{"B", "mismatched", "unreported"}) {
		t.Fatalf("the front table has %q", left)
	}
	p.run("manual", "late=1")
	p.run("clean", "left=")
	p.holds("1|a", "2|b") // the mismatch holds the later batches back
	period := p.user.Get("/tasks/"+p.task+"/batches").Column("items", "reconciliation.period")
	p.user.Refused("retention.cleaned", "POST /tasks/"+p.task+"/runs", harness.Fields{"trigger": "repair", "period": period[len(period)-1]})
}

func fileRetention(d depot) {
	f := d.folder("/kept", nil)
	f.declare("/kept/1.csv", "编号,名称,日期,金额\n1,甲,,\n", 1)
	f.declare("/kept/2.csv", "编号,名称,日期,金额\n2,乙,,\n", 1)
	f.collect("batches=2")
	d.files.Put(d.t, "/kept/2.csv", "编号,名称,日期,金额\n2,丙,,\n")
	f.declare("/kept/3.csv", "编号,名称,日期,金额\n3,丁,,\n", 1)
	d.agency.Approver.In(d.t).CLI("task", "retention", f.task, "0")
	d.user.Run("", "task", "clean", f.task).Want(d.t, 0, "as not what was collected: 1")
	entries, err := os.ReadDir(filepath.Join(d.files.Root, "kept"))
	d.must(err)
	var left []string
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if !slices.Equal(left, []string{".keep", "2.csv", "2.csv.chk", "3.csv", "3.csv.chk"}) {
		d.t.Fatalf("the folder has %q", left)
	}
	f.wantRows("1|甲|| / 2|乙||")
}
