package testnetwork

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() {
	controlsParts["trace"] = controlsTrace
	cascadeParts["watermarks and questions"] = cascadeMarks
}

// manyResidents has enough different allowances, and names of the greatest length, to carry a hidden mark.
func manyResidents() string {
	random, rows := rand.New(rand.NewPCG(4, 2)), residentsHeader+"\n"
	for i := range 200 {
		rows += fmt.Sprintf("%03d,居民%04d,,%d,%d.%02d,无\n", i, i, 310000+2*i, 100+random.IntN(900), random.IntN(100))
	}
	return rows
}

// leak saves every other line, backwards and in GBK.
func leak(t *testing.T, lines []string) string {
	t.Helper()
	var kept string
	for i := len(lines) - 1; i >= 0; i -= 2 {
		kept += lines[i] + "\n"
	}
	saved, err := simplifiedchinese.GBK.NewEncoder().String(strings.ReplaceAll(kept, "\u200b", "?"))
	if err != nil {
		t.Fatal(err)
	}
	return harness.File(t, "leak.csv", saved)
}

func controlsTrace(t *testing.T, c *sharingCity) {
	e, who, provider := c.publish(t), c.Consumer.Cataloger.In(t), c.Provider.Cataloger.In(t)
	e.collect("rows.csv", manyResidents())
	provider.Run("", "trace", harness.File(t, "own.csv", manyResidents())).Want(t, 1, "no watermark")

	file, saved := e.decide(e.apply("file", nil), "approve", nil), filepath.Join(t.TempDir(), "list.xlsx")
	who.CLI("grant", "download", file, "-o", saved)
	who.CLI("delivery", "check", saved)
	provider.Run("", "trace", saved).Want(t, 0, "Grant "+file, "医保局", "200 times")
	provider.CLIJSON("trace", leak(t, strings.Fields(who.CLI("grant", "download", file, "-o", "-"))[1:])).
		Want(t, "matches.0.grant="+file, "matches.0.mark=column", "matches.0.count=100", "matches.0.deliveries=2", "matches.1=")

	// A table keeps both marks through its changes, and still is what the ledger says.
	db, table := databases.PostgreSQL(t), e.apply("table", nil)
	c.Provider.Approver.In(t).CLI("grant", "approve", table, "--hidden-mark", "区划,补贴")
	who.CLIJSON("grant", "show", table).Want(t, "terms.hidden_mark.1=补贴", "terms.unmarked=false")
	who.Call("POST /destinations", harness.Fields{"name": "水印库", "server": c.addDatabase(t, db, "encrypt")})
	send := []string{"delivery", "send", table, "--destination", "水印库", "--table", "marked"}
	who.CLI(send...)
	e.collect("changes.csv", residentsHeader+",jhpt_delete\n000,,,,,,1\n001,改名,,310104,77.77,无,0\n")
	delivery := who.CLIJSON(send...).Want(t, "changes=true", "rows=2", "held=199").Text("id")
	who.Call("POST /deliveries/"+delivery+"/table-checks", harness.Fields{})
	for columns, mark := range map[string]string{"name, _watermark": "column", "name, allowance::float": "hidden", "district": "hidden"} {
		provider.CLIJSON("trace", leak(t, strings.Fields(selected(t, db, columns, "marked ORDER BY name")))).
			Want(t, "matches.0.grant="+table, "matches.0.mark="+mark, "matches.1=")
	}
}

// cascadeMarks has a district's agency receive the city's marked data, and put questions to the city.
func cascadeMarks(t *testing.T, c *cascadeChain) {
	from, to := c.City, c.Xuhui
	e, who, provider := from.publishOpen(t), to.Consumer.Cataloger.In(t), from.Provider.Cataloger.In(t)
	rows := "编号,区划,姓名\n"
	for i := range 200 {
		rows += fmt.Sprintf("%03d,310104,居民%d\n", i, i)
	}
	e.collect("rows.csv", rows)
	to.sees(t, from)
	grant, saved := to.grant(t, e, harness.Fields{}, harness.Fields{"hidden_mark": []string{"姓名"}}), filepath.Join(t.TempDir(), "list.csv")
	who.CLI("grant", "download", grant, "-o", saved)
	who.CLI("delivery", "check", saved, "--confirm")
	from.sees(t, to)
	provider.CLI("delivery", "check", saved)
	leaked := leak(t, strings.Fields(string(sure(os.ReadFile(saved))(t)))[1:])
	provider.CLIJSON("trace", leaked).Want(t, "matches.0.grant="+grant, "matches.0.mark=column", "matches.1.grant="+grant, "matches.1.mark=hidden")
	to.Reviewer.In(t).CLIJSON("trace", leaked).Want(t, "matches.0.grant="+grant, "tried=0")

	check := to.grant(t, e, harness.Fields{"mode": "check", "items": []string{"编号", "姓名"}, "app": to.App}, nil)
	app := to.asApplication(t, who.Call("POST /applications/"+to.App+"/credentials", harness.Fields{"grant": check}))
	app.CLIJSON("data", "check", check, "编号=007", "姓名=居民7").Want(t, "match=true")
	who.CLIJSON("data", "check", check, "编号=007", "姓名=居民8").Want(t, "match=false")
	overlap := to.grant(t, e, harness.Fields{"mode": "intersection", "items": []string{"姓名"}}, nil)
	wantRows(t, who.CLI("data", "intersect", overlap, harness.File(t, "own.csv", "姓名,街道\n居民3,甲\n外人,乙\n")), `{"姓名":"居民3","街道":"甲"}`+"\n")
	for _, side := range []*harness.User{who, provider} {
		side.Get("/calls?grant="+check).Want(t, "total=2", "items.0.operation=check", "items.1.application="+to.App)
		side.Get("/calls?grant="+overlap).Want(t, "items.0.operation=evaluate", "items.0.rows=2")
	}
	if to.holds(check) || to.holds(overlap) {
		t.Error("rows crossed under a grant that gives none")
	}
}
