package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/compliance"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// RegisterMonitoring adds alerts, the node's status and its metrics.
func (a *API) RegisterMonitoring(h huma.API) {
	h = area(h, "Monitoring")
	op(h, "GET /alerts", "List alerts", query(a.Alerts.List))
	op(h, "GET /alerts/{id}", "Get an alert", byID(a.Alerts.Get))
	op(h, "POST /alerts/{id}/steps", "Assign, annotate or close an alert", byIDAndBody(a.Alerts.Step))
	op(h, "GET /monitor", "Get the node's status", func(ctx context.Context, p access.Principal, _ *none) (monitor.Status, error) {
		return a.Monitor.Status(ctx, p)
	})
	op(h, "POST /monitor/checks", "Run every watcher now", func(ctx context.Context, p access.Principal, _ *none) (none, error) {
		return none{}, a.Monitor.Look(ctx, p)
	})
	op(h, "GET /monitor/thresholds", "Get the thresholds of alerts", func(ctx context.Context, p access.Principal, _ *none) (monitor.Thresholds, error) {
		return a.Monitor.Thresholds(ctx, p)
	})
	op(h, "PATCH /monitor/thresholds", "Change the thresholds of alerts", body(a.Monitor.ChangeThresholds))
	op(h, "GET /metrics", "Get the metrics for Prometheus", func(ctx context.Context, p access.Principal, _ *none) (server.File, error) {
		write, err := a.Monitor.Metrics(ctx, p)
		return server.File{Type: monitor.MetricsType, Write: write}, err
	})
}

type complianceQuery struct {
	ID string `path:"id"`
	compliance.Filter
}

// RegisterCompliance adds compliance reports and their risk assessments.
func (a *API) RegisterCompliance(h huma.API) {
	h = area(h, "Compliance")
	op(h, "GET /compliance", "List compliance reports", query(a.Compliance.List))
	op(h, "POST /compliance", "Make a compliance report", func(ctx context.Context, p access.Principal, _ *none) (compliance.Shown, error) {
		return a.Compliance.Make(ctx, p)
	}, created)
	op(h, "GET /compliance/{id}", "Get a compliance report", func(ctx context.Context, p access.Principal, in *complianceQuery) (compliance.Shown, error) {
		return a.Compliance.Get(ctx, p, in.ID, in.Filter)
	})
	op(h, "POST /compliance/{id}/assessments", "Assess a compliance report's risk", byIDAndBody(a.Compliance.Assess))
	op(h, "GET /compliance/{id}/export", "Export a compliance report", byID(func(ctx context.Context, p access.Principal, id string) (server.File, error) {
		name, write, err := a.Compliance.Export(ctx, p, id, language(ctx))
		return server.File{Name: name, Write: write}, err
	}))
	op(h, "GET /compliance/{id}/original", "Get a compliance document's original", byID(func(ctx context.Context, p access.Principal, id string) (server.File, error) {
		name, write, err := a.Compliance.Original(ctx, p, id)
		return server.File{Name: name, Write: write}, err
	}))
	op(h, "GET /compliance/{id}/receipt", "Get a compliance document's receipt", byID(func(ctx context.Context, p access.Principal, id string) (server.File, error) {
		receipt, err := a.Compliance.Receipt(ctx, p, id)
		return server.File{Name: receipt.Filename(), Write: receipt.Write}, err
	}))
}
