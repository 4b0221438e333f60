package sharing

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// retryAfter is how long a subscription rests after a failure, unless something changes.
const retryAfter = 5 * time.Minute

// advanceAll is the follower that keeps subscriptions going.
func (s *Service) advanceAll(ctx context.Context, entry string) error {
	where := "WHERE entry = $2"
	if entry == "" {
		where = "WHERE entry <> $2"
	}
	subs, err := store.All(ctx, s.platform.DB, scanSubscription, selectSubscriptions+where+" AND state <> $1", Ended, entry)
	for _, sub := range subs {
		err = errors.Join(err, s.advance(ctx, sub))
	}
	return err
}

// advance makes a subscription's next request, if none is under way and anything that decides its
// rows has changed. A failed request that has a record is tried again, so that it is recorded once.
func (s *Service) advance(ctx context.Context, sub Subscription) error {
	x, now := s.platform.Index.Reader(), time.Now().UnixMilli()
	grant := x.Record(ledgerpb.GrantKey(sub.Grant))
	if x.Err == nil && !rules.GrantOpen(grant.GetGrant(), now) {
		_, err := s.platform.DB.ExecContext(ctx, "UPDATE subscriptions SET state = $2 WHERE id = $1", sub.ID, Ended)
		return err
	}
	key, err := s.apps.Key(ctx, grant.GetGrant().GetConsumer())
	if err != nil && !apps.ErrNoKey.Is(err) {
		return err
	}
	revision := func(key func(string) string) uint64 { return x.Record(key(sub.Entry)).GetRevision() }
	seen := fmt.Sprint(grant.GetRevision(), revision(ledgerpb.EntryKey), revision(ledgerpb.ResourceKey), revision(ledgerpb.NegativeKey), revision(ledgerpb.BackflowKey), " "+key.ID)
	if x.Err != nil || sub.State != Running || seen == sub.tried && (sub.Problem == nil || now < sub.retryAt) {
		return x.Err
	}
	last, err := s.request(ctx, sub.request)
	if err != nil || last.state == Preparing {
		return err
	}
	permit, err := s.Permit(ctx, Use{Grant: sub.Grant, Who: access.Node, Calls: 1})
	if err == nil {
		err = cmp.Or(permit.checkOrderedBy(sub.role), permit.CheckAttached())
	}
	if err != nil {
		return s.rest(ctx, sub, seen, fault.From(err))
	}
	r := last
	again := seen == sub.tried && last.state == Failed && last.record.GetGrantRevision() == permit.Revision && !ErrOvertaken.Is(last.problem)
	if !again {
		asked := options{Order: sub.Order}
		if sub.Table == "" { // a table says for itself what it holds
			asked.Since = sub.Delivered
		}
		if r, err = s.newRequest(ctx, permit, access.Node, asked); err != nil {
			return err
		}
		r.subscription = sub.ID
	}
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		// Another gateway of the node may have got here first.
		claimed, err := store.All(ctx, tx, store.Value[string], `UPDATE subscriptions SET request = $2, tried = $3, retry_at = $4
			WHERE id = $1 AND request = $5 AND retry_at = $6 AND delivered = $7 RETURNING id`,
			sub.ID, r.id, seen, now+retryAfter.Milliseconds(), sub.request, sub.retryAt, sub.Delivered)
		if err != nil || len(claimed) == 0 {
			return err
		} else if !again {
			return s.insert(ctx, tx, &r, sql.NullString{})
		}
		if _, err := tx.ExecContext(ctx, "UPDATE delivery_requests SET state = $2, problem = 'null' WHERE id = $1", r.id, Preparing); err != nil {
			return err
		}
		return s.platform.Jobs.EnqueueTx(ctx, tx, prepareArgs{r.id})
	})
}

// rest notes why a subscription cannot go on, unless someone has resumed it since it was read, and
// has it looked at again. That is soon after an outage, and after a first refusal, whose permit may
// have been a moment older than what was seen.
func (s *Service) rest(ctx context.Context, sub Subscription, seen string, problem *fault.Error) error {
	wait := time.Minute
	if seen != sub.tried || outage(problem) {
		wait = waitOut
	}
	_, err := s.platform.DB.ExecContext(ctx, "UPDATE subscriptions SET tried = $2, problem = $3, retry_at = $4 WHERE id = $1 AND retry_at = $5 AND role = $6",
		sub.ID, seen, store.JSON(problem), time.Now().Add(wait).UnixMilli(), sub.retryAt, sub.role)
	time.AfterFunc(wait, func() { s.followers.touch(sub.Entry) })
	return err
}

// settleSubscription notes how a request ended, in the transaction that settles it.
func settleSubscription(ctx context.Context, tx *sql.Tx, r *request) (err error) {
	switch {
	case r.subscription != "":
		_, err = tx.ExecContext(ctx, "UPDATE subscriptions SET problem = $2, retry_at = $3, delivered = CASE WHEN $4 THEN $5 ELSE delivered END WHERE id = $1",
			r.subscription, store.JSON(r.problem), time.Now().Add(retryAfter).UnixMilli(), r.state == Sent, r.id)
	case r.Table != "" && r.state == Sent: // a replay may have taken a subscription's table back in time
		_, err = tx.ExecContext(ctx, "UPDATE subscriptions SET tried = '' WHERE grant_id = $1 AND destination = $2 AND target = $3", r.grant, r.Destination, r.Table)
	}
	return err
}

// afterRequest looks for what arrived meanwhile.
func (s *Service) afterRequest(r *request) error {
	x := s.platform.Index.Reader()
	if grant := x.Record(ledgerpb.GrantKey(r.grant)).GetGrant(); x.Err == nil && r.Destination != "" {
		s.Touch(grant.Entry)
	}
	return x.Err
}
