package testnetwork

import (
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

func catalogLineage(t *testing.T, c catalogCity) {
	duty := c.publish("duty", harness.Fields{"name": "计量监督", "abstract": "管理计量器具", "legal_basis": "计量法"})
	system := c.publish("system", harness.Fields{"name": "计量管理系统", "abstract": "办理检定", "network": "extranet", "links": []string{duty}})
	code := c.publish("data", withField(completeData("计量器具检定", "编号", "结论"), "links", []string{system}))
	c.owner.Cataloger.Refused("entry.link_level", "POST /entries", harness.Fields{"level": "system", "content": harness.Fields{"name": "倒置", "links": []string{code}}})
	_, grant := c.share(code, "编号,结论\n1,合格\n")
	delivery := c.other.Cataloger.Call("POST /grants/"+grant+"/deliveries", harness.Fields{"format": "csv"}).Text("id")
	c.other.Cataloger.Get("/deliveries/"+delivery+"?wait=60").Want(t, "state=ready")

	lineage := c.auditor().Get(harness.EntryPath(code) + "/lineage")
	wantList(t, "edges", lineage.Column("edges", "from"), "entry/"+duty, "entry/"+system, "entry/"+code, "grant/"+grant, "batch/"+code+"/0000000001")
	wantList(t, "below the duty", c.other.Cataloger.Get(harness.EntryPath(duty)+"/lineage").Column("nodes", "id"), duty, system, code)
	wantList(t, "a third party's view", c.node.Admin.In(t).Get(harness.EntryPath(code)+"/lineage").Column("nodes", "kind"), "data", "system", "duty", "batch")
	c.reviewer.Call("POST "+harness.EntryPath(code)+"/verify", nil).Want(t, "metadata=passed", "copy=passed", "resource=passed")
}

func catalogStructure(t *testing.T, c catalogCity) {
	clerk := c.owner.Cataloger
	code := c.publish("data", completeData("电梯维保", "编号", "单位"))
	task, grant := c.share(code, "编号,单位\n1,甲\n")
	c.edit(code, completeData("电梯维保", "编号", "日期")).Want(t, "attached=true", "problems.0.code=entry.structure")
	clerk.Refused("entry.structure", "POST "+harness.EntryPath(code)+"/submit", nil)
	clerk.Get(harness.EntryPath(code)+"/impact").Want(t, "needs_offline=true", "tasks.0.id="+task, "grants.0.id="+grant, `grants.0.lost_items=["单位"]`)

	c.review(code, "request-offline", "take-offline")
	c.other.Cataloger.Refused("entry.not_live", "POST /grants/"+grant+"/deliveries", harness.Fields{"format": "csv"})
	c.review(code, "submit", "publish").Want(t, "attached=false", "verification.passed=true")
	wantList(t, "the consumer's notices", c.other.Approver.Get("/notices?limit=3").Column("items", "kind"), "entry.restructured", "entry.offline", "entry.leaving")
	wantList(t, "the collector's notices", clerk.Get("/notices?limit=2").Column("items", "kind"), "entry.restructured", "entry.offline")
	clerk.Call("POST /notices/read", nil)
	clerk.Get("/notices?unread=true").Want(t, "total=0")
	c.owner.Approver.Get("/notices?unread=true").Want(t, "items.0.kind=entry.restructured")

	clerk.Get("/tasks/"+task).Want(t, "state=outdated")
	c.share(code, "编号,日期\n1,2026-01-01\n")
	clerk.Get(harness.EntryPath(code)).Want(t, "attached=true")
}

func catalogReference(t *testing.T, c catalogCity) {
	content := withField(completeData("广告监测", "编号"), "category", "主题信息资源/市场秩序")
	content["items"] = []harness.Fields{{"name": "媒体", "type": "string", "code_list": "媒体类别"}}
	code := c.create("data", content)
	wantList(t, "problems", c.owner.Cataloger.Get(harness.EntryPath(code)).Column("problems", "field"), "category", "items[0].code_list")
	c.owner.Cataloger.Refused("access.role", "POST /categories", harness.Fields{"name": "主题信息资源/市场秩序"})
	c.reviewer.CLI("category", "save", "主题信息资源/市场秩序", "--code", "201")
	c.reviewer.CLI("code-list", "save", "媒体类别", harness.File(t, "codes.csv", "代码,名称\n01,报纸\n02,电视\n"))
	c.owner.Cataloger.Get("/code-lists/媒体类别").Want(t, "values.1.code=02", "values.1.label=电视")
	c.review(code, "submit", "publish")

	c.reviewer.CLIJSON("category", "save", "主题信息资源/市场秩序", "--retired").Want(t, "code=201", "retired=true")
	c.reviewer.Call("POST "+harness.EntryPath(code)+"/verify", nil).Want(t, "passed=false", "metadata=failed", "findings.0.field=category")
}

func catalogHandOver(t *testing.T, c catalogCity) {
	admin := c.node.Admin.In(t)
	admin.CLIJSON("agency", "import", harness.File(t, "agencies.csv", "部门名称\n市场监管局\n知识产权局\n")).Want(t, "created=1", "unchanged=1")
	heir := admin.Get("/agencies/知识产权局").Text("id")
	code := c.publish("data", completeData("专利代理机构", "编号", "名称"))
	task, grant := c.share(code, "编号,名称\n1,甲\n")
	c.edit(code, withField(completeData("专利代理机构", "编号", "名称"), "abstract", "修订中"))
	c.owner.Cataloger.Call("POST "+harness.EntryPath(code)+"/submit", nil)

	c.reviewer.CLI("catalog", "hand-over", code, "--to", "知识产权局")
	c.reviewer.Get(harness.EntryPath(code)).Want(t, "agency="+heir, "stage=draft", "proposed.content.abstract=修订中")
	c.owner.Cataloger.Get(harness.EntryPath(code)).Want(t, "proposed=")
	c.reviewer.Get("/tasks/"+task).Want(t, "agency="+heir)
	c.reviewer.Get("/grants/"+grant).Want(t, "provider="+heir)

	owned := c.reviewer.Get("/entries?agency=" + c.owner.ID).Int("total")
	for _, agency := range []harness.Agency{c.owner, c.other} {
		admin.Call("POST /agencies/"+agency.ID+"/merge", harness.Fields{"into": heir}).Want(t, "state=merged")
	}
	if total := c.reviewer.Get("/entries?q=知识产权局").Int("total"); total != owned+1 {
		t.Errorf("the heir has %d entries, want %d", total, owned+1)
	}
	c.reviewer.Get("/entries?agency="+c.owner.ID).Want(t, "total=0")
	c.reviewer.Get("/grants/"+grant).Want(t, "consumer="+heir)
	if _, err := c.owner.Cataloger.Try("GET /entries", nil); err == nil {
		t.Error("an account of a merged agency still works")
	}
}
