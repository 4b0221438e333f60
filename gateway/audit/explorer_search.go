package audit

import (
	"context"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// What a search of the ledger finds.
const (
	FoundBlock       = "block"
	FoundTransaction = "transaction"
	FoundRecord      = "record"
)

// keysByID make the keys of the records that people know by an id alone.
var keysByID = []func(string) string{
	ledgerpb.GrantKey, ledgerpb.DeliveryKey, ledgerpb.TaskKey, ledgerpb.DemandKey, ledgerpb.ObjectionKey, ledgerpb.ErasureKey,
	ledgerpb.ExportKey, ledgerpb.ResultKey, ledgerpb.TransferKey, ledgerpb.AnchorKey, ledgerpb.FindingKey, ledgerpb.InquiryKey,
	ledgerpb.AgencyKey, ledgerpb.NodeKey,
}

// LedgerSearch is a text to look up.
type LedgerSearch struct {
	Text string `query:"q" required:"true" doc:"A block's number, a transaction's id, a record's key or id, or an entry's code"`
	page.Request
}

// LedgerMatch is something that the text names.
type LedgerMatch struct {
	Type string `json:"type" enum:"block,transaction,record"`
	ID   string `json:"id" doc:"The block's number, the transaction's id or the record's key"`
	Kind string `json:"kind,omitempty" doc:"A record's"`
	Name string `json:"name,omitempty"`
}

// Search finds all that a text names and that the caller may open.
func (s *Service) Search(ctx context.Context, who access.Principal, in LedgerSearch) (page.Of[LedgerMatch], error) {
	text, one := strings.TrimSpace(in.Text), page.Request{Limit: 1}
	found := page.Gather[LedgerMatch](in.Request)
	if n, ok := s.blockNumber(strings.TrimPrefix(text, "#")); ok && who.Is(Overseers...) {
		found.Add(LedgerMatch{Type: FoundBlock, ID: strconv.FormatUint(n, 10)})
	}
	if tx, err := s.Transaction(ctx, who, strings.ToLower(text), one); err == nil {
		found.Add(LedgerMatch{Type: FoundTransaction, ID: tx.Transaction.ID})
	} else if !fault.ErrNotFound.Is(err) {
		return found.Of, err
	}
	keys := []string{text, ledgerpb.EntryKey(catalog.ParseCode(text))}
	for _, key := range keysByID {
		keys = append(keys, key(text))
	}
	for _, key := range keys {
		if latest, err := s.Revisions(ctx, who, RecordRequest{key, one}); err == nil {
			found.Add(LedgerMatch{FoundRecord, key, latest.Items[0].Kind, latest.Items[0].Name})
		} else if !fault.ErrNotFound.Is(err) {
			return found.Of, err
		}
	}
	return found.Of, nil
}
