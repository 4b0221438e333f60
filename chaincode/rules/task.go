package rules

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The actions of collection.
const (
	StartTask = "start_task"
	CloseTask = "close_task"
	Collect   = "collect"
)

// Faults in collection.
var (
	ErrNotLive = fault.Define(fault.Conflict, "entry.not_live",
		"the entry %s is not a published data entry", "目录 %s 不是已发布的数据目录")
	ErrNoKey = fault.Define(fault.Invalid, "task.no_key",
		"merging needs an entry with key items", "按主键合并要求目录含有主键信息项")
	ErrTaskClosed = fault.Define(fault.Conflict, "task.closed",
		"the task %s is closed", "归集任务 %s 已关闭")
	ErrTaskOutdated = fault.Define(fault.Conflict, "task.outdated",
		"the entry's structure has changed since the task %s began; start a new task", "归集任务 %s 发起后目录结构已变更，请重新发起任务")
	ErrBatchOrder = fault.Define(fault.Conflict, "batch.order",
		"the entry got another batch or version while this batch was being made", "生成本批次期间，目录已有新的批次或版本")
	ErrBatchCounts = fault.Define(fault.Invalid, "batch.counts",
		"the rows received must equal those accepted and those set aside", "接收行数应等于入库行数与问题行数之和")
	ErrBatchPlain = fault.Define(fault.Invalid, "batch.plain",
		"a sensitive entry's data must be stored encrypted", "敏感目录的数据必须加密存储")
)

func taskRecord(task *ledgerpb.Task) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Task{Task: task}}
}

func (t *transaction) putResource(action string, resource *ledgerpb.Resource) {
	t.put(ledgerpb.ResourceKey(resource.Entry), action, &ledgerpb.Record{Body: &ledgerpb.Record_Resource{Resource: resource}})
}

// CheckLive refuses an entry that is not a published data entry.
func CheckLive(entry *ledgerpb.Entry) error {
	if entry.Level != LevelData || State(entry) != StatePublished {
		return ErrNotLive.New(entry.Code)
	}
	return nil
}

// Attached reports whether an entry has data in its present structure (已挂接).
func Attached(entry *ledgerpb.Entry, resource *ledgerpb.Resource) bool {
	return resource.GetBaseBatch() != 0 && resource.Epoch == entry.Epoch
}

// CheckCollectable refuses a task that cannot take a batch now.
func CheckCollectable(task *ledgerpb.Task, entry *ledgerpb.Entry) error {
	switch {
	case task.Closed:
		return ErrTaskClosed.New(task.Id)
	case task.Epoch != entry.Epoch:
		return ErrTaskOutdated.New(task.Id)
	}
	return CheckLive(entry)
}

// startTask takes the id, entry, source and mode from its command.
func (t *transaction) startTask(c *ledgerpb.Task) (*stored, error) {
	entry, err := t.entry(c.Entry)
	if err != nil {
		return nil, err
	}
	if err := t.workFor(entry.Agency, cataloger); err != nil {
		return nil, err
	}
	if err := CheckLive(entry); err != nil {
		return nil, err
	}
	key := ledgerpb.TaskKey(c.Id)
	if err := t.newID(c.Id, key, TaskNoun); err != nil {
		return nil, err
	}
	var check checker
	check.needChoice("source", c.Source, Sources)
	check.needChoice("mode", c.Mode, Modes)
	if c.Mode == ModeMerge && !slices.ContainsFunc(t.content(entry.Code, entry.Live).Items, (*ledgerpb.Item).GetKey) {
		check.add("mode", ErrNoKey.New())
	}
	if err := check.err(); err != nil {
		return nil, err
	}
	// From now on the structure is in use, and changing it takes the entry offline first.
	if resource := t.get(ledgerpb.ResourceKey(entry.Code)).GetResource(); resource.GetEpoch() != entry.Epoch {
		t.putResource(StartTask, &ledgerpb.Resource{Entry: entry.Code, Epoch: entry.Epoch, LastBatch: resource.GetLastBatch()})
	}
	task := &ledgerpb.Task{Id: c.Id, Entry: entry.Code, Agency: entry.Agency, Source: c.Source, Mode: c.Mode, Epoch: entry.Epoch}
	return t.put(key, StartTask, taskRecord(task)), nil
}

// task returns a copy of a task, with its entry, whose owner the actor must act for.
func (t *transaction) task(id string, roles ...string) (*ledgerpb.Task, *ledgerpb.Entry, error) {
	task := t.get(ledgerpb.TaskKey(id)).GetTask()
	if task == nil {
		return nil, nil, fault.ErrNotFound.New(TaskNoun, clip(id))
	}
	entry, err := t.entry(task.Entry)
	if err != nil {
		return nil, nil, err
	}
	return proto.CloneOf(task), entry, t.workFor(entry.Agency, roles...)
}

func (t *transaction) closeTask(c *ledgerpb.CloseTask) (*stored, error) {
	task, _, err := t.task(c.Id, cataloger, approver, reviewer)
	if err != nil {
		return nil, err
	}
	if task.Closed {
		return nil, ErrTaskClosed.New(task.Id)
	}
	task.Closed = true
	return t.put(ledgerpb.TaskKey(c.Id), CloseTask, taskRecord(task)), nil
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
	resource := t.get(ledgerpb.ResourceKey(entry.Code)).GetResource()
	if batch.Entry != entry.Code || batch.Number != resource.GetLastBatch()+1 || batch.Previous != task.LastBatch ||
		batch.Version != entry.Live.Number {
		return nil, ErrBatchOrder.New()
	}
	var c checker
	c.needDigest("manifest", batch.Manifest)
	c.needDigest("row_root", batch.RowRoot)
	if len(batch.LakeId) > 128 || batch.LakeId == "" {
		c.add("lake_id", ErrForm.New(".{1,128}"))
	}
	if batch.Accepted > batch.Received || batch.Received-batch.Accepted != batch.SetAside {
		c.add("received", ErrBatchCounts.New())
	}
	if !batch.Encrypted && Sensitive(t.content(entry.Code, entry.Live)) {
		c.add("encrypted", ErrBatchPlain.New())
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	base := resource.GetBaseBatch()
	if base == 0 || task.Mode == ModeReplace {
		base = batch.Number
	}
	t.putResource(Collect, &ledgerpb.Resource{Entry: entry.Code, Epoch: entry.Epoch, LastBatch: batch.Number, BaseBatch: base})
	task.LastBatch, batch.Epoch, batch.Mode = batch.Number, task.Epoch, task.Mode
	t.put(ledgerpb.TaskKey(task.Id), Collect, taskRecord(task))
	return t.putNext(ledgerpb.BatchKey(entry.Code, batch.Number), Collect,
		&ledgerpb.Record{Body: &ledgerpb.Record_Batch{Batch: batch}}), nil
}
