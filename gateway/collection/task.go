package collection

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a task. Only an open one takes data.
const (
	Open      = rules.TaskOpen
	Paused    = rules.TaskPaused
	Suspended = rules.TaskSuspended
	Outdated  = rules.TaskOutdated
	Closed    = rules.TaskClosed
)

// TaskStates lists the states of a task.
var TaskStates = []string{Open, Paused, Suspended, Outdated, Closed}

// readers may see tasks and runs: an agency's staff their own, and the others all.
var readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// managers may stop a task, or withdraw what it collected.
var managers = []access.Role{access.Cataloger, access.Approver, access.Reviewer}

// Task is a collection task (归集任务).
type Task struct {
	ID         string    `json:"id"`
	Entry      string    `json:"entry"`
	EntryName  string    `json:"entry_name"`
	Agency     string    `json:"agency"`
	AgencyName string    `json:"agency_name"`
	Source     string    `json:"source"`
	Mode       string    `json:"mode"`
	State      string    `json:"state" enum:"open,paused,suspended,outdated,closed"`
	LastBatch  uint64    `json:"last_batch" doc:"0 until the task has collected one"`
	ChangedAt  time.Time `json:"changed_at"`
	// Items are the columns that the task expects. Lists leave them out, and so does an outdated task.
	Items []Item `json:"items,omitempty"`
	// Fetching is set where this node fetches the rows itself. Lists leave it out.
	Fetching *Fetching `json:"fetching,omitempty"`
}

// Item is one column that a task expects.
type Item struct {
	Name     string `json:"name"`
	Field    string `json:"field,omitempty"`
	Type     string `json:"type"`
	Length   uint32 `json:"length,omitempty"`
	Scale    uint32 `json:"scale,omitempty"`
	Key      bool   `json:"key,omitempty"`
	Required bool   `json:"required,omitempty"`
	CodeList string `json:"code_list,omitempty"`
}

// TaskRequest starts a task.
type TaskRequest struct {
	Entry  string `json:"entry" doc:"The code of a published data entry"`
	Mode   string `json:"mode" doc:"replace, merge or append"`
	Source string `json:"source,omitempty" doc:"upload; other sources have operations of their own"`
}

// TaskQuery selects tasks.
type TaskQuery struct {
	Entry string `query:"entry"`
	State string `query:"state" doc:"open, paused, suspended, outdated or closed"`
	page.Request
}

// Start begins a task on a published data entry of the caller's agency.
func (s *Service) Start(ctx context.Context, who access.Principal, in TaskRequest) (Task, error) {
	if in.Source = cmp.Or(in.Source, rules.SourceUpload); in.Source != rules.SourceUpload {
		return Task{}, fault.ErrChoice.New(quality.Excerpt(in.Source), rules.SourceUpload).At("source")
	}
	return s.start(ctx, who, in, in, func(string) error { return nil })
}

// start calls prepare with the new task's id before the ledger has the task.
func (s *Service) start(ctx context.Context, who access.Principal, in TaskRequest, asked any, prepare func(id string) error) (Task, error) {
	if err := who.Require(access.Cataloger); err != nil {
		return Task{}, err
	}
	outcome, err := s.Ledger.Do(ctx, who, asked, func() (*ledgerpb.Command, error) {
		task := &ledgerpb.Task{Entry: catalog.ParseCode(in.Entry), Mode: in.Mode, Source: in.Source}
		if task.Entry == "" {
			return nil, fault.ErrRequired.New().At("entry")
		}
		var err error
		if task.Id, err = s.NewID(ctx, ledgerpb.TaskKey); err == nil {
			err = prepare(task.Id)
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_StartTask{StartTask: task}}, err
	})
	if fault.ErrNotFound.Is(err) || rules.ErrNotLive.Is(err) || rules.ErrOtherAgency.Is(err) {
		err = fault.From(err).At("entry")
	}
	return s.written(outcome, err)
}

// Close ends a task. Its batches stay, and any run that is not yet on the ledger fails.
func (s *Service) Close(ctx context.Context, who access.Principal, id string) (Task, error) {
	if err := who.Require(managers...); err != nil {
		return Task{}, err
	}
	return s.written(s.Ledger.Do(ctx, who, []string{rules.CloseTask, id}, func() (*ledgerpb.Command, error) {
		task, entry, err := s.find(who, id)
		if err == nil {
			err = s.checkClosable(ctx, task.GetTask(), entry)
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_CloseTask{CloseTask: &ledgerpb.CloseTask{Id: id}}}, err
	}))
}

func (s *Service) written(outcome *ledgerpb.Outcome, err error) (Task, error) {
	if err != nil {
		return Task{}, err
	}
	item, err := s.Written(outcome)
	if err != nil {
		return Task{}, err
	}
	return s.showTask(item)
}

// find returns a task that the caller may see, and its entry.
func (s *Service) find(who access.Principal, id string) (index.Item, *ledgerpb.Entry, error) {
	if err := who.Require(readers...); err != nil {
		return index.Item{}, nil, err
	}
	task, err := s.Find(ledgerpb.TaskKey, rules.TaskNoun, id)
	if err != nil {
		return task, nil, err
	}
	entry, err := s.Find(ledgerpb.EntryKey, rules.EntryNoun, task.GetTask().Entry)
	if err == nil && who.Role.InAgency() && entry.GetEntry().Agency != who.Agency {
		err = rules.ErrOtherAgency.New()
	}
	return task, entry.GetEntry(), err
}

// Task returns a task with the columns that it expects.
func (s *Service) Task(ctx context.Context, who access.Principal, id string) (Task, error) {
	item, entry, err := s.find(who, id)
	if err != nil {
		return Task{}, err
	}
	task, err := s.showTask(item)
	if err == nil && task.Source != rules.SourceUpload {
		task.Fetching, err = s.fetching(ctx, id)
	}
	if err != nil || item.GetTask().Epoch != entry.Epoch {
		return task, err
	}
	x := s.Index.Reader()
	for _, i := range x.Content(entry.Code, entry.Live).GetItems() {
		task.Items = append(task.Items, Item{i.Name, i.Field, i.Type, i.Length, i.Scale, i.Key, i.Required, i.CodeList})
	}
	return task, x.Err
}

// Tasks lists the tasks that the caller may see, the latest change first.
func (s *Service) Tasks(_ context.Context, who access.Principal, q TaskQuery) (page.Of[Task], error) {
	if err := who.Require(readers...); err != nil {
		return page.Of[Task]{}, err
	}
	if q.State != "" && !slices.Contains(TaskStates, q.State) {
		return page.Of[Task]{}, fault.ErrChoice.New(quality.Excerpt(q.State), strings.Join(TaskStates, ", ")).At("state")
	}
	var items page.Of[index.Item]
	var err error
	if q.Entry == "" {
		items, err = s.Index.Select(index.Shelf{Kind: index.Tasks, Party: who.Agency}, q.Request, index.InState(q.State), nil)
	} else {
		x := s.Index.Reader()
		items, err = s.Index.Page(index.TasksOf(catalog.ParseCode(q.Entry)), q.Request, func(item index.Item) bool {
			entry := x.Record(ledgerpb.EntryKey(item.GetTask().Entry)).GetEntry()
			return (q.State == "" || rules.TaskState(item.GetTask(), entry) == q.State) && (!who.Role.InAgency() || entry.GetAgency() == who.Agency)
		})
		err = cmp.Or(err, x.Err)
	}
	if err != nil {
		return page.Of[Task]{}, err
	}
	return page.Map(items, s.showTask)
}

func (s *Service) showTask(item index.Item) (Task, error) {
	x, task := s.Index.Viewer(), item.GetTask()
	entry := x.Record(ledgerpb.EntryKey(task.Entry)).GetEntry()
	shown := Task{
		ID: task.Id, Entry: task.Entry, EntryName: entry.GetLive().GetName(), Agency: entry.GetAgency(), AgencyName: x.AgencyName(entry.GetAgency()),
		Source: task.Source, Mode: task.Mode, State: rules.TaskState(task, entry), LastBatch: task.LastBatch, ChangedAt: item.Time(),
	}
	return shown, x.Err
}
