package activity

import (
	"net/http"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// The kinds of line. They only help a search: a request is logged whatever its kind.
const (
	SignIn = "signin"
	Admin  = "admin"
	Data   = "data"
	Change = "change"
	Read   = "read"
)

// Kinds lists them.
var Kinds = []string{SignIn, Admin, Data, Change, Read}

// The words of a route that give its kind.
var (
	signInWords = []string{"login", "logout", "signin", "signout", "oidc", "sso"}
	secretWords = []string{"links", "{secret}", "account", "password", "tokens", "totp"}
	adminWords  = []string{"accounts", "credentials", "keys", "webhook"}
	dataWords   = []string{"rows", "data", "sample", "samples", "files", "stranded", "trials", "problems", "row-proofs", "logins"}
)

// Reads reports whether a method changes nothing.
func Reads(method string) bool { return method == http.MethodGet || method == http.MethodHead }

// NamesData reports whether a route says that it gives rows or files.
func NamesData(route string) bool {
	return slices.ContainsFunc(strings.Split(route, "/"), func(word string) bool { return slices.Contains(dataWords, word) })
}

func classify(who access.Principal, r Request) string {
	words := strings.Split(r.Route, "/")
	has := func(wanted []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case r.Download || NamesData(r.Route):
		return Data
	case has(signInWords) || has(secretWords) && !Reads(r.Method):
		return SignIn
	case Reads(r.Method):
		return Read
	case has(adminWords) || who.Is(access.SysAdmin, access.SecAdmin, access.Auditor):
		return Admin
	}
	return Change
}
