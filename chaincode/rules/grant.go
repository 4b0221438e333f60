package rules

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a grant. Expiry is not written: it follows from the time.
const (
	GrantApplied   = "applied"
	GrantSigned    = "signed"
	GrantReturned  = "returned"
	GrantDisputed  = "disputed"
	GrantActive    = "active"
	GrantSuspended = "suspended"
	GrantEffected  = "effected" // an approved renewal or change, which lives on in the grant that it amended
	GrantRefused   = "refused"
	GrantRevoked   = "revoked"
	GrantWithdrawn = "withdrawn"
	GrantExpired   = "expired"
)

// GrantStates names a grant's states for people.
var GrantStates = Vocabulary{
	NewTerm(GrantApplied, "Awaiting the applicant's sign-off", "待申请方签批"),
	NewTerm(GrantSigned, "Awaiting the provider", "待提供方审批"),
	NewTerm(GrantReturned, "To be completed", "待补正"),
	NewTerm(GrantDisputed, "In dispute", "争议协调中"),
	NewTerm(GrantActive, "Active", "已授权"),
	NewTerm(GrantSuspended, "Suspended", "已暂停"),
	NewTerm(GrantEffected, "Took effect", "已生效"),
	NewTerm(GrantRefused, "Refused", "已驳回"),
	NewTerm(GrantRevoked, "Revoked", "已撤销"),
	NewTerm(GrantWithdrawn, "Withdrawn", "已撤回"),
	NewTerm(GrantExpired, "Expired", "已到期"),
}

// Why nothing may be had under a grant.
var (
	ErrNotShared = fault.Define(fault.Forbidden, "grant.not_shared",
		"%q is not shared by the entry as it is published now", "按目录当前发布的版本，%q 不予共享")
	ErrNotActive = fault.Define(fault.Forbidden, "grant.not_active",
		"the grant %s is not active: its state is %q", "共享授权 %s 未生效或已失效，当前状态为“%s”")
)

// GrantEnd is when a grant expires, or a request about one lapses.
func GrantEnd(grant *ledgerpb.Grant) int64 {
	if grant.Amendment != nil {
		return min(grant.ExpiresAt, grant.Amendment.LapsesAt)
	}
	return grant.ExpiresAt
}

// GrantState is a grant's state at a time in Unix milliseconds.
func GrantState(grant *ledgerpb.Grant, now int64) string {
	if unended(grant.State) && now >= GrantEnd(grant) {
		return GrantExpired
	}
	return grant.State
}

// GrantOpen reports whether a grant is in force or may still come to be.
func GrantOpen(grant *ledgerpb.Grant, now int64) bool { return unended(GrantState(grant, now)) }

func unended(state string) bool {
	return granted(state) || state == GrantApplied || state == GrantSigned || state == GrantReturned || state == GrantDisputed
}

func granted(state string) bool { return state == GrantActive || state == GrantSuspended }

// CheckDeliverable refuses data under a grant that is not in force, or that covers what the entry's
// live content no longer shares or the negative list bars.
func CheckDeliverable(grant *ledgerpb.Grant, entry *ledgerpb.Entry, live *ledgerpb.Content, negative *ledgerpb.Negative, now int64) error {
	if state := GrantState(grant, now); state != GrantActive {
		return ErrNotActive.New(grant.Id, GrantStates.Label(state))
	}
	// An item that the filter tests may have become sensitive since the approval.
	return cmp.Or(CheckShared(grant, entry, live, negative), checkRevealing(grant, live), checkQuestion(grant, live))
}

// CheckShared refuses a grant that reaches beyond what may be shared. The applicant's filter tells
// it of the items that it tests, so those count too.
func CheckShared(grant *ledgerpb.Grant, entry *ledgerpb.Entry, live *ledgerpb.Content, negative *ledgerpb.Negative) error {
	if err := CheckLive(entry); err != nil {
		return err
	}
	if live.Sharing == ShareNever {
		return ErrNotShared.New(live.Name)
	}
	if bar := negative.GetListed(); bar != nil && len(bar.Items) == 0 {
		return ErrBarred.New(live.Name, bar.Basis)
	}
	if !slices.Contains(live.SharingModes, grant.Mode) {
		return ErrNotShared.New(SharingModes.Label(clip(grant.Mode))).At("mode")
	}
	shareable, bar := setOf(Shareable(live)), negative.GetListed()
	barred := setOf(bar.GetItems())
	check := func(field string, items []string) error {
		for _, item := range items {
			if !shareable[item] {
				return ErrNotShared.New(clip(item)).At(field)
			} else if barred[item] {
				return ErrBarred.New(item, bar.Basis).At(field)
			}
		}
		return nil
	}
	return cmp.Or(check("items", grant.Items), check("filter", grant.Terms.GetFilter().GetItems()))
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (t *transaction) negative(code string) *ledgerpb.Negative {
	return t.get(ledgerpb.NegativeKey(code)).GetNegative()
}

func (t *transaction) checkDeliverable(grant *ledgerpb.Grant, entry *ledgerpb.Entry) error {
	live := t.content(entry.Code, entry.Live)
	if err := CheckDeliverable(grant, entry, live, t.negative(entry.Code), t.Time); err != nil {
		return err
	}
	return NormsOf(entry.Node, t.get).CheckGrant(grant, live)
}

func (t *transaction) checkShared(grant *ledgerpb.Grant, entry *ledgerpb.Entry) error {
	live := t.content(entry.Code, entry.Live)
	if err := CheckShared(grant, entry, live, t.negative(entry.Code)); err != nil {
		return err
	}
	return NormsOf(entry.Node, t.get).CheckAllowed(grant, live)
}

// grant returns a copy of a grant, with its entry. The provider is whoever owns the entry now.
func (t *transaction) grant(id string) (*ledgerpb.Grant, *ledgerpb.Entry, error) {
	grant := proto.CloneOf(t.get(ledgerpb.GrantKey(id)).GetGrant())
	if grant == nil {
		return nil, nil, fault.ErrNotFound.New(GrantNoun, clip(id))
	}
	entry, err := t.entry(grant.Entry)
	if err != nil {
		return nil, nil, err
	}
	grant.Provider = entry.Agency
	return grant, entry, nil
}

func grantRecord(grant *ledgerpb.Grant) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Grant{Grant: grant}}
}
