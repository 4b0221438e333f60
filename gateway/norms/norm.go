package norms

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/formula"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The kinds of norm.
const (
	KindTag     = "tag"
	KindRule    = "rule"
	KindMask    = "mask"
	KindService = "service"
	KindPolicy  = "policy"
	KindSignIn  = "signin"
)

// Kinds names them for people.
var Kinds = rules.Vocabulary{
	{Value: KindPolicy, Label: fault.Text{EN: "Security policy", ZH: "安全策略"}},
	{Value: KindSignIn, Label: fault.Text{EN: "Sign-in rule", ZH: "登录策略"}},
	{Value: KindMask, Label: fault.Text{EN: "Masking rule", ZH: "脱敏规则"}},
	{Value: KindRule, Label: fault.Text{EN: "Quality rule", ZH: "质量规则"}},
	{Value: KindTag, Label: fault.Text{EN: "Tag", ZH: "标签"}},
	{Value: KindService, Label: fault.Text{EN: "Service", ZH: "服务"}},
}

var errOtherEntry = fault.Define(fault.Invalid, "norm.other_entry",
	"a published rule cannot read another entry, since not every agency has a grant on it", "统一发布的规则不能读取其他目录，因为并非每个部门都有其授权")

// Keeper is the role that publishes a kind of norm.
func Keeper(kind string) access.Role {
	if kind == KindPolicy || kind == KindSignIn || kind == KindMask {
		return access.SecAdmin
	}
	return access.Reviewer
}

// Norm is one published thing. Each kind has a few of the fields.
type Norm struct {
	Kind string `json:"kind" required:"true" enum:"tag,rule,mask,service,policy,signin"`
	Name string `json:"name" required:"true" doc:"For a mask, how its items' names end; for the policy, a grade; for a sign-in rule, a setting"`

	Synonyms []string `json:"synonyms,omitempty" doc:"Of a tag"`

	Expression string   `json:"expression,omitempty" doc:"Of a rule"`
	Items      []string `json:"items,omitempty" doc:"That an entry must have for the rule to bind it, as NAME or NAME:TYPE"`
	Tag        string   `json:"tag,omitempty" doc:"Narrows the rule to entries with this tag"`
	Dimension  string   `json:"dimension,omitempty"`
	Warn       bool     `json:"warn,omitempty" doc:"A row that fails is reported, and accepted"`

	Method string `json:"method,omitempty" doc:"Of a mask, such as phone or keep:3,4"`

	Address     string `json:"address,omitempty" doc:"Of a service"`
	Entry       string `json:"entry,omitempty"`
	Description string `json:"description,omitempty"`

	BarredModes []string `json:"barred_modes,omitempty" doc:"Of the policy, for this grade and those above"`
	Mask        bool     `json:"mask,omitempty"`
	Encrypt     bool     `json:"encrypt,omitempty"`
	Countersign bool     `json:"countersign,omitempty"`

	Value uint32 `json:"value,omitempty" doc:"Of a sign-in rule"`

	Node   string `json:"node,omitempty" readOnly:"true" doc:"Its publisher"`
	Common bool   `json:"common,omitempty" readOnly:"true" doc:"It binds every node, and not only its publisher"`
}

func flatten(n *ledgerpb.Norms) (all []Norm) {
	for _, line := range n.Policy {
		all = append(all, Norm{Kind: KindPolicy, Name: line.Grade, BarredModes: line.BarredModes, Mask: line.Mask, Encrypt: line.Encrypt, Countersign: line.Countersign})
	}
	for _, line := range n.SignIn {
		all = append(all, Norm{Kind: KindSignIn, Name: line.Setting, Value: line.Value})
	}
	for _, mask := range n.Masks {
		all = append(all, Norm{Kind: KindMask, Name: mask.Item, Method: mask.Mask})
	}
	for _, r := range n.Rules {
		norm := Norm{Kind: KindRule, Name: r.Rule.Name, Expression: r.Rule.Expression, Tag: r.Tag, Dimension: r.Rule.Dimension, Warn: r.Rule.Warn}
		for _, item := range r.Items {
			norm.Items = append(norm.Items, item.Name+":"+item.Type)
		}
		all = append(all, norm)
	}
	for _, tag := range n.Tags {
		all = append(all, Norm{Kind: KindTag, Name: tag.Name, Synonyms: tag.Synonyms})
	}
	for _, s := range n.Services {
		all = append(all, Norm{Kind: KindService, Name: s.Name, Address: s.Address, Entry: s.Entry, Description: s.Description})
	}
	for i := range all {
		all[i].Node, all[i].Common = n.Node, n.Common
	}
	return all
}

func remove(n *ledgerpb.Norms, what Name) (found bool) {
	is := func(kind, name string) bool {
		same := what == Name{kind, name}
		found = found || same
		return same
	}
	n.Policy = slices.DeleteFunc(n.Policy, func(line *ledgerpb.GradePolicy) bool { return is(KindPolicy, line.Grade) })
	n.SignIn = slices.DeleteFunc(n.SignIn, func(line *ledgerpb.SignInLine) bool { return is(KindSignIn, line.Setting) })
	n.Masks = slices.DeleteFunc(n.Masks, func(mask *ledgerpb.CommonMask) bool { return is(KindMask, mask.Item) })
	n.Rules = slices.DeleteFunc(n.Rules, func(r *ledgerpb.CommonRule) bool { return is(KindRule, r.Rule.Name) })
	n.Tags = slices.DeleteFunc(n.Tags, func(tag *ledgerpb.Tag) bool { return is(KindTag, tag.Name) })
	n.Services = slices.DeleteFunc(n.Services, func(s *ledgerpb.Service) bool { return is(KindService, s.Name) })
	return found
}

func (in Norm) addTo(own *ledgerpb.Norms) error {
	one := in.record()
	if err := check(one); err != nil {
		return err
	}
	remove(own, Name{in.Kind, in.Name})
	own.Policy, own.Masks = append(own.Policy, one.Policy...), append(own.Masks, one.Masks...)
	own.SignIn = append(own.SignIn, one.SignIn...)
	own.Rules, own.Tags, own.Services = append(own.Rules, one.Rules...), append(own.Tags, one.Tags...), append(own.Services, one.Services...)
	return nil
}

// record gives norms that hold just this one.
func (in Norm) record() *ledgerpb.Norms {
	switch in.Kind {
	case KindPolicy:
		return &ledgerpb.Norms{Policy: []*ledgerpb.GradePolicy{{
			Grade: in.Name, BarredModes: in.BarredModes, Mask: in.Mask, Encrypt: in.Encrypt, Countersign: in.Countersign,
		}}}
	case KindSignIn:
		return &ledgerpb.Norms{SignIn: []*ledgerpb.SignInLine{{Setting: in.Name, Value: in.Value}}}
	case KindMask:
		return &ledgerpb.Norms{Masks: []*ledgerpb.CommonMask{{Item: in.Name, Mask: in.Method}}}
	case KindRule:
		rule := &ledgerpb.CommonRule{Tag: in.Tag, Rule: &ledgerpb.Rule{Name: in.Name, Expression: in.Expression, Dimension: in.Dimension, Warn: in.Warn}}
		for _, item := range in.Items {
			name, kind, _ := strings.Cut(strings.Replace(item, "：", ":", 1), ":")
			rule.Items = append(rule.Items, &ledgerpb.Item{Name: strings.TrimSpace(name), Type: cmp.Or(kind, "string")})
		}
		return &ledgerpb.Norms{Rules: []*ledgerpb.CommonRule{rule}}
	case KindTag:
		return &ledgerpb.Norms{Tags: []*ledgerpb.Tag{{Name: in.Name, Synonyms: in.Synonyms}}}
	}
	return &ledgerpb.Norms{Services: []*ledgerpb.Service{{Name: in.Name, Address: in.Address, Entry: catalog.ParseCode(in.Entry), Description: in.Description}}}
}

// fields has the field of a Norm for each of the record's that is called otherwise.
var fields = map[string]string{"grade": "name", "item": "name", "mask": "method", "type": "items"}

// check adds what the chaincode cannot know: whether a mask exists, and an expression compiles.
func check(one *ledgerpb.Norms) error {
	var problems fault.List
	if err := rules.CheckNorms(one); err != nil {
		for _, problem := range fault.From(err).Problems() {
			list, field, _ := strings.Cut(problem.Field, ".")
			list, _, _ = strings.Cut(list, "[")
			problem.Field = cmp.Or(fields[field], field, list)
			problems.Add(problem)
		}
		return problems.Err()
	}
	for _, mask := range one.Masks {
		if problem := view.CheckMask(mask.Mask); problem != nil {
			problems.Add(problem.At("method"))
		}
	}
	for _, r := range one.Rules {
		noOthers := func(string) (lake.Columns, *fault.Error) { return nil, errOtherEntry.New() }
		if _, problem := formula.Compile(r.Rule.Expression, view.Columns(r.Items), noOthers); problem != nil {
			problems.Add(problem.At("expression"))
		}
	}
	return problems.Err()
}
