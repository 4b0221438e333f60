package serving

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Readers may see calls: an agency's people those under its grants, on either side, and the others all.
var Readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// Call is one line of the log.
type Call struct {
	ID              string    `json:"id" doc:"As in the answer's Call-Id header. The part before the dot is its anchor's id"`
	Time            time.Time `json:"time"`
	Grant           string    `json:"grant,omitempty"`
	GrantRevision   uint64    `json:"grant_revision,omitempty"`
	Operation       string    `json:"operation,omitempty"`
	Application     string    `json:"application,omitempty"`
	ApplicationName string    `json:"application_name,omitempty"`
	Credential      string    `json:"credential,omitempty" doc:"The id of the application's credential or, if a person asked, of the account"`
	Address         string    `json:"address,omitempty"`
	Refusal         string    `json:"refusal,omitempty" doc:"The error's code; absent if the call was answered"`
	Rows            uint64    `json:"rows"`
	RowID           string    `json:"row_id,omitempty" doc:"The opaque id of the key that was looked up"`
	FirstBatch      uint64    `json:"first_batch,omitempty"`
	LastBatch       uint64    `json:"last_batch,omitempty"`
	Answer          string    `json:"answer,omitempty" doc:"The digest of the answer's body"`
	Microseconds    uint64    `json:"microseconds"`
	Unlogged        uint64    `json:"unlogged,omitempty" doc:"Calls with no working credential, since the line before, that came too fast to get lines of their own"`
}

func callOf(line trail.Line) Call {
	d := line.Details
	return Call{
		ID: line.ID, Time: line.Time, Grant: line.Subject, GrantRevision: number(d[atRevision]), Operation: d[atOperation],
		Application: d[atApplication], Credential: d[atCredential], Address: d[atAddress], Refusal: line.Refusal,
		Rows: line.Amount, RowID: d[atRowID], FirstBatch: number(d[atFirstBatch]), LastBatch: number(d[atLastBatch]),
		Answer: d[atAnswer], Microseconds: number(d[atMicroseconds]), Unlogged: number(d[atUnlogged]),
	}
}

// UsageFilter narrows the sums of calls.
type UsageFilter struct {
	Grant string `query:"grant"`
	Entry string `query:"entry" doc:"An entry's code"`
	From  string `query:"from" doc:"The first day, as 2026-01-05, by China Standard Time"`
	To    string `query:"to" doc:"The last day"`
	page.Request
}

// Filter narrows the list of calls.
type Filter struct {
	UsageFilter
	Refused bool `query:"refused" doc:"Only calls that were refused"`
}

func sees(p access.Principal, grant *ledgerpb.Grant) bool {
	return !p.Role.InAgency() || p.Agency == grant.GetProvider() || p.Agency == grant.GetConsumer()
}

// grant returns a grant that the caller may see the calls of.
func (s *Service) grant(p access.Principal, id string) (*ledgerpb.Grant, error) {
	if err := p.Require(Readers...); err != nil {
		return nil, err
	}
	item, err := s.platform.Find(ledgerpb.GrantKey, rules.GrantNoun, id)
	if err == nil && !sees(p, item.GetGrant()) {
		return nil, fault.ErrNotFound.New(rules.GrantNoun, id)
	}
	return item.GetGrant(), err
}

func (s *Service) query(p access.Principal, f UsageFilter) (q trail.Query, err error) {
	if err := p.Require(Readers...); err != nil {
		return q, err
	}
	if q.From, q.Until, err = trail.Days(f.From, f.To); err != nil {
		return q, err
	}
	q.Request = f.Request
	switch of := cmp.Or(catalog.ParseCode(f.Entry), p.Agency); {
	case f.Grant != "":
		_, err = s.grant(p, f.Grant)
		q.Subjects = []string{f.Grant}
	case of != "" && of == p.Agency: // it is a party to all of these, so none need be read
		q.Subjects, _, err = s.platform.Index.Onward(index.CalledGrantsOf(of), 0, math.MaxInt)
		q.Subjects = append([]string{}, q.Subjects...) // nil would mean all
		for i, key := range q.Subjects {
			q.Subjects[i] = strings.TrimPrefix(key, ledgerpb.GrantKey(""))
		}
	case of != "":
		q.Subjects = []string{}
		err = s.platform.Index.Since(index.GrantsOf(of), 0, func(item index.Item) error {
			if grant := item.GetGrant(); rules.Called(grant.Mode) && sees(p, grant) {
				q.Subjects = append(q.Subjects, grant.Id)
			}
			return nil
		})
	}
	return q, err
}

// Calls pages the calls that the caller may see, newest first.
func (s *Service) Calls(ctx context.Context, p access.Principal, f Filter) (page.Of[Call], error) {
	q, err := s.query(p, f.UsageFilter)
	if err != nil {
		return page.Of[Call]{}, err
	}
	q.Refused = f.Refused
	lines, err := s.log.Lines(ctx, q)
	if err != nil {
		return page.Of[Call]{}, err
	}
	names := map[string]string{"": ""}
	return page.Map(lines, func(line trail.Line) (Call, error) {
		call := callOf(line)
		if _, known := names[call.Application]; !known {
			names[call.Application] = s.apps.Name(ctx, call.Application)
		}
		call.ApplicationName = names[call.Application]
		return call, nil
	})
}

// Usage is one grant's calls on one day.
type Usage struct {
	Day          string `json:"day"`
	Grant        string `json:"grant,omitempty" doc:"Absent for calls that named no grant that exists"`
	Entry        string `json:"entry,omitempty"`
	EntryName    string `json:"entry_name,omitempty"`
	Consumer     string `json:"consumer,omitempty"`
	ConsumerName string `json:"consumer_name,omitempty"`
	Calls        uint64 `json:"calls"`
	Refused      uint64 `json:"refused" doc:"Of those calls"`
	Rows         uint64 `json:"rows"`
}

// UsageRequest chooses the sums of calls, and their order.
type UsageRequest struct {
	UsageFilter
	Sort string `query:"sort" enum:"day,calls,refused,rows" doc:"The greatest first; day by default"`
}

var usageOrders = map[string]trail.SumOrder{"day": trail.ByDay, "calls": trail.ByLines, "refused": trail.ByRefused, "rows": trail.ByAmount}

// Usage pages who has used what.
func (s *Service) Usage(ctx context.Context, p access.Principal, in UsageRequest) (page.Of[Usage], error) {
	q, err := s.query(p, in.UsageFilter)
	if err != nil {
		return page.Of[Usage]{}, err
	}
	order, known := usageOrders[cmp.Or(in.Sort, "day")]
	if !known {
		return page.Of[Usage]{}, fault.ErrChoice.New(in.Sort, "day, calls, refused, rows").At("sort")
	}
	sums, err := s.log.Sums(ctx, q, order)
	if err != nil {
		return page.Of[Usage]{}, err
	}
	reader := s.platform.Index.Reader()
	return page.Map(sums, func(sum trail.Sum) (Usage, error) {
		usage := Usage{Day: sum.Day.Format(time.DateOnly), Grant: sum.Subject, Calls: sum.Lines, Refused: sum.Refused, Rows: sum.Amount}
		if grant := reader.Record(ledgerpb.GrantKey(sum.Subject)).GetGrant(); grant != nil {
			usage.Entry, usage.EntryName = grant.Entry, reader.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetLive().GetName()
			usage.Consumer, usage.ConsumerName = grant.Consumer, reader.AgencyName(grant.Consumer)
		}
		return usage, reader.Err
	})
}

// AnchoredCall is a call that has been checked against its anchor.
type AnchoredCall struct {
	Call
	Anchor     string      `json:"anchor"`
	Root       string      `json:"root"`
	AnchoredAt time.Time   `json:"anchored_at"`
	Place      index.Place `json:"place"`

	proof trail.Proof
}

// Get returns a call, after anchoring it if that is still to do.
func (s *Service) Get(ctx context.Context, p access.Principal, id string) (AnchoredCall, error) {
	if err := p.Require(Readers...); err != nil {
		return AnchoredCall{}, err
	}
	reader := s.platform.Index.Reader()
	line, proof, err := s.log.Prove(ctx, id, func(grant string) bool { return sees(p, reader.Record(ledgerpb.GrantKey(grant)).GetGrant()) })
	if err != nil {
		return AnchoredCall{}, err
	}
	item, err := s.platform.Find(ledgerpb.AnchorKey, rules.AnchorNoun, proof.Anchor)
	if err != nil {
		return AnchoredCall{}, err
	}
	call := AnchoredCall{callOf(line), proof.Anchor, item.GetAnchor().Root, item.Time(), item.Place, proof}
	call.ApplicationName = s.apps.Name(ctx, call.Application)
	return call, nil
}

// Prove returns a proof of a call that holds offline and shows no other call.
func (s *Service) Prove(ctx context.Context, p access.Principal, id string) (audit.LineReceipt, error) {
	call, err := s.Get(ctx, p, id)
	if err != nil {
		return audit.LineReceipt{}, err
	}
	return s.audit.LineReceipt(ctx, call.proof)
}
