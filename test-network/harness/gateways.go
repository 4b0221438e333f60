package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
)

var ledgerAddress = regexp.MustCompile(`open to Fabric clients" address=(\S+)`)

// AddFlags gives the server further flags from the next Start on.
func (n *Node) AddFlags(flags ...string) { n.args = append(n.args, flags...) }

// Sibling returns a folder for another gateway of this node, which shares its keys, and the flags by
// which that reaches the ledger. An embedded one must be listening.
func (n *Node) Sibling() (dir string, ledger []string) {
	n.t.Helper()
	dir = filepath.Join(n.t.TempDir(), "data")
	if err := os.Mkdir(dir, 0o700); err != nil {
		n.t.Fatal(err)
	}
	for _, shared := range []string{"keys", "tls"} {
		if err := os.Symlink(filepath.Join(n.Dir, shared), filepath.Join(dir, shared)); err != nil {
			n.t.Fatal(err)
		}
	}
	if n.Ledger != nil {
		return dir, slices.Clone(n.Ledger)
	}
	addresses := ledgerAddress.FindAllStringSubmatch(n.Log(), -1)
	return dir, EmbeddedAt(n.t, filepath.Join(n.Dir, "ledger"), addresses[len(addresses)-1][1])
}

// EmbeddedAt returns the flags by which a gateway reaches, at an address, the embedded ledger of a folder.
func EmbeddedAt(t testing.TB, dir, address string) []string {
	t.Helper()
	return []string{"--fabric", File(t, "ledger.yaml", fmt.Sprintf(`msp_id: city
certificate: %[1]s/gateway/signcerts/cert.pem
key: %[1]s/gateway/keystore/key.pem
peers:
  - address: %[2]s
    tls_ca: %[1]s/authority/tls/signcerts/cert.pem
`, filepath.Join(dir, "keys"), address))}
}

// AddGateway starts another gateway of this node.
func (n *Node) AddGateway(flags ...string) *Node {
	n.t.Helper()
	dir, ledger := n.Sibling()
	return Attach(n.t, dir, append(ledger, flags...)...)
}

// Freeze keeps the server from running, as a machine that hangs would, until thaw is called.
func (n *Node) Freeze() (thaw func()) {
	process := n.process.Process
	_ = process.Signal(syscall.SIGSTOP) // fails only if it has exited
	return func() { _ = process.Signal(syscall.SIGCONT) }
}

// At returns the user as a caller of another of the node's gateways.
func (u *User) At(gateway *Node) *User {
	other := *u
	other.node, other.t = gateway, u.test()
	return &other
}
