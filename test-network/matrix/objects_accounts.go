package matrix

import (
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// buildAccounts makes people whose sign-in a request may change or end.
func (w *World) buildAccounts(name string) (string, bool) {
	if name != "person" {
		return "", false
	}
	u := w.NewUser(access.Cataloger, w.Provider.ID)
	w.people[u.Token] = w.signIn(ProviderClerk, u)
	return asJSON(harness.Fields{"token": u.Token, "username": u.Username, "password": u.Password}), true
}
