package rules

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The actions of collection.
const (
	StartTask     = "start_task"
	CloseTask     = "close_task"
	PauseTask     = "pause_task"
	ResumeTask    = "resume_task"
	Collect       = "collect"
	WithdrawBatch = "withdraw_batch"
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
	ErrTaskPaused = fault.Define(fault.Conflict, "task.paused",
		"the task %s is paused", "归集任务 %s 已暂停")
	ErrTaskNotPaused = fault.Define(fault.Conflict, "task.not_paused",
		"the task %s is not paused", "归集任务 %s 未暂停")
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
	case task.Paused:
		return ErrTaskPaused.New(task.Id)
	}
	return CheckLive(entry)
}

// startTask takes the id, entry, source and mode from its command.
func (t *transaction) startTask(c *ledgerpb.Task) (*stored, error) {
	entry, err := t.entry(c.Entry)
	if err != nil {
		return nil, err
	}
	derived, role := c.Source == SourceDerived, cataloger
	if derived { // the node starts it once the entry is published
		role = worker
	}
	if err := t.workFor(entry.Agency, role); err != nil {
		return nil, err
	}
	if err := CheckLive(entry); err != nil {
		return nil, err
	}
	if derived != (t.content(entry.Code, entry.Live).Derivation != nil) || derived && c.Mode != ModeReplace {
		return nil, ErrLayerFixed.New().At("entry")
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
		t.putResource(StartTask, &ledgerpb.Resource{
			Entry: entry.Code, Epoch: entry.Epoch, LastBatch: resource.GetLastBatch(),
			Withdrawals: resource.GetWithdrawals(),
			Erasures:    resource.GetErasures(), ErasedAt: resource.GetErasedAt(), Rewrites: resource.GetRewrites(), Plain: resource.GetPlain(),
		})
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

// pauseTask is also the node's own way to stop a task whose source no longer fits.
func (t *transaction) pauseTask(c *ledgerpb.PauseTask) (*stored, error) {
	task, _, err := t.task(c.Id, cataloger, approver, reviewer, worker)
	switch {
	case err != nil:
		return nil, err
	case task.Closed:
		return nil, ErrTaskClosed.New(task.Id)
	case task.Paused && c.Paused:
		return nil, ErrTaskPaused.New(task.Id)
	case !task.Paused && !c.Paused:
		return nil, ErrTaskNotPaused.New(task.Id)
	}
	action := ResumeTask
	if task.Paused = c.Paused; task.Paused {
		action = PauseTask
	}
	return t.put(ledgerpb.TaskKey(c.Id), action, taskRecord(task)), nil
}
