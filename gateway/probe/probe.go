// Package probe drafts catalog entries from an agency's database or a sample file, and afterwards
// watches for tables that drift away from their entries.
//
// Values are sampled only to recognise personal information. They are counted and dropped: none is
// stored, logged or shown.
package probe

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Service holds the probe's use cases.
type Service struct {
	platform *platform.Platform
	sources  *source.Service
	catalog  *catalog.Service
	inbox    *inbox.Service
}

// New joins the probe to verification and to the schedule. Call it before the jobs start.
func New(p *platform.Platform, sources *source.Service, c *catalog.Service, i *inbox.Service) *Service {
	s := &Service{platform: p, sources: sources, catalog: c, inbox: i}
	c.CheckResource(s.checkResource)
	c.RecognizePersonal(personalIn)
	p.Index.Before(s.followMergers)
	jobs.Handle(p.Jobs, s.work)
	p.Jobs.Every(roundInterval, round{})
	return s
}

func (s *Service) followMergers(changes []index.Change) error {
	for _, change := range changes {
		if agency := change.GetAgency(); agency.GetMergedInto() != "" {
			if err := s.sources.Reassign(context.Background(), agency.Id, agency.MergedInto); err != nil {
				return err
			}
		}
	}
	return nil
}

// lock lets one request at a time work for an agency, so that two cannot both draft the same table.
func (s *Service) lock(ctx context.Context, agency string) (held context.Context, release func(), err error) {
	return s.platform.Cluster.Lock(ctx, "probing "+agency)
}

// Setup is a source with the way it is watched.
type Setup struct {
	Agency string `json:"agency,omitempty" doc:"An id or name; a cataloger's own by default. It cannot be changed"`
	source.Settings
	source.Credentials
	Schedule string `json:"schedule,omitempty" doc:"How often to look for drift: hourly, daily (the default), weekly or off"`
}

// Probe is a source and what the last reading of it found.
type Probe struct {
	source.Source
	Schedule string    `json:"schedule"`
	ReadAt   time.Time `json:"read_at,omitzero"`
	Tables   int       `json:"tables"`
	Linked   int       `json:"linked" doc:"Tables that an entry describes"`
	Drifted  int       `json:"drifted" doc:"Tables that differ from their entries, or have gone"`
	// Failure is why the last reading failed, if it did.
	Failure *fault.Error `json:"-"`
}

// Add stores a source and reads its tables.
func (s *Service) Add(ctx context.Context, p access.Principal, in Setup) (Probe, error) {
	return s.setUp(ctx, p, in, func() (source.Source, error) {
		return s.sources.Create(ctx, p, in.Agency, in.Settings, in.Credentials)
	})
}

// Update replaces a source's settings, and its credentials if any are given.
func (s *Service) Update(ctx context.Context, p access.Principal, id string, in Setup) (Probe, error) {
	return s.setUp(ctx, p, in, func() (source.Source, error) {
		return s.sources.Update(ctx, p, id, in.Settings, in.Credentials)
	})
}

func (s *Service) setUp(ctx context.Context, p access.Principal, in Setup, save func() (source.Source, error)) (Probe, error) {
	if problem := Schedules.Check(in.Schedule); problem != nil {
		return Probe{}, problem.At("schedule")
	}
	saved, err := save()
	if err != nil {
		return Probe{}, err
	}
	_, err = s.platform.DB.ExecContext(ctx, `INSERT INTO probes (source, schedule) VALUES ($1, $2)
		ON CONFLICT (source) DO UPDATE SET schedule = $2`, saved.ID, cmp.Or(in.Schedule, Daily))
	if err != nil {
		return Probe{}, err
	}
	if err := s.check(ctx, saved); err != nil && !errors.Is(err, errUnread) {
		return Probe{}, err
	}
	return s.view(ctx, p, saved)
}

// Get returns a source.
func (s *Service) Get(ctx context.Context, p access.Principal, id string) (Probe, error) {
	found, err := s.sources.Get(ctx, p, id)
	if err != nil {
		return Probe{}, err
	}
	return s.view(ctx, p, found)
}

// List returns the sources that the caller may see.
func (s *Service) List(ctx context.Context, p access.Principal, r page.Request) (page.Of[Probe], error) {
	sources, err := s.sources.List(ctx, p, r)
	if err != nil {
		return page.Of[Probe]{}, err
	}
	return page.Map(sources, func(found source.Source) (Probe, error) { return s.view(ctx, p, found) })
}

func (s *Service) view(ctx context.Context, p access.Principal, found source.Source) (Probe, error) {
	last, err := s.lastReading(ctx, found.ID)
	if err != nil {
		return Probe{}, err
	}
	view := Probe{Source: found, Schedule: last.schedule, Failure: last.failure}
	if last.readAt > 0 {
		view.ReadAt = time.UnixMilli(last.readAt)
	}
	tables, err := s.tables(ctx, p, found.ID)
	for _, table := range tables {
		if table.State != Gone {
			view.Tables++
		}
		if table.State != Unlinked {
			view.Linked++
		}
		if len(table.Differences) > 0 {
			view.Drifted++
		}
	}
	return view, err
}

// reading is a source's row of probes.
type reading struct {
	schedule        string
	triedAt, readAt int64
	failure         *fault.Error
}

func (s *Service) lastReading(ctx context.Context, id string) (reading, error) {
	last, failure := reading{schedule: Daily}, []byte("null")
	err := s.platform.DB.QueryRowContext(ctx, `SELECT schedule, tried_at, read_at, failure FROM probes WHERE source = $1`, id).
		Scan(&last.schedule, &last.triedAt, &last.readAt, &failure)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return last, err
	}
	err = json.Unmarshal(failure, &last.failure)
	return last, err
}
