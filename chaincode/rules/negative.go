package rules

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The actions on the negative list, besides Sign, Refuse and Withdraw.
const (
	ProposeBar  = "propose"
	ProposeLift = "propose_lift"
	ConfirmBar  = "confirm"
	ListBar     = "list"
	LiftBar     = "lift"
)

// NegativeSteps names the steps for people.
var NegativeSteps = Vocabulary{
	NewTerm(ProposeBar, "Propose a listing", "申请列入"),
	NewTerm(ProposeLift, "Propose lifting it", "申请移出"),
	NewTerm(Sign, "Sign off", "签批"),
	NewTerm(ConfirmBar, "Confirm", "审核通过"),
	NewTerm(Refuse, "Refuse", "驳回"),
	NewTerm(Withdraw, "Withdraw", "撤回"),
	NewTerm(ListBar, "List", "列入负面清单"),
	NewTerm(LiftBar, "Lift", "移出负面清单"),
}

// Faults of the negative list.
var (
	ErrBarred = fault.Define(fault.Forbidden, "grant.barred",
		"%q is on the negative list, under: %s", "%q 已列入负面清单，依据：%s")
	ErrBarItem = fault.Define(fault.Invalid, "negative.item",
		"the published entry has no item %q", "已发布的目录中没有信息项 %q")
	ErrBarKept = fault.Define(fault.Conflict, "negative.renamed",
		"%q is on the negative list; have the listing changed before the item is renamed or removed", "%q 已列入负面清单，请先调整负面清单，再改名或删除该信息项")
	ErrNegativeTurn = fault.Define(fault.Conflict, "negative.state",
		"%q is not possible as the entry's listing stands now", "按该目录在负面清单中的当前状态，不能执行“%s”")
)

// Grantable names the items of an entry that can be applied for, or says why there are none.
func Grantable(entry *ledgerpb.Entry, live *ledgerpb.Content, negative *ledgerpb.Negative) ([]string, error) {
	if err := CheckLive(entry); err != nil {
		return nil, err
	}
	items, bar := Shareable(live), negative.GetListed()
	if len(items) == 0 {
		return nil, ErrNotShared.New(live.GetName()).At("entry")
	}
	barred := setOf(bar.GetItems())
	items = slices.DeleteFunc(items, func(item string) bool { return bar != nil && (len(barred) == 0 || barred[item]) })
	if len(items) == 0 {
		return nil, ErrBarred.New(live.Name, bar.Basis).At("entry")
	}
	return items, nil
}

// NegativeNeedsReason reports whether a step must say why. A listing says so in its basis.
func NegativeNeedsReason(action string) bool {
	return action == Refuse || action == ProposeLift || action == LiftBar
}

// MayStepNegative refuses one of NegativeSteps that the actor may not take now on the listing of an
// agency's entry, which may be nil. Only a reviewer changes what is barred.
func MayStepNegative(negative *ledgerpb.Negative, agency string, actor *ledgerpb.Actor, action string) error {
	var c checker
	c.needChoice("action", action, NegativeSteps)
	stage, listed := negative.GetStage(), negative.GetListed() != nil
	role, possible := reviewer, stage == StateSigned
	switch {
	case action == ProposeBar, action == ProposeLift:
		role, possible = cataloger, stage == "" && (listed || action == ProposeBar)
	case action == Withdraw:
		role, possible = cataloger, stage != ""
	case action == Sign, action == Refuse && stage == StateSubmitted:
		role, possible = approver, stage == StateSubmitted
	case action == ListBar, action == LiftBar:
		possible = listed || action == ListBar
	}
	switch err := cmp.Or(c.err(), actsFor(actor, agency, role)); {
	case err != nil:
		return err
	case !possible:
		return ErrNegativeTurn.New(NegativeSteps.Label(action))
	case (action == Sign || action == ConfirmBar) && actor.Account == negative.Proposer:
		return ErrOwnWork.New()
	}
	return nil
}

// checkBar wants items that the entry has. A bar names them, so it would miss a misspelt one.
func checkBar(bar *ledgerpb.Bar, live *ledgerpb.Content) error {
	var c checker
	c.needText("basis", bar.GetBasis())
	c.text("basis", bar.GetBasis(), MaxDescription)
	each(&c, "items", bar.GetItems(), MaxItems, itself, func(name string) {
		if !HasItem(live, name) {
			c.add("", ErrBarItem.New(clip(name)))
		}
	})
	return c.err()
}

// checkKeepsBarred keeps an item from leaving the negative list under a new name.
func checkKeepsBarred(entry *ledgerpb.Entry, proposed *ledgerpb.Content, get Lookup) error {
	if entry.Live == nil {
		return nil
	}
	for _, name := range get(ledgerpb.NegativeKey(entry.Code)).GetNegative().GetListed().GetItems() {
		if !HasItem(proposed, name) {
			return ErrBarKept.New(name).At("items")
		}
	}
	return nil
}

func (t *transaction) stepNegative(c *ledgerpb.StepNegative) (*stored, error) {
	entry, err := t.entry(c.Entry)
	if err != nil {
		return nil, err
	}
	key, negative := ledgerpb.NegativeKey(c.Entry), cmp.Or(proto.CloneOf(t.negative(c.Entry)), &ledgerpb.Negative{Entry: c.Entry})
	err = cmp.Or(t.mayAct(entry.Agency, false), MayStepNegative(negative, entry.Agency, t.actor, c.Action),
		t.checkStep(key, c.Revision, c.Reason, NegativeNeedsReason(c.Action)))
	if err != nil {
		return nil, err
	}
	var bar *ledgerpb.Bar
	if c.Action == ProposeBar || c.Action == ListBar {
		if entry.Live == nil || entry.Level != LevelData {
			return nil, CheckLive(entry)
		}
		if bar, err = c.Bar, checkBar(c.Bar, t.content(entry.Code, entry.Live)); err != nil {
			return nil, err
		}
	}
	// The reviewer goes by the proposal's own reason, so a sign-off leaves that in place.
	if negative.Since = t.Time; c.Action != Sign {
		negative.Reason = c.Reason
	}
	switch c.Action {
	case ProposeBar, ProposeLift:
		negative.Proposed, negative.Stage, negative.Proposer = bar, StateSubmitted, t.actor.Account
	case Sign:
		negative.Stage = StateSigned
	case ConfirmBar:
		if bar = negative.Proposed; bar != nil { // the entry may have changed since the proposal
			err = checkBar(bar, t.content(entry.Code, entry.Live))
		}
		fallthrough
	case ListBar, LiftBar:
		negative.Listed, negative.ListedAt = bar, t.Time
		fallthrough
	default:
		negative.Proposed, negative.Stage, negative.Proposer = nil, "", ""
	}
	if err != nil {
		return nil, err
	}
	return t.put(key, c.Action, &ledgerpb.Record{Body: &ledgerpb.Record_Negative{Negative: negative}}), nil
}
