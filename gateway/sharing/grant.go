package sharing

import (
	"cmp"
	"context"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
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

// Scope is how much a grant covers.
type Scope struct {
	Items     []string  `json:"items"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Summary is a grant in a list.
type Summary struct {
	ID string `json:"id"`
	Parties
	Scope
	Mode      string    `json:"mode"`
	State     string    `json:"state" enum:"applied,signed,active,refused,revoked,withdrawn,expired"`
	Revision  uint64    `json:"revision"`
	UpdatedAt time.Time `json:"updated_at"`
	Actions   []string  `json:"actions" doc:"The steps that the caller may take now, and download"`
	// Blocked is why an active grant delivers nothing at present.
	Blocked *fault.Error `json:"-"`
}

// Event is one step that a grant has been through.
type Event struct {
	Action    string          `json:"action"`
	Time      time.Time       `json:"time"`
	Actor     *ledgerpb.Actor `json:"actor"`
	ActorName string          `json:"actor_name,omitempty" doc:"Known only on the account's own node"`
	Reason    string          `json:"reason,omitempty"`
	Place     index.Place     `json:"place"`
}

// Grant is all that is known of one grant.
type Grant struct {
	Summary
	Purpose
	Asked   Scope   `json:"asked" doc:"What the application asked for"`
	Reason  string  `json:"reason,omitempty" doc:"Why the last step was taken"`
	History []Event `json:"history"`
}

// steps lists what a principal may do to a grant from this node.
func (s *Service) steps(p access.Principal, reader *index.Reader, grant *ledgerpb.Grant) []string {
	actions := []string{}
	for _, action := range rules.GrantSteps.Values() {
		if agency, err := rules.MayStepGrant(grant, ledger.Actor(p), action, time.Now().UnixMilli()); err == nil && s.ours(reader, agency) {
			actions = append(actions, action)
		}
	}
	return actions
}

func (s *Service) summary(p access.Principal, item index.Item) (Summary, error) {
	grant, reader := item.GetGrant(), s.platform.Index.Reader()
	sum := Summary{
		ID: grant.Id, Parties: parties(reader, grant.Entry, grant.Provider, grant.Consumer),
		Scope: Scope{grant.Items, instant(grant.ExpiresAt)}, Mode: grant.Mode, State: rules.GrantState(grant, time.Now().UnixMilli()),
		Revision: item.Revision, UpdatedAt: item.Time(), Actions: s.steps(p, reader, grant),
	}
	if sum.State != rules.GrantActive {
		return sum, reader.Err
	}
	// The index is good enough to say what to expect. Data itself goes by the ledger.
	t, err := readTerms(grant.Id, func(keys ...string) (records []*ledgerpb.Record, err error) {
		for _, key := range keys {
			records = append(records, reader.Record(key))
		}
		return records, reader.Err
	})
	if err != nil {
		return Summary{}, err
	}
	consuming := t.checkConsumer(p) == nil
	if err = cmp.Or(t.checkInForce(), t.checkAttached()); err == nil && consuming {
		err = t.checkHeldBy(s.platform.NodeID)
	}
	if err != nil {
		sum.Blocked = fault.From(err)
	} else if consuming {
		sum.Actions = append(sum.Actions, Download)
	}
	return sum, nil
}

// Get returns a grant with its history.
func (s *Service) Get(ctx context.Context, p access.Principal, id string) (Grant, error) {
	item, err := s.find(p, id)
	if err != nil {
		return Grant{}, err
	}
	revisions, err := s.platform.Index.History(item.Key)
	if err != nil {
		return Grant{}, err
	}
	first := revisions[0].GetGrant()
	view := Grant{Asked: Scope{first.Items, instant(first.ExpiresAt)}}
	if view.Summary, err = s.summary(p, revisions[len(revisions)-1]); err != nil {
		return Grant{}, err
	}
	if _, err := s.platform.Notes.Get(ctx, first.Application, &view.Purpose); err != nil {
		return Grant{}, err
	}
	for _, revision := range revisions {
		event := Event{Action: revision.Stamp.Action, Time: revision.Time(), Actor: revision.Stamp.Actor, Place: revision.Place}
		if event.ActorName, err = s.name(ctx, event.Actor.GetAccount()); err != nil {
			return Grant{}, err
		}
		if rules.GrantSteps.Rank(event.Action) >= 0 { // a hand-over only carries the last reason along
			if event.Reason, err = s.platform.Notes.Text(ctx, revision.GetGrant().Reason); err != nil {
				return Grant{}, err
			}
			view.Reason = event.Reason
		}
		view.History = append(view.History, event)
	}
	return view, nil
}

func (s *Service) name(ctx context.Context, account string) (string, error) {
	names, err := s.accounts.Names(ctx, account)
	return names[account], err
}
