package collection

import (
	"context"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrStructure is a finding of the catalog's verification.
var ErrStructure = fault.Define(fault.Conflict, "verify.batch_structure",
	"batch %d does not have the entry's items", "第 %d 批次的数据结构与目录信息项不一致")

// attached returns the batches that an entry has in its present structure.
func (s *Service) attached(ctx context.Context, entry *ledgerpb.Entry) ([]*ledgerpb.Batch, error) {
	// The index spares a call to the ledger for each of the many entries that have none.
	resource, err := s.Index.Get(ledgerpb.ResourceKey(entry.Code))
	if err != nil || !rules.Attached(entry, resource.GetResource()) {
		return nil, err
	}
	records, err := s.CurrentBatches(ctx, entry.Code)
	return slices.DeleteFunc(records, func(b *ledgerpb.Batch) bool { return b.DiscardedAt != 0 }), err
}

// checkCopy finds whether every stored byte of an entry's current data matches the chain.
func (s *Service) checkCopy(ctx context.Context, entry *ledgerpb.Entry, _ *ledgerpb.Content) (checked bool, problems fault.List, err error) {
	records, err := s.attached(ctx, entry)
	if err != nil {
		return false, nil, err
	}
	for _, record := range records {
		batch, err := s.Lake.Batch(ctx, record)
		if err == nil {
			err = batch.CheckFiles(ctx)
		}
		if lake.ErrDamaged.Is(err) {
			problems = append(problems, fault.From(err).Problems()...)
		} else if err != nil {
			return false, nil, err
		}
	}
	return len(records) > 0, problems[:min(len(problems), MaxProblems)], nil
}

// checkStructure finds whether an entry's current data has the items of a version.
func (s *Service) checkStructure(ctx context.Context, entry *ledgerpb.Entry, content *ledgerpb.Content) (checked bool, problems fault.List, err error) {
	records, err := s.attached(ctx, entry)
	if err != nil {
		return false, nil, err
	}
	for _, record := range records {
		switch batch, err := s.Lake.Batch(ctx, record); {
		case lake.ErrDamaged.Is(err): // a finding of checkCopy
		case err != nil:
			return false, nil, err
		case !slices.Equal(batch.Columns, columnsOf(content.Items)):
			return true, fault.List{ErrStructure.New(record.Number)}, nil
		default:
			checked = true
		}
	}
	return checked, nil, nil
}
