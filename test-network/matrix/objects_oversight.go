package matrix

import (
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/rotation"
)

// longWork is more than a check, a backup or a rotation takes in a large city.
const longWork = 30 * time.Minute

// buildOversight makes the objects of audit, erasure and backups.
func (w *World) buildOversight(name string) (string, bool) {
	download := func(path string) (string, bool) { return string(w.Provider.Cataloger.Download("GET "+path, nil)), true }
	switch name {
	case "trust-file":
		return download("/trust")
	case "receipt-file":
		return download("/entries/" + w.Object("entry") + "/receipt")
	case "call-proof":
		return download("/calls/" + w.Object("call") + "/proof")
	case "erasure-done":
		return w.Provider.Approver.Await("/erasures/"+w.Object("new erasure-approved"), "state=done").Text("id"), true
	case "backup": // a node that starts with a plan writes the day's at once
		w.AddFlags("--backup-dir", w.t.TempDir(), "--backup-key", w.build("recipient"))
		w.Restart()
		return w.Admin.Await("/backups", "items.0.state="+backup.Done).Text("items.0.id"), true
	case "idle":
		for began := time.Now(); w.working() && time.Since(began) < longWork; {
			time.Sleep(100 * time.Millisecond)
		}
		return "", true
	}
	return "", false
}

// working tells whether a backup, a check or a change of the key ring is under way.
func (w *World) working() bool {
	auditor := w.As(access.Auditor, "")
	ring := auditor.Get("/key-ring")
	return auditor.Get("/backups?limit=1").Text("items.0.state") == backup.Running ||
		auditor.Get("/audit/checks?limit=1").Text("items.0.state") == audit.Running ||
		ring.Text("problem") == "" && (ring.Text("state") == rotation.Rewrapping || ring.Text("state") == rotation.Destroying)
}
