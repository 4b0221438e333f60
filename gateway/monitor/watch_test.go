package monitor_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/destinations"
	"github.com/catalogchain/catalogchain/gateway/erasure"
	"github.com/catalogchain/catalogchain/gateway/partners"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
)

func TestWhatGrowsOldOrRunsOutRaisesAlerts(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	g := c.grant(rules.DeliverInterface, sharing.Terms{})
	g.call(1, serving.Rows, office, "")

	c.look(30 * time.Hour)
	c.firing(alerts.Stale)
	// An erasure makes the data no fresher, so it is stale as soon as the batch is too old.
	collected := must(c.Index.Get(ledgerpb.BatchKey(c.code, 1))).Time()
	e := must(c.Erasures.Request(ctx, c.provider.Cataloger, erasure.Request{Entry: c.code, Item: "编号", Values: []string{"1"}, Ground: "order", Reason: "决定书"}))
	must(c.Erasures.Step(ctx, c.provider.Approver, e.ID, erasure.Step{Action: rules.ErasureApprove}))
	c.Eventually("the erasure", func() bool { return must(c.Erasures.Get(ctx, reviewer, e.ID)).State == rules.ErasureDone })
	c.look(collected.Add(quality.Allowances["daily"] + time.Millisecond).Sub(c.Alerts.Now()))
	c.firing(alerts.Stale, "“补贴名单” has not been updated since")
	stopped := alerts.Cause{Kind: alerts.Stopped, About: ledgerpb.TaskKey(c.task), Entry: c.code}
	c.Must(c.Alerts.Raise(ctx, stopped))
	c.firing(alerts.Stale) // the cause has its own alert
	c.Must(c.Alerts.Clear(ctx, stopped.Kind, stopped.About, ""))
	c.firing(alerts.Stale, "Its update cycle is: Daily")
	same(t, []int{c.notices(c.provider.Cataloger, "alert.stale"), c.notices(c.consumer.Cataloger, "alert.stale")}, []int{1, 0})

	c.firing(alerts.CredentialExpiring)
	c.look(75 * day)
	credential := c.firing(alerts.CredentialExpiring, "of the application “结算系统” expires on")[0].Details[0].Subject
	must(c.Apps.Rotate(ctx, c.consumer.Cataloger, credential, apps.Rotation{}))
	c.firing(alerts.CredentialExpiring)

	c.firing(alerts.GrantExpiring)
	c.look(270 * day)
	c.firing(alerts.GrantExpiring, "The grant of 医保局 on “补贴名单” ends on")
	c.look(30 * day)
	c.firing(alerts.GrantExpiring)

	c.firing(alerts.CertificateExpiring)
	end := c.Ledger.Conn().Expires()
	c.look(end.Sub(c.Alerts.Now()) - 10*day)
	c.look(0)
	found := c.list(sysAdmin, alerts.Filter{Firing: true, About: "certificate/ledger"})
	if len(found) != 1 || !strings.Contains(found[0].Text.EN, calendar.Date(end)) || c.notices(sysAdmin, "alert.certificate_expiring") == 0 {
		t.Errorf("%+v", found)
	}
}

func TestADeadChannelRaisesAnAlertUntilItWorks(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	files, clerk := databases.SFTP(t), c.consumer.Cataloger
	rule := source.Rule{Network: files.Settings.Host, Port: files.Settings.Port}
	allowed := must(c.Sources.Allow(ctx, sysAdmin, rule))
	server := must(c.Sources.CreateFileServer(ctx, clerk, source.FileServerInput{Name: "前置机", Settings: files.Settings, Credentials: files.Credentials}))
	destination := must(c.Destinations.Register(ctx, clerk, destinations.Registration{Name: "收件箱", Server: server.ID}))
	c.Must(c.Sources.Disallow(ctx, sysAdmin, allowed.ID))
	id := must(c.Sharing.Subscribe(ctx, clerk, c.grant(rules.DeliverFile, sharing.Terms{}).id, sharing.Order{Destination: destination.ID})).ID
	c.Eventually("the delivery to fail", func() bool { return must(c.Sharing.Subscription(ctx, clerk, id)).Problem != nil })
	c.firing(alerts.Channel, "The continuing delivery of “补贴名单” to 医保局 fails")
	same(t, c.notices(clerk, "alert.channel"), 1)

	must(c.Sources.Allow(ctx, sysAdmin, rule))
	must(c.Sharing.Control(ctx, clerk, id, sharing.Control{Action: "pause"}))
	must(c.Sharing.Control(ctx, clerk, id, sharing.Control{Action: "resume"}))
	c.Eventually("the delivery", func() bool { return must(c.Sharing.Subscription(ctx, clerk, id)).Delivered != "" })
	c.firing(alerts.Channel)

	platform := httptest.NewTLSServer(http.NotFoundHandler())
	defer platform.Close()
	partner := must(c.Partners.Save(ctx, reviewer, c.Agency("国家平台").ID, partners.Settings{URL: platform.URL, EveryMinutes: 60}))
	_, _ = c.Partners.Sync(ctx, reviewer, partner.ID)
	c.firing(alerts.Channel, "The exchange with 国家平台 fails")
}
