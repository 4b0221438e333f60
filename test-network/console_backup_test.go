package testnetwork

import (
	"testing"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleBackups(t *testing.T) {
	t.Parallel()
	_, key := newOperatorKey(t)
	n := harness.Serve(t, "--http", "--backup-dir", t.TempDir(), "--backup-key", key)
	n.Admin.Await("/backups", "items.0.state=done")
	b := browser.Start(t, n.URL)
	b.SignIn(n.Admin.Username, n.Admin.Password)
	b.Open("/backups")
	b.Expect("最近一次备份于", "每日 1:00", "14 天", "定时任务")
	b.Press("立即备份")
	n.Admin.Await("/backups", "total=2", "items.0.state=done")
	b.Open("/backups")
	b.Look("backups")
}
