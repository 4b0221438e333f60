package push

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// What can become of a push.
const (
	Checked   = "checked" // a dry run, of which nothing is kept
	Queued    = "queued"
	Collected = "collected"
	Withdrawn = "withdrawn" // with its batch
	Refused   = "refused"
	Stranded  = "stranded" // its task ended first
	Lost      = "lost"     // by the broker
)

var pushNoun = fault.Text{EN: "push", ZH: "推送"}

// Push is one call that brought rows.
type Push struct {
	ID         string    `json:"id" doc:"The idempotency key, if one was given"`
	Task       string    `json:"task"`
	Operation  string    `json:"operation"`
	Period     string    `json:"period,omitempty"`
	Rows       int       `json:"rows"`
	State      string    `json:"state" enum:"checked,queued,collected,withdrawn,refused,stranded,lost"`
	ReceivedAt time.Time `json:"received_at,omitzero"`
	Repeated   bool      `json:"repeated,omitempty" doc:"The key had been accepted before, and nothing was added"`
	Batch      uint64    `json:"batch,omitempty" doc:"The entry's batch that holds its rows"`
	Block      uint64    `json:"block,omitempty" doc:"The ledger's block that holds that batch's record"`
	// Refusal quotes values, so only the agency sees its details.
	Refusal *fault.Error `json:"-"`

	digest []byte
}

const selectPushes = "SELECT task, id, operation, period, at, row_count, batch, digest, refusal FROM pushes "

func (s *Service) scanPush(row store.Row) (p Push, err error) {
	var at int64
	var refusal []byte
	if err := row.Scan(&p.Task, &p.ID, &p.Operation, &p.Period, &at, &p.Rows, &p.Batch, &p.digest, &refusal); err != nil {
		return p, err
	}
	p.ReceivedAt = time.UnixMilli(at).UTC()
	if refusal != nil {
		if refusal, err = s.Keys.Unseal(refusalPurpose(p.Task, p.ID), refusal); err == nil {
			err = json.Unmarshal(refusal, &p.Refusal)
		}
		if p.State = Refused; err == nil && ErrLost.Is(p.Refusal) {
			p.State = Lost
		}
		return p, err
	}
	x := s.Index.Reader()
	task := x.Record(ledgerpb.TaskKey(p.Task)).GetTask()
	switch batch := x.Item(ledgerpb.BatchKey(task.GetEntry(), p.Batch)); {
	case batch.GetBatch().GetWithdrawnAt() != 0:
		p.State = Withdrawn
	case p.Batch != 0:
		p.State, p.Block = Collected, batch.Place.Block
	case ended(task, x.Record(ledgerpb.EntryKey(task.GetEntry())).GetEntry()):
		p.State = Stranded
	default:
		p.State = Queued
	}
	return p, x.Err
}

func (p Push) shownTo(who access.Principal) Push {
	if p.State == Refused && who.Agency == "" {
		p.Refusal = &fault.Error{Kind: p.Refusal.Kind, Code: p.Refusal.Code, Text: fault.Textf(
			"refused with the code %s; the providing agency can see the details", "推送被拒绝（%s），详情仅提供部门可见", p.Refusal.Code)}
	}
	return p
}

// Get says what became of a push. It waits up to patience for one that is queued.
func (s *Service) Get(ctx context.Context, who access.Principal, task, id string, patience time.Duration) (Push, error) {
	t, err := s.find(ctx, who, task, readers...)
	if err != nil {
		return Push{}, err
	}
	deadline := time.Now().Add(min(patience, collection.MaxWait))
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, 50*time.Millisecond) {
		p, err := s.scanPush(s.DB.QueryRowContext(ctx, selectPushes+"WHERE task = $1 AND id = $2", t.id, id))
		if errors.Is(err, sql.ErrNoRows) {
			return Push{}, fault.ErrNotFound.New(pushNoun, fmt.Sprintf("%.128s", id))
		} else if err != nil {
			return Push{}, err
		} else if p.State != Queued || time.Now().After(deadline) {
			return p.shownTo(who), nil
		}
		time.Sleep(pause)
	}
}

// Query selects pushes.
type Query struct {
	ID     string `query:"push" doc:"Only the push with this id"`
	State  string `query:"state" doc:"queued (or stranded), collected (or withdrawn) or refused (or lost)"`
	Period string `query:"period"`
	page.Request
}

// Filters lists the states that a Query can ask for.
var Filters = []string{Queued, Collected, Refused}

// List returns a task's pushes, the latest first.
func (s *Service) List(ctx context.Context, who access.Principal, task string, q Query) (page.Of[Push], error) {
	t, err := s.find(ctx, who, task, readers...)
	if err != nil {
		return page.Of[Push]{}, err
	}
	condition, ok := map[string]string{"": "TRUE", Queued: isQueued, Collected: "batch > 0", Refused: "refusal IS NOT NULL"}[q.State]
	if !ok {
		return page.Of[Push]{}, fault.ErrChoice.New(fmt.Sprintf("%.40s", q.State), strings.Join(Filters, ", ")).At("state")
	}
	return store.Page(ctx, s.DB, q.Request, func(row store.Row) (Push, error) {
		p, err := s.scanPush(row)
		if err != nil {
			return p, err
		}
		return p.shownTo(who), nil
	}, selectPushes+"WHERE task = $1 AND $2 IN ('', period) AND $3 IN ('', id) AND "+condition+" ORDER BY number DESC", t.id, q.Period, q.ID)
}
