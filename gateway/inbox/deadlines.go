package inbox

import (
	"context"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/calendar"
)

// Deadlines works out those of one answer. It reads the calendar once, however many rows have one.
type Deadlines struct {
	load func() (calendar.Calendar, error)
}

// Deadlines starts an answer's.
func (s *Service) Deadlines(ctx context.Context) Deadlines {
	return Deadlines{sync.OnceValues(func() (calendar.Calendar, error) { return s.calendar.Load(ctx) })}
}

// After counts a number of working days from an instant, and says how that stands now.
func (d Deadlines) After(since time.Time, workingDays int) (calendar.Deadline, error) {
	days, err := d.load()
	return days.Deadline(since, days.Due(since, workingDays), time.Now()), err
}

// Of is After for a task, or nil for none. Only the inbox knows how a manual one stands.
func (d Deadlines) Of(t Task) (*calendar.Deadline, error) {
	if t.Kind == "" || t.Manual {
		return nil, nil //nolint:nilnil // no deadline is no failure
	}
	days, err := d.load()
	return new(deadline(days, t.Since, t.due(days), t.Days, time.Now())), err
}
