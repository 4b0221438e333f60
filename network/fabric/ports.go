package fabric

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
)

// Free ports come from below the range that systems give to outgoing connections. A port is kept
// for the node's life, and one from that range could be in use at the next start.
const firstFreePort, lastFreePort = 12000, 32000

// portPicker hands out ports that no node in the folder has, and keeps its first error.
type portPicker struct {
	taken map[int]bool
	err   error
}

// public picks a port that others dial: the one asked for, else the usual one, else a free one.
func (p *portPicker) public(node *Node, asked, usual int) int {
	switch {
	case asked < 0 || asked > 65535:
		p.err = errors.Join(p.err, fmt.Errorf("%d is not a port", asked))
	case asked != 0 && p.taken[asked]:
		p.err = errors.Join(p.err, fmt.Errorf("port %d is given to another part", asked))
	case asked != 0:
	case isLoopback(node.Host) || p.taken[usual]:
		return p.free()
	default:
		asked = usual
	}
	p.taken[asked] = true
	return asked
}

func (p *portPicker) free() int {
	var err error
	for range 1000 {
		port := firstFreePort + rand.IntN(lastFreePort-firstFreePort) //nolint:gosec // not a secret
		if p.taken[port] {
			continue
		}
		if err = checkFree(port); err == nil {
			p.taken[port] = true
			return port
		}
	}
	p.err = errors.Join(p.err, fmt.Errorf("found no free port: %w", err))
	return 0
}

func checkFree(port int) error {
	listener, err := net.Listen("tcp", local(port))
	if err != nil {
		return err
	}
	return listener.Close()
}
