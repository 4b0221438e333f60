package gateway

import (
	"context"

	"github.com/catalogchain/catalogchain/gateway/compliance"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// watch makes the services that look on while the others work.
func (s *Services) watch(p *platform.Platform) {
	s.Health = health.New(p, s.Broker, s.Activity)
	s.Monitor = monitor.New(p, s.Alerts, s.Accounts, s.Health, s.Cascade)
	s.Serving.Observe, s.Sharing.Observe, s.Activity.Observe = s.Monitor.Called, s.Monitor.Called, s.Monitor.Requested
	s.Compliance = compliance.New(p, s.Inbox, compliance.Sources{
		Alerts: s.Alerts, Apps: s.Apps, Audit: s.Audit, Broker: s.Broker, Monitor: s.Monitor, Sharing: s.Sharing,
	})
	s.Audit.Alerts = s.Alerts
	s.Audit.Holds = func(ctx context.Context, anchor *ledgerpb.Anchor) (bool, error) {
		if anchor.Kind == compliance.AnchorKind {
			return s.Compliance.Holds(ctx, anchor)
		}
		return s.Collection.IdleHolds(ctx, anchor)
	}
}
