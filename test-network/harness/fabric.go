package harness

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// With CATALOGCHAIN_HOST=fabric each server is the city's gateway on a new network.
func init() {
	hosts["fabric"] = func(t testing.TB) []string {
		return []string{"--fabric", Fabric(t, fabrictest.Options{NoGateways: true}).Node("city").Profile()}
	}
}

// Fabric starts a local Fabric network that lasts as long as the test. It fills in the options'
// Program and Dir, and skips the test where Fabric is absent.
func Fabric(t testing.TB, options fabrictest.Options) *fabrictest.Network {
	t.Helper()
	need.Fabric(t)
	options.Program, options.Dir = Program(t), t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	network, err := fabrictest.Start(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := network.Close(); err != nil {
			t.Error(err)
		}
	})
	return network
}

// Gateway drives the server that `network up` started for a node, and makes its first
// administrator. The network, not the harness, stops and starts it.
func Gateway(t testing.TB, network *fabric.Network, id string) *Node {
	t.Helper()
	return gatewayOf(t, network, id).SetUp()
}

// Moved is Gateway for the server that has taken over this one's folder, and its accounts with it.
func (n *Node) Moved(network *fabric.Network, id string) *Node {
	n.t.Helper()
	return n.lendUsers(gatewayOf(n.t, network, id))
}

func gatewayOf(t testing.TB, network *fabric.Network, id string) *Node {
	t.Helper()
	node := network.Node(id)
	n := &Node{Dir: node.GatewayData(), Ledger: []string{"--fabric", node.Profile()}, t: t, log: node.Gateway(nil).Log(), level3: true}
	t.Cleanup(func() {
		if log := n.Log(); t.Failed() {
			t.Logf("the end of the log of %s's gateway:\n%s", id, log[max(0, len(log)-4000):])
		}
	})
	ready := readyLine.FindStringSubmatch(n.Log())
	if ready == nil {
		t.Fatalf("the gateway of %s is not ready", id)
	}
	var err error
	n.URL, n.CA = ready[1], filepath.Join(n.Dir, "tls", "ca.pem")
	if n.api, err = client.New(client.Config{URL: n.URL, CAFile: n.CA, Language: "en"}); err != nil {
		t.Fatal(err)
	}
	return n
}
