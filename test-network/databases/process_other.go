//go:build !linux

package databases

import "syscall"

// Elsewhere, servers run as the present user.
func unprivileged() *syscall.SysProcAttr { return nil }

func handOver(string) error { return nil }
