package sharing

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The states of a subscription. One ends with its grant, or when the consumer ends it.
const (
	Running = "running"
	Paused  = "paused"
	Ended   = "ended"
)

// MaxSubscriptions is the most that run under one grant.
const MaxSubscriptions = 10

// ErrEnded refuses a step on a subscription that is over.
var ErrEnded = fault.Define(fault.Conflict, "subscription.ended",
	"the continuing delivery %s has ended; start another", "持续交付 %s 已结束，请重新发起")

// Subscription is a continuing delivery: all rows first, and then the changes of each new batch.
type Subscription struct {
	ID    string `json:"id"`
	Grant string `json:"grant"`
	Entry string `json:"entry"`
	Order
	DestinationName string    `json:"destination_name,omitempty"`
	State           string    `json:"state" enum:"running,paused,ended"`
	Delivered       string    `json:"delivered,omitempty" doc:"The last delivery that arrived"`
	CreatedAt       time.Time `json:"created_at"`
	// Problem is why it delivers nothing at present.
	Problem *fault.Error `json:"-"`

	request, tried string
	retryAt        int64
	role           access.Role // of whoever last started it
}

const selectSubscriptions = `SELECT s.id, grant_id, entry, options, coalesce(d.name, ''), state, delivered, created_at, s.problem, request, tried, retry_at, s.role
	FROM subscriptions s LEFT JOIN destinations d ON d.id = destination `

func scanSubscription(row store.Row) (sub Subscription, err error) {
	var order, problem []byte
	var created int64
	err = row.Scan(&sub.ID, &sub.Grant, &sub.Entry, &order, &sub.DestinationName, &sub.State, &sub.Delivered, &created, &problem, &sub.request, &sub.tried, &sub.retryAt, &sub.role)
	if err != nil {
		return Subscription{}, err
	}
	sub.CreatedAt = instant(created)
	return sub, errors.Join(json.Unmarshal(order, &sub.Order), json.Unmarshal(problem, &sub.Problem))
}

// Subscribe starts a continuing delivery. Asking again for the same place starts that one again.
func (s *Service) Subscribe(ctx context.Context, p access.Principal, grant string, in Order) (Subscription, error) {
	permit, err := s.admit(ctx, p, grant, 0)
	if err != nil {
		return Subscription{}, err
	}
	if in.Destination == "" && permit.Grant.Mode != rules.DeliverQueue {
		return Subscription{}, fault.ErrRequired.New().At("destination")
	}
	if err := s.settleOrder(ctx, permit, &in); err != nil {
		return Subscription{}, err
	}
	id, err := s.subscribe(ctx, p, permit, in)
	if err != nil {
		return Subscription{}, err
	}
	return s.Subscription(ctx, p, id)
}

func (s *Service) subscribe(ctx context.Context, p access.Principal, permit *Permit, in Order) (id string, err error) {
	grant, since, id := permit.Grant.Id, in.Since, "sub-"+strings.ToLower(rand.Text()[:10])
	in.Since = ""
	err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		id, err = store.Value[string](tx.QueryRowContext(ctx, `
			INSERT INTO subscriptions (id, grant_id, entry, destination, target, options, account, state, delivered, created_at, role)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $12) ON CONFLICT (grant_id, destination, target)
			DO UPDATE SET delivered = CASE WHEN subscriptions.options = $6 AND subscriptions.state <> $11 THEN subscriptions.delivered ELSE $9 END,
				options = $6, account = $7, role = $12, state = $8, tried = '' RETURNING id`,
			id, grant, permit.Entry.Code, in.Destination, cmp.Or(in.Table, in.Format), store.JSON(in), p.Account, Running, since, time.Now().UnixMilli(), Ended, p.Role))
		if err != nil {
			return err
		}
		count, err := store.Value[int](tx.QueryRowContext(ctx, "SELECT count(*) FROM subscriptions WHERE grant_id = $1 AND state <> $2", grant, Ended))
		if err == nil && count > MaxSubscriptions {
			return fault.ErrTooMany.New(MaxSubscriptions).At("destination")
		}
		return err
	})
	s.Touch(permit.Entry.Code)
	return id, err
}

// Subscription returns a subscription to whoever may see its grant.
func (s *Service) Subscription(ctx context.Context, p access.Principal, id string) (Subscription, error) {
	sub, err := scanSubscription(s.platform.DB.QueryRowContext(ctx, selectSubscriptions+"WHERE s.id = $1", id))
	if err == nil {
		_, err = s.find(p, sub.Grant)
	}
	if errors.Is(err, sql.ErrNoRows) || fault.ErrNotFound.Is(err) {
		return Subscription{}, fault.ErrNotFound.New(fault.Text{EN: "continuing delivery", ZH: "持续交付"}, id)
	}
	return sub, err
}

// Subscriptions pages a grant's subscriptions, newest first.
func (s *Service) Subscriptions(ctx context.Context, p access.Principal, grant string, r page.Request) (page.Of[Subscription], error) {
	if _, err := s.find(p, grant); err != nil {
		return page.Of[Subscription]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, scanSubscription, selectSubscriptions+"WHERE grant_id = $1 ORDER BY created_at DESC, s.id", grant)
}

// Control is a step on a subscription.
type Control struct {
	Action string `json:"action" enum:"pause,resume,end" doc:"resume also tries again at once after a failure"`
}

// Control pauses, resumes or ends a subscription. A delivery that is under way goes on.
func (s *Service) Control(ctx context.Context, p access.Principal, id string, in Control) (Subscription, error) {
	sub, err := s.Subscription(ctx, p, id)
	if err := cmp.Or(err, s.checkConsumer(p, sub.Grant)); err != nil {
		return Subscription{}, err
	}
	state := map[string]string{"pause": Paused, "resume": Running, "end": Ended}[in.Action]
	switch {
	case state == "":
		return Subscription{}, fault.ErrChoice.New(in.Action, "pause, resume, end").At("action")
	case sub.Destination == SandboxDestination: // corrections and withdrawals must reach it
		return Subscription{}, ErrMode.New(sub.Grant, rules.SharingModes.Label(rules.DeliverSandbox))
	case sub.State == Ended && state != Ended:
		return Subscription{}, ErrEnded.New(id)
	case state == Running:
		if _, err := s.admit(ctx, p, sub.Grant, 0); err != nil {
			return Subscription{}, err
		}
		sub.role = p.Role
	}
	// After a failure the same request is tried again. Otherwise the destination is looked at afresh.
	_, err = s.platform.DB.ExecContext(ctx, `UPDATE subscriptions SET state = $2, role = $3, retry_at = 0,
		tried = CASE WHEN problem = 'null' THEN '' ELSE tried END WHERE id = $1`, id, state, sub.role)
	if err != nil {
		return Subscription{}, err
	}
	s.Touch(sub.Entry)
	return s.Subscription(ctx, p, id)
}

// checkConsumer admits the consumer's own people, whatever has become of the grant.
func (s *Service) checkConsumer(p access.Principal, grant string) error {
	item, err := s.find(p, grant)
	if err := cmp.Or(err, p.Require(access.Cataloger, access.Approver)); err != nil || item.GetGrant().Consumer == p.Agency {
		return err
	}
	return rules.ErrOtherAgency.New()
}
