package rules_test

import (
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestAQuestionNeedsAQuotaAndTheProvidersWordOnHiddenItems(t *testing.T) {
	c, offered := newChain(t), guardedContent()
	offered.SharingModes, offered.Items[0].Key = rules.SharingModes.Values(), true
	c.publish(offered)
	unmasked := []*pb.Mask{{Item: "c", Rule: rules.Unmasked}}
	asking := func(id string, rows uint64, items ...string) *pb.Grant {
		grant := c.application(id, items...)
		grant.Mode, grant.Terms = rules.DeliverCheck, &pb.Terms{DailyRows: rows, Masks: unmasked}
		return grant
	}
	c.refuses(fault.ErrRequired, farClerk, asking("311-1", 0, "a", "c"))
	c.signedGrant(asking("311-1", 10, "a", "c"))
	c.refuses(rules.ErrUntestable, head, c.approval("311-1", nil))
	c.must(head, c.approval("311-1", &pb.Terms{DailyRows: 10, Masks: unmasked}))
	c.signedGrant(asking("311-2", 10, "b", "c"))
	c.refuses(rules.ErrCheckKey, head, c.approval("311-2", &pb.Terms{DailyRows: 10, Masks: unmasked}))
}

func TestWatermarksAreTheProvidersToSet(t *testing.T) {
	c := guarded(t)
	wish := c.application("311-1", "a", "b")
	wish.Terms = &pb.Terms{Unmarked: true}
	c.signedGrant(wish)
	c.must(head, c.approval("311-1", nil))
	if c.grantOf("311-1").Terms.Unmarked {
		t.Fatal("an applicant waived the watermark")
	}
	step := c.grantStep("311-1", rules.Restrict)
	step.Terms = &pb.Terms{HiddenMark: []string{"b"}}
	c.must(head, step)
	c.signedGrant(c.amendment("311-2", rules.Change, "a", "b"))
	approval := c.approval("311-2", nil)
	approval.Amends = "311-1"
	c.must(head, approval)
	if got := c.grantOf("311-1").Terms.HiddenMark; !slices.Equal(got, []string{"b"}) {
		t.Fatalf("after a change the hidden mark is in %v", got)
	}
}
