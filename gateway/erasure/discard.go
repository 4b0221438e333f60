package erasure

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// A thematic row cannot be traced to the people in it, so a batch that may hold an erased row goes
// whole. Its entry is refreshed from what is left of the sources.

// discardDerived clears this node's thematic entries of what they took from an entry before an
// erasure, and so on down.
func (s *Service) discardDerived(ctx context.Context, source string) error {
	var codes []string
	err := s.platform.Index.Since(index.BatchesFrom(source), 0, func(item index.Item) error {
		if code := item.EntryCode(); !slices.Contains(codes, code) && item.GetBatch().DiscardedAt == 0 && s.entry(code).GetNode() == s.platform.NodeID {
			codes = append(codes, code)
		}
		return nil
	})
	failures := []error{err}
	for _, code := range codes {
		failures = append(failures, s.discard(ctx, code), s.purge(ctx, code))
	}
	return worst(failures)
}

// discard deletes a thematic entry's batches that are tainted, or were superseded long ago.
func (s *Service) discard(ctx context.Context, code string) error {
	x := s.platform.Index.Reader()
	base := x.Record(ledgerpb.ResourceKey(code)).GetResource().GetBaseBatch()
	if x.Content(code, s.entry(code).GetLive()).GetDerivation() == nil {
		return x.Err
	}
	numbers, err := s.numbers(index.BatchesOf(code), func(b *ledgerpb.Batch) bool {
		return b.Lineage != nil && b.DiscardedAt == 0 && (rules.Tainted(b, x.Record) ||
			b.Number < base && time.Since(x.Item(ledgerpb.BatchKey(code, b.Number+1)).Recorded()) >= s.KeepSuperseded)
	})
	if err := cmp.Or(err, x.Err); err != nil {
		return err
	}
	for group := range slices.Chunk(numbers, rules.MaxRewritten) {
		discard := &ledgerpb.DiscardBatches{Entry: code, Numbers: group}
		if err := s.write(ctx, &ledgerpb.Command{Body: &ledgerpb.Command_DiscardBatches{DiscardBatches: discard}}); err != nil {
			return err
		}
		for _, number := range group {
			if err := s.removeFiles(ctx, x.Record(ledgerpb.BatchKey(code, number)).GetBatch()); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeFiles deletes what is left of a batch, if the ledger has it as discarded.
func (s *Service) removeFiles(ctx context.Context, b *ledgerpb.Batch) error {
	if left, err := s.platform.Lake.HoldsAny(ctx, b); err != nil || !left {
		return err
	}
	record, err := s.batch(ctx, b.GetEntry(), b.GetNumber())
	if err != nil || record.DiscardedAt == 0 {
		return err
	}
	if err := s.platform.AwaitBackup(ctx); err != nil {
		return err
	}
	return s.platform.Lake.Remove(ctx, record.LakeId)
}
