package rules_test

import (
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var outsideAuditor, cityAuditor = staff("audit", "auditor", ""), staff("city", "auditor", "")

func TestAFindingEndsOnlyWithItsAuditor(t *testing.T) {
	c := newChain(t)
	finding := func(id, node, agency, summary string) *pb.Finding {
		return &pb.Finding{Id: id, Node: node, Agency: agency, Severity: "low", Summary: summary, State: rules.FindingClosed}
	}
	step := func(id, action string) *pb.StepFinding {
		return &pb.StepFinding{Id: id, Revision: c.get(pb.FindingKey(id)).GetRevision(), Action: action, Remark: "意见"}
	}
	c.refuses(fault.ErrRole, reviewer, finding("310-1", "city", "", "问题"))
	c.refuses(rules.ErrOtherNode, cityAuditor, finding("310-1", "district", "", "问题"))
	c.refuses(fault.ErrNotFound, outsideAuditor, finding("312-1", "city", "311001", "问题"))
	c.refuses(rules.ErrMobile, outsideAuditor, finding("312-1", "city", "", "请联系 13812345678"))
	c.must(outsideAuditor, finding("312-1", "city", "310001", "问题"))

	c.refuses(rules.ErrState, outsideAuditor, step("312-1", rules.CloseFinding))
	c.refuses(rules.ErrOtherNode, cityAuditor, step("312-1", rules.Withdraw))
	c.refuses(rules.ErrOtherAgency, farHead, step("312-1", rules.AnswerFinding))
	c.refuses(rules.ErrOtherNode, staff("district", "reviewer", ""), step("312-1", rules.AnswerFinding))
	c.must(head, step("312-1", rules.AnswerFinding))
	c.refuses(rules.ErrOtherNode, cityAuditor, step("312-1", rules.CloseFinding))
	c.must(outsideAuditor, step("312-1", rules.ReopenFinding))
	if f := c.get(pb.FindingKey("312-1")).GetFinding(); f.State != rules.FindingOpen || f.AskedAt != c.now {
		t.Errorf("sent back, it is %v", f)
	}
	c.must(head, step("312-1", rules.AnswerFinding))
	c.must(outsideAuditor, step("312-1", rules.CloseFinding))
	c.refuses(rules.ErrState, head, step("312-1", rules.AnswerFinding))

	c.must(founder, finding("310-1", "city", "", "损坏"))
	c.refuses(rules.ErrState, cityAuditor, step("310-1", rules.Withdraw))
}

func TestOnlyAnAuditorNamesLossesAndOnlyTheNodesOwn(t *testing.T) {
	c := newChain(t)
	c.must(founder, &pb.Anchor{Id: "310-1", Kind: "activity", Root: digest})
	loss := func(id, node, agency, key string) *pb.Finding {
		return &pb.Finding{Id: id, Node: node, Agency: agency, Severity: "high", Summary: "缺失", Lost: []string{key}}
	}
	anchor := pb.AnchorKey("310-1")
	c.refuses(rules.ErrLost, founder, loss("310-1", "city", "", anchor))
	c.refuses(rules.ErrLost, cityAuditor, loss("310-1", "city", "310001", anchor))
	c.refuses(rules.ErrLost, cityAuditor, loss("310-1", "city", "", pb.AnchorKey("310-2")))
	c.refuses(rules.ErrLost, cityAuditor, loss("310-1", "city", "", pb.NodeKey("city")))
	c.refuses(rules.ErrLost, outsideAuditor, loss("312-1", "district", "", anchor))
	c.must(cityAuditor, loss("310-1", "city", "", anchor))
}

func TestAnInquiryIsAnsweredOnceByTheNodeAsked(t *testing.T) {
	c := newChain(t)
	inquiry := func(id string, logs ...string) *pb.Inquiry {
		return &pb.Inquiry{Id: id, Node: "city", Purpose: "审计", Logs: logs, Ticket: digest, Until: 2 * c.now}
	}
	c.refuses(rules.ErrOtherNode, staff("district", "auditor", ""), inquiry("311-1", "calls"))
	c.refuses(rules.ErrInquiryEmpty, outsideAuditor, inquiry("312-1"))
	c.must(outsideAuditor, inquiry("312-1", "calls"))
	if until := c.get(pb.InquiryKey("312-1")).GetInquiry().Until; until != c.now {
		t.Errorf("it reaches to %d, and was made at %d", until, c.now)
	}
	c.refuses(rules.ErrOtherNode, staff("audit", "worker", ""), &pb.AnswerInquiry{Id: "312-1"})
	c.must(founder, &pb.AnswerInquiry{Id: "312-1"})
	c.refuses(rules.ErrStale, founder, &pb.AnswerInquiry{Id: "312-1"})

	c.must(staff("audit", "worker", ""), &pb.Anchor{Id: "312-1", Kind: "activity", Root: digest})
	c.refuses(rules.ErrAuditNode, staff("audit", "worker", ""), &pb.Anchor{Id: "312-2", Kind: "calls", Root: digest, Uses: []*pb.GrantUse{{Grant: "310-1"}}})
}
