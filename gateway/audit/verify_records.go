package audit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

type revision struct {
	key    string
	number uint64
}

// links finds earlier records, in the block being checked or in the index of those before it.
type links struct {
	index    *index.Index
	agencies map[string]string // the node of each
	gateways map[string]bool   // by serialized identity
	err      error

	// The block's records so far.
	latest    map[string]index.Item
	revisions map[revision]index.Item

	// Who sent the transaction being checked. node is nil unless it is registered and not retired.
	sender string
	node   *ledgerpb.Node
}

func newLinks(x *index.Index) *links {
	return &links{
		index: x, agencies: map[string]string{}, gateways: map[string]bool{},
		latest: map[string]index.Item{}, revisions: map[revision]index.Item{},
	}
}

func (l *links) get(key string) index.Item {
	item, ok := l.latest[key]
	if !ok {
		var err error
		item, err = l.index.Get(key)
		l.err = cmp.Or(l.err, err)
	}
	return item
}

func (l *links) revision(key string, number uint64) index.Item {
	item, ok := l.revisions[revision{key, number}]
	if !ok && number > 0 {
		var err error
		item, err = l.index.Revision(key, number)
		l.err = cmp.Or(l.err, err)
	}
	return item
}

// leads reports whether a link names an item. An empty one stands for none.
func leads(link []byte, to index.Item) bool {
	return len(link) == 0 && !to.Found() || to.Found() && bytes.Equal(link, to.Hash())
}

func (l *links) leadsToVersion(link []byte, code string, number uint32) bool {
	if number == 0 {
		return len(link) == 0
	}
	return len(link) > 0 && leads(link, l.get(ledgerpb.VersionKey(code, number)))
}

// checkRecords checks the records of a block that is not yet in the index. Endorsers who agreed to run some other
// contract would leave their marks here.
func (v *verification) checkRecords(transactions []blocks.Transaction, items []index.Item) error {
	l := v.links
	clear(l.latest)
	clear(l.revisions)
	for len(items) > 0 {
		tx, count := transactions[items[0].Place.Index], 1
		for count < len(items) && items[count].Place.Index == tx.Index {
			count++
		}
		l.checkTransaction(tx, items[:count], func(item index.Item, flaw fault.Text) {
			v.found(PartRecord, say("block %d, transaction %s, record %s: %s", "区块 %d，交易 %s，记录 %s：%s", item.Place.Block, tx.ID, item.Key, flaw))
		})
		items, v.Records = items[count:], v.Records+uint64(count)
	}
	return l.err
}

// checkTransaction first takes in all the writes, which are in key order, since a link may lead to a later one.
func (l *links) checkTransaction(tx blocks.Transaction, items []index.Item, report func(index.Item, fault.Text)) {
	if _, known := l.gateways[string(tx.Creator)]; !known {
		l.gateways[string(tx.Creator)] = slices.Contains(blocks.Units(tx.Creator), "gateway")
	}
	standing := func() *ledgerpb.Node {
		if node := l.get(ledgerpb.NodeKey(tx.CreatorMSP)).GetNode(); !node.GetRetired() {
			return node
		}
		return nil
	}
	l.sender, l.node = tx.CreatorMSP, standing()
	replaced := make([]index.Item, len(items))
	for i, item := range items {
		if item.Origin != nil {
			replaced[i] = l.revision(item.Key, item.Revision)
		} else {
			replaced[i] = l.get(item.Key)
		}
		if item.Origin == nil || item.Revision > l.latest[item.Key].GetRevision() {
			l.latest[item.Key] = item
		}
		l.revisions[revision{item.Key, item.Revision}] = item
	}
	l.node = cmp.Or(l.node, standing())
	gateway := l.gateways[string(tx.Creator)]
	for i, item := range items {
		before := replaced[i]
		if item.Revision == 0 || before.GetRevision() >= item.Revision {
			report(item, say("it overwrites revision %d", "覆盖了第 %d 次修订", item.Revision))
			continue
		}
		if item.Origin != nil {
			before = l.revision(item.Key, item.Revision-1)
		}
		if flaw := l.flaw(item, before, tx); flaw.EN != "" {
			report(item, flaw)
		} else if !gateway {
			report(item, say("it was not sent by a node's gateway", "提交者不是节点网关"))
		}
	}
}

// flaw returns the first thing that is wrong with a write, or the zero text.
func (l *links) flaw(item, before index.Item, tx blocks.Transaction) fault.Text {
	claimOf := claims[kindName(item.Record)]
	switch {
	case before.GetRevision() != item.Revision-1 || !leads(item.Previous, before):
		return say("revision %d does not link to the one before", "第 %d 次修订未与前一次相连", item.Revision)
	case item.Origin != nil: // its ownership was settled on the earlier chain
		if founding := l.get(ledgerpb.MigrationKey); founding.Place != item.Place || founding.GetMigration().GetSealed() {
			return say("it passes for imported, but is not part of an import", "标记为导入记录，却不属于任何导入")
		}
		return l.brokenLink(item)
	case item.GetOutcome() != nil:
		if item.Revision > 1 || !strings.HasPrefix(item.Key, ledgerpb.OutcomeKey(l.sender, "")) {
			return say("%s may not write it", "%s 无权写入", l.sender)
		}
		return fault.Text{}
	case item.Stamp.GetNode() != l.sender:
		return say("it is stamped by %s but was sent by %s", "署名节点为 %s，提交者却是 %s", item.Stamp.GetNode(), l.sender)
	case claimOf == nil:
		return say("it is of a kind that this release does not know; verify with a later one", "记录类型无法识别，请使用更新的版本核验")
	}
	c := claimOf(l, item.Record)
	if c.once && item.Revision > 1 {
		return say("it changes a record that is written once", "修改了只可写入一次的记录")
	}
	if broken := l.brokenLink(item); broken.EN != "" {
		return broken
	}
	switch {
	case c.key != item.Key || before.Found() && kindName(before.Record) != kindName(item.Record):
		return say("it holds the record %s", "其内容属于记录 %s", c.key)
	case c.alters != nil && before.Found() && !sameBut(before.Record, item.Record, c.alters):
		return say("it changes what this step must leave as it was", "改动了该步骤不得更改的内容")
	case !l.owns(c, item) || before.Found() && !c.guest && !slices.Contains(claimOf(l, before.Record).owners, l.sender):
		return say("%s may not write it", "%s 无权写入", l.sender)
	case item.Stamp.Time != tx.Time.UnixMilli():
		return say("its time is not that of its transaction", "记录时间与交易时间不符")
	}
	return fault.Text{}
}

func (l *links) owns(c claim, item index.Item) bool {
	node, matters := l.turn(item.Record)
	switch {
	case !slices.Contains(c.owners, l.sender), matters && node != l.sender:
		return false
	case c.founds:
		return true
	}
	return l.node != nil && (c.audits || l.node.Kind != rules.NodeAudit) && (item.Revision > 1 || c.serial == "" || l.issued(c.serial))
}

// brokenLink follows what a record says of others.
func (l *links) brokenLink(item index.Item) fault.Text {
	if version := item.GetVersion(); version != nil && !l.leadsToVersion(version.Previous, version.Code, max(version.Number, 1)-1) {
		return say("version %d does not link to the one before", "版本 %d 未与前一版本相连", version.Number)
	}
	entry := item.GetEntry()
	for _, ref := range []*ledgerpb.VersionRef{entry.GetLatest(), entry.GetLive()} {
		if ref != nil && !l.leadsToVersion(ref.Digest, entry.Code, ref.Number) {
			return say("its digest of version %d is not that version's", "所引版本 %d 的摘要与该版本不符", ref.Number)
		}
	}
	if item.Origin != nil || item.Revision > 1 {
		return fault.Text{}
	}
	if d := item.GetDelivery(); d != nil {
		under, now := l.revision(ledgerpb.GrantKey(d.Grant), d.GrantRevision).GetGrant(), l.get(ledgerpb.GrantKey(d.Grant))
		superseded := now.GetRevision() > d.GrantRevision && (now.Place != item.Place || now.Revision > d.GrantRevision+1)
		if superseded || under == nil || under.Entry != d.Entry || under.Consumer != d.Consumer || rules.GrantState(under, item.Stamp.GetTime()) != rules.GrantActive {
			return say("revision %d of grant %s was not in force", "授权 %[2]s 的第 %[1]d 次修订当时并未生效", d.GrantRevision, d.Grant)
		}
	}
	for _, key := range cited(item.Record) {
		if !l.get(key).Found() {
			return say("it rests on %s, which is not on the chain", "所依据的 %s 不在链上", key)
		}
	}
	return fault.Text{}
}

// cited lists the records that a new one is made from.
func cited(r *ledgerpb.Record) (keys []string) {
	batches := func(entry string, first, last uint64) {
		if last > 0 {
			keys = append(keys, ledgerpb.BatchKey(entry, max(first, 1)), ledgerpb.BatchKey(entry, last))
		}
	}
	switch body := r.Body.(type) {
	case *ledgerpb.Record_Batch:
		b := body.Batch
		keys = append(keys, ledgerpb.TaskKey(b.Task), ledgerpb.VersionKey(b.Entry, b.Version))
		batches(b.Entry, b.Number-1, b.Number-1)
		for _, read := range b.Lineage.GetSources() {
			batches(read.Entry, read.FirstBatch, read.LastBatch)
		}
	case *ledgerpb.Record_Delivery:
		batches(body.Delivery.Entry, body.Delivery.FirstBatch, body.Delivery.LastBatch)
	case *ledgerpb.Record_Export:
		batches(body.Export.Entry, body.Export.FirstBatch, body.Export.LastBatch)
	case *ledgerpb.Record_Objection:
		batches(body.Objection.Entry, body.Objection.Batch, body.Objection.Batch)
	case *ledgerpb.Record_Anchor:
		for _, use := range body.Anchor.Uses {
			keys = append(keys, ledgerpb.GrantKey(use.Grant))
		}
	}
	return keys
}

// revises reports whether a batch's later revision is one of those that leave its rows alone. Rows
// may be erased only under an approved erasure.
func (l *links) revises(r *ledgerpb.Record) bool {
	batch := r.GetBatch()
	if r.Revision < 2 {
		return false
	}
	if id := batch.Rewrite.GetErasure(); id != "" {
		if e := l.get(ledgerpb.ErasureKey(id)).GetErasure(); e.GetEntry() != batch.Entry || e.Approver == "" || e.Approver == e.Requester {
			return false
		}
	}
	return rules.Revises(batch, l.revision(ledgerpb.BatchKey(batch.Entry, batch.Number), r.Revision-1).GetBatch())
}

// clears reports whether an erasure's revision only adds its sender to the nodes that have deleted their copies.
func (l *links) clears(r *ledgerpb.Record) bool {
	if r.Stamp.GetAction() != rules.ErasureClear || r.Revision < 2 {
		return false
	}
	before := proto.CloneOf(l.revision(ledgerpb.ErasureKey(r.GetErasure().Id), r.Revision-1).GetErasure())
	if before != nil {
		before.Cleared = append(before.Cleared, l.sender)
	}
	return proto.Equal(before, r.GetErasure())
}
