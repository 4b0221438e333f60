package testnetwork

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestAuditFromTheCommandLine(t *testing.T) {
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
	node.Verify().Want(t, 0, "Passed", checkpoint, "the index: equal", "1 batches", "Not checked")

	receipt, trust := filepath.Join(t.TempDir(), "receipt.json"), filepath.Join(t.TempDir(), "trust.json")
	a.Agency.Cataloger.CLI("receipt", "get", a.Code, "--output", receipt)
	auditor.CLI("receipt", "trust", "--output", trust)
	node.Kill()
	node.Verify().Want(t, 0, "Passed", checkpoint)
	harness.Run(t, "receipt", "verify", receipt, "--trust", trust).Want(t, 0, "holds", a.Code+" 养老机构名录")
	harness.Run(t, "receipt", "verify", trust, "--trust", trust).Want(t, 1, "not a catalogchain receipt")
	harness.Run(t, "verify", "--data", t.TempDir()).Want(t, 1, "there is no ledger")
}

func TestConsoleAudit(t *testing.T) {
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

	b.Open("/receipts")
	b.Upload(harness.File(t, "receipt.json", string(receipt)))
	b.Press("验证凭证")
	b.Expect("凭证有效", a.Code)
	b.Shot("receipt")
	b.Upload(harness.File(t, "notes.txt", "不是凭证"))
	b.Press("验证凭证")
	b.Expect("不是 catalogchain 的存证凭证文件")

	b.Open("/audit")
	b.Press("立即核验")
	b.WaitFor("未发现损坏")
	b.Look("check-passed")

	files, _ := filepath.Glob(filepath.Join(node.Dir, "lake", "batches", "*", "*", "*.parquet*"))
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
