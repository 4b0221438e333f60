//go:build !linux && !darwin

package health

// Disk is not measured here.
func (*Checker) Disk() (Disk, error) { return Disk{}, nil }
