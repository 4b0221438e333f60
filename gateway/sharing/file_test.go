package sharing_test

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/tabular"
)

// rowsOf reads a delivered file of the three shared items and the watermark, as a consumer's own tools would.
func (c *city) rowsOf(format string, file []byte) (rows [][]lake.Value) {
	c.t.Helper()
	var table [][]string
	switch format {
	case "parquet":
		in := parquet.NewReader(bytes.NewReader(file))
		same(c.t, []string{fmt.Sprint(in.Schema().Columns())}, "[[编号] [姓名] [年龄] [_watermark]]")
		for row := make([]parquet.Row, 1); len(rows) < int(in.NumRows()); {
			if n, err := in.ReadRows(row); n != 1 {
				c.t.Fatal(err)
			}
			var values []lake.Value
			for _, value := range row[0] {
				values = append(values, lake.Value{Text: string(value.ByteArray()), Null: value.IsNull()})
			}
			rows = append(rows, values)
		}
		return rows
	case "jsonl":
		for line := range bytes.Lines(file) {
			var row map[string]string
			c.Must(json.Unmarshal(line, &row))
			same(c.t, []int{len(row)}, 4)
			rows = append(rows, lake.Texts(row["编号"], row["姓名"], row["年龄"], row["_watermark"]))
		}
		return rows
	case "xlsx":
		book, err := excelize.OpenReader(bytes.NewReader(file))
		c.Must(err)
		table, err = book.GetRows("Sheet1")
		c.Must(err)
	default:
		var err error
		table, err = csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file, []byte("\uFEFF")))).ReadAll()
		c.Must(err)
	}
	same(c.t, table[0], "编号", "姓名", "年龄", "_watermark")
	for _, cells := range table[1:] {
		rows = append(rows, lake.Texts(cells...))
	}
	return rows
}

func TestEveryFormatKeepsEveryValueAndGivesItsRoot(t *testing.T) {
	c := newCity(t)
	random := rand.New(rand.NewPCG(2, 7))
	pieces := []string{"张", "𠮷", "007", "1e5", `"`, ",", "\n", " ", "<&>", `\`, "'", "NULL", "310101199001011234"}
	want := [][]string{{"编号", "姓名", "年龄", "病史"}}
	for i := range 3000 {
		name := "名"
		for range random.IntN(5) {
			name += pieces[random.IntN(len(pieces))]
		}
		want = append(want, []string{fmt.Sprintf("%06d", i), name + "末", []string{"", "070", "8"}[random.IntN(3)], "不共享的病史"})
	}
	var upload strings.Builder
	c.Must(csv.NewWriter(&upload).WriteAll(want))
	c.collect(rules.ModeReplace, upload.String())
	id := c.grant()

	for _, format := range []string{"xlsx", "csv", "jsonl", "parquet"} { // TXT cannot hold these values
		delivery := c.prepare(id, format)
		file := c.download(delivery.ID)
		given, err := c.Sharing.Salts(t.Context(), c.consumer.Approver, delivery.ID)
		c.Must(err)
		seed, err := hex.DecodeString(given.Seed)
		c.Must(err)
		var tree lake.Tree
		salts := lake.NewSalts([32]byte(seed))
		for i, values := range c.rowsOf(format, file) {
			expected := lake.Texts(want[i+1][0], want[i+1][1], want[i+1][2], c.mark(id))
			expected[2].Text = strings.TrimPrefix(expected[2].Text, "0") // an integer leaves in its standard spelling
			expected[2].Null = format == "parquet" && expected[2].Text == ""
			same(t, values, expected...)
			tree.Add(&lake.Row{Values: values, Salt: salts.Next()})
		}
		same(t, []uint64{tree.Rows(), delivery.Rows}, 3000, 3000)
		same(t, []string{tree.Root(), lake.Digest(file)}, delivery.RowRoot, delivery.File)
	}
}

func TestDeliveryHasCurrentRowsAndGrantedItems(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeReplace, "编号,姓名,年龄,病史\n001,旧,1,无\n")
	c.collect(rules.ModeReplace, people)
	id := c.grant("年龄", "编号")
	before := c.prepare(id, "")
	c.collect(rules.ModeMerge, "编号,姓名,年龄,病史\n007,张三,71,无\n=1+1,王五,80,无\n")
	after := c.prepare(id, "")
	same(t, []string{string(c.download(before.ID)), string(c.download(after.ID))},
		c.marked(id, "编号,年龄", "007,70", "008,"), c.marked(id, "编号,年龄", "008,", "007,71", "'=1+1,80"))
	same(t, []uint64{before.FirstBatch, before.LastBatch, after.FirstBatch, after.LastBatch}, 2, 2, 2, 3)
	file, err := c.Sharing.Open(t.Context(), c.consumer.Approver, after.ID)
	c.Must(err)
	same(t, []string{file.Name}, "老年人-补贴名单_"+after.ID+".csv")
}

func TestWhatXLSXCannotHoldIsRefused(t *testing.T) {
	c := newCity(t)
	long := strings.Repeat("长", 40_000)
	c.collect(rules.ModeReplace, people+"009,"+long+",1,无\n")
	id := c.grant()
	_, err := c.fetch(c.consumer.Cataloger, c.prepare(id, "xlsx").ID)
	c.refused(err, tabular.ErrSheetFull, "B4")
	same(t, []int{c.recorded()}, 0)
	same(t, c.rowsOf("csv", c.download(c.prepare(id, "csv").ID))[2], lake.Texts("009", long, "1", c.mark(id))...)
}
