package testnetwork

import (
	"bytes"
	"testing"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/databases"
)

func TestConsoleTableCollection(t *testing.T) {
	t.Parallel()
	f := newFront(t, databases.PostgreSQL(t), "--http")
	code := f.publish("企业名录", &ledgerpb.Item{Name: "序号", Field: "k", Type: "integer", Length: 9, Key: true}, &ledgerpb.Item{Name: "内容", Field: "v", Length: 40})
	b := browser.Start(t, f.node.URL)
	b.SignIn(f.user.Username, f.user.Password)
	b.Open("/tasks/new?entry=" + code)
	b.Press("库表归集")
	b.Look("table-new")
	b.Fill("source", "前置库", "table", "firms", "method", "批次对账（山东）")
	b.Press("检查前置表")
	b.Expect(`表 "firms" 不存在`, `表 "data_reconciliation" 不存在`)
	b.Press("生成建表语句")
	f.db.Exec(t, b.Text("pre"))
	b.Press("发起任务")
	task := b.Path()

	p := &provider{frontTable: &frontTable{front: f, name: "firms", method: "shandong"}}
	p.exec("%s", p.put(1, hour(1), 1, `{"id": 9007199254740993}`))
	p.report(1, 2)
	b.Press("立即归集")
	b.WaitFor("1 个周期对账不一致")
	b.Open(task)
	b.Look("table-task")
	b.Press("告警")
	b.Expect("申报 2 行，读取 1 行")

	p.exec("%s", p.put(1, hour(1), 2, "<b>乙</b>")+p.put(2, hour(2), 3, "丙"))
	b.Open(task)
	b.Click("修复归集")
	b.Press("开始修复")
	b.WaitFor("第 2 批")
	b.Open(task)
	b.Press("深度比对")
	b.WaitFor("序号=3")
	b.Look("table-check")
	b.Open(task + "/reconciliations")
	b.Expect("对账一致", "对账不一致", batchNumber(1))
	b.Look("table-reconciliations")

	b.Press("数据")
	b.Expect(`{"id": 9007199254740993}`, "<b>乙</b>")
	b.Look("table-data")
	b.Click("导出")
	b.Fill("reason", "核对")
	if file := b.Download("下载"); !bytes.HasPrefix(file, []byte("PAR1")) {
		t.Errorf("the export starts with %.20q", file)
	}
	b.Open(task + "/batches")
	b.Click("撤回批次")
	b.Fill("batch", "2", "reason", "误报")
	b.Press("确认撤回")
	b.Expect("第 2 批已撤回")
	b.Look("table-batches")

	b.Open(task)
	b.Click("调整周期")
	b.Fill("schedule", "30 2 * * *")
	b.Press("保存")
	b.Expect("下次归集", "02:30")
	b.Press("暂停")
	b.Expect("已暂停")
}
