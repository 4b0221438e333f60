package push

import (
	"context"
	"crypto/hmac"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrBacklog turns pushes away while the lake is behind.
var ErrBacklog = fault.Define(fault.Overloaded, "push.backlog",
	"the task has %d MB of pushes waiting to be collected; send this one again in a moment", "该任务已有 %d MB 的推送等待入湖，请稍后重试")

// ticket is a push on its way to being acknowledged.
type ticket struct {
	Push
	rows, digest []byte
	pieces       []piece
	legible      bool // rows has all that was sent, whether or not that passed the checks

	done chan struct{}
	err  error
}

// enqueue returns once a push is on disk. A lone push leaves at once, and those that arrive meanwhile
// leave together, sharing one sync of the broker and one of the database. A caller that hangs up
// changes nothing.
func (s *Service) enqueue(t *topic, k *ticket) (Push, error) {
	k.done = make(chan struct{})
	t.mu.Lock()
	if t.waiting = append(t.waiting, k); !t.flushing {
		t.flushing = true
		s.flushing.Go(func() { s.flush(t) })
	}
	t.mu.Unlock()
	if <-k.done; k.err != nil {
		return Push{}, k.err
	}
	return k.Push, nil
}

func (s *Service) flush(t *topic) {
	for {
		t.mu.Lock()
		group := t.waiting
		t.waiting, t.flushing = nil, group != nil
		t.mu.Unlock()
		if group == nil {
			return
		}
		err := s.commit(context.Background(), t, group)
		for _, k := range group {
			if err != nil {
				k.err = new(*fault.From(err)) // each caller may add a place to its own
			}
			close(k.done)
		}
		s.announce(t)
	}
}

func (s *Service) commit(ctx context.Context, t *topic, group []*ticket) error {
	var queued int
	var trimmed uint64
	if err := s.DB.QueryRowContext(ctx, "SELECT queued, trimmed FROM topics WHERE task = $1", t.id).Scan(&queued, &trimmed); err != nil {
		return err
	}
	var admitted []*ticket
	for _, k := range group {
		if queued > 0 && queued+len(k.rows) > t.BacklogMB<<20 {
			k.err = ErrBacklog.New(t.BacklogMB)
			continue
		}
		admitted, queued = append(admitted, k), queued+len(k.rows)
	}
	if admitted == nil {
		return nil
	}
	for {
		key := s.Keys.Newest().Number
		if err := s.store(ctx, t, admitted); err != nil {
			return err
		}
		if err := store.Tx(ctx, s.DB, func(tx *sql.Tx) error { return s.list(ctx, tx, t, admitted, trimmed, key) }); !errors.Is(err, errRotated) {
			return err
		}
		for _, k := range admitted {
			k.pieces = nil
		}
	}
}

// errRotated has a group stored again. SealedBefore goes by a push's time, so none may be listed
// after a rotation that it was sealed before.
var errRotated = errors.New("the keys were rotated meanwhile")

// A refused push gives its id up to a later one.
const insertPush = `INSERT INTO pushes (task, number, id, operation, period, at, row_count, size, digest, position, pieces, refusal)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
	ON CONFLICT (task, id) DO UPDATE SET number = $2, operation = $4, period = $5, at = $6, row_count = $7, size = $8,
		digest = $9, position = $10, pieces = $11, refusal = $12 WHERE pushes.refusal IS NOT NULL`

// reserve locks a topic and returns the first of some new numbers.
func reserve(ctx context.Context, tx *sql.Tx, task string, count int) (first int64, trimmed uint64, err error) {
	err = tx.QueryRowContext(ctx, "UPDATE topics SET last_number = last_number + $2 WHERE task = $1 RETURNING last_number - $2 + 1, trimmed", task, count).
		Scan(&first, &trimmed)
	return first, trimmed, err
}

// list makes the pushes count. trimmedBefore and key are the topic's mark and the ring's key from before they were stored.
func (s *Service) list(ctx context.Context, tx *sql.Tx, t *topic, group []*ticket, trimmedBefore uint64, key int) error {
	first, trimmed, err := reserve(ctx, tx, t.id, len(group))
	if err != nil {
		return err
	} else if trimmed != trimmedBefore && group[0].pieces[0].position < trimmed {
		return broker.ErrUnavailable.New().Because(errors.New("another gateway trimmed the topic past a push that was not listed yet"))
	}
	insert, err := tx.PrepareContext(ctx, insertPush)
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }() // as the transaction's end would
	size, now := 0, time.Now().UnixMilli()
	if s.Keys.Newest().Number != key {
		return errRotated
	}
	for i, k := range group {
		id := k.ID
		result, err := insert.ExecContext(ctx, t.id, first+int64(i), id, k.Operation, k.Period, now, k.Rows, len(k.rows),
			k.digest, k.pieces[0].position, appendPieces(nil, k.pieces), nil)
		if err != nil {
			return err
		}
		if added, err := result.RowsAffected(); err != nil {
			return err
		} else if added > 0 {
			k.State, k.ReceivedAt, size = Queued, time.UnixMilli(now).UTC(), size+len(k.rows)
		} else if k.Push, err = s.taken(ctx, tx, k); err != nil {
			return err
		} else if !k.Repeated {
			k.err = ErrKeyReused.New(id).At("Idempotency-Key")
		}
	}
	_, err = tx.ExecContext(ctx, "UPDATE topics SET queued = queued + $2, broker = $3 WHERE task = $1", t.id, size, s.broker.Name)
	return err
}

// taken returns, as Repeated, the acknowledged push with a ticket's id and content, or else the zero Push.
func (s *Service) taken(ctx context.Context, q store.Querier, k *ticket) (Push, error) {
	found, err := store.All(ctx, q, s.scanPush, selectPushes+"WHERE task = $1 AND id = $2 AND refusal IS NULL", k.Task, k.ID)
	if err != nil || len(found) == 0 || !hmac.Equal(found[0].digest, k.digest) {
		return Push{}, err
	}
	found[0].Repeated = true
	return found[0], nil
}

func refusalPurpose(task, id string) string { return "push refusal " + task + " " + id }

func (s *Service) sealRefusal(task, id string, why error) ([]byte, error) {
	text, err := json.Marshal(fault.From(why))
	return s.Keys.Seal(refusalPurpose(task, id), text), err
}

// noteRefusal lets the provider ask later why a push was not taken.
func (s *Service) noteRefusal(ctx context.Context, k *ticket, why error) error {
	sealed, err := s.sealRefusal(k.Task, k.ID, why)
	if err != nil {
		return err
	}
	return store.Tx(ctx, s.DB, func(tx *sql.Tx) error {
		number, _, err := reserve(ctx, tx, k.Task, 1)
		if err == nil {
			_, err = tx.ExecContext(ctx, insertPush, k.Task, number, k.ID, k.Operation, k.Period, time.Now().UnixMilli(), k.Rows, 0, nil, 0, nil, sealed)
		}
		return err
	})
}
