package sample

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/norms"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var permitSystem = apps.Profile{Name: "道路运输许可系统", Purpose: "受理和审批道路运输经营许可。"}

// grantInterface lets the transport agency's application look enterprises up.
func (l *loader) grantInterface(ctx context.Context) error {
	ctx, consumer := ledger.Part(ctx, "interface"), l.staff["transport"]
	_, err := l.Apps.Get(ctx, consumer.cataloger, permitSystem.Name)
	if fault.ErrNotFound.Is(err) {
		_, err = l.Apps.Create(ctx, consumer.cataloger, permitSystem)
	}
	if err != nil {
		return err
	}
	service := norms.Norm{Kind: norms.KindService, Name: "企业登记查询", Entry: l.codes["企业法人登记信息"], Description: "按统一社会信用代码查询企业的登记信息。"}
	if _, err := l.Norms.Publish(ledger.Part(ctx, "service"), l.reviewer, service); err != nil {
		return err
	}
	applied, err := l.Sharing.Apply(ctx, consumer.cataloger, sharing.Application{
		Entry: l.codes["企业法人登记信息"], Mode: rules.DeliverInterface,
		Purpose: sharing.Purpose{Basis: "《中华人民共和国道路运输条例》", Scenario: "受理经营许可申请时，按统一社会信用代码核对申请人的登记信息。"},
		Terms:   sharing.Terms{App: permitSystem.Name, Rate: new(uint64(50)), DailyCalls: new(uint64(10_000))},
	})
	if err != nil {
		return err
	}
	if _, err := l.Sharing.Step(ledger.Part(ctx, rules.Sign), consumer.approver, applied.ID, sharing.Step{Action: rules.Sign}); err != nil {
		return err
	}
	_, err = l.Sharing.Step(ledger.Part(ctx, rules.Approve), l.staff["market"].approver, applied.ID, sharing.Step{Action: rules.Approve})
	return err
}

// Call has the city's application make a few calls, one of them refused, and returns its new
// credential. It is apart from Load because a repeat is logged again.
func Call(ctx context.Context, g *gateway.Gateway, accounts []Account) (c apps.Credential, err error) {
	for _, account := range accounts {
		who := access.Principal{Name: account.DisplayName, Role: account.Role, Agency: account.AgencyID}
		app, err := g.Apps.Get(ctx, who, permitSystem.Name)
		if err != nil || !who.Is(access.Cataloger) {
			continue
		}
		grants, err := g.Apps.Grants(app)
		if err != nil || len(grants) == 0 {
			return c, err
		}
		if c, err = g.Apps.Issue(ctx, who, app.ID, apps.CredentialRequest{Grant: grants[0].Id}); err != nil {
			return c, err
		}
	}
	for _, r := range []serving.Request{
		{Operation: serving.Rows, Secret: c.Secret},
		{Operation: serving.Row, Parameters: serving.Parameters{"key": {"91990100MA0001000L"}}},
		{Operation: serving.Row, Parameters: serving.Parameters{"key": {"91990100MA0001000L"}}, Secret: c.Secret},
		{Operation: serving.Changes, Parameters: serving.Parameters{"since": {"0"}}, Secret: c.Secret},
	} {
		r.Grant, r.Address = c.Grant, netip.AddrFrom4([4]byte{127, 0, 0, 1})
		if _, err := g.Serving.Call(ctx, r, nil); err != nil && r.Secret != "" {
			return c, fmt.Errorf("calling the sample interface: %w", err)
		}
	}
	return c, nil
}
