package thematic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in a definition.
var (
	ErrAmbiguous = fault.Define(fault.Invalid, "thematic.ambiguous",
		"several sources have the item %q; put the source's letter first, as in %s", "多个来源都有信息项 %q，请加上来源字母，如 %s")
	ErrJoinMasked = fault.Define(fault.Invalid, "thematic.join_masked",
		"%q is masked, so a join on it would pair the wrong rows; ask its provider for it unmasked", "%q 已脱敏，用于关联会产生错误匹配；请向提供方申请明文")
	ErrJoinTypes = fault.Define(fault.Invalid, "thematic.join_types",
		"%q and %q differ in type, and cannot be compared", "%q 与 %q 类型不同，无法比较")
	ErrFirstJoin = fault.Define(fault.Invalid, "thematic.first_join",
		"the first source has nothing to be joined to", "第一个来源无需设置关联")
	ErrNotNumeric = fault.Define(fault.Invalid, "thematic.not_numeric",
		"%q is masked or not a number, and cannot be added up", "%q 不是数值或已脱敏，不能求和或求平均值")
)

// origin is one column of one source.
type origin struct{ source, column int }

// noOrigin is that of a count of rows.
var noOrigin = origin{0, -1}

// plan is a definition that has been checked against its sources.
type plan struct {
	Definition
	inputs  []*input
	filters []*view.View  // for each source; nil without conditions
	matches [][][2]origin // for each source: an earlier one's column, and its own
	origins []origin      // for each item
	grouped bool
	having  *view.View

	items      []*ledgerpb.Item
	derivation *ledgerpb.Derivation // all but the definition's digest
	problems   fault.List
}

// compile reports all of a definition's problems at once.
func compile(d Definition, inputs []*input) (*plan, error) {
	p := &plan{Definition: d, inputs: inputs, derivation: new(ledgerpb.Derivation), matches: make([][][2]origin, len(inputs))}
	for _, source := range d.Sources {
		p.derivation.Sources = append(p.derivation.Sources, &ledgerpb.Source{Entry: source.Entry, Grant: source.Grant})
	}
	for i, source := range d.Sources {
		filter, tested := p.conditions(fmt.Sprintf("sources[%d].where", i), source.Where, inputs[i].columns)
		p.filters = append(p.filters, filter)
		p.condition(i, tested...)
		p.join(i)
	}
	p.compileItems()
	if p.problems.Err() == nil {
		p.chooseKey()
		p.having, _ = p.conditions("having", d.Having, view.Columns(p.items))
	}
	return p, p.problems.Err()
}

func (p *plan) condition(source int, items ...string) {
	all := &p.derivation.Sources[source].Conditions
	*all = slices.Compact(slices.Sorted(slices.Values(append(*all, items...))))
}

func (p *plan) conditions(field string, lines []string, columns lake.Columns) (filter *view.View, tested []string) {
	if len(lines) > view.MaxConditions {
		p.problems.Add(fault.ErrTooMany.New(view.MaxConditions).At(field))
		return nil, nil
	}
	var all []view.Condition
	for i, line := range lines {
		c, err := view.ParseCondition(line)
		if err == nil {
			_, err = view.Compile(columns, view.Spec{Filter: []view.Condition{c}}, nil)
		}
		if err != nil {
			p.problems.Add(fault.From(err).At(fmt.Sprintf("%s[%d]", field, i)))
			continue
		}
		all, tested = append(all, c), append(tested, c.Item)
	}
	if len(all) > 0 {
		filter, _ = view.Compile(columns, view.Spec{Filter: all}, nil) // each has compiled alone
	}
	return filter, tested
}

func (p *plan) column(o origin) lake.Column { return p.inputs[o.source].columns[o.column] }

func (p *plan) mask(o origin) string { return p.inputs[o.source].masks[o.column] }

// find resolves a name among the sources from first up to end, and notes why if it cannot.
func (p *plan) find(field, name string, first, end int) (origin, bool) {
	name = strings.TrimSpace(name)
	var found []origin
	for i := first; i < end; i++ {
		if rest, lettered := strings.CutPrefix(name, Letter(i)+"."); lettered && p.inputs[i].place(rest) >= 0 {
			return origin{i, p.inputs[i].place(rest)}, true
		} else if column := p.inputs[i].place(name); column >= 0 {
			found = append(found, origin{i, column})
		}
	}
	switch {
	case len(found) == 1:
		return found[0], true
	case name == "":
		p.problems.Add(fault.ErrRequired.New().At(field))
	case len(found) == 0:
		p.problems.Add(rules.ErrNotGranted.New(fmt.Sprintf("%.130s", name)).At(field))
	default:
		p.problems.Add(ErrAmbiguous.New(name, Letter(found[0].source)+"."+name).At(field))
	}
	return noOrigin, false
}

func (p *plan) join(i int) {
	source, field := p.Sources[i], fmt.Sprintf("sources[%d].", i)
	switch problem := Joins.Check(source.Join); {
	case i == 0 && (source.Join != "" || len(source.On) > 0):
		p.problems.Add(ErrFirstJoin.New().At(field + "join"))
		return
	case problem != nil:
		p.problems.Add(problem.At(field + "join"))
	case i > 0 && len(source.On) == 0:
		p.problems.Add(fault.ErrRequired.New().At(field + "on[0].item"))
	case len(source.On) > MaxMatches:
		p.problems.Add(fault.ErrTooMany.New(MaxMatches).At(field + "on"))
		return
	}
	for m, match := range source.On {
		at := fmt.Sprintf("%son[%d].", field, m)
		right, rightFound := p.find(at+"item", match.Item, i, i+1)
		left, leftFound := p.find(at+"equals", match.Equals, 0, i)
		if !rightFound || !leftFound {
			continue
		}
		switch a, b := p.column(left), p.column(right); {
		case p.mask(right) != "":
			p.problems.Add(ErrJoinMasked.New(b.Name).At(at + "item"))
		case p.mask(left) != "":
			p.problems.Add(ErrJoinMasked.New(a.Name).At(at + "equals"))
		case a.Type != b.Type && (!a.Numeric() || !b.Numeric()):
			p.problems.Add(ErrJoinTypes.New(a.Name, b.Name).At(at + "equals"))
		default:
			p.matches[i] = append(p.matches[i], [2]origin{left, right})
			p.condition(left.source, a.Name)
			p.condition(i, b.Name)
		}
	}
}

func (p *plan) compileItems() {
	if len(p.Items) == 0 {
		p.problems.Add(fault.ErrRequired.New().At("items[0].from"))
	} else if len(p.Items) > rules.MaxItems {
		p.problems.Add(fault.ErrTooMany.New(rules.MaxItems).At("items"))
		return
	}
	names, distinct := map[string]bool{}, 0
	for i, item := range p.Items {
		field := fmt.Sprintf("items[%d].", i)
		from, descent := noOrigin, &ledgerpb.Descent{Function: item.Function}
		if item.From != "" || item.Function != rules.Count {
			var found bool
			if from, found = p.find(field+"from", item.From, 0, len(p.inputs)); !found {
				continue
			}
			descent.Source, descent.Item, descent.Mask = uint32(from.source), p.column(from).Name, p.mask(from)
		}
		if item.Function == rules.CountDistinct {
			distinct++
		}
		name := item.Name
		if item.Function == "" {
			name = cmp.Or(name, descent.Item)
		}
		switch problem := rules.Functions.Check(item.Function); {
		case problem != nil:
			p.problems.Add(problem.At(field + "function"))
		case (item.Function == rules.Sum || item.Function == rules.Average) && !p.column(from).Numeric():
			p.problems.Add(ErrNotNumeric.New(descent.Item).At(field + "function"))
		case item.Function == rules.CountDistinct && distinct > MaxDistinct:
			p.problems.Add(fault.ErrTooMany.New(MaxDistinct).At(field + "function"))
		case name == "":
			p.problems.Add(fault.ErrRequired.New().At(field + "name"))
		case names[strings.ToLower(name)]:
			p.problems.Add(fault.ErrRepeated.New(fmt.Sprintf("%.40s", name)).At(field + "name"))
		}
		names[strings.ToLower(name)], p.grouped = true, p.grouped || item.Function != ""
		p.origins, p.derivation.Items = append(p.origins, from), append(p.derivation.Items, descent)
		p.items = append(p.items, p.describe(name, item.Function, from))
	}
}
