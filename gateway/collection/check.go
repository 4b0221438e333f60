package collection

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in a row. Each starts with the row's line and the item's name.
var (
	ErrValueMissing = fault.Define(fault.Invalid, "row.required",
		"row %d, %s: a value is required", "第 %d 行，%s：此项必填")
	ErrValueType = fault.Define(fault.Invalid, "row.type",
		"row %d, %s: %q is not %s", "第 %d 行，%s：%q 不是%s")
	ErrValueLength = fault.Define(fault.Invalid, "row.too_long",
		"row %d, %s: %d characters, where the entry allows %d", "第 %d 行，%s：长度为 %d 个字符，目录规定最多 %d 个")
	ErrValueCode = fault.Define(fault.Invalid, "row.code",
		"row %d, %s: %q is not a code in the list %s", "第 %d 行，%s：%q 不是代码集“%s”中的代码")
	ErrValueLabel = fault.Define(fault.Invalid, "row.label",
		"row %d, %s: %q is a label; write its code, %s", "第 %d 行，%s：%q 是代码名称，请填写代码 %s")
	ErrKeyExists = fault.Define(fault.Conflict, "row.key_exists",
		"row %d, %s: the key %q is in the data already; to change its row, use a task that merges",
		"第 %d 行，%s：主键 %q 已存在；如需更新该行，请使用按主键合并的任务")
)

const (
	int64Digits   = 18 // any number of this many digits fits
	currencyScale = 4
)

// rule is what one item asks of its values.
type rule struct {
	item *ledgerpb.Item
	// shape has the item's exact size, where the stored column may be roomier.
	shape  lake.Column
	typed  bool
	codes  map[string]bool
	labels map[string]string
}

// Shape is the type and exact size that an item gives its values.
func Shape(item *ledgerpb.Item) lake.Column {
	column := lake.Column{Name: item.Name, Key: item.Key, Type: lake.Text}
	length, scale := min(cmp.Or(int(item.Length), lake.MaxPrecision), lake.MaxPrecision), int(item.Scale)
	switch {
	case item.Type == "integer":
		column.Type, column.Precision = lake.Decimal, length
	case item.Type == "currency" && scale == 0:
		column.Type, column.Precision, column.Scale = lake.Decimal, min(length+currencyScale, lake.MaxPrecision), currencyScale
	case item.Type == "number" && item.Length == 0 && scale == 0, item.Type == "float", item.Type == "double":
		column.Type = lake.Float
	case item.Type == "number", item.Type == "currency":
		column.Type, column.Precision, column.Scale = lake.Decimal, length, scale
	default:
		column.Type = cmp.Or(plainTypes[item.Type], lake.Text)
	}
	return column
}

var plainTypes = map[string]lake.Type{"date": lake.Date, "datetime": lake.DateTime, "boolean": lake.Boolean, "binary": lake.Binary}

// columnsOf says how the lake stores an entry's items.
func columnsOf(items []*ledgerpb.Item) lake.Columns {
	columns := make(lake.Columns, len(items))
	for i, item := range items {
		if columns[i] = Shape(item); item.Type == "integer" && columns[i].Precision <= int64Digits {
			columns[i].Type, columns[i].Precision = lake.Integer, 0
		}
	}
	return columns
}

func rulesFor(items []*ledgerpb.Item, get rules.Lookup) []rule {
	all := make([]rule, len(items))
	for i, item := range items {
		r := rule{item: item, shape: Shape(item)}
		r.typed = r.shape.Type != lake.Text && r.shape.Type != lake.Binary
		if item.CodeList != "" {
			r.codes, r.labels = map[string]bool{}, map[string]string{}
			for _, value := range get(ledgerpb.CodeListKey(item.CodeList)).GetCodeList().GetValues() {
				r.codes[value.Code], r.labels[value.Label] = true, value.Code
			}
		}
		all[i] = r
	}
	return all
}

// check returns what is wrong with a value, or nil.
func (r *rule) check(line int64, value lake.Value) *fault.Error {
	item, text := r.item, value.Text
	// No space starts with a byte from that of 一 upwards, which spares decoding Chinese text.
	blank := value.Null || text == "" || text[0] < "一"[0] && strings.TrimSpace(text) == ""
	switch {
	case blank && (item.Required || item.Key):
		return ErrValueMissing.New(line, item.Name)
	case r.typed && !blank && !r.shape.Accepts(text):
		return ErrValueType.New(line, item.Name, excerpt(text), r.expected())
	case !r.typed && item.Length > 0 && len(text) > int(item.Length) && utf8.RuneCountInString(text) > int(item.Length):
		return ErrValueLength.New(line, item.Name, utf8.RuneCountInString(text), item.Length)
	case r.codes == nil || blank || r.codes[text]:
		return nil
	case r.labels[text] != "":
		return ErrValueLabel.New(line, item.Name, excerpt(text), r.labels[text])
	}
	return ErrValueCode.New(line, item.Name, excerpt(text), item.CodeList)
}

func (r *rule) expected() fault.Text {
	switch c := r.shape; {
	case c.Type == lake.Decimal && c.Scale == 0:
		return Textf("a whole number of at most %d digits", "不超过 %d 位的整数", c.Precision)
	case c.Type == lake.Decimal:
		return Textf("a number with at most %d digits before the point and %d after", "整数部分不超过 %d 位、小数不超过 %d 位的数值", c.Precision-c.Scale, c.Scale)
	case c.Type == lake.Float:
		return fault.Text{EN: "a number", ZH: "数值"}
	case c.Type == lake.Boolean:
		return fault.Text{EN: "one of true, false, 1, 0, 是, 否", ZH: "逻辑值（是、否、1、0、true、false）"}
	case c.Type == lake.Date:
		return fault.Text{EN: "a date such as 2024-01-05", ZH: "有效的日期（如 2024-01-05）"}
	}
	return fault.Text{EN: "a time such as 2024-01-05 09:30:00", ZH: "有效的日期时间（如 2024-01-05 09:30:00）"}
}

// Textf formats one message in both languages.
func Textf(english, chinese string, args ...any) fault.Text {
	return fault.Text{EN: fmt.Sprintf(english, args...), ZH: fmt.Sprintf(chinese, args...)}
}

func excerpt(text string) string {
	if short := fmt.Sprintf("%.40s", text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
