package embedded

import (
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/catalogchain/catalogchain/network/blocks"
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

func (r running) write(t testing.TB, step string) {
	t.Helper()
	_, err := r.SubmitTransaction(step)
	must(t, err)
}

func (r running) expect(t testing.TB, step, want string) {
	t.Helper()
	got, err := r.EvaluateTransaction(step)
	must(t, err)
	if string(got) != want {
		t.Fatalf("%q gave %q, want %q", step, got, want)
	}
}

func wantError(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want %q", err, words)
	}
}

func TestOneNodePerFolder(t *testing.T) {
	config := testConfig(t.TempDir())
	first := start(t, config)
	if _, err := Open(config); !errors.Is(err, ErrInUse) {
		t.Fatalf("a second node got %v", err)
	}
	must(t, first.Close())
	config.MSPID = "Other"
	_, err := Open(config)
	wantError(t, err, `channel "test" of City, not`)
	start(t, testConfig(config.Dir))
}

func TestKeysOfAnotherChainAreRefused(t *testing.T) {
	ours, theirs := t.TempDir(), t.TempDir()
	must(t, start(t, testConfig(ours)).Close())
	must(t, start(t, testConfig(theirs)).Close())
	must(t, os.RemoveAll(filepath.Join(ours, keysDir)))
	must(t, os.Rename(filepath.Join(theirs, keysDir), filepath.Join(ours, keysDir)))
	_, err := Open(testConfig(ours))
	wantError(t, err, "keys do not fit")
}

func TestWaitingTransactionsShareABlock(t *testing.T) {
	node := start(t, testConfig(t.TempDir()))
	var group errgroup.Group
	for client := range 40 {
		group.Go(func() error {
			_, err := node.SubmitTransaction(fmt.Sprintf("put k%d v", client))
			return err
		})
	}
	must(t, group.Wait())
	node.expect(t, "range k l 99", "40")

	// Whether those met depends on the scheduler; whatever is waiting when a block starts must join it.
	synctest.Test(t, func(t *testing.T) {
		idle := &Node{queue: make(chan *submission)}
		for range 510 {
			go func() { idle.queue <- new(submission) }()
		}
		synctest.Wait()
		if full, rest := idle.gather(<-idle.queue), idle.gather(<-idle.queue); len(full) != 500 || len(rest) != 10 {
			t.Errorf("got blocks of %d and %d", len(full), len(rest))
		}
	})
}

// wayward does what the node must survive or refuse.
type wayward struct{ conformance.Chaincode }

func (w wayward) Invoke(stub shim.ChaincodeStubInterface) *peer.Response {
	var err error
	switch function, _ := stub.GetFunctionAndParameters(); function {
	case "panic":
		panic("out of order")
	case "history":
		_, err = stub.GetHistoryForKey("a")
	case "private":
		_, err = stub.GetPrivateData("collection", "a")
	case "pages":
		_, _, err = stub.GetStateByRangeWithPagination("a", "b", 5, "")
	default:
		return w.Chaincode.Invoke(stub)
	}
	return shim.Error(fmt.Sprint(err))
}

func TestChaincodeCannotStopTheNode(t *testing.T) {
	config := testConfig(t.TempDir())
	config.Chaincode = wayward{}
	node := start(t, config)
	_, err := node.EvaluateTransaction("panic")
	wantError(t, err, "out of order")
	node.write(t, "put a 1")

	idle := <-node.shims.idle
	idle.toShim <- &peer.ChaincodeMessage{Type: peer.ChaincodeMessage_RESPONSE, Txid: "stray"}
	<-idle.running.Done()
	node.shims.idle <- idle
	node.expect(t, "get a", "1")
}

func TestTheRestOfTheProtocolIsRefusedByName(t *testing.T) {
	config := testConfig(t.TempDir())
	config.Chaincode = wayward{}
	node := start(t, config)
	for function, name := range map[string]string{"history": "GET_HISTORY_FOR_KEY", "private": "private data", "pages": "paginated"} {
		_, err := node.EvaluateTransaction(function)
		wantError(t, err, "does not support "+name)
	}
	channel := network(t, node.conn, node.id)
	_, err := channel.GetContract("qscc").EvaluateTransaction("GetBlockByNumber", "test", "0")
	wantError(t, err, "does not support qscc.GetBlockByNumber")
	_, err = channel.GetContract("_lifecycle").EvaluateTransaction("QueryInstalledChaincodes")
	wantError(t, err, "does not support the chaincode _lifecycle")
	_, err = peer.NewEndorserClient(node.conn).ProcessProposal(t.Context(), new(peer.SignedProposal))
	wantError(t, err, "does not support /protos.Endorser/ProcessProposal")
}

func TestAClientCannotChangeTheConfiguration(t *testing.T) {
	node := start(t, testConfig(t.TempDir()))
	genesis, err := node.chain.read(0)
	must(t, err)
	creator, err := node.id.Serialize()
	must(t, err)
	envelope, err := node.state.Head().Config.Successor(genesis, blocks.Signer{Creator: creator, Sign: node.id.Sign})
	must(t, err)
	_, err = gateway.NewGatewayClient(node.conn).Submit(t.Context(), &gateway.SubmitRequest{PreparedTransaction: envelope})
	wantError(t, err, "does not support transactions of type CONFIG")
}

func TestAnAdmittedOrganizationWritesOverTLS(t *testing.T) {
	config := testConfig(t.TempDir())
	node := start(t, config)
	_, err := node.Listen(":0")
	wantError(t, err, "name the hosts")
	address, err := node.Listen("127.0.0.1:0")
	must(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(node.Authority().TLS.Cert)
	conn, err := grpc.NewClient(address.String(), grpc.WithTransportCredentials(credentials.NewClientTLSFromCert(roots, "")))
	must(t, err)
	defer conn.Close()

	district, err := pki.NewAuthority("District")
	must(t, err)
	id, err := district.Issue("gateway", pki.Gateway)
	must(t, err)
	remote := running{Contract: network(t, conn, id).GetContract("steps")}
	_, err = remote.SubmitTransaction("put a 1")
	wantError(t, err, `"District" is not a member`)

	must(t, node.Admit(district.Public()))
	must(t, node.Admit(district.Public()))
	remote.write(t, "put a 1")
	if height := node.state.Head().Height; height != 3 {
		t.Errorf("the height is %d, want one configuration and one write after block 0", height)
	}

	must(t, node.Close())
	must(t, os.RemoveAll(filepath.Join(config.Dir, StateDir)))
	start(t, config).expect(t, "get a", "1")
}
