package rules

import "github.com/catalogchain/catalogchain/proto/ledgerpb"

// The states of a task, which follow from its record and its entry's.
const (
	TaskOpen      = "open"
	TaskPaused    = "paused"
	TaskSuspended = "suspended" // the entry is offline
	TaskOutdated  = "outdated"  // the entry's structure has changed
	TaskClosed    = "closed"
)

// TaskState says how a task stands.
func TaskState(task *ledgerpb.Task, entry *ledgerpb.Entry) string {
	switch {
	case task.Closed:
		return TaskClosed
	case task.Epoch != entry.GetEpoch():
		return TaskOutdated
	case entry.GetOffline():
		return TaskSuspended
	case task.Paused:
		return TaskPaused
	}
	return TaskOpen
}
