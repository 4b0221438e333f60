package web

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
)

// How the node is doing.
func init() {
	get("/monitor", showMonitor)
	post("/monitor/checks", func(r *request) error {
		if err := r.gw.Monitor.Look(r.ctx, r.who); err != nil {
			return err
		}
		return r.done("/monitor", "monitor.checked")
	}, showMonitor)
	post("/monitor/thresholds", changeThresholds, showMonitor)
	navigate(navItem{Section: sectionOversight, Order: 20, Label: "monitor.title", Icon: "server", Path: "/monitor", Roles: monitor.Overseers})
	vocabularies["Parts"], vocabularies["CertificateUses"] = health.Parts, monitor.CertificateUses
}

func showMonitor(r *request) error {
	status, err := r.gw.Monitor.Status(r.ctx, r.who)
	if err != nil {
		return err
	}
	thresholds, thresholdsErr := r.gw.Monitor.Thresholds(r.ctx, r.who)
	firing, firingErr := r.gw.Alerts.List(r.ctx, r.who, alerts.Filter{Firing: true, Request: page.Request{Limit: 10}})
	if err := cmp.Or(thresholdsErr, firingErr, r.fill(thresholds)); err != nil {
		return err
	}
	calls, total := r.callsChart(status.Calls)
	return r.render("alerts/monitor", dict("S", status, "Chart", calls, "Calls", total, "Firing", firing, "Values", thresholds, "Thresholds", monitor.AllThresholds))
}

// callsChart has a point for each five minutes, and leaves a gap where there was no trouble.
func (r *request) callsChart(minutes []monitor.Minute) (c chart, total int64) {
	c.Title = r.t("monitor.calls")
	groups := [][]string{{"answered"}, {"invalid", "limited"}, {"timed_out"}, {"failed", "unavailable"}, {"refused"}}
	for _, outcomes := range groups {
		c.Series = append(c.Series, series{Name: r.label("monitor.outcome", outcomes[0])})
	}
	for span := range slices.Chunk(minutes, 5) {
		c.Labels = append(c.Labels, span[0].Time.In(platform.Zone).Format("15:04"))
		for i, outcomes := range groups {
			var calls int64
			for _, m := range span {
				for _, outcome := range outcomes {
					calls += m.Outcomes[outcome]
				}
			}
			value := float64(calls)
			if total += calls; calls == 0 && i > 0 {
				value = math.NaN()
			}
			c.Series[i].Values = append(c.Series[i].Values, value)
		}
	}
	return c, total
}

func changeThresholds(r *request) error {
	in := monitor.Thresholds{}
	for _, t := range monitor.AllThresholds {
		value, err := strconv.ParseInt(r.value(t.Name), 10, 64)
		if in[t.Name] = value; err != nil {
			in[t.Name] = -1 // refused with the range that it must be in
		}
	}
	if _, err := r.gw.Monitor.ChangeThresholds(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done("/monitor", "monitor.saved")
}
