package testnetwork

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// cascadeNode is one node of the chain, with an agency that provides and one that consumes.
type cascadeNode struct{ *sharingCity }

// cascadeChain is a city and two districts. Others reach Minhang only through its tap.
type cascadeChain struct {
	City, Xuhui, Minhang cascadeNode
	tap                  *tap
}

// cascadeParts are the scenario's subtests. They run one after another, in the order of their names,
// and leave every node running.
var cascadeParts = map[string]func(t *testing.T, c *cascadeChain){
	"norms": func(t *testing.T, c *cascadeChain) { cascadeNorms(t, c.City.Node, c.Xuhui.Node) },
}

func TestCascade(t *testing.T) {
	t.Parallel()
	t.Run("partner", cascadePartner)
	c := &cascadeChain{tap: listenAsTap(t)}
	nodes := harness.Chain(t, harness.District{Division: "310104"}, harness.District{Division: "310112", Flags: []string{"--node-address", c.tap.address()}})
	c.tap.start(t, nodes[2], nodes[0], nodes[1])
	for i, node := range []*cascadeNode{&c.City, &c.Xuhui, &c.Minhang} {
		n := nodes[i]
		node.sharingCity = &sharingCity{Node: n, Provider: n.Agency("民政局"), Consumer: n.Agency([]string{"医保局", "天平路街道办事处", "莘庄镇人民政府"}[i]), Reviewer: n.As(access.Reviewer, "")}
		node.App = node.Consumer.Cataloger.Call("POST /applications", harness.Fields{"name": "参保核验系统"}).Text("id")
	}
	for _, name := range slices.Sorted(maps.Keys(cascadeParts)) {
		t.Run(name, func(t *testing.T) { cascadeParts[name](t, c) })
	}
	t.Run("nodes", func(t *testing.T) {
		admin := c.City.Admin.In(t)
		shown := admin.CLIJSON("node", "list")
		for _, node := range shown.List("items") {
			if want := map[string]string{"city": "self", "audit": "silent"}[node.Text("id")]; node.Text("state") != want && (want != "" || node.Text("state") != "up" || node.Int("height") == 0) {
				t.Errorf("the city sees %s", node)
			}
		}
		if traffic := admin.CLIJSON("node", "traffic"); traffic.Int("total") == 0 {
			t.Errorf("the flows between the nodes are %s", traffic)
		}
		c.Xuhui.Admin.In(t).Refused("node.founder_only", "PATCH /nodes/district", harness.Fields{"division": "310115"})
		admin.Refused("node.division_taken", "PATCH /nodes/district", harness.Fields{"division": "310112"})
		c.Xuhui.Stop()
		admin.Await("/nodes", "total="+shown.Text("total"), fmt.Sprintf("items.%d.failure.code=node.down", slices.Index(shown.Column("items", "id"), "district")))
		c.Xuhui.Verify().Want(t, 0, "copies of other nodes' data")
	})
}

// agencyIn gives an agency's people to a subtest.
func agencyIn(t *testing.T, a harness.Agency) harness.Agency {
	a.Cataloger, a.Approver = a.Cataloger.In(t), a.Approver.In(t)
	return a
}

// grant gets the node's consumer a grant for another node's entry.
func (n cascadeNode) grant(t *testing.T, e *sharedEntry, application, terms harness.Fields) string {
	t.Helper()
	application["entry"] = e.code
	return harness.GrantAcross(agencyIn(t, n.Consumer), agencyIn(t, e.Provider), application, terms)
}

// download gives a grant's rows as CSV without its header and its watermark, with spaces between the lines.
func (n cascadeNode) download(t *testing.T, grant string) string {
	t.Helper()
	return strings.Join(strings.Fields(harness.Unmarked(t, n.Consumer.Cataloger.In(t).CLI("grant", "download", grant, "-o", "-")))[1:], " ")
}

// sees waits until the node has applied all that another has.
func (n cascadeNode) sees(t *testing.T, from cascadeNode) {
	t.Helper()
	height := func(n cascadeNode) int {
		for _, node := range n.Admin.In(t).Get("/nodes").List("items") {
			if node.Text("state") == "self" {
				return node.Int("height")
			}
		}
		return 0
	}
	wanted := height(from)
	harness.Eventually(t, "the node to catch up", func() bool { return height(n) >= wanted })
}

// holds reports whether the node's lake has anything of a grant's transfers.
func (n cascadeNode) holds(grant string) bool {
	_, err := os.Stat(filepath.Join(n.Dir, "lake", "transfers", grant))
	return err == nil
}

// publishOpen publishes an entry with nothing to mask or hold back.
func (n cascadeNode) publishOpen(t *testing.T) *sharedEntry {
	t.Helper()
	return n.publish(t, func(c *ledgerpb.Content) {
		c.Grade, c.Items = rules.GradeGeneral1, []*ledgerpb.Item{c.Items[0], c.Items[3], c.Items[1]}
	})
}

func wantRows(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got %.300q, want %.300q", got, want)
	}
}
