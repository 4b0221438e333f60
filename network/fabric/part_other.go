//go:build !unix

package fabric

import (
	"errors"
	"os"
	"os/exec"
)

func lockFile(string) (*os.File, error) {
	return nil, errors.New("the network commands need Linux or macOS")
}

func isLocked(string) bool { return false }

func detach(*exec.Cmd) {}
