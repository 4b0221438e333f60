package monitor

import (
	"cmp"
	"context"
	"io"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/store"
)

const namespace = "catalogchain"

// MetricsType is the media type of what Metrics writes.
const MetricsType = "text/plain; version=0.0.4; charset=utf-8"

// metrics are those that count up while the gateway runs. Every label's values are fixed in the
// code: none names a grant, an agency, an account or an address.
type metrics struct {
	registry *prometheus.Registry
	calls    [outcomes]prometheus.Observer
	requests *prometheus.HistogramVec
}

func newMetrics() *metrics {
	durations := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: name, Help: help, Buckets: []float64{.0001, .0005, .001, .005, .025, .1, .25, 1, 2.5, 5, 15, 30},
		}, labels)
	}
	calls := durations("call_duration_seconds", "Applications' calls under grants.", "outcome")
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: durations("request_duration_seconds", "Requests to the API and the console, until their answer begins.", "via", "kind", "status"),
	}
	for o, name := range outcomeNames {
		m.calls[o] = calls.WithLabelValues(name)
	}
	m.registry.MustRegister(calls, m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// gauges are read afresh for each scrape.
type gauges struct{ *prometheus.Registry }

func (g gauges) add(name, help string, labels ...string) *prometheus.GaugeVec {
	gauge := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, labels)
	g.MustRegister(gauge)
	return gauge
}

// Metrics returns what writes the figures in Prometheus' text format. Those from the database are
// left out while it is down, so that the others can say so.
func (s *Service) Metrics(ctx context.Context, who access.Principal) (func(io.Writer) error, error) {
	if err := who.Require(Overseers...); err != nil {
		return nil, err
	}
	access.Unlogged(ctx)
	g := gauges{prometheus.NewRegistry()}
	s.gaugeGateway(g)
	if err := cmp.Or(s.gaugeAlerts(ctx, g), s.gaugeWork(ctx, g)); err != nil {
		s.platform.Log.WarnContext(ctx, "some metrics are left out", "error", err)
	}
	families, err := prometheus.Gatherers{s.metrics.registry, g}.Gather()
	return func(w io.Writer) error {
		for _, family := range families {
			if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
				return err
			}
		}
		return nil
	}, err
}

func (s *Service) gaugeGateway(g gauges) {
	up := g.add("part_up", "Whether a part of the node works, as this gateway sees it.", "part")
	for _, part := range s.health.Parts() {
		if gauge := up.WithLabelValues(part.Name); part.Up {
			gauge.Set(1)
		}
	}
	g.add("ledger_height", "The blocks that this gateway has applied.").WithLabelValues().Set(float64(s.platform.Index.Head().Height))
	if disk, err := s.health.Disk(); err == nil {
		g.add("disk_free_bytes", "Free space where the data folder lies.").WithLabelValues().Set(float64(disk.Free))
		g.add("disk_size_bytes", "The size of that disk.").WithLabelValues().Set(float64(disk.Size))
	}
	ends := g.add("certificate_expiry_timestamp_seconds", "When a certificate expires.", "use")
	for _, c := range s.Certificates() {
		ends.WithLabelValues(c.Use).Set(float64(c.ExpiresAt.Unix()))
	}
}

func (s *Service) gaugeAlerts(ctx context.Context, g gauges) error {
	counts, err := s.alerts.KindCounts(ctx)
	if err != nil {
		return err
	}
	sums := map[string]alerts.Count{}
	for _, c := range counts {
		sums[c.Kind] = c
	}
	firing := g.add("alerts_firing", "The node's alerts whose trouble lasts.", "kind", "severity")
	open := g.add("alerts_open", "The node's alerts that are not closed.", "kind", "severity")
	unassigned := g.add("alerts_unassigned", "The node's open alerts that nobody has taken.", "kind", "severity")
	for _, kind := range alerts.Kinds.Values() {
		for gauge, count := range map[*prometheus.GaugeVec]int{firing: sums[kind].Firing, open: sums[kind].Open, unassigned: sums[kind].Unassigned} {
			gauge.WithLabelValues(kind, alerts.SeverityOf(kind)).Set(float64(count))
		}
	}
	return nil
}

// backlogs are the node's work in hand.
var backlogs = []struct{ name, help, query string }{
	{"jobs_waiting", "Background jobs that wait for a worker or for another try.", "SELECT count(*) FROM river_job WHERE state IN ('available', 'retryable')"},
	{"runs_unfinished", "Runs of collection that are queued or under way.", "SELECT count(*) FROM runs WHERE finished_at IS NULL"},
	{"pushes_queued_bytes", "Pushed data that is not in the lake yet.", "SELECT CAST(coalesce(sum(queued), 0) AS BIGINT) FROM topics"},
	{"deliveries_preparing", "Deliveries that are queued or under way.", "SELECT count(*) FROM delivery_requests WHERE state = 'preparing'"},
	{"log_parts_unanchored", "Parts of the logs that the ledger does not have yet.", "SELECT count(*) FROM log_parts WHERE record IS NOT NULL"},
}

func (s *Service) gaugeWork(ctx context.Context, g gauges) error {
	for _, b := range backlogs {
		value, err := store.Value[int64](s.platform.DB.QueryRowContext(ctx, b.query))
		if err != nil {
			return err
		}
		g.add(b.name, b.help).WithLabelValues().Set(float64(value))
	}
	return nil
}
