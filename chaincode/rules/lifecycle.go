package rules

import (
	"slices"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of an entry. The first four are also the stages of its open work.
const (
	StateDraft     = "draft"
	StateSubmitted = "submitted"
	StateSigned    = "signed"
	StateReturned  = "returned"
	StatePublished = "published"
	StateOffline   = "offline"
	StateDiscarded = "discarded"
)

// The actions on an entry.
const (
	Create         = "create"
	Edit           = "edit"
	Submit         = "submit"
	Republish      = "republish"
	RequestOffline = "request_offline"
	Sign           = "sign"
	Publish        = "publish"
	TakeOffline    = "take_offline"
	Return         = "return"
	Withdraw       = "withdraw"
	Discard        = "discard"
)

// What a request under review asks for.
const (
	IntentPublish = "publish"
	IntentOffline = "offline"
)

// States and Steps name the lifecycle for people.
var (
	States = Vocabulary{
		NewTerm(StateDraft, "Draft", "草稿"),
		NewTerm(StateSubmitted, "Awaiting sign-off", "待签批"),
		NewTerm(StateSigned, "Awaiting review", "待审核"),
		NewTerm(StateReturned, "Returned", "已退回"),
		NewTerm(StatePublished, "Published", "已发布"),
		NewTerm(StateOffline, "Offline", "已下线"),
		NewTerm(StateDiscarded, "Discarded", "已废弃"),
	}
	Steps = Vocabulary{
		NewTerm(Submit, "Submit", "提交"),
		NewTerm(Republish, "Ask to republish", "申请重新发布"),
		NewTerm(RequestOffline, "Ask to go offline", "申请下线"),
		NewTerm(Sign, "Sign off", "签批"),
		NewTerm(Publish, "Verify and publish", "校验并发布"),
		NewTerm(TakeOffline, "Take offline", "批准下线"),
		NewTerm(Return, "Return", "退回"),
		NewTerm(Withdraw, "Withdraw", "撤回"),
		NewTerm(Discard, "Discard", "废弃草稿"),
	}
)

// ErrState refuses a step out of its turn.
var ErrState = fault.Define(fault.Conflict, "record.state",
	"%q is not possible in the state %q", "当前状态为“%[2]s”，不能执行“%[1]s”")

// State is where an entry stands for its readers: open work on a published entry does not show.
func State(entry *ledgerpb.Entry) string {
	switch {
	case entry.Offline:
		return StateOffline
	case entry.Live != nil:
		return StatePublished
	case entry.Stage != "":
		return entry.Stage
	}
	return StateDiscarded
}

// NeedsReason reports whether a step must say why.
func NeedsReason(action string) bool { return action == Return || action == RequestOffline }

// turn says who takes an action, and whether the entry's state allows it. An unknown action is nobody's.
func turn(entry *ledgerpb.Entry, role, action string) (roles []string, possible bool) {
	underReview := entry.Stage == StateSubmitted || entry.Stage == StateSigned
	switch action {
	case Edit:
		return []string{cataloger, reviewer}, !underReview
	case Submit:
		return []string{cataloger}, entry.Pending && !underReview
	case Republish:
		return []string{cataloger}, entry.Offline && !entry.Pending && !underReview
	case RequestOffline:
		return []string{cataloger}, State(entry) == StatePublished && !underReview
	case Withdraw:
		return []string{cataloger}, underReview
	case Discard:
		return []string{cataloger, reviewer}, entry.Stage != "" && !underReview
	case Sign:
		return []string{approver}, entry.Stage == StateSubmitted
	case Publish:
		return []string{reviewer}, entry.Stage == StateSigned && entry.Intent == IntentPublish
	case TakeOffline:
		return []string{reviewer}, entry.Stage == StateSigned && entry.Intent == IntentOffline
	case Return:
		return []string{approver, reviewer}, entry.Stage == StateSubmitted && role == approver || entry.Stage == StateSigned && role == reviewer
	}
	return nil, false
}

// MayStep refuses an action, Edit or one of Steps, that the actor may not take on the entry now.
// The caller checks that the entry is its own node's.
func MayStep(entry *ledgerpb.Entry, actor *ledgerpb.Actor, action string) error {
	roles, possible := turn(entry, actor.GetRole(), action)
	if err := actsFor(actor, entry.Agency, roles...); err != nil {
		return err
	}
	if !possible {
		return outOfTurn(entry, action)
	}
	approves := action == Sign || action == Publish || action == TakeOffline
	if approves && (slices.Contains(entry.Authors, actor.Account) || entry.Signer == actor.Account) {
		return ErrOwnWork.New()
	}
	return nil
}

// CanStep is MayStep for a menu: it spends nothing on saying why not.
func CanStep(entry *ledgerpb.Entry, actor *ledgerpb.Actor, action string) bool {
	roles, possible := turn(entry, actor.GetRole(), action)
	return possible && slices.Contains(roles, actor.GetRole()) && MayStep(entry, actor, action) == nil
}

func outOfTurn(entry *ledgerpb.Entry, action string) error {
	state, step := entry.Stage, Steps.Label(action)
	if state == "" {
		state = State(entry)
	}
	if action == Edit {
		step = fault.Text{EN: "Edit", ZH: "编辑"}
	}
	return ErrState.New(step, States.Label(state))
}
