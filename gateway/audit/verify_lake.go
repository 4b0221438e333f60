package audit

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// checkLake holds every file that the replayed ledger names for this node against its digest there.
func (v *verification) checkLake(ctx context.Context, whole bool) error {
	if v.Lake == nil {
		return nil
	}
	damaged, recorded := v.Damaged, map[string]bool{}
	var elsewhere, gone, discarded, changed int
	var err error
	if v.writtenOff, err = writtenOff(v.index, v.Node); err != nil {
		return err
	}
	v.losses = map[string]int{}
	defer v.noteLosses()
	err = v.index.Each("batch/", func(item index.Item) error {
		if item.Stamp.GetNode() != v.Node {
			elsewhere++
			return nil
		}
		if item.GetBatch().DiscardedAt != 0 {
			discarded++
			return nil
		}
		recorded["batches/"+item.GetBatch().GetLakeId()] = true
		damage := v.checkBatch(ctx, item.GetBatch())
		if damage != nil && v.rewrittenSince(ctx, item) {
			changed++
			return nil
		}
		if lake.ErrDamaged.Is(damage) && v.excused(item) {
			return nil
		}
		v.Batches++
		return v.foundIn(ctx, PartLake, item, damage)
	})
	if err != nil {
		return err
	}
	err = v.index.Each(ledgerpb.DeliveryKey(""), func(item index.Item) error {
		if item.GetDelivery().GetFile() == "" {
			return nil
		}
		if item.Stamp.GetNode() != v.Node {
			elsewhere++
			return nil
		}
		name := sharing.BlobName(item.GetDelivery().GetId())
		if kept, err := v.Lake.HasBlob(ctx, name); !kept {
			gone++
			return v.foundIn(ctx, PartLake, item, err)
		}
		v.Deliveries++
		recorded["blobs/"+name] = true
		return v.foundIn(ctx, PartLake, item, v.checkBlob(ctx, name, item.GetDelivery().GetFile()))
	})
	if err != nil {
		return err
	}
	if v.Damaged == damaged {
		v.checked(say("the lake: every byte and row root of %d batches, and %d delivered files",
			"数据湖：%d 个批次的全部字节与行根，以及 %d 个交付文件", v.Batches, v.Deliveries))
	}
	if elsewhere > 0 {
		v.skipped(say("%d batches and deliveries in other nodes' lakes", "其他节点数据湖中的 %d 个批次和交付文件", elsewhere))
	}
	if discarded > 0 {
		v.skipped(say("%d thematic batches whose files the ledger has as deleted", "链上记录为已清除文件的 %d 个主题批次", discarded))
	}
	if changed > 0 {
		v.skipped(say("%d batches whose files were written again during the check", "核验期间文件被重写的 %d 个批次", changed))
	}
	if gone > 0 {
		v.skipped(say("%d delivered files that the lake no longer keeps", "数据湖已不再保存的 %d 个交付文件", gone))
	}
	if err := errors.Join(v.checkCopies(ctx, recorded), v.checkResults(ctx, recorded), v.checkLogs(ctx, recorded)); err != nil || !whole {
		return err
	}
	return v.noteUnrecorded(ctx, recorded)
}

// checkBatch also works out again what a compaction in force should hold.
func (v *verification) checkBatch(ctx context.Context, batch *ledgerpb.Batch) error {
	if err := v.Lake.Verify(ctx, batch); err != nil || batch.Compaction == nil || batch.WithdrawnAt != 0 {
		return err
	}
	erasing := false // an erasure under way may have reached only some of the batches
	err := v.index.Since(index.ErasuresOf(batch.Entry), 0, func(item index.Item) error {
		erasing = erasing || item.GetErasure().State == rules.ErasureApproved && item.GetErasure().Rows > 0
		return nil
	})
	if err != nil || erasing {
		return err
	}
	var others []*ledgerpb.Batch
	for number := batch.Compaction.First; number < batch.Number; number++ {
		item, err := v.index.Get(ledgerpb.BatchKey(batch.Entry, number))
		if err != nil {
			return err
		} else if item.Found() {
			others = append(others, item.GetBatch())
		}
	}
	return v.Lake.VerifyCompaction(ctx, batch, others)
}

// rewrittenSince asks a running peer whether a batch's files have been given up since the replay.
func (v *verification) rewrittenSince(ctx context.Context, batch index.Item) bool {
	if v.Peer == nil {
		return false
	}
	key := ledgerpb.ResourceKey(batch.EntryCode())
	values, err := v.Peer.Values(ctx, key, batch.Key)
	var now [2]*ledgerpb.Record
	for i := 0; i < len(now) && err == nil; i++ {
		now[i], err = ledgerpb.Decode(values[i])
	}
	return err == nil && (now[0].GetResource().GetRewrites() > v.index.Reader().Record(key).GetResource().GetRewrites() || now[1].GetBatch().GetDiscardedAt() != 0)
}

// foundIn reports a record's damaged files, if any, and returns an error only to stop the run.
func (v *verification) foundIn(ctx context.Context, part string, item index.Item, err error) error {
	if v.progress(); err == nil || ctx.Err() != nil {
		return ctx.Err()
	} else if passing(err) {
		return err
	}
	problems := []*fault.Error{{Text: fault.Text{EN: err.Error(), ZH: err.Error()}}}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		problems = known.Problems()
	}
	for _, problem := range problems {
		v.found(part, say("%s (%s, block %d)", "%s（%s，区块 %d）", problem.Text, item.Key, item.Place.Block))
	}
	return nil
}

// noteUnrecorded names the files that no record vouches for. Nothing is served from them: they are still being
// written, or were left by a crash.
func (v *verification) noteUnrecorded(ctx context.Context, recorded map[string]bool) error {
	var count int
	var first string
	for file, err := range v.Lake.Store().List(ctx, "") {
		if err != nil {
			return err
		}
		named := strings.HasPrefix(file.Name, lake.StagingFolder+"/") || recorded[strings.TrimSuffix(file.Name, path.Ext(file.Name))]
		for folder := path.Dir(file.Name); folder != "." && !named; folder = path.Dir(folder) {
			named = recorded[folder]
		}
		if !named {
			count, first = count+1, cmp.Or(first, file.Name)
		}
	}
	if count > 0 {
		v.skipped(say("%d files in the lake that the ledger does not name, such as %s", "数据湖中 %d 个未上链的文件，如 %s", count, first))
	}
	return nil
}
