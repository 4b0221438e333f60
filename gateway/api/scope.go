package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/erasure"
	"github.com/catalogchain/catalogchain/gateway/objections"
	"github.com/catalogchain/catalogchain/gateway/page"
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

// quoting is for an operation that needs no scope for rows, and whose answer may yet quote some, or
// lead to a file. A token without that scope gets the answer after withhold.
func quoting[I, O any](withhold func(*O), handle handler[I, O]) handler[I, O] {
	return func(ctx context.Context, p access.Principal, in *I) (O, error) {
		answer, err := handle(ctx, p, in)
		if err == nil && !requestOf(ctx).seesData() {
			withhold(&answer)
		}
		return answer, err
	}
}

func withoutSubjects(e *erasure.Erasure) { e.Values, e.Reason, e.Refusal = nil, "", "" }

func withoutKeys(o *objections.Objection) { o.Rows = nil }

// withoutReport matters when a request is repeated, and is answered with the run that it once started.
func withoutReport(r *RunReport) { r.Failure, r.Problems, r.Notes, r.Differences = nil, nil, nil, nil }

func withoutTicket(i *audit.Inquiry) { i.Ticket = "" }

func withoutTickets(list *page.Of[audit.Inquiry]) {
	for i := range list.Items {
		withoutTicket(&list.Items[i])
	}
}
