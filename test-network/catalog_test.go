package testnetwork

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestCatalogLifecycle(t *testing.T) {
	t.Parallel()
	node := harness.Serve(t)
	city := catalogCity{t, node, node.Agency("市场监管局"), node.Agency("民政局"), node.As(access.Reviewer, "")}
	for _, part := range []struct {
		name string
		test func(*testing.T, catalogCity)
	}{
		{"review", catalogReview},
		{"refusals", catalogRefusals},
		{"races", catalogRaces},
		{"bulk", catalogBulk},
		{"search", catalogSearch},
		{"history", catalogHistory},
		{"levels and lineage", catalogLineage},
		{"structure change", catalogStructure},
		{"categories and code lists", catalogReference},
		{"import and export", catalogImport},
		{"probe and drift", catalogProbe},
		{"open data", catalogOpenData},
		{"an agency's afternoon", catalogAfternoon},
		{"hand-over and merger", catalogHandOver},
	} {
		t.Run(part.name, func(t *testing.T) { part.test(t, city.in(t)) })
	}
	if result := node.Verify(); result.Status != 0 {
		t.Fatal(result)
	}
}

func wantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: %q, want %q", what, got, want)
	}
}

func catalogReview(t *testing.T, c catalogCity) {
	clerk, outsider := c.owner.Cataloger, c.other.Cataloger
	code := clerk.Call("POST /entries", harness.Fields{"content": harness.Fields{"name": "食品经营许可"}, "private": harness.Fields{"phone": "13812345678"}}).
		Want(t, "code=310001003/000001", "problems.0.field=abstract").Text("code")
	entry := harness.EntryPath(code)
	outsider.Refused("not_found", "GET "+entry, nil)
	clerk.Refused("input.required", "POST "+entry+"/submit", nil)
	c.edit(code, completeData("食品经营许可", "许可证号")).Want(t, "version=2", "proposed.private.phone=13812345678", "problems=")

	clerk.Call("POST "+entry+"/submit", nil).Want(t, "state=submitted", `actions=["withdraw"]`)
	c.reviewer.Refused("record.state", "POST "+entry+"/publish", nil)
	c.other.Approver.Refused("not_found", "POST "+entry+"/sign", nil)
	c.owner.Approver.Refused("input.required", "POST "+entry+"/return", nil)
	c.owner.Approver.Call("POST "+entry+"/return", harness.Fields{"reason": "摘要过于笼统"})
	clerk.Get(entry).Want(t, "state=returned", "reason=摘要过于笼统")
	clerk.Get("/notices?unread=true").Want(t, "items.0.kind=entry.returned", "items.0.entry="+code)
	first := c.review(code, "submit", "publish").Want(t, "state=published", "verification.metadata=passed", "verification.copy=passed")

	c.edit(code, completeData("食品经营许可证", "许可证号")).
		Want(t, "name=食品经营许可", "stage=draft", "proposed.previous="+first.Text("live.digest"), "changes.0.after=食品经营许可证")
	outsider.Get(entry).Want(t, "name=食品经营许可", "stage=", "proposed=", "actions=[]")
	clerk.Call("POST "+entry+"/discard", nil).Want(t, "state=published", "proposed=")

	c.review(code, "request-offline", "take-offline").Want(t, "state=offline")
	outsider.Get("/entries?q=食品经营").Want(t, "total=0")
	c.review(code, "republish", "publish").Want(t, "state=published", "version=2")
	outsider.Get("/entries?q=食品经营").Want(t, "total=1")

	drafted := c.reviewer.Call("POST /entries", harness.Fields{"agency": c.owner.Name, "content": completeData("代为编制的目录", "编号")}).Text("code")
	clerk.Call("POST "+harness.EntryPath(drafted)+"/submit", nil)
	c.owner.Approver.Call("POST "+harness.EntryPath(drafted)+"/sign", nil)
	c.reviewer.Refused("access.own_work", "POST "+harness.EntryPath(drafted)+"/publish", nil)
}

func catalogRefusals(t *testing.T, c catalogCity) {
	before := c.auditor().Get("/entries").Int("total")
	for _, test := range []struct {
		code, field string
		content     harness.Fields
	}{
		{"text.mobile", "abstract", withField(completeData("甲", "a"), "abstract", "联系电话138 1234 5678")},
		{"text.citizen_id", "items[1].name", completeData("甲", "a", "例如11010519491231002X")},
		{"input.repeated", "items[1]", completeData("甲", "a", "A")},
		{"input.choice", "cycle", withField(completeData("甲", "a"), "cycle", "sometimes")},
		{"entry.unknown_reference", "links[0]", withField(completeData("甲", "a"), "links", []string{"310001001/999999"})},
	} {
		if refusal := c.owner.Cataloger.Refused(test.code, "POST /entries", harness.Fields{"content": test.content}); refusal.Field != test.field {
			t.Errorf("%s is placed at %q, want %q", test.code, refusal.Field, test.field)
		}
	}
	c.owner.Cataloger.Refused("access.other_agency", "POST /entries", harness.Fields{"agency": c.other.ID, "content": completeData("甲", "a")})
	c.auditor().Get("/entries").Want(t, fmt.Sprint("total=", before))
}

func catalogRaces(t *testing.T, c catalogCity) {
	clerk := c.owner.Cataloger
	codes := make([]string, 50)
	var all sync.WaitGroup
	for i := range codes {
		all.Go(func() {
			entry, err := clerk.Try("POST /entries", harness.Fields{"content": harness.Fields{"name": fmt.Sprint("同时创建", i)}})
			if codes[i] = entry.Text("code"); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	clerk.Get("/entries?q=同时创建").Want(t, "total=50")

	c.edit(codes[0], harness.Fields{"name": "第二版"})
	revision := c.edit(codes[0], harness.Fields{"name": "第三版"}).Want(t, "version=3").Int("revision")
	var errs [2]error
	for i := range errs {
		all.Go(func() {
			_, errs[i] = clerk.Try("PUT "+harness.EntryPath(codes[0]), harness.Fields{"revision": revision, "content": harness.Fields{"name": fmt.Sprint("第四版", i)}})
		})
	}
	all.Wait()
	if (errs[0] == nil) == (errs[1] == nil) || !client.HasCode(errs[0], "record.stale") && !client.HasCode(errs[1], "record.stale") {
		t.Fatalf("two edits from one version gave %v", errs)
	}

	keyed := client.WithKey(t.Context(), "once")
	for range 2 {
		if err := clerk.API().Call(keyed, "POST", "/entries", harness.Fields{"content": harness.Fields{"name": "只建一次"}}, nil); err != nil {
			t.Fatal(err)
		}
	}
	clerk.Get("/entries?q=只建一次").Want(t, "total=1")
}

func catalogBulk(t *testing.T, c catalogCity) {
	clerk := c.owner.Cataloger
	var drafts, refs []harness.Fields
	for i := range 6 {
		drafts = append(drafts, harness.Fields{"content": withField(completeData(fmt.Sprint("批量目录", i), "编号"), "cycle", "")})
	}
	drafts[5] = harness.Fields{"content": harness.Fields{"name": "批量目录残缺"}}
	for _, code := range clerk.Call("POST /entries/bulk/save", harness.Fields{"entries": drafts}).Want(t, "rejected=0").Column("results", "code") {
		refs = append(refs, harness.Fields{"code": code})
	}
	patch := harness.Fields{"entries": refs, "set": harness.Fields{"cycle": "monthly", "tags": []string{"成批"}}}
	clerk.Call("POST /entries/bulk/edit", patch).Want(t, "results.0.outcome=updated")
	clerk.Call("POST /entries/bulk/edit", patch).Want(t, "results.0.outcome=unchanged")
	clerk.Call("POST /entries/bulk/step", harness.Fields{"entries": refs, "action": "submit"}).Want(t, "rejected=1", "results.5.error.code=input.several")
	c.owner.Approver.CLI("catalog", "sign", "--all", "--tag", "成批")
	c.reviewer.Call("POST /entries/bulk/step", harness.Fields{"entries": refs[:1], "action": "return", "reason": "重复"}).Want(t, "rejected=0")
	c.reviewer.Call("POST /entries/bulk/step", harness.Fields{"entries": refs[1:5], "action": "publish"}).Want(t, "rejected=0")
	clerk.CLI("catalog", "discard", "--all", "--tag", "成批")
	for state, count := range map[string]int{"published": 4, "returned": 1, "discarded": 1, "draft": 0} {
		clerk.CLIJSON("catalog", "search", "批量目录", "--state", state).Want(t, fmt.Sprint("total=", count))
	}

	clerk.Call("POST /entries/bulk/step", harness.Fields{"entries": refs[:1], "action": "submit"})
	clerk.Call("POST /entries/bulk/step", harness.Fields{"entries": refs[1:2], "action": "request_offline", "reason": "停用"})
	c.owner.Approver.Run("", "catalog", "return", "--all", "--reason", "重复").Want(t, 1, "--state")
	c.owner.Approver.CLI("catalog", "sign", "--all", "--tag", "成批")
	for step, ref := range map[string]harness.Fields{"publish": refs[0], "take-offline": refs[1]} {
		c.reviewer.CLIJSON("catalog", step, "--all", "--tag", "成批").Want(t, fmt.Sprint("results.0.code=", ref["code"]), "results.1=")
	}
}

func catalogSearch(t *testing.T, c catalogCity) {
	code := c.publish("data", completeData("上海市企业法人登记信息", "统一社会信用代码", "GDP贡献"))
	twin := c.create("data", completeData("上海市企业法人登记情况", "统一社会信用代码"))
	for _, text := range []string{"法人", "登记信息", "代码", "企", "qiye", "qyfr", "ｇｄｐ", "市场监管 法人", code} {
		c.other.Cataloger.Get("/entries?q="+url.QueryEscape(text)).Want(t, "total=1", "entries.0.code="+code)
	}
	found := c.owner.Cataloger.Get("/entries?q=法人登记信").Want(t, "entries.0.highlights.name.1.text=法人登记信", "entries.0.highlights.name.1.match=true")
	found.Want(t, "counts.agency.0.name=市场监管局", "counts.sharing.0.value=unconditional", "counts.grade.0.count=1")
	wantList(t, "categories", slices.Sorted(slices.Values(found.Column("counts.category", "value"))), "基础信息资源", "基础信息资源/法人")
	for user, total := range map[*harness.User]string{c.owner.Approver: "2", c.reviewer: "2", c.auditor(): "2", c.node.Admin.In(t): "1"} {
		user.Get("/entries?q=企业法人").Want(t, "total="+total)
	}
	c.owner.Cataloger.Get("/entries/similar?code="+twin).Want(t, "items.0.code="+code)
	c.other.Cataloger.Get("/entries/similar?name=上海市企业法人登记情况").Want(t, "total=1", "items.0.code="+code)

	c.edit(code, completeData("尚未公开的新名称", "统一社会信用代码", "GDP贡献"))
	c.owner.Cataloger.Get("/entries?q=尚未公开&state=draft").Want(t, "total=1")
	c.owner.Cataloger.Get("/entries?state=draft&q="+code).Want(t, "total=1", "entries.0.name=尚未公开的新名称")
	c.other.Cataloger.Get("/entries?q="+twin).Want(t, "total=0")
	c.other.Cataloger.Get("/entries?q=尚未公开&state=draft").Want(t, "total=0", "counts.state=[]")
}

func catalogHistory(t *testing.T, c catalogCity) {
	code := c.publish("data", completeData("特种设备甲", "编号", "型号"))
	entry := harness.EntryPath(code)
	first := c.reviewer.Get(entry).Text("published_at")
	c.edit(code, completeData("特种设备乙", "编号"))
	c.edit(code, completeData("特种设备丙", "编号", "厂商"))
	second := c.review(code, "submit", "publish").Text("published_at")
	c.review(code, "request-offline", "take-offline")

	wantList(t, "the owner's versions", c.owner.Cataloger.Get(entry+"/versions").Column("items", "number"), "3", "2", "1")
	wantList(t, "an outsider's versions", c.other.Cataloger.Get(entry+"/versions").Column("items", "number"), "3", "1")
	c.other.Cataloger.Refused("not_found", "GET "+entry+"/diff?from=2&to=3", nil)
	diff := c.other.Cataloger.Get(entry+"/diff?from=1&to=3").Want(t, "structural=true", "changes.0.before=特种设备甲", "changes.1.item=厂商", "changes.2.item=型号")
	wantList(t, "changes", diff.Column("changes", "kind"), "changed", "added", "removed")

	for date, names := range map[string][]string{"2020-01-01": nil, first: {"特种设备甲"}, second: {"特种设备丙"}, time.Now().AddDate(0, 0, 2).Format(time.DateOnly): nil} {
		wantList(t, "as of "+date, c.other.Cataloger.Get("/entries/as-of?q=特种设备&date="+url.QueryEscape(date)).Column("items", "name"), names...)
	}
	if out := c.owner.Cataloger.CLI("catalog", "diff", code, "--from", "1"); !strings.Contains(out, "特种设备甲 → 特种设备丙") {
		t.Errorf("catalog diff printed:\n%s", out)
	}
}
