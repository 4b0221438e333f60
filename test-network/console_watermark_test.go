package testnetwork

import (
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleWatermarksAndQuestions(t *testing.T) {
	t.Parallel()
	c := newSharingCity(t, "--http")
	e, d := c.publish(t), openDesk(t, c.Node)
	e.collect("rows.csv", manyResidents())
	file := e.apply("file", nil)
	check := e.decide(e.apply("check", harness.Fields{"items": []string{"编号", "姓名"}}), "approve", nil)
	overlap := e.decide(e.apply("intersection", harness.Fields{"items": []string{"姓名"}}), "approve", nil)

	d.as(c.Provider.Approver)
	d.Open("/grants/" + file)
	d.Click(".more-terms summary")
	d.Click("[name=hidden_mark][value=补贴]")
	d.Shot("grant-watermarks")
	d.Press("同意")
	d.Expect("水印列 _watermark", "隐式水印：补贴")
	d.Press("水印溯源")
	d.Upload(harness.File(t, "own.csv", manyResidents()))
	d.Press("form.upload .primary")
	d.Expect("未发现")
	d.Upload(harness.File(t, "leak.csv", c.Consumer.Cataloger.CLI("grant", "download", file, "-o", "-")))
	d.Press("form.upload .primary")
	d.Expect("医保局", "首次交付", "偶然吻合的概率")
	d.Shot("trace")

	d.as(c.Consumer.Cataloger)
	d.Open("/grants/" + check)
	d.Press("核验")
	d.Fill("values[0]", "007", "values[1]", "居民0007")
	d.Press("form.stack .primary")
	d.Expect("一致：提供方存在")
	d.Shot("check")
	d.Fill("values[1]", "居民0008")
	d.Press("form.stack .primary")
	d.Expect("不一致")
	d.Open("/grants/" + overlap + "/questions")
	d.Expect("catalogchain data intersect " + overlap)
	d.Look("intersection")
}
