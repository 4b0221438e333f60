package sharing

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// topics is the part of the service that delivers by message queue.
type topics struct {
	broker *broker.Broker
}

// UseBroker gives grants their topics. Call it before the node starts.
func (s *Service) UseBroker(b *broker.Broker) {
	s.topics.broker = b
	b.Guard(s.door)
}

func topicName(grant string) string { return "grant-" + grant }

// topicLease is held by whoever writes to a grant's topic.
func topicLease(grant string) string { return "topic " + grant }

// readersLease is held while Kafka is told who may read.
const readersLease = "kafka readers"

// admitToTopic checks a person's call to fill a topic. No row reaches the person, so the grant's
// roles and allow-list apply to whoever connects.
func (s *Service) admitToTopic(ctx context.Context, p access.Principal, grant string, calls uint64) (*Permit, error) {
	if err := s.checkConsumer(p, grant); err != nil {
		return nil, err
	}
	return s.Permit(ctx, Use{Grant: grant, Mode: rules.DeliverQueue, Who: access.Node, Calls: calls})
}

// settleTopicOrder makes the grant's topic the destination. There is nothing to choose.
func (s *Service) settleTopicOrder(permit *Permit, o *Order) error {
	name := topicName(permit.Grant.Id)
	for field, given := range map[string]bool{
		"destination": o.Destination != "" && o.Destination != name,
		"table":       o.Table != "", "format": o.Format != "", "attachments": o.Attachments, "since": o.Since != "",
	} {
		if given {
			return ErrOption.New(rules.SharingModes.Label(rules.DeliverQueue)).At(field)
		}
	}
	o.Destination, o.Format = name, s.topics.broker.Kind
	return nil
}

// openTopic returns a grant's topic, emptied of what was published under other terms. The caller holds its lock.
func (s *Service) openTopic(ctx context.Context, permit *Permit) (broker.Topic, error) {
	id, db := permit.Grant.Id, s.platform.DB
	v, err := s.compile(permit, Reading{Identify: true})
	if err != nil {
		return nil, err
	}
	terms, err := store.Value[string](db.QueryRowContext(ctx, "SELECT terms FROM grant_topics WHERE grant_id = $1", id))
	if errors.Is(err, sql.ErrNoRows) { // the row comes first, so that no topic is ever left unguarded
		_, err = db.ExecContext(ctx, "INSERT INTO grant_topics (grant_id, terms) VALUES ($1, '') ON CONFLICT DO NOTHING", id)
	}
	if err != nil {
		return nil, err
	}
	topic, err := s.topics.broker.Outlet.Topic(ctx, topicName(id))
	if err != nil || terms == v.Digest {
		return topic, err
	}
	if err := topic.Clear(ctx); err != nil {
		return nil, err
	}
	_, err = db.ExecContext(ctx, "UPDATE grant_topics SET terms = $2 WHERE grant_id = $1", id, v.Digest)
	return topic, err
}

// sendTopic publishes a delivery. A topic cannot hold rows back, so they are read twice: for the
// record and, once that is on the ledger, for the topic. The topic's last message says what it holds,
// so an interrupted delivery goes on from the next part and none is published twice.
func (s *Service) sendTopic(ctx context.Context, r *request, permit *Permit) error {
	first, err := store.Value[string](s.platform.DB.QueryRowContext(ctx,
		"SELECT id FROM delivery_requests WHERE grant_id = $1 AND state = $2 ORDER BY created_at, id LIMIT 1", r.grant, Preparing))
	if err != nil {
		return err
	}
	ctx, release, err := s.platform.Cluster.TryLock(ctx, topicLease(r.grant))
	if err == nil {
		defer release()
	}
	if err != nil || first != r.id { // deliveries take turns, or their parts would mix
		return river.JobSnooze(200 * time.Millisecond)
	}
	topic, err := s.openTopic(ctx, permit)
	if err != nil {
		return err
	}
	message, err := topic.Last(ctx)
	if err != nil {
		return err
	}
	last := sink.PartOf(message)
	if last.Delivery == r.id && last.Last {
		return nil
	}
	rows, err := s.readForTopic(ctx, r, permit, last)
	if err != nil {
		return err
	}
	if err := s.Record(ctx, r.who, r.record); err != nil {
		return err
	}
	if r.Replays != "" { // the topic goes back in time, and a continuing delivery brings it forward again
		if _, err := s.platform.DB.ExecContext(ctx, "UPDATE subscriptions SET tried = '' WHERE grant_id = $1", r.grant); err != nil {
			return err
		}
	}
	return sink.NewParts(rows.Columns, broker.MaxMessage).Write(r.record, s.secretsIn(permit).seed(r.id), rows.Rows(ctx), func(part int, message []byte) (err error) {
		if last.Delivery != r.id || part > last.Part {
			_, err = topic.Append(ctx, message)
		}
		return cmp.Or(err, ctx.Err())
	})
}

// readForTopic opens a request's rows, and makes its record unless an earlier attempt has.
func (s *Service) readForTopic(ctx context.Context, r *request, permit *Permit, last sink.Part) (*Reader, error) {
	var since string
	if r.record != nil {
		since = r.record.Since
	} else if r.subscription != "" && last.Last {
		since = last.Delivery
	}
	held, err := s.recorded(ctx, since)
	if held.GetGrant() != r.grant {
		held = nil
	}
	until := r.record
	if until == nil && err == nil {
		until, err = s.recorded(ctx, r.Replays)
	}
	if err != nil {
		return nil, err
	}
	rows, err := s.Read(ctx, permit, Reading{Since: MarkOf(held), Until: MarkOf(until), Identify: true})
	switch {
	case err != nil:
		return nil, err
	case r.record == nil && rows.Unchanged():
		return nil, errUnchanged
	case r.record == nil:
		var record *ledgerpb.Delivery
		if record, err = rows.Send(ctx, r.id, sink.NewParts(rows.Columns, broker.MaxMessage).Fit); err != nil {
			return nil, err
		}
		record.Since = since
		return rows, s.keepRecord(ctx, r, permit, record)
	case r.record.View != rows.Mark.View || r.record.Changes && (rows.Whole || last.Delivery != r.id && (last.Delivery != since || !last.Last)):
		return nil, ErrOvertaken.New(r.id)
	}
	return rows, nil
}
