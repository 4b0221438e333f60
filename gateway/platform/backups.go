package platform

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

// BackupSilence is how long a backup may give no sign of life before it counts as cut off.
const BackupSilence = time.Minute

// BackingUp reports whether any process is writing a backup of the node.
func BackingUp(ctx context.Context, q store.Querier) (bool, error) {
	return store.Value[bool](q.QueryRowContext(ctx,
		"SELECT EXISTS (SELECT 1 FROM backups WHERE state = 'running' AND heard_at > $1)", time.Now().Add(-BackupSilence).UnixMilli()))
}

// AwaitBackup returns once no backup is being written. It belongs between the write that gives up
// some files of the lake and their deletion: a backup that began before that write still needs them.
func (p *Platform) AwaitBackup(ctx context.Context) error {
	for {
		if busy, err := BackingUp(ctx, p.DB); !busy {
			return err
		}
		if !wait.For(ctx, time.Second) {
			return ctx.Err()
		}
	}
}
