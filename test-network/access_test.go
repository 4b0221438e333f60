package testnetwork

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/matrix"
)

// undescribed matches the routes that follow others' conventions, and so are not in the API's description.
var undescribed = regexp.MustCompile(`^api \w+ /(data|services|ckan)/|^console POST /addObjects/`)

// TestAccessMatrix tries every operation of the API and every route of the console as every kind of caller.
func TestAccessMatrix(t *testing.T) {
	t.Parallel()
	city, rules := matrix.Open(t, "testdata/access/*.txt")
	rules = append(rules, matrix.Rule{Allowed: matrix.Accounts, Surface: matrix.Console, Request: "POST /signout"}) // last of all
	w := &accessWorld{World: city, t: t, without: map[string]string{}}
	scopes, routes, ruled := w.Scopes(), w.Routes(), map[string]bool{}
	for i, rule := range rules {
		route := rule.Route()
		if ruled[route] = true; !slices.Contains(routes, route) && !undescribed.MatchString(route) {
			t.Errorf("there is no route for the rule %s", route)
		}
		var err error
		if rules[i], err = w.Resolve(rule); err != nil {
			t.Error(err)
		}
	}
	for _, route := range routes {
		if !ruled[route] {
			t.Errorf("no rule in testdata/access says who may use %s", route)
		}
	}

	// Refusals come first, while every object is as it was made, and then reading before changing.
	hidden := map[matrix.Rule]bool{}
	for _, rule := range rules {
		hidden[rule] = w.refusesTheRest(rule, scopes[rule.Route()])
	}
	for _, reading := range []bool{true, false} {
		for _, rule := range rules {
			if (rule.Method == http.MethodGet) == reading {
				w.admitsTheAllowed(rule, hidden[rule], scopes[rule.Route()])
			}
		}
	}
	if w.rowsSeen == 0 {
		t.Error("no answer held the row that is searched for")
	}
}

type accessWorld struct {
	*matrix.World
	t        *testing.T
	rowsSeen int
	without  map[string]string // tokens, by caller and the scope that they lack
}

func (w *accessWorld) tokenWithout(c *matrix.Caller, scope accounts.Scope) string {
	key := c.Name + " " + string(scope)
	if w.without[key] == "" {
		rest := slices.DeleteFunc(slices.Clone(accounts.Scopes), func(s accounts.Scope) bool { return s == scope })
		w.without[key] = c.User.Call("POST /tokens", harness.Fields{"scopes": rest}).Text("token")
	}
	return w.without[key]
}

type accessAnswer struct {
	matrix.Answer
	rows bool
}

func (w *accessWorld) ask(c *matrix.Caller, token string, rule matrix.Rule) accessAnswer {
	got := accessAnswer{Answer: w.Ask(c, token, rule)}
	if got.rows = holdsPlantedValue(got.Content); got.rows {
		if w.rowsSeen++; c.Is&(matrix.Provider|matrix.Consumer) == 0 {
			w.t.Errorf("%s shows a row to %s", rule, c.Name)
		}
	}
	return got
}

// holdsPlantedValue also looks inside archives and workbooks.
func holdsPlantedValue(content []byte) bool {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return bytes.Contains(content, []byte(matrix.Planted))
	}
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		inner, err := f.Open()
		if err == nil {
			content, err = io.ReadAll(inner)
		}
		return err != nil || holdsPlantedValue(content)
	})
}

// refusesTheRest reports whether any refusal said that there is no such object.
func (w *accessWorld) refusesTheRest(rule matrix.Rule, scope accounts.Scope) (hidden bool) {
	var wrong []string
	for _, c := range w.Callers {
		if rule.Allowed&c.Is != 0 {
			continue
		}
		got := w.ask(c, c.Token, rule)
		refused := got.Status == http.StatusUnauthorized || c.Is != matrix.Nobody && (got.Status == http.StatusForbidden || got.Status == http.StatusNotFound)
		if hidden = hidden || got.Status == http.StatusNotFound; !refused {
			wrong = append(wrong, c.Name+": "+got.String())
		}
	}
	if c := w.Caller(rule.Allowed & matrix.Accounts); c != nil && scope != "" {
		if got := w.ask(c, w.tokenWithout(c, scope), rule); got.Code != "token.scope" {
			wrong = append(wrong, fmt.Sprintf("a token without the scope %s: %s", scope, got))
		}
	}
	if wrong != nil {
		w.t.Errorf("%s is not refused to\n\t%s", rule, strings.Join(wrong, "\n\t"))
	}
	return hidden
}

// admitsTheAllowed shows that the refusals were about the caller: the same request finds its object.
func (w *accessWorld) admitsTheAllowed(rule matrix.Rule, hidden bool, scope accounts.Scope) {
	var wrong []string
	changed, found := false, false
	for _, c := range w.Callers {
		if rule.Allowed&c.Is == 0 {
			continue
		}
		got := w.ask(c, c.Token, rule)
		if got.rows && scope != "" && scope != accounts.ScopeData {
			wrong = append(wrong, fmt.Sprintf("%s: a row under the scope %s", c.Name, scope))
		}
		switch {
		case rule.Allowed == matrix.Anyone && got.Status < http.StatusInternalServerError:
		case got.Status == http.StatusNotFound && (changed || !hidden && (rule.Allowed&matrix.Accounts == matrix.Accounts || strings.Contains(rule.Request, "{absent}"))):
		case got.Status == http.StatusUnauthorized, got.Status == http.StatusForbidden, got.Status == http.StatusNotFound,
			got.Status >= http.StatusInternalServerError, rule.Method == http.MethodGet && got.Status >= http.StatusBadRequest && got.Status != http.StatusConflict:
			wrong = append(wrong, c.Name+": "+got.String())
		default:
			found = true
		}
		changed = changed || rule.Method != http.MethodGet && got.Status < http.StatusBadRequest
	}
	if wrong != nil || hidden && !found && rule.Allowed != 0 {
		w.t.Errorf("%s fails for\n\t%s", rule, cmp.Or(strings.Join(wrong, "\n\t"), "everyone"))
	}
}
