package web

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"html/template"
	"reflect"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// postForm opens a form that posts to an address; the template closes it. The flags are "upload",
// for a form with a file, and names of classes.
func (v *view) postForm(action string, flags ...string) (template.HTML, error) {
	v.posted, v.filtering = v.problem != nil && v.form.Get("_form") == action, false
	// A refused form keeps its key, since the outcome of the first try may be unknown.
	key := v.form.Get("_key")
	if v.values = v.form; !v.posted {
		v.values, key = v.here().Query(), rand.Text()
		for name, values := range v.defaults {
			v.values[name] = values
		}
	}
	return v.execute("form", dict("Action", action, "Class", strings.Join(flags, " "), "Refused", v.posted,
		"Upload", slices.Contains(flags, "upload"), "Key", key, "Token", v.csrfToken()))
}

// filterForm opens a form whose fields are parameters of the page's own address. It carries along
// the parameters that it is told to keep.
func (v *view) filterForm(keep ...string) (template.HTML, error) {
	v.values, v.posted, v.filtering = v.here().Query(), false, true
	return v.execute("filter", dict("Action", v.here().Path, "Keep", append(keep, "tab", "limit")))
}

// option is one choice of a select, or of a group of radio buttons or check boxes.
type option struct{ Value, Label string }

// choices makes options from values, or slices of them, labelled by the messages "prefix.value".
// With no prefix, each value is its own label. A vocabulary with no values offers all of its own.
func (v *view) choices(prefix string, values ...any) []option {
	if len(values) == 0 {
		values = []any{vocabularies[prefix].Values()}
	}
	var options []option
	for _, value := range values {
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			for _, element := range list.Seq2() {
				options = append(options, v.choices(prefix, element.Interface())...)
			}
		} else if text := fmt.Sprint(value); prefix == "" {
			options = append(options, option{text, text})
		} else {
			options = append(options, option{text, v.label(prefix, text)})
		}
	}
	return options
}

// field is what the templates in shared/fields.html show.
type field struct {
	ID, Name, Label string
	Values          []string
	Options         []option
	Problem         string
	// Settings holds the flags: "required", "wide", "autofocus", "readonly", "type=date", "rows=6",
	// "accept=.csv", "autocomplete=off", "list=ID", "value=DEFAULT", and the message keys
	// "hint=KEY" and "placeholder=KEY".
	Settings map[string]string
}

// Value returns the value of a field that has only one.
func (f field) Value() string { return strings.Join(f.Values, ", ") }

// Long reports whether the options are too many to look through, so that a search is offered.
func (f field) Long() bool { return len(f.Options) > 30 }

// Stray reports whether the field's value is none of its options, as with a retired category.
func (f field) Stray() bool {
	return f.Value() != "" && !slices.ContainsFunc(f.Options, func(o option) bool { return f.Has(o.Value) })
}

// Has reports whether a choice is chosen.
func (f field) Has(value string) bool { return slices.Contains(f.Values, value) }

// OptionTags writes the options of a select. A template takes milliseconds over a city's agencies.
func (f field) OptionTags() template.HTML {
	var tags strings.Builder
	for _, o := range f.Options {
		selected := ""
		if f.Has(o.Value) {
			selected = "selected"
		}
		tags.WriteString(`<option value="` + template.HTMLEscapeString(o.Value) + `" ` + selected + `>` + template.HTMLEscapeString(o.Label) + `</option>`)
	}
	return template.HTML(tags.String()) //nolint:gosec // both texts are escaped
}

// field describes a field of the open form. Its name is the JSON path by which faults name it.
// The arguments after the label's message key are its options and its flags.
func (v *view) field(name, key string, arguments ...any) (field, error) {
	v.fields++
	f := field{ID: fmt.Sprint("field-", v.fields), Name: name, Values: v.values[name], Settings: map[string]string{}}
	if v.filtering && f.Value() != "" {
		v.narrowed = append(v.narrowed, name)
	}
	if key != "" {
		f.Label = v.t(key)
	}
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case []option:
			f.Options = argument
		case string:
			setting, value, _ := strings.Cut(argument, "=")
			f.Settings[setting] = cmp.Or(value, setting)
		default:
			return f, fmt.Errorf("field %s: %T is neither options nor a flag", name, argument)
		}
	}
	if value, ok := f.Settings["value"]; ok && f.Values == nil && !v.posted {
		f.Values = []string{value}
	}
	if f.Settings["type"] == "password" {
		f.Values = nil
	}
	f.Problem = v.problemAt(name)
	return f, nil
}

// formProblems are the problems to show in the open form.
func (v *view) formProblems() fault.List {
	if v.posted {
		return v.problem.Problems()
	}
	return v.remarks
}

// problemAt takes the problems of a field, and of the elements of a field that is a plain list.
func (v *view) problemAt(name string) string {
	var texts []string
	for _, problem := range v.formProblems() {
		if problem.Field == name || strings.HasPrefix(problem.Field, name+"[") && strings.HasSuffix(problem.Field, "]") {
			v.shown = append(v.shown, problem)
			texts = append(texts, problem.Text.In(v.lang))
		}
	}
	return strings.Join(texts, "; ")
}
