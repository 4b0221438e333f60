package fabrictest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/network/fabric"
)

// Machine is one operator's computer: a working folder in which they run `catalogchain network`.
type Machine struct {
	// Program is the catalogchain binary.
	Program string
	// Dir is the working folder. The nodes are where the commands put them by default.
	Dir string
	// Enter goes before every command, as in "ip netns exec NAME".
	Enter []string

	watchdog *exec.Cmd
	leash    io.Closer
}

// NewMachine prepares a machine whose parts stop when it is closed or this process ends, however
// it ends.
func NewMachine(program, dir string) (*Machine, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	m := &Machine{Program: program, Dir: dir}
	m.watchdog = exec.Command("sh", "-c", `trap "" INT HUP; read -r _; exec "$0" network down`, program)
	m.watchdog.Dir = dir
	var err error
	if m.leash, err = m.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	return m, m.watchdog.Start()
}

// Close stops the machine's parts.
func (m *Machine) Close() error {
	err := m.leash.Close()
	if stopped := m.watchdog.Wait(); stopped != nil {
		if network, _ := m.Open(); network != nil && len(network.Nodes) > 0 {
			return errors.Join(err, fmt.Errorf("network down: %w", stopped))
		}
	}
	return err
}

// Run runs `catalogchain network` with the arguments and returns all that it printed.
func (m *Machine) Run(ctx context.Context, args ...string) (string, error) {
	line := slices.Concat(m.Enter, []string{m.Program, "network"}, args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir = m.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("network %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), err
}

// Open reads the machine's nodes as they are now.
func (m *Machine) Open(ids ...string) (*fabric.Network, error) {
	return fabric.Open(filepath.Join(m.Dir, "catalogchain-network"), fabric.Application{Gateway: []string{m.Program, "serve"}}, ids...)
}
