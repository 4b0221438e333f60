package web

import (
	"fmt"
	"html/template"
	"net/url"
	"sync"

	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The markup of these components is in templates/shared/components.html.

func (v *view) icon(name string) (template.HTML, error) { return v.execute("icon", name) }

// tagColors holds the color of each status, by its message key.
var tagColors = map[string]string{}

// colorTags gives the values of a vocabulary their colors: green, blue, gold, red or purple. Others
// are gray. Areas call it from init.
func colorTags(prefix string, colors map[string]string) {
	for value, color := range colors {
		tagColors[prefix+"."+value] = color
	}
}

// tag shows one value of a vocabulary as a status tag.
func (v *view) tag(prefix string, value any) (template.HTML, error) {
	return v.execute("tag", dict("Text", v.label(prefix, value), "Color", tagColors[fmt.Sprint(prefix, ".", value)]))
}

// digest shows the start of a hash or a transaction id, with a button that copies all of it.
func (v *view) digest(value any) (template.HTML, error) {
	text := fmt.Sprint(value)
	if bytes, ok := value.([]byte); ok {
		text = fmt.Sprintf("%x", bytes)
	}
	return v.execute("digest", text)
}

// tab is current when the page has its path and its parameter "tab". It may show a count.
func (v *view) tab(address, key string, count ...any) (template.HTML, error) {
	target, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	here := v.here()
	current := target.Path == here.Path && target.Query().Get("tab") == here.Query().Get("tab")
	return v.execute("tab", dict("Address", address, "Label", key, "Current", current, "Count", count))
}

// steps shows a step bar. The steps before current, counted from 0, are finished.
func (v *view) steps(current int, keys ...string) (template.HTML, error) {
	return v.execute("steps", dict("Current", current, "Labels", keys))
}

// empty says why a list is empty, and may offer a link: its address, then its message key.
func (v *view) empty(key string, link ...string) (template.HTML, error) {
	return v.execute("empty", dict("Text", key, "Link", link))
}

// noRows is empty for the list under a filter. While the filter is in use, it blames that and offers to clear it.
func (v *view) noRows(key string, link ...string) (template.HTML, error) {
	if len(v.narrowed) == 0 {
		return v.empty(key, link...)
	}
	var cleared []any
	for _, name := range v.narrowed {
		cleared = append(cleared, name, "")
	}
	return v.empty("filter.no_match", v.address(cleared...), "filter.clear")
}

// faultKinds holds the kind of every fault, by its code.
var faultKinds = sync.OnceValue(func() map[string]fault.Kind {
	kinds := map[string]fault.Kind{}
	for _, definition := range fault.Definitions() {
		kinds[definition.Code] = definition.Kind
	}
	return kinds
})

// refusal puts into words why a request was refused, of which a log keeps only the fault's code.
func (v *view) refusal(code string) (template.HTML, error) {
	text := v.t("error.refused")
	if kind, known := faultKinds()[code]; kind == fault.Unauthenticated {
		text = v.t("error.unproven") // the error page's title would ask the reader to sign in
	} else if known {
		text = v.label("error", int(kind))
	}
	return v.execute("refusal", dict("Text", text, "Code", code))
}

// pageLink is one button of a pager. One with no Number stands for the pages left out.
type pageLink struct {
	Number, Offset int
	Current        bool
}

// pager shows the total and the links to a list's other pages.
func (v *view) pager(total int) (template.HTML, error) {
	asked := v.page()
	return v.execute("pager", dict(
		"Total", total, "Limit", asked.Limit, "Limits", []int{page.DefaultLimit, 50, 100, 500},
		"Links", pageLinks(total, asked), "Pages", pageCount(total, asked),
		"HasPrevious", asked.Offset > 0, "Previous", max(asked.Offset-asked.Limit, 0),
		"HasNext", asked.Offset+asked.Limit < total, "Next", asked.Offset+asked.Limit))
}

func pageCount(total int, asked page.Request) int { return (total + asked.Limit - 1) / asked.Limit }

// pageLinks lists the first page, the last, and two on each side of the current one.
func pageLinks(total int, asked page.Request) []pageLink {
	last, current := pageCount(total, asked), asked.Offset/asked.Limit+1
	var links []pageLink
	for n := 1; n <= last; n++ {
		switch {
		case n > 1 && n < min(current-2, last):
			links, n = append(links, pageLink{}), min(current-2, last)
		case n > current+2 && n < last:
			links, n = append(links, pageLink{}), last
		}
		links = append(links, pageLink{n, (n - 1) * asked.Limit, n == current})
	}
	return links
}
