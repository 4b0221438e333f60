package testnetwork

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() { controlsParts["checks and intersection"] = controlsQuestions }

func controlsQuestions(t *testing.T, c *sharingCity) {
	e, who, approver := c.publish(t), c.Consumer.Cataloger.In(t), c.Provider.Approver.In(t)
	e.collect("rows.csv", residents)
	// An answer about a sensitive item takes the provider's own word.
	granted := func(mode string, items ...string) string {
		grant := e.apply(mode, harness.Fields{"items": items})
		approver.Refused("grant.untestable", "POST /grants/"+grant+"/steps", harness.Fields{"action": "approve"})
		approver.CLI("grant", "approve", grant, "--mask", "身份证号=none", "--daily-rows", "5")
		who.Refused("grant.other_mode", "POST /grants/"+grant+"/deliveries", harness.Fields{})
		return grant
	}

	check := granted("check", "编号", "身份证号")
	app := c.asApplication(t, who.Call("POST /applications/"+c.App+"/credentials", harness.Fields{"grant": check}))
	wantRows(t, app.CLI("data", "check", check, "编号=001", "身份证号=11010519491231002X"), "yes\n")
	wantRows(t, who.CLI("data", "check", check, "编号=002", "身份证号=11010519491231002X"), "no\n")

	overlap := granted("intersection", "身份证号")
	own := harness.File(t, "own.csv", "证件号码,申请事项\n440524188001010014,甲\n310101193103050017,乙\n,丙\n440524188001010014,丁\n")
	who.Run("", "data", "intersect", overlap, own).Want(t, 1, "--column 身份证号=COLUMN")
	intersect, both := []string{"data", "intersect", overlap, own, "--column", "身份证号=证件号码"}, filepath.Join(t.TempDir(), "both.xlsx")
	who.CLIJSON(append(intersect, "-o", both)...).Want(t, "rows=4", "found=2", "theirs=2")
	wantRows(t, harness.Run(t, "file", "read", both).Stdout,
		`{"证件号码":"440524188001010014","申请事项":"甲"}`+"\n"+`{"证件号码":"440524188001010014","申请事项":"丁"}`+"\n")
	wantRows(t, who.CLI(append(intersect, "--missing")...), `{"证件号码":"310101193103050017","申请事项":"乙"}`+"\n"+`{"证件号码":"","申请事项":"丙"}`+"\n")
	if spent := who.Run("", intersect...).Want(t, 1, "grant.quota"); strings.Contains(spent.Stdout, "4405") {
		t.Errorf("past its quota it printed %s", spent.Stdout)
	}

	calls := approver.Get("/calls?grant="+overlap).Want(t, "items.0.refusal=grant.quota", "items.3.operation=evaluate", "items.3.rows=2")
	approver.Run("", "call", "prove", calls.Text("items.3.id")).Want(t, 0, "The proof holds")
}
