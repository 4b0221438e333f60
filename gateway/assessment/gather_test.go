package assessment

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
)

func day(date string) index.Day {
	midnight, _ := calendar.Midnight(date)
	return index.DayOf(midnight)
}

// turnOf names the calendar turn of a cycle that a day is in.
func turnOf(cycle string, d index.Day) [2]int {
	date := d.Date()
	if cycle == "weekly" {
		year, week := date.ISOWeek()
		return [2]int{year, week}
	} else if months := cycleMonths[cycle]; months > 0 {
		return [2]int{date.Year(), int(date.Month()-1) / months}
	}
	return [2]int{0, int(d)}
}

func TestUpdatesAgreeWithADayByDayCount(t *testing.T) {
	cycles := []string{"realtime", "daily", "weekly", "monthly", "quarterly", "half-yearly", "yearly", "other"}
	start, counted := day("2023-01-01"), int64(0)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		c, updated := new(index.Course), map[index.Day]bool{}
		for at, attached := start+index.Day(r.IntN(400)), index.Day(0); at < start+1200; at += index.Day(1 + r.IntN(500)) {
			if r.IntN(5) == 0 {
				attached = 0
			} else if attached == 0 {
				attached = at
			}
			c.Standings = append(c.Standings, index.Standing{From: at, Published: true, Attached: attached, Agency: "ab"[r.IntN(2):][:1], Cycle: cycles[r.IntN(len(cycles))]})
		}
		for range r.IntN(4) * r.IntN(100) {
			at := start + index.Day(r.IntN(1200))
			updated[at] = true
			c.Update(at)
		}
		p := period{first: start + index.Day(r.IntN(900))}
		p.last = p.first + index.Day(r.IntN(500))
		today := p.last + index.Day(r.IntN(2))
		p.now = today.Date()

		var want share
		for end := p.first; end <= p.last && end < today; end++ {
			s := c.On(end)
			if s.Agency != "a" || s.Attached == 0 || s.Cycle == "other" || turnOf(s.Cycle, end) == turnOf(s.Cycle, end+1) {
				continue
			}
			first, met := end, updated[end]
			for ; turnOf(s.Cycle, first-1) == turnOf(s.Cycle, end); first-- {
				met = met || updated[first-1]
			}
			if s.Attached < first {
				want.count(met)
			}
		}
		b := byAgency{"a": {}}
		if b.updates(c, cycleEnds(p)); b["a"].updates != want {
			t.Fatalf("seed %d: got %+v, want %+v", seed, b["a"].updates, want)
		}
		counted += want.met
	}
	if counted < 100 {
		t.Errorf("only %d turns were met in all", counted)
	}
}

func TestAReplyCountsWhenItIsGivenOrFallsDue(t *testing.T) {
	at := func(date string) int64 { return day(date).Date().UnixMilli() }
	p := period{day("2026-03-01"), day("2026-03-31"), time.UnixMilli(at("2026-03-31"))}
	for name, test := range map[string]struct {
		ask  index.Ask
		want share
	}{
		"over a weekend":       {index.Ask{Since: at("2026-03-06"), Days: 1, Ended: at("2026-03-09"), Answered: true}, share{1, 1}},
		"a day late":           {index.Ask{Since: at("2026-03-06"), Days: 1, Ended: at("2026-03-10"), Answered: true}, share{0, 1}},
		"never answered":       {index.Ask{Since: at("2026-02-20"), Days: 10}, share{0, 1}},
		"not yet due":          {index.Ask{Since: at("2026-03-30"), Days: 1}, share{}},
		"withdrawn in time":    {index.Ask{Since: at("2026-03-06"), Days: 10, Ended: at("2026-03-09")}, share{}},
		"withdrawn when late":  {index.Ask{Since: at("2026-03-06"), Days: 1, Ended: at("2026-03-20")}, share{0, 1}},
		"answered before":      {index.Ask{Since: at("2026-02-24"), Days: 10, Ended: at("2026-02-26"), Answered: true}, share{}},
		"late since last time": {index.Ask{Since: at("2026-02-02"), Days: 1, Ended: at("2026-03-02"), Answered: true}, share{}},
	} {
		b := byAgency{"": {}}
		if b.reply(test.ask, p, calendar.Of().Due); b[""].replies != test.want {
			t.Errorf("%s: got %+v, want %+v", name, b[""].replies, test.want)
		}
	}
}
