package harness

import "syscall"

// endWithParent leaves no server behind a test that times out or is killed.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
