package fabric_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/network/pki"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// stockClient calls ApplyJSON or ReadJSON, and returns the answer or, with an error, the complaint.
type stockClient func(function, argument string) (string, error)

func output(cmd *exec.Cmd) (string, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return complaint.String(), err
	}
	return string(out), nil
}

// useContract registers a node in JSON, reads it back, and is refused a second one with its prefix.
func useContract(t *testing.T, call stockClient, id, prefix string) {
	t.Helper()
	register := func(id string) (string, error) {
		return call("ApplyJSON", fmt.Sprintf(`{"commands": [{"key": "register-%s", "actor": {"account": "operator", "role": "sysadmin"},
			"register_node": {"id": %[1]q, "name": "东区", "kind": "district", "prefix": %q}}]}`, id, prefix))
	}
	for range 2 {
		if out, err := register(id); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	out, err := call("ReadJSON", ledgerpb.NodeKey(id))
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	harness.Parse(t, out).Want(t, "0.node.name=东区", "0.node.prefix="+prefix, "0.revision=1", "0.stamp.node=city")
	if out, err := register("other"); err == nil || !strings.Contains(out, "node.prefix") {
		t.Errorf("a taken prefix gives %v: %s", err, out)
	}
}

func nodeClient(t *testing.T, address, tlsCA, identity string) stockClient {
	t.Helper()
	node := need.Program(t, "node")
	if _, err := os.Stat("../node-client/node_modules"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip("needs @hyperledger/fabric-gateway: run npm ci in test-network/node-client")
	}
	return func(function, argument string) (string, error) {
		return output(exec.CommandContext(t.Context(), node, "../node-client/client.js", address, tlsCA, "city",
			filepath.Join(identity, pki.CertFile), filepath.Join(identity, pki.KeyFile), function, argument))
	}
}

func peerClient(t *testing.T, city, district *fabric.Node) stockClient {
	t.Helper()
	root := func(id string) string { return filepath.Join(city.Dir, "members", id+".pem") }
	return func(function, argument string) (string, error) {
		input, err := json.Marshal(map[string][]string{"Args": {function, argument}})
		if err != nil {
			return "", err
		}
		args := []string{"chaincode", "query"}
		if function == "ApplyJSON" {
			args = []string{
				"chaincode", "invoke", "--waitForEvent",
				"-o", fmt.Sprint("127.0.0.1:", city.Orderers[0].Port), "--tls", "--cafile", root("city"),
				"--peerAddresses", fmt.Sprint("127.0.0.1:", city.PeerPort), "--tlsRootCertFiles", root("city"),
				"--peerAddresses", fmt.Sprint("127.0.0.1:", district.PeerPort), "--tlsRootCertFiles", root("district"),
			}
		}
		args = append(args, "-C", ledgerpb.Channel, "-n", ledgerpb.Chaincode, "-c", string(input))
		cmd := exec.CommandContext(t.Context(), filepath.Join(need.Fabric(t), "peer"), args...)
		cmd.Env = []string{"FABRIC_CFG_PATH=" + filepath.Join(city.Dir, "peer"), "CORE_PEER_MSPCONFIGPATH=" + filepath.Join(city.Dir, "gateway", "msp")}
		return output(cmd)
	}
}

func TestStockClientsOnFabric(t *testing.T) {
	network := harness.Fabric(t, fabrictest.Options{NoGateways: true})
	city := network.Node("city")
	t.Run("peer", func(t *testing.T) { useContract(t, peerClient(t, city, network.Node("district")), "east", "320") })
	t.Run("node", func(t *testing.T) {
		identity := filepath.Join(city.Dir, "gateway", "msp")
		useContract(t, nodeClient(t, fmt.Sprint("127.0.0.1:", city.PeerPort), filepath.Join(identity, pki.TLSRootFile), identity), "west", "330")
	})
}

func TestStockClientsOnTheEmbeddedNode(t *testing.T) {
	t.Setenv("CATALOGCHAIN_HOST", "embedded")
	node := harness.Serve(t, "--ledger-listen", "127.0.0.1:0")
	address := regexp.MustCompile(`Fabric clients" address=(\S+)`).FindStringSubmatch(node.Log())
	if address == nil {
		t.Fatal("the server does not say where the ledger listens")
	}
	keys := filepath.Join(node.Dir, "ledger", "keys")
	useContract(t, nodeClient(t, address[1], filepath.Join(keys, "authority", "tls", pki.CertFile), filepath.Join(keys, "gateway")), "east", "320")
}
