package interfaces

import (
	"cmp"
	"context"
	"hash/maphash"
	"net/url"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/payload"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	maxPages = 1_000_000
	// overlap is asked for again by the next run, for rows that were committed after their time.
	overlap = 5 * time.Minute
)

// beginning is the time since which a first run asks for rows.
var beginning = time.Date(1900, time.January, 1, 0, 0, 0, 0, platform.Zone)

// Faults in paging through an interface.
var (
	ErrNeedsCaller = fault.Define(fault.Conflict, "interface.needs_parameter",
		"the interface needs the parameter %q, so it cannot be paged through; give that a fixed value", "服务接口需要参数 %q，无法分页归集；请为该参数设定固定值")
	ErrRepeats = fault.Define(fault.Invalid, "interface.repeats",
		"page %d repeats an earlier one; check the name of the page parameter", "第 %d 页与之前的页重复；请检查分页参数的名称")
	ErrShifted = fault.Define(fault.Invalid, "interface.shifted",
		"the interface's total went from %d to %d between pages, so rows may have been skipped", "分页期间服务接口的总行数由 %d 变为 %d，可能漏行")
	ErrEmpty = fault.Define(fault.Invalid, "interface.empty",
		"the interface gave no rows, which would empty the entry's data; if that is meant, have it give a total of 0",
		"服务接口未返回任何行，全量替换将清空该目录的数据；如确需清空，请让接口返回总行数 0")
)

// TaskRequest starts a task on an entry's registered interface.
type TaskRequest struct {
	Entry string `json:"entry" doc:"The code of a published data entry that has a registered interface"`
	collection.Timing
}

// Start begins a task that pages through an entry's interface. It merges if the interface can give
// the rows changed since a time, and otherwise replaces.
func (s *Service) Start(ctx context.Context, who access.Principal, in TaskRequest) (collection.Task, error) {
	entry, _, err := s.entry(who, in.Entry, access.Cataloger)
	if err != nil {
		return collection.Task{}, err
	}
	i, err := s.Of(ctx, entry.Code)
	if err != nil {
		return collection.Task{}, fault.From(err).At("entry")
	} else if name := i.needed(); name != "" {
		return collection.Task{}, ErrNeedsCaller.New(name).At("entry")
	}
	if in.Schedule == collection.Realtime { // it would fetch the same rows again without a break
		return collection.Task{}, fault.ErrChoice.New(in.Schedule, "minute, hour, day, month, year, cron").At("schedule")
	}
	task := collection.PulledTask{Timing: in.Timing, Settings: struct{}{}}
	task.Entry, task.Source, task.Mode = entry.Code, rules.SourceInterface, rules.ModeReplace
	if i.SinceParameter != "" {
		task.Mode = rules.ModeMerge
	}
	return s.tasks.StartPulled(ctx, who, task)
}

// cursor is how far a task has come.
type cursor struct {
	Until time.Time `json:"until,omitzero"`
}

// puller is the Service as collection sees it.
type puller struct{ *Service }

func (puller) Watch(context.Context, *collection.Binding) error  { return nil }
func (puller) Retire(context.Context, *collection.Binding) error { return nil }

func (s puller) Pull(ctx context.Context, p *collection.Pull) error {
	var c cursor
	i, err := s.Of(ctx, p.Task.Entry)
	if err := cmp.Or(err, p.Cursor(&c)); err != nil {
		return err
	}
	address, _ := url.Parse(i.URL) // Register has checked it
	p.Place = collection.Place{Database: address.Host, Table: address.Path, Kind: address.Scheme}
	switch {
	case p.Period != "":
		return collection.ErrNoPeriod.New(p.Period)
	case p.Trigger == collection.Check && !slices.ContainsFunc(p.Items, (*ledgerpb.Item).GetKey):
		return collection.ErrCheckKey.New()
	case p.Trigger == collection.Check:
		return p.Compare(ctx, func(write func(lake.Row) error) error {
			_, err := s.page(ctx, i, p.Items, beginning, time.Now(), func(r *payload.Record) error { return write(r.Row) })
			return err
		}, false)
	case p.Deep || p.Task.Mode == rules.ModeReplace || i.SinceParameter == "":
		c = cursor{}
	}
	return s.collect(ctx, p, i, c)
}

// collect takes the rows changed since the cursor, or all of them, as one period.
func (s puller) collect(ctx context.Context, p *collection.Pull, i Interface, c cursor) error {
	since := beginning
	part, next := collection.Part{Period: "all", Replace: p.Deep || p.Task.Mode == rules.ModeReplace}, cursor{time.Now().Truncate(time.Second)}
	if !c.Until.IsZero() {
		since = c.Until.Add(-overlap)
		part.Period = "since " + platform.Clock(since)
	}
	load, err := p.Begin(ctx, part)
	if err != nil {
		return err
	}
	defer load.Close()
	total, err := s.page(ctx, i, p.Items, since, next.Until, func(r *payload.Record) error {
		if r.Problems != nil {
			return load.Write(ctx, r.Row, r.Problems[0])
		}
		return load.Write(ctx, r.Row, nil)
	})
	read := uint64(load.Line() - 1)
	switch {
	case err != nil:
		return err
	case read == 0 && total == nil && part.Replace:
		return ErrEmpty.New()
	case total != nil && *total != read: // the next run fetches the period again, and mends it
		next = c
	}
	load.Declare(total)
	_, err = load.Commit(ctx, next)
	return err
}

// page passes on the rows of every page, and returns the interface's own count of them.
func (s *Service) page(ctx context.Context, i Interface, items []*ledgerpb.Item, since, until time.Time, use func(*payload.Record) error) (total *uint64, err error) {
	body, err := i.request(nil)
	if err != nil {
		return nil, err
	}
	if i.SinceParameter != "" {
		body[i.SinceParameter] = platform.Clock(since)
	}
	if i.UntilParameter != "" {
		body[i.UntilParameter] = platform.Clock(until)
	}
	keyed := slices.ContainsFunc(items, (*ledgerpb.Item).GetKey)
	seed, seen := maphash.MakeSeed(), map[uint64]int{}
	var read uint64
	for number := 1; number <= maxPages; number++ {
		var records []payload.Record
		var encoded []byte
		got, err := s.fetch(ctx, i, items, body, func(r *payload.Record) error {
			if r.Op == lake.Delete && !keyed {
				return rules.ErrNoKey.New().At(r.Place(-1))
			}
			records, encoded = append(records, *r), r.AppendEncoding(encoded)
			records[len(records)-1].Values = slices.Clone(r.Values)
			return nil
		})
		digest := maphash.Bytes(seed, append(encoded, got.cursor...))
		switch earlier := seen[digest]; {
		case err != nil:
			return nil, err
		case total != nil && *got.total != *total:
			return nil, ErrShifted.New(*total, *got.total)
		case earlier > 1 && earlier == number-1 && i.Paging != ByCursor:
			return total, nil // some servers answer a page past the end with the last one
		case earlier > 0:
			return nil, ErrRepeats.New(number).At("page_parameter")
		}
		for n := range records {
			if err := use(&records[n]); err != nil {
				return nil, err
			}
		}
		seen[digest], total, read = number, got.total, read+got.rows
		next := i.next(body, got)
		if next == nil || total != nil && read >= *total {
			return total, nil
		}
		body[i.PageParameter] = next
	}
	return nil, fault.ErrTooMany.New(maxPages).At("page_size")
}

// Trial is what one call of an interface gave.
type Trial struct {
	Rows  uint64  `json:"rows"`
	Total *uint64 `json:"total,omitempty"`
	More  bool    `json:"more" doc:"There may be a further page"`
	// Problems are those of the first rows that would be set aside.
	Problems []*fault.Error `json:"-"`
}

// Try calls an entry's interface once, and checks its rows. Nothing is collected.
func (s *Service) Try(ctx context.Context, who access.Principal, code string, params map[string]string) (Trial, error) {
	entry, items, err := s.entry(who, code, access.Cataloger)
	if err != nil {
		return Trial{}, err
	}
	i, err := s.Of(ctx, entry.Code)
	if err != nil {
		return Trial{}, err
	}
	body, err := i.request(params)
	if err != nil {
		return Trial{}, err
	}
	checks, err := s.tasks.Checks(ctx, entry.Code)
	if err != nil {
		return Trial{}, err
	}
	inspection := payload.Inspect(checks)
	got, err := s.fetch(ctx, i, items, body, func(r *payload.Record) error {
		inspection.Check(r)
		return nil
	})
	return Trial{got.rows, got.total, i.next(body, got) != nil && (got.total == nil || got.rows < *got.total), inspection.Problems}, err
}
