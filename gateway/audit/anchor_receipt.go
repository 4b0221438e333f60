package audit

import (
	"context"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// AnchorReceipt has the endorsers vouch for an anchor. Its owner has checked who asks.
func (s *Service) AnchorReceipt(ctx context.Context, id string) (Receipt, error) {
	return s.receiptOf(ctx, ledgerpb.AnchorKey(id))
}
