package platform

import (
	"context"
	"fmt"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// CurrentBatches reads the records of an entry's current data from the ledger itself, oldest first.
// Their digests can be trusted, as the index's cannot.
func (p *Platform) CurrentBatches(ctx context.Context, code string) ([]*ledgerpb.Batch, error) {
	records, err := p.Ledger.Read(ctx, ledgerpb.ResourceKey(code))
	if err != nil || records[0].GetResource().GetBaseBatch() == 0 {
		return nil, err
	}
	return p.Batches(ctx, code, records[0].GetResource().BaseBatch, records[0].GetResource().LastBatch)
}

// InUse reports whether a batch is part of its entry's current data.
func InUse(batch *ledgerpb.Batch, resource *ledgerpb.Resource) bool {
	return resource.GetBaseBatch() != 0 && batch.Number >= resource.BaseBatch && batch.WithdrawnAt == 0 && batch.DiscardedAt == 0
}

// Batches reads a run of an entry's batch records from the ledger itself, which must hold them all.
func (p *Platform) Batches(ctx context.Context, code string, first, last uint64) ([]*ledgerpb.Batch, error) {
	var keys []string
	for number := first; number <= last; number++ {
		keys = append(keys, ledgerpb.BatchKey(code, number))
	}
	records, err := p.Ledger.Conn().Read(ctx, keys...)
	if err != nil {
		return nil, err
	}
	batches := make([]*ledgerpb.Batch, len(records))
	for i, record := range records {
		if batches[i] = record.GetBatch(); batches[i] == nil {
			return nil, fmt.Errorf("the ledger has no %s", keys[i])
		}
	}
	return batches, nil
}
