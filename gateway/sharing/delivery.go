package sharing

import (
	"cmp"
	"context"
	"encoding/hex"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a delivery. The last three are on the ledger.
const (
	Preparing = "preparing"
	Failed    = "failed"
	Ready     = "ready"
	Expired   = "expired"  // its file is no longer kept
	Recorded  = "recorded" // by another node
)

// Delivery is one file of a grant's data, from its request on.
type Delivery struct {
	ID    string `json:"id"`
	Grant string `json:"grant"`
	Parties
	State     string    `json:"state" enum:"preparing,failed,ready,expired,recorded"`
	Format    string    `json:"format"`
	Time      time.Time `json:"time" doc:"When it was recorded or, until then, requested"`
	Account   string    `json:"account" doc:"Who asked for it"`
	ActorName string    `json:"actor_name,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"Until when its file can be downloaded"`

	Rows       uint64      `json:"rows"`
	Size       uint64      `json:"size"`
	Version    uint32      `json:"version,omitempty" doc:"The entry's published version at the time"`
	FirstBatch uint64      `json:"first_batch,omitempty"`
	LastBatch  uint64      `json:"last_batch,omitempty"`
	RowRoot    string      `json:"row_root,omitempty"`
	File       string      `json:"file,omitempty" doc:"The file's digest"`
	Place      index.Place `json:"place,omitzero"`
	// Problem is why it failed.
	Problem *fault.Error `json:"-"`
}

// seesDelivery admits the parties of the time, and those that have since taken over the grant.
func (s *Service) seesDelivery(p access.Principal, reader *index.Reader, d *ledgerpb.Delivery) bool {
	grant := reader.Record(ledgerpb.GrantKey(d.Grant)).GetGrant()
	return s.sees(p, reader, d.Provider, d.Consumer) || s.sees(p, reader, grant.GetProvider(), grant.GetConsumer())
}

// Delivery returns a delivery, or a request that has not become one.
func (s *Service) Delivery(ctx context.Context, p access.Principal, id string) (Delivery, error) {
	r, err := s.request(ctx, id)
	if err != nil {
		return Delivery{}, err
	}
	reader := s.platform.Index.Reader()
	item := reader.Item(ledgerpb.DeliveryKey(id))
	d := item.GetDelivery()
	view := Delivery{ID: id, State: r.state, Time: instant(r.created), Account: r.who.Account, Problem: r.problem}
	if d != nil {
		view.Time, view.Account, view.Place = item.Time(), item.Stamp.Actor.GetAccount(), item.Place
		if view.State = cmp.Or(r.state, Expired); item.Stamp.Node != s.platform.NodeID {
			view.State = Recorded
		}
	} else if grant := reader.Record(ledgerpb.GrantKey(r.grant)).GetGrant(); grant != nil {
		d = &ledgerpb.Delivery{Grant: grant.Id, Entry: grant.Entry, Provider: grant.Provider, Consumer: grant.Consumer, Format: r.format}
	}
	if d == nil || !s.seesDelivery(p, reader, d) {
		return Delivery{}, cmp.Or[error](reader.Err, fault.ErrNotFound.New(rules.DeliveryNoun, id))
	}
	view.Grant, view.Parties, view.Format = d.Grant, parties(reader, d.Entry, d.Provider, d.Consumer), d.Format
	view.Version, view.FirstBatch, view.LastBatch = d.Version, d.FirstBatch, d.LastBatch
	view.Rows, view.RowRoot, view.Size, view.File = d.Rows, d.RowRoot, d.Size, d.File
	if view.State == Ready {
		view.ExpiresAt = instant(r.expires)
	}
	view.ActorName, err = s.name(ctx, view.Account)
	return view, cmp.Or(err, reader.Err)
}

// Await is Delivery, after waiting up to a limit for the file to be prepared.
func (s *Service) Await(ctx context.Context, p access.Principal, id string, limit time.Duration) (Delivery, error) {
	start := time.Now()
	for {
		// The database is asked, since another of the node's gateways may be doing the work.
		view, err := s.Delivery(ctx, p, id)
		waited := time.Since(start)
		if err != nil || view.State != Preparing || waited >= limit {
			return view, err
		}
		select {
		case <-time.After(min(5*time.Millisecond+waited/20, 250*time.Millisecond)):
		case <-ctx.Done():
			return Delivery{}, ctx.Err()
		}
	}
}

// Requests pages a grant's requests that are being prepared or have lately failed, newest first.
func (s *Service) Requests(ctx context.Context, p access.Principal, grant string, r page.Request) (page.Of[Delivery], error) {
	if _, err := s.find(p, grant); err != nil {
		return page.Of[Delivery]{}, err
	}
	ids, err := store.Page(ctx, s.platform.DB, r, store.Value[string],
		"SELECT id FROM delivery_requests WHERE grant_id = $1 AND state <> $2 ORDER BY created_at DESC, id", grant, Ready)
	if err != nil {
		return page.Of[Delivery]{}, err
	}
	return page.Map(ids, func(id string) (Delivery, error) { return s.Delivery(ctx, p, id) })
}

// Salts is what it takes, besides the rows, to work out a delivery's row root again.
type Salts struct {
	Seed    string `json:"seed" doc:"In hex. The salts are the AES-256-CTR key stream under it, from a zero counter: 16 bytes a row"`
	Rows    uint64 `json:"rows"`
	RowRoot string `json:"row_root"`
}

// Salts gives a delivery's salts to its consumer or an auditor, also after the grant has ended.
func (s *Service) Salts(ctx context.Context, p access.Principal, id string) (Salts, error) {
	view, err := s.Delivery(ctx, p, id)
	if err := cmp.Or(err, p.Require(access.Cataloger, access.Approver, access.Auditor), view.unfinished()); err != nil {
		return Salts{}, err
	}
	if p.Agency != view.Consumer && !p.Is(access.Auditor) {
		return Salts{}, rules.ErrOtherAgency.New()
	}
	if view.State == Recorded {
		return Salts{}, rules.ErrOtherNode.New()
	}
	seed := s.seed(id)
	return Salts{hex.EncodeToString(seed[:]), view.Rows, view.RowRoot}, nil
}

// unfinished says why a request has not become a delivery.
func (d *Delivery) unfinished() error {
	switch d.State {
	case Preparing:
		return ErrPreparing.New(d.ID)
	case Failed:
		return d.Problem
	}
	return nil
}
