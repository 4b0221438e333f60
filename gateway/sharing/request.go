package sharing

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Limits on prepared files.
const (
	// KeepFor is how long after its request a file can be downloaded.
	KeepFor = 72 * time.Hour
	// MaxKept is the most files kept for one grant. A further one displaces the oldest.
	MaxKept = 10
	// MaxPreparing is the most files that one agency may be waiting for.
	MaxPreparing = 20
)

// ErrBusy refuses an agency that asks faster than its files are made.
var ErrBusy = fault.Define(fault.Overloaded, "delivery.too_many",
	"%d files are being prepared for your agency already; ask again when one is ready", "本部门已有 %d 个文件正在生成，请稍后再试")

// Order asks for a grant's current data.
type Order struct {
	Format string `json:"format,omitempty" enum:"csv,xlsx,jsonl,parquet" doc:"csv by default"`
}

// request is the node's own record of an order.
type request struct {
	id, grant, format, state string
	who                      access.Principal
	record                   []byte
	problem                  *fault.Error
	created, expires         int64
}

const selectRequests = `SELECT id, grant_id, format, state, account, role, agency, record, problem, created_at, expires_at
	FROM delivery_requests `

func scanRequest(row store.Row) (r request, err error) {
	var problem []byte
	err = row.Scan(&r.id, &r.grant, &r.format, &r.state, &r.who.Account, &r.who.Role, &r.who.Agency, &r.record, &problem, &r.created, &r.expires)
	if errors.Is(err, sql.ErrNoRows) {
		return request{}, nil
	} else if err != nil {
		return request{}, err
	}
	if r.state == Ready && time.Now().UnixMilli() >= r.expires {
		r.state = Expired
	}
	err = json.Unmarshal(problem, &r.problem)
	return r, err
}

// request returns the zero request if there is none.
func (s *Service) request(ctx context.Context, id string) (request, error) {
	return scanRequest(s.platform.DB.QueryRowContext(ctx, selectRequests+"WHERE id = $1", id))
}

// Request has a file prepared with a grant's current data. Await and Open follow it up.
func (s *Service) Request(ctx context.Context, p access.Principal, grant string, in Order) (Delivery, error) {
	if _, err := s.find(p, grant); err != nil {
		return Delivery{}, err
	}
	r := request{grant: grant, format: cmp.Or(in.Format, string(tabular.CSV)), who: p}
	if !slices.Contains(Formats, r.format) {
		return Delivery{}, fault.ErrChoice.New(r.format, strings.Join(Formats, ", ")).At("format")
	}
	t, err := s.permit(ctx, p, grant)
	if err != nil {
		return Delivery{}, err
	}
	if err := t.checkAttached(); err != nil {
		return Delivery{}, err
	}
	if r.id, err = s.platform.NewID(ctx, ledgerpb.DeliveryKey); err != nil {
		return Delivery{}, err
	}
	r.created = time.Now().UnixMilli()
	r.expires = min(r.created+KeepFor.Milliseconds(), t.grant.ExpiresAt)
	if err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error { return s.enqueue(ctx, tx, &r) }); err != nil {
		return Delivery{}, err
	}
	return s.Delivery(ctx, p, r.id)
}

// enqueue stores a request with its job, or turns it into the earlier one that it repeats.
func (s *Service) enqueue(ctx context.Context, tx *sql.Tx, r *request) error {
	key := sql.NullString{String: ledger.Key(ctx), Valid: ledger.Key(ctx) != ""}
	earlier, err := scanRequest(tx.QueryRowContext(ctx, selectRequests+"WHERE account = $1 AND repeat_key = $2", r.who.Account, key))
	switch {
	case err != nil:
		return err
	case earlier.grant == r.grant && earlier.format == r.format:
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
	_, err = tx.ExecContext(ctx, `
		INSERT INTO delivery_requests (id, grant_id, format, state, account, role, agency, repeat_key, created_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		r.id, r.grant, r.format, Preparing, r.who.Account, r.who.Role, r.who.Agency, key, r.created, r.expires)
	if err != nil {
		return err
	}
	return s.platform.Jobs.EnqueueTx(ctx, tx, prepareArgs{r.id})
}
