package fabric

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	keeperDir   = ".keeper"
	keeperReady = "watching the parts in "

	// A part that keeps ending is started less and less often, until it has run for the longest pause.
	firstPause   = time.Second
	longestPause = time.Minute
)

// keeper is the process that runs Keep for the folder.
func (n *Network) keeper() Part {
	part := Part{Node: filepath.Base(n.Dir), Name: keeperDir, dir: filepath.Join(n.Dir, keeperDir), command: slices.Concat(n.Keeper, []string{"--data", n.Dir})}
	if dir := os.Getenv("FABRIC_BIN"); dir != "" { // it runs in another folder than this process
		if dir, err := filepath.Abs(dir); err == nil {
			part.env = []string{"FABRIC_BIN=" + dir}
		}
	}
	return part
}

// needsKeeper is false where something else supervises every node.
func (n *Network) needsKeeper() bool {
	return len(n.Keeper) > 0 && slices.ContainsFunc(n.Nodes, func(node *Node) bool { return !node.Supervised })
}

func (c *crew) startKeeper(ctx context.Context) error {
	keeper := c.keeper()
	if !c.needsKeeper() || keeper.Running() {
		return nil
	}
	if err := os.MkdirAll(keeper.dir, 0o700); err != nil {
		return err
	}
	if err := keeper.Start(); err != nil {
		return err
	}
	c.watched = []Part{keeper}
	return c.await(ctx, "the keeper to start", func(context.Context) error {
		if !strings.Contains(keeper.output(), keeperReady) {
			return fmt.Errorf("see %s", keeper.Log())
		}
		return nil
	})
}

// running lists the pid files of the folder's live parts, whichever node they belong to.
func (n *Network) running() (files []string) {
	nodes, _ := os.ReadDir(n.Dir) // what cannot be read has no parts to keep
	for _, node := range nodes {
		parts, _ := os.ReadDir(filepath.Join(n.Dir, node.Name()))
		for _, part := range parts {
			if file := filepath.Join(n.Dir, node.Name(), part.Name(), pidName); isLocked(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// kept is what Keep knows of a part that it has seen running.
type kept struct {
	pause   time.Duration
	started time.Time
	due     time.Time // of its next start; zero while it runs
}

// Keep starts again each part that it has seen running and that ends without having been stopped,
// until ctx ends or the folder is deleted. A part that is stopped loses its pid file; one that crashes does not.
func (n *Network) Keep(ctx context.Context) {
	parts := map[string]*kept{}
	for first := true; existing(n.Dir) != ""; first = false {
		running := n.running()
		for _, file := range running {
			if parts[file] == nil {
				parts[file] = &kept{pause: firstPause}
			}
			parts[file].due = time.Time{}
		}
		if first {
			n.progress("%s", keeperReady+n.Dir)
		}
		for file, part := range parts {
			if existing(file) == "" {
				delete(parts, file)
			} else if !slices.Contains(running, file) {
				n.tend(file, part)
			}
		}
		if sleep(ctx, firstPause/2) != nil {
			return
		}
	}
}

func (n *Network) tend(pidFile string, part *kept) {
	switch now := time.Now(); {
	case part.due.IsZero():
		if now.Sub(part.started) > longestPause {
			part.pause = firstPause
		}
		part.due = now.Add(part.pause)
	case now.After(part.due):
		err := n.revive(pidFile)
		if errors.Is(err, errLocked) { // a command is at work, and may mean the part to be down
			return
		} else if err != nil {
			n.progress("%s %v", now.Format(time.DateTime), err)
		}
		part.pause, part.started, part.due = min(2*part.pause, longestPause), now, time.Time{}
	}
}

// revive reads the nodes afresh, since commands have changed them since the keeper began.
func (n *Network) revive(pidFile string) error {
	unlock, err := n.lock()
	if err != nil {
		return err
	}
	defer unlock()
	now, err := Open(n.Dir, n.Application)
	if err != nil || existing(pidFile) == "" {
		return err
	}
	for _, part := range now.Parts() {
		if part.pidFile() == pidFile && !part.Running() {
			n.progress("%s %s has ended, and is started again; see %s", time.Now().Format(time.DateTime), part, part.Log())
			return part.Start()
		}
	}
	return nil
}
