//go:build !linux

package testnetwork

import "testing"

type smallDisk struct{ dir string }

func newSmallDisk(t *testing.T) smallDisk {
	t.Skip("needs Linux's tmpfs")
	return smallDisk{}
}

func (smallDisk) fill(*testing.T, int64) {}
func (smallDisk) free(*testing.T)        {}
