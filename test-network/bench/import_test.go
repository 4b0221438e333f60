package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// BenchmarkImport times `catalog import` from the command's start until every entry can be found.
func BenchmarkImport(b *testing.B) {
	var ours, baseline float64
	b.Run("fabric", func(b *testing.B) {
		network := harness.Fabric(b, fabrictest.Options{NoGateways: true})
		baseline = plainRate(b, plainWriter(b, network))
		ours = importRate(b, harness.Serve(b, "--fabric", network.Node("city").Profile()), scaled(30_000))
		say("Fabric: %.0f entries/s, %.1fx", ours, ours/baseline)
	})
	b.Run("embedded", func(b *testing.B) {
		count := scaled(10_000)
		few, many := importRate(b, harness.Serve(b), count), importRate(b, harness.Serve(b), 10*count)
		say("embedded node: %.0f entries/s for %d, %.0f for %d; ten times the entries take %.1f times as long",
			few, count, many, 10*count, 10*few/many)
	})
	if baseline > 0 {
		report(b, ours, baseline, "records/s", ours/baseline)
	}
}

func importRate(b *testing.B, node *harness.Node, count int) float64 {
	b.Helper()
	file, reviewer := catalogFile(b, count), node.As(access.Reviewer, "").In(b)
	start := time.Now()
	reviewer.CLIJSON("catalog", "import", file, "--create-agencies").Want(b, fmt.Sprint("created=", count))
	reviewer.Get("/entries?q=统一社会信用代码").Want(b, fmt.Sprint("total=", count))
	took := time.Since(start)
	reviewer.Get("/imports").Want(b, "items.0.report.incomplete=0")
	node.Stop()
	return float64(count) / took.Seconds()
}

// catalogFile writes full entries as CSV, one row for each item, the entry's cells on its first.
func catalogFile(b *testing.B, count int) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "catalog.csv")
	file, err := os.Create(path)
	must(b, err)
	out, err := tabular.NewWriter(file, tabular.CSV, strings.Fields(`目录名称 提供方 摘要 分类 标签 责任处室 资源格式 更新周期 共享属性 共享条件 共享方式
		开放属性 数据分级 保密风险评估 个人信息影响评估 信息项名称 字段名 数据类型 数据长度 是否主键 是否必填 信息项分级 个人信息`))
	must(b, err)
	for i := range count {
		c := entryContent(i)
		entry := []string{
			c.Name, agencyName(i % 56), c.Abstract, c.Category, c.Tags[0], c.Office, c.Format, c.Cycle, c.Sharing, c.SharingConditions, c.SharingModes[0],
			c.Opening, c.Grade, "是", "是",
		}
		for _, item := range c.Items {
			must(b, out.Write(append(entry, item.Name, item.Field, item.Type, fmt.Sprint(item.Length),
				strconv.FormatBool(item.Key), strconv.FormatBool(item.Required), item.Grade, item.Personal)))
			clear(entry)
		}
	}
	must(b, out.Close())
	must(b, file.Close())
	return path
}
