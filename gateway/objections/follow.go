package objections

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// confirmDays is how long an objector has before it is reminded. No rule sets it.
const confirmDays = 5

func link(o *ledgerpb.Objection) string { return "/objections/" + o.Id }

// track keeps a task in the inbox of whichever side's turn it is.
func track(change index.Change, x *index.Reader) []inbox.Task {
	o := change.GetObjection()
	if o == nil {
		return nil
	}
	task := inbox.Task{Subject: change.Key, Entry: o.Entry, Link: link(o), Agency: o.Provider, Since: time.UnixMilli(o.AskedAt), Days: rules.AnswerDays}
	switch name := entryName(o.Entry, x); o.State {
	case rules.ObjectionRaised:
		task.Kind, task.Text = "objection.answer", fault.Textf("Answer objection %s to “%s”", "答复异议 %s（“%s”）", o.Id, name)
	case rules.ObjectionAccepted:
		task.Kind, task.Text = "objection.correct", fault.Textf("Correct “%[2]s” for objection %[1]s", "按异议 %s 更正“%s”并重新归集", o.Id, name)
		if change.Stamp.GetAction() == rules.UpholdObjection {
			task.Since = change.Time()
		}
	case rules.ObjectionCorrected, rules.ObjectionRejected:
		task.Kind, task.Text = "objection.confirm", fault.Textf("Confirm or reopen objection %s to “%s”", "确认异议 %s（“%s”）的办理结果", o.Id, name)
		task.Agency, task.Since, task.Days = o.Objector, change.Time(), confirmDays
	}
	return []inbox.Task{task}
}

// told has what each step tells the provider and the objector, as formats over the id and the entry's name.
var told = map[string]struct {
	provider, objector bool
	english, chinese   string
}{
	rules.RaiseObjection:   {true, false, "Objection %s was raised to “%s”.", "收到异议 %s：“%s”的数据有待核实。"},
	rules.AcceptObjection:  {false, true, "Objection %s to “%s” was accepted, and the data will be corrected.", "异议 %s（“%s”）已受理，提供方将更正数据。"},
	rules.RejectObjection:  {false, true, "The provider contests objection %s to “%s”.", "提供方不认可异议 %s（“%s”）。"},
	rules.CorrectObjection: {false, true, "After objection %s, “%s” was corrected.", "异议 %s 所涉“%s”的数据已更正。"},
	rules.ConfirmObjection: {true, false, "Objection %s to “%s” is settled.", "异议 %s（“%s”）已办结。"},
	rules.ReopenObjection:  {true, false, "Objection %s to “%s” was reopened.", "异议 %s（“%s”）被退回重办。"},
	rules.Withdraw:         {true, false, "Objection %s to “%s” was withdrawn.", "异议 %s（“%s”）已撤回。"},
	rules.UpholdObjection:  {true, true, "The reviewer has upheld objection %s to “%s”.", "主管部门裁定异议 %s（“%s”）成立。"},
	rules.DismissObjection: {true, true, "The reviewer has dismissed objection %s to “%s”.", "主管部门裁定异议 %s（“%s”）不成立。"},
}

// follow tells this node's people of each step, whichever node took it, and has the platform
// object to the rows that this node's batches set aside.
func (s *Service) follow(changes []index.Change) error {
	ctx, x := context.Background(), s.platform.Index.Reader()
	var notices []inbox.Notice
	for _, change := range changes {
		switch batch := change.GetBatch(); {
		case change.Origin != nil: // dealt with on the earlier chain
		case change.GetObjection() != nil:
			notices = append(notices, s.notices(change, x)...)
		case batch.GetSetAside() > 0 && change.Revision == 1 && change.Stamp.Node == s.platform.NodeID && rules.Sound(batch):
			if err := s.platform.Jobs.Enqueue(ctx, setAsideJob{batch.Entry, batch.Number}); err != nil {
				return err
			}
		}
	}
	return cmp.Or(x.Err, s.inbox.Post(ctx, notices...))
}

func (s *Service) notices(change index.Change, x *index.Reader) (notices []inbox.Notice) {
	o, action := change.GetObjection(), change.Stamp.GetAction()
	name, step := entryName(o.Entry, x), told[action]
	tell := func(agency, kind string, text fault.Text) {
		// The platform is the reviewers of the provider's node.
		if x.Record(ledgerpb.AgencyKey(cmp.Or(agency, o.Provider))).GetAgency().GetNode() == s.platform.NodeID {
			notices = append(notices, inbox.Notice{
				Agency: agency, Kind: kind, Text: text, Entry: o.Entry, Link: link(o), Time: change.Time(), Cause: fmt.Sprintf("%s %x %s", kind, change.Hash(), text.EN),
			})
		}
	}
	if step.provider {
		tell(o.Provider, "objection."+action, fault.Textf(step.english, step.chinese, o.Id, name))
	}
	if step.objector {
		tell(o.Objector, "objection."+action, fault.Textf(step.english, step.chinese, o.Id, name))
	}
	for i := 0; action == rules.CorrectObjection && i < len(o.Told); i++ {
		grant := x.Record(ledgerpb.GrantKey(o.Told[i])).GetGrant()
		if grant.GetEntry() != o.Entry {
			tell(grant.GetConsumer(), "objection.wrong_source", fault.Textf(
				"Data that you received of “%s” was derived from wrong data of “%s”, which has been corrected (objection %s). The entry's next refresh has the correction.",
				"贵部门已获取的主题目录“%s”使用了“%s”的错误数据，来源现已更正（异议 %s），主题目录刷新后即为更正后的数据。", entryName(grant.GetEntry(), x), name, o.Id))
			continue
		}
		tell(grant.GetConsumer(), "objection.wrong_rows", fault.Textf(
			"Data that you received of “%s” was wrong, and has been corrected (objection %s). A continuing delivery brings the correction; otherwise fetch the data again.",
			"贵部门已获取的“%s”数据有误，现已更正（异议 %s）。持续交付会自动同步；其他方式请重新获取。", name, o.Id))
	}
	return notices
}

type setAsideJob struct {
	Entry string `json:"entry"`
	Batch uint64 `json:"batch"`
}

func (setAsideJob) Kind() string { return "object_to_set_aside" }

// objectToSetAside raises the platform's objection to a batch's problem rows. An entry has one such
// objection at a time, so that a task that runs every second does not raise thousands; while it is
// open, the provider is told of further rows once a day.
func (s *Service) objectToSetAside(ctx context.Context, job *river.Job[setAsideJob]) error {
	code, x := job.Args.Entry, s.platform.Index.Reader()
	batch := x.Item(ledgerpb.BatchKey(code, job.Args.Batch))
	if x.Err != nil || !batch.Found() {
		return cmp.Or(x.Err, river.JobSnooze(time.Second)) // its block is still being applied
	}
	var earlier int
	var own, covered bool
	err := s.platform.Index.Since(index.ObjectionsOf(code), 0, func(item index.Item) error {
		if o := item.GetObjection(); o.Subject == rules.SubjectSetAside {
			earlier++
			own = own || o.Batch == job.Args.Batch
			covered = covered || rules.ObjectionOpen(o) && o.State != rules.ObjectionCorrected || item.Place.Block > batch.Place.Block
		}
		return nil
	})
	switch {
	case err != nil || own || batch.GetBatch().WithdrawnAt != 0:
		return err
	case covered:
		return s.inbox.Post(ctx, inbox.Notice{
			Agency: x.Record(ledgerpb.EntryKey(code)).GetEntry().GetAgency(), Kind: "quality.set_aside", Entry: code, Time: batch.Time(),
			Text:  fault.Textf("Batch %d of “%s” has rows set aside: %d.", "“%[2]s”第 %[1]d 批次有 %[3]d 行问题数据。", job.Args.Batch, entryName(code, x), batch.GetBatch().SetAside),
			Link:  inbox.EntryLink(code) + "/quality",
			Cause: "set aside " + code + batch.Time().In(platform.Zone).Format(time.DateOnly),
		})
	}
	// Two jobs that both find none open share a key, and the ledger takes one.
	_, err = s.platform.Ledger.Do(ledger.WithKey(ctx, fmt.Sprint("set aside ", code, " ", earlier)), access.Node, nil, func() (*ledgerpb.Command, error) {
		return s.raising(ctx, &ledgerpb.Objection{Entry: code, Batch: job.Args.Batch, Subject: rules.SubjectSetAside}, Statement{})
	})
	return err
}
