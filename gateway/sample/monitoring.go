package sample

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/compliance"
	"github.com/catalogchain/catalogchain/gateway/serving"
)

// Watch has the application use its credential for a grant that is not its own, a reviewer take up
// the alert, and the node report on its grants. Like Call, it leaves new records each time.
func Watch(ctx context.Context, g *gateway.Gateway, accounts []Account, c apps.Credential) error {
	reviewer, err := g.Accounts.Authenticate(ctx, accounts[slices.IndexFunc(accounts, func(a Account) bool { return a.Role == access.Reviewer })].Token)
	if err != nil {
		return err
	}
	stray := serving.Request{Grant: c.Grant + "0", Operation: serving.Rows, Secret: c.Secret, Address: netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	if _, err := g.Serving.Call(ctx, stray, nil); !apps.ErrOtherGrant.Is(err) {
		return errors.Join(errors.New("a call under another grant was not refused as such"), err)
	}
	if err := g.Monitor.Look(ctx, reviewer); err != nil {
		return err
	}
	raised, err := g.Alerts.List(ctx, reviewer, alerts.Filter{Kind: alerts.Unauthorised, State: alerts.Unassigned})
	if err != nil {
		return err
	}
	for _, alert := range raised.Items {
		if _, err := g.Alerts.Step(ctx, reviewer, alert.ID, alerts.StepRequest{Action: alerts.Assign, Remark: "已请使用方核对应用配置的授权编号。"}); err != nil {
			return err
		}
	}
	report, err := g.Compliance.Make(ctx, reviewer)
	if err != nil {
		return err
	}
	_, err = g.Compliance.Assess(ctx, reviewer, report.ID, compliance.Judgement{
		Risk: report.Summary.Risk, Conclusion: "部分授权未设置 IP 白名单和配额，另有一起非授权调用正在核查。", Measures: "各提供方在十个工作日内补充白名单和配额，由数据局复查。",
	})
	return err
}
