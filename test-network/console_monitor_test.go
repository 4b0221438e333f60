package testnetwork

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleMonitoring(t *testing.T) {
	t.Parallel()
	c := newSharingCity(t, "--http")
	e, d, officer := c.publish(t), openDesk(t, c.Node), c.As(access.SecAdmin, "")
	e.collect("rows.csv", residents)
	e.decide(e.apply("file", nil), "approve", nil)
	grant := e.decide(e.apply("interface", nil), "approve", nil)
	app := c.asApplication(t, c.Consumer.Cataloger.Call("POST /applications/"+c.App+"/credentials", harness.Fields{"grant": grant}))
	app.Get("/data/" + grant + "/rows")
	app.Refused("credential.other_grant", "GET /data/310-99/rows", nil)
	says := func(output string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(output, text) {
				t.Errorf("%q is not in:\n%s", text, output)
			}
		}
	}

	d.as(officer)
	d.Press("运行监测")
	d.Press("立即检测")
	d.Expect("非授权调用", "数据湖")
	d.Fill("refusals", "50")
	d.Press("保存")
	d.Look("monitor")
	says(officer.CLI("monitor", "thresholds", "--rate-factor", "4"), "50", "4")
	says(c.Admin.CLI("monitor", "status"), "broker", "ledger_authority")
	says(c.Admin.CLI("monitor", "metrics"), `catalogchain_alerts_firing{kind="unauthorised",severity="critical"} 1`)

	d.Open("/alerts")
	d.Look("alerts")
	d.Press("非授权调用")
	alert := strings.TrimPrefix(d.Path(), "/alerts/")
	d.act("分派", "assignee", fmt.Sprintf("%[1]s (%[1]s)", c.Reviewer.Username), "remark", "请联系使用方")
	says(c.Consumer.Cataloger.CLI("alert", "note", alert, "授权编号配置有误"), "firing", "请联系使用方")
	says(c.Reviewer.CLI("alert", "list", "--mine"), alert)
	d.as(c.Reviewer)
	d.Open("/alerts/" + alert)
	d.Look("alert")
	d.Fill("remark", "使用方已改正配置")
	d.Press("办结")
	d.Expect("已办结", "使用方已改正配置")

	d.Press("合规检查")
	d.Press("立即检查")
	report := strings.TrimPrefix(d.Path(), "/compliance/")
	d.act("填写风险评估", "conclusion", "一项接口授权未设置白名单。", "measures", "提供方本周内补充。")
	d.Expect("任何地址均可获取数据", "提供方本周内补充", fmt.Sprintf("sha256:%x", sha256.Sum256(d.Download("原件"))))
	d.Look("compliance")
	d.Press("打印")
	d.Expect("调用次数和行数均不受限")
	d.Open("/compliance")
	d.Expect("已评估")
	d.Look("compliance-list")
	says(c.Provider.Approver.CLI("compliance", "show", report, "--result", "fail"), grant, "allow_list fail")
}
