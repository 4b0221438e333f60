package rules

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// Term is one allowed value of a field. The ledger stores the value; people see the label.
type Term struct {
	Value string     `json:"value"`
	Label fault.Text `json:"label"`
}

// Vocabulary lists the allowed values of a field, in the order that people see them.
type Vocabulary []Term

// NewTerm gives a value with its two labels.
func NewTerm(value, english, chinese string) Term {
	return Term{value, fault.Text{EN: english, ZH: chinese}}
}

// Rank is the value's position in the vocabulary, or -1.
func (v Vocabulary) Rank(value string) int {
	return slices.IndexFunc(v, func(t Term) bool { return t.Value == value })
}

// Label names a value for people. An unknown value is its own label.
func (v Vocabulary) Label(value string) fault.Text {
	if i := v.Rank(value); i >= 0 {
		return v[i].Label
	}
	return fault.Text{EN: value, ZH: value}
}

// Values lists the stored values.
func (v Vocabulary) Values() []string {
	values := make([]string, len(v))
	for i, t := range v {
		values[i] = t.Value
	}
	return values
}

// Check refuses a value that is neither empty nor in the vocabulary.
func (v Vocabulary) Check(value string) *fault.Error {
	if value == "" || v.Rank(value) >= 0 {
		return nil
	}
	return fault.ErrChoice.New(clip(value), strings.Join(v.Values(), ", "))
}

// clip keeps a refusal short whatever it quotes.
func clip(text string) string {
	if runes := []rune(text); len(runes) > 40 {
		return string(runes[:40]) + "…"
	}
	return text
}
