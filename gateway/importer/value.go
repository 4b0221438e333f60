package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// text writes a draft's field as an export has it.
func (f *field) text(d *draft, language string) string {
	label := func(value string) string {
		if f.terms == nil {
			return value
		}
		return f.terms.Label(value).In(language)
	}
	switch value := f.at(d).(type) {
	case *string:
		return label(*value)
	case *bool:
		return label(strconv.FormatBool(*value))
	case *uint32:
		if *value > 0 {
			return strconv.Itoa(int(*value))
		}
	case *[]string:
		labels := make([]string, len(*value))
		for i, member := range *value {
			labels[i] = label(member)
		}
		return joinList(labels)
	}
	return ""
}

// sized is a length with any decimals, alone or after a type: 18, "10,2", varchar(18), NUMBER(10,2).
var sized = regexp.MustCompile(`^(?:(.*)\()?(\d{1,9}|\d{1,3}(?:,\d{3}){1,2})(?:\.00?|,(\d{1,2}))?\)?$`)

// set reads a cell into a draft's field.
func (f *field) set(d *draft, text string) *fault.Error {
	if _, free := f.at(d).(*string); isNothing(text) && (f.terms != nil || !free) {
		return nil
	}
	switch value := f.at(d).(type) {
	case *string:
		return f.setString(d, value, text)
	case *bool:
		answer, problem := f.terms.parse(text)
		*value = (answer == yes) != (f.key == fieldNullable)
		return problem
	case *uint32:
		if plain, err := strconv.ParseUint(text, 10, 16); err == nil {
			*value = uint32(plain)
			return nil
		}
		size := sized.FindStringSubmatch(tabular.Key(text))
		if size == nil || size[1] != "" || size[3] != "" && f.key != fieldLength {
			return errNumber.New(tabular.Excerpt(text))
		}
		setSize(value, &d.item.Scale, size)
	case *[]string:
		return f.setList(d, value, text)
	}
	return nil
}

func (f *field) setString(d *draft, value *string, text string) *fault.Error {
	switch {
	case f.terms == nil:
		if plain(*value) != text {
			*value = text
		}
		return nil
	case f.terms == personalTerms && yesNo.values[text] == no:
		*value = ""
		return nil
	case f.key == fieldItemType && strings.ContainsAny(text, "(（"):
		if size := sized.FindStringSubmatch(tabular.Key(text)); size != nil {
			setSize(&d.item.Length, &d.item.Scale, size)
			text = size[1]
		}
	}
	term, problem := f.terms.parse(text)
	if problem == nil {
		*value = term
	}
	return problem
}

func setSize(length, scale *uint32, size []string) {
	number := func(digits string) uint32 {
		n, _ := strconv.ParseUint(strings.ReplaceAll(digits, ",", ""), 10, 32) // nine digits at most
		return uint32(n)
	}
	if *length = number(size[2]); size[3] != "" {
		*scale = number(size[3])
	}
}

func (f *field) setList(d *draft, value *[]string, text string) (problem *fault.Error) {
	// A tag may itself hold a comma, which reading an export must not split.
	if f.terms == nil && text == plain(f.text(d, "")) {
		return nil
	}
	var list []string
	for _, member := range splitList(text) {
		if f.terms != nil {
			var unknown *fault.Error
			if member, unknown = f.terms.parse(member); unknown != nil {
				problem = unknown
				continue
			}
		}
		if !slices.Contains(list, member) {
			list = append(list, member)
		}
	}
	if len(list) > 0 {
		*value = list
	}
	return problem
}
