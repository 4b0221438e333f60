package web

import (
	"fmt"
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// view is one rendering of a page. Its methods are the functions that templates call.
type view struct {
	template *template.Template
	*request

	values url.Values // of the form being written
	posted bool       // whether that form is the one that was refused
	shown  []*fault.Error
	fields int // written so far, for their ids

	filtering bool     // whether the form being written is a list's filter
	narrowed  []string // the filter's fields that hold a value
}

// areaFunctions holds the template functions that areas add from init.
var areaFunctions = map[string]func(*view) any{}

func (v *view) functions() template.FuncMap {
	functions := template.FuncMap{
		// The request.
		"who":    func() access.Principal { return v.who },
		"is":     func(roles ...access.Role) bool { return v.who.Is(roles...) },
		"lang":   func() string { return v.lang },
		"query":  func(name string) string { return v.here().Query().Get(name) },
		"here":   v.address,
		"hereAt": func(path string) string { return path + "?" + v.here().RawQuery },
		"asset":  func(name string) string { return v.assets.address(name) },

		// Text.
		"t":       func(key string, pairs ...any) string { return v.t(key, pairs...) },
		"label":   func(prefix string, value any) string { return v.label(prefix, value) },
		"message": v.message,
		"explain": func(problem *fault.Error) string { return v.explain(problem) },
		"when":    formatTime("2006-01-02 15:04:05"),
		"date":    formatTime("2006-01-02"),
		"number":  formatNumber,
		"size":    formatSize,
		"join":    strings.Join,

		// Who is who.
		"agency":      func(id string) string { return v.gw.Agencies.Name(id) },
		"agencies":    func() ([]option, error) { return v.agencyOptions(false) },
		"ownAgencies": func() ([]option, error) { return v.agencyOptions(true) },
		"node":        v.nodeName,
		"actor":       v.actorName,

		// Components.
		"icon":    v.icon,
		"tag":     v.tag,
		"digest":  v.digest,
		"tab":     v.tab,
		"steps":   v.steps,
		"pager":   v.pager,
		"empty":   v.empty,
		"noRows":  v.noRows,
		"refusal": v.refusal,

		// Forms.
		"form":     v.postForm,
		"filter":   v.filterForm,
		"field":    v.field,
		"choices":  v.choices,
		"selected": func(value string) bool { return v.problem != nil && slices.Contains(v.form["selected"], value) },

		"entryPath": entryPath,
		"codeInURL": codeInURL,
		"dict":      dict,
		"list":      func(values ...any) []any { return values },
		"add":       func(a, b int) int { return a + b },
	}
	for name, bind := range areaFunctions {
		functions[name] = bind(v)
	}
	return functions
}

// address is the page's own address with some parameters changed; an empty value removes one. Any
// change leads back to the first page of a list.
func (v *view) address(pairs ...any) string {
	address := v.here()
	query := address.Query()
	if len(pairs) > 0 {
		query.Del("offset")
	}
	for name, value := range dict(pairs...) {
		query.Set(name, fmt.Sprint(value))
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	address.RawQuery = query.Encode()
	return address.String()
}

// message gives a fault, or a text in both languages, in the user's language.
func (v *view) message(m interface{ In(language string) string }) string { return m.In(v.lang) }

func (v *view) unshownProblems() []string {
	if v.problem == nil {
		return nil
	}
	var texts []string
	for _, problem := range v.problem.Problems() {
		if !slices.Contains(v.shown, problem) {
			texts = append(texts, v.explain(problem))
		}
	}
	return texts
}

// dict makes a map from pairs of name and value.
func dict(pairs ...any) map[string]any {
	if len(pairs) == 0 {
		return nil
	}
	m := make(map[string]any, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		m[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return m
}
