package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// BenchmarkSize weighs what a row, a batch and a call leave on a node's disk, for docs/scale.md. Its
// ratio is the size of the CSV over that of the same rows in the lake.
func BenchmarkSize(b *testing.B) {
	count, batches, calls := scaled(2_000_000), scaled(1000), scaled(100_000)
	node := harness.Serve(b)
	weigh := func(folder, part string) (size float64) {
		for file, err := range lake.Folder(filepath.Join(node.Dir, folder)).List(b.Context(), "") {
			if must(b, err); strings.Contains(file.Name, part) {
				size += float64(file.Size)
			}
		}
		return size
	}
	provider, code := publishEnterprises(b, node)
	csv := writeFile(b, "enterprises.csv", func(w io.Writer) { writeEnterpriseCSV(w, count) })
	provider.CLI("task", "upload", provider.Call("POST /tasks", harness.Fields{"entry": code, "mode": "replace"}).Text("id"), csv)
	info, err := os.Stat(csv)
	must(b, err)
	text, original := float64(info.Size())/float64(count), weigh("lake/batches", "attachment")/float64(count)
	rows := (weigh("lake/batches", "")-weigh("lake/batches/logs", ""))/float64(count) - original

	ours, grant := grantLookups(b, node, provider, code)
	var keys []string
	for row := range enterprises(min(count, calls)) {
		keys = append(keys, row[0])
	}
	harness.Eventually(b, "the index", func() bool { return ours.connect(b).get(keys[0]) == nil })
	say("bytes a row: %.0f as CSV, %.0f in the lake, %.0f for the original, %.0f in the serving index", text, rows, original, weigh("index/serving", "")/float64(count))
	ours.round(b, keys, 16, func(string) { provider.Get("/calls?grant=" + grant) })
	say("bytes a call: %.0f in the lake", weigh("lake/batches/logs/calls", "")/float64(len(keys)))

	agency := node.Agency("民政局")
	task := agency.Cataloger.Call("POST /tasks", harness.Fields{"entry": node.Publish(agency, "养老机构名录"), "mode": "append"}).Text("id")
	parts := func() [3]float64 {
		node.Stop() // which empties the database's own log
		defer node.Start()
		return [3]float64{weigh("ledger", "blocks"), weigh("lake/batches", "") - weigh("lake/batches/logs", ""), weigh("", "catalogchain.db")}
	}
	before := parts()
	for i := range batches {
		file := client.File(harness.File(b, "row.csv", fmt.Sprintf("%s\n第%d福利院\n", harness.PlainEntry("").Items[0].Name, i)))
		agency.Cataloger.Await("/runs/"+agency.Cataloger.Call("POST /tasks/"+task+"/uploads", file).Text("id"), "state=succeeded")
	}
	after, each := parts(), float64(batches)
	say("bytes a batch of one row: %.0f in blocks, %.0f in the lake, %.0f in the database",
		(after[0]-before[0])/each, (after[1]-before[1])/each, (after[2]-before[2])/each)
	report(b, rows, text, "bytes/row", text/rows)
}
