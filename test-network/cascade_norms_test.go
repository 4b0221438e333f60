package testnetwork

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// cascadeNorms has the city publish, and sees each thing take effect on a district.
func cascadeNorms(t *testing.T, city, district *harness.Node) {
	t.Helper()
	reviewer, guardian := city.As(access.Reviewer, "").In(t), city.As(access.SecAdmin, "").In(t)
	reviewer.CLI("norm", "tag", "应急", "--synonyms", "防汛")
	reviewer.CLI("norm", "rule", "在岗人数非负", "--items", "在岗人数:integer", "--expression", "在岗人数 >= 0")
	reviewer.CLI("norm", "service", "值班查询", "--address", "https://duty.example/query")
	guardian.CLI("norm", "mask", "值班座机", "--method", "keep:2,2")
	guardian.CLI("policy", "set", "important", "--barred-modes", "queue")

	provider, consumer := district.Agency("区应急局"), district.Agency("区水务局")
	clerk, local := provider.Cataloger.In(t), district.As(access.SecAdmin, "").In(t)
	harness.Eventually(t, "the policy on the district", func() bool {
		modes := clerk.Get("/policy").List("items.4.modes")
		return len(modes) == len(rules.SharingModes)-1 && !strings.Contains(fmt.Sprint(modes), rules.DeliverQueue)
	})
	clerk.Get("/norms?kind=service").Want(t, "items.0.name=值班查询", "items.0.common=true")
	content := gatewaytest.Content("防汛值班表", &ledgerpb.Item{Name: "值班座机", Key: true}, &ledgerpb.Item{Name: "在岗人数", Type: "integer"})
	content.Tags = []string{"防汛"}
	code := district.PublishContent(provider, content)
	clerk.Get("/entries?tag=应急").Want(t, "total=1")
	task := clerk.Call("POST /tasks", harness.Fields{"entry": code, "mode": "replace"}).Text("id")
	clerk.CLI("task", "upload", task, harness.File(t, "rows.csv", "值班座机,在岗人数\n64001234,3\n64005678,-1\n"), "--set-aside")

	applicant := consumer.Cataloger.In(t)
	grant := applicant.Call("POST /grants", harness.Fields{"entry": code, "basis": "防洪法", "scenario": "汛期联络"}).Text("id")
	consumer.Approver.In(t).CLI("grant", "sign", grant)
	provider.Approver.In(t).CLI("grant", "approve", grant)
	if got := applicant.CLI("grant", "download", grant, "--format", "csv", "-o", "-"); !strings.Contains(got, "64****34,3") || strings.Contains(got, "-1") {
		t.Errorf("delivered %q, want the one good row, masked", got)
	}

	local.Refused("policy.looser", "POST /norms", harness.Fields{"kind": "policy", "name": "core"})
	local.CLI("policy", "set", "general-1", "--countersign")
	defer local.CLI("norm", "withdraw", "policy", "general-1")
	applicant.Refused("policy.countersign", "POST /grants/"+grant+"/deliveries", nil)
	district.As(access.Reviewer, "").In(t).CLI("policy", "countersign", grant)
	applicant.CLI("grant", "download", grant, "-o", "-")
	guardian.Get("/policy").Want(t, "items.0.countersign=false")
}
