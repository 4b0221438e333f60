package rules

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of an erasure.
const (
	ErasureRequested = "requested"
	ErasureApproved  = "approved"
	ErasureDone      = "done"
	ErasureRejected  = "rejected"
	ErasureWithdrawn = "withdrawn"
)

// The actions on an erasure. The last three are the nodes' own.
const (
	ErasureRequest  = "request"
	ErasureApprove  = "approve"
	ErasureReject   = "reject"
	ErasureWithdraw = "withdraw"
	Erase           = "erase"
	ErasureFinish   = "finish"
	ErasureClear    = "clear"
)

// The words of an erasure.
var (
	ErasureNoun   = fault.Text{EN: "erasure", ZH: "数据删除申请"}
	ErasureStates = Vocabulary{
		NewTerm(ErasureRequested, "Awaiting approval", "待审批"), NewTerm(ErasureApproved, "Being erased", "删除中"), NewTerm(ErasureDone, "Erased", "已删除"),
		NewTerm(ErasureRejected, "Rejected", "已驳回"), NewTerm(ErasureWithdrawn, "Withdrawn", "已撤回"),
	}
	ErasureGrounds = Vocabulary{
		NewTerm("request", "The person asked for it", "个人请求删除"), NewTerm("expired", "The purpose or the keeping period has ended", "处理目的已实现或保存期限届满"),
		NewTerm("unlawful", "It should not have been collected", "不应收集"), NewTerm("order", "An authority ordered it", "有权机关责令删除"),
	}
)

// Faults in an erasure.
var (
	ErrErasureState = fault.Define(fault.Conflict, "erasure.state",
		"the erasure %s cannot take this step in its state: %s", "数据删除申请 %s 处于“%s”状态，不能进行此操作")
	ErrEraseDerived = fault.Define(fault.Conflict, "erasure.thematic",
		"a thematic entry's rows come from its sources; erase them there, and it follows", "主题目录的数据来自其来源目录；请在来源目录删除，主题目录将随之更新")
)

func erasureRecord(e *ledgerpb.Erasure) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Erasure{Erasure: e}}
}

// requestErasure also takes an entry that is offline, or whose agency is disabled: the duty outlasts both.
func (t *transaction) requestErasure(c *ledgerpb.Erasure) (*stored, error) {
	entry, err := t.keptEntry(c.Entry, cataloger, approver, reviewer)
	if err != nil {
		return nil, err
	}
	var check checker
	check.needChoice("ground", c.Ground, ErasureGrounds)
	check.needDigest("reason", c.Reason)
	check.needDigest("subjects", c.Subjects)
	key := ledgerpb.ErasureKey(c.Id)
	switch err := cmp.Or(t.newID(c.Id, key, ErasureNoun), check.err()); {
	case err != nil:
		return nil, err
	case entry.Live == nil:
		return nil, ErrNotLive.New(entry.Code)
	case t.content(entry.Code, entry.Live).GetDerivation() != nil:
		return nil, ErrEraseDerived.New()
	}
	return t.put(key, ErasureRequest, erasureRecord(&ledgerpb.Erasure{
		Id: c.Id, Entry: entry.Code, State: ErasureRequested, Ground: c.Ground, Reason: c.Reason, Subjects: c.Subjects, Requester: t.actor.Account,
	})), nil
}

// keptEntry returns an entry of the sending node to someone who acts for its agency.
func (t *transaction) keptEntry(code string, roles ...string) (*ledgerpb.Entry, error) {
	entry, err := t.entry(code)
	if err != nil {
		return nil, err
	}
	if _, err := t.ownAgency(entry.Agency); err != nil {
		return nil, err
	}
	return entry, actsFor(t.actor, entry.Agency, roles...)
}

// CheckErasureStep refuses an action that an actor of the entry's node may not take now.
func CheckErasureStep(e *ledgerpb.Erasure, agency string, actor *ledgerpb.Actor, action string) error {
	roles, from := []string{approver, reviewer}, ErasureRequested
	switch action {
	case ErasureApprove, ErasureReject:
	case ErasureWithdraw:
		roles = []string{cataloger, approver, reviewer}
	case Erase, ErasureFinish:
		roles, from = []string{worker}, ErasureApproved
	default:
		return fault.ErrChoice.New(clip(action), "approve, reject, withdraw").At("action")
	}
	switch err := actsFor(actor, agency, roles...); {
	case err != nil:
		return err
	case e.State != from:
		return ErrErasureState.New(e.Id, ErasureStates.Label(e.State))
	case (action == ErasureApprove || action == ErasureReject) && actor.Account == e.Requester:
		return ErrOwnWork.New()
	}
	return nil
}

// erasure returns a copy of an erasure on which the actor may take an action.
func (t *transaction) erasure(id, action string) (*ledgerpb.Erasure, error) {
	e := t.get(ledgerpb.ErasureKey(id)).GetErasure()
	if e == nil {
		return nil, fault.ErrNotFound.New(ErasureNoun, clip(id))
	}
	e = proto.CloneOf(e)
	if action == ErasureClear {
		if e.State != ErasureDone || slices.Contains(e.Cleared, t.Node) {
			return nil, ErrErasureState.New(e.Id, ErasureStates.Label(e.State))
		}
		return e, t.as(worker)
	}
	entry, err := t.keptEntry(e.Entry, cataloger, approver, reviewer, worker)
	if err != nil {
		return nil, err
	}
	return e, CheckErasureStep(e, entry.Agency, t.actor, action)
}

func (t *transaction) stepErasure(c *ledgerpb.StepErasure) (*stored, error) {
	e, err := t.erasure(c.Id, c.Action)
	if err != nil {
		return nil, err
	}
	var check checker
	switch c.Action {
	case ErasureApprove:
		e.State, e.Approver, e.ApprovedAt = ErasureApproved, t.actor.Account, t.Time
	case ErasureReject:
		check.needDigest("reason", c.Reason)
		e.State, e.Refusal = ErasureRejected, c.Reason
	case ErasureWithdraw:
		e.State = ErasureWithdrawn
	case ErasureFinish:
		e.State = ErasureDone
	case ErasureClear:
		e.Cleared = append(e.Cleared, t.Node)
	default:
		check.add("action", ErrCommand.New())
	}
	if err := check.err(); err != nil {
		return nil, err
	}
	return t.put(ledgerpb.ErasureKey(e.Id), c.Action, erasureRecord(e)), nil
}
