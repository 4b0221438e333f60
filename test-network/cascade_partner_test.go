package testnetwork

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// platform is an installation on a chain of its own, with an agency that stands for the other one.
type platform struct {
	*harness.Node
	own, other harness.Agency
	reviewer   *harness.User
	path       string // of the partner, in the API
}

func newPlatform(t *testing.T, own, other string) platform {
	t.Helper()
	n := harness.Serve(t)
	p := platform{Node: n, own: n.Agency(own), other: n.Agency(other), reviewer: n.As(access.Reviewer, "")}
	p.path = "/partners/" + p.other.ID
	return p
}

func (p platform) connect(t *testing.T, to platform, format, app string) {
	t.Helper()
	ca, err := os.ReadFile(to.CA)
	if err != nil {
		t.Fatal(err)
	}
	p.reviewer.Call("PUT "+p.path, harness.Fields{
		"format": format, "url": to.URL + "/api/v1" + to.path, "token": to.other.Cataloger.Token, "ca": string(ca), "publish": true, "send": true, "app": app,
	}).Want(t, "token=")
}

func (p platform) sync() harness.JSON { return p.reviewer.CLIJSON("partner", "sync", p.other.ID) }

// cascadePartner joins two installations that issue the same codes, as two provinces' might.
func cascadePartner(t *testing.T) {
	t.Parallel()
	city, delta := newPlatform(t, "民政局", "长三角平台"), newPlatform(t, "省民政厅", "上海市平台")
	code, table := sharedList(t, delta.Node, delta.own, 3)
	ours := city.Publish(city.own, "婚姻登记机关")
	city.reviewer.Refused("partner.agency_in_use", "PUT /partners/"+city.own.ID, harness.Fields{})
	city.connect(t, delta, "gbt21063", "")
	delta.connect(t, city, "gbt21063", "")
	city.reviewer.Refused("partner.unreachable", "POST "+city.path+"/exchanges", nil)
	city.own.Cataloger.Refused("access.other_agency", "GET "+city.path+"/catalog", nil)
	for _, p := range []platform{city, delta} {
		p.Admin.Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	}

	city.sync().Want(t, "changed=1", "pending=0")
	city.sync().Want(t, "changed=0", "unchanged=0")
	delta.sync().Want(t, "changed=0", "unchanged=1")
	mirror := city.reviewer.Get(city.path+"/entries").Want(t, "total=1", "items.0.outside_id="+code).Text("items.0.code")
	city.own.Cataloger.Get(harness.EntryPath(mirror)).Want(t, "state=published", "name=养老机构名单", "live.content.office=省民政厅")

	// What the city sent comes back under the partner's own id, and once more without its origin.
	sent := city.reviewer.CLI("partner", "export", city.other.ID, "-o", "-")
	for _, back := range []string{strings.Replace(sent, "<resID>", "<resID>YRD-", 1), regexp.MustCompile(`<origin>.*</origin>`).ReplaceAllString(sent, "")} {
		city.reviewer.CLIJSON("partner", "import", city.other.ID, harness.File(t, "back.xml", back)).Want(t, "returned=1", "changed=0")
	}

	grant := city.own.Cataloger.Call("POST /grants", harness.Fields{"entry": mirror, "basis": "老年人权益保障法", "scenario": "异地养老"}).Text("id")
	city.own.Approver.CLI("grant", "sign", grant)
	city.sync().Want(t, "relayed=1")
	city.sync()
	there := delta.reviewer.Get(delta.path+"/applications").Want(t, "total=1", "items.0.outside_id="+grant, "items.0.state=signed").Text("items.0.grant")
	city.reviewer.Get(city.path+"/applications").Want(t, "items.0.outside_id="+there)
	delta.own.Approver.CLI("grant", "approve", there)
	city.sync()

	file := delta.other.Cataloger.CLI("grant", "download", there, "--format", "csv", "-o", "-")
	task := city.other.Cataloger.Call("POST /tasks", harness.Fields{"entry": mirror, "mode": "replace"}).Text("id")
	city.other.Cataloger.CLI("task", "upload", task, harness.File(t, "rows.csv", file))
	if got := harness.Unmarked(t, city.own.Cataloger.CLI("grant", "download", grant, "--format", "csv", "-o", "-")); got != table {
		t.Errorf("the city's agency got %q, want %q", got, table)
	}
	amended := func(request, answer harness.Fields) harness.JSON {
		asked := city.own.Cataloger.Call("POST /grants/"+grant+"/amendments", request).Text("id")
		city.own.Approver.CLI("grant", "sign", asked)
		city.sync()
		relayed := delta.reviewer.Get(delta.path+"/applications").Want(t, "items.0.outside_id="+asked).Text("items.0.grant")
		delta.own.Approver.Get("/grants/"+relayed).Want(t, "amends="+there, "state=signed")
		delta.own.Approver.Call("POST /grants/"+relayed+"/steps", answer)
		city.sync()
		city.own.Cataloger.Get("/grants/"+asked).Want(t, "state="+delta.own.Approver.Get("/grants/"+relayed).Text("state"))
		return city.own.Cataloger.Get("/grants/"+grant).Want(t, "state=active", "expires_at="+delta.own.Approver.Get("/grants/"+there).Text("expires_at"))
	}
	renewal, sooner := harness.Fields{"kind": "renew", "reason": "业务延续"}, time.Now().AddDate(1, 6, 0).Format(time.DateOnly)
	before := amended(renewal, harness.Fields{"action": "refuse", "reason": "材料不全"})
	if after := amended(renewal, harness.Fields{"action": "approve", "expires_at": sooner}); after.Text("expires_at") <= before.Text("expires_at") {
		t.Errorf("the renewed grant is %s", after)
	}
	change := harness.Fields{"kind": "change", "reason": "只需一项", "items": []string{before.Text("items.0")}}
	if after := amended(change, harness.Fields{"action": "approve"}); len(after.List("items")) != 1 || len(before.List("items")) == 1 {
		t.Errorf("the changed grant is %s", after)
	}
	city.sync().Want(t, "relayed=1")
	delta.own.Approver.CLI("grant", "revoke", there, "--reason", "协议终止")
	city.sync()
	city.own.Cataloger.Get("/grants/"+grant).Want(t, "state=revoked")

	city.connect(t, delta, "dcat", "")
	delta.connect(t, city, "dcat", "")
	city.sync().Want(t, "pending=0")
	for i, who := range []*harness.User{city.own.Cataloger, city.own.Approver, city.reviewer} {
		who.Call("POST "+harness.EntryPath(ours)+"/"+[]string{"request-offline", "sign", "take-offline"}[i], harness.Fields{"reason": "停止更新"})
	}
	delta.sync().Want(t, "withdrawn=1", "pending=0")
	gone := delta.reviewer.Get(delta.path+"/entries").Want(t, "total=1").Text("items.0.code")
	delta.own.Cataloger.Get(harness.EntryPath(gone)).Want(t, "state=offline")
	partnerData(t, city, delta)
	city.Stop()
	city.Verify().Want(t, 0, "")
}
