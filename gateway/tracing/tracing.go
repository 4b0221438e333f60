// Package tracing finds the grants under which a file's data left, by the watermarks in it.
package tracing

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on tracing.
const (
	MaxFileBytes = 4 << 30
	atOnce       = 4
)

// MaxOdds is the greatest chance that one trace names, by a hidden mark, a grant whose values the file does not have.
const MaxOdds = 1e-9

// Why a file is not taken.
var (
	ErrTooLarge = fault.Define(fault.TooLarge, "trace.too_large",
		"a file to trace has at most %d GiB; any part of it will do", "溯源文件最大为 %d GiB，可只上传其中一部分")
	ErrBusy = fault.Define(fault.Overloaded, "trace.busy",
		"%d files are being traced already; try again shortly", "已有 %d 个文件正在溯源，请稍后重试")
)

// The kinds of mark.
const (
	Declared = "column"
	Hidden   = "hidden"
)

// Service holds the use case.
type Service struct {
	sharing *sharing.Service
	files   *lake.Lake
	turns   chan struct{}
}

// New registers the service's job. Call it before the queue starts.
func New(p *platform.Platform, sh *sharing.Service) *Service {
	s := &Service{sh, p.Staging("traces"), make(chan struct{}, atOnce)}
	jobs.Handle(p.Jobs, s.sweep)
	p.Jobs.Every(time.Hour, sweepArgs{})
	return s
}

type sweepArgs struct{}

func (sweepArgs) Kind() string { return "trace.sweep" }

// sweep deletes the files that a crash left behind.
func (s *Service) sweep(ctx context.Context, _ *river.Job[sweepArgs]) error {
	return s.files.SweepStaged(ctx, time.Now().Add(-time.Hour), func(string) bool { return false })
}

// Match is one grant's mark in a file.
type Match struct {
	Grant string `json:"grant"`
	sharing.Parties
	Mark string `json:"mark" enum:"column,hidden"`

	Count         int       `json:"count,omitempty" doc:"How often the file has the column's value"`
	Deliveries    int       `json:"deliveries,omitempty" doc:"How many deliveries on the ledger had that value"`
	FirstDelivery string    `json:"first_delivery,omitempty"`
	FirstAt       time.Time `json:"first_at,omitzero"`

	Column string  `json:"column,omitempty" doc:"Where the file has the hidden mark"`
	Values int     `json:"values,omitempty" doc:"The different values there that were compared"`
	Agree  int     `json:"agree,omitempty" doc:"Those of them that have the mark"`
	Odds   float64 `json:"odds,omitempty" doc:"The greatest chance that this trace would find so much by accident"`
}

// Trace is what a file's marks say.
type Trace struct {
	Digest  string  `json:"digest" doc:"The file's"`
	Rows    int     `json:"rows" doc:"The lines that were read, a header included"`
	Matches []Match `json:"matches"`
	Others  int     `json:"others" doc:"True marks of grants that the caller may not see"`
	False   int     `json:"false" doc:"Different values that look like a mark, and that no delivery had"`
	Tried   int     `json:"tried" doc:"The grants whose hidden mark was looked for"`
	Cut     bool    `json:"cut,omitempty" doc:"The file has more than 1,000 different marks, and only those first were checked"`
	// Unread is why the file could not be read to its end as a table. Only its bytes were searched from there on.
	Unread *fault.Error `json:"-"`
}

// Trace looks for marks in a file, which is not kept. It names only grants that the caller may see.
// A file that cannot be read is refused unless it shows a mark all the same.
func (s *Service) Trace(ctx context.Context, p access.Principal, file io.Reader, options tabular.Options) (Trace, error) {
	if err := p.Require(access.Cataloger, access.Approver, access.Reviewer, access.Auditor); err != nil {
		return Trace{}, err
	}
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	default:
		return Trace{}, ErrBusy.New(atOnce)
	}
	t := Trace{Matches: []Match{}}
	e, err := s.read(ctx, file, options, &t)
	if err != nil {
		return Trace{}, err
	}
	if err := cmp.Or(s.declared(ctx, p, e, &t), s.hidden(ctx, p, e, &t)); err != nil {
		return Trace{}, err
	} else if t.Unread != nil && len(t.Matches)+t.Others == 0 {
		return Trace{}, t.Unread
	}
	return t, nil
}

// read stores the file meanwhile, encrypted, since a workbook is read from its end.
func (s *Service) read(ctx context.Context, file io.Reader, options tabular.Options, t *Trace) (*evidence, error) {
	name := rand.Text()
	defer func() { _ = s.files.Unstage(context.WithoutCancel(ctx), name) }() // the sweep takes what this leaves
	stored, err := s.files.Stage(ctx, name, io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, err
	} else if stored.Size > MaxFileBytes {
		return nil, ErrTooLarge.New(MaxFileBytes >> 30)
	}
	staged, err := s.files.OpenStaged(ctx, name, stored.Digest)
	if err != nil {
		return nil, err
	}
	defer func() { _ = staged.Close() }() // only read
	e, unread, err := gather(ctx, io.NewSectionReader(staged, 0, stored.Size), options)
	if err == nil {
		t.Digest, t.Rows, t.Cut, t.Unread = stored.Digest, e.rows, e.cut, unread
	}
	return e, err
}

func (s *Service) declared(ctx context.Context, p access.Principal, e *evidence, t *Trace) error {
	for _, mark := range slices.Sorted(maps.Keys(e.marks)) {
		marked, err := s.sharing.Marked(ctx, p, mark)
		switch {
		case err != nil:
			return err
		case marked.Deliveries == 0:
			t.False++
		case !marked.Seen:
			t.Others++
		default:
			t.Matches = append(t.Matches, Match{
				Grant: mark.Grant(), Parties: marked.Parties, Mark: Declared, Count: e.marks[mark],
				Deliveries: marked.Deliveries, FirstDelivery: marked.First, FirstAt: marked.FirstAt,
			})
		}
	}
	slices.SortStableFunc(t.Matches, func(a, b Match) int { return cmp.Compare(b.Count, a.Count) })
	return nil
}

// hidden tries each mark on each column, and allows for how many tries that makes.
func (s *Service) hidden(ctx context.Context, p access.Principal, e *evidence, t *Trace) error {
	grants, err := s.sharing.HiddenMarks(p)
	if err != nil {
		return err
	}
	best, tries := make([]Match, len(grants)), 0
	for i, g := range grants {
		best[i] = Match{Grant: g.Grant, Parties: g.Parties, Mark: Hidden, Odds: 1}
	}
	for _, column := range e.columns {
		texts := column.texts()
		for i, g := range grants {
			if err := ctx.Err(); err != nil {
				return err
			}
			for _, mark := range g.Marks {
				reading, m := mark.Read(texts), &best[i]
				if tries++; reading.Odds() < m.Odds {
					m.Column, m.Values, m.Agree, m.Odds = column.name, reading.Values, reading.Agree, reading.Odds()
				}
			}
		}
	}
	for _, m := range best {
		const least = 1e-300 // in place of one too small for a float
		if m.Odds = max(m.Odds*float64(tries), least); m.Values > 0 && m.Odds <= MaxOdds {
			t.Matches = append(t.Matches, m)
		}
	}
	t.Tried = len(grants)
	return nil
}
