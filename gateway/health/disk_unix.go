//go:build linux || darwin

package health

import "syscall"

// Disk measures the data folder's disk, leaving out what only root may use.
func (c *Checker) Disk() (Disk, error) {
	var s syscall.Statfs_t
	err := syscall.Statfs(c.dir, &s)
	return Disk{Free: s.Bavail * uint64(s.Bsize), Size: s.Blocks * uint64(s.Bsize)}, err
}
