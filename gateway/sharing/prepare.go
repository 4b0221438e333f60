package sharing

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/riverqueue/river"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/peers"
	"github.com/catalogchain/catalogchain/gateway/remote"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	queue    = "deliveries"
	workers  = 4
	attempts = 6               // over about a quarter of an hour
	waitOut  = 3 * time.Second // between attempts while a node, the ledger or the broker is down, which do not count
	// A request that was begun this often fails untried: it may be what brings the node down.
	maxStarts = 10
)

// ErrOvertaken ends a delivery that was recorded, was interrupted, and can no longer be sent as recorded.
var ErrOvertaken = fault.Define(fault.Conflict, "delivery.overtaken",
	"delivery %s did not arrive, and the grant, the data or the table has changed since; ask for a new one",
	"交付 %s 未能送达，且授权、数据或目标表已发生变化，请重新发起交付")

// errUnchanged ends a continuing delivery's request that has nothing to send.
var errUnchanged = errors.New("nothing has changed")

type prepareArgs struct {
	ID string `json:"id"`
}

func (prepareArgs) Kind() string { return "delivery.prepare" }

// The job must outlast its attempts, or a crash in the last would leave its request preparing.
func (prepareArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queue, MaxAttempts: 10 * maxStarts}
}

func outage(err error) bool {
	return peers.ErrDown.Is(err) || ledger.ErrBehind.Is(err) || ledger.ErrUnreachable.Is(err) || ledger.ErrUnknownOutcome.Is(err) || broker.ErrUnavailable.Is(err)
}

// prepare takes a request to its end. Trouble of the node's own that may pass is left to a later attempt.
func (s *Service) prepare(ctx context.Context, job *river.Job[prepareArgs]) error {
	r, err := s.request(ctx, job.Args.ID)
	if err == nil && r.state == Sent { // a crash may have left its file, which no sweep or erasure looks for
		return s.platform.Lake.RemoveBlob(ctx, BlobName(r.id))
	} else if err != nil || r.state != Preparing {
		return err
	}
	if job.Attempt > maxStarts {
		err = fmt.Errorf("the delivery was interrupted %d times", maxStarts)
	} else {
		err = s.deliver(ctx, &r)
	}
	switch {
	case err == nil && r.Destination == "":
		r.state = Ready
	case err == nil:
		r.state = Sent
	case errors.Is(err, errUnchanged):
		r.state, err = "", nil
	case outage(err) && time.Now().UnixMilli() < r.expires:
		return river.JobSnooze(waitOut)
	case ctx.Err() != nil || fault.From(err).Kind >= fault.Internal && job.Attempt < attempts:
		return err
	default:
		s.platform.Log.Warn("delivery failed", "delivery", r.id, "grant", r.grant, "error", err)
		r.state, r.problem = Failed, fault.From(err)
	}
	if err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error { return settle(ctx, tx, &r) }); err != nil {
		return err
	}
	// A continuing delivery tries a recorded file again.
	if r.state == Sent || r.state == Failed && (r.subscription == "" || r.record == nil) {
		err = s.platform.Lake.RemoveBlob(ctx, BlobName(r.id))
	}
	return cmp.Or(err, s.afterRequest(&r), s.sweep(ctx, r.grant))
}

func settle(ctx context.Context, tx *sql.Tx, r *request) (err error) {
	if r.state == "" {
		_, err = tx.ExecContext(ctx, "DELETE FROM delivery_requests WHERE id = $1", r.id)
	} else {
		_, err = tx.ExecContext(ctx, "UPDATE delivery_requests SET state = $2, problem = $3, notes = $4 WHERE id = $1",
			r.id, r.state, store.JSON(r.problem), store.JSON(r.notes))
	}
	if err != nil {
		return err
	}
	return settleSubscription(ctx, tx, r)
}

// deliver does a request's work for as long as the grant stays as it is. Whoever asked was checked
// then; the grant's allow-list now applies to the destination.
func (s *Service) deliver(ctx context.Context, r *request) (err error) {
	use := Use{Grant: r.grant, Who: access.Node}
	permit, err := s.Permit(ctx, use)
	if err == nil {
		err = permit.checkOrderedBy(r.who.Role)
	}
	if err != nil {
		return err
	}
	ctx, stop := s.Watch(ctx, permit)
	defer stop()
	defer func() { err = CauseOf(ctx, err) }()
	if r.Destination == "" {
		return s.prepareFile(ctx, r, permit)
	} else if permit.Grant.Mode == rules.DeliverQueue {
		return s.sendTopic(ctx, r, permit)
	} else if permit.Grant.Mode == rules.DeliverSandbox {
		return s.sendToSandbox(ctx, r, permit)
	}
	d, err := s.destination(ctx, permit.Grant, r.Destination)
	if err != nil {
		return err
	}
	// The destination is reached first, so that one which is down costs no record and no quota.
	guarded := source.Guard(ctx, func(address netip.Addr) error {
		_, err := s.Permit(ctx, Use{Grant: use.Grant, Who: use.Who, Address: address})
		return err
	})
	if d.Database() {
		return s.destinations.WithDatabase(guarded, d, func(session *source.Session) error { return s.sendTable(ctx, r, permit, session) })
	}
	return s.destinations.WithFiles(guarded, d, func(conn *remote.Conn) error { return s.sendFile(ctx, r, permit, conn, d.Folder) })
}

// CauseOf gives, for work that failed after its grant's watch ended it, why that was.
func CauseOf(ctx context.Context, err error) error {
	if cause, ok := errors.AsType[*fault.Error](context.Cause(ctx)); ok && err != nil {
		return cause
	}
	return err
}

// keepRecord charges a delivery to the grant's quota and stores its record, before that goes to the
// ledger. A crash until now starts afresh. From now on a transaction may commit, so only this record
// is ever sent, under the same key.
func (s *Service) keepRecord(ctx context.Context, r *request, permit *Permit, record *ledgerpb.Delivery) error {
	record.Format, record.Destination, record.Replays = r.Format, r.Destination, r.Replays
	if !record.Changes {
		record.Since = ""
	}
	encoded, err := proto.Marshal(record)
	if err != nil {
		return err
	}
	if err := s.Charge(ctx, permit, record.Rows); err != nil {
		return err
	}
	if _, err := s.platform.DB.ExecContext(ctx, "UPDATE delivery_requests SET record = $1 WHERE id = $2", encoded, r.id); err != nil {
		return err
	}
	r.record = record
	return nil
}
