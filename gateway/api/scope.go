package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/activity"
)

// The words of a path that give an operation its scope.
var (
	accountWords  = []string{"me", "accounts", "tokens", "credentials", "keys", "key-ring", "readers"}
	deliveryWords = []string{"deliveries", "subscriptions", "flows", "logins", "preview", "table-trials", "check"}
	// What these name may quote values of rows.
	quotingWords = []string{"runs", "pushes", "erasures"}
)

// needScope says in the description which scope a token needs, and the gate reads it from there.
func needScope(o *huma.Operation, givesFile bool) {
	if isPublic(o) {
		return
	}
	words, changes := strings.Split(o.Path, "/"), o.Method != http.MethodGet
	has := func(wanted []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	scope := accounts.ScopeRead
	switch {
	case o.Path == "/metrics":
		scope = accounts.ScopeMetrics
	case changes && has(accountWords):
		scope = accounts.ScopeAccount
	case givesFile, activity.NamesData(o.Path), changes && has(deliveryWords), !changes && has(quotingWords):
		scope = accounts.ScopeData
	case changes:
		scope = accounts.ScopeWrite
	}
	o.Security = []map[string][]string{{"token": {string(scope)}}}
}

// scopesOf gives an operation that names no scope to tokens that have them all.
func scopesOf(o *huma.Operation) []accounts.Scope {
	if len(o.Security) == 0 {
		return accounts.Scopes
	}
	return []accounts.Scope{accounts.Scope(o.Security[0]["token"][0])}
}
