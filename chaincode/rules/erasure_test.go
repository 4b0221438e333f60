package rules_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestRowsGoOnlyUnderAnErasureThatASecondPersonApproved(t *testing.T) {
	c := shared(t)
	before := c.get(pb.BatchKey(code, 1)).GetBatch()
	rewrite := func(erasure string, positions ...uint64) *pb.RewriteBatches {
		return &pb.RewriteBatches{Entry: code, Erasure: erasure, Batches: []*pb.RewrittenBatch{{
			Number: 1, Supersedes: before.Manifest, Manifest: "sm3:" + strings.Repeat("7", 64), Encrypted: true, Positions: positions,
		}}}
	}
	step := func(action string) *pb.StepErasure { return &pb.StepErasure{Id: "310-1", Action: action} }
	request := &pb.Erasure{Id: "310-1", Entry: code, Ground: "request", Reason: digest, Subjects: digest, State: rules.ErasureApproved}

	c.refuses(rules.ErrOtherAgency, neighbour, request)
	c.refuses(rules.ErrOtherNode, farClerk, request)
	c.must(head, request)
	c.refuses(rules.ErrErasureState, founder, rewrite("310-1", 2)) // whatever state the request claimed
	c.refuses(rules.ErrRewrite, founder, rewrite("", 2))
	c.refuses(rules.ErrOwnWork, head, step(rules.ErasureApprove))
	c.refuses(fault.ErrRole, clerk, step(rules.ErasureApprove))
	c.refuses(fault.ErrRole, founder, step(rules.ErasureApprove))
	c.must(reviewer, step(rules.ErasureApprove))
	c.refuses(rules.ErrErasureState, head, step(rules.ErasureWithdraw))

	plain := rewrite("310-1", 2)
	plain.Batches[0].Encrypted = false
	for _, wrong := range []*pb.RewriteBatches{plain, rewrite("310-1"), rewrite("310-1", 0), rewrite("310-1", 2, 2), rewrite("310-1", before.Received+1)} {
		c.refuses(rules.ErrRewrite, founder, wrong)
	}
	c.refuses(fault.ErrRole, head, rewrite("310-1", 2))
	c.must(founder, rewrite("310-1", 2))
	c.refuses(rules.ErrRewrite, founder, rewrite("310-1", 3)) // it supersedes a manifest that is out of force
	c.refuses(rules.ErrRewrite, founder, &pb.DiscardBatches{Entry: code, Numbers: []uint64{1}})

	district := staff("district", "worker", "")
	c.refuses(rules.ErrErasureState, district, step(rules.ErasureClear))
	c.refuses(rules.ErrOtherNode, district, step(rules.ErasureFinish))
	c.must(founder, step(rules.ErasureFinish))
	c.must(district, step(rules.ErasureClear))
	c.refuses(rules.ErrErasureState, district, step(rules.ErasureClear))

	after, e := c.get(pb.BatchKey(code, 1)).GetBatch(), c.get(pb.ErasureKey("310-1")).GetErasure()
	if resource := c.get(pb.ResourceKey(code)).GetResource(); after.Erased != 1 || e.Rows != 1 || resource.Erasures != 1 || !rules.Revises(after, before) {
		t.Fatalf("got %v, %v and %v", after, e, resource)
	}
	forged := proto.CloneOf(after)
	if forged.RowRoot = after.Manifest; rules.Revises(forged, before) {
		t.Error("a revision may change the row root")
	}
}
