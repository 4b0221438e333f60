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
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Need is what a demand asks for. It goes on the chain.
type Need struct {
	Name  string   `json:"name,omitempty" doc:"The data, whether or not it is cataloged. Required"`
	Items []string `json:"items,omitempty" doc:"Required"`
	Mode  string   `json:"mode,omitempty" doc:"The wanted way of delivery"`
	Cycle string   `json:"cycle,omitempty" doc:"The wanted update cycle"`
}

// DemandRequest puts a need on the demand list.
type DemandRequest struct {
	Need
	Purpose
	Provider string `json:"provider,omitempty" doc:"The id or name of the agency thought to hold the data"`
}

// DemandStep is one move in a demand's life.
type DemandStep struct {
	Action   string `json:"action" required:"true" enum:"sign,assign,accept,meet,decline,refuse,withdraw"`
	Reason   string `json:"reason,omitempty" doc:"Required to decline or refuse. Kept off chain"`
	Revision uint64 `json:"revision,omitempty" doc:"Refuse if the demand has changed since this revision"`
	Provider string `json:"provider,omitempty" doc:"To assign: an agency's id or name; the one that the demand names by default"`
	Entry    string `json:"entry,omitempty" doc:"To meet: the code of the provider's published entry"`
}

// Demand is one line of the demand list. Purpose and history are given only for a single one.
type Demand struct {
	ID string `json:"id"`
	Need
	Parties
	State     string             `json:"state" enum:"filed,signed,assigned,declined,accepted,met,refused,withdrawn"`
	Deadline  *calendar.Deadline `json:"deadline,omitempty" doc:"Of the step that it waits for"`
	Revision  uint64             `json:"revision"`
	UpdatedAt time.Time          `json:"updated_at"`
	Actions   []string           `json:"actions" doc:"The steps that the caller may take now"`
	Purpose
	Reason  string  `json:"reason,omitempty" doc:"Why the last step was taken"`
	History []Event `json:"history,omitempty"`
}

// DemandFilter narrows the demand list.
type DemandFilter struct {
	State string `query:"state" enum:"filed,signed,assigned,declined,accepted,met,refused,withdrawn"`
	Side  string `query:"side" enum:"consumer,provider" doc:"Only where the caller's agency, or one of its node's, is this party"`
	Text  string `query:"q" doc:"Part of the name"`
	page.Request
}

func (s *Service) agencyID(f *form, field, idOrName string) string {
	if idOrName = strings.TrimSpace(idOrName); idOrName == "" {
		return ""
	}
	agency, err := s.agencies.Find(idOrName)
	if err != nil {
		f.Add(fault.From(err).At(field))
	}
	return agency.ID
}

// FileDemand puts a need of the caller's agency on the demand list.
func (s *Service) FileDemand(ctx context.Context, p access.Principal, in DemandRequest) (Demand, error) {
	return s.writeDemand(ctx, p, in, func() (_ *ledgerpb.Command, err error) {
		if err := p.Require(access.Cataloger); err != nil {
			return nil, err
		}
		var f form
		demand := &ledgerpb.Demand{
			Name: strings.TrimSpace(in.Name), Mode: in.Mode, Cycle: in.Cycle, Provider: s.agencyID(&f, "provider", in.Provider),
			Application: f.note(purposeNote{Purpose: f.purpose(in.Purpose)}),
		}
		for _, item := range in.Items {
			demand.Items = append(demand.Items, strings.TrimSpace(item))
		}
		f.include(rules.CheckDemand(demand))
		if err := s.keep(ctx, &f); err != nil {
			return nil, err
		}
		demand.Id, err = s.platform.NewID(ctx, ledgerpb.DemandKey)
		return &ledgerpb.Command{Body: &ledgerpb.Command_FileDemand{FileDemand: demand}}, err
	})
}

// StepDemand takes one of rules.DemandSteps.
func (s *Service) StepDemand(ctx context.Context, p access.Principal, id string, in DemandStep) (Demand, error) {
	item, demand, err := s.findDemand(p, id)
	if err != nil {
		return Demand{}, err
	}
	return s.writeDemand(ctx, p, []any{id, in}, func() (*ledgerpb.Command, error) {
		if _, err := rules.MayStepDemand(demand, ledger.Actor(p), in.Action); err != nil {
			return nil, err
		}
		var f form
		step := &ledgerpb.StepDemand{
			Id: id, Revision: cmp.Or(in.Revision, item.Revision), Action: in.Action, Reason: f.reason(in.Reason, rules.DemandNeedsReason(in.Action)),
			Provider: cmp.Or(s.agencyID(&f, "provider", in.Provider), demand.Provider),
			Entry:    catalog.ParseCode(f.text("entry", in.Entry, in.Action == rules.MeetDemand)),
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_StepDemand{StepDemand: step}}, s.keep(ctx, &f)
	})
}

func (s *Service) writeDemand(ctx context.Context, p access.Principal, asked any, build func() (*ledgerpb.Command, error)) (Demand, error) {
	outcome, err := s.platform.Ledger.Do(ctx, p, asked, build)
	if err != nil {
		return Demand{}, err
	}
	return s.Demand(ctx, p, strings.TrimPrefix(outcome.Key, ledgerpb.DemandKey("")))
}

// assignee is a demand's provider, once that is more than a suggestion.
func assignee(demand *ledgerpb.Demand) string {
	if demand.AssignedAt == 0 {
		return demand.Consumer
	}
	return demand.Provider
}

func (s *Service) findDemand(p access.Principal, id string) (index.Item, *ledgerpb.Demand, error) {
	reader := s.platform.Index.Reader()
	if item := reader.Item(ledgerpb.DemandKey(id)); item.Found() {
		if demand := rules.CurrentDemand(item.GetDemand(), reader.Record); s.sees(p, reader, assignee(demand), demand.Consumer) {
			return item, demand, reader.Err
		}
	}
	return index.Item{}, nil, cmp.Or[error](reader.Err, fault.ErrNotFound.New(rules.DemandNoun, id))
}

func (s *Service) demandLine(due inbox.Deadlines, p access.Principal, item index.Item) (Demand, error) {
	reader := s.platform.Index.Viewer()
	d := rules.CurrentDemand(item.GetDemand(), reader.Record)
	deadline, err := due.Of(demandTask(d, reader))
	return Demand{
		ID: d.Id, Need: Need{d.Name, d.Items, d.Mode, d.Cycle}, Parties: parties(reader, d.Entry, d.Provider, d.Consumer),
		State: d.State, Deadline: deadline, Revision: item.Revision, UpdatedAt: item.Time(),
		Actions: slices.DeleteFunc(rules.DemandSteps.Values(), func(action string) bool {
			agency, err := rules.MayStepDemand(d, ledger.Actor(p), action)
			return err != nil || !s.ours(reader, agency)
		}),
	}, cmp.Or(err, reader.Err)
}

// Demand returns a demand with its purpose and history.
func (s *Service) Demand(ctx context.Context, p access.Principal, id string) (Demand, error) {
	item, demand, err := s.findDemand(p, id)
	if err != nil {
		return Demand{}, err
	}
	line, err := s.demandLine(s.inbox.Deadlines(ctx), p, item)
	_, noteErr := s.platform.Notes.Get(ctx, demand.Application, &line.Purpose)
	revisions, indexErr := s.platform.Index.History(item.Key)
	if err := cmp.Or(err, noteErr, indexErr); err != nil {
		return Demand{}, err
	}
	line.History, err = s.history(ctx, revisions, func(r index.Item) string { return r.GetDemand().Reason })
	line.Reason = lastReason(line.History)
	return line, err
}

// Demands pages the demands that a principal may see, the latest change first.
func (s *Service) Demands(ctx context.Context, p access.Principal, f DemandFilter) (page.Of[Demand], error) {
	shelf := s.shelf(index.Demands, p)
	shelf.Named = strings.TrimSpace(f.Text)
	items, err := s.platform.Index.Select(shelf, f.Request, func(g index.Group) bool {
		return cmp.Or(f.State, g.State) == g.State && onSide(f.Side, g)
	}, nil)
	if err := cmp.Or(mayRead(p), err); err != nil {
		return page.Of[Demand]{}, err
	}
	due := s.inbox.Deadlines(ctx)
	return page.Map(items, func(item index.Item) (Demand, error) { return s.demandLine(due, p, item) })
}
