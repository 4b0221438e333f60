package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/backup"
)

// RegisterBackups adds the node's record of its backups. No operation gives an archive.
func (a *API) RegisterBackups(h huma.API) {
	h = area(h, "Backups")
	op(h, "GET /backups", "List backups", query(a.Backups.List))
	op(h, "GET /backups/{id}", "Get a backup", byID(a.Backups.Get))
	op(h, "GET /backup-status", "Get the plan of backups, and the last that is done", func(ctx context.Context, p access.Principal, _ *none) (backup.Status, error) {
		return a.Backups.Status(ctx, p)
	})
	op(h, "POST /backups", "Have the server write a backup now", func(ctx context.Context, p access.Principal, _ *none) (backup.Backup, error) {
		return a.Backups.Start(ctx, p)
	}, created)
}
