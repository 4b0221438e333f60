package testnetwork

import (
	"fmt"
	"syscall"
	"testing"
)

// roomy is above what the health check wants free. Only what is written takes memory.
const roomy = "size=1g"

// smallDisk is a file system of the test's own, which it fills by taking away the free space.
type smallDisk struct{ dir string }

func newSmallDisk(t *testing.T) smallDisk {
	d := smallDisk{t.TempDir()}
	if err := syscall.Mount("tmpfs", d.dir, "tmpfs", 0, roomy); err != nil {
		t.Skipf("needs the right to mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { noError(t, syscall.Unmount(d.dir, syscall.MNT_DETACH)) })
	return d
}

// fill leaves so many bytes free.
func (d smallDisk) fill(t *testing.T, left int64) {
	var err error
	for range 1000 { // a size below what has been written meanwhile is refused
		var disk syscall.Statfs_t
		noError(t, syscall.Statfs(d.dir, &disk))
		if err = d.resize(fmt.Sprint("size=", int64(disk.Blocks-disk.Bfree)*disk.Bsize+left)); err == nil {
			return
		}
	}
	t.Fatal(err)
}

// free is safe in any goroutine.
func (d smallDisk) free(t *testing.T) {
	if err := d.resize(roomy); err != nil && t.Context().Err() == nil {
		t.Error(err)
	}
}

func (d smallDisk) resize(size string) error {
	return syscall.Mount("tmpfs", d.dir, "tmpfs", syscall.MS_REMOUNT, size)
}
