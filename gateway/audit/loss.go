package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrNothingLost refuses to write off what is all there.
var ErrNothingLost = fault.Define(fault.Conflict, "finding.nothing_lost",
	"this node lacks no batch and no part of a log that has not been written off", "本节点没有尚未核销的缺失批次或日志")

// writtenOff gives the keys of a node's records whose loss an auditor has accepted, each with its finding.
func writtenOff(x *index.Index, node string) (map[string]string, error) {
	keys := map[string]string{}
	err := x.Each(ledgerpb.FindingKey(""), func(item index.Item) error {
		if f := item.GetFinding(); f.GetNode() == node && f.State == rules.FindingClosed {
			for _, key := range f.Lost {
				keys[key] = f.Id
			}
		}
		return nil
	})
	return keys, err
}

// lost lists the batches and anchors whose contents this node lacks, as many as one finding takes.
func (s *Service) lost(ctx context.Context) (keys []string, err error) {
	p := s.platform
	settled, err := writtenOff(p.Index, p.NodeID)
	if err != nil {
		return nil, err
	}
	add := func(key string) {
		if settled[key] == "" && len(keys) < rules.MaxLost {
			keys = append(keys, key)
		}
	}
	lack, err := backup.Lacking(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, batch := range lack.Batches {
		add(ledgerpb.BatchKey(batch.Entry, batch.Number))
	}
	for _, id := range lack.LogParts {
		add(ledgerpb.AnchorKey(id))
	}
	err = p.Index.Each(ledgerpb.AnchorKey(""), func(item index.Item) error {
		if item.Stamp.GetNode() != p.NodeID || item.GetAnchor().GetManifest() != "" {
			return nil
		}
		holds, err := s.Holds(ctx, item.GetAnchor())
		if !holds {
			add(item.Key)
		}
		return err
	})
	if err == nil && len(keys) == 0 {
		err = ErrNothingLost.New().At("lost")
	}
	return keys, err
}

// excused reports whether a record whose contents did not pass has been written off, and counts it.
// A batch is not excused while its entry's data needs it.
func (v *verification) excused(item index.Item) bool {
	finding := v.writtenOff[item.Key]
	if finding == "" {
		return false
	}
	if batch := item.GetBatch(); batch != nil && platform.InUse(batch, v.index.Reader().Record(ledgerpb.ResourceKey(batch.Entry)).GetResource()) {
		v.found(PartLake, say("%s is written off, but its entry's data needs it: withdraw the batch, or replace the data",
			"%s 已核销，但仍属于该目录的现有数据，请撤回该批次或全量替换数据", item.Key))
	} else {
		v.losses[finding]++
	}
	return true
}

func (v *verification) noteLosses() {
	for _, finding := range slices.Sorted(maps.Keys(v.losses)) {
		v.skipped(say("%d batches and parts of logs that are lost, and that finding %s has written off",
			"%d 个已缺失的批次或日志段，已由审计发现 %s 核销", v.losses[finding], finding))
	}
}
