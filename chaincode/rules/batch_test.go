package rules_test

import (
	"math/rand/v2"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func (c *chain) declared(number, rows uint64) *pb.Batch {
	batch := c.batch("310-2", number)
	batch.Reconciliation = &pb.Reconciliation{Declared: &rows, Read: 3, Held: 3, Result: rules.Matched}
	return batch
}

func TestAMismatchedBatchIsNeverDelivered(t *testing.T) {
	c := shared(t)
	c.must(clerk, &pb.Task{Id: "310-2", Entry: code, Source: rules.SourceTable, Mode: rules.ModeAppend})
	c.must(founder, c.declared(2, 4)) // whatever result the command claims
	c.must(founder, c.declared(3, 3))
	delivery := c.delivery("310-2", "311-1")
	delivery.LastBatch = 3
	export := &pb.Export{Id: "310-1", Entry: code, FirstBatch: 1, LastBatch: 3, File: digest, Reason: digest}
	c.refuses(rules.ErrUnreconciled, founder, delivery)
	c.refuses(rules.ErrUnreconciled, clerk, export)

	mend := c.declared(4, 3)
	mend.Mends = 3
	c.refuses(fault.ErrNotFound, founder, mend)
	mend.Mends = 2
	c.must(founder, mend)
	c.must(founder, delivery)
	c.refuses(rules.ErrOtherAgency, neighbour, export)
	c.refuses(fault.ErrRole, reviewer, export)
	c.must(clerk, export)

	c.must(founder, &pb.PauseTask{Id: "310-2", Paused: true})
	c.refuses(rules.ErrTaskPaused, founder, c.declared(5, 3))
	c.refuses(rules.ErrOtherAgency, neighbour, &pb.PauseTask{Id: "310-2"})
	c.must(head, &pb.PauseTask{Id: "310-2"})

	compaction := c.batch("310-2", 5)
	compaction.Mode, compaction.Compaction = rules.ModeReplace, &pb.Compaction{First: 1, ResourceRevision: c.get(pb.ResourceKey(code)).Revision}
	c.refuses(rules.ErrOtherNode, farClerk, &pb.WithdrawBatch{Entry: code, Number: 3, Reason: digest})
	c.must(reviewer, &pb.WithdrawBatch{Entry: code, Number: 3, Reason: digest})
	c.refuses(rules.ErrBatchOrder, founder, compaction) // it was made with that batch
}

func TestDataStartsAtTheLastSoundReplacement(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	c := shared(t)
	c.must(clerk, &pb.Task{Id: "310-2", Entry: code, Source: rules.SourceTable, Mode: rules.ModeAppend})
	for last := uint64(1); last < 150; {
		if number := last - min(random.Uint64N(4), last-1); random.IntN(2) == 0 {
			_ = c.try(clerk, &pb.WithdrawBatch{Entry: code, Number: number, Reason: digest}) // it may be withdrawn or replaced already
		} else {
			last++
			batch := c.declared(last, 3+random.Uint64N(4)/3)
			batch.Mode = []string{rules.ModeReplace, ""}[random.IntN(2)]
			c.must(founder, batch)
		}
		want := last
		for ; want > 1; want-- {
			if batch := c.get(pb.BatchKey(code, want)).GetBatch(); batch.Mode == rules.ModeReplace && rules.Sound(batch) {
				break
			}
		}
		if got := c.get(pb.ResourceKey(code)).GetResource().BaseBatch; got != want {
			t.Fatalf("after batch %d the data starts at %d, want %d", last, got, want)
		}
	}
}
