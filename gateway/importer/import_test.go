package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestEveryProblemIsNamedByItsCell(t *testing.T) {
	d := newDesk(t)
	d.Agency("教育局")
	d.imports(`目录名称,提供方,摘要,更新周期,信息项名称,数据类型,数据长度,是否涉密,联系电话
好的,民政局,,每日,名称,字符型,10,否,13800138000
多处错误,,请联系13800138000,每曰,名称,字符型,十,,
多处错误,,,,名称,几何,,,
别人的,教育局,,,,,,,
没有的,某局,,,,,,,
,,只有摘要,,,,,,
矛盾,,甲,,a,,,,
矛盾,,乙,,b,,,,
秘密,,,,a,,,涉密,
错位,,甲,,,,,,,多出
丢位,,,,,,,,1.38001E+11
无名项,,,,,字符型,,,
`, "+1 ~0 =0 !9, D3 input.choice, G3 import.number, F4 input.choice, C3 text.mobile, E4 input.repeated, "+
		"B5 "+rules.ErrOtherAgency.Code+", B6 import.unknown_agency, A7 input.required, C9 import.rows_differ, H10 import.secret, "+
		"J11 file.surplus_field, I12 file.lost_digits, E13 input.required")
	d.has("好的", "cycle=daily {name:名称 type:string length:10} 13800138000")
	if lacks := d.last.Report.Lacks; d.last.Report.Incomplete != 1 || !slices.Contains(lacks, importer.Lack{Field: "abstract", Entries: 1}) {
		t.Errorf("lacks %v", lacks)
	}
}

func TestADamagedFileChangesNothing(t *testing.T) {
	d := newDesk(t)
	id := must(d.upload("名称,摘要\n" + strings.Repeat("甲,乙\n", 200) + "丙,\"丁\n")).ID
	must(d.Imports.Run(t.Context(), d.who, id, d.settings))
	if got := d.outcome(id); !strings.Contains(got, "failed a quotation mark opened on line 202") || must(d.Catalog.Count(d.who, catalog.Query{})) != 0 {
		t.Error(got)
	}
	for file, code := range map[string]string{"": "file.empty", "<html>": "file.html", strings.Repeat("列,", 501): "import.too_large"} {
		if _, err := d.upload(file); err == nil || fault.From(err).Code != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	if total := must(d.Imports.List(t.Context(), d.who, page.Request{})).Total; total != 1 {
		t.Errorf("%d imports kept", total)
	}
}

func TestUpdatesKeepWhatTheFileLeavesOut(t *testing.T) {
	d := newDesk(t)
	code := d.Publish(d.agency, gatewaytest.Content("低保", &ledgerpb.Item{Name: "户主", Length: 20}, &ledgerpb.Item{Name: "旧项"}))
	d.imports("名称,摘要,更新周期\n低保,,每日\n", "+0 ~0 =1 !0")
	d.imports("名称,更新周期,信息项名称,是否主键\n低保,每月,户主,是\n,,金额,\n", "+0 ~1 =0 !0, A2 import.items_removed")
	entry := d.entry("低保")
	var changes []string
	for _, change := range entry.Changes {
		changes = append(changes, change.Kind+" "+change.Item+change.Field)
	}
	if got := strings.Join(changes, ", "); entry.State != rules.StatePublished || got != "changed cycle, added 户主key, added 金额, removed 旧项" {
		t.Errorf("%s: %s", entry.State, got)
	}

	d.imports("链上编码,名称,信息项名称,数据类型\n"+code+",最低生活保障,金额,货币\n", "+0 ~1 =0 !0, B2 import.renamed, B2 import.items_removed")
	must(d.Catalog.Step(t.Context(), d.who, catalog.Ref{Code: code}, catalog.Step{Action: rules.Submit}))
	d.imports("名称,更新周期\n最低生活保障,每月\n", "+0 ~0 =1 !0")
	d.imports("名称,更新周期\n最低生活保障,每年\n", "+0 ~0 =0 !1, A2 record.state")
}

func TestOtherSpellingsOfOneFile(t *testing.T) {
	d := newDesk(t)
	d.imports("名称,信息项名称,数据长度\nShelter beds,a,1200\n", "+1 ~0 =0 !0")
	d.imports("名 称;信息项名称;数据长度\n\u200bShelter\u00a0beds;a;1,200\n", "+0 ~0 =1 !0")
	d.imports("名称,信息项名称,数据长度\nShelter beds,a,2.000\n", "+0 ~0 =0 !1, C2 import.number")

	d.Publish(d.agency, gatewaytest.Content("Old\u00a0trees", &ledgerpb.Item{Name: "a\u00a0b"}))
	d.imports(d.export(importer.ExportRequest{}), "+0 ~0 =2 !0")
}

func TestEntriesOfOneName(t *testing.T) {
	d := newDesk(t)
	var codes []string
	for _, name := range []string{"名录", "名录", "别的"} {
		codes = append(codes, must(d.Catalog.Save(t.Context(), d.who, catalog.Draft{Content: &ledgerpb.Content{Name: name}})).Code)
	}
	d.imports("名称,摘要\n名录,甲\n新的,乙\n新的,乙\n", "+1 ~0 =0 !1, A2 import.several_entries, A4 import.row_repeated")
	d.imports(fmt.Sprintf("链上编码,名称,摘要\n%s,名录,甲\n%s,名录,乙\n", codes[0], codes[1]), "+0 ~2 =0 !0")
	d.imports("链上编码,名称\n"+codes[2]+",新的\n", "+0 ~0 =0 !1, A2 import.code_mismatch")
}

func TestCreatingAgenciesAndCategories(t *testing.T) {
	d := newDesk(t)
	const file = "名称,提供方,分类,更新周期\n甲,水务局,水利\n甲, 水务 局,水利\n甲,民政局,法人\n乙,错局,错类,每曰\n丙,,\n"
	d.settings = importer.Settings{CreateAgencies: true, CreateCategories: true}
	if _, err := d.Imports.Run(t.Context(), d.who, must(d.upload(file)).ID, d.settings); !fault.ErrRole.Is(err) {
		t.Errorf("a cataloger creating agencies: %v", err)
	}
	d.who = gatewaytest.Reviewer
	d.imports(file, "+2 ~0 =0 !2, D5 input.choice, B6 import.no_provider, A3 import.row_repeated")
	if got := fmt.Sprint(d.last.Report.NewAgencies, d.last.Report.NewCategories, len(must(d.Agencies.All()))); got != "[水务局] [水利] 2" {
		t.Error(got)
	}
	d.settings = importer.Settings{Agency: "水务局"}
	d.imports("名称,分类\n甲,水利\n丙,河道\n", "+1 ~0 =1 !0")
	if got := fmt.Sprint(d.last.Report.UnknownCategories); got != "[河道]" {
		t.Error(got)
	}
}

func TestAnImportIsItsUploadersAlone(t *testing.T) {
	d := newDesk(t)
	id := must(d.upload("名称\n甲\n")).ID
	other := d.Agency("教育局").Cataloger
	_, getErr := d.Imports.Layout(t.Context(), other, id)
	_, runErr := d.Imports.Run(t.Context(), gatewaytest.Reviewer, id, d.settings)
	_, findErr := d.Imports.Findings(t.Context(), other, id, page.Request{})
	d.who = d.agency.Approver
	_, uploadErr := d.upload("名称\n甲\n")
	if !fault.ErrNotFound.Is(getErr) || !fault.ErrNotFound.Is(runErr) || !fault.ErrNotFound.Is(findErr) || !fault.ErrRole.Is(uploadErr) {
		t.Error(getErr, runErr, findErr, uploadErr)
	}
}

func TestTwoImportsOfOneFileAtOnce(t *testing.T) {
	d := newDesk(t)
	file := "名称\n"
	for i := range 300 {
		file += fmt.Sprintln("目录", i)
	}
	ids := []string{must(d.upload(file)).ID, must(d.upload(file)).ID}
	for _, id := range ids {
		must(d.Imports.Run(t.Context(), d.who, id, d.settings))
	}
	if got := d.outcome(ids[0]) + ", " + d.outcome(ids[1]); got != "+300 ~0 =0 !0, +0 ~0 =300 !0" {
		t.Error(got)
	}
}

func TestAnEntryWhoseTransactionComesLateIsCreatedOnce(t *testing.T) {
	d := newDesk(t)
	d.NeedSQLite()
	// The first attempt ends once it has given the entry a code, and before the chain has that.
	must(d.DB.ExecContext(t.Context(), `CREATE TRIGGER interrupt AFTER INSERT ON import_claims
		WHEN (SELECT count(*) FROM import_claims) = 1 BEGIN SELECT RAISE(FAIL, 'interrupted'); END`))
	id := must(d.upload("名称\n甲\n")).ID
	must(d.Imports.Run(t.Context(), d.who, id, d.settings))
	if got := d.outcome(id); got != "+1 ~0 =0 !0" {
		t.Fatal(got)
	}
	first := must(store.Value[string](d.DB.QueryRowContext(t.Context(), "SELECT key FROM import_claims, json_each(CAST(codes AS TEXT))")))
	late := catalog.Draft{Claimed: first, Content: d.entry("甲").Proposed.Content}
	must(d.Catalog.Save(t.Context(), d.who, late))
	if codes := must(d.Index.Named(d.agency.ID, rules.LevelData, "甲")); len(codes) != 1 || codes[0] != first {
		t.Errorf("the entry has the codes %v, and was first sent as %s", codes, first)
	}
}
