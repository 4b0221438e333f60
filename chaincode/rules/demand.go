package rules

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a demand.
const (
	DemandFiled     = "filed"
	DemandSigned    = "signed"
	DemandAssigned  = "assigned"
	DemandDeclined  = "declined"
	DemandAccepted  = "accepted"
	DemandMet       = "met"
	DemandRefused   = "refused"
	DemandWithdrawn = "withdrawn"
)

// The actions on a demand, besides Sign, Refuse and Withdraw.
const (
	FileDemand    = "file"
	AssignDemand  = "assign"
	AcceptDemand  = "accept"
	DeclineDemand = "decline"
	MeetDemand    = "meet"
)

// DemandDays is how many working days a provider has, from AssignedAt, to catalog and share what was
// demanded (上海市数据条例, article 39).
const DemandDays = 15

// DemandNoun, DemandStates and DemandSteps name a demand and its life for people.
var (
	DemandNoun   = fault.Text{EN: "demand", ZH: "数据需求"}
	DemandStates = Vocabulary{
		NewTerm(DemandFiled, "Awaiting the applicant's sign-off", "待申请方签批"),
		NewTerm(DemandSigned, "Awaiting assignment", "待分派"),
		NewTerm(DemandAssigned, "Awaiting the provider", "待提供方确认"),
		NewTerm(DemandDeclined, "Declined by the provider", "提供方已退回"),
		NewTerm(DemandAccepted, "Being cataloged", "已确认，编目中"),
		NewTerm(DemandMet, "Met", "已满足"),
		NewTerm(DemandRefused, "Refused", "已驳回"),
		NewTerm(DemandWithdrawn, "Withdrawn", "已撤回"),
	}
	DemandSteps = Vocabulary{
		NewTerm(Sign, "Sign off", "签批"),
		NewTerm(AssignDemand, "Assign", "分派"),
		NewTerm(AcceptDemand, "Accept responsibility", "确认责任"),
		NewTerm(MeetDemand, "Meet with an entry", "关联目录并办结"),
		NewTerm(DeclineDemand, "Decline", "退回"),
		NewTerm(Refuse, "Refuse", "驳回"),
		NewTerm(Withdraw, "Withdraw", "撤回"),
	}
)

// DemandNeedsReason reports whether a step must say why.
func DemandNeedsReason(action string) bool { return action == Refuse || action == DeclineDemand }

func demandRecord(demand *ledgerpb.Demand) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Demand{Demand: demand}}
}

// CheckDemand lists all that is wrong with what a demand puts on the chain in words.
func CheckDemand(demand *ledgerpb.Demand) error {
	var c checker
	c.needText("name", demand.Name)
	c.text("name", demand.Name, MaxName)
	c.need("items", len(demand.Items) > 0)
	each(&c, "items", demand.Items, MaxItems, itself, func(item string) {
		c.needText("", item)
		c.text("", item, MaxItemName)
	})
	c.choice("mode", demand.Mode, SharingModes)
	c.choice("cycle", demand.Cycle, Cycles)
	return c.err()
}

// fileDemand takes the id, name, items, mode, cycle, application and suggested provider from its command.
func (t *transaction) fileDemand(c *ledgerpb.Demand) (*stored, error) {
	var check checker
	check.needDigest("application", c.Application)
	key := ledgerpb.DemandKey(c.Id)
	if err := cmp.Or(t.as(cataloger), t.working(t.actor.GetAgency()), t.newID(c.Id, key, DemandNoun), CheckDemand(c), check.err()); err != nil {
		return nil, err
	}
	demand := &ledgerpb.Demand{
		Id: c.Id, Consumer: t.actor.Agency, Name: c.Name, Items: c.Items, Mode: c.Mode, Cycle: c.Cycle, Application: c.Application,
		State: DemandFiled, Applicant: t.actor.Account, Since: t.Time,
	}
	if c.Provider != "" {
		if err := t.nameProvider(demand, c.Provider); err != nil {
			return nil, err
		}
	}
	return t.put(key, FileDemand, demandRecord(demand)), nil
}

// nameProvider takes any node's agency: a district may need the city's data.
func (t *transaction) nameProvider(demand *ledgerpb.Demand, id string) error {
	switch agency := t.get(ledgerpb.AgencyKey(id)).GetAgency(); {
	case id == "":
		return fault.ErrRequired.New().At("provider")
	case agency == nil:
		return fault.ErrNotFound.New(AgencyNoun, clip(id)).At("provider")
	case agency.Disabled:
		return ErrDisabled.New(agency.Name).At("provider")
	case id == demand.Consumer:
		return ErrOwnEntry.New().At("provider")
	}
	demand.Provider = id
	return nil
}

// Successor is the agency that an agency has merged into, or else itself. An agency merges only
// into a working one, so there is no cycle.
func Successor(id string, get Lookup) string {
	for {
		into := get(ledgerpb.AgencyKey(id)).GetAgency().GetMergedInto()
		if into == "" {
			return id
		}
		id = into
	}
}

// CurrentDemand returns a copy of a demand that names its parties as they are after any merger.
func CurrentDemand(demand *ledgerpb.Demand, get Lookup) *ledgerpb.Demand {
	demand = proto.CloneOf(demand)
	demand.Consumer, demand.Provider = Successor(demand.Consumer, get), Successor(demand.Provider, get)
	return demand
}

// MayStepDemand refuses one of DemandSteps that the actor may not take now. It returns the agency
// that takes the step, or whose reviewer does, which the caller checks to be its own node's.
func MayStepDemand(demand *ledgerpb.Demand, actor *ledgerpb.Actor, action string) (string, error) {
	var c checker
	c.needChoice("action", action, DemandSteps)
	agency, roles := demand.Provider, []string{approver}
	from := []string{DemandAssigned, DemandAccepted}
	switch {
	case action == Sign, action == Refuse && demand.State == DemandFiled:
		agency, from = demand.Consumer, []string{DemandFiled}
	case action == AssignDemand, action == Refuse:
		agency, roles, from = demand.Consumer, []string{reviewer}, append(from, DemandSigned, DemandDeclined)
	case action == AcceptDemand:
		from = []string{DemandAssigned}
	case action == MeetDemand: // the head has signed the entry off already
		roles = []string{cataloger, approver}
	case action == Withdraw:
		agency, roles, from = demand.Consumer, []string{cataloger, approver}, append(from, DemandFiled, DemandSigned, DemandDeclined)
	}
	switch err := cmp.Or(c.err(), actsFor(actor, agency, roles...)); {
	case err != nil:
		return "", err
	case !slices.Contains(from, demand.State):
		return "", ErrState.New(DemandSteps.Label(action), DemandStates.Label(demand.State))
	case action == Sign && actor.Account == demand.Applicant:
		return "", ErrOwnWork.New()
	}
	return agency, nil
}

func (t *transaction) stepDemand(c *ledgerpb.StepDemand) (*stored, error) {
	key := ledgerpb.DemandKey(c.Id)
	if t.get(key).GetDemand() == nil {
		return nil, fault.ErrNotFound.New(DemandNoun, clip(c.Id))
	}
	demand := CurrentDemand(t.get(key).GetDemand(), t.get)
	agency, err := MayStepDemand(demand, t.actor, c.Action)
	if err != nil {
		return nil, err
	}
	ends := c.Action == Refuse || c.Action == Withdraw
	if err := cmp.Or(t.mayAct(agency, !ends), t.checkStep(key, c.Revision, c.Reason, DemandNeedsReason(c.Action))); err != nil {
		return nil, err
	}
	switch c.Action {
	case Sign:
		demand.State = DemandSigned
	case AssignDemand:
		demand.State, demand.AssignedAt, err = DemandAssigned, t.Time, t.nameProvider(demand, c.Provider)
	case AcceptDemand:
		demand.State = DemandAccepted
	case DeclineDemand:
		demand.State = DemandDeclined
	case MeetDemand:
		demand.State, demand.MetAt, err = DemandMet, t.Time, t.meet(demand, c.Entry)
	case Refuse:
		demand.State = DemandRefused
	case Withdraw:
		demand.State = DemandWithdrawn
	}
	if err != nil {
		return nil, err
	}
	demand.Reason, demand.Since = c.Reason, t.Time
	return t.put(key, c.Action, demandRecord(demand)), nil
}

// meet takes only an entry of the provider's that the consumer can now apply for.
func (t *transaction) meet(demand *ledgerpb.Demand, code string) error {
	entry, err := t.entry(code)
	if err == nil && entry.Agency != demand.Provider {
		err = ErrOtherAgency.New()
	}
	if err == nil {
		_, err = Grantable(entry, t.content(entry.Code, entry.Live), t.negative(code))
	}
	if err != nil {
		return fault.From(err).At("entry")
	}
	demand.Entry = code
	return nil
}
