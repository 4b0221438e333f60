package testnetwork

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() {
	cascadeParts["a late row"] = cascadeLateRow
	cascadeParts["an objection to a thematic source"] = cascadeThematic
	cascadeParts["a registered service"] = cascadeService
}

// cascadeLateRow has a row arrive that is older than the one it would replace.
func cascadeLateRow(t *testing.T, c *cascadeChain) {
	const header = "编号,区划,姓名,jhpt_update_time\n"
	e, who := c.City.publishOpen(t), c.Xuhui.Consumer.Cataloger.In(t)
	e.collect("rows.csv", header+"1,310104,新,2026-03-01 09:00:00\n")
	grant := c.Xuhui.grant(t, e, harness.Fields{}, nil)
	wantRows(t, c.Xuhui.download(t, grant), "1,310104,新")
	e.collect("late.csv", header+"1,310104,旧,2026-02-01 09:00:00\n2,310104,乙,2026-02-01 09:00:00\n")
	c.Xuhui.sees(t, c.City)
	wantRows(t, c.Xuhui.download(t, grant), "1,310104,新 2,310104,乙")
	who.Get("/transfers?grant="+grant).Want(t, "total=2", "items.0.form=extract", "items.0.rows=1", "items.1.form=extract")
}

func awaitNotice(t *testing.T, who *harness.User, kind string) {
	t.Helper()
	harness.Eventually(t, "the notice "+kind, func() bool { return slices.Contains(who.In(t).Get("/notices").Column("items", "kind"), kind) })
}

// cascadeThematic has the city derive an entry from one district's data and share it with the other.
// It then objects to a row of the source, and at last loses its grant.
func cascadeThematic(t *testing.T, c *cascadeChain) {
	const header = "编号,区划,姓名\n"
	source, clerk := c.Xuhui.publishOpen(t), c.City.Consumer.Cataloger.In(t)
	provider := agencyIn(t, source.Provider)
	source.collect("rows.csv", header+"1,310104,甲\n2,310105,乙\n")
	answers := c.City.grant(t, source, harness.Fields{"mode": "interface", "app": c.City.App}, harness.Fields{"onward": true})
	grant := c.City.grant(t, source, harness.Fields{}, harness.Fields{"onward": true})
	definition := func(grant string) string {
		text, _ := json.Marshal(harness.Fields{
			"name": "各区人数", "abstract": "按区汇总", "secrecy_assessed": true, "privacy_assessed": true,
			"sources": []harness.Fields{{"entry": source.code, "grant": grant}},
			"items":   []harness.Fields{{"from": "区划"}, {"name": "人数", "function": "count"}},
		})
		return harness.File(t, "definition.json", string(text))
	}
	clerk.Run("", "thematic", "save", definition(answers)).Want(t, 1, answers)
	derived := &sharedEntry{sharingCity: &sharingCity{Provider: c.City.Consumer, Reviewer: c.City.Reviewer}, t: t}
	derived.code = clerk.CLIJSON("thematic", "save", definition("")).Text("code")
	derived.review("submit", "publish")
	state := "/thematic/" + strings.ReplaceAll(derived.code, "/", "-")
	clerk.Await(state, "data=current")
	awaitNotice(t, provider.Approver, "thematic.derived")
	onward := c.Minhang.grant(t, derived, harness.Fields{}, nil)
	sorted := func() string {
		return strings.Join(slices.Sorted(strings.FieldsSeq(c.Minhang.download(t, onward))), " ")
	}
	wantRows(t, sorted(), "310104,1 310105,1")

	id := clerk.CLIJSON("objection", "raise", source.code, "--row", "2", "--reason", "区划与现场不符").Text("id")
	objection := "/objections/" + id
	provider.Approver.Await(objection, "reason=区划与现场不符", "rows.0=2")
	provider.Approver.CLI("objection", "reject", id, "--reason", "登记无误")
	clerk.Await(objection, "state=rejected", "history.1.reason=登记无误")
	source.collect("corrected.csv", header+"2,310104,乙\n")
	provider.Approver.CLI("objection", "correct", id)
	awaitNotice(t, c.Minhang.Consumer.Approver, "objection.wrong_source")
	c.Minhang.Reviewer.In(t).Await(objection, "state=corrected", "reason=", "history.1.reason=")
	clerk.Await(objection, "state=corrected")
	clerk.Await(state, "data=current")
	c.Minhang.sees(t, c.City)
	wantRows(t, sorted(), "310104,2")

	provider.Approver.CLI("grant", "revoke", grant, "--reason", "用途已变")
	awaitNotice(t, c.Minhang.Consumer.Approver, "thematic.stopped")
	c.Minhang.Consumer.Cataloger.In(t).Refused("thematic.source", "POST /grants/"+onward+"/deliveries", nil)
}

// cascadeService has one district register a service, and an application of the city call it at its own node.
func cascadeService(t *testing.T, c *cascadeChain) {
	e, who, reviewer := c.Xuhui.publishOpen(t), c.City.Consumer.Cataloger.In(t), c.Xuhui.Reviewer.In(t)
	e.collect("rows.csv", "编号,区划,姓名\n1,310104,甲\n")
	own := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data": [{"编号": "9", "区划": "310104", "姓名": "实时"}]}`)
	}))
	defer own.Close()
	e.Provider.Cataloger.In(t).Call("PUT "+harness.EntryPath(e.code)+"/interface", harness.Fields{
		"name": "实时查询", "document": "按姓名查询", "url": own.URL, "paging": "none",
		"ca":         string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate().Raw})),
		"parameters": []harness.Fields{{"name": "person", "item": "姓名"}, {"name": "key", "value": "s3cret"}},
	})
	reviewer.CLI("norm", "service", "补贴/查询", "--entry", e.code)
	grant := c.City.grant(t, e, harness.Fields{"mode": "interface", "app": c.City.App}, nil)
	app := c.City.asApplication(t, who.Call("POST /applications/"+c.City.App+"/credentials", harness.Fields{"grant": grant}))
	const service = "/services/补贴/查询/"
	app.Get(service+"row?key=1").Want(t, "row.姓名=甲")
	app.Call("POST "+service+"proxy", harness.Fields{"person": "实时"}).Want(t, "rows.0.row.编号=9")
	if described := app.Get(service + "openapi.json").String(); !strings.Contains(described, `"person"`) || strings.Contains(described, "s3cret") {
		t.Errorf("the description is %s", described)
	}
	app.Refused("interface.no_service", "GET /services/别的服务/rows", nil)
	reviewer.CLI("norm", "withdraw", "service", "补贴/查询")
	c.City.sees(t, c.Xuhui)
	app.Refused("interface.no_service", "GET "+service+"rows", nil)
	app.Get("/data/"+grant+"/row?key=1").Want(t, "row.姓名=甲")
}
