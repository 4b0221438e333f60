package rules

import (
	"cmp"
	"slices"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The steps of a grant, besides Sign, Return and Withdraw.
const (
	Approve      = "approve"
	Refuse       = "refuse"
	Resubmit     = "resubmit"
	ExtendReply  = "extend"
	DisputeGrant = "dispute"
	Remand       = "remand"
	UpholdGrant  = "uphold"
	Restrict     = "restrict"
	Suspend      = "suspend"
	ResumeGrant  = "resume"
	Revoke       = "revoke"
)

// GrantSteps names the steps for people.
var GrantSteps = Vocabulary{
	NewTerm(Sign, "Sign off", "签批"),
	NewTerm(Approve, "Approve", "同意"),
	NewTerm(Return, "Ask for what is missing", "退回补正"),
	NewTerm(ExtendReply, "Extend the time to reply", "延期答复"),
	NewTerm(Refuse, "Refuse", "驳回"),
	NewTerm(Resubmit, "Complete and resubmit", "补正并重新提交"),
	NewTerm(DisputeGrant, "Dispute", "申请协调"),
	NewTerm(Remand, "Send back to the provider", "发回提供方重新审批"),
	NewTerm(UpholdGrant, "Uphold the refusal", "维持驳回"),
	NewTerm(Withdraw, "Withdraw", "撤回"),
	NewTerm(Restrict, "Adjust the terms", "调整授权"),
	NewTerm(Suspend, "Suspend", "暂停"),
	NewTerm(ResumeGrant, "Resume", "恢复"),
	NewTerm(Revoke, "Revoke", "撤销授权"),
}

// Faults in a grant's steps.
var (
	ErrAmendment = fault.Define(fault.Invalid, "grant.fixed",
		"a renewal moves only the expiry, and a change everything but the expiry", "续期只能调整期限，变更不能调整期限")
	ErrRectifyBy = fault.Define(fault.Invalid, "grant.rectify_by",
		"the date for putting things right must be in the future", "整改期限应晚于当前时间")
)

// ReplyDays is how many working days the provider has to answer, from AskedAt (State Council Order
// 809, article 21).
func ReplyDays(grant *ledgerpb.Grant) int {
	switch {
	case grant.Extended:
		return 20
	case grant.Conditional:
		return 10
	}
	return 1
}

// GrantNeedsReason reports whether a step must say why.
func GrantNeedsReason(action string) bool {
	return !slices.Contains([]string{Sign, Approve, Resubmit, Withdraw, ResumeGrant}, action)
}

// grantTurn says which agency and roles take a step, and whether the grant's state allows it.
func grantTurn(grant *ledgerpb.Grant, action, state string) (agency string, roles []string, possible bool) {
	head, overseers := []string{approver}, []string{approver, reviewer}
	if state == GrantApplied && (action == Refuse || action == Return) {
		return grant.Consumer, head, true
	}
	switch action {
	case Sign:
		return grant.Consumer, head, state == GrantApplied
	case Approve, Refuse:
		return grant.Provider, head, state == GrantSigned
	case Return:
		return grant.Provider, head, state == GrantSigned && !grant.Returned
	case ExtendReply:
		return grant.Provider, head, state == GrantSigned && grant.Conditional && !grant.Extended
	case Resubmit:
		return grant.Consumer, []string{cataloger}, state == GrantReturned
	case DisputeGrant:
		return grant.Consumer, head, state == GrantRefused && grant.Disputable
	case Remand, UpholdGrant:
		return grant.Provider, []string{reviewer}, state == GrantDisputed
	case Withdraw:
		return grant.Consumer, []string{cataloger, approver}, unended(state)
	case Restrict:
		return grant.Provider, head, granted(state)
	case Suspend:
		return grant.Provider, overseers, state == GrantActive
	case ResumeGrant:
		if grant.SuspendedBy == reviewer {
			overseers = []string{reviewer}
		}
		return grant.Provider, overseers, state == GrantSuspended
	}
	return grant.Provider, overseers, granted(state)
}

// MayStepGrant refuses one of GrantSteps that the actor may not take now. It returns the agency
// that takes the step, which the caller checks to be its own node's.
func MayStepGrant(grant *ledgerpb.Grant, actor *ledgerpb.Actor, action string, now int64) (string, error) {
	var c checker
	c.needChoice("action", action, GrantSteps)
	state := GrantState(grant, now)
	if action == DisputeGrant && now >= GrantEnd(grant) {
		state = GrantExpired
	}
	agency, roles, possible := grantTurn(grant, action, state)
	if err := cmp.Or(c.err(), actsFor(actor, agency, roles...)); err != nil {
		return "", err
	}
	if !possible {
		return "", ErrState.New(GrantSteps.Label(action), GrantStates.Label(state))
	}
	if (action == Sign || action == Approve) && (actor.Account == grant.Applicant || actor.Account == grant.Signer) {
		return "", ErrOwnWork.New()
	}
	return agency, nil
}

// mayAct refuses a step for another node's agency, or for a disabled one if it gives anything.
func (t *transaction) mayAct(agency string, gives bool) error {
	if gives {
		return t.working(agency)
	}
	_, err := t.ownAgency(agency)
	return err
}

// checkStep checks what every step on a grant or a list has: the revision seen, and the reason.
func (t *transaction) checkStep(key string, revision uint64, reason string, needed bool) error {
	var c checker
	c.need("reason", reason != "" || !needed)
	c.digest("reason", reason)
	return cmp.Or(t.current(key, revision), c.err())
}

func (t *transaction) stepGrant(c *ledgerpb.StepGrant) (*stored, error) {
	grant, entry, err := t.grant(c.Id)
	if err != nil {
		return nil, err
	}
	agency, err := MayStepGrant(grant, t.actor, c.Action, t.Time)
	if err != nil {
		return nil, err
	}
	key, gives := ledgerpb.GrantKey(c.Id), slices.Contains([]string{Sign, Approve, Resubmit, ResumeGrant}, c.Action)
	if err := cmp.Or(t.mayAct(agency, gives), t.checkStep(key, c.Revision, c.Reason, GrantNeedsReason(c.Action))); err != nil {
		return nil, err
	}
	before := grant.State
	grant.Reason = c.Reason
	if err := t.moveGrant(grant, entry, c); err != nil {
		return nil, err
	}
	if grant.State != before {
		grant.Since = t.Time
	}
	if before == GrantSigned && grant.State != before && agency == grant.Provider {
		grant.AnsweredAt = t.Time
	}
	return t.put(key, c.Action, grantRecord(grant)), nil
}

func (t *transaction) moveGrant(grant *ledgerpb.Grant, entry *ledgerpb.Entry, c *ledgerpb.StepGrant) error {
	switch c.Action {
	case Sign:
		grant.State, grant.Signer, grant.AskedAt, grant.AnsweredAt = GrantSigned, t.actor.Account, t.Time, 0
	case Approve:
		return t.approve(grant, entry, c)
	case Return:
		grant.State, grant.Returned = GrantReturned, grant.Returned || grant.State == GrantSigned
	case ExtendReply:
		grant.Extended = true
	case Refuse:
		grant.State, grant.Disputable = GrantRefused, grant.State == GrantSigned
	case Resubmit:
		if len(c.Items) > 0 {
			grant.Items = c.Items
		}
		grant.ExpiresAt, grant.Terms = cmp.Or(c.ExpiresAt, grant.ExpiresAt), cmp.Or(c.Terms, grant.Terms)
		grant.Application = cmp.Or(c.Application, grant.Application)
		return t.file(grant)
	case DisputeGrant:
		grant.State = GrantDisputed
	case Remand: // the reviewer never grants in the provider's place
		grant.State, grant.Disputable, grant.AskedAt, grant.AnsweredAt = GrantSigned, false, t.Time, 0
	case UpholdGrant:
		grant.State, grant.Disputable = GrantRefused, false
	case Restrict:
		if err := narrow(grant, c, t.Time); err != nil {
			return err
		}
		return CheckHidden(grant, t.content(entry.Code, entry.Live))
	case Suspend:
		if c.RectifyBy != 0 && !withinTerm(c.RectifyBy, t.Time) {
			return ErrRectifyBy.New().At("rectify_by")
		}
		grant.State, grant.RectifyBy, grant.SuspendedBy = GrantSuspended, c.RectifyBy, t.actor.Role
	case ResumeGrant:
		grant.State, grant.RectifyBy, grant.SuspendedBy = GrantActive, 0, ""
	case Withdraw:
		grant.State = GrantWithdrawn
	case Revoke:
		grant.State = GrantRevoked
	}
	return nil
}

func (t *transaction) approve(grant *ledgerpb.Grant, entry *ledgerpb.Entry, c *ledgerpb.StepGrant) error {
	kind, live := grant.Amendment.GetKind(), t.content(entry.Code, entry.Live)
	if kind == Renew && (len(c.Items) > 0 || c.Terms != nil) || kind == Change && c.ExpiresAt != 0 {
		return ErrAmendment.New()
	}
	if c.Terms == nil && kind != Renew {
		grant.Terms = TermsUnsaid(grant, t.inForce(grant), live)
	}
	if err := narrow(grant, c, t.Time); err != nil {
		return err
	}
	if err := cmp.Or(t.checkShared(grant, entry), CheckHidden(grant, live)); err != nil {
		return err
	}
	if grant.State = GrantActive; kind == "" {
		return nil
	}
	grant.State = GrantEffected
	return t.amend(grant, c.Reason)
}
