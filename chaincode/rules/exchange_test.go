package rules_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const day = 24 * 60 * 60 * 1000

func (c *chain) batch(task string, number uint64) *pb.Batch {
	return &pb.Batch{
		Entry: code, Task: task, Number: number, Previous: c.get(pb.TaskKey(task)).GetTask().GetLastBatch(), Version: c.entry().Live.Number,
		LakeId: "x", Received: 3, Accepted: 3, Manifest: digest, RowRoot: digest, Encrypted: true,
	}
}

func (c *chain) application(id string, items ...string) *pb.Grant {
	return &pb.Grant{Id: id, Entry: code, Items: items, Mode: rules.DeliverFile, ExpiresAt: c.now + 30*day, Application: digest}
}

func (c *chain) grantStep(id, action string) *pb.StepGrant {
	return &pb.StepGrant{Id: id, Revision: c.get(pb.GrantKey(id)).GetRevision(), Action: action, Reason: digest}
}

func (c *chain) delivery(id, grant string) *pb.Delivery {
	return &pb.Delivery{
		Id: id, Grant: grant, GrantRevision: c.get(pb.GrantKey(grant)).GetRevision(), FirstBatch: 1, LastBatch: 1, RowRoot: digest, File: digest, Format: "csv",
	}
}

// shared returns a chain on which the district's agency holds the grant 311-1 on collected data.
func shared(t *testing.T) *chain {
	c := newChain(t)
	c.publish(content("a", "b"))
	c.must(clerk, &pb.Task{Id: "310-1", Entry: code, Source: rules.SourceUpload, Mode: rules.ModeReplace})
	c.must(clerk, c.batch("310-1", 1))
	c.must(farClerk, c.application("311-1", "a", "b"))
	c.refuses(rules.ErrState, head, c.grantStep("311-1", rules.Approve))
	c.must(farHead, c.grantStep("311-1", rules.Sign))
	c.refuses(rules.ErrNotActive, founder, c.delivery("310-1", "311-1"))
	c.refuses(rules.ErrOtherAgency, farHead, c.grantStep("311-1", rules.Approve))
	c.must(head, c.grantStep("311-1", rules.Approve))
	c.must(founder, c.delivery("310-1", "311-1"))
	return c
}

func TestNothingIsDeliveredOnceAGrantNoLongerHolds(t *testing.T) {
	for name, test := range map[string]struct {
		end  func(*chain)
		want *fault.Definition
	}{
		"expired":   {func(c *chain) { c.now += 31 * day }, rules.ErrNotActive},
		"revoked":   {func(c *chain) { c.must(head, c.grantStep("311-1", rules.Revoke)) }, rules.ErrNotActive},
		"withdrawn": {func(c *chain) { c.must(farClerk, c.grantStep("311-1", rules.Withdraw)) }, rules.ErrNotActive},
		"offline":   {func(c *chain) { c.review(rules.RequestOffline, rules.TakeOffline) }, rules.ErrNotLive},
		"item no longer shared": {func(c *chain) {
			narrowed := content("a", "b")
			narrowed.Items[1].Sharing = rules.ShareNever
			c.publish(narrowed)
		}, rules.ErrNotShared},
		"consumer disabled": {func(c *chain) {
			c.must(staff("district", "sysadmin", ""), &pb.SaveAgency{Revision: 1, Agency: &pb.Agency{Id: "311001", Name: "丙局", Disabled: true}})
		}, rules.ErrDisabled},
	} {
		t.Run(name, func(t *testing.T) {
			c := shared(t)
			test.end(c)
			c.refuses(test.want, founder, c.delivery("310-2", "311-1"))
		})
	}
}

// A node's gateway can claim any actor, so only the sending node may decide what it can touch.
func TestAnotherNodeChangesNothingWhoeverItClaimsToBe(t *testing.T) {
	c := shared(t)
	c.must(clerk, c.save(content("a", "b")))
	for _, node := range []string{"district", "audit", "stranger"} {
		for _, actor := range []*pb.Actor{clerk.Actor, head.Actor, reviewer.Actor, founder.Actor, {Account: "x", Role: "sysadmin"}} {
			for _, body := range []proto.Message{
				c.save(content("z")), c.step(rules.Submit), c.step(rules.Discard), c.batch("310-1", 2), c.delivery("311-9", "311-1"),
				c.grantStep("311-1", rules.Revoke), c.application("311-2", "a"), &pb.CloseTask{Id: "310-1"},
				&pb.SaveEntry{Code: "310001003/000002", Agency: "310001", Level: rules.LevelData, Content: content("a")},
				&pb.Task{Id: "311-1", Entry: code, Source: rules.SourceUpload, Mode: rules.ModeReplace},
				&pb.HandOver{Code: code, Agency: "311001"}, &pb.Reassign{Key: pb.TaskKey("310-1")},
				&pb.SaveAgency{Revision: 1, Agency: &pb.Agency{Id: "310001", Name: "改名"}},
				&pb.SaveAgency{Agency: &pb.Agency{Id: "310009", Name: "冒名"}},
				&pb.SaveCategory{Revision: 1, Category: &pb.Category{Name: "法人", Retired: true}},
				&pb.Node{Id: "stranger", Name: "x", Kind: rules.NodeCity, Prefix: "999"},
			} {
				if err := c.try(person{node, actor}, body); err == nil {
					t.Fatalf("%s, as %s, got away with %v", node, actor.Role, body)
				}
			}
		}
	}
	c.must(staff("audit", "auditor", ""), &pb.Verification{Code: code, Version: 1})
	c.refuses(rules.ErrOtherNode, staff("district", "auditor", ""), &pb.Verification{Code: code, Version: 1})
	c.refuses(rules.ErrPrefix, founder, &pb.Node{Id: "late", Name: "x", Kind: rules.NodeDistrict, Prefix: "3100"})
}

func TestBatchesFormOneLineAndKeepSensitiveDataEncrypted(t *testing.T) {
	c := shared(t)
	c.refuses(rules.ErrBatchOrder, clerk, c.batch("310-1", 1))
	c.refuses(rules.ErrBatchOrder, clerk, c.batch("310-1", 3))
	c.refuses(rules.ErrOtherAgency, neighbour, c.batch("310-1", 2))
	plain, short := c.batch("310-1", 2), c.batch("310-1", 2)
	plain.Encrypted, short.Accepted = false, 2
	c.refuses(rules.ErrBatchPlain, clerk, plain) // its items are ungraded
	c.refuses(rules.ErrBatchCounts, clerk, short)
	c.must(clerk, c.batch("310-1", 2))
	if resource := c.get(pb.ResourceKey(code)).GetResource(); resource.BaseBatch != 2 || resource.LastBatch != 2 {
		t.Fatalf("after a replacement the resource is %v", resource)
	}
}
