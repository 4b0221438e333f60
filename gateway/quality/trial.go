package quality

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	// TrialLife is how long the report of a check before sending is kept.
	TrialLife = 24 * time.Hour
	maxTrials = 4
)

// Faults in checking rows before they are sent.
var (
	ErrNoItems = fault.Define(fault.Conflict, "quality.no_items",
		"the entry %s has no items, and so no rules", "目录 %s 没有信息项，因此没有质量规则")
	ErrBusy = fault.Define(fault.Overloaded, "quality.busy",
		"%d checks are under way on this node; try again in a moment", "本节点已有 %d 项自检正在进行，请稍后重试")
)

// Trial is a check of rows that are not collected (DB31/T 1240, 6.2.1 a).
type Trial struct {
	Entry string
	// Draft runs the rules of the entry's proposed version.
	Draft bool
	// Source names the file or table.
	Source string
	// Read gives each row to check, with what its source found wrong with it, and returns its notes.
	Read func(content *ledgerpb.Content, check func(lake.Row, *fault.Error) error) ([]fault.Text, error)
}

// outcome is a trial as it is stored.
type outcome struct {
	Report   Report          `json:"report"`
	Warnings []Finding       `json:"warnings"`
	Rows     *ledgerpb.Batch `json:"rows"`
}

func trialPurpose(id string) string { return "trial " + id }

// Try checks rows as collection would, and changes nothing. The node keeps the report and the
// problem rows for TrialLife, encrypted; of the good rows it keeps only the keys, to find repeats.
func (s *Service) Try(ctx context.Context, who access.Principal, t Trial) (*Report, error) {
	if err := who.Require(access.Cataloger, access.Approver); err != nil {
		return nil, err
	}
	entry, version, content, err := s.version(who, t.Entry, t.Draft)
	if err != nil {
		return nil, fault.From(err).At("entry")
	} else if entry.Agency != who.Agency {
		return nil, rules.ErrOtherAgency.New().At("entry")
	}
	if !s.trying.TryAcquire(1) {
		return nil, ErrBusy.New(maxTrials)
	}
	defer s.trying.Release(1)
	id, now := strings.ToLower(rand.Text()[:16]), time.Now()
	// The row goes first, so that the sweep finds whatever a crash leaves.
	if _, err := s.platform.DB.ExecContext(ctx, "INSERT INTO trials (id, agency, at) VALUES ($1, $2, $3)", id, who.Agency, now.UnixMilli()); err != nil {
		return nil, err
	}
	o, err := s.try(ctx, id, entry, content, t)
	if err != nil {
		_ = s.forget(context.WithoutCancel(ctx), id) // the sweep takes what this leaves
		return nil, err
	}
	o.Report.Trial, o.Report.Source, o.Report.Own = id, t.Source, true
	o.Report.Summary, o.Report.Version = summarize(entry, o.Rows, now.UTC()), version
	encoded, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	_, err = s.platform.DB.ExecContext(ctx, "UPDATE trials SET outcome = $2 WHERE id = $1", id, s.platform.Keys.Seal(trialPurpose(id), encoded))
	return &o.Report, err
}

func (s *Service) try(ctx context.Context, id string, entry *ledgerpb.Entry, content *ledgerpb.Content, t Trial) (*outcome, error) {
	plan, err := s.Plan(ctx, entry.Agency, content)
	if err != nil {
		return nil, err
	}
	columns, checker := view.Columns(content.Items), plan.Checker()
	w, err := s.trials.Create(ctx, lake.Spec{ID: id, Entry: entry.Code, Mode: lake.Replace, Columns: columns})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	w.Quick = true
	keys := make([]lake.Value, len(columns))
	notes, err := t.Read(content, func(row lake.Row, unread *fault.Error) error {
		if checker.Check(&row, unread) == nil {
			for i := range columns {
				if keys[i] = row.Values[i]; !columns[i].Key {
					keys[i] = lake.Value{Null: true}
				}
			}
			row.Values = keys
		}
		return w.Write(ctx, row)
	})
	if err != nil {
		return nil, err
	}
	batch, err := w.Commit(ctx)
	if err != nil {
		return nil, err
	}
	o := &outcome{Rows: batch.Record()}
	var result Result
	result, o.Rows.Quality = checker.Finish(Arrival{Repeated: &batch.Repeated, Unsent: true})
	o.Report, o.Warnings = Report{Notes: notes, Counts: result.Counts, Consulted: plan.consulted}, result.Warnings
	return o, nil
}

func (s *Service) trial(ctx context.Context, who access.Principal, id string) (*Report, error) {
	if err := who.Require(access.Cataloger, access.Approver); err != nil {
		return nil, err
	}
	sealed, err := store.Value[[]byte](s.platform.DB.QueryRowContext(ctx,
		"SELECT outcome FROM trials WHERE id = $1 AND agency = $2 AND outcome IS NOT NULL", id, who.Agency))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fault.ErrNotFound.New(fault.Text{EN: "check", ZH: "自检记录"}, Excerpt(id))
	} else if err != nil {
		return nil, err
	}
	encoded, err := s.platform.Keys.Unseal(trialPurpose(id), sealed)
	if err != nil {
		return nil, err
	}
	var o outcome
	err = json.Unmarshal(encoded, &o)
	o.Report.warnings = o.Warnings
	o.Report.rows = func(ctx context.Context) (*lake.Batch, error) { return s.trials.Batch(ctx, o.Rows) }
	return &o.Report, err
}

func (s *Service) forget(ctx context.Context, id string) error {
	if err := s.trials.Remove(ctx, id); err != nil {
		return err
	}
	_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM trials WHERE id = $1", id)
	return err
}

// ForgetTrials deletes an agency's finished trials, which hold rows that no batch need have.
func (s *Service) ForgetTrials(ctx context.Context, agency string) error {
	ids, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT id FROM trials WHERE agency = $1 AND outcome IS NOT NULL", agency)
	for _, id := range ids {
		err = errors.Join(err, s.forget(ctx, id))
	}
	return err
}

type sweepJob struct{}

func (sweepJob) Kind() string { return "sweep_trials" }

func (s *Service) sweep(ctx context.Context, _ *river.Job[sweepJob]) error {
	old, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT id FROM trials WHERE at < $1", time.Now().Add(-TrialLife).UnixMilli())
	for _, id := range old {
		err = errors.Join(err, s.forget(ctx, id))
	}
	return err
}
