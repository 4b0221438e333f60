package fault

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Definition declares a fault once, beside the code that raises it.
type Definition struct {
	Kind   Kind
	Code   string
	Format Text
}

var defined = map[string]*Definition{}

// Define declares a fault in a package-level variable. The code has the form "subject.cause" and
// never changes once released. The messages are fmt formats over the same arguments.
func Define(kind Kind, code, english, chinese string) *Definition {
	if defined[code] != nil {
		panic("fault: code defined twice: " + code)
	}
	defined[code] = &Definition{kind, code, Text{english, chinese}}
	return defined[code]
}

// Definitions lists every fault linked into the program, by code.
func Definitions() []*Definition {
	return slices.SortedFunc(maps.Values(defined), func(a, b *Definition) int {
		return strings.Compare(a.Code, b.Code)
	})
}

// New makes an occurrence. An argument of type Text is given in each message's own language.
func (d *Definition) New(args ...any) *Error {
	english, chinese := slices.Clone(args), slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(Text); ok {
			english[i], chinese[i] = text.EN, text.ZH
		}
	}
	text := Text{fmt.Sprintf(d.Format.EN, english...), fmt.Sprintf(d.Format.ZH, chinese...)}
	return &Error{Kind: d.Kind, Code: d.Code, Text: text}
}

// Is reports whether err, or one of its details, is an occurrence of this fault.
func (d *Definition) Is(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && (e.Code == d.Code || slices.ContainsFunc(e.Details, func(x *Error) bool { return x.Code == d.Code }))
}

// Faults that every part of the product raises.
var (
	ErrInternal = Define(Internal, "internal",
		"something went wrong on the server; its log has the cause", "服务器内部错误，原因见服务器日志")
	ErrSeveral = Define(Invalid, "input.several",
		"the input has %d problems", "输入有 %d 处问题")
	ErrRequired = Define(Invalid, "input.required",
		"a value is required", "此项必填")
	ErrTooLong = Define(Invalid, "input.too_long",
		"longer than %d characters", "长度超过 %d 个字符")
	ErrTooMany = Define(Invalid, "input.too_many",
		"more than %d values", "数量超过 %d 个")
	ErrChoice = Define(Invalid, "input.choice",
		"%q is not one of: %s", "%q 不是可选值：%s")
	ErrRepeated = Define(Invalid, "input.repeated",
		"%q is given twice", "%q 重复")
	ErrNotFound = Define(NotFound, "not_found",
		"%s %q was not found", "未找到%s %q")
	ErrRole = Define(Forbidden, "access.role",
		"this needs the role %s", "此操作需要以下角色：%s")
)

// Textf fills in a text in both languages. An argument that is a Text is given in each one's own.
func Textf(english, chinese string, args ...any) Text {
	return (&Definition{Format: Text{EN: english, ZH: chinese}}).New(args...).Text
}
