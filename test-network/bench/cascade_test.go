package bench

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// BenchmarkCascade times a district's batch from "flow start" until the city has checked it, has it on
// disk under its own keys, and has acknowledged it on the ledger. The baseline is OpenSSH's sftp
// fetching the same rows, with a sync. Each side is credited with the best of three tries, and ours with
// the worse of a grant that hides nothing and one with the default mask.
func BenchmarkCascade(b *testing.B) {
	duckdb, count, server := need.Program(b, "duckdb"), scaled(2_000_000), databases.SFTP(b)
	nodes := harness.Chain(b, harness.District{Division: "310104"})
	consumer, provider := nodes[0].Agency("市场监管局"), nodes[1].Agency("区市场监管局")
	code := nodes[1].PublishContent(provider, gatewaytest.Content("企业登记信息", enterpriseItems()...))
	task := provider.Cataloger.Call("POST /tasks", harness.Fields{"entry": code, "mode": "replace"}).Text("id")
	csv := writeFile(b, "rows.csv", func(w io.Writer) { writeEnterpriseCSV(w, count) })
	provider.Cataloger.CLIJSON("task", "upload", task, csv).Want(b, fmt.Sprint("batch.accepted=", count), "batch.encrypted=true")
	must(b, exec.CommandContext(b.Context(), duckdb, "-c", fmt.Sprintf("COPY (FROM read_csv('%s')) TO '%[1]s.parquet' (COMPRESSION zstd)", csv)).Run())

	transfer := func(application, terms harness.Fields) (seconds float64) {
		application["entry"] = code
		grant, who := harness.GrantAcross(consumer, provider, application, terms), consumer.Cataloger
		began := time.Now()
		who.Call("PUT /flows/"+grant, harness.Fields{"running": true})
		for flow := (harness.JSON{}); flow.Text("state") != "current"; time.Sleep(10 * time.Millisecond) {
			flow = who.Get("/flows?grant="+grant).At("items.0").Want(b, "failure=")
		}
		seconds = time.Since(began).Seconds()
		sent := who.Get("/transfers?grant="+grant).Want(b, "total=1", "items.0.form=extract")
		if application["filter"] == nil {
			sent.Want(b, fmt.Sprint("items.0.rows=", count))
		}
		say("%d rows, %d MB in %.2f s", sent.Int("items.0.rows"), sent.Int("items.0.size")>>20, seconds)
		return seconds
	}
	var unmasked, masked, asCSV, asParquet float64
	fetchCSV, fetchParquet := sftpOf(b, server, csv), sftpOf(b, server, csv+".parquet")
	for range 3 {
		asCSV, asParquet = max(asCSV, float64(count)/fetchCSV()), max(asParquet, float64(count)/fetchParquet())
		unmasked = max(unmasked, float64(count)/transfer(harness.Fields{}, harness.Fields{"masks": harness.Fields{"证件号码": "none"}}))
		masked = max(masked, float64(count)/transfer(harness.Fields{}, nil))
	}
	// This drops rows from every block, so no page can be copied.
	filtered := float64(count) / transfer(harness.Fields{"filter": []harness.Fields{{"item": "行政区划", "op": "!=", "values": []string{"310104"}}}}, nil)
	say("rows/s: in clear %.0f; masked %.0f; rows read under a filter and the mask %.0f; sftp of the CSV %.0f, of the Parquet %.0f", unmasked, masked, filtered, asCSV, asParquet)
	ours := min(unmasked, masked)
	report(b, ours, asCSV, "rows/s", ours/asCSV)
}

// sftpOf puts a file on the server, and returns what fetches it and gives the seconds taken.
func sftpOf(b *testing.B, server *databases.FileServer, path string) func() float64 {
	b.Helper()
	program, dir, name := need.Program(b, "sftp"), b.TempDir(), filepath.Base(path)
	key, got := filepath.Join(dir, "key"), filepath.Join(dir, name)
	must(b, os.WriteFile(key, []byte(server.Credentials.PrivateKey), 0o600))
	must(b, os.Chmod(path, 0o644)) // the server runs as another user
	must(b, os.Link(path, filepath.Join(server.Root, name)))
	return func() float64 {
		get := exec.CommandContext(b.Context(), program, "-q", "-f", "-b", "-", "-F", "none", "-i", key, "-P", fmt.Sprint(server.Settings.Port),
			"-o", "StrictHostKeyChecking=accept-new", "-o", "UserKnownHostsFile="+filepath.Join(dir, "hosts"), server.Credentials.User+"@"+server.Settings.Host)
		get.Stdin, get.Stderr = strings.NewReader("get "+name+" "+got+"\n"), os.Stderr
		began := time.Now()
		must(b, get.Run())
		seconds := time.Since(began).Seconds()
		must(b, os.Remove(got))
		return seconds
	}
}
