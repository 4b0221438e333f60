// Package assessment measures how agencies and districts catalog, supply and use data (考核评估), and
// takes consumers' reports of what shared data achieved.
//
// The figures come from what the index has folded out of the ledger's records, so a past period
// is assessed as it stood then, and no entry's text is read.
package assessment

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/recent"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Readers may see assessments: an agency's people that of their own agency, and the others all.
var Readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// MaxYears is the longest period.
const MaxYears = 5

// Faults in a period.
var (
	ErrDate   = fault.Define(fault.Invalid, "assessment.date", "write a date such as 2030-12-31", "请按 2030-12-31 的格式填写日期")
	ErrPeriod = fault.Define(fault.Invalid, "assessment.period",
		"a period starts by today, ends no earlier than it starts, and lasts at most %d years", "考核期应不晚于今天开始，结束不早于开始，且不超过 %d 年")
)

// Service holds the use cases of assessments.
type Service struct {
	*platform.Platform
	agencies *agencies.Service
	calendar *calendar.Service
	counted  *recent.Cache[recent.Question, byAgency]
}

// New returns the service.
func New(p *platform.Platform, a *agencies.Service, c *calendar.Service) *Service {
	return &Service{p, a, c, recent.New[recent.Question, byAgency](4 << 20)}
}

// Query chooses a period, and whom to assess.
type Query struct {
	From   string `query:"from" doc:"The first day, as 2030-01-01; by default the first of the last day's year"`
	To     string `query:"to" doc:"The last day; today by default"`
	Node   string `query:"node" doc:"Only the agencies of this district or city node"`
	Agency string `query:"agency" doc:"Only this agency, by id or name"`
	Sort   string `query:"sort" enum:"score,coverage,attached,updates,reconciliation,quality,replies" doc:"Highest first; score by default"`
	page.Request
}

// Assessment is the figures of one period.
type Assessment struct {
	From      string       `json:"from"`
	To        string       `json:"to"`
	Total     Row          `json:"total" doc:"Of all the agencies that were asked for"`
	Districts []Row        `json:"districts" doc:"One for each node that has any of them"`
	Agencies  page.Of[Row] `json:"agencies"`
	Months    []Month      `json:"months" doc:"The total's collection and use, month by month"`

	all []Row // the agencies of every page
}

// period is the days from first to last, which is today at the latest.
type period struct {
	first, last index.Day
	now         time.Time
}

func (q Query) period(now time.Time) (period, error) {
	p := period{last: index.DayOf(now), now: now}
	if q.To != "" {
		to, err := calendar.Midnight(q.To)
		if err != nil {
			return p, ErrDate.New().At("to")
		}
		p.last = min(p.last, index.DayOf(to))
	}
	from, err := calendar.Midnight(cmp.Or(q.From, p.last.Date().Format("2006")+"-01-01"))
	if err != nil || from.Unix() < 0 {
		return p, ErrDate.New().At("from")
	}
	if p.first = index.DayOf(from); p.first > p.last || index.DayOf(from.AddDate(MaxYears, 0, 0)) <= p.last {
		return p, ErrPeriod.New(MaxYears).At("from")
	}
	return p, nil
}

// Assess works out a period's figures.
func (s *Service) Assess(ctx context.Context, who access.Principal, q Query) (Assessment, error) {
	if err := who.Require(Readers...); err != nil {
		return Assessment{}, err
	}
	p, err := q.period(time.Now())
	if err != nil {
		return Assessment{}, err
	}
	if problem := Indicators.Check(q.Sort); problem != nil {
		return Assessment{}, problem.At("sort")
	}
	b, err := s.newBook(who, q)
	if err != nil {
		return Assessment{}, err
	}
	if err := s.gather(ctx, b, p); err != nil {
		return Assessment{}, err
	}
	return s.present(b, p, q)
}

// newBook opens a page for each agency that is asked for. One that was merged is counted with its successor.
func (s *Service) newBook(who access.Principal, q Query) (*book, error) {
	only := who.Agency
	if q.Agency != "" {
		agency, err := s.agencies.Find(q.Agency)
		if err != nil {
			return nil, fault.From(err).At("agency")
		} else if only = agency.ID; who.Role.InAgency() && only != who.Agency {
			return nil, rules.ErrOtherAgency.New().At("agency")
		}
	}
	all, err := s.agencies.All()
	b, successors := &book{pages: map[string]*counts{}, months: map[index.Day]*index.Tally{}}, map[string]string{}
	for _, agency := range all {
		if successors[agency.ID] = agency.MergedInto; agency.MergedInto == "" && agency.ID == cmp.Or(only, agency.ID) && agency.Node == cmp.Or(q.Node, agency.Node) {
			b.agencies, b.pages[agency.ID] = append(b.agencies, agency), new(counts)
		}
	}
	for _, agency := range all {
		last := agency.ID
		for successors[last] != "" {
			last = successors[last]
		}
		b.pages[agency.ID] = b.pages[last]
	}
	return b, err
}

func (s *Service) present(b *book, p period, q Query) (Assessment, error) {
	a := Assessment{From: p.first.Date().Format(time.DateOnly), To: p.last.Date().Format(time.DateOnly), Districts: []Row{}}
	x := s.Index.Reader()
	nodeName := func(id string) string { return x.Record(ledgerpb.NodeKey(id)).GetNode().GetName() }
	var total counts
	districts := map[string]*counts{}
	for _, agency := range b.agencies {
		c := b.pages[agency.ID]
		if agency.State != agencies.Active && *c == (counts{}) {
			continue
		}
		districts[agency.Node] = cmp.Or(districts[agency.Node], new(counts))
		districts[agency.Node].add(c)
		total.add(c)
		a.all = append(a.all, c.row(agency.ID, agency.Name, nodeName(agency.Node)))
	}
	for id, c := range districts {
		a.Districts = append(a.Districts, c.row(id, nodeName(id), ""))
	}
	for _, rows := range [][]Row{a.all, a.Districts} {
		rank(rows, cmp.Or(q.Sort, Score))
	}
	a.Total, a.Agencies = total.row("", "", ""), page.Slice(a.all, q.Request)
	for month := monthOf(p.first); month <= p.last; month = monthOf(month + 31) {
		row := (&counts{tally: *cmp.Or(b.months[month], new(index.Tally))}).row("", "", "")
		a.Months = append(a.Months, Month{month.Date().Format(rules.MonthLayout), row.Batches, row.Reconciliation, row.Quality, row.Provided, row.Used})
	}
	return a, x.Err
}

// rank sorts rows, those without a figure last. Equal figures share a rank.
func rank(rows []Row, indicator string) {
	type figure struct {
		value float64
		row   *Row
	}
	unsorted, figures := slices.Clone(rows), make([]figure, len(rows))
	for i := range unsorted {
		figures[i] = figure{*cmp.Or(unsorted[i].Percent(indicator), new(-1.0)), &unsorted[i]}
	}
	slices.SortFunc(figures, func(a, b figure) int { return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.row.ID, b.row.ID)) })
	for i, f := range figures {
		if rows[i] = *f.row; i > 0 && f.value == figures[i-1].value {
			rows[i].Rank = rows[i-1].Rank
		} else if f.value >= 0 {
			rows[i].Rank = i + 1
		}
	}
}
