package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrRunning refuses a second check beside the first.
var ErrRunning = fault.Define(fault.Conflict, "audit.running",
	"a check is running already; wait for its report", "已有核验正在进行，请等待其报告")

var checkNoun = fault.Text{EN: "check", ZH: "核验"}

// The states of a check.
const (
	Running = "running"
	Passed  = "passed"
	Failed  = "failed"
)

// Check is one run of [Verify] by the server on itself.
type Check struct {
	ID        string    `json:"id"`
	State     string    `json:"state" enum:"running,passed,failed"`
	Scheduled bool      `json:"scheduled"`
	StartedBy string    `json:"started_by"`
	StartedAt time.Time `json:"started_at"`
	Progress  Progress  `json:"progress,omitzero" doc:"While it runs"`
	// Report is absent while the check runs.
	Report  *Report `json:"report,omitempty"`
	Finding string  `json:"finding,omitempty" doc:"The id of the finding on the ledger that covers its damage"`
}

// Progress is how far a check has got.
type Progress struct {
	Blocks  uint64 `json:"blocks"`
	Height  uint64 `json:"height" doc:"The blocks that the chain had at the start"`
	Batches uint64 `json:"batches"`
	Anchors uint64 `json:"anchors"`
}

// CheckRequest starts a check.
type CheckRequest struct {
	Checkpoint string `json:"checkpoint,omitempty" doc:"From an earlier report; the chain must still lead through it. It is held to the node's own last in any case"`
}

// StartCheck verifies the node in the background.
func (s *Service) StartCheck(ctx context.Context, who access.Principal, in CheckRequest) (Check, error) {
	if err := who.Require(Overseers...); err != nil {
		return Check{}, err
	}
	if _, _, err := parseCheckpoint(in.Checkpoint); err != nil {
		return Check{}, err
	}
	id, err := s.startCheck(ctx, who, in.Checkpoint, time.Now())
	if err != nil {
		return Check{}, err
	}
	return s.Check(ctx, who, strconv.FormatInt(id, 10))
}

func (s *Service) startCheck(ctx context.Context, who access.Principal, checkpoint string, now time.Time) (id int64, err error) {
	err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		var running int
		err := tx.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) + 1, count(*) - count(report) FROM audit_checks").Scan(&id, &running)
		if err != nil {
			return err
		} else if running > 0 {
			return ErrRunning.New()
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO audit_checks (id, started_by, started_at, scheduled) VALUES ($1, $2, $3, $4)",
			id, who.Name, now.UnixMilli(), who.Is(access.Worker))
		if err != nil {
			return err
		}
		return s.platform.Jobs.EnqueueTx(ctx, tx, checkJob{id, checkpoint})
	})
	return id, err
}

const selectChecks = "SELECT id, scheduled, started_by, started_at, finding, progress, report FROM audit_checks"

func scanCheck(row store.Row) (Check, error) {
	check := Check{State: Running}
	var started int64
	var progress, report []byte
	if err := row.Scan(&check.ID, &check.Scheduled, &check.StartedBy, &started, &check.Finding, &progress, &report); err != nil {
		return Check{}, err
	}
	if check.StartedAt = time.UnixMilli(started).UTC(); report == nil {
		err := json.Unmarshal(progress, &check.Progress)
		return check, err
	}
	err := json.Unmarshal(report, &check.Report)
	if check.State = Failed; err == nil && check.Report.Passed {
		check.State = Passed
	}
	return check, err
}

// Check returns one check.
func (s *Service) Check(ctx context.Context, who access.Principal, id string) (Check, error) {
	if err := who.Require(Overseers...); err != nil {
		return Check{}, err
	}
	number, _ := strconv.ParseInt(id, 10, 64) // no check has the number 0
	check, err := scanCheck(s.platform.DB.QueryRowContext(ctx, selectChecks+" WHERE id = $1", number))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.ErrNotFound.New(checkNoun, id)
	}
	return check, err
}

// Checks lists the checks, the latest first.
func (s *Service) Checks(ctx context.Context, who access.Principal, r page.Request) (page.Of[Check], error) {
	if err := who.Require(Overseers...); err != nil {
		return page.Of[Check]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, scanCheck, selectChecks+" ORDER BY id DESC")
}
