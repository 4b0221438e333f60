package inbox

import (
	"fmt"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Working days for the catalog's steps. The law sets all but SignDays.
const (
	// SignDays is for a head's sign-off of the agency's own request, of whatever kind.
	SignDays      = 3
	ReviewDays    = 2
	DutyDays      = 10
	DutyExtension = 5
)

// EntryLink is the console's page of an entry.
func EntryLink(code string) string { return "/entries/" + strings.Replace(code, "/", "-", 1) }

// NegativeLink is the console's page of an entry's place on the negative list.
func NegativeLink(code string) string { return "/lists/negative/" + strings.Replace(code, "/", "-", 1) }

// trackEntry follows an entry through review, and asks for the catalog to follow a change in duties.
func (s *Service) trackEntry(change index.Change, _ *index.Reader) (tasks []Task) {
	entry, before := change.GetEntry(), change.Before.GetEntry()
	if entry.GetNode() != s.platform.NodeID {
		return nil
	}
	name := rules.Proposed(entry).GetName()
	task := Task{Subject: change.Key, Entry: entry.Code, Link: EntryLink(entry.Code), Since: change.Time()}
	switch {
	case entry.Stage == rules.StateSubmitted:
		task.Kind, task.Agency, task.Role, task.Days = "entry.sign", entry.Agency, access.Approver, SignDays
		task.Text = fault.Textf("Sign off “%s”", "签批目录“%s”", name)
	case entry.Stage == rules.StateSigned:
		task.Kind, task.Days, task.Text = "entry.review", ReviewDays, fault.Textf("Review “%s”", "审核目录“%s”", name)
	case before.GetStage() != rules.StateSubmitted && before.GetStage() != rules.StateSigned:
		return nil
	}
	tasks = append(tasks, task)
	if action := change.Stamp.Action; entry.Level == rules.LevelDuty && before.GetLive() != nil && (action == rules.Publish || action == rules.TakeOffline) {
		task.Subject, task.Kind, task.Agency = fmt.Sprint("duty ", entry.Code), "entry.duty", entry.Agency
		task.Days, task.Manual, task.Extension = DutyDays, true, DutyExtension
		task.Text = fault.Textf("Update the catalog after the change in the duty “%s”", "职责“%s”已调整，请更新相关目录", name)
		tasks = append(tasks, task)
	}
	return tasks
}
