package rules

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// DeliverSandbox is the mode in which data is used inside the platform (DB31/T 1240, 9.3 a).
const DeliverSandbox = "sandbox"

// The actions on a sandbox's result, besides Refuse and Withdraw, and its states.
const (
	SubmitResult  = "submit_result"
	ReleaseResult = "release"

	ResultSubmitted = "submitted"
	ResultReleased  = "released"
	ResultRefused   = "refused"
	ResultWithdrawn = "withdrawn"
)

// The vocabularies of a result.
var (
	ResultStates = Vocabulary{
		NewTerm(ResultSubmitted, "Awaiting review", "待审核"),
		NewTerm(ResultReleased, "Released", "已放行"),
		NewTerm(ResultRefused, "Refused", "已驳回"),
		NewTerm(ResultWithdrawn, "Withdrawn", "已撤回"),
	}
	ResultSteps = Vocabulary{
		NewTerm(SubmitResult, "Submit for review", "提交审核"),
		NewTerm(ReleaseResult, "Release", "放行"),
		NewTerm(Refuse, "Refuse", "驳回"),
		NewTerm(Withdraw, "Withdraw", "撤回"),
	}
	ResultNoun = fault.Text{EN: "result", ZH: "专库结果"}
)

// Faults of the sandbox mode.
var (
	ErrSandboxNode = fault.Define(fault.Invalid, "sandbox.other_node",
		"a sandbox is on the node that holds the data, and only that node's agencies can have one; choose another mode",
		"专库设在数据所在节点，仅该节点的部门可以申请；请选择其他共享方式")
	ErrNoSandbox = fault.Define(fault.Forbidden, "sandbox.other_mode",
		"the grant %s is not for use in a sandbox", "共享授权 %s 的共享方式不是专库")
)

// GivesRows reports whether a mode lets the consumer have the rows themselves. Under any other,
// no thematic entry, quality rule or other node gets them either.
func GivesRows(mode string) bool {
	return mode == DeliverFile || mode == DeliverTable || mode == DeliverInterface || mode == DeliverQueue
}

// checkSandboxInForce refuses what would leave a sandbox whose grant delivers nothing now.
func (t *transaction) checkSandboxInForce(grant *ledgerpb.Grant, entry *ledgerpb.Entry) error {
	if grant.Mode != DeliverSandbox {
		return ErrNoSandbox.New(grant.Id)
	}
	return cmp.Or(t.working(grant.Consumer), t.checkDeliverable(grant, entry))
}

// submitResult takes the entry and the parties from the grant.
func (t *transaction) submitResult(c *ledgerpb.SandboxResult) (*stored, error) {
	grant, entry, err := t.grant(c.Grant)
	if err != nil {
		return nil, err
	}
	var form checker
	form.needDigest("statement", c.Statement)
	key := ledgerpb.ResultKey(c.Id)
	if err := cmp.Or(t.workFor(grant.Consumer, cataloger, approver), t.checkSandboxInForce(grant, entry),
		t.current(ledgerpb.GrantKey(grant.Id), c.GrantRevision), t.newID(c.Id, key, ResultNoun), form.err()); err != nil {
		return nil, err
	}
	return t.put(key, SubmitResult, resultRecord(&ledgerpb.SandboxResult{
		Id: c.Id, Grant: grant.Id, GrantRevision: c.GrantRevision, Entry: entry.Code, Provider: grant.Provider, Consumer: grant.Consumer,
		Rows: c.Rows, Statement: c.Statement, State: ResultSubmitted, Since: t.Time,
	})), nil
}

// MayStepResult gives the state that a step leads to, or refuses one that the actor may not take.
// The parties are the grant's, which follow a hand-over or a merger.
func MayStepResult(result *ledgerpb.SandboxResult, grant *ledgerpb.Grant, actor *ledgerpb.Actor, action string) (state string, err error) {
	switch action {
	case ReleaseResult:
		state, err = ResultReleased, actsFor(actor, grant.Provider, approver)
	case Refuse:
		state, err = ResultRefused, actsFor(actor, grant.Provider, approver)
	case Withdraw:
		state, err = ResultWithdrawn, actsFor(actor, grant.Consumer, cataloger, approver)
	default:
		return "", fault.ErrChoice.New(clip(action), ReleaseResult+", "+Refuse+", "+Withdraw).At("action")
	}
	if err == nil && result.State != ResultSubmitted {
		err = ErrState.New(ResultSteps.Label(action), ResultStates.Label(result.State))
	}
	return state, err
}

// stepResult never changes the statement, so what is released is what was submitted.
func (t *transaction) stepResult(c *ledgerpb.StepSandboxResult) (*stored, error) {
	key := ledgerpb.ResultKey(c.Id)
	submitted := t.get(key)
	result := proto.CloneOf(submitted.GetSandboxResult())
	if result == nil {
		return nil, fault.ErrNotFound.New(ResultNoun, clip(c.Id))
	}
	grant, entry, err := t.grant(result.Grant)
	if err != nil {
		return nil, err
	} else if entry.Node != t.Node {
		return nil, ErrOtherNode.New()
	}
	if result.State, err = MayStepResult(result, grant, t.actor, c.Action); err != nil {
		return nil, err
	}
	var form checker
	form.need("reason", c.Reason != "" || c.Action != Refuse)
	form.digest("reason", c.Reason)
	if err = form.err(); err == nil && c.Action == ReleaseResult {
		if err = t.checkSandboxInForce(grant, entry); submitted.Stamp.GetActor().GetAccount() == t.actor.Account {
			err = ErrOwnWork.New()
		}
	}
	if err != nil {
		return nil, err
	}
	result.Since, result.Reason = t.Time, c.Reason
	return t.put(key, c.Action, resultRecord(result)), nil
}

func resultRecord(result *ledgerpb.SandboxResult) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_SandboxResult{SandboxResult: result}}
}
