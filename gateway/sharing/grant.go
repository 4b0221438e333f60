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
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Download is the action, beside the ledger's steps, of asking for a grant's data.
const Download = "download"

// Parties says whose data goes to whom.
type Parties struct {
	Entry        string `json:"entry"`
	EntryName    string `json:"entry_name"`
	Provider     string `json:"provider"`
	ProviderName string `json:"provider_name"`
	Consumer     string `json:"consumer"`
	ConsumerName string `json:"consumer_name"`
}

func parties(reader *index.Reader, code, provider, consumer string) Parties {
	name := reader.Record(ledgerpb.EntryKey(code)).GetEntry().GetLive().GetName()
	return Parties{code, name, provider, reader.AgencyName(provider), consumer, reader.AgencyName(consumer)}
}

// Summary is a grant in a list.
type Summary struct {
	ID string `json:"id"`
	Parties
	Items     []string           `json:"items"`
	ExpiresAt time.Time          `json:"expires_at"`
	Mode      string             `json:"mode"`
	State     string             `json:"state" enum:"applied,signed,returned,disputed,active,suspended,effected,refused,revoked,withdrawn,expired"`
	Amends    string             `json:"amends,omitempty" doc:"The grant that this is a request to renew or change"`
	Kind      string             `json:"kind,omitempty" enum:"renew,change"`
	Deadline  *calendar.Deadline `json:"deadline,omitempty" doc:"Of the step that it waits for"`
	Revision  uint64             `json:"revision"`
	UpdatedAt time.Time          `json:"updated_at"`
	Actions   []string           `json:"actions" doc:"The steps that the caller may take now; also renew, change and download"`
	// Blocked is why an active grant delivers nothing at present.
	Blocked *fault.Error `json:"-"`
}

// Grant is all that is known of one grant.
type Grant struct {
	Summary
	Purpose
	Why        string    `json:"why,omitempty" doc:"Why a renewal or a change is asked for"`
	Terms      Scope     `json:"terms" doc:"What it gives or, until approval, would give if the provider changed nothing"`
	Asked      Scope     `json:"asked" doc:"What was last asked for"`
	Reason     string    `json:"reason,omitempty" doc:"Why the last step was taken"`
	Missing    []string  `json:"missing,omitempty" doc:"What a returned application lacks"`
	Used       Usage     `json:"used" doc:"Today, of what has a quota, on this node"`
	Amendments []Summary `json:"amendments,omitempty" doc:"The latest requests to renew or change it"`
	History    []Event   `json:"history"`
	// Content is the entry as it is published now.
	Content *ledgerpb.Content `json:"-"`
}

// steps lists what a principal may do to a grant from this node.
func (s *Service) steps(p access.Principal, reader *index.Reader, grant *ledgerpb.Grant) []string {
	return slices.DeleteFunc(rules.GrantSteps.Values(), func(action string) bool {
		agency, err := rules.MayStepGrant(grant, ledger.Actor(p), action, time.Now().UnixMilli())
		return err != nil || !s.ours(reader, agency)
	})
}

func (s *Service) summary(due inbox.Deadlines, p access.Principal, item index.Item) (sum Summary, err error) {
	grant, reader, now := item.GetGrant(), s.platform.Index.Viewer(), time.Now()
	sum = Summary{
		ID: grant.Id, Parties: parties(reader, grant.Entry, grant.Provider, grant.Consumer), Items: grant.Items, Mode: grant.Mode,
		ExpiresAt: instant(grant.ExpiresAt), State: rules.GrantState(grant, now.UnixMilli()), Amends: grant.Amendment.GetGrant(),
		Kind: grant.Amendment.GetKind(), Revision: item.Revision, UpdatedAt: item.Time(), Actions: s.steps(p, reader, grant),
	}
	if sum.State == rules.GrantExpired {
		return sum, reader.Err
	}
	if sum.Deadline, err = due.Of(grantTask(grant, reader)); err != nil {
		return sum, err
	}
	if rules.MayAmend(grant, ledger.Actor(p), rules.Renew, now.UnixMilli()) == nil {
		sum.Actions = append(sum.Actions, rules.Amendments.Values()...)
	}
	if sum.State != rules.GrantActive {
		return sum, reader.Err
	}
	permit, err := s.fromIndex(grant.Id)
	if err != nil {
		return sum, err
	}
	using := grant.Mode == rules.DeliverFile && permit.checkCaller(Use{Who: p}) == nil
	if err = permit.checkInForce(now); err == nil && !mayBeProxied(grant) {
		err = permit.CheckAttached()
	}
	if err != nil {
		sum.Blocked = fault.From(err)
	} else if using {
		sum.Actions = append(sum.Actions, Download)
	}
	return sum, reader.Err
}

// Get returns a grant with its terms and history.
func (s *Service) Get(ctx context.Context, p access.Principal, id string) (g Grant, err error) {
	item, err := s.find(p, id)
	if err != nil {
		return Grant{}, err
	}
	revisions, err := s.platform.Index.History(item.Key)
	if err != nil {
		return Grant{}, err
	}
	item = revisions[len(revisions)-1]
	grant, reader := item.GetGrant(), s.platform.Index.Reader()
	var purpose purposeNote
	var errs [7]error
	g.Content = liveOf(reader, grant.Entry)
	g.Summary, errs[0] = s.summary(s.inbox.Deadlines(ctx), p, item)
	_, errs[1] = s.platform.Notes.Get(ctx, grant.Application, &purpose)
	g.History, errs[2] = s.history(ctx, revisions, func(r index.Item) string { return r.GetGrant().Reason })
	g.Used, errs[3] = s.meters.of(id).usage(ctx)
	g.Amendments, errs[4] = s.amendments(ctx, p, grant)
	g.Asked, errs[5] = s.scope(ctx, p, lastAsked(revisions), g.Content)
	if g.Terms, errs[6] = s.scope(ctx, p, grant, g.Content); !everApproved(revisions) {
		g.Terms, errs[6] = s.scope(ctx, p, proposed(reader, grant, g.Content), g.Content)
	}
	if g.Purpose, g.Reason = purpose.Purpose, lastReason(g.History); g.Amends != "" {
		g.Why = purpose.Reason
	}
	if g.State == rules.GrantReturned {
		g.Missing = strings.FieldsFunc(g.Reason, func(r rune) bool { return r == '\n' })
	}
	if slices.ContainsFunc(g.Amendments, func(request Summary) bool { return slices.Contains(request.Actions, rules.Withdraw) }) {
		g.Actions = slices.DeleteFunc(g.Actions, func(action string) bool { return rules.Amendments.Rank(action) >= 0 })
	}
	return g, cmp.Or(cmp.Or(errs[:]...), reader.Err)
}

// lastAsked is a grant as its applicant last put it: in its application, or in an approved amendment.
func lastAsked(revisions []index.Item) *ledgerpb.Grant {
	for _, revision := range slices.Backward(revisions) {
		if action := revision.Stamp.Action; action == rules.Resubmit || rules.Amendments.Rank(action) >= 0 {
			return revision.GetGrant()
		}
	}
	return revisions[0].GetGrant()
}

func everApproved(revisions []index.Item) bool {
	return slices.ContainsFunc(revisions, func(r index.Item) bool { return r.Stamp.Action == rules.Approve })
}

func (s *Service) amendments(ctx context.Context, p access.Principal, grant *ledgerpb.Grant) ([]Summary, error) {
	latest := page.Gather[index.Item](page.Request{})
	err := s.eachAmendment(grant, func(item index.Item) error {
		latest.Add(item)
		return nil
	})
	due := s.inbox.Deadlines(ctx)
	summaries, summaryErr := page.Map(latest.Of, func(item index.Item) (Summary, error) { return s.summary(due, p, item) })
	return summaries.Items, cmp.Or(err, summaryErr)
}
