package blocks

import (
	"log/slog"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// room is enough that other writers will not have taken it all before pebble's one further attempt.
const room = 16 << 20

// WaitForRoom makes the store in dir wait while its disk is full. Otherwise pebble ends the process
// at the first write that fails.
func WaitForRoom(dir string, log *slog.Logger) func(*pebble.Options) {
	return func(options *pebble.Options) {
		options.FS = vfs.OnDiskFull(vfs.Default, func() {
			log.Error("the disk is full; waiting for room", "folder", dir)
			for range time.Tick(250 * time.Millisecond) {
				if usage, err := vfs.Default.GetDiskUsage(dir); err != nil || usage.AvailBytes >= room {
					return
				}
			}
		})
	}
}
