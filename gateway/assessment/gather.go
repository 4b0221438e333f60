package assessment

import (
	"cmp"
	"context"
	"sort"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/recent"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// book gathers a period's counts.
type book struct {
	agencies []agencies.Agency
	pages    map[string]*counts // by agency; nil for one that is not asked for
	months   map[index.Day]*index.Tally
}

// byAgency has the counts of each agency that the ledger names, before any merger.
type byAgency map[string]*counts

const countsBytes = 300 // of one agency

func (b byAgency) of(agency string) *counts {
	c := b[agency]
	if c == nil {
		c = new(counts)
		b[agency] = c
	}
	return c
}

// recall spares a pass over the index while its inputs stay the same.
func (s *Service) recall(p period, count func(byAgency) error, inputs ...any) (byAgency, error) {
	asked := recent.Ask(p.first, p.last, index.DayOf(p.now), inputs)
	counted, known := s.counted.Get(asked)
	if known {
		return counted, nil
	}
	counted = byAgency{}
	err := count(counted)
	if err == nil {
		s.counted.Put(asked, counted, len(counted)*countsBytes)
	}
	return counted, err
}

func (s *Service) gather(ctx context.Context, b *book, p period) error {
	days, err := s.calendar.Load(ctx)
	if err != nil {
		return err
	}
	idle, err := s.idleDays(ctx, p)
	if err != nil {
		return err
	}
	entries, entriesErr := s.recall(p, func(all byAgency) error { return all.entries(s.Index, p, idle) }, "courses", s.Index.CourseEdits(), idle)
	replies, repliesErr := s.recall(p, func(all byAgency) error { return all.replies(s.Index, p, days) }, "asks", s.Index.AskEdits(), days)
	for _, counted := range []byAgency{entries, replies} {
		for agency, c := range counted {
			if page := b.pages[agency]; page != nil {
				page.add(c)
			}
		}
	}
	return cmp.Or(entriesErr, repliesErr, b.tallies(s.Index, p))
}

// entries takes, by entry, the days on which a provider reported that it had no rows.
func (b byAgency) entries(x *index.Index, p period, idle map[string][]index.Day) error {
	type upper struct {
		code string
		index.Standing
	}
	var uppers []upper // the duties and systems
	covered, ends := map[string]bool{}, cycleEnds(p)
	cover := func(links string) {
		for code := range strings.FieldsSeq(links) {
			covered[code] = true
		}
	}
	err := x.Courses(func(c *index.Course) {
		at := c.On(p.last)
		if c.Level() != rules.LevelData {
			if at.Published {
				uppers = append(uppers, upper{c.Code, at})
			}
			return
		}
		if at.Published {
			cover(at.Links)
			b.of(at.Agency).attached.count(at.Attached != 0)
		}
		for _, day := range idle[c.Code] {
			c.Update(day)
		}
		b.updates(c, ends)
	})
	for _, system := range uppers { // only systems have links, and those lead to duties
		if covered[system.code] {
			cover(system.Links)
		}
	}
	for _, u := range uppers {
		b.of(u.Agency).coverage.count(covered[u.code])
	}
	return err
}

var cycleMonths = map[string]int{"monthly": 1, "quarterly": 3, "half-yearly": 6, "yearly": 12}

// cycleEnds gives, for each update cycle, the last days of its calendar turns that have ended
// within a period, after the last day of the turn before them.
func cycleEnds(p period) map[string][]index.Day {
	ends := map[string][]index.Day{}
	for day := p.first - 366; day <= min(p.last, index.DayOf(p.now)-1); day++ {
		next := (day + 1).Date()
		turn := func(cycle string, ended bool) {
			if ended && day < p.first {
				ends[cycle] = []index.Day{day}
			} else if ended {
				ends[cycle] = append(ends[cycle], day)
			}
		}
		turn("realtime", true)
		turn("daily", true)
		turn("weekly", next.Weekday() == time.Monday)
		for cycle, months := range cycleMonths {
			turn(cycle, next.Day() == 1 && int(next.Month()-1)%months == 0)
		}
	}
	return ends
}

// updates counts a turn for whoever had the entry at its end, if the entry had data before it began.
func (b byAgency) updates(c *index.Course, cycles map[string][]index.Day) {
	for i, s := range c.Standings {
		if s.Attached == 0 {
			continue
		}
		page, ends := b.of(s.Agency), cycles[s.Cycle]
		if len(ends) < 2 {
			continue
		}
		// Turn n runs from the day after ends[n-1] to ends[n].
		from, to := max(sort.Search(len(ends), func(n int) bool { return ends[n] >= s.From }),
			sort.Search(len(ends), func(n int) bool { return ends[n] >= s.Attached })+1), len(ends)
		if i+1 < len(c.Standings) {
			to = sort.Search(len(ends), func(n int) bool { return ends[n] >= c.Standings[i+1].From })
		}
		if from < to && ends[1]-ends[0] == 1 { // turns of one day are counted all at once
			page.updates = share{page.updates.met + int64(c.Updates(ends[from], ends[to-1])), page.updates.of + int64(to-from)}
			continue
		}
		for n := from; n < to; n++ {
			page.updates.count(c.Updates(ends[n-1]+1, ends[n]) > 0)
		}
	}
}

func monthOf(day index.Day) index.Day { return day - index.Day(day.Date().Day()-1) }

func (b *book) tallies(x *index.Index, p period) error {
	return x.Tallies(monthOf(p.first), p.last, func(day index.Day, agency string, t index.Tally) {
		page, month := b.pages[agency], monthOf(day)
		if page == nil {
			return
		}
		if day < p.first { // only the reports on the first month count
			clear(t[:index.Reports])
		}
		page.tally.Add(t)
		b.months[month] = cmp.Or(b.months[month], new(index.Tally))
		b.months[month].Add(t)
	})
}

// longestWait is more days than any number of working days allowed can take.
const longestWait = 90

func (b byAgency) replies(x *index.Index, p period, days calendar.Calendar) error {
	dues := map[[2]int]time.Time{} // many asks share one, and counting working days is slow
	due := func(since time.Time, allowed int) time.Time {
		term := [2]int{int(index.DayOf(since)), allowed}
		if dues[term].IsZero() {
			dues[term] = days.Due(since, allowed)
		}
		return dues[term]
	}
	return x.Asks(func(ask index.Ask) { b.reply(ask, p, due) })
}

// reply counts an ask in the period in which it was answered or fell due, whichever came first. One
// that was withdrawn in time does not count.
func (b byAgency) reply(ask index.Ask, p period, due func(time.Time, int) time.Time) {
	since := time.UnixMilli(ask.Since)
	if day := index.DayOf(since); day > p.last || day < p.first-longestWait {
		return
	}
	decided := due(since, ask.Days)
	inTime := ask.Ended != 0 && ask.Ended <= decided.UnixMilli()
	if inTime {
		decided = time.UnixMilli(ask.Ended)
	}
	if day := index.DayOf(decided); p.first <= day && day <= p.last && (inTime && ask.Answered || !inTime && decided.Before(p.now)) {
		b.of(ask.Agency).replies.count(inTime)
	}
}

// idleDays gives this node's reports of no rows, which the ledger holds only under a root.
func (s *Service) idleDays(ctx context.Context, p period) (map[string][]index.Day, error) {
	idle := map[string][]index.Day{}
	_, err := store.All(ctx, s.DB, func(row store.Row) (struct{}, error) {
		var entry string
		var day index.Day
		err := row.Scan(&entry, &day)
		idle[entry] = append(idle[entry], day)
		return struct{}{}, err
	}, "SELECT entry, day FROM idle_days WHERE day BETWEEN $1 AND $2 ORDER BY day", p.first-366, p.last)
	return idle, err
}
