package quality

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in reading a report.
var (
	ErrNoReport = fault.Define(fault.NotFound, "quality.no_report",
		"batch %d has no quality report: it only holds what earlier batches left", "第 %d 批次由先前批次合并而成，没有质量报告")
	ErrReportLost = fault.Define(fault.Conflict, "quality.report_lost",
		"this node cannot read the report whose digest the ledger has for batch %d: it is missing, or from a newer version",
		"本节点无法读取第 %d 批次的质量报告：报告缺失，或由更新的版本生成")
	ErrNotReader = fault.Define(fault.Forbidden, "quality.not_reader",
		"an entry's quality is shown to its provider and to the agencies that were granted its data", "数据质量仅对提供部门和获得授权的部门可见")
)

// Score is one dimension's result.
type Score struct {
	Dimension string  `json:"dimension" enum:"conformity,completeness,accuracy,consistency,timeliness,accessibility"`
	Checked   uint64  `json:"checked"`
	Failed    uint64  `json:"failed"`
	Percent   float64 `json:"percent"`
}

// Summary is what the ledger has of a batch's quality.
type Summary struct {
	Entry     string    `json:"entry"`
	EntryName string    `json:"entry_name"`
	Agency    string    `json:"agency"`
	Batch     uint64    `json:"batch,omitempty"`
	Task      string    `json:"task,omitempty"`
	Version   uint32    `json:"version" doc:"Of the entry, whose rules were run"`
	Time      time.Time `json:"time"`
	Received  uint64    `json:"received"`
	Accepted  uint64    `json:"accepted"`
	SetAside  uint64    `json:"set_aside"`
	Warned    uint64    `json:"warned" doc:"Accepted rows that failed a rule which only warns"`
	Late      bool      `json:"late" doc:"It came after the entry's update cycle had run out"`
	Skipped   uint32    `json:"skipped" doc:"Rules that could not be run"`
	Withdrawn bool      `json:"withdrawn,omitempty"`
	Overall   *float64  `json:"overall,omitempty" doc:"The mean of the scores; absent from a batch without rows"`
	Scores    []Score   `json:"scores" doc:"Of the dimensions in which anything was checked"`
	Digest    string    `json:"digest,omitempty" doc:"Of the counts by rule"`
}

// Score returns one dimension's score, or nil.
func (s Summary) Score(dimension string) *Score {
	for i := range s.Scores {
		if s.Scores[i].Dimension == dimension {
			return &s.Scores[i]
		}
	}
	return nil
}

func summarize(entry *ledgerpb.Entry, batch *ledgerpb.Batch, at time.Time) Summary {
	q := batch.GetQuality()
	s := Summary{
		Entry: entry.Code, EntryName: cmp.Or(entry.Live, entry.Latest).GetName(), Agency: entry.Agency,
		Batch: batch.Number, Task: batch.Task, Version: batch.Version, Time: at,
		Received: batch.Received, Accepted: batch.Accepted, SetAside: batch.SetAside, Withdrawn: batch.WithdrawnAt != 0,
		Warned: q.GetWarned(), Late: q.GetLate(), Skipped: q.GetSkipped(), Digest: q.GetReport(), Scores: []Score{},
	}
	for _, score := range q.GetScores() {
		s.Scores = append(s.Scores, Score{score.Dimension, score.Checked, score.Failed, rules.Percent(score)})
	}
	if overall, scored := rules.Overall(q); scored {
		s.Overall = &overall
	}
	return s
}

// Report is the quality of a batch, or of rows that were only checked.
type Report struct {
	Summary
	Trial     string                `json:"trial,omitempty" doc:"The id of a check before sending"`
	Source    string                `json:"source,omitempty" doc:"The file or table of such a check"`
	Notes     []fault.Text          `json:"notes,omitempty" doc:"What was skipped or assumed in reading that"`
	Consulted []*ledgerpb.Consulted `json:"consulted,omitempty" doc:"The other entries that the rules read"`
	Counts    []Count               `json:"counts,omitempty" doc:"By item and rule; not shown to consumers"`
	// Own is whether the caller may see the problem rows.
	Own bool `json:"own"`

	warnings []Finding
	rows     func(context.Context) (*lake.Batch, error)
}

// Stored opens the rows behind a report that is the caller's Own.
func (r *Report) Stored(ctx context.Context) (*lake.Batch, error) {
	if !r.Own || r.rows == nil {
		return nil, ErrNotOwn.New()
	}
	return r.rows(ctx)
}

// Ref names a report: an entry's batch, 0 being the latest, or else a trial.
type Ref struct {
	Entry string
	Batch uint64
	Trial string
}

// Report returns scores to whoever may see them, and counts by rule to an entry's insiders.
func (s *Service) Report(ctx context.Context, who access.Principal, ref Ref) (*Report, error) {
	if ref.Trial != "" {
		return s.trial(ctx, who, ref.Trial)
	}
	entry, insider, err := s.readable(who, ref.Entry)
	if err != nil {
		return nil, err
	}
	item, err := s.platform.Index.Get(ledgerpb.BatchKey(entry.Code, ref.Batch))
	if ref.Batch == 0 && err == nil {
		item, err = s.latest(entry.Code)
	}
	if err != nil {
		return nil, err
	} else if !item.Found() {
		return nil, fault.ErrNotFound.New(rules.BatchNoun, fmt.Sprint(max(ref.Batch, 1)))
	}
	// The digests must be the ledger's own.
	number := item.GetBatch().Number
	records, err := s.platform.Batches(ctx, entry.Code, number, number)
	if err != nil {
		return nil, err
	}
	batch := records[0]
	if batch.Quality == nil {
		return nil, ErrNoReport.New(number)
	}
	at, err := s.collectedAt(item)
	if err != nil {
		return nil, err
	}
	report := &Report{Summary: summarize(entry, batch, at), Own: who.Role.InAgency() && insider}
	if !insider || entry.Node != s.platform.NodeID {
		return report, nil
	}
	var result Result
	if found, err := s.platform.Notes.Get(ctx, batch.Quality.Report, &result); err != nil || !found || result.Format > Format {
		return nil, ErrReportLost.New(number).Because(err)
	}
	report.Consulted, report.Counts, report.warnings = batch.Quality.Consulted, result.Counts, result.Warnings
	report.rows = func(ctx context.Context) (*lake.Batch, error) { return s.platform.Lake.Batch(ctx, batch) }
	return report, nil
}

// collectedAt is the time of a batch's first revision. A later one has that of its withdrawal.
func (s *Service) collectedAt(item index.Item) (at time.Time, err error) {
	if item.Revision > 1 {
		item, err = s.platform.Index.Revision(item.Key, 1)
	}
	return item.Time(), err
}

// latest returns an entry's last batch that has a report, or the zero Item.
func (s *Service) latest(code string) (index.Item, error) {
	x := s.platform.Index.Viewer()
	for number := x.Record(ledgerpb.ResourceKey(code)).GetResource().GetLastBatch(); number > 0 && x.Err == nil; number-- {
		if item := x.Item(ledgerpb.BatchKey(code, number)); item.GetBatch().GetQuality() != nil {
			return item, nil
		}
	}
	return index.Item{}, x.Err
}

var readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// readable returns an entry whose scores the caller may see.
func (s *Service) readable(who access.Principal, code string) (entry *ledgerpb.Entry, insider bool, err error) {
	if err := who.Require(readers...); err != nil {
		return nil, false, err
	}
	item, err := s.entries.Find(who, code)
	if err != nil {
		return nil, false, err
	}
	entry = item.GetEntry()
	if insider = s.entries.Insider(who, entry); insider || !who.Role.InAgency() {
		return entry, insider, nil
	}
	var granted bool
	err = s.platform.Index.Since(index.GrantsOf(entry.Code), 0, func(item index.Item) error {
		granted = granted || rules.MayObjectUnder(item.GetGrant(), entry.Code, who.Agency)
		return nil
	})
	if err == nil && !granted {
		err = ErrNotReader.New()
	}
	return entry, false, err
}
