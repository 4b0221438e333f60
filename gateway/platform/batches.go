package platform

import (
	"context"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// CurrentBatches reads the records of an entry's current data from the ledger itself, oldest first.
// Their digests can be trusted, as the index's cannot.
func (p *Platform) CurrentBatches(ctx context.Context, code string) ([]*ledgerpb.Batch, error) {
	records, err := p.Ledger.Read(ctx, ledgerpb.ResourceKey(code))
	if err != nil || records[0].GetResource().GetBaseBatch() == 0 {
		return nil, err
	}
	var keys []string
	for number := records[0].GetResource().BaseBatch; number <= records[0].GetResource().LastBatch; number++ {
		keys = append(keys, ledgerpb.BatchKey(code, number))
	}
	if records, err = p.Ledger.Conn().Read(ctx, keys...); err != nil {
		return nil, err
	}
	batches := make([]*ledgerpb.Batch, len(records))
	for i, record := range records {
		batches[i] = record.GetBatch()
	}
	return batches, nil
}
