package view

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on a filter.
const (
	MaxConditions = 20
	MaxValues     = 1000
	MaxValue      = 200 // bytes
)

// Faults in a filter.
var (
	ErrCondition = fault.Define(fault.Invalid, "filter.form",
		"write an item, a comparison and its values, such as: 区划代码 starts 310104,310105", "请依次写明信息项、比较方式和取值，如：区划代码 starts 310104,310105")
	ErrValues = fault.Define(fault.Invalid, "filter.values",
		"%q takes from %d to %d values", "比较方式 %q 需要 %d 至 %d 个取值")
	ErrValue = fault.Define(fault.Invalid, "filter.value",
		"%.40q is not a value that %s can have", "%.40q 不是“%s”可能的取值")
)

// Ops are the comparisons. Only empty holds for a value that is null or blank.
var Ops = rules.Vocabulary{
	rules.NewTerm("=", "is one of", "等于其一"), rules.NewTerm("!=", "is none of", "均不等于"), rules.NewTerm("starts", "starts with one of", "开头为其一"),
	rules.NewTerm("<", "is less than", "小于"), rules.NewTerm("<=", "is at most", "不大于"), rules.NewTerm(">", "is more than", "大于"), rules.NewTerm(">=", "is at least", "不小于"),
	rules.NewTerm("empty", "is empty", "为空"), rules.NewTerm("filled", "is not empty", "不为空"),
}

// Condition compares one item with fixed values. Numbers and times are compared as such.
type Condition struct {
	Item   string   `json:"item"`
	Op     string   `json:"op" doc:"=, !=, starts, <, <=, >, >=, empty or filled"`
	Values []string `json:"values,omitempty"`
}

var conditionForm = regexp.MustCompile(`(?s)^(.+?)(?:\s*(!=|<=|>=|=|<|>)|\s+(starts|empty|filled)(?:\s|$))\s*(.*)$`)

// ParseCondition reads what String writes. The values are one line of CSV.
func ParseCondition(text string) (Condition, error) {
	parts := conditionForm.FindStringSubmatch(strings.TrimSpace(strings.ReplaceAll(text, "\u3000", " ")))
	if parts == nil {
		return Condition{}, ErrCondition.New()
	}
	c := Condition{Item: parts[1], Op: parts[2] + parts[3]}
	if parts[4] == "" {
		return c, nil
	}
	if !strings.Contains(parts[4], `"`) {
		parts[4] = strings.ReplaceAll(parts[4], "，", ",")
	}
	list := csv.NewReader(strings.NewReader(parts[4]))
	list.TrimLeadingSpace = true
	lines, err := list.ReadAll()
	if err != nil || len(lines) != 1 {
		return Condition{}, ErrCondition.New()
	}
	for _, value := range lines[0] {
		c.Values = append(c.Values, strings.TrimSpace(value))
	}
	return c, nil
}

func (c Condition) String() string {
	values := slices.Clone(c.Values)
	for i, value := range values {
		if strings.ContainsAny(value, ",，\"\r\n") {
			values[i] = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
	}
	return strings.TrimSpace(c.Item + " " + c.Op + " " + strings.Join(values, ","))
}

// test is a compiled Condition. Its values are sorted, and in the column's standard spelling.
type test struct {
	place  int
	column lake.Column
	op     string
	values []string
}

func (v *View) compileFilter(filter []Condition, problems *fault.List) {
	if len(filter) > MaxConditions {
		problems.Add(fault.ErrTooMany.New(MaxConditions).At("filter"))
		return
	}
	for i, c := range filter {
		t, problem := compileCondition(c, v.source)
		if v.tests = append(v.tests, t); problem != nil {
			problems.Add(problem.At(fmt.Sprintf("filter[%d]", i)))
		}
	}
}

func compileCondition(c Condition, columns lake.Columns) (test, *fault.Error) {
	t := test{place: columns.Index(c.Item), op: c.Op}
	least, most := 1, 1
	switch c.Op {
	case "=", "!=", "starts":
		most = MaxValues
	case "empty", "filled":
		least, most = 0, 0
	}
	switch {
	case t.place < 0:
		return t, ErrItem.New(c.Item)
	case Ops.Rank(c.Op) < 0:
		return t, cmp.Or(Ops.Check(c.Op), fault.ErrRequired.New())
	case len(c.Values) < least || len(c.Values) > most:
		return t, ErrValues.New(c.Op, least, most)
	}
	t.column = columns[t.place]
	for _, value := range c.Values {
		standard, ok := t.column.Standard(value)
		if c.Op == "starts" {
			standard, ok = value, true
		}
		if !ok || strings.TrimSpace(value) == "" || len(value) > MaxValue {
			return t, ErrValue.New(value, c.Item)
		}
		t.values = append(t.values, standard)
	}
	slices.Sort(t.values)
	return t, nil
}

func (t *test) passes(row []lake.Value) bool {
	text := strings.TrimSpace(row[t.place].Text)
	if text == "" || t.op == "empty" || t.op == "filled" {
		return text == "" && t.op == "empty" || text != "" && t.op == "filled"
	}
	text, ok := t.column.Standard(text)
	if !ok {
		return false
	}
	switch t.op {
	case "=", "!=":
		_, found := slices.BinarySearch(t.values, text)
		return found == (t.op == "=")
	case "starts":
		return slices.ContainsFunc(t.values, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	}
	order := strings.Compare(text, t.values[0]) // a time's standard spelling sorts
	if t.column.Numeric() {
		order = lake.CompareNumbers(text, t.values[0])
	}
	return order < 0 && t.op[0] == '<' || order > 0 && t.op[0] == '>' || order == 0 && len(t.op) == 2
}
