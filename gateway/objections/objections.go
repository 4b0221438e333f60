// Package objections takes a claim that data is wrong (异议) from the platform or a consumer to the
// provider and back, as DB31/T 1240, 6.1.3 asks. Each step is on the ledger. What is claimed, and
// about which rows, stays off it.
package objections

import (
	"cmp"
	"context"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Service holds the use cases of objections.
type Service struct {
	platform *platform.Platform
	sharing  *sharing.Service
	inbox    *inbox.Service
}

// New returns the service, which follows the chain. Call it before the ledger client starts.
func New(p *platform.Platform, grants *sharing.Service, notices *inbox.Service) *Service {
	s := &Service{p, grants, notices}
	notices.Track(track)
	p.Index.Before(s.follow)
	jobs.Handle(p.Jobs, s.objectToSetAside)
	return s
}

// Summary is where an objection stands.
type Summary struct {
	ID           string   `json:"id"`
	Revision     uint64   `json:"revision"`
	Entry        string   `json:"entry"`
	EntryName    string   `json:"entry_name"`
	Batch        uint64   `json:"batch"`
	Subject      string   `json:"subject" enum:"batch,rows,set_aside"`
	Count        uint64   `json:"count" doc:"Of the rows in question"`
	Items        []string `json:"items,omitempty"`
	Dimension    string   `json:"dimension,omitempty"`
	Provider     string   `json:"provider"`
	ProviderName string   `json:"provider_name"`
	Objector     string   `json:"objector,omitempty" doc:"Absent where the platform objects"`
	ObjectorName string   `json:"objector_name,omitempty"`
	State        string   `json:"state" enum:"raised,accepted,rejected,corrected,confirmed,withdrawn,dismissed"`
	// Deadline is set while the provider owes an answer.
	Deadline   *calendar.Deadline `json:"deadline,omitempty"`
	AnsweredAt *time.Time         `json:"answered_at,omitempty"`
	Correction uint64             `json:"correction,omitempty" doc:"The batch with which the data is right"`
	UpdatedAt  time.Time          `json:"updated_at"`
	Actions    []string           `json:"actions" doc:"The steps that the caller may take now"`
}

// Objection is a Summary with what its reader may know of the rest.
type Objection struct {
	Summary
	Statement
	Told    []Told  `json:"told,omitempty" doc:"Who had received the wrong rows; a consumer sees only itself"`
	History []Event `json:"history"`
}

// Statement is the part of an objection that stays off chain.
type Statement struct {
	Reason string   `json:"reason,omitempty"`
	Rows   []string `json:"rows,omitempty" doc:"Shown to the objector and the provider only"`
}

// Told is a grant under which the wrong rows had gone out.
type Told struct {
	Grant      string `json:"grant"`
	Agency     string `json:"agency"`
	AgencyName string `json:"agency_name"`
}

// Event is one step, as the ledger has it.
type Event struct {
	Action string          `json:"action"`
	Time   time.Time       `json:"time"`
	Actor  *ledgerpb.Actor `json:"actor"`
	Reason string          `json:"reason,omitempty"`
	Place  index.Place     `json:"place"`
}

var readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// standing is how a caller comes to see an objection.
type standing int

const (
	stranger standing = iota
	recipient
	overseer
	party
)

func standingOf(who access.Principal, o *ledgerpb.Objection, x *index.Reader) standing {
	provider, objector := rules.ObjectionParties(o, x.Record)
	switch {
	case who.Role.InAgency() && (who.Agency == provider || who.Agency == objector), who.Is(access.Reviewer) && objector == "":
		return party
	case !who.Role.InAgency():
		return overseer
	}
	for _, id := range o.Told {
		if x.Record(ledgerpb.GrantKey(id)).GetGrant().GetConsumer() == who.Agency {
			return recipient
		}
	}
	return stranger
}

func (s *Service) find(who access.Principal, id string) (index.Item, standing, error) {
	if err := who.Require(readers...); err != nil {
		return index.Item{}, stranger, err
	}
	item, err := s.platform.Find(ledgerpb.ObjectionKey, rules.ObjectionNoun, id)
	if err != nil {
		return item, stranger, err
	}
	x := s.platform.Index.Reader()
	as := standingOf(who, item.GetObjection(), x)
	if as == stranger && x.Err == nil {
		return item, as, rules.ErrOtherAgency.New()
	}
	return item, as, x.Err
}

// Get returns an objection to its parties, to reviewers and auditors, and to those who were told of it.
func (s *Service) Get(ctx context.Context, who access.Principal, id string) (Objection, error) {
	item, as, err := s.find(who, id)
	if err != nil {
		return Objection{}, err
	}
	var shown Objection
	if shown.Summary, err = s.summarize(s.inbox.Deadlines(ctx), who, item); err != nil {
		return Objection{}, err
	}
	o, x := item.GetObjection(), s.platform.Index.Reader()
	for _, grant := range o.Told {
		agency := x.Record(ledgerpb.GrantKey(grant)).GetGrant().GetConsumer()
		if !who.Role.InAgency() || who.Agency == shown.Provider || who.Agency == agency {
			shown.Told = append(shown.Told, Told{grant, agency, x.AgencyName(agency)})
		}
	}
	if as >= overseer {
		if _, err := s.platform.Notes.Get(ctx, o.Statement, &shown.Statement); err != nil {
			return Objection{}, err
		}
	}
	if as < party {
		shown.Rows = nil
	}
	shown.History, err = s.history(ctx, item.Key, as >= overseer)
	return shown, cmp.Or(err, x.Err)
}

func (s *Service) history(ctx context.Context, key string, reasons bool) ([]Event, error) {
	revisions, err := s.platform.Index.History(key)
	events := make([]Event, len(revisions))
	for i, item := range revisions {
		events[i] = Event{Action: item.Stamp.GetAction(), Time: item.Time(), Actor: item.Stamp.GetActor(), Place: item.Place}
		if reasons && err == nil {
			events[i].Reason, err = s.platform.Notes.Text(ctx, item.GetObjection().Reason)
		}
	}
	return events, err
}

func (s *Service) summarize(due inbox.Deadlines, who access.Principal, item index.Item) (Summary, error) {
	o, x := item.GetObjection(), s.platform.Index.Viewer()
	provider, objector := rules.ObjectionParties(o, x.Record)
	shown := Summary{
		ID: o.Id, Revision: item.Revision, Entry: o.Entry, EntryName: entryName(o.Entry, x), Batch: o.Batch, Subject: o.Subject, Count: o.Rows,
		Items: o.Items, Dimension: o.Dimension, Provider: provider, ProviderName: x.AgencyName(provider),
		Objector: objector, ObjectorName: x.AgencyName(objector), State: o.State, Correction: o.Correction,
		UpdatedAt: item.Time(), Actions: s.actions(who, o, x),
	}
	if o.AnsweredAt != 0 {
		shown.AnsweredAt = new(time.UnixMilli(o.AnsweredAt).UTC())
	}
	if o.State != rules.ObjectionRaised {
		return shown, x.Err
	}
	deadline, err := due.After(time.UnixMilli(o.AskedAt), rules.AnswerDays)
	shown.Deadline = &deadline
	return shown, cmp.Or(err, x.Err)
}

func entryName(code string, x *index.Reader) string {
	return x.Record(ledgerpb.EntryKey(code)).GetEntry().GetLive().GetName()
}

func (s *Service) actions(who access.Principal, o *ledgerpb.Objection, x *index.Reader) []string {
	actions := []string{}
	for _, action := range rules.ObjectionSteps.Values() {
		if rules.MayStepObjection(o, s.platform.NodeID, ledger.Actor(who), action, x.Record) == nil {
			actions = append(actions, action)
		}
	}
	return actions
}

// Filter narrows a list of objections.
type Filter struct {
	Entry   string `query:"entry"`
	State   string `query:"state" doc:"raised, accepted, rejected, corrected, confirmed, withdrawn or dismissed"`
	Waiting bool   `query:"waiting" doc:"Only those whose next step is the caller's"`
	page.Request
}

// List pages the objections that the caller may see, the latest change first.
func (s *Service) List(ctx context.Context, who access.Principal, f Filter) (page.Of[Summary], error) {
	if err := who.Require(readers...); err != nil {
		return page.Of[Summary]{}, err
	}
	if problem := rules.ObjectionStates.Check(f.State); problem != nil {
		return page.Of[Summary]{}, fault.From(problem).At("state")
	}
	x := s.platform.Index.Viewer()
	var keep func(index.Item) bool
	if f.Waiting {
		keep = func(item index.Item) bool {
			o := item.GetObjection()
			return rules.MayStepObjection(o, s.platform.NodeID, ledger.Actor(who), nextStep[o.State], x.Record) == nil
		}
	}
	var items page.Of[index.Item]
	var err error
	if f.Entry == "" {
		items, err = s.platform.Index.Select(index.Shelf{Kind: index.Objections, Party: who.Agency}, f.Request, func(g index.Group) bool {
			return cmp.Or(f.State, g.State) == g.State && (!f.Waiting || mayAwait(who, g))
		}, func(g index.Group) func(index.Item) bool {
			if nextStep[g.State] != rules.ConfirmObjection && s.answers(who, x) {
				return nil
			}
			return keep
		})
	} else {
		items, err = s.platform.Index.Page(index.ObjectionsOf(catalog.ParseCode(f.Entry)), f.Request, func(item index.Item) bool {
			o := item.GetObjection()
			return cmp.Or(f.State, o.State) == o.State && standingOf(who, o, x) != stranger && (keep == nil || keep(item))
		})
	}
	if err := cmp.Or(err, x.Err); err != nil {
		return page.Of[Summary]{}, err
	}
	due := s.inbox.Deadlines(ctx)
	return page.Map(items, func(item index.Item) (Summary, error) { return s.summarize(due, who, item) })
}

// mayAwait reports whether any objection of a group can wait for a principal. The provider answers, and then the objector.
func mayAwait(who access.Principal, g index.Group) bool {
	step := nextStep[g.State]
	if step == rules.ConfirmObjection {
		return who.Is(access.Reviewer) || who.Role.InAgency() && g.Consumes
	}
	return step != "" && who.Role.InAgency() && g.Provides
}

// answers reports whether a principal takes the provider's steps on every objection to its agency's data.
func (s *Service) answers(who access.Principal, x *index.Reader) bool {
	return who.Is(access.Cataloger, access.Approver) && x.Record(ledgerpb.AgencyKey(who.Agency)).GetAgency().GetNode() == s.platform.NodeID
}

// nextStep has, for each open state, a step of the side whose turn it is.
var nextStep = map[string]string{
	rules.ObjectionRaised: rules.AcceptObjection, rules.ObjectionAccepted: rules.CorrectObjection,
	rules.ObjectionRejected: rules.ConfirmObjection, rules.ObjectionCorrected: rules.ConfirmObjection,
}
