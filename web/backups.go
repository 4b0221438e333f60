package web

import (
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/page"
)

func init() {
	navigate(navItem{Section: sectionAdmin, Order: 80, Label: "backup.title", Icon: "copy", Path: "/backups", Roles: backup.Watchers})
	colorTags("backup.state", map[string]string{backup.Running: "blue", backup.Done: "green", backup.Failed: "red"})
	get("/backups", showBackups)
	post("/backups", startBackup, showBackups)
}

func showBackups(r *request) (err error) {
	var view struct {
		backup.Status
		page.Of[backup.Backup]
	}
	if view.Status, err = r.gw.Backups.Status(r.ctx, r.who); err != nil {
		return err
	}
	if view.Of, err = r.gw.Backups.List(r.ctx, r.who, r.page()); err != nil {
		return err
	}
	return r.render("backups/list", view)
}

func startBackup(r *request) error {
	if _, err := r.gw.Backups.Start(r.ctx, r.who); err != nil {
		return err
	}
	return r.done("/backups", "backup.started")
}
