package collection_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/need"
)

const typedHeader = "编号,名称,资本,成立日期,更新时间,上市,状态\n"

func typedItems() []*ledgerpb.Item {
	return []*ledgerpb.Item{
		{Name: "编号", Type: "integer", Key: true}, {Name: "名称", Length: 3, Required: true},
		{Name: "资本", Type: "number", Length: 38, Scale: 2}, {Name: "成立日期", Type: "date"}, {Name: "更新时间", Type: "datetime"},
		{Name: "上市", Type: "boolean"}, {Name: "状态", CodeList: "经营状态"},
	}
}

func TestValuesArriveAsTheyWereSent(t *testing.T) {
	d := newDesk(t, typedItems()...)
	d.collect(d.start(rules.ModeReplace), typedHeader+
		"18446744073709551615,三个字,999999999999999999999999999999999999.99,1931-03-05,2024-01-05 10:00:00.123456,是,01\n"+
		`007," 甲 ","1,234.5",2024/1/5,2024年1月5日,0,`+"\n"+
		"9007199254740993,007,,,,,02\n")
	d.wantData(
		"18446744073709551615|三个字|999999999999999999999999999999999999.99|1931-03-05|2024-01-05 10:00:00.123456|是|01",
		"007| 甲 |1,234.5|2024/1/5|2024年1月5日|0|",
		"9007199254740993|007|∅|∅|∅|∅|02")
}

func TestEveryBadCellIsNamedAndNothingChanges(t *testing.T) {
	d := newDesk(t, typedItems()...)
	task := d.start(rules.ModeMerge)
	run := d.refused(task, typedHeader+
		"1,好,1.50,2024-02-29,,,01\n"+
		",四个字了,1.505,2023-02-29,,,01\n"+
		"1.5, ,x,,0000-00-00 08:30:00,2,存续\n"+
		"4,好,,,,,1\n",
		"A3 row.required", "B3 row.too_long", "C3 row.type", "D3 row.type",
		"A4 row.type", "B4 row.required", "C4 row.type", "E4 row.type", "F4 row.type", "G4 row.label", "G5 row.code")
	if want := `D3: row 3, 成立日期: "2023-02-29" is not a date such as 2024-01-05`; run.Report.Problems[3].Error() != want || run.Report.BadRows != 3 {
		t.Errorf("got %v and %d bad rows", run.Report.Problems[3], run.Report.BadRows)
	}

	// By the time of the bad rows, good ones have reached the lake's files.
	run = d.refused(task, typedHeader+strings.Repeat("1,好,,,,,\n", 20_000)+strings.Repeat("x,好,,,,,\n", 500))
	if len(run.Report.Problems) != collection.MaxProblems || run.Report.BadRows != 500 || run.Report.Problems[0].Field != "A20002" {
		t.Errorf("%d problems from %v in %d rows", len(run.Report.Problems), run.Report.Problems[0], run.Report.BadRows)
	}
	d.refused(task, typedHeader+"1,好,,,,,\n2,好,,,,,,多\n", "H3 file.surplus_field")
	d.refused(task, "%PDF-1.7", "file.format")
	d.wantData()
}

func TestColumnsAreMatchedToItems(t *testing.T) {
	d := newDesk(t)
	replace, merge := d.start(rules.ModeReplace), d.start(rules.ModeMerge)
	d.refused(replace, "名称,序号\n甲,1\n", "B1 column.unknown", "column.missing")
	d.refused(replace, "编号,名称,id\n1,甲,1\n", "C1 column.twice")
	d.refused(merge, "编号\n1\n", "column.missing")

	run := d.collect(replace, "序号,ＩＤ\n1,a\n", collection.Options{IgnoreExtra: true})
	if notes := run.Report.Notes; len(notes) != 2 || notes[0].Kind != "extra_column" || notes[1].Kind != "missing_column" {
		t.Errorf("got %v", notes)
	}
	d.collect(merge, "b,乙\n", collection.Options{NoHeader: true})
	d.wantData("a|∅", "b|乙")
}

func TestAFileAsPeopleSaveItGivesTheSameRows(t *testing.T) {
	d := newDesk(t)
	task := d.start(rules.ModeReplace)
	gbk, err := simplifiedchinese.GBK.NewEncoder().String("企业名录\r\n\r\n编号,名称\r\n001,上海甲公司\r\n002,上海乙公司\r\n\r\n注：数据截至去年年底\r\n")
	d.Must(err)
	var template, book bytes.Buffer
	d.Must(d.Collection.Template(t.Context(), d.agency.Cataloger, task, &template))
	blank, err := tabular.Read(bytes.NewReader(template.Bytes()), int64(template.Len()), tabular.Options{})
	d.Must(err)
	w, err := tabular.NewWriter(&book, tabular.XLSX, blank.Columns)
	d.Must(err)
	d.Must(errors.Join(w.Write([]string{"001", "上海甲公司"}), w.Write([]string{"002", "上海乙公司"}), w.Close()))

	for _, file := range []string{gbk, book.String(), "\uFEFF编号\t名称\nid\tname\n001\t上海甲公司\n002\t上海乙公司"} {
		d.collect(task, file)
		d.wantData("001|上海甲公司", "002|上海乙公司")

		records, err := d.CurrentBatches(t.Context(), d.code)
		d.Must(err)
		batch, err := d.Lake.Batch(t.Context(), records[0])
		d.Must(err)
		var kept strings.Builder
		if err := batch.Copy(t.Context(), &kept, batch.Attachments[0]); err != nil || kept.String() != file {
			t.Errorf("the original was not kept as it came: %v", err)
		}
	}
}

func TestARealTableArrivesWhole(t *testing.T) {
	file, err := os.ReadFile(need.Corpus(t, "tables", "divisions_streets.csv"))
	if err != nil {
		t.Fatal(err)
	}
	d := newDesk(t)
	lines, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	d.Must(err)
	var items []*ledgerpb.Item
	for i, name := range lines[0] {
		items = append(items, &ledgerpb.Item{Name: name, Key: i == 0})
	}
	d.code = d.Publish(d.agency, gatewaytest.Content("乡镇街道", items...))
	d.collect(d.start(rules.ModeReplace), string(file))
	same := func(row string, line []string) bool { return row == strings.Join(line, "|") }
	if got := d.data(); len(got) != 41_352 || !slices.EqualFunc(got, lines[1:], same) {
		t.Errorf("got %d rows, or other values", len(got))
	}
}
