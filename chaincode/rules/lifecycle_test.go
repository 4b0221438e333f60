package rules_test

import (
	"bytes"
	"crypto/sha256"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Whatever anyone sends, a version goes live only through three different people of the owner's
// node, in order, with no edit in between.
func TestNoSequenceOfCommandsSkipsReview(t *testing.T) {
	// One account also appears in each role, as when an administrator changes it.
	people := []person{clerk, clerk, clerk, head, head, reviewer, reviewer, neighbour, farClerk, staff("district", "reviewer", ""),
		{"district", clerk.Actor}, {"city", &pb.Actor{Account: clerk.Account, Role: "approver", Agency: "310001"}},
		{"city", &pb.Actor{Account: head.Account, Role: "reviewer"}}}
	actions := append([]string{rules.Edit, rules.Submit, rules.Sign, rules.Sign, rules.Publish, rules.Publish}, rules.Steps.Values()...)
	published := 0
	for seed := range uint64(25) {
		r, c := rand.New(rand.NewPCG(seed, 1)), newChain(t)
		c.must(clerk, c.save(content("a")))
		var trail []*pb.Stamp
		for range 1500 {
			before, who, action := c.entry(), people[r.IntN(len(people))], actions[r.IntN(len(actions))]
			var body proto.Message = c.step(action)
			if action == rules.Edit {
				body = c.save(content("a", string(rune('b'+r.IntN(3)))))
			}
			err := c.try(who, body)
			if offered := who.node == "city" && rules.CanStep(before, who.Actor, action); offered != (err == nil) {
				t.Fatalf("seed %d: %s on %v was offered: %t, and gave %v", seed, action, before, offered, err)
			}
			if err != nil {
				continue
			}
			trail = append(trail, c.get(pb.EntryKey(code)).Stamp)
			if after := c.entry(); !proto.Equal(before.Live, after.Live) || before.Offline != after.Offline {
				checkReviewed(t, trail)
				published++
			}
		}
		checkLinks(t, c)
	}
	if published < 25 {
		t.Fatalf("only %d publications were reached", published)
	}
}

func checkReviewed(t *testing.T, trail []*pb.Stamp) {
	t.Helper()
	var roles, accounts []string
	for _, stamp := range trail[len(trail)-3:] {
		roles, accounts = append(roles, stamp.Node+" "+stamp.Actor.Role), append(accounts, stamp.Actor.Account)
	}
	slices.Sort(accounts)
	if !slices.Equal(roles, []string{"city cataloger", "city approver", "city reviewer"}) || len(slices.Compact(accounts)) != 3 {
		t.Fatalf("the public catalog changed after %v", trail[len(trail)-3:])
	}
}

// checkLinks follows every write: revisions count up and each names the hash of the one before.
func checkLinks(t *testing.T, c *chain) {
	t.Helper()
	last, revisions := map[string][]byte{}, map[string]uint64{}
	for _, write := range c.log {
		record, err := pb.Decode(write.Value)
		if revisions[write.Key]++; err != nil || record.Revision != revisions[write.Key] || !bytes.Equal(record.Previous, last[write.Key]) {
			t.Fatalf("%s does not follow its last revision: %v, %v", write.Key, record, err)
		}
		if v := record.GetVersion(); v != nil && (record.Revision != 1 || !bytes.Equal(v.Previous, last[pb.VersionKey(v.Code, v.Number-1)])) {
			t.Fatalf("%s does not follow the version before", write.Key)
		}
		sum := sha256.Sum256(write.Value)
		last[write.Key] = sum[:]
	}
}

func TestAStructureInUseChangesOnlyOffline(t *testing.T) {
	c := newChain(t)
	c.publish(content("a"))
	c.publish(content("a", "b")) // nothing is collected yet
	c.must(clerk, &pb.Task{Id: "310-1", Entry: code, Source: rules.SourceUpload, Mode: rules.ModeMerge})
	reworded := content("a", "b")
	reworded.Items[1].Description = "说明"
	c.publish(reworded)

	c.must(clerk, c.save(content("a", "c")))
	c.refuses(rules.ErrStructure, clerk, c.step(rules.Submit))
	c.review(rules.RequestOffline, rules.TakeOffline)
	c.refuses(rules.ErrNotLive, clerk, c.batch("310-1", 1))
	c.review(rules.Submit, rules.Publish)
	c.refuses(rules.ErrTaskOutdated, clerk, c.batch("310-1", 1))
	c.must(clerk, &pb.Task{Id: "310-2", Entry: code, Source: rules.SourceUpload, Mode: rules.ModeAppend})
	c.must(clerk, c.batch("310-2", 1))
}

func TestOneTransactionReadsItsOwnWritesButKeepsEveryRevision(t *testing.T) {
	c := newChain(t)
	agency := &pb.SaveAgency{Agency: &pb.Agency{Id: "310003", Name: "丁局"}}
	entry := &pb.SaveEntry{Code: "310003001/000001", Agency: "310003", Level: rules.LevelDuty, Content: &pb.Content{Name: "职责"}}
	repeated := c.command(reviewer, entry)
	if err := c.apply("city", c.command(reviewer, agency), repeated, proto.CloneOf(repeated)); err != nil {
		t.Fatal(err)
	}
	second := c.save(content("b"))
	second.Revision = 1
	if err := c.apply("city", c.command(clerk, c.save(content("a"))), c.command(clerk, second)); !rules.ErrTwice.Is(err) || c.entry() != nil {
		t.Fatalf("two writes to one entry: %v, leaving %v", err, c.entry())
	}
}

func TestEverySimulationGivesTheSameBytes(t *testing.T) {
	c := newChain(t)
	c.publish(content("a", "b", "c"))
	commands := []*pb.Command{c.command(clerk, c.save(content("c", "b", "a"))), c.command(neighbour, c.application("310-1", "c", "a"))}
	zone := time.Local
	t.Cleanup(func() { time.Local = zone })
	var first []rules.Write
	for i := range 100 {
		time.Local = time.FixedZone("", []int{8, -11}[i%2]*3600)
		copies := proto.CloneOf(&pb.Commands{Commands: commands}).Commands
		_, writes, err := rules.Apply(c, rules.Proposal{Founder: "city", Node: "city", Time: c.now, Commands: copies})
		if i == 0 {
			first = writes
		}
		if err != nil || len(writes) == 0 || !reflect.DeepEqual(writes, first) {
			t.Fatalf("simulation %d differs: %v", i, err)
		}
	}
}

func TestACreationWithoutAKeyActsOnce(t *testing.T) {
	c := newChain(t)
	creation := c.command(clerk, c.save(content("a")))
	creation.Key = ""
	for range 2 {
		if err := c.apply("city", proto.CloneOf(creation)); err != nil {
			t.Fatal(err)
		}
		c.must(clerk, c.save(content("b")))
	}
	creation.GetSaveEntry().Content.Name = "另一个"
	if err := c.apply("city", creation); !rules.ErrExists.Is(err) || c.entry().Latest.Number != 3 {
		t.Fatalf("another entry under the same code: %v, leaving %v", err, c.entry())
	}
}
