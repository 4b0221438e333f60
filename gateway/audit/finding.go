package audit

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const maxDetail = 20_000

// Finding is what an auditor holds against a node or an agency, as the ledger has it.
type Finding struct {
	ID        string   `json:"id"`
	Revision  uint64   `json:"revision"`
	State     string   `json:"state" enum:"open,answered,closed,withdrawn"`
	Severity  string   `json:"severity" enum:"low,medium,high"`
	Summary   string   `json:"summary"`
	Filer     string   `json:"filer" doc:"The node that filed it"`
	Automatic bool     `json:"automatic" doc:"A check filed it"`
	Node      string   `json:"node" doc:"Which must answer"`
	Agency    string   `json:"agency,omitempty"`
	Record    string   `json:"record,omitempty" doc:"The key of the record that it is about"`
	Lost      []string `json:"lost,omitempty" doc:"The batches and anchors that closing it writes off; not in lists"`
	// Deadline is set while an answer is owed.
	Deadline  *calendar.Deadline `json:"deadline,omitempty"`
	ChangedAt time.Time          `json:"changed_at"`
	Actions   []string           `json:"actions" doc:"The steps that the caller may take"`
	Steps     []FindingEvent     `json:"steps,omitempty" doc:"Oldest first; not in lists"`
}

// FindingEvent is one step in a finding's history.
type FindingEvent struct {
	Action string    `json:"action"`
	Time   time.Time `json:"time"`
	Actor  Actor     `json:"actor"`
	Remark string    `json:"remark,omitempty"`
	Detail string    `json:"detail,omitempty" doc:"Known only on the node where it was written"`
	Block  uint64    `json:"block"`
}

// FindingRequest files a finding.
type FindingRequest struct {
	Node     string `json:"node,omitempty" doc:"The agency's, or else this one. Only an audit node may name another"`
	Agency   string `json:"agency,omitempty" doc:"Its id, if one agency must answer"`
	Record   string `json:"record,omitempty" doc:"A key on the ledger, such as grant/310-4"`
	Severity string `json:"severity,omitempty" enum:"low,medium,high" doc:"medium by default"`
	Summary  string `json:"summary" doc:"It goes on the chain for ever, where every node can read it"`
	Detail   string `json:"detail,omitempty" doc:"It stays on this node"`
	Lost     bool   `json:"lost,omitempty" doc:"Name the batches and parts of logs that this node lacks, so that closing the finding writes them off"`
}

// FindingStep answers a finding, or decides on its answer.
type FindingStep struct {
	Action   string `json:"action" enum:"answer,close,reopen,withdraw"`
	Remark   string `json:"remark,omitempty" doc:"It goes on the chain; needed except to close"`
	Detail   string `json:"detail,omitempty" doc:"It stays on this node"`
	Revision uint64 `json:"revision,omitempty" doc:"As the caller read it; the current one by default"`
}

// FindingFilter narrows the list.
type FindingFilter struct {
	State string `query:"state" enum:"open,answered,closed,withdrawn"`
	page.Request
}

// typed undoes what a browser does to the line ends of a text box.
func typed(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

func (s *Service) saveDetail(ctx context.Context, detail string) (string, error) {
	if detail = typed(detail); detail == "" {
		return "", nil
	} else if utf8.RuneCountInString(detail) > maxDetail {
		return "", fault.ErrTooLong.New(maxDetail).At("detail")
	}
	return s.platform.Notes.Save(ctx, detail)
}

// File puts a finding on the ledger, and with it a deadline in the inbox of whoever must answer.
func (s *Service) File(ctx context.Context, who access.Principal, in FindingRequest) (Finding, error) {
	if err := who.Require(access.Auditor); err != nil {
		return Finding{}, err
	}
	id, err := s.file(ctx, who, in)
	if err != nil {
		return Finding{}, err
	}
	return s.Finding(ctx, who, id)
}

func (s *Service) file(ctx context.Context, who access.Principal, in FindingRequest) (string, error) {
	outcome, err := s.platform.Ledger.Do(ctx, who, in, func() (_ *ledgerpb.Command, err error) {
		ofAgency := s.platform.Index.Reader().Record(ledgerpb.AgencyKey(in.Agency)).GetAgency().GetNode()
		f := &ledgerpb.Finding{
			Node: cmp.Or(in.Node, ofAgency, s.platform.NodeID), Agency: in.Agency, Record: strings.TrimSpace(in.Record),
			Severity: cmp.Or(in.Severity, "medium"), Summary: typed(in.Summary),
		}
		if in.Lost {
			if f.Lost, err = s.lost(ctx); err != nil {
				return nil, err
			}
		}
		if f.Detail, err = s.saveDetail(ctx, in.Detail); err != nil {
			return nil, err
		}
		f.Id, err = s.platform.NewID(ctx, ledgerpb.FindingKey)
		return &ledgerpb.Command{Body: &ledgerpb.Command_FileFinding{FileFinding: f}}, err
	})
	return strings.TrimPrefix(outcome.GetKey(), ledgerpb.FindingKey("")), err
}

// StepFinding takes the next step on a finding.
func (s *Service) StepFinding(ctx context.Context, who access.Principal, id string, in FindingStep) (Finding, error) {
	current, err := s.Finding(ctx, who, id)
	if err != nil {
		return Finding{}, err
	}
	_, err = s.platform.Ledger.Do(ctx, who, []any{id, in}, func() (_ *ledgerpb.Command, err error) {
		step := &ledgerpb.StepFinding{Id: id, Revision: cmp.Or(in.Revision, current.Revision), Action: in.Action, Remark: typed(in.Remark)}
		step.Detail, err = s.saveDetail(ctx, in.Detail)
		return &ledgerpb.Command{Body: &ledgerpb.Command_StepFinding{StepFinding: step}}, err
	})
	if err != nil {
		return Finding{}, err
	}
	return s.Finding(ctx, who, id)
}

func seesFinding(who access.Principal, f *ledgerpb.Finding, reader *index.Reader) bool {
	return who.Is(Overseers...) || who.Role.InAgency() && f.Agency != "" && rules.Successor(f.Agency, reader.Record) == who.Agency
}

func (s *Service) findingOf(ctx context.Context, who access.Principal, item index.Item) (Finding, error) {
	f, reader := item.GetFinding(), s.platform.Index.Reader()
	out := Finding{
		ID: f.Id, Revision: item.Revision, State: f.State, Severity: f.Severity, Summary: f.Summary, Filer: f.Filer, Automatic: f.Automatic,
		Node: f.Node, Agency: rules.Successor(f.Agency, reader.Record), Record: f.Record, ChangedAt: item.Time(), Actions: []string{},
	}
	for _, action := range rules.FindingSteps.Values() {
		if rules.MayStepFinding(f, s.platform.NodeID, ledger.Actor(who), action, reader.Record) == nil {
			out.Actions = append(out.Actions, action)
		}
	}
	var err error
	out.Deadline, err = s.inbox.DeadlineOf(ctx, owed(item, reader))
	return out, cmp.Or(err, reader.Err)
}

// Finding returns a finding with its history, to an overseer or to the agency that it is against.
func (s *Service) Finding(ctx context.Context, who access.Principal, id string) (Finding, error) {
	history, err := s.platform.Index.History(ledgerpb.FindingKey(id))
	if err != nil || len(history) == 0 || !seesFinding(who, history[0].GetFinding(), s.platform.Index.Reader()) {
		return Finding{}, cmp.Or[error](err, fault.ErrNotFound.New(rules.FindingNoun, id))
	}
	out, err := s.findingOf(ctx, who, history[len(history)-1])
	if err != nil {
		return Finding{}, err
	}
	out.Lost = history[0].GetFinding().Lost
	for _, item := range history {
		event := FindingEvent{Action: item.Stamp.GetAction(), Time: item.Time(), Remark: item.GetFinding().Remark, Block: item.Place.Block}
		if event.Actor, err = s.actor(ctx, item.Stamp, true); err != nil {
			return Finding{}, err
		}
		if event.Detail, err = s.platform.Notes.Text(ctx, item.GetFinding().Detail); err != nil {
			return Finding{}, err
		}
		out.Steps = append(out.Steps, event)
	}
	return out, nil
}

// Findings pages those that the caller may see, the latest change first.
func (s *Service) Findings(ctx context.Context, who access.Principal, in FindingFilter) (page.Of[Finding], error) {
	if problem := rules.FindingStates.Check(in.State); problem != nil {
		return page.Of[Finding]{}, problem.At("state")
	}
	items, err := s.platform.Index.Select(index.Shelf{Kind: index.Findings, Party: who.Agency}, in.Request, func(g index.Group) bool {
		return cmp.Or(in.State, g.State) == g.State && (who.Is(Overseers...) || who.Role.InAgency())
	}, nil)
	if err != nil {
		return page.Of[Finding]{}, err
	}
	return page.Map(items, func(item index.Item) (Finding, error) { return s.findingOf(ctx, who, item) })
}

// owed is the task that a finding leaves, which has only a subject once it is answered.
func owed(item index.Item, reader *index.Reader) inbox.Task {
	f := item.GetFinding()
	if f.State != rules.FindingOpen {
		return inbox.Task{Subject: item.Key}
	}
	task := inbox.Task{
		Subject: item.Key, Kind: "finding.answer", Node: f.Node, Agency: rules.Successor(f.Agency, reader.Record), Link: "/findings/" + f.Id,
		Text: say("Answer the audit finding %s", "答复审计发现 %s", f.Id), Since: time.UnixMilli(f.AskedAt), Days: rules.AnswerDays,
	}
	if task.Agency != "" {
		task.Role = access.Approver
	}
	return task
}

func trackFinding(change index.Change, reader *index.Reader) []inbox.Task {
	if change.GetFinding() == nil {
		return nil
	}
	return []inbox.Task{owed(change.Item, reader)}
}
