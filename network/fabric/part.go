package fabric

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Kind is what a part is.
type Kind string

// The kinds of part, in the order in which they start.
const (
	OrdererPart   Kind = "orderer"
	ChaincodePart Kind = "chaincode"
	PeerPart      Kind = "peer"
	GatewayPart   Kind = "gateway"
)

const (
	stopGrace = 20 * time.Second
	pidName   = "pid"
)

var errLocked = errors.New("locked by another process")

// Part is one process of a node. It outlives the command that starts it.
//
// The process inherits a lock on the file that holds its id. The lock ends with the process, so
// an id left by a crash or a reboot is never mistaken for a running part, and never signalled.
type Part struct {
	Node string
	Name string // of its folder in the node's
	Kind Kind
	Port int

	dir        string
	command    []string // a peer's or orderer's starts with the bare name of Fabric's program
	env        []string
	supervised bool
}

func (p Part) String() string { return p.Node + "/" + p.Name }

func (p Part) pidFile() string { return filepath.Join(p.dir, pidName) }

// Running says whether the part's process is alive or, under a supervisor, whether it listens.
func (p Part) Running() bool {
	if p.supervised {
		return p.dial() == nil
	}
	return isLocked(p.pidFile())
}

func (p Part) dial() error {
	conn, err := net.DialTimeout("tcp", local(p.Port), time.Second)
	if err != nil {
		return err
	}
	return conn.Close()
}

// Start starts the part unless it is running, and does not wait for it to listen.
func (p Part) Start() error {
	if p.supervised || p.Running() {
		return nil
	}
	if err := p.spawn(); err != nil {
		return fmt.Errorf("start %s: %w", p, err)
	}
	return nil
}

func (p Part) spawn() error {
	program := p.command[0]
	if p.Kind == PeerPart || p.Kind == OrdererPart {
		programs, err := findPrograms()
		if err != nil {
			return err
		}
		program = programs[program]
	}
	if checkFree(p.Port) != nil {
		time.Sleep(time.Second) // a process that was just killed may give up its lock before its port
		if err := checkFree(p.Port); err != nil {
			return fmt.Errorf("another program has its port: %w", err)
		}
	}
	lock, err := lockFile(p.pidFile())
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := lock.Truncate(0); err != nil {
		return err
	}
	log, err := p.openLog()
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(program, p.command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = p.dir, log, log, []*os.File{lock}
	cmd.Env = slices.Concat(logDefaults, inheritedEnv(), p.env)
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // leaves no zombie if this process lives on
	if _, err := lock.WriteString(strconv.Itoa(cmd.Process.Pid)); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

// inheritedEnv drops what Fabric would read as settings: a shell prepared for the peer CLI must
// not give every peer the same identity.
func inheritedEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "CORE_") || strings.HasPrefix(entry, "ORDERER_")
	})
}

// Stop asks the part to end, kills it if it will not, and returns when it is gone.
func (p Part) Stop(ctx context.Context) error {
	grace, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	if err := p.end(grace, syscall.SIGTERM); err == nil || ctx.Err() != nil {
		return err
	}
	return p.Kill(ctx)
}

// Kill ends the part as a power cut would, and returns when it is gone. It stays down until Up.
func (p Part) Kill(ctx context.Context) error { return p.end(ctx, syscall.SIGKILL) }

// end deletes the pid file last, which tells the keeper that the part is meant to be down.
func (p Part) end(ctx context.Context, signal os.Signal) error {
	if p.supervised {
		return nil
	}
	if p.Running() {
		if err := p.signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("stop %s: %w", p, err)
		}
	}
	for p.Running() {
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return fmt.Errorf("stop %s: %w", p, err)
		}
	}
	if err := os.Remove(p.pidFile()); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

func (p Part) signal(signal os.Signal) error {
	text, err := os.ReadFile(p.pidFile())
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil || pid <= 1 {
		return fmt.Errorf("%s holds no process id", p.pidFile())
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Signal(signal)
}
