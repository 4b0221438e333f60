// Package monitor watches a node, raises the alerts that no piece of work would raise by itself, and
// gives its figures to people and to Prometheus (DB31/T 1240, 9.4 c).
package monitor

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/cascade"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// How often each thing is looked at.
const (
	beat   = 15 * time.Second
	minute = int(time.Minute / beat)
	hour   = int(time.Hour / beat)
)

// Overseers may see the node's figures, and Operators may also have everything looked at now.
var (
	Operators = []access.Role{access.Reviewer, access.SysAdmin, access.SecAdmin}
	Overseers = append(slices.Clip(Operators), access.Auditor)
)

var say = fault.Textf

// Front is how users reach the gateway.
type Front struct {
	URL string
	// TLS is nil where the gateway itself speaks plain HTTP.
	TLS *tls.Config
}

// Service holds the watchers and the use cases of monitoring.
type Service struct {
	// Front is set before Run.
	Front Front

	platform *platform.Platform
	alerts   *alerts.Service
	accounts *accounts.Service
	health   *health.Checker
	cascade  *cascade.Service

	metrics *metrics
	tallies sync.Map     // what calls are about, to its *tally
	slow    atomic.Int64 // the time-out, as a time.Duration
	// authorityEnds is as the channel last had it.
	authorityEnds atomic.Pointer[time.Time]
}

// New returns the service. Its owner calls Run.
func New(p *platform.Platform, al *alerts.Service, ac *accounts.Service, h *health.Checker, c *cascade.Service) *Service {
	s := &Service{platform: p, alerts: al, accounts: ac, health: h, cascade: c, metrics: newMetrics()}
	s.slow.Store(int64(defaults.timeout()))
	return s
}

// watcher looks at one thing every so many beats.
type watcher struct {
	name  string
	every int
	look  func(context.Context, time.Time, Thresholds) error
}

// watchers gives those that each gateway runs for itself, and those that one runs for the node.
func (s *Service) watchers() (own, shared []watcher) {
	here := s.platform.Cluster.ID()
	own = []watcher{{"tallies " + here, 1, s.flush}, {"parts " + here, minute, s.watchParts}, {"certificates " + here, hour, s.watchCertificates}}
	return own, []watcher{
		{"calls", 1, s.watchCalls}, {"nodes", minute, s.watchNodes}, {"channels", minute, s.watchChannels},
		{"data", hour, s.watchData}, {"grants", hour, s.watchGrants}, {"credentials", hour, s.watchCredentials},
		{"alerts", minute, func(ctx context.Context, _ time.Time, _ Thresholds) error { return s.alerts.Tend(ctx) }},
	}
}

// Run watches until ctx ends. Each watcher has a goroutine, so that a slow one holds up no other.
func (s *Service) Run(ctx context.Context) {
	own, shared := s.watchers()
	var leading sync.WaitGroup
	leading.Go(func() { s.platform.Cluster.Lead(ctx, "monitor", func(ctx context.Context) { s.repeat(ctx, shared) }) })
	s.repeat(ctx, own)
	leading.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = s.flush(last, s.alerts.Now(), nil) // the log of calls has them all
}

func (s *Service) repeat(ctx context.Context, watchers []watcher) {
	var running sync.WaitGroup
	for _, w := range watchers {
		running.Go(func() {
			for wait := min(w.every, minute); ; wait = w.every {
				select {
				case <-ctx.Done():
					return
				case <-time.After(time.Duration(wait) * beat):
				}
				if err := s.look(ctx, w); err != nil && ctx.Err() == nil {
					s.platform.Log.WarnContext(ctx, "monitoring", "of", w.name, "error", err)
				}
			}
		})
	}
	running.Wait()
}

// look takes turns, or an earlier look could clear what a later one has raised.
func (s *Service) look(ctx context.Context, w watcher) error {
	return s.platform.Cluster.Do(ctx, "watch "+w.name, func(ctx context.Context) error {
		t, err := s.thresholds(ctx)
		if err != nil {
			return err
		}
		return w.look(ctx, s.alerts.Now(), t)
	})
}

// Look runs every watcher now, as after mending something.
func (s *Service) Look(ctx context.Context, who access.Principal) (err error) {
	if err := who.Require(Operators...); err != nil {
		return err
	}
	for _, w := range slices.Concat(s.watchers()) {
		err = errors.Join(err, s.look(ctx, w))
	}
	return err
}

// ours keeps those of the agencies that are this node's.
func (s *Service) ours(x *index.Reader, agencies ...string) []string {
	return slices.DeleteFunc(agencies, func(id string) bool {
		return x.Record(ledgerpb.AgencyKey(id)).GetAgency().GetNode() != s.platform.NodeID
	})
}

func entryName(x *index.Reader, code string) string {
	return x.Record(ledgerpb.EntryKey(code)).GetEntry().GetLive().GetName()
}

// aboutGrant starts a cause that some of a grant's parties see.
func (s *Service) aboutGrant(x *index.Reader, grant *ledgerpb.Grant, parties ...string) alerts.Cause {
	return alerts.Cause{About: ledgerpb.GrantKey(grant.Id), Agencies: s.ours(x, parties...), Entry: grant.Entry, Link: "/grants/" + grant.Id}
}
