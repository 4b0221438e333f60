package rules_test

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestOnlyThePinnedExportImports(t *testing.T) {
	old := shared(t)
	var chunks []*pb.Command
	var next []byte
	for _, writes := range slices.Backward(slices.Collect(slices.Chunk(old.log, 15))) {
		chunk := &pb.Chunk{Next: next}
		for _, w := range writes {
			chunk.Records = append(chunk.Records,
				&pb.Exported{Key: w.Key, Value: w.Value, Origin: &pb.Origin{Block: 1}, Superseded: !bytes.Equal(old.state[w.Key], w.Value)})
		}
		encoded, _ := proto.Marshal(chunk)
		sum := sha256.Sum256(encoded)
		next, chunks = sum[:], slices.Insert(chunks, 0, &pb.Command{Body: &pb.Command_ImportChunk{ImportChunk: encoded}})
	}
	founding := &pb.Migration{Height: 9, Head: make([]byte, 32), Export: next}
	old.refuses(rules.ErrNotEmpty, founder, founding)

	c := emptyChain(t)
	c.serial = old.serial // the old chain's idempotency keys come along
	c.refuses(rules.ErrChunk, founder, chunks[0])
	c.refuses(rules.ErrFounder, staff("district", "worker", ""), founding)
	c.must(founder, founding)
	c.refuses(rules.ErrChunk, founder, chunks[1])
	for _, chunk := range chunks {
		c.refuses(rules.ErrSeal, founder, &pb.Seal{})
		c.must(founder, chunk)
		c.refuses(rules.ErrMigrating, reviewer, &pb.SaveCategory{Category: &pb.Category{Name: "人口"}})
	}
	c.must(founder, &pb.Seal{})
	c.refuses(rules.ErrChunk, founder, chunks[0])

	c.must(clerk, c.save(content("a", "b")))
	was := sha256.Sum256(old.state[pb.EntryKey(code)])
	if now := c.get(pb.EntryKey(code)); !bytes.Equal(now.Previous, was[:]) || now.Origin != nil {
		t.Fatalf("the first new revision does not link to the old chain: %v", now)
	}
	if c.get(pb.PastKey(pb.EntryKey(code), 1)).GetOrigin() == nil || c.get(pb.VersionKey(code, 1)).GetOrigin() == nil {
		t.Fatal("imported records are missing or unmarked")
	}
}
