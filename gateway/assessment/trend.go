package assessment

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
)

// TrendDays is how far back a trend goes, today included.
const TrendDays = 14

// Trend is the last days, oldest first.
type Trend struct {
	Days []Traffic `json:"days"`
}

// Traffic is the data that moved on one day.
type Traffic struct {
	Day       string `json:"day"`
	Collected int64  `json:"collected" doc:"Rows accepted into the lake"`
	Provided  int64  `json:"provided" doc:"Deliveries and answered calls, as the provider"`
	Received  int64  `json:"received" doc:"The same as the consumer"`
}

// Trend gives that of the caller's agency, of a reviewer's node, or for an auditor of the
// whole chain. It reads one tally for each agency and day, and no entry.
func (s *Service) Trend(_ context.Context, who access.Principal) (Trend, error) {
	if err := who.Require(Readers...); err != nil {
		return Trend{}, err
	}
	var q Query
	if who.Is(access.Reviewer) {
		q.Node = s.NodeID
	}
	b, err := s.newBook(who, q)
	if err != nil {
		return Trend{}, err
	}
	last, days := index.DayOf(time.Now()), make([]Traffic, TrendDays)
	first := last - TrendDays + 1
	for i := range days {
		days[i].Day = (first + index.Day(i)).Date().Format(time.DateOnly)
	}
	return Trend{days}, s.Index.Tallies(first, last, func(day index.Day, agency string, t index.Tally) {
		if d := &days[day-first]; b.pages[agency] != nil {
			d.Collected += t[index.RowsAccepted]
			d.Provided += t[index.DeliveriesOut] + t[index.CallsOut]
			d.Received += t[index.DeliveriesIn] + t[index.CallsIn]
		}
	})
}
