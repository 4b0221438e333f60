package sharing

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// commitTime is how long after an erasure's own time a delivery may still have read the old batches.
const commitTime = 30 * time.Second

// ErrEarlierWork says that work which began before an erasure has yet to end.
var ErrEarlierWork = fault.Define(fault.Conflict, "erasure.waiting",
	"it waits for earlier uploads, pushes or deliveries to end; a paused task must be resumed", "正在等待此前的上传、推送或交付结束；已暂停的任务须先恢复")

// View compiles what a permit shows. An erased row leaves no change to send, so each erasure gives the
// view another digest, and whoever holds rows of the old one gets them all afresh.
func (s *Service) View(permit *Permit, columns lake.Columns, spec view.Spec) (*view.View, error) {
	v, err := view.Compile(columns, spec, s.secretsIn(permit).view())
	if erasures := permit.Resource.GetErasures(); err == nil && erasures > 0 {
		v.Digest = lake.Digest(fmt.Append(nil, v.Digest, " ", erasures))
	}
	return v, err
}

// Purge deletes the files and the topics' messages that were made from an entry before its last erasure.
func (s *Service) Purge(ctx context.Context, entry string) error {
	erasedAt := s.platform.Index.Reader().Record(ledgerpb.ResourceKey(entry)).GetResource().GetErasedAt()
	return s.platform.Index.Since(index.GrantsOf(entry), 0, func(item index.Item) error {
		return cmp.Or(s.purgeFiles(ctx, item.GetGrant().Id, erasedAt), s.purgeTopic(ctx, item.GetGrant().Id))
	})
}

// purgeFiles waits only for a file that is whole. One that is being written stops with the erasure.
func (s *Service) purgeFiles(ctx context.Context, grant string, erasedAt int64) error {
	requests, err := store.All(ctx, s.platform.DB, scanRequest,
		selectRequests+"WHERE grant_id = $1 AND state <> $2 AND created_at <= $3", grant, Sent, erasedAt+commitTime.Milliseconds())
	for _, r := range requests {
		kept, hasErr := s.platform.Lake.HasBlob(ctx, BlobName(r.id))
		switch {
		case !kept:
			err = cmp.Or(err, hasErr)
		case r.state == Preparing:
			err = cmp.Or[error](err, ErrEarlierWork.New())
		default:
			err = cmp.Or(err, s.forget(ctx, r.id))
		}
	}
	return err
}

// purgeTopic leaves a topic that is in use to the guard, which empties it as its view changes.
func (s *Service) purgeTopic(ctx context.Context, grant string) error {
	terms, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT terms FROM grant_topics WHERE grant_id = $1", grant)
	if err != nil || len(terms) == 0 {
		return err
	}
	permit, err := s.fromLedger(ctx, grant)
	if err != nil {
		return err
	}
	if permit.refusal != nil {
		topic, err := s.topics.broker.Outlet.Topic(ctx, topicName(grant))
		if err != nil {
			return err
		}
		return topic.Clear(ctx)
	}
	if v, err := s.compile(permit, Reading{Identify: true}); err != nil || v.Digest != terms[0] {
		return cmp.Or[error](err, ErrEarlierWork.New())
	}
	return nil
}

// announceErasures tells this node's agencies that may hold an erased row, or data derived from one.
func (s *Service) announceErasures(changes []index.Change) error {
	for _, change := range changes {
		e := change.GetErasure()
		if len(e.GetBatches()) == 0 || change.Stamp.GetAction() != rules.ErasureFinish || change.Origin != nil {
			continue
		}
		direct, err := s.Recipients(e.Entry, e.Batches...)
		derived, derivedErr := s.derivedRecipients(e.Entry, e.Batches...)
		name := s.platform.Index.Reader().Record(ledgerpb.EntryKey(e.Entry)).GetEntry().GetLive().GetName()
		err = cmp.Or(err, derivedErr, s.Tell(context.Background(), append(direct, derived...), inbox.Notice{
			Kind: "erasure.received", Entry: e.Entry, Time: change.Time(), Cause: change.Key,
			Text: fault.Textf(
				"Rows of “%s” were lawfully erased (erasure %s), and you may hold them or data derived from them. Delete what you received before now, and fetch it again. A continuing delivery sends all rows afresh.",
				"“%s”的部分数据已依法删除（申请 %s），贵部门可能持有这些数据或由其加工的数据。请删除此前获取的数据并重新获取；持续交付将自动全量重发。", name, e.Id),
		}))
		if err != nil {
			return err
		}
	}
	return nil
}
