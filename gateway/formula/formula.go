// Package formula compiles the conditions that an entry's rules are written in.
//
// The syntax is a part of Expr's, whose parser reads it. The meaning is that of an SQL check:
// numbers are exact, an empty value is unknown, and only a condition that is false fails. Types
// are settled when a formula is compiled, and there are no loops, so running one cannot go wrong.
package formula

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Faults in a formula. Each starts with the place, in characters from 1.
var (
	ErrSyntax = fault.Define(fault.Invalid, "rule.syntax",
		"at character %d: %s", "第 %d 个字符处有语法错误：%s")
	ErrUnsupported = fault.Define(fault.Invalid, "rule.unsupported",
		"at character %d: %s is not part of the rules' language", "第 %d 个字符处：规则表达式不支持 %s")
	ErrItem = fault.Define(fault.Invalid, "rule.item",
		"at character %d: there is no item %q", "第 %d 个字符处：没有信息项 %q")
	ErrType = fault.Define(fault.Invalid, "rule.type",
		"at character %d: %s is needed here, not %s", "第 %d 个字符处：此处应为%s，而不是%s")
	ErrCall = fault.Define(fault.Invalid, "rule.call",
		"at character %d: write this as %s", "第 %d 个字符处：应写作 %s")
)

// Formula is a compiled condition. Once its Reads have their tables, it is safe for concurrent use.
type Formula struct {
	// Items are the columns that it uses, in the order of their first use.
	Items []int
	// Reads are its uses of other entries.
	Reads []*Read

	run func(row []lake.Value) value
}

// Holds runs the formula on a row. known is false where the answer depends on an empty value.
func (f *Formula) Holds(row []lake.Value) (holds, known bool) {
	v := f.run(row)
	return v.whole != 0, v.known
}

// Others gives the columns of another entry, by its code.
type Others func(code string) (lake.Columns, *fault.Error)

// Compile reads a condition on rows with the given columns.
func Compile(text string, columns lake.Columns, others Others) (*Formula, *fault.Error) {
	tree, err := parser.Parse(text)
	if err != nil {
		if syntax, ok := errors.AsType[*file.Error](err); ok {
			return nil, ErrSyntax.New(syntax.From+1, fmt.Sprintf("%.100s", syntax.Message))
		}
		return nil, ErrSyntax.New(1, err.Error())
	}
	c := compiler{formula: new(Formula), columns: columns, others: others}
	c.formula.run = c.as(truth, tree.Node).run
	if c.problem != nil {
		return nil, c.problem
	}
	return c.formula, nil
}

// term is a compiled part of a formula.
type term struct {
	kind kind
	run  func(row []lake.Value) value
}

// compiler keeps the first problem and goes on, so that no step needs to check for one.
type compiler struct {
	formula *Formula
	columns lake.Columns
	others  Others
	problem *fault.Error
}

func (c *compiler) fail(at ast.Node, problem *fault.Definition, args ...any) term {
	if c.problem == nil {
		c.problem = problem.New(append([]any{at.Location().From + 1}, args...)...)
	}
	return constant(anything, value{})
}

func constant(k kind, v value) term { return term{k, func([]lake.Value) value { return v }} }

// as compiles a node that must be of a kind. Text in quotes may stand for a date.
func (c *compiler) as(want kind, node ast.Node) term {
	if literal, ok := node.(*ast.StringNode); ok && want == moment {
		if v := momentOf(literal.Value); v.known {
			return constant(moment, v)
		}
	}
	t := c.compile(node)
	if t.kind != want && t.kind != anything && want != anything {
		return c.fail(node, ErrType, kindNames[want], kindNames[t.kind])
	}
	return t
}

// alike compiles two nodes that must be of one kind, and returns that kind too.
func (c *compiler) alike(left, right ast.Node) (a, b term, k kind) {
	if _, quoted := left.(*ast.StringNode); quoted {
		b = c.compile(right)
		a = c.as(b.kind, left)
	} else {
		a = c.compile(left)
		b = c.as(a.kind, right)
	}
	return a, b, max(a.kind, b.kind)
}

func (c *compiler) compile(node ast.Node) term {
	switch n := node.(type) {
	case *ast.NilNode:
		return constant(anything, value{})
	case *ast.BoolNode:
		return constant(truth, truthOf(n.Value))
	case *ast.IntegerNode:
		return constant(number, wholeNumber(int64(n.Value)))
	case *ast.FloatNode:
		return constant(number, numberOf(fmt.Sprint(n.Value)))
	case *ast.StringNode:
		return constant(text, value{known: true, text: n.Value})
	case *ast.IdentifierNode:
		return c.item(n, n.Value)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.choice(n)
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(n, n.Callee.String(), n.Arguments)
	}
	return c.fail(node, ErrUnsupported, fmt.Sprintf("%.40s", node.String()))
}

func (c *compiler) item(at ast.Node, name string) term {
	i := c.columns.Index(name)
	if i < 0 {
		return c.fail(at, ErrItem, name)
	}
	if !slices.Contains(c.formula.Items, i) {
		c.formula.Items = append(c.formula.Items, i)
	}
	column := &c.columns[i]
	return term{kindOf(column), func(row []lake.Value) value { return valueOf(column, row[i]) }}
}

func (c *compiler) choice(n *ast.ConditionalNode) term {
	condition := c.as(truth, n.Cond)
	yes, no, k := c.alike(n.Exp1, n.Exp2)
	return term{k, func(row []lake.Value) value {
		switch v := condition.run(row); {
		case !v.known:
			return v
		case v.whole != 0:
			return yes.run(row)
		}
		return no.run(row)
	}}
}
