package tabular

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sheetMaker fills a workbook through an independent library.
type sheetMaker struct {
	*excelize.File
	t *testing.T
}

func makeSheet(t *testing.T, rows ...[]any) sheetMaker {
	m := sheetMaker{excelize.NewFile(), t}
	for i, row := range rows {
		m.do(m.SetSheetRow("Sheet1", must(excelize.CoordinatesToCellName(1, i+1)), &row))
	}
	return m
}

func (m sheetMaker) do(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m sheetMaker) expect(options Options, want string) {
	m.t.Helper()
	if got := outcome(must(m.WriteToBuffer()).Bytes(), options); got != want {
		m.t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestLongIDs(t *testing.T) {
	m := makeSheet(t, []any{"id", "code"}, []any{"310101199001011234", 310101001002003})
	m.expect(Options{}, "id|code / 310101199001011234|310101001002003")
	m.do(m.SetCellValue("Sheet1", "A2", 310101199001011234))
	m.expect(Options{}, "file.lost_digits at Sheet1!A2")
}

func TestDatesInBothSystems(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		m := makeSheet(t, []any{"born", "due", "at"})
		m.do(m.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		m.do(m.SetSheetRow("Sheet1", "A2", &[]any{
			time.Date(1931, 3, 5, 0, 0, 0, 0, time.UTC), time.Date(2031, 3, 5, 0, 0, 0, 0, time.UTC), time.Date(2024, 2, 29, 23, 59, 59, 0, time.UTC),
		}))
		m.expect(Options{}, "born|due|at / 1931-03-05|2031-03-05|2024-02-29 23:59:59")
	}
}

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct {
		format string
		number float64
		want   string
	}{
		{"General", 1.3 * 1.3, "1.69"}, {"0.00E+00", 1e-7, "0.0000001"}, {`#,##0.0"days"`, 1234.56, "1234.56"},
		{"0%", 0.15, "0.15"}, {"000000", 1234, "001234"}, {"[Red]0.00_m", -2, "-2"},
		{`[$-804]yyyy"年"m"月"`, 45296, "2024-01-05"}, {"h:mm AM/PM", 0.75, "18:00:00"}, {"[h]:mm", 1.5, "36:00:00"},
		{"yyyy-mm-dd", 59, "1900-02-28"}, {"yyyy-mm-dd", 60, "1900-02-29"}, {"yyyy-mm-dd", 61.5, "1900-03-01 12:00:00"},
		{"yyyy-mm-dd", 20240105, "20240105"},
	} {
		m := makeSheet(t, []any{"value"}, []any{c.number})
		m.do(m.SetCellStyle("Sheet1", "A2", "A2", must(m.NewStyle(&excelize.Style{CustomNumFmt: &c.format}))))
		m.expect(Options{}, "value / "+c.want)
	}
}

func TestMergedCells(t *testing.T) {
	m := makeSheet(t, []any{"名单"}, []any{"地区", "人口"}, []any{nil, "男", "女"}, []any{"甲", 1, 2}, []any{nil, 3, 4}, []any{"统计处"})
	for _, cells := range []string{"A1:C1", "A2:A3", "B2:C2", "A4:A5", "A6:C6"} {
		m.do(m.MergeCell("Sheet1", cells[:2], cells[3:]))
	}
	m.expect(Options{}, "地区|人口/男|人口/女 / 甲|1|2 / 甲|3|4 + title:1 + note:6")
}

func TestSeveralSheets(t *testing.T) {
	m := makeSheet(t, []any{"a"}, []any{true})
	must(m.NewSheet("第二"))
	m.expect(Options{}, "a / TRUE")
	m.do(m.SetCellValue("第二", "B2", "b"))
	m.expect(Options{}, "file.several_sheets")
	m.expect(Options{Sheet: "第二"}, "b + empty:1")
	m.expect(Options{Sheet: "第三"}, "file.no_sheet")
	m.do(m.SetSheetVisible("第二", false))
	m.expect(Options{}, "a / TRUE + hidden_sheet")
}

func TestFormulaWithoutResult(t *testing.T) {
	want := "file.formula_without_value at s!B2"
	if got := outcome(packSheet(`<row><c t="str"><v>a</v></c></row><row><c><v>1</v></c><c><f>A2</f><v/></c></row>`), Options{}); got != want {
		t.Errorf("got %q", got)
	}
}

func TestPassword(t *testing.T) {
	var file bytes.Buffer
	m := makeSheet(t, []any{"a"})
	m.do(m.Write(&file, excelize.Options{Password: "secret"}))
	if got := outcome(file.Bytes(), Options{}); got != "file.password" {
		t.Errorf("got %q", got)
	}
}

// packSheet wraps rows of sheet XML in the least that makes a workbook.
func packSheet(rows string, sharedStrings ...string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"xl/workbook.xml": `<workbook xmlns:r="r"><sheets><sheet name="s" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="t/worksheet" Target="/xl/s.xml"/>` +
			`<Relationship Id="2" Type="t/sharedStrings" Target="t.xml"/></Relationships>`,
		"xl/s.xml": `<x:worksheet><x:sheetData>` + rows + `</x:sheetData></x:worksheet>`,
		"xl/t.xml": `<sst>` + strings.Join(sharedStrings, "") + `</sst>`,
	} {
		must(io.WriteString(must(archive.Create(name)), content))
	}
	must(0, archive.Close())
	return file.Bytes()
}

const oddRows = `<x:row r="1"><x:c t='s'><x:v> 0 </x:v></x:c><!-- <c> --><x:c note="a>b" t = "inlineStr"><is><t>a&amp;<![CDATA[<&>]]>&#x4E59;</t></is></x:c></x:row>
<row/><row><c r="A3" t="d"><v>2024-01-05T08:00:00</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>
<row><c t="s"><v>1</v></c><c/></row>`

var oddStrings = []string{`<si><r><t>甲</t></r><r><rPr/><t>x</t></r><rPh><t>jia</t></rPh></si>`, `<si><t>_x005F_x0041__xD83D__xDE00__xD83D_</t></si>`}

func TestSheetXMLAsOtherWritersHaveIt(t *testing.T) {
	want := "甲x|a&<&>乙 / 2024-01-05 08:00:00|#DIV/0! / _x0041_😀_xD83D_| + empty:2"
	if got := outcome(packSheet(oddRows, oddStrings...), Options{}); got != want {
		t.Errorf("got %q", got)
	}
}

func TestDamagedAndOversizedWorkbooks(t *testing.T) {
	whole := packSheet(oddRows, oddStrings...)
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"cut short":      {file: whole[:len(whole)/2]},
		"missing string": {file: packSheet(oddRows)},
		"bad bytes":      {file: packSheet("<row><c t=\"str\"><v>\xff</v></c></row>")},
		"bad date":       {file: packSheet("<row><c t=\"d\"><v>\xff</v></c></row>")},
		"open comment":   {file: packSheet("<row><c><v>1</v></c></row><!--")},
		"bomb":           {packSheet(strings.Repeat("<row/>", MaxRowBytes/5)), "file.too_large"},
		"far column":     {packSheet(`<row><c r="XFD1"><v>1</v></c></row>`), "file.row_too_large"},
	} {
		if got, want := outcome(c.file, Options{}), cmp.Or(c.want, "file.damaged"); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func FuzzSheetXML(f *testing.F) {
	f.Add(oddRows, strings.Join(oddStrings, ""))
	f.Add(`<row><c t="str"><v>a</v></c></row><row><c><v>1</v></c></row></sheetData><mergeCells><mergeCell ref="A1:B2"/>`, "")
	f.Fuzz(func(t *testing.T, rows, sharedStrings string) { checkAnyFile(t, packSheet(rows, sharedStrings)) })
}
