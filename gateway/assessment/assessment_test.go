package assessment_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/assessment"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestAnAssessmentCountsWhatTheLedgerRecords(t *testing.T) {
	n, ctx := gatewaytest.Start(t), t.Context()
	market, tax := n.Agency("=市场监管局"), n.Agency("税务局")
	above := func(level, name string, links ...string) string {
		content := &ledgerpb.Content{Name: name, Abstract: name, LegalBasis: "某法", Network: "extranet", Links: links}
		entry, err := n.Catalog.Save(ctx, market.Cataloger, catalog.Draft{Level: level, Content: content})
		n.Must(err)
		n.Review(market, entry.Code, rules.Submit)
		return entry.Code
	}
	data := func(name string, links ...string) string {
		content := gatewaytest.Content(name, &ledgerpb.Item{Name: "户数", Type: "integer", Grade: rules.GradeGeneral1})
		content.Links = links
		return n.Publish(market, content)
	}
	firms := data("企业", above(rules.LevelSystem, "登记系统", above(rules.LevelDuty, "登记")))
	n.Review(market, data("已下线", above(rules.LevelDuty, "监管")), rules.RequestOffline)
	data("未挂接")

	q := assessment.Query{From: time.Now().AddDate(0, 0, -2).Format(time.DateOnly)}
	early, err := n.Assessments.Assess(ctx, gatewaytest.Reviewer, q) // what is kept of this must follow the changes below
	if err != nil || early.Total.Attached.Met+early.Total.Replies.Of != 0 {
		t.Errorf("before any data: %+v, %v", early.Total, err)
	}

	task, err := n.Collection.Start(ctx, market.Cataloger, collection.TaskRequest{Entry: firms, Mode: rules.ModeAppend})
	n.Must(err)
	options := collection.Options{SetAside: true}
	run, err := n.Collection.Upload(ctx, market.Cataloger, task.ID, "a.csv", strings.NewReader("户数\n1\n2\n3\n很多\n"), options)
	n.Must(err)
	_, err = n.Collection.Wait(ctx, market.Cataloger, run.ID, time.Minute)
	n.Must(err)
	score, _ := rules.Overall(n.Index.Reader().Record(ledgerpb.BatchKey(firms, 1)).GetBatch().GetQuality())

	grant, err := n.Sharing.Apply(ctx, tax.Cataloger, sharing.Application{Entry: firms, Purpose: sharing.Purpose{Basis: "职责", Scenario: "核对"}})
	n.Must(err)
	_, err = n.Sharing.Step(ctx, tax.Approver, grant.ID, sharing.Step{Action: rules.Sign})
	n.Must(err)
	_, err = n.Sharing.Step(ctx, market.Approver, grant.ID, sharing.Step{Action: rules.Approve})
	n.Must(err)
	delivery, err := n.Sharing.Request(ctx, tax.Cataloger, grant.ID, sharing.Order{})
	for err == nil && delivery.State == sharing.Preparing {
		delivery, err = n.Sharing.Await(ctx, tax.Cataloger, delivery.ID, sharing.MaxWait)
	}
	n.Must(err)
	for _, cases := range []uint64{900, 90} { // the second corrects the first
		_, err = n.Assessments.Report(ctx, tax.Cataloger, assessment.Report{Grant: grant.ID, Field: "service", Account: "免交材料", Figures: assessment.Figures{Cases: cases}})
		n.Must(err)
	}

	a, err := n.Assessments.Assess(ctx, gatewaytest.Reviewer, q)
	n.Must(err)
	provider, consumer := a.Agencies.Items[0], a.Agencies.Items[1]
	for name, got := range map[string][2]int64{
		"coverage": {provider.Coverage.Met, 2}, "duties and systems": {provider.Coverage.Of, 3}, "attached": {provider.Attached.Met, 1}, "data": {provider.Attached.Of, 2},
		"received": {provider.Quality.Received, 4}, "set aside": {provider.Quality.SetAside, 1}, "replies": {provider.Replies.Met, 1}, "asks": {provider.Replies.Of, 1},
		"provided": {provider.Provided.Rows, 3}, "used": {consumer.Used.Rows, 3}, "reports": {consumer.Reports, 1}, "cases": {int64(a.Districts[0].Benefit.Cases), 90},
	} {
		if got[0] != got[1] {
			t.Errorf("%s: got %d, want %d", name, got[0], got[1])
		}
	}
	if *provider.Coverage.Percent != 66.66 || *provider.Quality.Percent != score || score == 100 || provider.Rank != 1 || consumer.Score != nil || consumer.Rank != 0 {
		t.Errorf("got %+v and %+v", provider, consumer)
	}
	before, err := n.Assessments.Assess(ctx, gatewaytest.Auditor, assessment.Query{To: time.Now().AddDate(0, -2, 0).Format(time.DateOnly)})
	if err != nil || before.Total != (assessment.Row{}) {
		t.Errorf("an earlier period: %+v, %v", before.Total, err)
	}
	if own, err := n.Assessments.Assess(ctx, tax.Cataloger, q); err != nil || own.Agencies.Total != 1 || own.Total.Attached.Of != 0 {
		t.Errorf("an agency sees %+v, %v", own, err)
	}
	if _, err := n.Assessments.Assess(ctx, tax.Cataloger, assessment.Query{Agency: market.ID}); !rules.ErrOtherAgency.Is(err) {
		t.Errorf("another agency's figures: %v", err)
	}
	if _, err := n.Assessments.Assess(ctx, tax.Cataloger, assessment.Query{From: "2001-01-01"}); !assessment.ErrPeriod.Is(err) {
		t.Errorf("a long period: %v", err)
	}

	_, write, err := n.Assessments.Export(ctx, gatewaytest.Reviewer, q, "zh")
	n.Must(err)
	var file bytes.Buffer
	n.Must(write(&file))
	book, err := excelize.OpenReader(&file)
	n.Must(err)
	rows, err := book.GetRows("部门")
	n.Must(err)
	formula, _ := book.GetCellFormula("部门", "B2")
	kind, _ := book.GetCellType("部门", "E2")
	if len(rows) != 4 || rows[0][4] != "目录覆盖率（%）" || rows[1][4] != "66.66" || rows[1][1] != "=市场监管局" || formula != "" || kind == excelize.CellTypeInlineString {
		t.Errorf("the workbook has %q", rows)
	}
}
