package web

import (
	"errors"
	"html/template"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/page"
)

// html/template finds a missing template or an unclosed attribute only when it first runs one.
func TestEveryPageCanBeEscaped(t *testing.T) {
	pages, err := loadPages()
	if err != nil {
		t.Fatal(err)
	}
	for name, p := range pages {
		_ = p.with(&request{console: &console{}, http: httptest.NewRequest("GET", "/", nil)}, func(v *view) error {
			for _, part := range []string{"title", "content", "layout"} {
				if v.template.Lookup(part) == nil {
					t.Errorf("%s defines no %q", name, part)
				} else if wrong, ok := errors.AsType[*template.Error](v.template.ExecuteTemplate(io.Discard, part, nil)); ok {
					t.Errorf("%s: %v", name, wrong)
				}
			}
			return nil
		})
	}
}

func TestTemplatesKeepToTheContentSecurityPolicy(t *testing.T) {
	inline := regexp.MustCompile(`\s(style|on[a-z]+)=|<style|<script>|(src|href)="(https?:)?//`)
	names, _ := fs.Glob(templateFiles, "templates/*/*.html")
	for _, name := range names {
		body, _ := templateFiles.ReadFile(name)
		if found := inline.Find(body); found != nil {
			t.Errorf("%s has %q", name, found)
		}
	}
}

// A browser breaks a date or an id at its hyphens.
func TestDatesAndIDsInTablesStayOnOneLine(t *testing.T) {
	bare := regexp.MustCompile(`<td>({{(when|date) [^}]*}}</td>|(<a [^>]*>)?{{\.(ID|Grant)}})`)
	names, _ := fs.Glob(templateFiles, "templates/*/*.html")
	for _, name := range names {
		if body, _ := templateFiles.ReadFile(name); bare.Match(body) {
			t.Errorf("%s has %s without the class nowrap", name, bare.Find(body))
		}
	}
}

func TestEveryIconInUseIsDrawn(t *testing.T) {
	sprite, _ := staticFiles.ReadFile("static/icons.svg")
	var used []string
	for _, item := range navItems {
		used = append(used, item.Icon)
	}
	for _, h := range headings[1:] {
		used = append(used, h.Icon)
	}
	for _, tile := range workTiles {
		used = append(used, tile.Icon)
	}
	names, _ := fs.Glob(templateFiles, "templates/*/*.html")
	for _, name := range names {
		body, _ := templateFiles.ReadFile(name)
		for _, m := range regexp.MustCompile(`{{icon "(\w+)"`).FindAllSubmatch(body, -1) {
			used = append(used, string(m[1]))
		}
	}
	for _, icon := range used {
		if !strings.Contains(string(sprite), `id="`+icon+`"`) {
			t.Errorf("icons.svg has no %q", icon)
		}
	}
}

func TestPagerAlwaysReachesBothEndsInFewLinks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		total, limit := 1+random.IntN(5000), 1+random.IntN(100)
		asked := page.Request{Limit: limit, Offset: random.IntN(total + 3*limit)}
		links := pageLinks(total, asked)
		last := links[len(links)-1]
		hasCurrent := slices.ContainsFunc(links, func(l pageLink) bool { return l.Current })
		if len(links) > 9 || links[0].Number != 1 || last.Offset >= total || last.Offset+limit < total ||
			asked.Offset < total && !hasCurrent {
			t.Fatalf("%d rows, %+v: %+v", total, asked, links)
		}
	}
}
