package sharing

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Purpose is the free text of an application. It is kept off chain, in a note.
type Purpose struct {
	Basis    string `json:"basis,omitempty" doc:"The law or duty that calls for the data. Required; kept off chain"`
	Scenario string `json:"scenario,omitempty" doc:"What the data will be used for. Required; kept off chain"`
}

// Application asks for an entry's data.
type Application struct {
	Entry string `json:"entry" doc:"The code of a published data entry"`
	Purpose
	Items     []string `json:"items,omitzero" doc:"Item names; if left out, all that the entry shares"`
	ExpiresAt string   `json:"expires_at,omitempty" doc:"The last day, as 2030-12-31, or an RFC 3339 time; a year from now by default"`
}

// Step is one move in a grant's life.
type Step struct {
	Action    string   `json:"action" required:"true" enum:"sign,approve,refuse,withdraw,revoke"`
	Reason    string   `json:"reason,omitempty" doc:"Required to refuse or revoke. Kept off chain"`
	Revision  uint64   `json:"revision,omitempty" doc:"Refuse if the grant has changed since this revision"`
	Items     []string `json:"items,omitzero" doc:"To approve fewer items than were asked for"`
	ExpiresAt string   `json:"expires_at,omitempty" doc:"To approve a shorter term: the last day, or an RFC 3339 time"`
}

var errOnlyApproval = fault.Define(fault.Invalid, "grant.only_approval",
	"only the provider's approval can narrow a grant", "只有提供方审批时才能缩小授权范围")

// form gathers the problems of one input, so that they are all reported at once.
type form struct{ fault.List }

func (f *form) text(field, text string, required bool) string {
	text = strings.TrimSpace(text)
	if text == "" && required {
		f.Add(fault.ErrRequired.New().At(field))
	} else if utf8.RuneCountInString(text) > rules.MaxText {
		f.Add(fault.ErrTooLong.New(rules.MaxText).At(field))
	}
	return text
}

// items refuses a list that is given but empty, which must never come to mean every item.
func (f *form) items(items []string) {
	if items != nil && len(items) == 0 {
		f.Add(fault.ErrRequired.New().At("items"))
	} else if len(items) > rules.MaxItems {
		f.Add(fault.ErrTooMany.New(rules.MaxItems).At("items"))
	}
}

// expiry gives Unix milliseconds, or 0 for no text. A day counts to its end.
func (f *form) expiry(text string) int64 {
	if text = strings.TrimSpace(text); text == "" {
		return 0
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, err = time.ParseInLocation(time.DateOnly, text, platform.Zone)
		at = at.AddDate(0, 0, 1).Add(-time.Millisecond)
	}
	if err != nil {
		f.Add(rules.ErrForm.New("2030-12-31").At("expires_at"))
	} else if at.UnixMilli() <= 0 { // the ledger refuses any other time that is past
		f.Add(rules.ErrTerm.New(rules.MaxTermYears).At("expires_at"))
	}
	return at.UnixMilli()
}

// DefaultExpiry is the last day of a grant whose application names none.
func DefaultExpiry() string {
	return time.Now().In(platform.Zone).AddDate(1, 0, 0).Format(time.DateOnly)
}

// Apply files an application for the caller's agency.
func (s *Service) Apply(ctx context.Context, p access.Principal, in Application) (Grant, error) {
	if err := p.Require(access.Cataloger); err != nil {
		return Grant{}, err
	}
	var f form
	code := f.text("entry", in.Entry, true)
	purpose := Purpose{f.text("basis", in.Basis, true), f.text("scenario", in.Scenario, true)}
	f.items(in.Items)
	grant := &ledgerpb.Grant{Items: in.Items, Mode: rules.DeliverFile, ExpiresAt: f.expiry(cmp.Or(strings.TrimSpace(in.ExpiresAt), DefaultExpiry()))}
	if err := f.Err(); err != nil {
		return Grant{}, err
	}
	return s.write(ctx, p, in, func() (*ledgerpb.Command, error) {
		offer, err := s.Offer(p, code)
		if err != nil {
			return nil, err
		}
		if grant.Entry = offer.Entry; grant.Items == nil {
			grant.Items = rules.Shareable(offer.Content)
		}
		if grant.Application, err = s.platform.Notes.Save(ctx, purpose); err != nil {
			return nil, err
		}
		grant.Id, err = s.platform.NewID(ctx, ledgerpb.GrantKey)
		return &ledgerpb.Command{Body: &ledgerpb.Command_Apply{Apply: grant}}, err
	})
}

// Offer is an entry as it is published, for someone who may apply for it.
type Offer struct {
	Entry, Provider string
	Content         *ledgerpb.Content
}

// Offer returns what a principal could apply for in an entry, or why there is nothing.
func (s *Service) Offer(p access.Principal, code string) (Offer, error) {
	item, err := s.catalog.Find(p, code)
	if err := cmp.Or(p.Require(access.Cataloger), err); err != nil {
		return Offer{}, err
	}
	entry, reader := item.GetEntry(), s.platform.Index.Reader()
	if entry.Agency == p.Agency {
		return Offer{}, rules.ErrOwnEntry.New().At("entry")
	}
	live := reader.Content(entry.Code, entry.Live)
	if err := cmp.Or(reader.Err, rules.CheckLive(entry)); err != nil {
		return Offer{}, err
	}
	if len(rules.Shareable(live)) == 0 {
		return Offer{}, rules.ErrNotShared.New(live.GetName()).At("entry")
	}
	return Offer{entry.Code, entry.Agency, live}, nil
}

// Step signs, approves, refuses, withdraws or revokes.
func (s *Service) Step(ctx context.Context, p access.Principal, id string, in Step) (Grant, error) {
	item, err := s.find(p, id)
	if err != nil {
		return Grant{}, err
	}
	var f form
	reason := f.text("reason", in.Reason, rules.GrantNeedsReason(in.Action))
	f.items(in.Items)
	step := &ledgerpb.StepGrant{
		Id: id, Revision: cmp.Or(in.Revision, item.Revision), Action: in.Action, Items: in.Items, ExpiresAt: f.expiry(in.ExpiresAt),
	}
	if in.Action != rules.Approve && (step.Items != nil || step.ExpiresAt != 0) {
		f.Add(errOnlyApproval.New().At("action"))
	}
	return s.write(ctx, p, []any{id, in}, func() (*ledgerpb.Command, error) {
		_, err := rules.MayStepGrant(item.GetGrant(), ledger.Actor(p), in.Action, time.Now().UnixMilli())
		if err = cmp.Or(err, f.Err()); err == nil && reason != "" {
			step.Reason, err = s.platform.Notes.Save(ctx, reason)
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_StepGrant{StepGrant: step}}, err
	})
}

func (s *Service) write(ctx context.Context, p access.Principal, asked any, build func() (*ledgerpb.Command, error)) (Grant, error) {
	outcome, err := s.platform.Ledger.Do(ctx, p, asked, build)
	if err != nil {
		return Grant{}, err
	}
	return s.Get(ctx, p, strings.TrimPrefix(outcome.Key, ledgerpb.GrantKey("")))
}
