package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/riverqueue/river"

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
	StartedBy string    `json:"started_by"`
	StartedAt time.Time `json:"started_at"`
	// Report is absent while the check runs.
	Report *Report `json:"report,omitempty"`
}

// CheckRequest starts a check.
type CheckRequest struct {
	Checkpoint string `json:"checkpoint,omitempty" doc:"From an earlier report; the chain must still lead through it"`
}

type checkJob struct {
	ID         int64  `json:"id"`
	Checkpoint string `json:"checkpoint"`
}

func (checkJob) Kind() string { return "audit.check" }

// StartCheck verifies the node in the background.
func (s *Service) StartCheck(ctx context.Context, who access.Principal, in CheckRequest) (Check, error) {
	if err := who.Require(Overseers...); err != nil {
		return Check{}, err
	}
	if _, _, err := parseCheckpoint(in.Checkpoint); err != nil {
		return Check{}, err
	}
	var id int64
	err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		var running int
		err := tx.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) + 1, count(*) - count(report) FROM audit_checks").Scan(&id, &running)
		if err != nil {
			return err
		} else if running > 0 {
			return ErrRunning.New()
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO audit_checks (id, started_by, started_at) VALUES ($1, $2, $3)", id, who.Name, time.Now().UnixMilli())
		if err != nil {
			return err
		}
		return s.platform.Jobs.EnqueueTx(ctx, tx, checkJob{id, in.Checkpoint})
	})
	if err != nil {
		return Check{}, err
	}
	return s.Check(ctx, who, strconv.FormatInt(id, 10))
}

func (s *Service) runCheck(ctx context.Context, job *river.Job[checkJob]) error {
	if err := s.platform.Index.Sync(); err != nil { // only what is on the disk can be compared
		return err
	}
	conn := s.platform.Ledger.Conn()
	report, err := Verify(ctx, Subject{
		Dir: s.platform.Dir, Lake: s.platform.Lake, Node: s.platform.NodeID, Chain: PeerChain(ctx, conn), Chaincode: conn.Chaincode, Checkpoint: job.Args.Checkpoint,
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		s.platform.Log.Error("a check could not be made", "check", job.Args.ID, "error", err)
		report = newReport()
		report.skipped(say("everything: the check could not be made, and the server's log has the cause", "全部内容：核验未能完成，原因见服务器日志"))
	}
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	_, err = s.platform.DB.ExecContext(ctx, "UPDATE audit_checks SET report = $1 WHERE id = $2", string(encoded), job.Args.ID)
	return err
}

const selectChecks = "SELECT id, started_by, started_at, report FROM audit_checks"

func scanCheck(row store.Row) (Check, error) {
	check := Check{State: Running}
	var started int64
	var report []byte
	if err := row.Scan(&check.ID, &check.StartedBy, &started, &report); err != nil {
		return Check{}, err
	}
	if check.StartedAt = time.UnixMilli(started).UTC(); report == nil {
		return check, nil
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
