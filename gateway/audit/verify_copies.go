package audit

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// checkCopies holds what this node has of other nodes' data against the transfers that it acknowledged.
func (v *verification) checkCopies(ctx context.Context, recorded map[string]bool) error {
	byGrant := map[string][]index.Item{}
	err := v.index.Each(ledgerpb.TransferKey(""), func(item index.Item) error {
		if t := item.GetTransfer(); t.GetReceiver() == v.Node {
			byGrant[t.Grant] = append(byGrant[t.Grant], item)
		}
		return nil
	})
	if err != nil {
		return err
	}
	damaged := v.Damaged
	for _, grant := range slices.Sorted(maps.Keys(byGrant)) {
		c := copyCheck{verification: v, dir: path.Join(lake.TransfersFolder, grant), recorded: recorded, needed: map[string]bool{}}
		if c.folder, err = v.Lake.Transfers(grant); err != nil {
			return err
		}
		slices.SortFunc(byGrant[grant], func(a, b index.Item) int {
			return cmp.Or(cmp.Compare(b.Place.Block, a.Place.Block), cmp.Compare(b.Place.Index, a.Place.Index))
		})
		for _, item := range byGrant[grant] {
			if err := c.transfer(ctx, item); err != nil {
				return err
			}
		}
	}
	if v.Copies > 0 && v.Damaged == damaged {
		v.checked(say("copies of other nodes' data: every byte of %d batches, with their attachments",
			"其他节点数据的副本：%d 个批次及其附件的全部字节", v.Copies))
	}
	return nil
}

// copyCheck goes through a grant's transfers, newest first.
type copyCheck struct {
	*verification
	folder   *lake.Lake
	dir      string
	recorded map[string]bool
	needed   map[string]bool // transfers that a later one, which is held, adds to
}

// transfer passes over what the node has deleted, as it does when a grant ends or its terms change.
// What a later transfer adds to, it may not delete.
func (c *copyCheck) transfer(ctx context.Context, item index.Item) error {
	t := item.GetTransfer()
	batches, err := c.carried(t)
	if err != nil {
		return err
	}
	if t.ReceivedAt == 0 { // its files may be arriving, also where an earlier transfer's once were
		for _, batch := range batches {
			c.recorded[c.pathOf(batch)] = true
		}
		return nil
	}
	batches = slices.DeleteFunc(batches, func(b *ledgerpb.Batch) bool { return c.recorded[c.pathOf(b)] })
	if held, err := c.holdsAny(ctx, batches); err != nil || !held && !c.needed[t.Id] {
		return err
	}
	c.needed[t.Since] = true
	item.Key = c.dir + ", " + item.Key
	for _, batch := range batches {
		c.recorded[c.pathOf(batch)] = true
		damage := c.folder.VerifyCopy(ctx, batch)
		if kept, err := c.folder.HasBatches(ctx); err != nil || !kept { // deleted meanwhile
			return err
		}
		c.Copies++
		if err := c.foundIn(ctx, PartLake, item, damage); err != nil {
			return err
		}
	}
	return nil
}

func (c *copyCheck) pathOf(batch *ledgerpb.Batch) string {
	return path.Join(c.dir, "batches", batch.LakeId)
}

func (c *copyCheck) holdsAny(ctx context.Context, batches []*ledgerpb.Batch) (held bool, err error) {
	for i := 0; i < len(batches) && !held && err == nil; i++ {
		held, err = c.folder.HasBatch(ctx, batches[i].LakeId)
	}
	return held, err
}

// carried gives the batches that a transfer brought, and the one before it did not.
func (c *copyCheck) carried(t *ledgerpb.Transfer) (batches []*ledgerpb.Batch, err error) {
	if t.Extract != nil {
		return []*ledgerpb.Batch{sharing.ExtractOf(t, 0)}, nil
	}
	x := c.index.Reader()
	mark, before := sharing.MarkOfTransfer(t), new(sharing.Mark)
	if since := x.Record(ledgerpb.TransferKey(t.Since)).GetTransfer(); since != nil {
		before = sharing.MarkOfTransfer(since)
	}
	for number := max(t.FirstBatch, 1); number <= t.LastBatch; number++ {
		if !mark.Has(number) || before.Has(number) {
			continue
		}
		batch := x.Record(ledgerpb.BatchKey(t.Entry, number)).GetBatch()
		if batch == nil {
			break
		}
		batches = append(batches, batch)
	}
	return batches, x.Err
}
