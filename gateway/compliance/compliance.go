// Package compliance makes the periodic report on how a node's grants are guarded, and keeps the
// risk assessment that goes with it (DB31/T 1240, 9.1 a and b, and 9.4).
//
// A report and each assessment of it are documents that never change. The SHA-256 of each is the
// root of an anchor on the ledger.
package compliance

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/recent"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Makers may make a report and assess it, and Overseers see all of it. An agency's people see the
// lines of its own grants.
var (
	Makers    = []access.Role{access.Reviewer, access.SecAdmin}
	Overseers = append(slices.Clip(Makers), access.Auditor)
	Readers   = append(slices.Clip(Overseers), access.Cataloger, access.Approver)
)

var say = fault.Textf

// Sources are what a report draws on.
type Sources struct {
	Alerts  *alerts.Service
	Apps    *apps.Service
	Audit   *audit.Service
	Broker  *broker.Broker
	Monitor *monitor.Service
	Sharing *sharing.Service
}

// Service holds the use cases of compliance reports.
type Service struct {
	platform *platform.Platform
	inbox    *inbox.Service
	sources  Sources
	reports  *recent.Cache[string, *decoded] // by id
	digests  *recent.Cache[string, string]   // of the documents that have been read, by their notes
}

// New returns the service. Call it before the jobs start.
func New(p *platform.Platform, i *inbox.Service, sources Sources) *Service {
	s := &Service{p, i, sources, recent.New[string, *decoded](reportsBudget), recent.New[string, string](1 << 20)}
	jobs.Handle(p.Jobs, s.tendJob)
	p.Jobs.Every(time.Hour, tendArgs{})
	return s
}

// Listed is a report in the list of them.
type Listed struct {
	ID        string    `json:"id"`
	MadeAt    time.Time `json:"made_at"`
	Scheduled bool      `json:"scheduled"`
	Summary   *Summary  `json:"summary,omitempty" doc:"Not for an agency's people"`
	Assessed  bool      `json:"assessed"`
}

// List pages the reports, the latest first.
func (s *Service) List(ctx context.Context, who access.Principal, r page.Request) (page.Of[Listed], error) {
	if err := who.Require(Readers...); err != nil {
		return page.Of[Listed]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, func(row store.Row) (l Listed, err error) {
		var at int64
		var summary []byte
		if err = row.Scan(&l.ID, &at, &l.Scheduled, &summary, &l.Assessed); err == nil && who.Is(Overseers...) {
			err = json.Unmarshal(summary, &l.Summary)
		}
		l.MadeAt = time.UnixMilli(at).UTC()
		return l, err
	}, `SELECT id, made_at, month IS NOT NULL, summary, EXISTS (SELECT 1 FROM compliance_documents a WHERE a.report = r.id AND a.id <> r.id)
		FROM compliance_documents r WHERE report = id ORDER BY made_at DESC, id`)
}

// Filter narrows a report's grants.
type Filter struct {
	Result string `query:"result" doc:"Only grants whose worst result is this: fail, warn or pass"`
	Risk   string `query:"risk" doc:"high, medium or low"`
	page.Request
}

// Shown is as much of a report as its reader may see, checked against the ledger.
type Shown struct {
	Head
	Anchor      Anchor               `json:"anchor"`
	Grants      page.Of[GrantReport] `json:"grants" doc:"The greatest risks first"`
	Assessments []ShownAssessment    `json:"assessments" doc:"The latest, which stands, first"`

	all []*GrantReport
}

// All gives the grants of every page.
func (s Shown) All() []GrantReport { return copies(s.all) }

// Get returns a report.
func (s *Service) Get(ctx context.Context, who access.Principal, id string, f Filter) (shown Shown, err error) {
	if err := who.Require(Readers...); err != nil {
		return Shown{}, err
	} else if problem := Results.Check(f.Result); problem != nil {
		return Shown{}, problem.At("result")
	} else if problem := Risks.Check(f.Risk); problem != nil {
		return Shown{}, problem.At("risk")
	}
	report, anchor, err := s.report(ctx, id)
	if err != nil {
		return Shown{}, err
	}
	shown = Shown{Head: report.Head, Anchor: anchor, Assessments: []ShownAssessment{}, all: report.grants}
	if who.Role.InAgency() {
		own := report.of(who.Agency)
		shown.Platform, shown.Alerts, shown.Summary, shown.all = nil, nil, own.summary, own.grants
	} else if shown.Assessments, err = s.assessments(ctx, id); err != nil {
		return Shown{}, err
	}
	shown.all = f.narrow(shown.all)
	paged := page.Slice(shown.all, f.Request)
	shown.Grants = page.Of[GrantReport]{Total: paged.Total, Items: copies(paged.Items)}
	return shown, nil
}
