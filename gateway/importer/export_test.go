package importer_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// randomDraft uses every field, and text that means something to spreadsheets or to the importer.
func randomDraft(r *rand.Rand, n int, level string, above []string) catalog.Draft {
	text := func() string {
		words := []string{"", "", "无", "-", "=1+1", "'甲", "甲，乙；丙", "两\n行", "注：甲", "示例", "007", `"引"`, "名称", "合计", "1.2345E+17"}
		return words[r.IntN(len(words))]
	}
	term := func(v rules.Vocabulary) string { return append(v.Values(), "")[r.IntN(len(v)+1)] }
	c := &ledgerpb.Content{Name: fmt.Sprint(text(), "目录", n), Abstract: text(), Office: text(), Links: above}
	private := &catalog.Private{Contact: text(), Phone: "13800138000", Extra: []catalog.Column{{Name: "摘要", Value: "链下" + text()}}}
	switch level {
	case rules.LevelDuty:
		c.LegalBasis = text()
	case rules.LevelSystem:
		c.Network = term(rules.Networks)
	default:
		c.Category, c.Tags, c.SharingModes = text(), []string{"甲", "乙"}[:r.IntN(3)], rules.SharingModes.Values()[:r.IntN(4)]
		c.Format, c.Cycle, c.Sharing, c.Opening, c.Grade = term(rules.Formats), term(rules.Cycles), term(rules.Sharing), term(rules.Opening), term(rules.Grades)
		c.SharingConditions, c.NoSharingReason, c.NoSharingBasis, c.OpeningConditions = text(), text(), text(), text()
		c.SecrecyAssessed, c.PrivacyAssessed = r.IntN(2) == 0, r.IntN(2) == 0
		for i := range r.IntN(4) {
			item := &ledgerpb.Item{
				Name: fmt.Sprint(text(), i), Field: fmt.Sprint("f", i), Type: term(rules.ItemTypes), Length: r.Uint32N(3), Scale: r.Uint32N(3),
				Key: r.IntN(2) == 0, Required: r.IntN(2) == 0, Grade: term(rules.Grades), Personal: term(rules.Personal),
				Sharing: term(rules.Sharing), Opening: term(rules.Opening), CodeList: text(), Description: text(),
			}
			c.Items, private.Extra = append(c.Items, item), append(private.Extra, catalog.Column{Name: "摘要", Item: item.Name, Value: "链下"})
		}
	}
	return catalog.Draft{Level: level, Content: c, Private: private}
}

func TestAnExportImportsAgainUnchanged(t *testing.T) {
	d, r := newDesk(t), rand.New(rand.NewPCG(7, 7))
	var above []string
	for _, level := range rules.Levels.Values() {
		var drafts []catalog.Draft
		for n := range 30 {
			drafts = append(drafts, randomDraft(r, n, level, slices.Clone(above)))
		}
		results := must(d.Catalog.SaveAll(t.Context(), d.who, drafts))
		for _, result := range results {
			d.Must(result.Err)
		}
		above = append(above, results[0].Code, results[1].Code)
	}
	for _, request := range []importer.ExportRequest{{}, {Format: "csv"}, {Language: "en"}, {Format: "csv", Language: "en"}} {
		d.imports(d.export(request), "+0 ~0 =90 !0")
	}

	// On another chain the same file makes the same entries, under whatever codes.
	for _, format := range []string{"xlsx", "csv"} {
		n := gatewaytest.Start(t)
		other := &desk{Node: n, t: t, who: gatewaytest.Reviewer, settings: importer.Settings{CreateAgencies: true}}
		id := must(other.upload(d.export(importer.ExportRequest{Format: format}))).ID
		must(n.Imports.Run(t.Context(), other.who, id, other.settings))
		if got := other.outcome(id); !strings.HasPrefix(got, "+90 ~0 =0 !0") {
			t.Fatal(got)
		}
		if got, want := other.export(importer.ExportRequest{Format: "csv"}), d.export(importer.ExportRequest{Format: "csv"}); got != want {
			t.Errorf("through %s:\n got %.3000s\nwant %.3000s", format, got, want)
		}
	}
}

func TestAnExportShowsOutsidersOnlyWhatIsPublished(t *testing.T) {
	d := newDesk(t)
	content := gatewaytest.Content("已发布", &ledgerpb.Item{Name: "名称"})
	content.Tags = []string{"甲，乙"}
	d.Publish(d.agency, content)
	d.imports("名称,摘要,内部备注\n已发布,未审的摘要,内部的话\n草稿\n", "+1 ~1 =0 !0")
	own := d.export(importer.ExportRequest{Format: "csv"})
	d.imports(own, "+0 ~0 =2 !0")
	d.who = d.Agency("教育局").Cataloger
	seen := d.export(importer.ExportRequest{Format: "csv"})
	for _, text := range []string{"未审的摘要", "内部的话", "草稿"} {
		if !strings.Contains(own, text) || strings.Contains(seen, text) || !strings.Contains(seen, "已发布的说明") {
			t.Errorf("%s:\n%s\n%s", text, own, seen)
		}
	}
}

func TestTheTemplateFilledFromItsDropDowns(t *testing.T) {
	d := newDesk(t)
	for _, language := range []string{"zh", "en"} {
		var file bytes.Buffer
		d.Must(d.Imports.Template(t.Context(), d.who, language, &file))
		book := must(excelize.OpenReader(&file))
		for _, sheet := range book.GetSheetList()[:4] {
			d.Must(book.SetCellStr(sheet, "B2", language))
			for _, rule := range must(book.GetDataValidations(sheet)) {
				if _, first, isList := strings.Cut(strings.ReplaceAll(rule.Formula1, "$", ""), "!"); isList {
					cell, _, _ := strings.Cut(rule.Sqref, ":")
					d.Must(book.SetCellStr(sheet, cell, must(book.GetCellValue("lists", strings.Split(first, ":")[0]))))
				}
			}
		}
		d.Must(book.SetCellStr(book.GetSheetName(1), "D2", "名称"))
		d.imports(saved(book), "+3 ~0 =0 !0")
		found := must(d.Catalog.Search(t.Context(), d.who, catalog.Query{Text: language, Level: rules.LevelData})).Entries[0].Content
		if found.Cycle != "realtime" || !found.SecrecyAssessed || found.Category == "" || found.Items[0].Type != "string" || !found.Items[0].Key {
			t.Errorf("%s: %v", language, found)
		}
	}
}
