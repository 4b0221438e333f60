package rules

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ApplyFor is the action that files an application. Renew and Change are the kinds of amendment, and
// the actions by which an approved one rewrites its grant.
const (
	ApplyFor = "apply"
	Renew    = "renew"
	Change   = "change"
)

// MaxTermYears is the longest that a grant may run without a renewal.
const MaxTermYears = 10

// Amendments names the kinds of request about a grant in force.
var Amendments = Vocabulary{NewTerm(Renew, "Renewal", "续期"), NewTerm(Change, "Change", "变更")}

// Faults in applications.
var (
	ErrOwnEntry = fault.Define(fault.Invalid, "grant.own_entry",
		"an agency does not apply for its own data", "不能申请本部门的数据")
	ErrTerm = fault.Define(fault.Invalid, "grant.term",
		"the term must end in the future, within %d years", "使用期限应晚于当前时间，且不超过 %d 年")
	ErrNotLater = fault.Define(fault.Invalid, "grant.not_later",
		"a renewal must end later than the grant does now", "续期后的期限应晚于现有期限")
	ErrAfresh = fault.Define(fault.Conflict, "grant.afresh",
		"the grant %s has expired, so apply afresh (DB31/T 1240, 9.3 a)", "共享授权 %s 已到期，应重新申请（DB31/T 1240 第 9.3 a 条）")
)

// apply takes the id, entry, items, mode, expiry, terms, application and amendment from its command.
func (t *transaction) apply(c *ledgerpb.Grant) (*stored, error) {
	key := ledgerpb.GrantKey(c.Id)
	if err := cmp.Or(t.as(cataloger), t.working(t.actor.GetAgency()), t.newID(c.Id, key, GrantNoun)); err != nil {
		return nil, err
	}
	grant := &ledgerpb.Grant{
		Id: c.Id, Entry: c.Entry, Consumer: t.actor.Agency, Items: c.Items, Mode: c.Mode, ExpiresAt: c.ExpiresAt,
		Terms: c.Terms, Application: c.Application, Amendment: proto.CloneOf(c.Amendment),
	}
	if err := t.file(grant); err != nil {
		return nil, err
	}
	return t.put(key, ApplyFor, grantRecord(grant)), nil
}

// file checks what is asked for, at first or after a return, and puts it before the consumer's head.
func (t *transaction) file(grant *ledgerpb.Grant) error {
	if grant.Amendment != nil {
		if err := t.followAmended(grant); err != nil {
			return err
		}
	}
	entry, err := t.entry(grant.Entry)
	if err != nil {
		return err
	}
	if entry.Agency == grant.Consumer {
		return ErrOwnEntry.New().At("entry")
	} else if grant.Mode == DeliverSandbox && entry.Node != t.Node {
		return ErrSandboxNode.New().At("mode")
	}
	grant.Provider, grant.Terms = entry.Agency, WithDefaults(grant.Terms)
	grant.Terms.Imposed = t.inForce(grant).GetImposed()
	if err := cmp.Or(CheckApplication(grant, t.Time), t.checkShared(grant, entry)); err != nil {
		return err
	}
	live, asked := t.content(entry.Code, entry.Live), setOf(grant.Items)
	grant.Conditional = live.Sharing == ShareOnCondition || slices.ContainsFunc(live.Items, func(item *ledgerpb.Item) bool {
		return asked[item.Name] && item.Sharing == ShareOnCondition
	})
	grant.State, grant.Since, grant.Applicant, grant.Signer = GrantApplied, t.Time, t.actor.Account, ""
	return nil
}

// CheckApplication lists all that is wrong with an application in itself.
func CheckApplication(grant *ledgerpb.Grant, now int64) error {
	var c checker
	c.needDigest("application", grant.Application)
	c.needChoice("mode", grant.Mode, SharingModes)
	c.need("items", len(grant.Items) > 0)
	each(&c, "items", grant.Items, MaxItems, itself, func(string) {})
	if !withinTerm(grant.ExpiresAt, now) {
		c.add("expires_at", ErrTerm.New(MaxTermYears))
	}
	c.terms(grant)
	return c.err()
}

func withinTerm(at, now int64) bool {
	return at > now && at <= time.UnixMilli(now).UTC().AddDate(MaxTermYears, 0, 1).UnixMilli()
}

// MayAmend refuses a request to renew or change a grant that the actor may not file now.
func MayAmend(grant *ledgerpb.Grant, actor *ledgerpb.Actor, kind string, now int64) error {
	if err := actsFor(actor, grant.Consumer, cataloger); err != nil {
		return err
	}
	return checkAmendable(grant, kind, now)
}

func checkAmendable(grant *ledgerpb.Grant, kind string, now int64) error {
	switch state := GrantState(grant, now); {
	case state == GrantExpired:
		return ErrAfresh.New(grant.Id)
	case !granted(state):
		return ErrState.New(Amendments.Label(kind), GrantStates.Label(state))
	}
	return nil
}

// followAmended gives a request whatever it may not alter of its grant. A renewal moves only the
// expiry, and a change everything else but the entry and the mode.
func (t *transaction) followAmended(request *ledgerpb.Grant) error {
	var c checker
	amendment := request.Amendment
	c.needChoice("kind", amendment.Kind, Amendments)
	grant, _, err := t.grant(amendment.Grant)
	if err := cmp.Or(c.err(), err); err != nil {
		return err
	}
	if err := MayAmend(grant, t.actor, amendment.Kind, t.Time); err != nil {
		return err
	}
	request.Entry, request.Mode, amendment.LapsesAt = grant.Entry, grant.Mode, grant.ExpiresAt
	if amendment.Kind == Change {
		request.ExpiresAt = grant.ExpiresAt
		return nil
	}
	request.Items, request.Terms = grant.Items, grant.Terms
	if request.ExpiresAt <= grant.ExpiresAt {
		return ErrNotLater.New().At("expires_at")
	}
	return nil
}

// inForce returns the terms of the grant that a request is about, or nil for a new application.
func (t *transaction) inForce(request *ledgerpb.Grant) *ledgerpb.Terms {
	if request.Amendment == nil {
		return nil
	}
	return t.get(ledgerpb.GrantKey(request.Amendment.Grant)).GetGrant().GetTerms()
}

// amend rewrites a grant by a request that has just been approved. A suspension stays.
func (t *transaction) amend(request *ledgerpb.Grant, reason string) error {
	grant, _, err := t.grant(request.Amendment.Grant)
	if err != nil {
		return err
	}
	kind := request.Amendment.Kind
	if err := checkAmendable(grant, kind, t.Time); err != nil {
		return err
	}
	switch {
	case kind == Change:
		grant.Items, grant.Terms, grant.Application = request.Items, request.Terms, request.Application
		grant.Countersigned = ""
	case request.ExpiresAt <= grant.ExpiresAt:
		return ErrNotLater.New().At("expires_at")
	default:
		grant.ExpiresAt = request.ExpiresAt
	}
	grant.Reason = reason
	t.put(ledgerpb.GrantKey(grant.Id), kind, grantRecord(grant))
	return nil
}
