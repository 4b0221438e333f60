package fabric_test

import (
	"testing"

	"github.com/catalogchain/catalogchain/network/conformance"
	"github.com/catalogchain/catalogchain/network/pki"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestFabricConformance(t *testing.T) {
	for _, consensus := range []string{"raft", "bft"} {
		t.Run(consensus, func(t *testing.T) {
			network := harness.Fabric(t, fabrictest.Options{BFT: consensus == "bft", NoGateways: true})
			if err := network.Serve(t.Context(), "conformance", conformance.Chaincode{}); err != nil {
				t.Fatal(err)
			}
			city := network.Node("city")
			authority, err := city.Authority()
			if err != nil {
				t.Fatal(err)
			}
			client, err := authority.Issue("conformance", pki.Client)
			if err != nil {
				t.Fatal(err)
			}
			conn, err := city.Dial()
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			conformance.Run(t, conformance.Host{Conn: conn, Channel: ledgerpb.Channel, Chaincode: "conformance", Client: client})
		})
	}
}
