package sharing

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ListingStep is one move on the negative list.
type ListingStep struct {
	Action   string   `json:"action" required:"true" enum:"propose,propose_lift,sign,confirm,refuse,withdraw,list,lift"`
	Items    []string `json:"items,omitzero" doc:"To propose or list: the barred items; the whole entry if left out"`
	Basis    string   `json:"basis,omitempty" doc:"To propose or list: the law, administrative regulation or State Council decision. It goes on the chain"`
	Reason   string   `json:"reason,omitempty" doc:"Required to refuse or lift. Kept off chain"`
	Revision uint64   `json:"revision,omitempty" doc:"Refuse if the listing has changed since this revision"`
}

// Listing is an entry's place on the negative list. What is listed is public. A proposal, the
// history and the grants are shown to the provider, its node's reviewers and auditors.
type Listing struct {
	Entry      string             `json:"entry"`
	EntryName  string             `json:"entry_name"`
	Agency     string             `json:"agency"`
	AgencyName string             `json:"agency_name"`
	Listed     *ledgerpb.Bar      `json:"listed,omitempty" doc:"What is barred; without items, the whole entry"`
	ListedAt   time.Time          `json:"listed_at,omitzero"`
	Stage      string             `json:"stage,omitempty" enum:"submitted,signed" doc:"Of the open proposal"`
	Proposed   *ledgerpb.Bar      `json:"proposed,omitempty" doc:"Absent from an open proposal to lift the listing"`
	Deadline   *calendar.Deadline `json:"deadline,omitempty"`
	Revision   uint64             `json:"revision"`
	Actions    []string           `json:"actions" doc:"The steps that the caller may take now"`
	Grants     []string           `json:"grants,omitempty" doc:"The open grants that the proposal, or else the listing, stops"`
	History    []Event            `json:"history,omitempty"`
	// Content is the entry as it is published now.
	Content *ledgerpb.Content `json:"-"`
}

func (s *Service) listingLine(ctx context.Context, p access.Principal, code string) (line Listing, err error) {
	reader := s.platform.Index.Reader()
	entry, record := reader.Record(ledgerpb.EntryKey(code)).GetEntry(), reader.Record(ledgerpb.NegativeKey(code))
	negative, agency := record.GetNegative(), entry.GetAgency()
	line = Listing{
		Entry: code, EntryName: entry.GetLive().GetName(), Agency: agency, AgencyName: reader.AgencyName(agency),
		Listed: negative.GetListed(), Revision: record.GetRevision(), Content: liveOf(reader, code),
		Actions: slices.DeleteFunc(rules.NegativeSteps.Values(), func(action string) bool {
			return rules.MayStepNegative(negative, agency, ledger.Actor(p), action) != nil || !s.ours(reader, agency)
		}),
	}
	if line.Listed != nil {
		line.ListedAt = instant(negative.ListedAt)
	}
	if negative != nil && s.sees(p, reader, agency, agency) {
		line.Stage, line.Proposed = negative.Stage, negative.Proposed
		line.Deadline, err = s.inbox.DeadlineOf(ctx, negativeTask(negative, reader))
	}
	return line, cmp.Or(err, reader.Err)
}

// Listing returns the place on the negative list of a data entry that has been published.
func (s *Service) Listing(ctx context.Context, p access.Principal, code string) (Listing, error) {
	item, err := s.catalog.Find(p, code)
	if err := cmp.Or(mayRead(p), err); err != nil {
		return Listing{}, err
	}
	entry := item.GetEntry()
	if entry.Live == nil || entry.Level != rules.LevelData {
		return Listing{}, rules.CheckLive(entry)
	}
	line, err := s.listingLine(ctx, p, entry.Code)
	if err != nil || !s.sees(p, s.platform.Index.Reader(), entry.Agency, entry.Agency) {
		return line, err
	}
	revisions, err := s.platform.Index.History(ledgerpb.NegativeKey(entry.Code))
	if err != nil {
		return Listing{}, err
	}
	line.History, err = s.history(ctx, revisions, func(r index.Item) string { return r.GetNegative().Reason })
	bar, now := cmp.Or(line.Proposed, line.Listed), time.Now().UnixMilli()
	return line, cmp.Or(err, s.platform.Index.Since(index.GrantsOf(entry.Code), 0, func(item index.Item) error {
		grant := item.GetGrant()
		if rules.GrantOpen(grant, now) && rules.ErrBarred.Is(rules.CheckShared(grant, entry, line.Content, &ledgerpb.Negative{Listed: bar})) {
			line.Grants = append(line.Grants, grant.Id)
		}
		return nil
	}))
}

// NegativeList pages what is barred, with the proposals that a principal may see, the latest change first.
func (s *Service) NegativeList(ctx context.Context, p access.Principal, f ListFilter) (page.Of[Listing], error) {
	var problems form
	agency, reader := s.agencyID(&problems, "agency", f.Agency), s.platform.Index.Viewer()
	items, err := s.platform.Index.Page(index.Negatives, f.Request, func(item index.Item) bool {
		negative, entry := item.GetNegative(), reader.Record(ledgerpb.EntryKey(item.EntryCode())).GetEntry()
		owner := entry.GetAgency()
		return cmp.Or(agency, owner) == owner && strings.Contains(entry.GetLive().GetName(), strings.TrimSpace(f.Text)) &&
			(negative.Listed != nil || negative.Stage != "" && s.sees(p, reader, owner, owner))
	})
	if err := cmp.Or(mayRead(p), problems.Err(), err, reader.Err); err != nil {
		return page.Of[Listing]{}, err
	}
	return page.Map(items, func(item index.Item) (Listing, error) { return s.listingLine(ctx, p, item.EntryCode()) })
}

// StepListing takes one of rules.NegativeSteps.
func (s *Service) StepListing(ctx context.Context, p access.Principal, code string, in ListingStep) (Listing, error) {
	line, err := s.Listing(ctx, p, code)
	if err != nil {
		return Listing{}, err
	}
	_, err = s.platform.Ledger.Do(ctx, p, []any{line.Entry, in}, func() (*ledgerpb.Command, error) {
		if err := rules.MayStepNegative(negativeOf(s.platform.Index.Reader(), line.Entry), line.Agency, ledger.Actor(p), in.Action); err != nil {
			return nil, err
		}
		var f form
		f.some("items", in.Items)
		step := &ledgerpb.StepNegative{
			Entry: line.Entry, Revision: cmp.Or(in.Revision, line.Revision), Action: in.Action, Reason: f.reason(in.Reason, rules.NegativeNeedsReason(in.Action)),
		}
		if in.Action == rules.ProposeBar || in.Action == rules.ListBar {
			step.Bar = &ledgerpb.Bar{Items: in.Items, Basis: strings.TrimSpace(in.Basis)}
		} else if in.Items != nil || in.Basis != "" {
			f.Add(errNotForStep.New(rules.NegativeSteps.Label(in.Action)).At("basis"))
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_StepNegative{StepNegative: step}}, s.keep(ctx, &f)
	})
	if err != nil {
		return Listing{}, err
	}
	return s.Listing(ctx, p, line.Entry)
}
