package sharing_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/tracing"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// sheet is a file's lines, its header first.
type sheet [][]string

func (s sheet) csv() []byte {
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(s) // memory takes all
	return text.Bytes()
}

func (s sheet) only(columns ...int) (cut sheet) {
	for _, row := range s {
		var cells []string
		for _, i := range columns {
			cells = append(cells, row[i])
		}
		cut = append(cut, cells)
	}
	return cut
}

// half shuffles the rows and drops half of them.
func (s sheet) half(random *rand.Rand) sheet {
	rows := slices.Clone(s[1:])
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return append(sheet{s[0]}, rows[:len(rows)/2]...)
}

// resaved gives a sheet as other programs would save it.
func (c *city) resaved(s sheet) map[string][]byte {
	files := map[string][]byte{"csv": s.csv()}
	for name, other := range map[string]encoding.Encoding{
		"gbk": simplifiedchinese.GBK, "gb18030": simplifiedchinese.GB18030, "utf-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	} {
		text := s.csv()
		if name == "gbk" { // as Excel does with a character that GBK lacks
			text = bytes.ReplaceAll(text, []byte("\u200b"), []byte("?"))
		}
		encoded, err := other.NewEncoder().Bytes(text)
		c.Must(err)
		files[name] = encoded
	}
	for _, format := range []tabular.Format{tabular.XLSX, tabular.JSONL} {
		var file bytes.Buffer
		out, err := tabular.NewWriter(&file, format, s[0])
		c.Must(err)
		for _, row := range s[1:] {
			c.Must(out.Write(row))
		}
		c.Must(out.Close())
		files[string(format)] = file.Bytes()
	}
	return files
}

func (c *city) sheetOf(grant string) sheet {
	c.t.Helper()
	lines, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(c.download(c.prepare(grant, "csv").ID), []byte("\uFEFF")))).ReadAll()
	c.Must(err)
	return lines
}

// traced wants just these matches, each as "GRANT MARK".
func (c *city) traced(what string, who access.Principal, file []byte, want ...string) tracing.Trace {
	c.t.Helper()
	trace, err := c.Tracing.Trace(c.t.Context(), who, bytes.NewReader(file), tabular.Options{})
	if tabular.ErrEncoding.Is(err) { // too few Chinese characters to tell, so it asks
		trace, err = c.Tracing.Trace(c.t.Context(), who, bytes.NewReader(file), tabular.Options{Encoding: "gb18030"})
	}
	var got []string
	for _, m := range trace.Matches {
		got = append(got, m.Grant+" "+m.Mark)
	}
	if slices.Sort(got); err != nil || !slices.Equal(got, want) {
		c.t.Fatalf("%s: traced to %v, not %v: %+v, %v", what, got, want, trace, err)
	}
	return trace
}

func TestWatermarks(t *testing.T) {
	c, random := newCity(t), rand.New(rand.NewPCG(10, 9))
	c.code = c.Publish(c.provider, gatewaytest.Content("补贴发放", &ledgerpb.Item{Name: "编号", Key: true}, &ledgerpb.Item{Name: "摘要"},
		&ledgerpb.Item{Name: "金额", Type: "number", Length: 10, Scale: 2}, &ledgerpb.Item{Name: "时间", Type: "datetime"}))
	original := sheet{{"编号", "摘要", "金额", "时间"}}
	for i := range 200 {
		original = append(original, []string{fmt.Sprintf("A%03d", i), fmt.Sprint("第", random.IntN(1e6), "号补贴"), fmt.Sprintf("%.2f", 1+random.Float64()*9000),
			fmt.Sprintf("2026-03-05 %02d:%02d:%02d", random.IntN(24), random.IntN(60), random.IntN(60))})
	}
	c.collect(rules.ModeReplace, string(original.csv()))
	approve := func(terms sharing.Terms) string {
		return c.step(c.provider.Approver, c.signed(), sharing.Step{Action: rules.Approve, Terms: &terms}).ID
	}
	carriers, provider := []string{"摘要", "金额", "时间"}, c.provider.Cataloger
	plain, hiding, second := c.grant(), approve(sharing.Terms{HiddenMark: carriers}), approve(sharing.Terms{HiddenMark: carriers, Unmarked: new(true)})
	declared, hidden, other := c.sheetOf(plain), c.sheetOf(hiding), c.sheetOf(second)

	c.collect(rules.ModeReplace, string(declared.csv())) // a delivered file can be collected as it is

	// By default the values are as they were, and the last column has the mark.
	same(t, declared[0], "编号", "摘要", "金额", "时间", "_watermark")
	same(t, declared.only(0, 1, 2, 3).csv(), original.csv()...)
	same(t, other[0], original[0]...)
	for _, format := range sharing.Formats {
		m := c.traced(format, provider, c.download(c.prepare(plain, format).ID), plain+" column").Matches[0]
		same(t, []any{m.Count, m.Consumer}, any(200), any(c.consumer.Cataloger.Agency))
	}
	for name, file := range c.resaved(declared.half(random)) {
		c.traced(name, provider, file, plain+" column")
	}
	mark := declared[1][4]
	c.traced("one row in small letters", c.consumer.Cataloger, []byte("A001,"+strings.ToLower(mark)), plain+" column")
	if page := c.traced("a web page", gatewaytest.Auditor, []byte("<html><td>"+mark+"</td></html>"), plain+" column"); !tabular.ErrMarkup.Is(page.Unread) {
		t.Errorf("a web page was read as a table: %+v", page)
	}
	same(t, []int{c.traced("as an outsider", c.Agency("统计局").Cataloger, declared.csv()).Others}, 1)

	// A consumer has the marks of its own grants, and can make no other of them.
	forged := strings.ReplaceAll(string(declared.csv()), "WM"+plain, "WM"+hiding)
	same(t, []int{c.traced("forged", provider, []byte(forged)).False}, 1)
	for name, file := range c.resaved(original) {
		same(t, []int{c.traced("unmarked "+name, provider, file).Tried}, 2)
	}

	for column := 1; column <= 3; column++ {
		for name, file := range c.resaved(hidden.half(random).only(column)) {
			c.traced(name+" of "+hidden[0][column], provider, file, hiding+" hidden")
		}
	}
	numbers := hidden.half(random).only(2)
	for _, row := range numbers[1:] { // a spreadsheet drops the zeros at the end
		row[0] = strings.TrimSuffix(strings.TrimRight(row[0], "0"), ".")
	}
	c.traced("as numbers", provider, numbers.csv(), hiding+" hidden")
	c.traced("as Parquet", provider, c.download(c.prepare(second, "parquet").ID), second+" hidden")
	crowd := other.only(2)
	for i := range 50_000 { // far more different values than are compared, nine in ten of them marked
		value := lake.Value{Text: fmt.Sprintf("%d.00", 10_000+i)}
		if i >= 5000 {
			value = watermark.NewHidden(c.Keys.Derive("view "+second), lake.Column{Type: lake.Decimal, Precision: 10, Scale: 2}).Apply(value)
		}
		crowd = append(crowd, []string{value.Text})
	}
	if m := c.traced("a long file", provider, crowd.csv(), second+" hidden").Matches[0]; m.Values < 1500 || m.Values > 4096 || m.Agree < m.Values*9/10 {
		t.Errorf("the sample of a long file is %+v", m)
	}
	c.traced("too few rows", provider, other[:20].csv())
	c.traced("by its consumer", c.consumer.Cataloger, other.csv())

	// A rotation changes no grant's marks, and a later grant's do not follow from the earlier root.
	c.Must(c.Keys.Rotate(keys.AES, keys.SHA256))
	time.Sleep(keys.Settle + time.Millisecond)
	late := approve(sharing.Terms{HiddenMark: carriers})
	c.Restart()
	same(t, c.sheetOf(hiding).csv(), hidden.csv()...)
	rotated := c.sheetOf(late)
	c.traced("after a rotation", provider, rotated.csv(), late+" column", late+" hidden")
	if rotated[1][4] == string(watermark.New(c.Keys.Derive("view "+late), late)) {
		t.Error("the first root still gives a new grant's mark")
	}

	// Marks outlast the leave for them, and the grant.
	c.step(c.provider.Approver, hiding, sharing.Step{Action: rules.Restrict, Reason: "不再需要", Terms: &sharing.Terms{HiddenMark: []string{}}})
	same(t, c.sheetOf(hiding).only(0, 1, 2, 3).csv(), original.csv()...)
	c.step(c.provider.Approver, hiding, sharing.Step{Action: rules.Revoke, Reason: "数据外泄"})
	c.traced("after the grant", gatewaytest.Auditor, hidden.csv(), hiding+" column", hiding+" hidden")

	for _, terms := range []sharing.Terms{{HiddenMark: []string{"编号"}}, {HiddenMark: []string{"金额"}, Masks: map[string]string{"金额": "hide"}}} {
		_, err := c.Sharing.Step(t.Context(), c.provider.Approver, plain, sharing.Step{Action: rules.Restrict, Reason: "加水印", Terms: &terms})
		c.refused(err, sharing.ErrCarrier, "hidden_mark")
	}
	for file, want := range map[string]*fault.Definition{
		"": tabular.ErrEmpty, "age-encryption.org/v1\n": tracing.ErrEncrypted, "PAR1\x15\x00 cut short": tracing.ErrParquet, "%PDF-1.7": tabular.ErrFormat,
	} {
		_, err := c.Tracing.Trace(t.Context(), provider, strings.NewReader(file), tabular.Options{})
		c.refused(err, want)
	}
	_, err := c.Tracing.Trace(t.Context(), access.Principal{Role: access.SysAdmin}, bytes.NewReader(declared.csv()), tabular.Options{})
	c.refused(err, fault.ErrRole)
}

func TestAHiddenMarkChangesLittleAndIsNotFoundByChance(t *testing.T) {
	t.Parallel()
	random, column := rand.New(rand.NewPCG(3, 1)), lake.Column{Type: lake.Integer}
	likely := 0
	const keys = 400
	for key := range keys {
		mark := watermark.NewHidden([]byte(strconv.Itoa(key)), column)
		var before, after []string
		for range 60 {
			n := random.IntN(2000) - 1000
			marked := mark.Apply(lake.Value{Text: strconv.Itoa(n)})
			m, err := strconv.Atoi(marked.Text)
			if err != nil || m-n > 1 || n-m > 1 || n*n <= 1 && m != n || mark.Apply(marked) != marked {
				t.Fatalf("%d became %q", n, marked.Text)
			}
			before, after = append(before, strconv.Itoa(n)), append(after, marked.Text)
		}
		if r := mark.Read(after); r.Agree != r.Values || r.Odds() > tracing.MaxOdds {
			t.Fatalf("marked values read as %+v", r)
		}
		if mark.Read(before).Odds() <= 0.05 {
			likely++
		}
	}
	if likely > keys/20 {
		t.Errorf("%d of %d unmarked sets had odds of 1 in 20", likely, keys)
	}
}
