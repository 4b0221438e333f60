package sharing

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrAmending keeps two requests about one grant from crossing.
var ErrAmending = fault.Define(fault.Conflict, "grant.amending",
	"the request %s about this grant is still open; wait for its answer, or withdraw it", "该授权的申请 %s 尚未办结，请等待答复或先撤回")

// Application asks for an entry's data.
type Application struct {
	Entry string `json:"entry" doc:"The code of a published data entry"`
	Purpose
	Items     []string `json:"items,omitzero" doc:"Item names; if left out, all that can be granted"`
	Mode      string   `json:"mode,omitempty" doc:"One of the entry's modes; by default file, or else its first"`
	ExpiresAt string   `json:"expires_at,omitempty" doc:"The last day, as 2030-12-31, or an RFC 3339 time; a year from now by default"`
	Terms
}

// Amendment asks to renew or change a grant in force. What it leaves out stays as it is.
type Amendment struct {
	Kind      string `json:"kind" required:"true" enum:"renew,change"`
	Reason    string `json:"reason,omitempty" doc:"Why. Required; kept off chain"`
	ExpiresAt string `json:"expires_at,omitempty" doc:"To renew: the new last day; a year after the present one by default"`
	Purpose
	Items []string `json:"items,omitzero"`
	Terms *Terms   `json:"terms,omitempty"`
}

// YearAfter is the last day of a term that starts at a time, and that nobody has named an end for.
func YearAfter(start time.Time) string { return calendar.Date(start.AddDate(1, 0, 0)) }

// Offer is an entry as it is published, for someone who may apply for it.
type Offer struct {
	Entry, Provider string
	Content         *ledgerpb.Content
	// Items are those that can be granted, and Mode is the way of delivering them by default.
	Items []string
	Mode  string
}

// Offer returns what a principal could apply for in an entry, or why there is nothing.
func (s *Service) Offer(p access.Principal, code string) (Offer, error) {
	if err := p.Require(access.Cataloger); err != nil {
		return Offer{}, err
	}
	offer, err := s.offer(p, code)
	if err == nil && offer.Provider == p.Agency {
		return Offer{}, rules.ErrOwnEntry.New().At("entry")
	}
	return offer, err
}

func (s *Service) offer(p access.Principal, code string) (Offer, error) {
	item, err := s.catalog.Find(p, code)
	if err != nil {
		return Offer{}, err
	}
	entry, reader := item.GetEntry(), s.platform.Index.Reader()
	offer := Offer{Entry: entry.Code, Provider: entry.Agency, Content: reader.Content(entry.Code, entry.Live), Mode: rules.DeliverFile}
	offer.Items, err = rules.Grantable(entry, offer.Content, negativeOf(reader, entry.Code))
	if modes := offer.Content.GetSharingModes(); len(modes) > 0 && !slices.Contains(modes, offer.Mode) {
		offer.Mode = modes[0]
	}
	return offer, cmp.Or(reader.Err, err)
}

func negativeOf(reader *index.Reader, code string) *ledgerpb.Negative {
	return reader.Record(ledgerpb.NegativeKey(code)).GetNegative()
}

func liveOf(reader *index.Reader, code string) *ledgerpb.Content {
	return cmp.Or(reader.Content(code, reader.Record(ledgerpb.EntryKey(code)).GetEntry().GetLive()), new(ledgerpb.Content))
}

// Apply files an application for the caller's agency.
func (s *Service) Apply(ctx context.Context, p access.Principal, in Application) (Grant, error) {
	if err := p.Require(access.Cataloger); err != nil {
		return Grant{}, err
	}
	return s.write(ctx, p, in, func() (*ledgerpb.Command, error) {
		var f form
		code, purpose := f.text("entry", in.Entry, true), f.purpose(in.Purpose)
		if code == "" {
			f.some("items", in.Items)
			f.lastDay("expires_at", in.ExpiresAt)
			return nil, f.Err()
		}
		offer, err := s.Offer(p, code)
		if err != nil {
			return nil, err
		}
		d := &draft{form: &f, live: offer.Content, grant: &ledgerpb.Grant{
			Entry: offer.Entry, Consumer: p.Agency, Items: offer.Items, Mode: cmp.Or(in.Mode, offer.Mode), Terms: new(ledgerpb.Terms),
			Application: f.note(purposeNote{Purpose: purpose}),
		}}
		s.revise(ctx, d, in.Items, cmp.Or(strings.TrimSpace(in.ExpiresAt), YearAfter(time.Now())), in.Terms)
		return s.file(ctx, d)
	})
}

// Amend files a request to renew or change a grant. It takes the same steps as an application, and
// the grant goes on as it is until the request is approved.
func (s *Service) Amend(ctx context.Context, p access.Principal, id string, in Amendment) (Grant, error) {
	item, err := s.find(p, id)
	if err != nil {
		return Grant{}, err
	}
	return s.write(ctx, p, []any{id, in}, func() (*ledgerpb.Command, error) {
		var f form
		request := proto.CloneOf(item.GetGrant())
		if err := s.mayAmend(p, request, in.Kind); err != nil {
			return nil, err
		}
		if in.Kind == rules.Renew && (in.Items != nil || in.Terms != nil || in.Purpose != Purpose{}) || in.Kind == rules.Change && in.ExpiresAt != "" {
			return nil, rules.ErrAmendment.New()
		}
		if in.Kind == rules.Renew {
			in.ExpiresAt = cmp.Or(in.ExpiresAt, YearAfter(instant(request.ExpiresAt)))
		}
		request.Amendment = &ledgerpb.Amendment{Grant: id, Kind: in.Kind}
		d, err := s.redraft(ctx, &f, request, purposeNote{in.Purpose, f.text("reason", in.Reason, true)})
		if err != nil {
			return nil, err
		}
		s.revise(ctx, d, in.Items, in.ExpiresAt, *cmp.Or(in.Terms, new(Terms)))
		return s.file(ctx, d)
	})
}

func (s *Service) mayAmend(p access.Principal, grant *ledgerpb.Grant, kind string) error {
	if rules.Amendments.Rank(kind) < 0 {
		return cmp.Or(rules.Amendments.Check(kind), fault.ErrRequired.New()).At("kind")
	}
	now := time.Now().UnixMilli()
	if err := rules.MayAmend(grant, ledger.Actor(p), kind, now); err != nil {
		return err
	}
	return s.eachAmendment(grant, func(item index.Item) error {
		if request := item.GetGrant(); rules.GrantOpen(request, now) {
			return ErrAmending.New(request.Id)
		}
		return nil
	})
}

func (s *Service) eachAmendment(grant *ledgerpb.Grant, visit func(index.Item) error) error {
	return s.platform.Index.Since(index.GrantsOf(grant.Entry), 0, func(item index.Item) error {
		if item.GetGrant().Amendment.GetGrant() != grant.Id {
			return nil
		}
		return visit(item)
	})
}

// redraft starts an applicant's new wording from an earlier one.
func (s *Service) redraft(ctx context.Context, f *form, grant *ledgerpb.Grant, in purposeNote) (*draft, error) {
	var earlier purposeNote
	_, err := s.platform.Notes.Get(ctx, grant.Application, &earlier)
	purpose := f.purpose(Purpose{cmp.Or(in.Basis, earlier.Basis), cmp.Or(in.Scenario, earlier.Scenario)})
	grant.Application = f.note(purposeNote{purpose, cmp.Or(in.Reason, earlier.Reason)})
	reader := s.platform.Index.Reader()
	d, draftErr := s.newDraft(ctx, f, grant, liveOf(reader, grant.Entry), false)
	return d, cmp.Or(err, reader.Err, draftErr)
}

// check finds at once all that the chaincode would refuse an application for, one thing at a time.
func (s *Service) check(ctx context.Context, d *draft) error {
	reader := s.platform.Index.Reader()
	entry := reader.Record(ledgerpb.EntryKey(d.grant.Entry)).GetEntry()
	d.include(rules.CheckApplication(d.grant, time.Now().UnixMilli()))
	d.include(rules.CheckShared(d.grant, entry, d.live, negativeOf(reader, entry.Code)))
	d.include(rules.CheckHidden(d.grant, d.live))
	d.include(rules.NormsOf(entry.Node, reader.Record).CheckAllowed(d.grant, d.live))
	return cmp.Or(reader.Err, s.keep(ctx, d.form))
}

func (s *Service) file(ctx context.Context, d *draft) (_ *ledgerpb.Command, err error) {
	if err := s.check(ctx, d); err != nil {
		return nil, err
	}
	d.grant.Id, err = s.platform.NewID(ctx, ledgerpb.GrantKey)
	return &ledgerpb.Command{Body: &ledgerpb.Command_Apply{Apply: d.grant}}, err
}

func (s *Service) write(ctx context.Context, p access.Principal, asked any, build func() (*ledgerpb.Command, error)) (Grant, error) {
	outcome, err := s.platform.Ledger.Do(ctx, p, asked, build)
	if err != nil {
		return Grant{}, err
	}
	return s.Get(ctx, p, strings.TrimPrefix(outcome.Key, ledgerpb.GrantKey("")))
}
