package harness

import (
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// Agency is an agency with an account in each of its two roles.
type Agency struct {
	ID, Name            string
	Cataloger, Approver *User
}

// Agency creates an agency and its accounts.
func (n *Node) Agency(name string) Agency {
	n.t.Helper()
	id := n.Admin.Call("POST /agencies", Fields{"name": name}).Text("id")
	return Agency{id, name, n.NewUser(access.Cataloger, id), n.NewUser(access.Approver, id)}
}

// As returns the first account with a role in an agency, given by id or name, or "" for any. If
// there is none it makes one.
func (n *Node) As(role access.Role, agency string) *User {
	n.t.Helper()
	for _, u := range n.users {
		if u.Role == role && (agency == "" || agency == u.Agency || agency == u.agencyName) {
			return u
		}
	}
	return n.NewUser(role, agency)
}

// NewUser invites a new account and accepts its link. Its name is its username.
func (n *Node) NewUser(role access.Role, agency string) *User {
	n.t.Helper()
	username := fmt.Sprint(n.prefix, role, len(n.users))
	invitation := n.Admin.Call("POST /accounts", Fields{"username": username, "name": username, "role": role, "agency": agency})
	u := n.accept(invitation.Text("secret"), username)
	u.agencyName = agency
	return u
}

// Anonymous returns a caller with no token.
func (n *Node) Anonymous() *User { return &User{node: n} }
