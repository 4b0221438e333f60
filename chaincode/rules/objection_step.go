package rules

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The steps of an objection, besides Withdraw.
const (
	AcceptObjection  = "accept"
	RejectObjection  = "reject"
	CorrectObjection = "correct"
	ConfirmObjection = "confirm"
	ReopenObjection  = "reopen"
	UpholdObjection  = "uphold"
	DismissObjection = "dismiss"
)

// MaxTold is the most grants that one correction names.
const MaxTold = 10_000

// ObjectionSteps names the steps for people.
var ObjectionSteps = Vocabulary{
	NewTerm(AcceptObjection, "Accept", "受理"),
	NewTerm(RejectObjection, "Contest", "不予认可"),
	NewTerm(CorrectObjection, "Report the correction", "提交更正"),
	NewTerm(ConfirmObjection, "Confirm", "确认办结"),
	NewTerm(ReopenObjection, "Reopen", "退回重办"),
	NewTerm(Withdraw, "Withdraw", "撤回"),
	NewTerm(UpholdObjection, "Uphold", "裁定成立"),
	NewTerm(DismissObjection, "Dismiss", "裁定不成立"),
}

// ErrCorrection refuses a correction that has not reached the data.
var ErrCorrection = fault.Define(fault.Conflict, "objection.not_corrected",
	"collect the corrected rows in a batch after batch %d, or withdraw that batch, first", "请先在第 %d 批次之后重新归集更正后的数据，或撤回该批次")

// side is who takes a step.
type side int

const (
	byProvider side = iota
	byObjector
	byAuthority // a reviewer of the entry's node
)

type objectionStep struct {
	by     side
	from   []string
	to     string
	reason bool
}

var objectionSteps = map[string]objectionStep{
	AcceptObjection:  {byProvider, []string{ObjectionRaised}, ObjectionAccepted, false},
	RejectObjection:  {byProvider, []string{ObjectionRaised}, ObjectionRejected, true},
	CorrectObjection: {byProvider, []string{ObjectionRaised, ObjectionAccepted, ObjectionRejected}, ObjectionCorrected, false},
	ConfirmObjection: {byObjector, []string{ObjectionCorrected, ObjectionRejected}, ObjectionConfirmed, false},
	ReopenObjection:  {byObjector, []string{ObjectionCorrected, ObjectionRejected}, ObjectionRaised, true},
	Withdraw:         {byObjector, []string{ObjectionRaised, ObjectionAccepted}, ObjectionWithdrawn, false},
	UpholdObjection:  {byAuthority, []string{ObjectionRejected}, ObjectionAccepted, true},
	DismissObjection: {byAuthority, []string{ObjectionRaised, ObjectionAccepted, ObjectionRejected, ObjectionCorrected}, ObjectionDismissed, true},
}

// ObjectionNeedsReason reports whether a step must say why.
func ObjectionNeedsReason(action string) bool { return objectionSteps[action].reason }

// ObjectionParties returns the agencies that now stand behind an objection, after any hand-over or merger.
func ObjectionParties(o *ledgerpb.Objection, get Lookup) (provider, objector string) {
	for objector = o.Objector; objector != ""; {
		next := get(ledgerpb.AgencyKey(objector)).GetAgency().GetMergedInto()
		if next == "" {
			break
		}
		objector = next
	}
	return get(ledgerpb.EntryKey(o.Entry)).GetEntry().GetAgency(), objector
}

// MayStepObjection refuses one of ObjectionSteps that an actor of a node may not take now.
func MayStepObjection(o *ledgerpb.Objection, node string, actor *ledgerpb.Actor, action string, get Lookup) error {
	step, known := objectionSteps[action]
	if !known {
		var c checker
		c.needChoice("action", action, ObjectionSteps)
		return c.err()
	}
	agency, objector := ObjectionParties(o, get)
	roles := []string{cataloger, approver}
	switch {
	case step.by == byObjector && objector != "":
		agency = objector
	case step.by != byProvider:
		roles = []string{reviewer}
	}
	if err := actsFor(actor, agency, roles...); err != nil {
		return err
	}
	if get(ledgerpb.AgencyKey(agency)).GetAgency().GetNode() != node {
		return ErrOtherNode.New()
	}
	if !slices.Contains(step.from, o.State) {
		return ErrState.New(ObjectionSteps.Label(action), ObjectionStates.Label(o.State))
	}
	return nil
}

func (t *transaction) stepObjection(c *ledgerpb.StepObjection) (*stored, error) {
	key := ledgerpb.ObjectionKey(c.Id)
	o := proto.CloneOf(t.get(key).GetObjection())
	if o == nil {
		return nil, fault.ErrNotFound.New(ObjectionNoun, clip(c.Id))
	}
	if err := MayStepObjection(o, t.Node, t.actor, c.Action, t.get); err != nil {
		return nil, err
	}
	if err := t.current(key, c.Revision); err != nil {
		return nil, err
	}
	step := objectionSteps[c.Action]
	var check checker
	check.need("reason", c.Reason != "" || !step.reason)
	check.digest("reason", c.Reason)
	if c.Action == CorrectObjection {
		t.correct(&check, o, c)
	}
	if err := check.err(); err != nil {
		return nil, err
	}
	if step.to == ObjectionRaised {
		o.AskedAt, o.AnsweredAt = t.Time, 0
	} else if step.by == byProvider && o.AnsweredAt == 0 {
		o.AnsweredAt = t.Time
	}
	o.State, o.Reason = step.to, c.Reason
	o.Provider, o.Objector = ObjectionParties(o, t.get)
	return t.put(key, c.Action, objectionRecord(o)), nil
}

// correct wants a sound batch after the disputed one and after any correction that was sent back.
func (t *transaction) correct(check *checker, o *ledgerpb.Objection, c *ledgerpb.StepObjection) {
	batch := func(number uint64) *ledgerpb.Batch { return t.get(ledgerpb.BatchKey(o.Entry, number)).GetBatch() }
	switch after := max(o.Batch, o.Correction); {
	case c.Correction == 0 && batch(o.Batch).GetWithdrawnAt() != 0:
	case c.Correction <= after:
		check.add("batch", ErrCorrection.New(after))
	case batch(c.Correction) == nil:
		check.add("batch", fault.ErrNotFound.New(BatchNoun, strconv.FormatUint(c.Correction, 10)))
	case !Sound(batch(c.Correction)) || batch(c.Correction).Compaction != nil:
		check.add("batch", ErrCorrection.New(after))
	}
	each(check, "told", c.Told, MaxTold, itself, func(id string) {
		if code := t.get(ledgerpb.GrantKey(id)).GetGrant().GetEntry(); code != o.Entry && !t.thematic(code) {
			check.add("", fault.ErrNotFound.New(GrantNoun, clip(id)))
		}
	})
	o.Correction, o.Told = c.Correction, c.Told
}
