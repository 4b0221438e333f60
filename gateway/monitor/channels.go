package monitor

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/peers"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// watchNodes passes over a node that this one has never been allowed to call, and so has no channel to.
func (s *Service) watchNodes(ctx context.Context, _ time.Time, _ Thresholds) error {
	nodes, err := s.cascade.Nodes(ctx, access.Principal{Role: access.SysAdmin}, page.Request{Limit: page.MaxLimit})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	var causes []alerts.Cause
	for _, n := range nodes.Items {
		if n.Problem != nil && !source.ErrNotAllowed.Is(n.Problem) {
			causes = append(causes, alerts.Cause{About: ledgerpb.NodeKey(n.ID), Link: "/nodes", Text: say("%s: %s", "%s：%s", n.Name, n.Problem.Text)})
		}
	}
	return s.alerts.Set(ctx, alerts.NodeDown, causes)
}

// channel is a standing exchange whose last try failed.
type channel struct {
	kind, id, grant string
	problem         *fault.Error
}

// brokenChannels leaves out collection, whose runs raise their own alerts. A subscription counts
// only if a delivery was tried, and not if its grant holds it back.
const brokenChannels = `
	SELECT 'delivery', s.id, s.grant_id, s.problem FROM subscriptions s JOIN delivery_requests r ON r.id = s.request
		WHERE s.state = $1 AND s.problem <> 'null' AND r.state IN ($2, $3)
	UNION ALL SELECT 'flow', grant_id, grant_id, problem FROM flows WHERE running AND problem <> 'null'
	UNION ALL SELECT 'partner', agency, '', problem FROM partners WHERE due_at > 0 AND problem <> 'null'`

func (s *Service) watchChannels(ctx context.Context, now time.Time, _ Thresholds) error {
	broken, err := store.All(ctx, s.platform.DB, func(row store.Row) (c channel, err error) {
		var problem []byte
		if err := row.Scan(&c.kind, &c.id, &c.grant, &problem); err != nil {
			return c, err
		}
		err = json.Unmarshal(problem, &c.problem)
		return c, err
	}, brokenChannels, sharing.Running, sharing.Failed, sharing.Preparing)
	f, x := found{}, s.platform.Index.Reader()
	for _, c := range broken {
		grant := x.Record(ledgerpb.GrantKey(c.grant)).GetGrant()
		switch agency := x.Record(ledgerpb.AgencyKey(c.id)).GetAgency(); {
		case peers.ErrDown.Is(c.problem), ledger.ErrBehind.Is(c.problem): // these have alerts of their own
		case sharing.ErrNoData.Is(c.problem), sharing.ErrChanged.Is(c.problem):
		case c.kind == "partner" && !agency.GetDisabled():
			f.add(alerts.Channel, alerts.Cause{About: "partner/" + c.id, Link: "/partners/" + c.id},
				say("The exchange with %s fails: %s", "与%s的对接失败：%s", agency.GetName(), c.problem.Text))
		case grant != nil && rules.GrantState(grant, now.UnixMilli()) == rules.GrantActive:
			cause, what := s.aboutGrant(x, grant, grant.Consumer), say("continuing delivery", "持续交付")
			if cause.Subject = c.id; c.kind == "flow" {
				what = say("transfer from another node", "跨节点同步")
			}
			f.add(alerts.Channel, cause, say("The %s of “%s” to %s fails, and is tried again: %s", "“%[2]s”向%[3]s的%[1]s失败，稍后将重试：%[4]s",
				what, entryName(x, grant.Entry), x.AgencyName(grant.Consumer), c.problem.Text))
		}
	}
	if err := cmp.Or(err, x.Err); err != nil {
		return err
	}
	return s.alerts.Set(ctx, alerts.Channel, f[alerts.Channel])
}
