package collection_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/formula"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestARuleSeesOfAnotherEntryOnlyWhatIsGranted(t *testing.T) {
	n, ctx := gatewaytest.Start(t), t.Context()
	owner, asker := n.Agency("市场监管局"), n.Agency("人社局")
	collect := func(a gatewaytest.Agency, code, file string) *quality.Report {
		t.Helper()
		task, err := n.Collection.Start(ctx, a.Cataloger, collection.TaskRequest{Entry: code, Mode: rules.ModeMerge})
		n.Must(err)
		run, err := n.Collection.Upload(ctx, a.Cataloger, task.ID, "rows.csv", strings.NewReader(file), collection.Options{SetAside: true})
		n.Must(err)
		if run, err = n.Collection.Wait(ctx, a.Cataloger, run.ID, collection.MaxWait); run.State != collection.Succeeded {
			t.Fatal(run.Report.Failure, err)
		}
		report, err := n.Quality.Report(ctx, a.Cataloger, quality.Ref{Entry: code})
		n.Must(err)
		return report
	}
	item := func(name string, key bool) *ledgerpb.Item {
		return &ledgerpb.Item{Name: name, Key: key, Grade: rules.GradeGeneral2}
	}
	firms := n.Publish(owner, gatewaytest.Content("企业", item("代码", true), item("名称", false), item("区", false)))
	collect(owner, firms, "代码,名称,区\nA,secret-one,徐汇\nB,secret-two,静安\n")
	checked := func(grade string) *ledgerpb.Content {
		content := gatewaytest.Content("参保单位"+grade, &ledgerpb.Item{Name: "单位", Key: true}, &ledgerpb.Item{Name: "名称"})
		content.Grade, content.Rules = grade, []*ledgerpb.Rule{
			{Name: "已登记", Expression: fmt.Sprintf(`exists(%q, "代码", 单位)`, firms)},
			{Name: "名称一致", Expression: fmt.Sprintf(`名称 == lookup(%q, "名称", "代码", 单位)`, firms), Warn: true},
		}
		return content
	}
	const file = "单位,名称\nA,甲\nB,乙\nC,丙\n"
	want := func(a gatewaytest.Agency, code, outcome string) *quality.Report {
		t.Helper()
		report := collect(a, code, file)
		found, err := n.Quality.Findings(ctx, a.Cataloger, quality.Ref{Entry: code}, quality.FindingFilter{})
		n.Must(err)
		if got := fmt.Sprintf("%d aside, %d warned, %d skipped", report.SetAside, report.Warned, report.Skipped); got != outcome {
			t.Errorf("got %s, want %s", got, outcome)
		}
		if strings.Contains(fmt.Sprint(found, report), "secret") {
			t.Errorf("the other entry's values are in %v", found)
		}
		return report
	}

	own := n.Publish(owner, checked(rules.GradeGeneral2))
	want(owner, own, "1 aside, 2 warned, 0 skipped")
	want(owner, n.Publish(owner, checked(rules.GradeGeneral1)), "0 aside, 0 warned, 2 skipped")

	code := n.Publish(asker, checked(rules.GradeGeneral2))
	want(asker, code, "0 aside, 0 warned, 2 skipped")
	grant, err := n.Sharing.Apply(ctx, asker.Cataloger, sharing.Application{Entry: firms, Purpose: sharing.Purpose{Basis: "社会保险法", Scenario: "核对"}})
	n.Must(err)
	step := func(a gatewaytest.Agency, action string, terms *sharing.Terms) {
		t.Helper()
		_, err := n.Sharing.Step(ctx, a.Approver, grant.ID, sharing.Step{Action: action, Reason: "按需", Terms: terms})
		n.Must(err)
	}
	step(asker, rules.Sign, nil)
	step(owner, rules.Approve, &sharing.Terms{Filter: []view.Condition{{Item: "区", Op: "=", Values: []string{"徐汇"}}}})
	// B is outside the grant's scope, and so fares just as C, which does not exist.
	if used := want(asker, code, "2 aside, 1 warned, 0 skipped").Consulted; len(used) != 1 || used[0].Grant != grant.ID || used[0].LastBatch != 1 {
		t.Errorf("the ledger has %v", used)
	}
	collect(owner, firms, "代码,名称,区\nC,丙,徐汇\n")
	want(asker, code, "1 aside, 1 warned, 0 skipped")
	step(owner, "restrict", &sharing.Terms{Masks: map[string]string{"名称": "hide"}})
	want(asker, code, "1 aside, 0 warned, 1 skipped")
	step(owner, rules.Revoke, nil)
	want(asker, code, "0 aside, 0 warned, 2 skipped")
	for _, terms := range []*sharing.Terms{{Roles: []string{"approver"}}, {Addresses: []string{"10.1.2.3"}}, {DailyRows: new(uint64(9))}} {
		grant, err = n.Sharing.Apply(ctx, asker.Cataloger, sharing.Application{Entry: firms, Purpose: sharing.Purpose{Basis: "社会保险法", Scenario: "核对"}})
		n.Must(err)
		step(asker, rules.Sign, nil)
		step(owner, rules.Approve, terms)
		want(asker, code, "0 aside, 0 warned, 2 skipped")
		step(owner, rules.Revoke, nil)
	}

	broken := checked(rules.GradeGeneral2)
	broken.Rules[1].Expression = "地址 != nil"
	if _, err := n.Catalog.Save(ctx, asker.Cataloger, catalog.Draft{Content: broken}); !formula.ErrItem.Is(err) || !strings.HasPrefix(err.Error(), "rules[1].expression") {
		t.Errorf("saving a rule about no item: %v", err)
	}
}
