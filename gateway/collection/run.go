package collection

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of a run, in order. It ends in one of the last two.
const (
	Queued    = "queued"
	Reading   = "reading"
	Recording = "recording" // the batch is in the lake, and waits for the ledger
	Succeeded = "succeeded"
	Failed    = "failed" // nothing was changed
)

const (
	// MaxProblems is how many problems a report lists.
	MaxProblems = 200
	// MaxWait is the longest that Wait waits.
	MaxWait = time.Minute
)

// ErrBadRows ends a run whose report lists the problems.
var ErrBadRows = fault.Define(fault.Invalid, "run.bad_rows",
	"nothing was collected, because of problems in %d of the rows; correct them, or choose to set problem rows aside",
	"有 %d 行存在问题，本次数据均未入库；请更正，或选择将其列为问题数据后归集其余各行")

var runNoun = fault.Text{EN: "run", ZH: "归集记录"}

// Run is one attempt by a task to collect a batch.
type Run struct {
	ID         string     `json:"id"`
	Task       string     `json:"task"`
	Entry      string     `json:"entry"`
	Input      Input      `json:"input"`
	State      string     `json:"state" enum:"queued,reading,recording,succeeded,failed"`
	Rows       int64      `json:"rows" doc:"Read so far"`
	Percent    int        `json:"percent"`
	Rate       int64      `json:"rate" doc:"Rows a second since the run was started"`
	StartedBy  string     `json:"started_by"`
	StartedAt  time.Time  `json:"started_at"`
	FinishedAt *time.Time `json:"finished_at,omitempty"`
	Batch      *Batch     `json:"batch,omitempty" doc:"Once the run has recorded one; the last, if several"`
	Report     Report     `json:"-"`
}

// Finished reports whether the run has ended.
func (r *Run) Finished() bool { return r.FinishedAt != nil }

// Report is what a run found. Problems and notes quote cells, so only the agency sees them.
type Report struct {
	// Repeated counts the rows whose key an earlier row has too. The later row wins.
	Repeated uint64         `json:"repeated"`
	BadRows  int64          `json:"bad_rows"`
	Failure  *fault.Error   `json:"failure"`
	Problems []*fault.Error `json:"problems"`
	Notes    []tabular.Note `json:"notes"`
	Findings
}

// Findings are what a run found in a source that the node reads by itself.
type Findings struct {
	Batches    int    `json:"batches" doc:"Recorded by a run that fetches its rows"`
	Mismatched int    `json:"mismatched" doc:"Periods that did not reconcile"`
	Late       uint64 `json:"late" doc:"Rows that appeared after their period was closed"`
	Cleaned    uint64 `json:"cleaned,omitempty" doc:"Rows or files that a clean-up deleted from the front machine"`
	Left       uint64 `json:"left,omitempty" doc:"Those that it left, because they are not what the lake holds"`
	// Different counts the keys whose rows differ in a deep check, and Differences lists the first.
	Different   int64        `json:"different"`
	Differences []Difference `json:"differences,omitempty"`
}

// Difference is one key whose row in the lake is not that in the source.
type Difference struct {
	Key  string          `json:"key"`
	Kind lake.Difference `json:"kind" enum:"missing,changed,extra" doc:"Missing from the lake, changed, or only in the lake"`
}

func (r *Report) add(problem *fault.Error) {
	if len(r.Problems) < MaxProblems {
		r.Problems = append(r.Problems, problem)
	}
}

func (r *Report) refusal() error {
	if r.BadRows > 0 {
		return ErrBadRows.New(r.BadRows)
	}
	return nil
}

// fail makes err the run's end. Its details join the other problems.
func (r *Report) fail(err error) {
	failure := *fault.From(err)
	for _, detail := range failure.Details {
		r.add(detail)
	}
	failure.Details = nil
	r.Failure = &failure
}

var errHidden = fault.Define(fault.Invalid, "run.failed",
	"the run failed with the code %s; the providing agency can see the details", "归集失败（%s），详情仅提供部门可见")

// run is a Run with what only the worker needs.
type run struct {
	Run
	actor  access.Principal
	source string
	live   bool
	height uint64
	batch  uint64
	record *ledgerpb.Batch // set once the batch's files are on disk
}

func (r *run) lakeID() string { return strings.ReplaceAll(r.Entry, "/", "-") + "/" + r.ID }

// Run returns a run as it now stands.
func (s *Service) Run(ctx context.Context, who access.Principal, id string) (Run, error) {
	if err := who.Require(readers...); err != nil {
		return Run{}, err
	}
	r, err := s.load(ctx, id)
	if err != nil {
		return Run{}, err
	}
	if _, _, err := s.find(who, r.Task); err != nil {
		return Run{}, err
	}
	return s.showRun(who, r)
}

// Wait is Run, but first waits up to patience for the run to finish.
func (s *Service) Wait(ctx context.Context, who access.Principal, id string, patience time.Duration) (Run, error) {
	deadline := time.Now().Add(min(patience, MaxWait))
	// The database is asked, rather than the worker, which may be another gateway's.
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, 100*time.Millisecond) {
		r, err := s.Run(ctx, who, id)
		if err != nil || r.Finished() || time.Now().After(deadline) {
			return r, err
		}
		time.Sleep(pause)
	}
}

// Runs lists a task's runs, the newest first, without their problems and notes.
func (s *Service) Runs(ctx context.Context, who access.Principal, taskID string, r page.Request) (page.Of[Run], error) {
	if _, _, err := s.find(who, taskID); err != nil {
		return page.Of[Run]{}, err
	}
	runs, err := store.Page(ctx, s.DB, r, s.scanRun, selectRuns+"WHERE task = $1 ORDER BY number DESC", taskID)
	if err != nil {
		return page.Of[Run]{}, err
	}
	return page.Map(runs, func(r *run) (Run, error) {
		r.Report.Problems, r.Report.Notes, r.Report.Differences = nil, nil, nil
		return s.showRun(who, r)
	})
}

func (s *Service) showRun(who access.Principal, r *run) (Run, error) {
	if report := &r.Report; !who.Role.InAgency() {
		report.Problems, report.Notes, report.Differences = nil, nil, nil
		if report.Failure != nil && !ErrBadRows.Is(report.Failure) {
			report.Failure = errHidden.New(report.Failure.Code)
		}
	}
	r.Rate = r.Rows * 1000 / max(cmp.Or(r.FinishedAt, new(time.Now())).Sub(r.StartedAt).Milliseconds(), 1)
	if r.batch == 0 {
		return r.Run, nil
	}
	item, err := s.Index.Get(ledgerpb.BatchKey(r.Entry, r.batch))
	r.Batch = new(showBatch(item))
	return r.Run, err
}
