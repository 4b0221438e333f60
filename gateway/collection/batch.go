package collection

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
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
}

func showBatch(item index.Item) Batch {
	b := item.GetBatch()
	return Batch{
		Number: b.GetNumber(), Version: b.GetVersion(), Mode: b.GetMode(),
		Received: b.GetReceived(), Accepted: b.GetAccepted(), SetAside: b.GetSetAside(),
		Manifest: b.GetManifest(), RowRoot: b.GetRowRoot(), Encrypted: b.GetEncrypted(), LakeID: b.GetLakeId(),
		RecordedAt: item.Time(), Place: item.Place,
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
