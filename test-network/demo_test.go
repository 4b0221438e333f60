package testnetwork

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestDemoBacksUpAndTakesAFreePortForTopics(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	harness.Run(t, "demo", "--backup-dir", dir).Want(t, 1, "needs backup-key")
	key := strings.TrimSpace(harness.Run(t, "key", "new", "-o", "operator.key").Want(t, 0).Stdout)
	n := harness.Demo(t, "--backup-dir", dir, "--backup-key", key)
	file := n.Admin.Await("/backups", "items.0.state=done").Text("items.0.file")
	if _, err := os.Stat(filepath.Join(dir, filepath.Base(file))); err != nil {
		t.Error(err)
	}

	n.Restart() // which names its port, as the default address does
	const consumer = "人力资源和社会保障局"
	clerk := n.As(access.Cataloger, consumer)
	grant := clerk.Call("POST /grants", harness.Fields{
		"entry": clerk.Get("/entries?q=企业法人登记信息&level=data").Text("entries.0.code"), "basis": "社会保险法", "scenario": "核对",
		"mode": "queue", "app": clerk.Call("POST /applications", harness.Fields{"name": "订阅系统"}).Text("id"),
	}).Text("id")
	n.As(access.Approver, consumer).CLI("grant", "sign", grant)
	n.As(access.Approver, "市场监督管理局").CLI("grant", "approve", grant)
	if server := clerk.Get("/grants/" + grant + "/topic").Text("servers.0"); server == "" || strings.HasSuffix(server, ":4222") {
		t.Errorf("topics are read at %q", server)
	}
}
