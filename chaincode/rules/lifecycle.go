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
		term(StateDraft, "Draft", "草稿"),
		term(StateSubmitted, "Awaiting sign-off", "待签批"),
		term(StateSigned, "Awaiting review", "待审核"),
		term(StateReturned, "Returned", "已退回"),
		term(StatePublished, "Published", "已发布"),
		term(StateOffline, "Offline", "已下线"),
		term(StateDiscarded, "Discarded", "已废弃"),
	}
	Steps = Vocabulary{
		term(Submit, "Submit", "提交"),
		term(Republish, "Ask to republish", "申请重新发布"),
		term(RequestOffline, "Ask to go offline", "申请下线"),
		term(Sign, "Sign off", "签批"),
		term(Publish, "Verify and publish", "校验并发布"),
		term(TakeOffline, "Take offline", "批准下线"),
		term(Return, "Return", "退回"),
		term(Withdraw, "Withdraw", "撤回"),
		term(Discard, "Discard", "废弃草稿"),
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

// MayStep refuses an action, Edit or one of Steps, that the actor may not take on the entry now.
// The caller checks that the entry is its own node's.
func MayStep(entry *ledgerpb.Entry, actor *ledgerpb.Actor, action string) error {
	underReview := entry.Stage == StateSubmitted || entry.Stage == StateSigned
	roles, possible := []string{cataloger}, false
	switch action {
	case Edit:
		roles, possible = []string{cataloger, reviewer}, !underReview
	case Submit:
		possible = entry.Pending && !underReview
	case Republish:
		possible = entry.Offline && !entry.Pending && !underReview
	case RequestOffline:
		possible = State(entry) == StatePublished && !underReview
	case Withdraw:
		possible = underReview
	case Discard:
		roles, possible = []string{cataloger, reviewer}, entry.Stage != "" && !underReview
	case Sign:
		roles, possible = []string{approver}, entry.Stage == StateSubmitted
	case Publish:
		roles, possible = []string{reviewer}, entry.Stage == StateSigned && entry.Intent == IntentPublish
	case TakeOffline:
		roles, possible = []string{reviewer}, entry.Stage == StateSigned && entry.Intent == IntentOffline
	case Return:
		roles = []string{approver, reviewer}
		possible = entry.Stage == StateSubmitted && actor.GetRole() == approver || entry.Stage == StateSigned && actor.GetRole() == reviewer
	default:
		var c checker
		c.needChoice("action", action, Steps)
		return c.err()
	}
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
