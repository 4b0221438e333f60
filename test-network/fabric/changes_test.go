package fabric_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// One network goes through every change in turn, while its gateway writes.
func TestFabricChanges(t *testing.T) {
	network := harness.Fabric(t, fabrictest.Options{NoGateways: true})
	o, east := operator{t, network.Machine}, newOperator(t)
	city, cityPeer := harness.Serve(t, "--fabric", network.Node("city").Profile()), dialOwnPeer(t, network.Node("city"))
	load := startLoad(t, city)

	t.Log("every founding orderer is replaced")
	for _, node := range network.Nodes {
		o.change("add-orderer --node " + node.ID)
		o.change(fmt.Sprint("remove-orderer 127.0.0.1:", node.Orderers[0].Port))
		load.goesOn()
	}
	if orderers := o.running(fabric.OrdererPart); !slices.Equal(orderers, []string{"audit/orderer2", "city/orderer2", "district/orderer2"}) {
		t.Fatalf("the orderers are %v", orderers)
	}

	t.Log("a district joins, although block 0 names none of the orderers")
	o.admit(east, "east", "--prefix 320")
	east.do("join invitation.json --yes --no-gateways")
	eastPeer := dialOwnPeer(t, east.network().Node("east"))

	t.Log("the chaincode is upgraded")
	o.refused("upgrade ../2", "cannot name a version")
	o.do("upgrade 2 --node city", "switches when more endorsers have: audit, district")
	o.status().Want(t, "chaincode_version=1")
	load.goesOn()
	old := partOf(o.network(), "district", fabric.ChaincodePart)
	o.do("upgrade 2", "The channel runs version 2")
	if running := o.running(fabric.ChaincodePart); old.Running() || strings.Count(fmt.Sprint(running), "catalogchain-2") != len(running) {
		t.Errorf("the chaincodes are %v", running)
	}
	load.goesOn()
	harness.Eventually(t, "the district to be warned", func() bool { return strings.Contains(east.do("status"), "run `network upgrade 2`") })
	east.do("upgrade 2", "The channel runs version 2")

	t.Log("the endorsers change")
	o.do("propose remove-node east --out overtaken.json")
	o.change("endorsers city east audit")
	o.refused("sign overtaken.json --yes", "propose it again")
	verdicts := func(valid, invalid string) {
		t.Helper()
		if v, i := cityPeer.verdict("city", valid), cityPeer.verdict("city", invalid); v != peer.TxValidationCode_VALID ||
			i != peer.TxValidationCode_ENDORSEMENT_POLICY_FAILURE {
			t.Errorf("endorsed with %s a transaction is %s, and with %s %s", valid, v, invalid, i)
		}
	}
	verdicts("east", "district")
	o.refused("propose remove-node east", "change the endorsers first")
	o.do("propose endorsers city district audit")
	o.refused("sign change.json --yes --node district", "only the endorsers sign")
	o.do("sign change.json --yes --node city")
	o.send("change.json", east)
	east.do("sign change.json --yes")
	east.do("submit change.json")
	verdicts("district", "east")
	load.check(append(allPeers(t, network.Network), eastPeer)...)

	t.Log("the district is removed")
	o.change("remove-node east")
	records, err := cityPeer.Read(cityPeer.patience(), ledgerpb.NodeKey("east"))
	if err != nil || !records[0].GetNode().GetRetired() {
		t.Errorf("its record is %v (%v)", records, err)
	}
	before := eastPeer.height()
	city.Publish(city.Agency("市民政局"), "养老机构名录")
	east.refused("up --no-gateways --timeout 3s", "gave up")
	east.refused("status --check --no-gateways", "may have been removed")
	if after := eastPeer.height(); after > before+1 {
		t.Errorf("it went on from %d to %d blocks", before, after)
	}

	t.Log("it is admitted again with new keys")
	again := newOperator(t)
	o.admit(again, "east", "--prefix 320")
	again.do("join invitation.json --yes --no-gateways", "the peer of east does not run version 2")
	o.do("upgrade 3")
	harness.Eventually(t, "the district to see the new version", func() bool { return again.status().Text("chaincode_version") == "3" })
	again.do("upgrade 3")
	again.do("status --check --no-gateways")

	t.Log("a peer that has lost its ledger rebuilds it")
	o.kill(network.Node("district").Peer())
	if err := os.RemoveAll(filepath.Join(network.Node("district").Dir, "peer", "data")); err != nil {
		t.Fatal(err)
	}
	o.do("join invitation.json --yes --no-gateways --node district")
	o.do("status --check --no-gateways")
	verdicts("district", "east")
}
