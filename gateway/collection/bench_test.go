package collection_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// BenchmarkUpload times a CSV file from its first byte until its encrypted batch is on the ledger.
func BenchmarkUpload(b *testing.B) {
	const rows = 400_000
	n := gatewaytest.Start(b)
	agency := n.Agency("市场监管局")
	code := n.Publish(agency, gatewaytest.Content("企业登记信息", []*ledgerpb.Item{
		{Name: "id", Type: "integer", Length: 18, Key: true}, {Name: "code", Length: 18}, {Name: "name", Length: 100}, {Name: "person"},
		{Name: "kind"}, {Name: "capital", Type: "number", Length: 18, Scale: 2}, {Name: "founded", Type: "date"}, {Name: "district"},
		{Name: "address"}, {Name: "scope"}, {Name: "state"}, {Name: "updated", Type: "datetime"},
	}...))
	task, err := n.Collection.Start(b.Context(), agency.Cataloger, collection.TaskRequest{Entry: code, Mode: rules.ModeReplace})
	n.Must(err)

	random := rand.New(rand.NewPCG(1, 1))
	word := func() string { return string([]rune{'一' + random.Int32N(300), '一' + random.Int32N(300)}) }
	file := []byte("id,code,name,person,kind,capital,founded,district,address,scope,state,updated\n")
	for i := range rows {
		date := fmt.Sprintf("%d-%02d-%02d", 1990+random.IntN(35), 1+random.IntN(12), 1+random.IntN(28))
		file = fmt.Appendf(file, "%d,913101%012d,上海%s%s有限公司,%s,有限责任公司,%d.00,%s,%d,上海市%s路%d号,技术开发、技术咨询、%s,存续,%s 10:20:30\n",
			i, random.Int64N(1e12), word(), word(), word(), random.IntN(1e7), date, 310101+random.IntN(16), word(), random.IntN(2000), word(), date)
	}
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		run, err := n.Collection.Upload(b.Context(), agency.Cataloger, task.ID, "rows.csv", bytes.NewReader(file), collection.Options{})
		n.Must(err)
		if run, err = n.Collection.Wait(b.Context(), agency.Cataloger, run.ID, collection.MaxWait); run.State != collection.Succeeded {
			b.Fatal(run.State, run.Report.Failure, err)
		}
	}
	b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
}
