package rules

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a grant. Expiry is not written: it follows from the time.
const (
	GrantApplied   = "applied"
	GrantSigned    = "signed"
	GrantActive    = "active"
	GrantRefused   = "refused"
	GrantRevoked   = "revoked"
	GrantWithdrawn = "withdrawn"
	GrantExpired   = "expired"
)

// The actions on a grant, besides Sign and Withdraw.
const (
	ApplyFor = "apply"
	Approve  = "approve"
	Refuse   = "refuse"
	Revoke   = "revoke"
)

// MaxTermYears is the longest that a grant may run.
const MaxTermYears = 10

// GrantStates and GrantSteps name a grant's life for people.
var (
	GrantStates = Vocabulary{
		term(GrantApplied, "Awaiting sign-off", "待本部门签批"),
		term(GrantSigned, "Awaiting the provider", "待提供方审批"),
		term(GrantActive, "Active", "已授权"),
		term(GrantRefused, "Refused", "已驳回"),
		term(GrantRevoked, "Revoked", "已撤销"),
		term(GrantWithdrawn, "Withdrawn", "已撤回"),
		term(GrantExpired, "Expired", "已到期"),
	}
	GrantSteps = Vocabulary{
		term(Sign, "Sign off", "签批"),
		term(Approve, "Approve", "同意"),
		term(Refuse, "Refuse", "驳回"),
		term(Withdraw, "Withdraw", "撤回"),
		term(Revoke, "Revoke", "撤销授权"),
	}
)

// Faults in grants.
var (
	ErrNotShared = fault.Define(fault.Forbidden, "grant.not_shared",
		"%q is not shared by the entry as it is published now", "按目录当前发布的版本，%q 不予共享")
	ErrOwnEntry = fault.Define(fault.Invalid, "grant.own_entry",
		"an agency does not apply for its own data", "不能申请本部门的数据")
	ErrTerm = fault.Define(fault.Invalid, "grant.term",
		"the term must end in the future, within %d years", "使用期限应晚于当前时间，且不超过 %d 年")
	ErrWider = fault.Define(fault.Invalid, "grant.wider",
		"an approval can give less than was asked for, not more", "审批只能缩小申请范围，不能扩大")
)

// GrantState is a grant's state at a time in Unix milliseconds.
func GrantState(grant *ledgerpb.Grant, now int64) string {
	if unended(grant.State) && now >= grant.ExpiresAt {
		return GrantExpired
	}
	return grant.State
}

// GrantOpen reports whether a grant is in force or may still come to be.
func GrantOpen(grant *ledgerpb.Grant, now int64) bool { return unended(GrantState(grant, now)) }

func unended(state string) bool {
	return state == GrantApplied || state == GrantSigned || state == GrantActive
}

func grantRecord(grant *ledgerpb.Grant) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Grant{Grant: grant}}
}

// checkShared refuses a grant that asks for more than the entry's live content shares.
func checkShared(grant *ledgerpb.Grant, entry *ledgerpb.Entry, live *ledgerpb.Content) error {
	if err := CheckLive(entry); err != nil {
		return err
	}
	if live.Sharing == ShareNever {
		return ErrNotShared.New(live.Name)
	}
	if !slices.Contains(live.SharingModes, grant.Mode) {
		return ErrNotShared.New(SharingModes.Label(clip(grant.Mode))).At("mode")
	}
	shareable := Shareable(live)
	for _, item := range grant.Items {
		if !slices.Contains(shareable, item) {
			return ErrNotShared.New(clip(item)).At("items")
		}
	}
	return nil
}

func (t *transaction) checkShared(grant *ledgerpb.Grant, entry *ledgerpb.Entry) error {
	return checkShared(grant, entry, t.content(entry.Code, entry.Live))
}

// apply takes the id, entry, items, mode, expiry and application from its command.
func (t *transaction) apply(c *ledgerpb.Grant) (*stored, error) {
	if err := t.as(cataloger); err != nil {
		return nil, err
	}
	if err := t.working(t.actor.Agency); err != nil {
		return nil, err
	}
	key := ledgerpb.GrantKey(c.Id)
	if err := t.newID(c.Id, key, GrantNoun); err != nil {
		return nil, err
	}
	entry, err := t.entry(c.Entry)
	if err != nil {
		return nil, err
	}
	if entry.Agency == t.actor.Agency {
		return nil, ErrOwnEntry.New().At("entry")
	}
	var check checker
	check.needDigest("application", c.Application)
	check.needChoice("mode", c.Mode, SharingModes)
	check.need("items", len(c.Items) > 0)
	each(&check, "items", c.Items, MaxItems, itself, func(string) {})
	if c.ExpiresAt <= t.Time || c.ExpiresAt > time.UnixMilli(t.Time).UTC().AddDate(MaxTermYears, 0, 1).UnixMilli() {
		check.add("expires_at", ErrTerm.New(MaxTermYears))
	}
	if err := check.err(); err != nil {
		return nil, err
	}
	grant := &ledgerpb.Grant{
		Id: c.Id, Entry: entry.Code, Provider: entry.Agency, Consumer: t.actor.Agency, Items: c.Items, Mode: c.Mode,
		ExpiresAt: c.ExpiresAt, Application: c.Application, State: GrantApplied, Applicant: t.actor.Account,
	}
	if err := t.checkShared(grant, entry); err != nil {
		return nil, err
	}
	return t.put(key, ApplyFor, grantRecord(grant)), nil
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
