package web

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestConsole(t *testing.T) {
	c := openCity(t)
	t.Run("NothingIsReadableWithoutSigningIn", c.testSignedOut)
	t.Run("SignInStaysOnThisSite", c.testSignIn)
	t.Run("EveryActionNeedsItsSessionsToken", c.testTokens)
	t.Run("EveryLinkLeadsToAWholePage", c.testLinks)
	t.Run("AFilterThatMatchesNothingCanBeCleared", c.testNoMatch)
	t.Run("AFormSentTwiceActsOnce", c.testSentTwice)
	t.Run("TextStaysText", c.testEscaping)
	t.Run("AnEditKeepsWhatTheFormDoesNotShow", c.testLargestEdit)
	t.Run("AStepIsOnWhatWasSeen", c.testStaleStep)
}

// privateRoutes yields the method and a path of every route that needs a session.
func privateRoutes(yield func(method, path string) bool) {
	for _, route := range routes {
		method, path, _ := strings.Cut(regexp.MustCompile(`{\w+}`).ReplaceAllString(route.pattern, "1"), " ")
		if !route.public && !yield(method, strings.TrimSuffix(path, "{$}")) {
			return
		}
	}
}

func (c city) testSignedOut(t *testing.T) {
	for method, path := range privateRoutes {
		if w := c.nobody().send(method, path, nil); !strings.HasPrefix(w.Header().Get("Location"), "/signin") {
			t.Errorf("%s %s: %d", method, path, w.Code)
		}
	}
	var public []string
	for _, route := range routes {
		if route.public {
			public = append(public, route.pattern)
		}
	}
	want := []string{"GET /evidence", "GET /language/{tag}", "GET /link/{secret}", "GET /signin", "GET /sso", "GET /sso/callback", "POST /evidence", "POST /link/{secret}", "POST /signin"}
	if slices.Sort(public); !slices.Equal(public, want) {
		t.Errorf("the public routes are %q", public)
	}
}

func (c city) testSignIn(t *testing.T) {
	v := c.nobody()
	form := v.form("/signin", "/signin", "username", c.accounts[0].Username, "password", c.accounts[0].Password)
	w := v.send(http.MethodPost, "/signin?next=//elsewhere.example", form)
	cookie := w.Result().Cookies()[0]
	if w.Header().Get("Location") != "/" || !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("answered with %v", w.Header())
	}
	for _, target := range []string{"https://elsewhere.example", `/\elsewhere.example`, "/\t/elsewhere.example", "entries", ""} {
		if got := localPath(target); got != "/" {
			t.Errorf("%q leads to %q", target, got)
		}
	}
	v.header.Set("Sec-Fetch-Site", "cross-site")
	if w := v.send(http.MethodPost, "/signin", form); w.Code != http.StatusForbidden {
		t.Errorf("signing in from another site: %d", w.Code)
	}
}

func (c city) testTokens(t *testing.T) {
	v, othersForm := c.as(access.SysAdmin), c.as(access.Reviewer).form("/", "/signout")
	for method, path := range privateRoutes {
		if method != http.MethodPost {
			continue
		}
		if w := v.send(method, path, othersForm); w.Code != http.StatusForbidden || !strings.Contains(w.Body.String(), errForged.Format.ZH) {
			t.Errorf("%s with another session's token: %d", path, w.Code)
		}
	}
}

// testLinks follows, as each role, the links that the role is offered.
func (c city) testLinks(t *testing.T) {
	link, parameter := regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`), regexp.MustCompile(`=[^&]*`)
	place := regexp.MustCompile(`^(/ledger/(?:blocks|transactions)/).*`)
	flaw := regexp.MustCompile(missingMark + `[^ <]*|&lt;no value&gt;|&lt;nil&gt;|ZgotmplZ`)
	for i, role := range access.Roles {
		v := c.as(role)
		v.header.Set("Accept-Language", languages[i%2])
		// Links that differ only in their parameters' values are followed a few times each.
		queue, foundOn, alike := []string{"/"}, map[string]string{"/": "/"}, map[string]int{}
		for ; len(queue) > 0; queue = queue[1:] {
			w := v.get(queue[0])
			if body := w.Body.String(); w.Code >= 400 || flaw.MatchString(body) {
				t.Errorf("%s, from %s to %s: %d %s", role, foundOn[queue[0]], queue[0], w.Code, flaw.FindString(body))
				continue
			}
			for _, m := range link.FindAllStringSubmatch(w.Body.String(), -1) {
				target := html.UnescapeString(m[1])
				kind := parameter.ReplaceAllString(target, "")
				if role != access.Auditor { // who sees the most of the chain, and walks all of it
					kind = place.ReplaceAllString(kind, "$1")
				}
				if foundOn[target] == "" && alike[kind] < 7 && !strings.Contains(kind, "&") && !strings.HasPrefix(target, "/language/") {
					queue, foundOn[target] = append(queue, target), queue[0]
					alike[kind]++
				}
			}
		}
		if len(foundOn) < 50 {
			t.Errorf("%s reached only %d pages", role, len(foundOn))
		}
	}
}

func (c city) testSentTwice(t *testing.T) {
	v := c.as(access.Cataloger)
	form := v.form("/entries/new", "/entries/new", "name", "重复提交的目录")
	first, second := v.send(http.MethodPost, "/entries/new", form), v.send(http.MethodPost, "/entries/new", form)
	total, err := c.Catalog.Count(v.who, catalog.Query{Text: "重复提交"})
	if a, b := first.Header().Get("Location"), second.Header().Get("Location"); a == "" || a != b || total != 1 || err != nil {
		t.Errorf("went to %q and %q, and made %d entries: %v", a, b, total, err)
	}
	// Going back and changing the form is a new request, not a misuse of the key.
	form.Set("name", "重复提交的另一目录")
	if third := v.send(http.MethodPost, "/entries/new", form); third.Code != http.StatusSeeOther {
		t.Errorf("a changed form: %d", third.Code)
	}
}

func (c city) testEscaping(t *testing.T) {
	const text = `"'></textarea><img src=x>`
	v := c.as(access.Cataloger)
	content := gatewaytest.Content("标记"+text, &ledgerpb.Item{Name: text, Description: text})
	content.Tags = []string{text}
	entry, err := c.Catalog.Save(t.Context(), v.who, catalog.Draft{Content: content, Private: &catalog.Private{Contact: text}})
	c.Must(err)
	path := entryPath(entry.Code)
	for _, page := range []string{path, path + "/edit", path + "/lineage", "/entries?q=img", "/work?view=compare", "/entries/pick?level=data&q=img", "/entries/own?q=img"} {
		if body := v.get(page).Body.String(); strings.Contains(body, "<img src=x") || !strings.Contains(body, "&lt;/textarea&gt;") {
			t.Errorf("%s does not show the text as text", page)
		}
	}
}

func (c city) testLargestEdit(t *testing.T) {
	v := c.as(access.Cataloger)
	items := make([]*ledgerpb.Item, rules.MaxItems)
	for i := range items {
		items[i] = &ledgerpb.Item{Name: fmt.Sprint("列", i), Field: fmt.Sprint("c", i), Length: uint32(i), Key: i == 0, Description: "甲, 乙\n丙"}
	}
	extra := []catalog.Column{{Name: "原系统编号", Value: "A-17"}}
	before, err := c.Catalog.Save(t.Context(), v.who, catalog.Draft{Content: gatewaytest.Content("宽表", items...), Private: &catalog.Private{Extra: extra}})
	c.Must(err)
	edit := entryPath(before.Code) + "/edit"
	if w := v.send(http.MethodPost, edit, v.form(edit, edit, "name", "改名的宽表")); w.Code != http.StatusSeeOther {
		t.Fatalf("saving: %d", w.Code)
	}
	after, err := c.Catalog.Get(t.Context(), v.who, before.Code)
	c.Must(err)
	want, _ := json.Marshal(items)
	if got, _ := json.Marshal(after.Content.Items); after.Name != "改名的宽表" || !slices.Equal(got, want) || !slices.Equal(after.Proposed.Private.Extra, extra) {
		t.Errorf("the edit of %s lost items or further columns", after.Name)
	}
}

func (c city) testStaleStep(t *testing.T) {
	clerk, head := c.as(access.Cataloger), c.as(access.Approver)
	entry, err := c.Catalog.Save(t.Context(), clerk.who, catalog.Draft{Content: gatewaytest.Content("签批时被撤回的目录", &ledgerpb.Item{Name: "编号"})})
	c.Must(err)
	step := func(action string) {
		_, err := c.Catalog.Step(t.Context(), clerk.who, catalog.Ref{Code: entry.Code}, catalog.Step{Action: action})
		c.Must(err)
	}
	step(rules.Submit)
	sign := entryPath(entry.Code) + "/steps/sign"
	seen := head.form(entryPath(entry.Code), sign)
	step(rules.Withdraw)
	step(rules.Submit)
	if w := head.send(http.MethodPost, sign, seen); w.Code != http.StatusConflict {
		t.Errorf("signing what has changed since: %d", w.Code)
	}
}
