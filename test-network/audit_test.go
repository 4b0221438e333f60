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

// audited is an entry that was published, collected and then edited.
type audited struct {
	agency harness.Agency
	code   string
}

func newAudited(t *testing.T, node *harness.Node) audited {
	a := audited{agency: node.Agency("市民政局")}
	a.code = publishEntry(node, a.agency, "养老机构名录")
	a.collect(t)
	content := plainEntry("养老服务机构名录")
	content.Cycle, content.Items[0].Description = "monthly", "登记证上的名称"
	revision := a.agency.Cataloger.Get(entryPath(a.code)).Int("revision")
	a.agency.Cataloger.Call("PUT "+entryPath(a.code), harness.Fields{"revision": revision, "content": content})
	return a
}

func (a audited) collect(t *testing.T) {
	task := a.agency.Cataloger.Call("POST /tasks", harness.Fields{"entry": a.code, "mode": "append"}).Text("id")
	a.agency.Cataloger.CLI("task", "upload", task, harness.File(t, "rows.csv", plainEntry("").Items[0].Name+"\n第一福利院\n"))
}

// outcome expects an exit status and some words.
func outcome(t *testing.T, result harness.Result, status int, words ...string) {
	t.Helper()
	for _, word := range words {
		if result.Status != status || !strings.Contains(result.String(), word) {
			t.Fatalf("got status %d, want %d and %q, in:\n%s", result.Status, status, word, result)
		}
	}
}

// changeByte alters one letter of the first place where a file holds text, and returns what undoes that.
func changeByte(t *testing.T, path, text string) (undo func()) {
	t.Helper()
	content, err := os.ReadFile(path)
	at := strings.Index(string(content), text) + len(text) - 1
	if err != nil || at < len(text)-1 {
		t.Fatalf("%s does not hold %q: %v", path, text, err)
	}
	flip := func() {
		content[at] ^= 1
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	flip()
	return flip
}

func TestAuditFromTheCommandLine(t *testing.T) {
	node := harness.Serve(t)
	a, auditor := newAudited(t, node), node.As(access.Auditor, "")
	outcome(t, auditor.Run("", "audit", "provenance", a.code), 0,
		"Published version 1", "by "+a.agency.Approver.Username, "Collected batch 1", `"养老机构名录" -> "养老服务机构名录"`, "transaction ")
	outcome(t, auditor.Run("", "audit", "activity"), 0, a.code, "Saved version 2")
	checkpoint := auditor.CLIJSON("audit", "status").Text("checkpoint")
	outcome(t, auditor.Run("", "audit", "check", "--checkpoint", checkpoint), 0, "Passed", "the index: equal", "still leads through the checkpoint")
	outcome(t, auditor.Run("", "audit", "report", "1"), 0, "Passed")
	outcome(t, auditor.Run("", "audit", "checks"), 0, "passed")
	node.Restart() // a running server may hold so small an index in memory alone
	outcome(t, node.Verify(), 0, "Passed", checkpoint, "the index: equal", "1 batches", "Not checked")

	receipt, trust := filepath.Join(t.TempDir(), "receipt.json"), filepath.Join(t.TempDir(), "trust.json")
	a.agency.Cataloger.CLI("receipt", "get", a.code, "--output", receipt)
	auditor.CLI("receipt", "trust", "--output", trust)
	node.Kill()
	outcome(t, node.Verify(), 0, "Passed", checkpoint)
	outcome(t, harness.Run(t, "receipt", "verify", receipt, "--trust", trust), 0, "holds", a.code+" 养老机构名录")
	outcome(t, harness.Run(t, "receipt", "verify", trust, "--trust", trust), 1, "not a catalogchain receipt")
	outcome(t, harness.Run(t, "verify", "--data", t.TempDir()), 1, "there is no ledger")
}

func TestConsoleAudit(t *testing.T) {
	node := harness.Serve(t, "--http")
	a, auditor := newAudited(t, node), node.As(access.Auditor, "")
	b := browser.Start(t, node.URL)
	b.SignIn(auditor.Username, auditor.Password)
	b.Press("链上审计")
	b.Look("audit")
	b.Press("养老机构名录")
	b.Expect("发布版本 1", a.agency.Approver.Username, "归集第 1 批", "每月", "登记证上的名称")
	b.Look("provenance")
	receipt := b.Download("下载存证凭证")

	b.Open("/receipts")
	b.Upload(harness.File(t, "receipt.json", string(receipt)))
	b.Press("验证凭证")
	b.Expect("凭证有效", a.code)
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
