package testnetwork

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestAuditFromTheCommandLine(t *testing.T) {
	t.Parallel()
	node := harness.Serve(t)
	a, auditor := node.History(), node.As(access.Auditor, "")
	auditor.Run("", "audit", "provenance", a.Code).Want(t, 0,
		"Published version 1", "by "+a.Agency.Approver.Username, "Collected batch 1", `"养老机构名录" -> "养老服务机构名录"`, "transaction ")
	auditor.Run("", "audit", "activity").Want(t, 0, a.Code, "Saved version 2")
	checkpoint := auditor.CLIJSON("audit", "status").Text("checkpoint")
	auditor.Run("", "audit", "check", "--checkpoint", checkpoint).Want(t, 0, "Passed", "the index: equal", "still leads through the checkpoint")
	auditor.Run("", "audit", "report", "1").Want(t, 0, "Passed")
	auditor.Run("", "audit", "checks").Want(t, 0, "passed")
	node.Restart() // a running server may hold so small an index in memory alone
	node.Verify().Want(t, 0, "Passed", "the index: equal", "1 batches", "Not checked")
	auditor.CLIJSON("audit", "settings", "--keep-years", "5").Want(t, "keep_years=5", "every_days=1")

	receipt, trust := filepath.Join(t.TempDir(), "receipt.json"), filepath.Join(t.TempDir(), "trust.json")
	a.Agency.Cataloger.CLI("receipt", "get", a.Code, "--output", receipt)
	auditor.CLI("receipt", "trust", "--output", trust)
	node.Kill()
	harness.Run(t, append([]string{"verify", "--data", node.Dir, "--checkpoint", checkpoint}, node.Ledger...)...).Want(t, 0, "Passed", "no anchor yet")
	harness.Run(t, "receipt", "verify", receipt, "--trust", trust).Want(t, 0, "holds", a.Code+" 养老机构名录")
	harness.Run(t, "receipt", "verify", trust, "--trust", trust).Want(t, 1, "not a catalogchain receipt")
	harness.Run(t, "verify", "--data", t.TempDir()).Want(t, 1, "there is no ledger")
}

func TestConsoleAudit(t *testing.T) {
	t.Parallel()
	node := harness.Serve(t, "--http")
	a, auditor := node.History(), node.As(access.Auditor, "")
	b := browser.Start(t, node.URL)
	b.SignIn(auditor.Username, auditor.Password)
	b.Press("链上审计")
	b.Look("audit")
	b.Press("养老机构名录")
	b.Expect("发布版本 1", a.Agency.Approver.Username, "归集第 1 批", "每月", "登记证上的名称")
	b.Look("provenance")
	receipt := b.Download("下载存证凭证")

	b.Press("打印凭证")
	b.Expect("链上存证凭证", "机构名称", "纸质件")
	b.Look("receipt-print")

	b.Open("/receipts")
	b.Upload(harness.File(t, "receipt.json", string(receipt)))
	b.Press("验证凭证")
	b.Expect("凭证有效", a.Code)
	b.Shot("receipt")
	b.Upload(harness.File(t, "notes.txt", "不是凭证"))
	b.Press("验证凭证")
	b.Expect("不是 catalogchain 的存证凭证文件")

	b.Open("/audit/log?kind=signin&account=" + auditor.Username)
	b.Expect("POST /signin", "控制台")
	if log := string(b.Download("导出")); !strings.Contains(log, "POST /signin") || strings.Contains(log, "/receipts") {
		t.Errorf("the export is\n%s", log)
	}
	b.Open("/audit/log")
	b.Look("activity")

	b.Open("/audit/inquiries")
	b.Click("发起调证")
	b.Fill("purpose", "年度审计")
	b.Shot("inquire")
	b.Press("提交上链")
	b.Look("inquiry")
	bundle := harness.File(t, "evidence.zip", string(b.Download("领取证据包")))
	harness.Run(t, "verify", "--bundle", bundle).Want(t, 0, "the evidence: all")

	b.Open("/findings")
	b.Click("登记审计发现")
	b.Fill("agency", a.Agency.ID, "summary", "目录更新不及时")
	b.Press("登记")
	finding := b.Path()
	b.SignIn(a.Agency.Approver.Username, a.Agency.Approver.Password)
	b.Open(finding)
	b.Look("finding")
	b.Fill("remark", "已改为每月更新")
	b.Press("答复")
	b.Expect("待审计复核")
	b.Open(harness.EntryPath(a.Code) + "/provenance")
	b.Click("数据行证明")
	b.Fill("batch", "1", "position", "1")
	b.Press("查看并打印")
	b.Expect("第一福利院")
	b.Look("row-proof")

	b.SignIn(auditor.Username, auditor.Password)
	b.Open("/audit")
	b.Press("立即核验")
	b.WaitFor("未发现损坏")
	b.Look("check-passed")

	files, _ := filepath.Glob(filepath.Join(node.Dir, "lake", "batches", "3*", "*", "*.parquet*"))
	if len(files) == 0 {
		t.Fatal("the lake has no rows")
	}
	if err := os.Truncate(files[0], 10); err != nil {
		t.Fatal(err)
	}
	b.Open("/audit/checks")
	b.Fill("checkpoint", "12")
	b.Press("立即核验")
	b.Expect("检查点由区块高度")
	b.Shot("checks")
	b.Fill("checkpoint", "")
	b.Press("立即核验")
	b.WaitFor(filepath.Base(files[0]) + " 已损坏")
	b.Look("check-failed")
}
