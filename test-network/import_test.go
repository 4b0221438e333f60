package testnetwork

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

func TestImportBeijingCatalog(t *testing.T) {
	file := need.Corpus(t, "catalogs", "beijing_catalog.csv")
	t.Parallel()
	node := harness.Serve(t)
	reviewer := node.As(access.Reviewer, "")
	const fresh, same = "created=3011 updated=0 unchanged=0", "created=0 updated=0 unchanged=3011"

	reviewer.CLIJSON("catalog", "import", file, "--create-agencies", "--dry-run").Want(t, strings.Fields(fresh)...)
	reviewer.Get("/agencies").Want(t, "total=0")
	reviewer.CLIJSON("catalog", "import", file, "--create-agencies").Want(t, strings.Fields(fresh)...)
	reviewer.Get("/imports").Want(t, "items.0.report.incomplete=3011", "items.0.report.lacks.0.field=items", "items.0.report.lacks.1.field=abstract")

	exported := filepath.Join(t.TempDir(), "catalog.xlsx")
	reviewer.CLI("catalog", "export", "-o", exported)
	for _, again := range []string{file, exported} {
		reviewer.CLIJSON("catalog", "import", again, "--create-agencies").Want(t, strings.Fields(same)...)
		reviewer.Get("/agencies").Want(t, "total=77")
		reviewer.CLIJSON("catalog", "search", "--state", "draft").Want(t, "total=3011")
		found := reviewer.CLIJSON("catalog", "search", "养老").Want(t, "total=37", "entries.0.revision=1")
		reviewer.Get("/entries/"+strings.Replace(found.Text("entries.0.code"), "/", "-", 1)).Want(t, "problems.0.field=abstract")
		node.Restart()
	}
	reviewer.CLIJSON("catalog", "search", "养老").Want(t, "total=37")
}

func TestImportGoesOnAfterACrash(t *testing.T) {
	t.Parallel()
	const entries = 6000
	var rows strings.Builder
	rows.WriteString("目录名称,提供方,备注\n")
	for i := range entries {
		fmt.Fprintf(&rows, "目录%d,第%d局,链下%[1]d\n", i, i%5)
	}
	file, node := harness.File(t, "catalog.csv", rows.String()), harness.Serve(t)
	reviewer := node.As(access.Reviewer, "")
	path := "/imports/" + reviewer.Call("POST /imports", client.File(file)).Text("id")
	reviewer.Call("POST "+path+"/run", harness.Fields{"create_agencies": true})
	harness.Eventually(t, "the first entries", func() bool { return reviewer.Get("/entries?limit=1").Int("total") > 0 })
	node.Kill()
	node.Start()

	harness.Eventually(t, "the import's end", func() bool { return reviewer.Get(path+"?wait=5").Text("state") == "imported" })
	report := reviewer.Get(path).At("report").Want(t, "updated=0", "rejected=0")
	t.Logf("%d entries were saved before the crash", report.Int("unchanged"))
	reviewer.Get("/entries?limit=1").Want(t, fmt.Sprint("total=", entries))
	reviewer.Get("/agencies").Want(t, "total=5")
	reviewer.CLIJSON("catalog", "import", file).Want(t, "created=0", "updated=0", fmt.Sprint("unchanged=", entries))
}

func TestFileReadCommand(t *testing.T) {
	t.Parallel()
	got := harness.Run(t, "file", "read", harness.File(t, "a.csv", "名单\n编号,日期,版本\n007,2024/1/5,2024.1.5\n008,2024年2月30日,20240105\n"))
	want := `{"编号":"007","日期":"2024-01-05","版本":"2024.1.5"}` + "\n" + `{"编号":"008","日期":"2024年2月30日","版本":"20240105"}` + "\n"
	if got.Status != 0 || got.Stdout != want || got.Stderr != "line 1: set aside, above the header: 名单\n" {
		t.Errorf("got %s", got)
	}
	if got := harness.Run(t, "file", "read", harness.File(t, "a.csv", "a,b\nx,y,z\n")); got.Status != 1 || !strings.Contains(got.Stderr, "C2: line 2") {
		t.Errorf("got %s", got)
	}
}
