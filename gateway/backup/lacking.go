package backup

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Lack is what the ledger says that a node holds, and its lake does not have.
type Lack struct {
	Batches []LackedBatch `json:"batches"`
	// LogParts are the ids of the anchors whose lines are gone.
	LogParts []string `json:"log_parts"`
}

// LackedBatch has what its provider needs in order to send it again.
type LackedBatch struct {
	Entry      string    `json:"entry"`
	Number     uint64    `json:"number"`
	Task       string    `json:"task"`
	Rows       uint64    `json:"rows"`
	RecordedAt time.Time `json:"recorded_at"`
}

// Lacking reads the manifest of each of the node's batches and log parts.
func Lacking(ctx context.Context, p *platform.Platform) (Lack, error) {
	lack := Lack{[]LackedBatch{}, []string{}}
	err := p.Index.Each("batch/", func(item index.Item) error {
		batch := item.GetBatch()
		if item.Stamp.GetNode() != p.NodeID || batch.GetDiscardedAt() != 0 {
			return nil
		}
		if _, err := p.Lake.Batch(ctx, batch); !lake.ErrDamaged.Is(err) {
			return err
		}
		first, err := p.Index.Revision(item.Key, 1)
		lack.Batches = append(lack.Batches, LackedBatch{batch.Entry, batch.Number, batch.Task, batch.Received, time.UnixMilli(first.GetStamp().GetTime()).UTC()})
		return err
	})
	if err != nil {
		return lack, err
	}
	err = p.Index.Each(ledgerpb.AnchorKey(""), func(item index.Item) error {
		if item.Stamp.GetNode() != p.NodeID || trail.Batch(item.GetAnchor()) == nil {
			return nil
		}
		_, err := trail.Open(ctx, p.Lake, item.Record)
		if lake.ErrDamaged.Is(err) {
			lack.LogParts = append(lack.LogParts, item.GetAnchor().Id)
		} else if !trail.ErrExpired.Is(err) {
			return err
		}
		return nil
	})
	return lack, err
}
