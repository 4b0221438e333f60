package sharing

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Limits on prepared files.
const (
	// KeepFor is how long after its request a file can be downloaded.
	KeepFor = 72 * time.Hour
	// MaxKept is the most files kept for one grant. A further one displaces the oldest.
	MaxKept = 10
	// MaxPreparing is the most deliveries that one agency may be waiting for, apart from continuing ones.
	MaxPreparing = 20
)

// ErrBusy refuses an agency that asks faster than its deliveries are made.
var ErrBusy = fault.Define(fault.Overloaded, "delivery.too_many",
	"%d deliveries are being prepared for your agency already; ask again when one is done", "本部门已有 %d 项交付正在进行，请稍后再试")

// request is the node's own record of an order.
type request struct {
	options
	id, grant, state, subscription string
	who                            access.Principal
	record                         *ledgerpb.Delivery // from when it is known; it may not be on the ledger yet
	problem                        *fault.Error
	notes                          []sink.Note
	created, expires               int64
}

// options are what a request asks for, with every default filled in.
type options struct {
	Order
	Replays string `json:"replays,omitempty"`
}

const selectRequests = `SELECT id, grant_id, state, subscription, account, role, agency, options, record, problem, notes, created_at, expires_at
	FROM delivery_requests `

func scanRequest(row store.Row) (r request, err error) {
	var options, record, problem, notes []byte
	err = row.Scan(&r.id, &r.grant, &r.state, &r.subscription, &r.who.Account, &r.who.Role, &r.who.Agency, &options, &record, &problem, &notes, &r.created, &r.expires)
	if errors.Is(err, sql.ErrNoRows) {
		return request{}, nil
	} else if err != nil {
		return request{}, err
	}
	if r.state == Ready && time.Now().UnixMilli() >= r.expires {
		r.state = Expired
	}
	if record != nil {
		r.record = new(ledgerpb.Delivery)
		err = proto.Unmarshal(record, r.record)
	}
	return r, errors.Join(err, json.Unmarshal(options, &r.options), json.Unmarshal(problem, &r.problem), json.Unmarshal(notes, &r.notes))
}

// request returns the zero request if there is none.
func (s *Service) request(ctx context.Context, id string) (request, error) {
	return scanRequest(s.platform.DB.QueryRowContext(ctx, selectRequests+"WHERE id = $1", id))
}

// Request has a grant's current data delivered once. Await follows it up, and Open gives a download.
func (s *Service) Request(ctx context.Context, p access.Principal, grant string, in Order) (Delivery, error) {
	return s.place(ctx, p, grant, options{Order: in})
}

// Replay delivers again the data of an earlier delivery, in the grant's present terms, to the same
// place. A table gets all its rows as they then were.
func (s *Service) Replay(ctx context.Context, p access.Principal, id string) (Delivery, error) {
	d, err := s.Delivery(ctx, p, id)
	if err := cmp.Or(err, d.unrecorded()); err != nil {
		return Delivery{}, err
	}
	earlier, err := s.request(ctx, id)
	if err != nil {
		return Delivery{}, err
	}
	again := options{Order{Destination: d.Destination, Table: earlier.Table, Attachments: earlier.Attachments || d.Attachments > 0}, id}
	if d.Mode == rules.DeliverFile {
		again.Format, again.Since = d.Format, d.Since
	}
	return s.place(ctx, p, d.Grant, again)
}

func (s *Service) place(ctx context.Context, p access.Principal, grant string, asked options) (Delivery, error) {
	permit, err := s.admit(ctx, p, grant, 1)
	if err != nil {
		return Delivery{}, err
	}
	if err := cmp.Or(s.settleOrder(ctx, permit, &asked.Order), permit.CheckAttached()); err != nil {
		return Delivery{}, err
	}
	r, err := s.newRequest(ctx, permit, p, asked)
	if err != nil {
		return Delivery{}, err
	}
	if err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error { return s.enqueue(ctx, tx, &r) }); err != nil {
		return Delivery{}, err
	}
	return s.Delivery(ctx, p, r.id)
}

func (s *Service) newRequest(ctx context.Context, permit *Permit, who access.Principal, asked options) (r request, err error) {
	r = request{options: asked, grant: permit.Grant.Id, who: who, created: time.Now().UnixMilli()}
	r.expires = min(r.created+KeepFor.Milliseconds(), permit.Grant.ExpiresAt)
	r.id, err = s.platform.NewID(ctx, ledgerpb.DeliveryKey)
	return r, err
}

// enqueue stores a person's request, or turns it into the earlier one that it repeats.
func (s *Service) enqueue(ctx context.Context, tx *sql.Tx, r *request) error {
	// A key may hold bytes that are not text.
	key := sql.NullString{String: lake.Digest([]byte(ledger.Key(ctx))), Valid: ledger.Key(ctx) != ""}
	earlier, err := scanRequest(tx.QueryRowContext(ctx, selectRequests+"WHERE account = $1 AND repeat_key = $2", r.who.Account, key))
	switch {
	case err != nil:
		return err
	case earlier.grant == r.grant && earlier.options == r.options:
		*r = earlier
		return nil
	case earlier.id != "":
		return rules.ErrKeyReused.New()
	}
	waiting, err := store.Value[int](tx.QueryRowContext(ctx,
		"SELECT count(*) FROM delivery_requests WHERE agency = $1 AND state = $2", r.who.Agency, Preparing))
	if err != nil {
		return err
	}
	if waiting >= MaxPreparing {
		return ErrBusy.New(waiting)
	}
	return s.insert(ctx, tx, r, key)
}

// insert stores a request with its job.
func (s *Service) insert(ctx context.Context, tx *sql.Tx, r *request, key sql.NullString) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO delivery_requests (id, grant_id, format, state, account, role, agency, repeat_key, created_at, expires_at, options, subscription)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		r.id, r.grant, r.Format, Preparing, r.who.Account, r.who.Role, r.who.Agency, key, r.created, r.expires, store.JSON(r.options), r.subscription)
	if err != nil {
		return err
	}
	return s.platform.Jobs.EnqueueTx(ctx, tx, prepareArgs{r.id})
}
