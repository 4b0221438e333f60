package quality

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The kinds of rule, besides the built-in checks, which are those of rules.Checks.
const (
	Key        = "key"
	Required   = "required"
	Type       = "type"
	Length     = "length"
	CodeList   = "code_list"
	Expression = "expression"
	Readable   = "readable"
	Usable     = "usable"
	Unique     = "unique"
	Clean      = "clean"
	Declared   = "declared"
	Stored     = "stored"
	OnTime     = "on_time"
)

// Kinds names the kinds of rule for people.
var Kinds = append(rules.Vocabulary{
	rules.NewTerm(Key, "Key is filled", "主键非空"),
	rules.NewTerm(Required, "Required", "必填"),
	rules.NewTerm(Type, "Type and size", "类型与精度"),
	rules.NewTerm(Length, "Length", "长度"),
	rules.NewTerm(CodeList, "Code list", "代码集"),
	rules.NewTerm(Expression, "Expression", "业务规则"),
	rules.NewTerm(Readable, "Row can be read", "数据行可读取"),
	rules.NewTerm(Usable, "Text can be stored", "文本可存储"),
	rules.NewTerm(Unique, "Key is not repeated", "主键不重复"),
	rules.NewTerm(Clean, "Row is not set aside", "非问题数据"),
	rules.NewTerm(Declared, "Rows are as many as declared", "行数与申报一致"),
	rules.NewTerm(Stored, "Lake holds the rows read", "入湖行数与读取一致"),
	rules.NewTerm(OnTime, "Arrived on time", "按期更新"),
}, rules.Checks...)

// dimensions has the dimension of each kind of rule. An expression may name another.
var dimensions = map[string]string{
	Type: rules.Conformity, Length: rules.Conformity, CodeList: rules.Conformity,
	rules.CheckDivision: rules.Conformity, rules.CheckPhone: rules.Conformity,
	Key: rules.Completeness, Required: rules.Completeness, Declared: rules.Completeness,
	rules.CheckCitizenID: rules.Accuracy, rules.CheckCreditCode: rules.Accuracy, Unique: rules.Accuracy, Clean: rules.Accuracy,
	Expression: rules.Consistency, Stored: rules.Consistency,
	OnTime:   rules.Timeliness,
	Readable: rules.Accessibility, Usable: rules.Accessibility,
}

// Rule is one thing that is asked of an entry's rows.
type Rule struct {
	Kind      string `json:"kind" doc:"key, required, type, length, code_list, citizen_id, credit_code, division, phone, expression, readable, usable, unique, clean, declared, stored or on_time"`
	Item      string `json:"item,omitempty" doc:"Absent from a rule about whole rows"`
	Name      string `json:"name,omitempty" doc:"Of an expression"`
	Detail    string `json:"detail,omitempty" doc:"The length, code list, expression or update cycle"`
	Dimension string `json:"dimension" enum:"conformity,completeness,accuracy,consistency,timeliness,accessibility"`
	Warn      bool   `json:"warn" doc:"Failing it counts against the score, but sets no row aside"`
	// Skipped says why the rule cannot be run.
	Skipped *fault.Text `json:"skipped,omitempty"`
}

// Label names the rule for people.
func (r Rule) Label() fault.Text { return label(r.Kind, r.Name) }

func label(kind, name string) fault.Text {
	text := Kinds.Label(kind)
	return fault.Text{EN: cmp.Or(name, text.EN), ZH: cmp.Or(name, text.ZH)}
}
