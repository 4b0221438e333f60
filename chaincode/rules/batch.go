package rules

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in batches.
var (
	ErrBatchOrder = fault.Define(fault.Conflict, "batch.order",
		"the entry got another batch or version while this batch was being made", "生成本批次期间，目录已有新的批次或版本")
	ErrBatchCounts = fault.Define(fault.Invalid, "batch.counts",
		"the rows received must equal those accepted and those set aside", "接收行数应等于入库行数与问题行数之和")
	ErrBatchPlain = fault.Define(fault.Invalid, "batch.plain",
		"a sensitive entry's data must be stored encrypted", "敏感目录的数据必须加密存储")
	ErrWithdrawn = fault.Define(fault.Conflict, "batch.withdrawn",
		"batch %d is withdrawn", "第 %d 批次已撤回")
	ErrReplaced = fault.Define(fault.Conflict, "batch.replaced",
		"batch %d is not part of the current data, which starts at batch %d", "第 %d 批次不属于当前数据，当前数据自第 %d 批次起")
	ErrUnreconciled = fault.Define(fault.Conflict, "batch.unreconciled",
		"batch %d does not reconcile; repair or withdraw it first", "第 %d 批次对账不一致，请先修复或撤回")
)

// The results of a reconciliation.
const (
	Matched    = "matched"
	Mismatched = "mismatched"
)

// Reconciled names the results of a reconciliation.
var Reconciled = Vocabulary{NewTerm(Matched, "Matched", "对账一致"), NewTerm(Mismatched, "Mismatched", "对账不一致")}

// maxUnreconciled keeps a resource small under a provider whose every report is wrong.
const maxUnreconciled = 1000

// Reconcile gives the result of comparing the three counts, or two if none was declared.
func Reconcile(r *ledgerpb.Reconciliation) string {
	if r.Read != r.Held || r.Declared != nil && *r.Declared != r.Read {
		return Mismatched
	}
	return Matched
}

// Sound reports whether a batch's rows count: it is neither withdrawn nor mismatched.
func Sound(batch *ledgerpb.Batch) bool {
	return batch.GetWithdrawnAt() == 0 && batch.GetReconciliation().GetResult() != Mismatched
}

// Base gives the number of the batch at which the data as of some batch starts.
func Base(batch *ledgerpb.Batch, get Lookup) uint64 {
	for batch.GetEarlierBase() != 0 && (batch.Mode != ModeReplace || !Sound(batch)) {
		batch = get(ledgerpb.BatchKey(batch.Entry, batch.EarlierBase)).GetBatch()
	}
	return batch.GetNumber()
}

func batchRecord(batch *ledgerpb.Batch) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Batch{Batch: batch}}
}

// recordBatch accepts a batch only in its turn and against the live version, so the batches of an
// entry form one line, each checked against what was published then.
func (t *transaction) recordBatch(batch *ledgerpb.Batch) (*stored, error) {
	task, entry, err := t.task(batch.Task, cataloger, worker)
	if err != nil {
		return nil, err
	}
	if err := CheckCollectable(task, entry); err != nil {
		return nil, err
	}
	before := t.get(ledgerpb.ResourceKey(entry.Code))
	resource := proto.CloneOf(before.GetResource())
	if batch.Entry != entry.Code || batch.Number != resource.GetLastBatch()+1 || batch.Previous != task.LastBatch ||
		batch.Version != entry.Live.Number || batch.Compaction != nil && batch.Compaction.ResourceRevision != before.GetRevision() {
		return nil, ErrBatchOrder.New()
	}
	if batch.Compaction != nil && len(resource.Unreconciled) > 0 {
		return nil, ErrUnreconciled.New(resource.Unreconciled[0])
	}
	if err := checkBatch(batch, t.content(entry.Code, entry.Live)); err != nil {
		return nil, err
	}
	if err := t.checkLineage(entry, batch); err != nil {
		return nil, err
	}
	if err := t.mend(batch, resource); err != nil {
		return nil, err
	}
	// A source that the node reads by itself may start over from a whole copy, whatever the task's mode.
	if batch.Mode != ModeReplace || task.Source == SourceUpload && batch.Compaction == nil {
		batch.Mode = task.Mode
	}
	batch.Epoch, batch.EarlierBase, batch.WithdrawnAt, batch.Reason = task.Epoch, resource.BaseBatch, 0, ""
	if batch.Rewrite, batch.DiscardedAt, batch.RecordedAt = nil, 0, 0; !batch.Encrypted {
		resource.Plain++
	}
	task.LastBatch, resource.LastBatch, resource.BaseBatch = batch.Number, batch.Number, cmp.Or(resource.BaseBatch, batch.Number)
	if !Sound(batch) && len(resource.Unreconciled) < maxUnreconciled {
		resource.Unreconciled = append(resource.Unreconciled, batch.Number)
	} else if Sound(batch) && batch.Mode == ModeReplace {
		resource.BaseBatch, resource.Unreconciled = batch.Number, nil
	}
	t.putResource(Collect, resource)
	t.put(ledgerpb.TaskKey(task.Id), Collect, taskRecord(task))
	return t.putNext(ledgerpb.BatchKey(entry.Code, batch.Number), Collect, batchRecord(batch)), nil
}

// checkBatch also works out the reconciliation's result, whatever the command says of it.
func checkBatch(batch *ledgerpb.Batch, live *ledgerpb.Content) error {
	var c checker
	c.needDigest("manifest", batch.Manifest)
	c.needDigest("row_root", batch.RowRoot)
	if len(batch.LakeId) > 128 || batch.LakeId == "" {
		c.add("lake_id", ErrForm.New(".{1,128}"))
	}
	if max(batch.Accepted, batch.Erased) > batch.Received || batch.Received-batch.Accepted != batch.SetAside {
		c.add("received", ErrBatchCounts.New())
	}
	if !batch.Encrypted && Sensitive(live) {
		c.add("encrypted", ErrBatchPlain.New())
	}
	c.need("mode", batch.Compaction == nil || batch.Mode == ModeReplace)
	c.quality(batch)
	if r := batch.Reconciliation; r != nil {
		if max(len(r.Database), len(r.Table), len(r.Kind), len(r.Period)) > 1024 {
			c.add("reconciliation", fault.ErrTooLong.New(1024))
		}
		c.need("reconciliation.held", r.Held >= r.Earlier && r.Held-r.Earlier == batch.Received)
		r.Result = Reconcile(r)
	}
	return c.err()
}

// mend withdraws the mismatched batch that a new one stands in for, unless that is done already.
func (t *transaction) mend(batch *ledgerpb.Batch, resource *ledgerpb.Resource) error {
	if batch.Mends == 0 {
		return nil
	}
	mended := t.get(ledgerpb.BatchKey(batch.Entry, batch.Mends)).GetBatch()
	if mended.GetTask() != batch.Task || mended.GetReconciliation().GetResult() != Mismatched {
		return fault.ErrNotFound.New(BatchNoun, strconv.FormatUint(batch.Mends, 10)).At("mends")
	}
	if mended.WithdrawnAt == 0 {
		t.withdraw(mended, "", resource)
	}
	return nil
}

func (t *transaction) withdraw(batch *ledgerpb.Batch, reason string, resource *ledgerpb.Resource) *stored {
	if Sound(batch) {
		resource.Withdrawals++
	}
	batch = proto.CloneOf(batch)
	batch.WithdrawnAt, batch.Reason = t.Time, reason
	resource.Unreconciled = slices.DeleteFunc(resource.Unreconciled, func(n uint64) bool { return n == batch.Number })
	if batch.Number == resource.BaseBatch {
		resource.BaseBatch = Base(batch, t.get)
	}
	return t.put(ledgerpb.BatchKey(batch.Entry, batch.Number), WithdrawBatch, batchRecord(batch))
}

// withdrawBatch takes a batch out of the current data. If it had replaced the data, the earlier data comes back.
func (t *transaction) withdrawBatch(c *ledgerpb.WithdrawBatch) (*stored, error) {
	entry, err := t.entry(c.Entry)
	if err != nil {
		return nil, err
	}
	if err := t.workFor(entry.Agency, cataloger, approver, reviewer); err != nil {
		return nil, err
	}
	var check checker
	check.needDigest("reason", c.Reason)
	batch := t.get(ledgerpb.BatchKey(c.Entry, c.Number)).GetBatch()
	resource := proto.CloneOf(t.get(ledgerpb.ResourceKey(c.Entry)).GetResource())
	switch {
	case batch == nil || batch.Epoch != resource.Epoch:
		return nil, fault.ErrNotFound.New(BatchNoun, strconv.FormatUint(c.Number, 10))
	case batch.WithdrawnAt != 0:
		return nil, ErrWithdrawn.New(c.Number)
	case c.Number < resource.BaseBatch:
		return nil, ErrReplaced.New(c.Number, resource.BaseBatch)
	case check.err() != nil:
		return nil, check.err()
	}
	withdrawn := t.withdraw(batch, c.Reason, resource)
	t.putResource(WithdrawBatch, resource)
	return withdrawn, nil
}

// checkSpan refuses a run of batches that may not leave the lake.
func (t *transaction) checkSpan(entry *ledgerpb.Entry, first, last uint64) error {
	for _, number := range []uint64{first, last} {
		switch batch := t.get(ledgerpb.BatchKey(entry.Code, number)).GetBatch(); {
		case batch.GetEpoch() != entry.Epoch || number > last:
			return fault.ErrNotFound.New(BatchNoun, strconv.FormatUint(number, 10))
		case batch.WithdrawnAt != 0:
			return ErrWithdrawn.New(number)
		case batch.DiscardedAt != 0:
			return ErrDiscarded.New(number)
		}
	}
	for _, number := range t.get(ledgerpb.ResourceKey(entry.Code)).GetResource().GetUnreconciled() {
		if first <= number && number <= last {
			return ErrUnreconciled.New(number)
		}
	}
	return t.checkDerived(entry, t.get(ledgerpb.BatchKey(entry.Code, last)).GetBatch())
}
