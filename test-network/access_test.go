package testnetwork

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/web"
)

// undescribed matches the routes that follow others' conventions, and so are not in the API's description.
var undescribed = regexp.MustCompile(`^api \w+ /(data|services|ckan)/|^console POST /addObjects/`)

// TestAccessMatrix tries every operation of the API and every route of the console as every kind of caller.
func TestAccessMatrix(t *testing.T) {
	t.Parallel()
	rules, recipes := readAccessRules(t)
	rules = append(rules, &accessRule{allowed: asAccounts, console: true, request: "POST /signout"}) // last of all
	w := openAccessWorld(t, recipes)
	scopes := w.scopesOfOperations()
	routes := slices.Collect(maps.Keys(scopes))
	for _, pattern := range web.Routes() {
		routes = append(routes, routeKey(true, pattern))
	}
	ruled := map[string]bool{}
	for _, rule := range rules {
		if rule.route = routeKey(rule.console, rule.request); !slices.Contains(routes, rule.route) && !undescribed.MatchString(rule.route) {
			t.Errorf("there is no route for the rule %s", rule.route)
		}
		ruled[rule.route] = true
		w.resolve(rule)
	}
	for _, route := range slices.Sorted(slices.Values(routes)) {
		if !ruled[route] {
			t.Errorf("no rule in testdata/access says who may use %s", route)
		}
	}

	// Refusals come first, while every object is as it was made, and then reading before changing.
	hidden := map[*accessRule]bool{}
	for _, rule := range rules {
		hidden[rule] = w.refusesTheRest(rule, scopes[rule.route])
	}
	for _, reading := range []bool{true, false} {
		for _, rule := range rules {
			if (rule.method == http.MethodGet) == reading {
				w.admitsTheAllowed(rule, hidden[rule], scopes[rule.route])
			}
		}
	}
	if w.rowsSeen == 0 {
		t.Error("no answer held the row that is searched for")
	}
}

// refusesTheRest reports whether any refusal said that there is no such object.
func (w *accessWorld) refusesTheRest(rule *accessRule, scope accounts.Scope) (hidden bool) {
	var wrong []string
	for _, c := range w.callers {
		if rule.allowed&c.is != 0 {
			continue
		}
		got := w.ask(c, c.token, rule)
		refused := got.status == http.StatusUnauthorized || c.is != asNobody && (got.status == http.StatusForbidden || got.status == http.StatusNotFound)
		if hidden = hidden || got.status == http.StatusNotFound; !refused {
			wrong = append(wrong, c.name+": "+got.String())
		}
	}
	if c := w.caller(rule.allowed & asAccounts); c != nil && scope != "" {
		if got := w.ask(c, w.tokenWithout(c, scope), rule); got.code != "token.scope" {
			wrong = append(wrong, fmt.Sprintf("a token without the scope %s: %s", scope, got))
		}
	}
	if wrong != nil {
		w.t.Errorf("%s is not refused to\n\t%s", rule.name(), strings.Join(wrong, "\n\t"))
	}
	return hidden
}

// admitsTheAllowed shows that the refusals were about the caller: the same request finds its object.
func (w *accessWorld) admitsTheAllowed(rule *accessRule, hidden bool, scope accounts.Scope) {
	var wrong []string
	changed, found := false, false
	for _, c := range w.callers {
		if rule.allowed&c.is == 0 {
			continue
		}
		got := w.ask(c, c.token, rule)
		if got.rows && scope != "" && scope != accounts.ScopeData {
			wrong = append(wrong, fmt.Sprintf("%s: a row under the scope %s", c.name, scope))
		}
		switch {
		case rule.allowed == asAnyone && got.status < http.StatusInternalServerError:
		case got.status == http.StatusNotFound && (changed || !hidden && (rule.allowed&asAccounts == asAccounts || strings.Contains(rule.request, "{absent}"))):
		case got.status == http.StatusUnauthorized, got.status == http.StatusForbidden, got.status == http.StatusNotFound,
			got.status >= http.StatusInternalServerError, rule.method == http.MethodGet && got.status >= http.StatusBadRequest && got.status != http.StatusConflict:
			wrong = append(wrong, c.name+": "+got.String())
		default:
			found = true
		}
		changed = changed || rule.method != http.MethodGet && got.status < http.StatusBadRequest
	}
	if wrong != nil || hidden && !found && rule.allowed != 0 {
		w.t.Errorf("%s fails for\n\t%s", rule.name(), cmp.Or(strings.Join(wrong, "\n\t"), "everyone"))
	}
}
