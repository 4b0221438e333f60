package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/time/rate"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const checkAttempts = 5

type checkJob struct {
	ID         int64  `json:"id"`
	Checkpoint string `json:"checkpoint"`
}

func (checkJob) Kind() string { return "audit.check" }

func (s *Service) runCheck(ctx context.Context, job *river.Job[checkJob]) error {
	// The checkpoints from before a migration are of the earlier chain.
	id, founded := job.Args.ID, s.platform.Index.Reader().Record(ledgerpb.MigrationKey).GetStamp().GetTime()
	last, err := store.Value[string](s.platform.DB.QueryRowContext(ctx,
		"SELECT coalesce((SELECT checkpoint FROM audit_checks WHERE checkpoint <> '' AND started_at > $1 ORDER BY id DESC LIMIT 1), '')", founded))
	if err != nil {
		return err
	}
	// A check that never ended would stay "running", and keep every later one from starting.
	report, err := (*Report)(nil), errors.New("it was interrupted time and again")
	if job.Attempt <= checkAttempts {
		report, err = s.verifyNode(ctx, id, job.Args.Checkpoint, last)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		s.platform.Log.Error("a check could not be made", "check", id, "error", err)
		report = newReport()
		report.skipped(say("everything: the check could not be made, and the server's log has the cause", "全部内容：核验未能完成，原因见服务器日志"))
	}
	var reached string
	if !report.has(PartChain) {
		reached = report.Checkpoint
	}
	// A checkpoint that someone typed may be mistyped, or of another chain. That is no fault of the node's.
	finding := s.record(ctx, id, report, job.Args.Checkpoint == "" || !report.has(PartChain))
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	_, err = s.platform.DB.ExecContext(ctx, "UPDATE audit_checks SET report = $1, checkpoint = $2, finding = $3 WHERE id = $4", string(encoded), reached, finding, id)
	return err
}

func (s *Service) verifyNode(ctx context.Context, id int64, checkpoint, last string) (*Report, error) {
	if err := s.platform.Index.Sync(); err != nil { // only what is on the disk can be compared
		return nil, err
	}
	conn, height, slowly := s.platform.Ledger.Conn(), s.platform.Index.Head().Height, rate.Sometimes{Interval: time.Second}
	return Verify(ctx, Subject{
		Dir: s.platform.Dir, Lake: s.platform.Lake, Node: s.platform.NodeID, Holds: s.holds, Notes: s.platform.Notes,
		Chain: PeerChain(ctx, conn), Peer: conn, Chaincode: conn.Chaincode, Checkpoint: checkpoint, Last: last,
		Progress: func(r *Report) {
			slowly.Do(func() {
				encoded, _ := json.Marshal(Progress{r.Blocks, max(height, r.Blocks), r.Batches, r.Anchors})                       // numbers always encode
				_, _ = s.platform.DB.ExecContext(ctx, "UPDATE audit_checks SET progress = $1 WHERE id = $2", string(encoded), id) // only for show
			})
		},
	})
}

func (s *Service) holds(ctx context.Context, anchor *ledgerpb.Anchor) (bool, error) {
	if anchor.Manifest == "" {
		return s.Holds(ctx, anchor)
	}
	batch, err := s.platform.Lake.Batch(ctx, trail.Batch(anchor))
	if err != nil {
		return false, err
	}
	return trail.Listed(ctx, s.platform.DB, batch, anchor)
}

// record puts a check's result where the operator cannot quietly drop it: in the anchored log and, if it failed, on
// the ledger. The damage may be just what prevents that, so the report is stored whatever happens here.
func (s *Service) record(ctx context.Context, id int64, report *Report, blame bool) (finding string) {
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	name, refusal := fmt.Sprint("check ", id), ""
	var errs [3]error
	var causes []alerts.Cause
	if !report.Passed {
		refusal = "audit.failed"
		causes = []alerts.Cause{{
			About: "integrity", Subject: name, Link: fmt.Sprint("/audit/checks/", id), Text: say("Integrity check %d did not pass", "完整性核验 %d 未通过", id),
		}}
	}
	errs[0] = s.Alerts.Set(ctx, alerts.Integrity, causes)
	errs[1] = s.activity.Note(ctx, name, fmt.Sprintf("checkpoint %s; damaged %d", report.Checkpoint, report.Damaged), refusal)
	if report.Damaged > 0 && blame {
		finding, errs[2] = s.fileDamage(ctx, id, report)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		s.platform.Log.Error("the result of a check could not be recorded in full", "check", id, "error", err)
	}
	return finding
}

// fileDamage files no second finding while one that says the same still awaits somebody.
func (s *Service) fileDamage(ctx context.Context, id int64, report *Report) (finding string, err error) {
	var parts, detail []string
	for _, part := range Parts {
		if report.has(part) {
			parts = append(parts, part)
		}
	}
	for _, damage := range report.Findings[:min(len(report.Findings), 20)] {
		detail = append(detail, fmt.Sprintf("%.900s", damage.Text.ZH))
	}
	summary := fmt.Sprintf("完整性核验发现 %[1]d 处损坏 / An integrity check found %[1]d damaged: %[2]s", report.Damaged, strings.Join(parts, ", "))
	err = s.platform.Index.Since(index.Findings, 0, func(item index.Item) error {
		if f := item.GetFinding(); f.Automatic && f.Filer == s.platform.NodeID && f.Summary == summary && !rules.FindingEnded(f) {
			finding = f.Id
		}
		return nil
	})
	if err != nil || finding != "" {
		return finding, err
	}
	return s.file(ctx, access.Node, FindingRequest{
		Severity: rules.SeverityHigh, Summary: summary, Detail: fmt.Sprintf("/audit/checks/%d\n%s", id, strings.Join(detail, "\n")),
	})
}
