package collection

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Batch is what the ledger holds of one successful run.
type Batch struct {
	Number     uint64      `json:"number" doc:"Within the entry, from 1"`
	Version    uint32      `json:"version" doc:"Of the entry, which the rows were checked against"`
	Mode       string      `json:"mode"`
	Received   uint64      `json:"received"`
	Accepted   uint64      `json:"accepted"`
	SetAside   uint64      `json:"set_aside"`
	Manifest   string      `json:"manifest"`
	RowRoot    string      `json:"row_root"`
	Encrypted  bool        `json:"encrypted"`
	LakeID     string      `json:"lake_id" doc:"Its folder under lake/batches"`
	RecordedAt time.Time   `json:"recorded_at"`
	Place      index.Place `json:"place"`

	Reconciliation *Reconciliation `json:"reconciliation,omitempty"`
	Mends          uint64          `json:"mends,omitempty" doc:"The mismatched batch whose place it takes"`
	Compacts       uint64          `json:"compacts,omitempty" doc:"The first of the batches before it whose outcome it holds"`
	Attachments    uint64          `json:"attachments,omitempty" doc:"Files that belong to its rows"`
	Erased         uint64          `json:"erased,omitempty" doc:"Rows of which only a hash is left"`
	Withdrawn      bool            `json:"withdrawn"`
}

func showBatch(item index.Item) Batch {
	b := item.GetBatch()
	return Batch{
		Number: b.GetNumber(), Version: b.GetVersion(), Mode: b.GetMode(),
		Received: b.GetReceived(), Accepted: b.GetAccepted(), SetAside: b.GetSetAside(),
		Manifest: b.GetManifest(), RowRoot: b.GetRowRoot(), Encrypted: b.GetEncrypted(), LakeID: b.GetLakeId(),
		Attachments: b.GetAttachments(), RecordedAt: item.Recorded(), Erased: b.GetErased(), Place: item.Place,
		Reconciliation: showReconciliation(b.GetReconciliation()), Mends: b.GetMends(), Compacts: b.GetCompaction().GetFirst(), Withdrawn: b.GetWithdrawnAt() != 0,
	}
}

// Batches lists a task's batches, the newest first.
func (s *Service) Batches(_ context.Context, who access.Principal, taskID string, r page.Request) (page.Of[Batch], error) {
	if _, _, err := s.find(who, taskID); err != nil {
		return page.Of[Batch]{}, err
	}
	items, err := s.Index.Page(index.BatchesOf(taskID), r, nil)
	if err != nil {
		return page.Of[Batch]{}, err
	}
	return page.Map(items, func(item index.Item) (Batch, error) { return showBatch(item), nil })
}

// Withdrawal takes a mistaken batch out of an entry's data.
type Withdrawal struct {
	Batch  uint64 `json:"batch" doc:"Its number within the entry"`
	Reason string `json:"reason"`
}

// Withdraw records on the ledger that one of a task's batches no longer counts. Its files stay.
func (s *Service) Withdraw(ctx context.Context, who access.Principal, taskID string, in Withdrawal) (Batch, error) {
	if err := who.Require(managers...); err != nil {
		return Batch{}, err
	}
	_, entry, err := s.find(who, taskID)
	if err != nil {
		return Batch{}, err
	}
	x := s.Index.Reader()
	batchAt := func(number uint64) *ledgerpb.Batch { return x.Record(ledgerpb.BatchKey(entry.Code, number)).GetBatch() }
	if batchAt(in.Batch).GetTask() != taskID {
		return Batch{}, cmp.Or(x.Err, error(fault.ErrNotFound.New(rules.BatchNoun, fmt.Sprint(in.Batch)).At("batch")))
	}
	reason, err := s.saveReason(ctx, in.Reason)
	if err != nil {
		return Batch{}, err
	}
	// Compactions that hold the batch's rows go first, the latest one first.
	var numbers []uint64
	base := batchAt(x.Record(ledgerpb.ResourceKey(entry.Code)).GetResource().GetBaseBatch())
	for ; base.GetNumber() > in.Batch && base.Compaction != nil; base = batchAt(base.EarlierBase) {
		numbers = append(numbers, base.Number)
	}
	if base.GetNumber() > in.Batch || batchAt(in.Batch).WithdrawnAt != 0 {
		numbers = nil // the ledger will refuse the batch itself
	}
	var outcome *ledgerpb.Outcome
	for _, number := range append(numbers, in.Batch) {
		withdraw := &ledgerpb.WithdrawBatch{Entry: entry.Code, Number: number, Reason: reason}
		outcome, err = s.Ledger.Do(ledger.Part(ctx, fmt.Sprint(number)), who, []any{taskID, in}, func() (*ledgerpb.Command, error) {
			return &ledgerpb.Command{Body: &ledgerpb.Command_WithdrawBatch{WithdrawBatch: withdraw}}, x.Err
		})
		if err != nil {
			return Batch{}, err
		}
	}
	item, err := s.Written(outcome)
	if err != nil {
		return Batch{}, err
	}
	return showBatch(item), s.alerts.Clear(ctx, alerts.Mismatch, ledgerpb.TaskKey(taskID), item.GetBatch().GetReconciliation().GetPeriod())
}

func (s *Service) saveReason(ctx context.Context, reason string) (digest string, err error) {
	switch reason = strings.TrimSpace(reason); {
	case reason == "":
		return "", fault.ErrRequired.New().At("reason")
	case utf8.RuneCountInString(reason) > rules.MaxText:
		return "", fault.ErrTooLong.New(rules.MaxText).At("reason")
	}
	return s.Notes.Save(ctx, reason)
}
