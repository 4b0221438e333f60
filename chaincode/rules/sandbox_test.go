package rules_test

import (
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestOnlyTheProviderReleasesASandboxResultAndOnlyWhileTheGrantHolds(t *testing.T) {
	c, offered := newChain(t), content("a", "b")
	offered.SharingModes = []string{rules.DeliverFile, rules.DeliverSandbox}
	c.publish(offered)
	application := func(id, mode string) *pb.Grant {
		grant := c.application(id, "a")
		grant.Mode = mode
		return grant
	}
	c.refuses(rules.ErrSandboxNode, farClerk, application("311-1", rules.DeliverSandbox))
	neighbourHead := staff("city", "approver", "310002")
	for _, grant := range []*pb.Grant{application("310-1", rules.DeliverSandbox), application("310-2", rules.DeliverFile)} {
		c.must(neighbour, grant)
		c.must(neighbourHead, c.grantStep(grant.Id, rules.Sign))
		c.must(head, c.grantStep(grant.Id, rules.Approve))
	}
	result := func(id, grant string) *pb.SandboxResult {
		return &pb.SandboxResult{Id: id, Grant: grant, GrantRevision: c.get(pb.GrantKey(grant)).Revision, Statement: digest, State: rules.ResultReleased}
	}
	step := func(id, action string) *pb.StepSandboxResult { return &pb.StepSandboxResult{Id: id, Action: action} }
	c.refuses(rules.ErrNoSandbox, neighbour, result("310-1", "310-2"))
	c.refuses(rules.ErrOtherAgency, clerk, result("310-1", "310-1"))
	c.must(neighbour, result("310-1", "310-1"))
	c.must(neighbour, result("310-2", "310-1"))
	c.refuses(rules.ErrExists, neighbour, result("310-1", "310-1"))
	if got := c.get(pb.ResultKey("310-1")).GetSandboxResult(); got.State != rules.ResultSubmitted || got.Provider != "310001" {
		t.Fatalf("the ledger has %v", got)
	}

	c.refuses(rules.ErrOtherAgency, neighbourHead, step("310-1", rules.ReleaseResult))
	c.refuses(fault.ErrRole, reviewer, step("310-1", rules.ReleaseResult))
	c.refuses(rules.ErrOtherNode, staff("district", "approver", "310001"), step("310-1", rules.ReleaseResult))
	c.refuses(fault.ErrRequired, head, step("310-1", rules.Refuse))
	c.must(head, step("310-1", rules.ReleaseResult))
	c.refuses(rules.ErrState, neighbour, step("310-1", rules.Withdraw))

	c.must(head, c.grantStep("310-1", rules.Suspend))
	c.refuses(rules.ErrNotActive, head, step("310-2", rules.ReleaseResult))
	c.refuses(rules.ErrNotActive, neighbour, result("310-3", "310-1"))
	c.must(neighbour, step("310-2", rules.Withdraw))
}
