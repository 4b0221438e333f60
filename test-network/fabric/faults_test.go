package fabric_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func allPeers(t *testing.T, network *fabric.Network) []ownPeer {
	t.Helper()
	var peers []ownPeer
	for _, node := range network.Nodes {
		peers = append(peers, dialOwnPeer(t, node))
	}
	return peers
}

func TestFabricUpDownAndResume(t *testing.T) {
	o := newOperator(t)
	o.refused("status", "holds no node")
	o.refused("up --consensus pbft", "raft or bft")
	o.do("up", "/link/", "2 of the endorsers audit, city, district and 2 of 3 Raft orderers")
	for _, part := range o.status().Want(t, "warnings=[]").List("parts") {
		kind := fabric.Kind(part.Text("kind"))
		if !strings.HasPrefix(part.Text("address"), "127.0.0.1:") || (part.Text("expires") == "") != (kind == fabric.ChaincodePart) ||
			(part.Int("height") > 0) != (kind == fabric.PeerPart || kind == fabric.OrdererPart) {
			t.Errorf("status shows %s", part)
		}
	}
	city, district := harness.Gateway(t, o.network(), "city"), harness.Gateway(t, o.network(), "district")
	agency := city.Agency("市民政局")
	code := city.Publish(agency, "养老机构名录")

	// What crashes comes back with no command. What is stopped stays down meanwhile.
	o.do("down --node audit")
	for _, kind := range []fabric.Kind{fabric.PeerPart, fabric.OrdererPart, fabric.GatewayPart} {
		o.crash(partOf(o.network(), "city", kind))
	}
	harness.Eventually(t, "the city to write again", func() bool {
		_, err := agency.Cataloger.Try("POST /entries", harness.Fields{"content": harness.PlainEntry("重启之后的目录")})
		return err == nil
	})
	if peers := o.running(fabric.PeerPart); !slices.Equal(peers, []string{"city/peer", "district/peer"}) {
		t.Errorf("the running peers are %v", peers)
	}

	o.do("down")
	for _, part := range o.network().Parts() {
		if part.Running() {
			t.Errorf("%s is still running", part)
		}
	}
	o.refused("status --check", "is not running")
	o.refused("status --check", "nothing would restart")
	o.refused("up --consensus bft", "cannot change")
	o.do("up")
	district.As(access.Reviewer, "").Get(harness.EntryPath(code)).Want(t, "name=养老机构名录", "state=published", "node=city")
	city.Publish(agency, "社区食堂名录")
}

func TestFabricLosesNoAcknowledgedWrite(t *testing.T) {
	network := harness.Fabric(t, fabrictest.Options{NoGateways: true})
	o := operator{t, network.Machine}
	load := startLoad(t, harness.Serve(t, "--fabric", network.Node("city").Profile()))
	// First the peer that the gateway follows, then another endorser, the chaincode, and the leader.
	for _, victim := range []func() fabric.Part{
		network.Node("city").Peer,
		network.Node("district").Peer,
		func() fabric.Part { return partOf(network.Network, "city", fabric.ChaincodePart) },
		o.leader,
	} {
		part := victim()
		t.Log("killing", part)
		o.kill(part)
		load.goesOn()
		o.do("up --no-gateways")
		load.goesOn()
	}
	load.check(allPeers(t, network.Network)...)
}

func partOf(network *fabric.Network, node string, kind fabric.Kind) fabric.Part {
	parts := network.Parts()
	return parts[slices.IndexFunc(parts, func(p fabric.Part) bool { return p.Node == node && p.Kind == kind })]
}

// With no other peer to turn to, the follower has to come back to the one that closed its stream.
func TestFabricPeerRestartsUnderTheFollower(t *testing.T) {
	network := harness.Fabric(t, fabrictest.Options{NoGateways: true})
	o, city := operator{t, network.Machine}, network.Node("city")
	profile := "catalogchain-network/city/one-peer.yaml"
	o.write(profile, strings.Join(strings.Split(o.read("catalogchain-network/city/fabric.yaml"), "  - address")[:2], "  - address"))
	load := startLoad(t, harness.Serve(t, "--fabric", o.Dir+"/"+profile))
	for _, end := range []func(fabric.Part){o.kill, func(p fabric.Part) { _ = p.Stop(t.Context()) }} {
		end(city.Peer())
		o.do("up --no-gateways")
		load.goesOn()
	}
	load.check(dialOwnPeer(t, city))
}

func TestFabricBFTOutlivesItsLeader(t *testing.T) {
	network := harness.Fabric(t, fabrictest.Options{NoGateways: true, BFT: true})
	o := operator{t, network.Machine}
	if orderers := o.running(fabric.OrdererPart); len(orderers) != 4 {
		t.Fatalf("the orderers are %v", orderers)
	}
	load := startLoad(t, harness.Serve(t, "--fabric", network.Node("city").Profile()))
	o.kill(o.leader())
	load.check(allPeers(t, network.Network)...)
}

// gRPC refuses a message over 4 MB unless it is told otherwise.
func TestFabricLargeBlockAndHistory(t *testing.T) {
	const large, versions = 5 << 20, 10
	network := harness.Fabric(t, fabrictest.Options{NoGateways: true})
	node, peer := harness.Serve(t, "--fabric", network.Node("city").Profile()), dialOwnPeer(t, network.Node("city"))
	agency := node.Agency("市统计局")
	var items []*ledgerpb.Item
	for i := range 200 {
		items = append(items, &ledgerpb.Item{Name: fmt.Sprint("指标", i), Description: strings.Repeat("说", rules.MaxDescription)})
	}
	codeOf := func(serial int) string {
		return fmt.Sprintf("%s%06d", rules.EntryCodePrefix(agency.ID, rules.LevelData), serial)
	}
	save := func(serial, revision int) *ledgerpb.Command {
		return by(access.Cataloger, agency.ID, &ledgerpb.Command{Body: &ledgerpb.Command_SaveEntry{SaveEntry: &ledgerpb.SaveEntry{
			Code: codeOf(serial), Revision: uint64(revision), Agency: agency.ID, Level: rules.LevelData,
			Content: gatewaytest.Content(fmt.Sprint("统计年鉴", revision), items...),
		}}})
	}
	peer.commit(save(1, 0), save(2, 0), save(3, 0), save(4, 0), save(5, 0), save(6, 0), save(7, 0), save(8, 0), save(9, 0))
	code := codeOf(1)
	keys := []string{ledgerpb.VersionKey(code, 1)}
	for revision := 1; revision < versions; revision++ {
		peer.commit(save(1, revision))
		keys = append(keys, ledgerpb.VersionKey(code, uint32(revision+1)))
	}

	largest := 0
	for block := range peer.chain(peer.height()) {
		largest = max(largest, proto.Size(block))
	}
	history, err := peer.Values(peer.patience(), keys...)
	if size := len(slices.Concat(history...)); err != nil || size < large || largest < large {
		t.Fatalf("the history has %d bytes and the largest block %d: %v", size, largest, err)
	}
	harness.Eventually(t, "the gateway to follow", func() bool {
		entry, _ := agency.Cataloger.Try("GET "+harness.EntryPath(code), nil)
		return entry.Int("version") == versions
	})
	agency.Cataloger.Get(harness.EntryPath(code)+"/versions").Want(t, fmt.Sprint("total=", versions))
}
