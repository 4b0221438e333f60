// Package calendar counts deadlines in working days, by the State Council's holidays and make-up
// days. Days begin and end in China Standard Time.
package calendar

import (
	"time"

	"github.com/catalogchain/catalogchain/gateway/platform"
)

// Calendar says which days are worked. In a year that it lacks, those are Monday to Friday.
type Calendar struct {
	worked  map[string]bool // the days that a year sets, by date
	settled map[int]bool    // the years that are there and not provisional
}

// Of makes a calendar of years that have passed their check.
func Of(years ...Year) Calendar {
	c := Calendar{map[string]bool{}, map[int]bool{}}
	for _, year := range years {
		c.settled[year.Year] = !year.Provisional
		for _, holiday := range year.Holidays {
			for day := range holiday.days() {
				c.worked[day] = false
			}
			for _, day := range holiday.Workdays {
				c.worked[day] = true
			}
		}
	}
	return c
}

// Date is the day that an instant falls on, as 2030-12-31.
func Date(at time.Time) string { return at.In(platform.Zone).Format(time.DateOnly) }

// Midnight reads a date, and gives the instant at which that day begins.
func Midnight(date string) (time.Time, error) {
	return time.ParseInLocation(time.DateOnly, date, platform.Zone)
}

// EndOfDay is the last millisecond of an instant's day.
func EndOfDay(at time.Time) time.Time {
	year, month, day := at.In(platform.Zone).Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, platform.Zone).Add(-time.Millisecond).UTC()
}

const day = 24 * time.Hour // the zone has no summer time

// Working reports whether an instant falls on a working day.
func (c Calendar) Working(at time.Time) bool {
	if worked, set := c.worked[Date(at)]; set {
		return worked
	}
	return !weekend(at)
}

func weekend(at time.Time) bool {
	weekday := at.In(platform.Zone).Weekday()
	return weekday == time.Saturday || weekday == time.Sunday
}

// Due is the end of the last of so many working days. The day of since itself does not count.
func (c Calendar) Due(since time.Time, days int) time.Time {
	due := EndOfDay(since)
	for days > 0 {
		if due = due.Add(day); c.Working(due) {
			days--
		}
	}
	return due
}

// Between counts the working days after the day of from, up to and with the day of to.
func (c Calendar) Between(from, to time.Time) (days int) {
	for at, end := EndOfDay(from).Add(day), EndOfDay(to); !at.After(end); at = at.Add(day) {
		if c.Working(at) {
			days++
		}
	}
	return days
}

// Settled reports whether the calendar has a year, and not just provisionally.
func (c Calendar) Settled(year int) bool { return c.settled[year] }

// Deadline is a due date as it looks at one moment.
type Deadline struct {
	Due         time.Time `json:"due"`
	DaysLeft    int       `json:"days_left" doc:"Working days after today; once overdue, minus those since it was due"`
	Overdue     bool      `json:"overdue"`
	Provisional bool      `json:"provisional,omitempty" doc:"It was counted through a year that the calendar lacks or has only provisionally"`
}

// Deadline describes a due date that was counted from since.
func (c Calendar) Deadline(since, due, now time.Time) Deadline {
	d := Deadline{Due: due, DaysLeft: c.Between(now, due) - c.Between(due, now), Overdue: now.After(due)}
	for year := since.Add(day).In(platform.Zone).Year(); year <= due.In(platform.Zone).Year(); year++ {
		d.Provisional = d.Provisional || !c.settled[year]
	}
	return d
}
