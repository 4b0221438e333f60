package harness

import (
	"path"
	"strings"
	"sync"
	"testing"
)

// At starts `serve` on a copy of the node's folder, such as a restored one, with the same accounts.
func (n *Node) At(t testing.TB, dir string, flags ...string) *Node {
	t.Helper()
	return n.lendUsers(Attach(t, dir, flags...))
}

func (n *Node) lendUsers(to *Node) *Node {
	for _, u := range n.users {
		same := *u
		same.node, to.users = to, append(to.users, &same)
	}
	to.Admin = to.As(n.Admin.Role, "")
	return to
}

// Recover makes a new administrator from the data folder alone, as an operator without an account would.
// Later accounts' names start with this one's, which keeps them apart from those in the folder.
func (n *Node) Recover(username string) *Node {
	n.t.Helper()
	link := Run(n.t, "account", "recover", "--data", n.Dir).Want(n.t, 0).Stdout
	n.Admin, n.prefix = n.accept(path.Base(strings.TrimSpace(link)), username), username+"."
	return n
}

// programs holds what Use has chosen, by the test's name.
var programs sync.Map

// Use has a test run another file of the program, such as one from a release.
func Use(t testing.TB, program string) {
	programs.Store(t.Name(), program)
	t.Cleanup(func() { programs.Delete(t.Name()) })
}
