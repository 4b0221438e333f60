package assessment

import (
	"math"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
)

// Score is the indicator that sums up the others.
const Score = "score"

// Indicators are the figures that run from 0 to 100.
var Indicators = rules.Vocabulary{
	rules.NewTerm(Score, "Score", "综合得分"),
	rules.NewTerm("coverage", "Catalog coverage", "目录覆盖率"),
	rules.NewTerm("attached", "Resources attached", "资源挂接率"),
	rules.NewTerm("updates", "On-time updates", "按时更新率"),
	rules.NewTerm("reconciliation", "Reconciliation", "对账一致率"),
	rules.NewTerm("quality", "Quality", "数据质量"),
	rules.NewTerm("replies", "On-time replies", "按时答复率"),
}

// Ratio is how much of something was as it should be.
type Ratio struct {
	Met     int64    `json:"met"`
	Of      int64    `json:"of"`
	Percent *float64 `json:"percent" doc:"Null where there was nothing to assess"`
}

// percent is cut to two decimals, never rounded up, so that only a faultless result shows 100.
func percent(met, of int64) *float64 {
	if of == 0 {
		return nil
	}
	return new(float64(met*10_000/of) / 100)
}

// Quality sums up the checks of a period's batches.
type Quality struct {
	Percent  *float64 `json:"percent" doc:"The mean of the batches' scores"`
	Received int64    `json:"received" doc:"Rows"`
	SetAside int64    `json:"set_aside"`
}

// Use is data that passed under grants.
type Use struct {
	Deliveries int64 `json:"deliveries" doc:"With the refreshes of thematic entries"`
	Calls      int64 `json:"calls"`
	Rows       int64 `json:"rows"`
}

// Row is the figures of an agency, a district or all of them.
type Row struct {
	ID       string   `json:"id,omitempty"`
	Name     string   `json:"name,omitempty"`
	District string   `json:"district,omitempty" doc:"The name of an agency's node"`
	Rank     int      `json:"rank,omitempty"`
	Score    *float64 `json:"score" doc:"The mean of the six percentages, leaving out those that are null"`

	Coverage       Ratio   `json:"coverage" doc:"Published duties and systems that have a published data entry beneath them"`
	Attached       Ratio   `json:"attached" doc:"Published data entries that have data"`
	Updates        Ratio   `json:"updates" doc:"Update cycles that brought a sound batch or a report of no rows"`
	Reconciliation Ratio   `json:"reconciliation" doc:"Reconciled batches that matched"`
	Quality        Quality `json:"quality"`
	Replies        Ratio   `json:"replies" doc:"Applications, demands and objections that were answered in time"`

	Batches  int64   `json:"batches"`
	Provided Use     `json:"provided"`
	Used     Use     `json:"used"`
	Reports  int64   `json:"reports" doc:"Of benefit, for the months that the period touches"`
	Benefit  Figures `json:"benefit"`
}

// Percent gives one of Indicators.
func (r Row) Percent(indicator string) *float64 {
	return []*float64{
		r.Score, r.Coverage.Percent, r.Attached.Percent, r.Updates.Percent, r.Reconciliation.Percent, r.Quality.Percent, r.Replies.Percent,
	}[Indicators.Rank(indicator)]
}

// Month is the part of a period that lies in one month.
type Month struct {
	Month          string  `json:"month"`
	Batches        int64   `json:"batches"`
	Reconciliation Ratio   `json:"reconciliation"`
	Quality        Quality `json:"quality"`
	Provided       Use     `json:"provided"`
	Used           Use     `json:"used"`
}

type share struct{ met, of int64 }

func (s *share) count(met bool) {
	if s.of++; met {
		s.met++
	}
}

func (s share) ratio() Ratio { return Ratio{s.met, s.of, percent(s.met, s.of)} }

// counts can be added up, as percentages cannot.
type counts struct {
	coverage, attached, updates, replies share
	tally                                index.Tally
}

func (c *counts) shares() [4]*share {
	return [4]*share{&c.coverage, &c.attached, &c.updates, &c.replies}
}

func (c *counts) add(other *counts) {
	for i, s := range other.shares() {
		c.shares()[i].met += s.met
		c.shares()[i].of += s.of
	}
	c.tally.Add(other.tally)
}

func (c *counts) row(id, name, district string) Row {
	t := &c.tally
	r := Row{
		ID: id, Name: name, District: district,
		Coverage: c.coverage.ratio(), Attached: c.attached.ratio(), Updates: c.updates.ratio(), Replies: c.replies.ratio(),
		Reconciliation: share{t[index.Matches], t[index.Reconciliations]}.ratio(),
		Quality:        Quality{percent(t[index.ScoreSum], 10_000*t[index.ScoredBatches]), t[index.RowsReceived], t[index.RowsReceived] - t[index.RowsAccepted]},
		Batches:        t[index.Batches], Reports: t[index.Reports],
		Provided: Use{t[index.DeliveriesOut], t[index.CallsOut], t[index.RowsOut]},
		Used:     Use{t[index.DeliveriesIn], t[index.CallsIn], t[index.RowsIn]},
		Benefit:  Figures{uint64(t[index.Cases]), uint64(t[index.Documents]), uint64(t[index.Visits]), uint64(t[index.Hours]), uint64(t[index.Yuan])},
	}
	var hundredths share
	for _, indicator := range Indicators[1:] {
		if value := r.Percent(indicator.Value); value != nil {
			hundredths = share{hundredths.met + int64(math.Round(100**value)), hundredths.of + 10_000}
		}
	}
	r.Score = hundredths.ratio().Percent
	return r
}
