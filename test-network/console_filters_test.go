package testnetwork

import (
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleFiltersAndWords(t *testing.T) {
	t.Parallel()
	c := newSharingCity(t, "--http")
	e, d := c.publish(t), openDesk(t, c.Node)
	auditor, officer := c.As(access.Auditor, ""), c.As(access.SecAdmin, "")
	e.collect("rows.csv", residents)
	grant := e.decide(e.apply("interface", nil), "approve", nil)
	app := c.asApplication(t, c.Consumer.Cataloger.Call("POST /applications/"+c.App+"/credentials", harness.Fields{"grant": grant}))
	app.Get("/data/" + grant + "/rows")
	for range 2 {
		app.Refused("credential.other_grant", "GET /data/310-99/rows", nil)
	}
	e.apply("file", nil)
	finding := auditor.CLIJSON("finding", "file", "日志缺失").Text("id")

	auditor.CLIJSON("inbox", "todo", "--node", "--kind", "finding.answer").Want(t, "total=1", "items.0.kind=finding.answer")
	auditor.CLIJSON("call", "usage", "--sort", "rows").Want(t, "items.0.grant="+grant)
	auditor.CLIJSON("account", "list", "--state", "disabled").Want(t, "total=0")
	if listed := auditor.CLI("ledger", "record", "finding/"+finding); !strings.Contains(listed, "Awaiting an answer") {
		t.Errorf("the record has no words:\n%s", listed)
	}

	d.as(auditor)
	choose := func(path, field, value, shot string) {
		t.Helper()
		d.LookAt(path+"?"+field+"="+value, shot)
		if chosen := d.Value("select[name=" + field + "]"); chosen != value {
			t.Errorf("%s shows the %s %q", path, field, chosen)
		}
	}
	choose("/todo", "kind", "finding.answer", "todo-kind")
	if rows := d.Texts("tbody tr"); len(rows) != 1 || !strings.Contains(rows[0], finding) {
		t.Errorf("the findings to answer are %q", rows)
	}
	choose("/calls/usage", "sort", "rows", "usage-order")
	if rows := d.Texts("tbody tr"); slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, grant) }) != 0 {
		t.Errorf("by rows, the usage is %q", rows)
	}
	choose("/accounts", "state", "disabled", "accounts-state")
	if rows := d.Texts("tbody tr"); len(rows) != 0 {
		t.Errorf("the disabled accounts are %q", rows)
	}
	d.LookAt("/ledger/records?key=finding/"+finding, "ledger-words")
	d.Expect("提出（此后状态：待答复）")
	d.LookAt("/ledger/transactions/"+auditor.Get("/ledger/records?key=grant/"+grant).Text("items.0.transaction"), "ledger-transaction-words")

	d.as(officer)
	d.Press("运行监测")
	d.Press("立即检测")
	d.LookAt("/alerts", "alert-words")
	d.Expect("该凭据不是为共享授权 … 签发的（credential.other_grant）")
}
