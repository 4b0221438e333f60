package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a finding. It ends in one of the last two.
const (
	FindingOpen      = "open"
	FindingAnswered  = "answered"
	FindingClosed    = "closed"
	FindingWithdrawn = "withdrawn"
)

// The actions on a finding, besides Withdraw.
const (
	FileFinding   = "file"
	AnswerFinding = "answer"
	CloseFinding  = "close"
	ReopenFinding = "reopen"
)

// SeverityHigh is the gravest.
const SeverityHigh = "high"

// MaxLost is how many records one finding may write off.
const MaxLost = 5000

// The vocabularies of a finding.
var (
	FindingNoun   = fault.Text{EN: "finding", ZH: "审计发现"}
	FindingStates = Vocabulary{
		NewTerm(FindingOpen, "Awaiting an answer", "待答复"),
		NewTerm(FindingAnswered, "Awaiting the auditor", "待审计复核"),
		NewTerm(FindingClosed, "Closed", "已销号"),
		NewTerm(FindingWithdrawn, "Withdrawn", "已撤回"),
	}
	FindingSteps = Vocabulary{
		NewTerm(AnswerFinding, "Answer", "答复"),
		NewTerm(CloseFinding, "Accept and close", "复核销号"),
		NewTerm(ReopenFinding, "Send back", "退回重办"),
		NewTerm(Withdraw, "Withdraw", "撤回"),
	}
	Severities = Vocabulary{NewTerm("low", "Low", "低"), NewTerm("medium", "Medium", "中"), NewTerm(SeverityHigh, "High", "高")}
)

// ErrLost refuses a finding that would write off what it may not.
var ErrLost = fault.Define(fault.Invalid, "finding.lost",
	"only an auditor's finding against a whole node writes off losses, and only of that node's batches and anchors",
	"只有审计员针对整个节点的审计发现才能核销缺失，且仅限该节点的批次和锚定记录")

// auditsOnly reports whether a command is one of the few that an audit node may send.
func auditsOnly(command *ledgerpb.Command) bool {
	switch body := command.Body.(type) {
	case *ledgerpb.Command_Verify, *ledgerpb.Command_FileFinding, *ledgerpb.Command_StepFinding,
		*ledgerpb.Command_Inquire, *ledgerpb.Command_AnswerInquiry:
		return true
	case *ledgerpb.Command_RecordAnchor:
		return len(body.RecordAnchor.GetUses()) == 0
	}
	return false
}

// mayAudit lets a node audit itself, and an audit node any.
func (t *transaction) mayAudit(node string) error {
	switch {
	case t.get(ledgerpb.NodeKey(node)) == nil:
		return ErrNode.New(clip(node)).At("node")
	case node != t.Node && t.node().Kind != NodeAudit:
		return ErrOtherNode.New().At("node")
	}
	return nil
}

func findingRecord(f *ledgerpb.Finding) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Finding{Finding: f}}
}

func (t *transaction) fileFinding(c *ledgerpb.Finding) (*stored, error) {
	key := ledgerpb.FindingKey(c.Id)
	if err := cmp.Or(t.as(auditor, worker), t.newID(c.Id, key, FindingNoun), t.mayAudit(c.Node)); err != nil {
		return nil, err
	}
	var check checker
	check.needChoice("severity", c.Severity, Severities)
	check.needText("summary", c.Summary)
	check.text("summary", c.Summary, MaxDescription)
	check.digest("detail", c.Detail)
	if c.Agency != "" && t.get(ledgerpb.AgencyKey(c.Agency)).GetAgency().GetNode() != c.Node {
		check.add("agency", fault.ErrNotFound.New(AgencyNoun, clip(c.Agency)))
	}
	if c.Record != "" && (strings.ContainsFunc(c.Record, unicode.IsControl) || t.get(c.Record) == nil) {
		check.add("record", fault.ErrNotFound.New(fault.Text{EN: "record", ZH: "记录"}, clip(c.Record)))
	}
	t.checkLost(&check, c)
	if err := check.err(); err != nil {
		return nil, err
	}
	return t.put(key, FileFinding, findingRecord(&ledgerpb.Finding{
		Id: c.Id, Filer: t.Node, Node: c.Node, Agency: c.Agency, Record: c.Record, Severity: c.Severity, Summary: c.Summary,
		Detail: c.Detail, Automatic: t.actor.Role == worker, State: FindingOpen, AskedAt: t.Time, Lost: c.Lost,
	})), nil
}

// checkLost lets a loss be filed only by a person, and against a whole node, which must then answer for it.
func (t *transaction) checkLost(check *checker, c *ledgerpb.Finding) {
	unfit := func(key string) bool {
		return !strings.HasPrefix(key, "batch/") && !strings.HasPrefix(key, ledgerpb.AnchorKey("")) || strings.ContainsFunc(key, unicode.IsControl)
	}
	switch {
	case len(c.Lost) == 0:
	case len(c.Lost) > MaxLost:
		check.add("lost", fault.ErrTooMany.New(MaxLost))
	case t.actor.Role != auditor || c.Agency != "" || slices.ContainsFunc(c.Lost, unfit):
		check.add("lost", ErrLost.New())
	default:
		if t.load(c.Lost...); slices.ContainsFunc(c.Lost, func(key string) bool { return t.get(key).GetStamp().GetNode() != c.Node }) {
			check.add("lost", ErrLost.New())
		}
	}
}

// MayStepFinding refuses a step that is not this actor's to take now. Only an auditor of the node that
// filed a finding ends it, and one that a check filed cannot end without an answer.
func MayStepFinding(f *ledgerpb.Finding, node string, actor *ledgerpb.Actor, action string, get Lookup) error {
	var c checker
	c.needChoice("action", action, FindingSteps)
	turn, roles, possible := f.Filer, []string{auditor}, f.State == FindingAnswered
	switch action {
	case AnswerFinding:
		turn, roles, possible = f.Node, []string{reviewer, sysadmin, "secadmin"}, f.State == FindingOpen
		if f.Agency != "" {
			roles = []string{approver, reviewer}
		}
	case Withdraw:
		possible = f.State == FindingOpen && !f.Automatic
	}
	switch err := cmp.Or(c.err(), actsFor(actor, Successor(f.Agency, get), roles...)); {
	case err != nil:
		return err
	case node != turn:
		return ErrOtherNode.New()
	case !possible:
		return ErrState.New(FindingSteps.Label(action), FindingStates.Label(f.State))
	}
	return nil
}

// FindingEnded reports whether a finding awaits nobody.
func FindingEnded(f *ledgerpb.Finding) bool {
	return slices.Contains([]string{FindingClosed, FindingWithdrawn}, f.State)
}

func (t *transaction) stepFinding(c *ledgerpb.StepFinding) (*stored, error) {
	key := ledgerpb.FindingKey(c.Id)
	f := proto.CloneOf(t.get(key).GetFinding())
	if f == nil {
		return nil, fault.ErrNotFound.New(FindingNoun, clip(c.Id))
	}
	var check checker
	if c.Action != CloseFinding {
		check.needText("remark", c.Remark)
	}
	check.text("remark", c.Remark, MaxDescription)
	check.digest("detail", c.Detail)
	if err := cmp.Or(MayStepFinding(f, t.Node, t.actor, c.Action, t.get), t.current(key, c.Revision), check.err()); err != nil {
		return nil, err
	}
	switch f.Remark, f.Detail = c.Remark, c.Detail; c.Action {
	case AnswerFinding:
		f.State = FindingAnswered
	case CloseFinding:
		f.State = FindingClosed
	case ReopenFinding:
		f.State, f.AskedAt = FindingOpen, t.Time
	case Withdraw:
		f.State = FindingWithdrawn
	}
	return t.put(key, c.Action, findingRecord(f)), nil
}
