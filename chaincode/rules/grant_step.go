package rules

import (
	"slices"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// GrantNeedsReason reports whether a step must say why.
func GrantNeedsReason(action string) bool { return action == Refuse || action == Revoke }

// MayStepGrant refuses one of GrantSteps that the actor may not take now. It returns the agency
// that takes the step, which the caller checks to be its own node's.
func MayStepGrant(grant *ledgerpb.Grant, actor *ledgerpb.Actor, action string, now int64) (string, error) {
	state := GrantState(grant, now)
	agency, roles := grant.Provider, []string{approver}
	var possible bool
	switch action {
	case Sign:
		agency, possible = grant.Consumer, state == GrantApplied
	case Approve:
		possible = state == GrantSigned
	case Refuse:
		if possible = state == GrantSigned; state == GrantApplied {
			agency, possible = grant.Consumer, true
		}
	case Withdraw:
		agency, roles, possible = grant.Consumer, []string{cataloger, approver}, unended(state)
	case Revoke:
		roles, possible = []string{approver, reviewer}, state == GrantActive
	default:
		var c checker
		c.needChoice("action", action, GrantSteps)
		return "", c.err()
	}
	if err := actsFor(actor, agency, roles...); err != nil {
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

func (t *transaction) stepGrant(c *ledgerpb.StepGrant) (*stored, error) {
	grant, entry, err := t.grant(c.Id)
	if err != nil {
		return nil, err
	}
	agency, err := MayStepGrant(grant, t.actor, c.Action, t.Time)
	if err != nil {
		return nil, err
	}
	// A disabled agency's grants can still be ended.
	if c.Action == Sign || c.Action == Approve {
		err = t.working(agency)
	} else {
		_, err = t.ownAgency(agency)
	}
	if err != nil {
		return nil, err
	}
	key := ledgerpb.GrantKey(c.Id)
	if err := t.current(key, c.Revision); err != nil {
		return nil, err
	}
	var check checker
	check.need("reason", c.Reason != "" || !GrantNeedsReason(c.Action))
	check.digest("reason", c.Reason)
	if err := check.err(); err != nil {
		return nil, err
	}
	grant.Reason = c.Reason
	switch c.Action {
	case Sign:
		grant.State, grant.Signer = GrantSigned, t.actor.Account
	case Approve:
		if err := t.approve(grant, entry, c); err != nil {
			return nil, err
		}
	case Refuse:
		grant.State = GrantRefused
	case Withdraw:
		grant.State = GrantWithdrawn
	case Revoke:
		grant.State = GrantRevoked
	}
	return t.put(key, c.Action, grantRecord(grant)), nil
}

func (t *transaction) approve(grant *ledgerpb.Grant, entry *ledgerpb.Entry, c *ledgerpb.StepGrant) error {
	if len(c.Items) > 0 {
		if slices.ContainsFunc(c.Items, func(item string) bool { return !slices.Contains(grant.Items, item) }) {
			return ErrWider.New().At("items")
		}
		grant.Items = slices.DeleteFunc(grant.Items, func(item string) bool { return !slices.Contains(c.Items, item) })
	}
	switch {
	case c.ExpiresAt == 0:
	case c.ExpiresAt > grant.ExpiresAt:
		return ErrWider.New().At("expires_at")
	case c.ExpiresAt <= t.Time:
		return ErrTerm.New(MaxTermYears).At("expires_at")
	default:
		grant.ExpiresAt = c.ExpiresAt
	}
	grant.State = GrantActive
	return t.checkShared(grant, entry)
}
