package tabular

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func written(format Format, rows [][]string) []byte {
	var file bytes.Buffer
	w := must(NewWriter(&file, format, rows[0]))
	for _, row := range rows[1:] {
		must(0, w.Write(row))
	}
	must(0, w.Close())
	return file.Bytes()
}

func awkwardRows(seed uint64) [][]string {
	pieces := []string{"", "=", "+", "-", "@", "'", `"`, ",", ";", "|", "\t", "\r", "\n", " ", "\x01", "\x00", "\\", "<", "&amp;", "_x0041", "_",
		"1", "007", "3.10101E+17", "310101199001011234", "甲", "😀", "\uFFFD", "\uFEFF", "\uFFFF", "a"}
	random := rand.New(rand.NewPCG(seed, 1))
	rows := [][]string{{"序号", "a", "b"}}
	for i := range 50 {
		row := []string{fmt.Sprint("r", i), "", ""}
		for range 6 {
			row[1+random.IntN(2)] += pieces[random.IntN(len(pieces))]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestWrittenTablesReadBack(t *testing.T) {
	for seed := range uint64(100) {
		want := awkwardRows(seed)
		for _, format := range []Format{CSV, XLSX} {
			got, notes, err := readAll(written(format, want), Options{})
			if err != nil || len(notes) > 0 || len(got) != len(want) {
				t.Fatalf("seed %d, %s: %d rows, %v, %v", seed, format, len(got), notes, err)
			}
			for i := range want {
				if !slices.Equal(got[i], want[i]) {
					t.Fatalf("seed %d, %s: got %q, want %q", seed, format, got[i], want[i])
				}
			}
		}
		for i, line := range bytes.Split(bytes.TrimSpace(written(JSONL, want)), []byte("\n")) {
			var got map[string]string
			if err := json.Unmarshal(line, &got); err != nil || got["a"] != want[i+1][1] || got["b"] != want[i+1][2] {
				t.Fatalf("seed %d: %s, %v", seed, line, err)
			}
		}
	}
}

func TestCSVRunsNothingInASpreadsheet(t *testing.T) {
	file := written(CSV, [][]string{{"a"}, {"=1+1"}, {"@SUM(A1)"}, {"-2+cmd"}, {"\t=1"}, {"-1.5"}, {"--"}, {"a=b"}})
	got := slices.Concat(must(csv.NewReader(bytes.NewReader(file)).ReadAll())...)
	if want := []string{"\uFEFFa", "'=1+1", "'@SUM(A1)", "'-2+cmd", "'\t=1", "-1.5", "--", "a=b"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWorkbookOpensElsewhere(t *testing.T) {
	var file bytes.Buffer
	w := NewWorkbook(&file)
	must(0, w.AddSheet("目录", []Column{{Name: "名称", Hint: `"a" & b`}, {Name: "周期", Choices: []string{"每日", "每月"}}}))
	must(0, w.Write([]string{"=1+1", "每日"}))
	must(0, w.AddSheet("信息项", []Column{{Name: "类型", Choices: []string{"a,b"}}}))
	must(0, w.Close())

	book := must(excelize.OpenReader(&file))
	var rules []string
	for _, sheet := range book.GetSheetList() {
		for _, rule := range must(book.GetDataValidations(sheet)) {
			rules = append(rules, rule.Sqref+" "+rule.Formula1)
		}
	}
	got := fmt.Sprint(must(book.GetRows("目录")), must(book.GetRows("lists")), must(book.GetSheetVisible("lists")), rules)
	want := "[[名称 周期] [=1+1 每日]] [[周期 类型] [每日 a,b] [每月]] false [A2:A1048576  B2:B1048576 lists!$A$2:$A$3 A2:A1048576 lists!$B$2:$B$2]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestWorkbookRefusesWhatASpreadsheetWouldCut(t *testing.T) {
	w := must(NewWriter(new(bytes.Buffer), XLSX, []string{"a"}))
	must(0, w.Write([]string{strings.Repeat("甲", cellLength)}))
	if err := w.Write([]string{strings.Repeat("a", cellLength+1)}); !ErrSheetFull.Is(err) {
		t.Error(err)
	}
}

func BenchmarkRead(b *testing.B) {
	rows := [][]string{strings.Fields("code name kind capital opened district address scope state phone person updated")}
	for i := range 50_000 {
		rows = append(rows, strings.Fields(fmt.Sprintf("91310101%010d 上海第%[1]d贸易有限公司 有限责任公司 %[1]d.50 2020-01-05 310101 黄浦区人民大道%[1]d号 "+
			"日用百货、五金交电的销售,技术咨询 存续 021-%08[1]d 法定代表人 2024-01-05T08:00:00", i)))
	}
	size := len(written(CSV, rows))
	for _, format := range []Format{CSV, XLSX} {
		file := written(format, rows)
		b.Run(string(format), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				for _, err := range must(Read(bytes.NewReader(file), int64(len(file)), Options{})).Rows() {
					must(0, err)
				}
			}
		})
	}
}
