package embedded

import (
	"log/slog"
	"testing"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"google.golang.org/grpc"

	"github.com/catalogchain/catalogchain/network/conformance"
	"github.com/catalogchain/catalogchain/network/pki"
)

func testConfig(dir string) Config {
	return Config{
		Dir: dir, Channel: "test", MSPID: "City", ChaincodeName: "steps", Chaincode: conformance.Chaincode{},
		Log: slog.New(slog.DiscardHandler),
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// running is a node with a client.
type running struct {
	*Node
	*client.Contract
	conn *grpc.ClientConn
	id   *pki.Identity
}

func start(t testing.TB, config Config) running {
	t.Helper()
	node, err := Open(config)
	must(t, err)
	t.Cleanup(func() { must(t, node.Close()) })
	conn, err := node.Dial()
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	id, err := node.Authority().Issue("tester", pki.Client)
	must(t, err)
	return running{node, network(t, conn, id).GetContract("steps"), conn, id}
}

func network(t testing.TB, conn *grpc.ClientConn, id *pki.Identity) *client.Network {
	t.Helper()
	gateway, err := client.Connect(id, client.WithSign(id.SignDigest), client.WithClientConnection(conn))
	must(t, err)
	return gateway.GetNetwork("test")
}

func TestConformance(t *testing.T) {
	node := start(t, testConfig(t.TempDir()))
	conformance.Run(t, conformance.Host{Conn: node.conn, Channel: "test", Chaincode: "steps", Client: node.id})
}
