package accounts

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// Scope is a part of what an account may do, to which a token can be narrowed. Every operation of
// the API needs exactly one.
type Scope string

// The scopes.
const (
	ScopeRead    Scope = "read"    // records, but no rows or files
	ScopeWrite   Scope = "write"   // changes to them, and uploads
	ScopeData    Scope = "data"    // rows and files, and ordering their delivery
	ScopeAccount Scope = "account" // changes to accounts, tokens, credentials and keys
	ScopeMetrics Scope = "metrics" // the page that Prometheus reads
)

// Scopes lists them.
var Scopes = []Scope{ScopeRead, ScopeWrite, ScopeData, ScopeAccount, ScopeMetrics}

var errScope = fault.Define(fault.Forbidden, "token.scope",
	"the token does not have the scope %q", "该令牌没有 %q 权限范围")

func requireScopes(held, needed []Scope) *fault.Error {
	for _, scope := range needed {
		if !slices.Contains(held, scope) {
			return errScope.New(scope)
		}
	}
	return nil
}

func parseScopes(stored string) (scopes []Scope) {
	for name := range strings.FieldsSeq(stored) {
		scopes = append(scopes, Scope(name))
	}
	return scopes
}

func joined[T ~string](values []T, between string) string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return strings.Join(names, between)
}
