package sharing

import (
	"cmp"
	"context"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a delivery. One that is preparing or has failed may not be on the ledger.
const (
	Preparing = "preparing"
	Failed    = "failed"
	Ready     = "ready"    // for download
	Expired   = "expired"  // its file is no longer kept
	Sent      = "sent"     // to a destination or a topic
	Recorded  = "recorded" // by another node
)

// ErrNotArrived stands for the cause of an old failure, which is no longer kept.
var ErrNotArrived = fault.Define(fault.Conflict, "delivery.not_arrived",
	"delivery %s was recorded, but did not reach its destination", "交付 %s 已上链，但未能送达接收端")

// Delivery is one sending of a grant's data, from its request on.
type Delivery struct {
	ID    string `json:"id"`
	Grant string `json:"grant"`
	Parties
	State     string    `json:"state" enum:"preparing,failed,ready,expired,sent,recorded"`
	Mode      string    `json:"mode"`
	Format    string    `json:"format"`
	Time      time.Time `json:"time" doc:"When it was recorded or, until then, requested"`
	Account   string    `json:"account" doc:"Who asked for it; worker for a continuing delivery"`
	ActorName string    `json:"actor_name,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"Until when its file can be downloaded"`

	Destination  string `json:"destination,omitempty"`
	Table        string `json:"table,omitempty"`
	Subscription string `json:"subscription,omitempty"`
	Replays      string `json:"replays,omitempty"`
	Changes      bool   `json:"changes" doc:"Whether it has only changes, rather than all rows"`
	Since        string `json:"since,omitempty" doc:"The delivery that the changes start from"`

	Rows        uint64      `json:"rows"`
	Deleted     uint64      `json:"deleted" doc:"Those of the rows that delete"`
	SetAside    uint64      `json:"set_aside" doc:"Rows of the source batches that failed their checks, and are not shared"`
	Held        uint64      `json:"held,omitempty" doc:"Rows in the table afterwards"`
	Attachments uint64      `json:"attachments,omitempty"`
	Notes       []sink.Note `json:"notes,omitempty" doc:"Values whose U+0000 PostgreSQL holds as U+2400"`
	Size        uint64      `json:"size"`
	Version     uint32      `json:"version,omitempty" doc:"The entry's published version at the time"`
	FirstBatch  uint64      `json:"first_batch,omitempty"`
	LastBatch   uint64      `json:"last_batch,omitempty"`
	RowRoot     string      `json:"row_root,omitempty"`
	File        string      `json:"file,omitempty" doc:"The file's digest"`
	Plain       string      `json:"plain,omitempty" doc:"An encrypted file's digest once decrypted"`
	Holding     string      `json:"holding,omitempty" doc:"The digest of all rows in the table afterwards"`
	Key         string      `json:"key,omitempty" doc:"The fingerprint of the key that the file, or the sensitive columns, are encrypted to"`
	Place       index.Place `json:"place,omitzero"`
	ReceivedAt  time.Time   `json:"received_at,omitzero" doc:"When the consumer confirmed receipt"`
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
	shown, err := s.showDelivery(p, id, r)
	if err == nil {
		shown.ActorName, err = s.name(ctx, shown.Account)
	}
	return shown, err
}

// showDelivery gives all but the actor's name. The request is zero if this node has none.
func (s *Service) showDelivery(p access.Principal, id string, r request) (Delivery, error) {
	reader := s.platform.Index.Viewer()
	item := reader.Item(ledgerpb.DeliveryKey(id))
	d := item.GetDelivery()
	view := Delivery{ID: id, State: r.state, Time: instant(r.created), Account: r.who.Account, Problem: r.problem}
	if d != nil {
		view.Time, view.Account, view.Place = item.Time(), item.Stamp.Actor.GetAccount(), item.Place
		switch {
		case item.Stamp.Node != s.platform.NodeID:
			view.State = Recorded
		case r.id != "":
		case d.Destination != "":
			view.State, view.Problem = Failed, ErrNotArrived.New(id)
		case d.File == "":
			view.State = Sent
		default:
			view.State = Expired
		}
	} else if grant := reader.Record(ledgerpb.GrantKey(r.grant)).GetGrant(); grant != nil {
		d = &ledgerpb.Delivery{
			Grant: grant.Id, Entry: grant.Entry, Provider: grant.Provider, Consumer: grant.Consumer,
			Mode: grant.Mode, Format: r.Format, Destination: r.Destination, Replays: r.Replays,
		}
	}
	if d == nil || !s.seesDelivery(p, reader, d) {
		return Delivery{}, cmp.Or[error](reader.Err, fault.ErrNotFound.New(rules.DeliveryNoun, id))
	}
	view.Grant, view.Parties, view.Format = d.Grant, parties(reader, d.Entry, d.Provider, d.Consumer), d.Format
	view.Version, view.FirstBatch, view.LastBatch = d.Version, d.FirstBatch, d.LastBatch
	view.Rows, view.RowRoot, view.Size, view.File = d.Rows, d.RowRoot, d.Size, d.File
	view.Mode, view.Destination, view.Replays, view.Changes, view.Since = d.Mode, d.Destination, d.Replays, d.Changes, d.Since
	view.Deleted, view.SetAside, view.Held, view.Attachments = d.Deleted, d.SetAside, d.Held, d.Attachments
	view.Plain, view.Holding, view.Key = d.Plain, d.Holding, d.Key
	view.Table, view.Subscription, view.Notes = r.Table, r.subscription, r.notes
	if receipt := reader.Item(ledgerpb.AcknowledgementKey(id)); receipt.Found() {
		view.ReceivedAt = receipt.Time()
	}
	if view.State == Ready {
		view.ExpiresAt = instant(r.expires)
	}
	return view, reader.Err
}

// Await is Delivery, after waiting up to a limit for it to be prepared or sent.
func (s *Service) Await(ctx context.Context, p access.Principal, id string, limit time.Duration) (Delivery, error) {
	start := time.Now()
	for {
		// The database is asked, since another of the node's gateways may be doing the work.
		view, err := s.Delivery(ctx, p, id)
		waited := time.Since(start)
		if err != nil || view.State != Preparing || waited >= limit {
			return view, err
		}
		if !wait.For(ctx, min(5*time.Millisecond+waited/20, 250*time.Millisecond)) {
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
		"SELECT id FROM delivery_requests WHERE grant_id = $1 AND state IN ($2, $3) ORDER BY created_at DESC, id", grant, Preparing, Failed)
	if err != nil {
		return page.Of[Delivery]{}, err
	}
	return page.Map(ids, func(id string) (Delivery, error) { return s.Delivery(ctx, p, id) })
}

// unrecorded says why a request is not on the ledger.
func (d *Delivery) unrecorded() error {
	if d.RowRoot != "" {
		return nil
	}
	return d.unfinished()
}

// unfinished says why a request has not come to a good end.
func (d *Delivery) unfinished() error {
	switch d.State {
	case Preparing:
		return ErrPreparing.New(d.ID)
	case Failed:
		return d.Problem
	}
	return nil
}
