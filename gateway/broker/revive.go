package broker

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

// hosted is a server in this process. After one failed write, as on a full disk, JetStream refuses
// all further ones until it is started again.
type hosted struct {
	server *server.Server
	dir    string
	// sound ends once the server could not store something.
	sound context.Context
	spoil context.CancelFunc
}

func (h *hosted) check() error {
	if h.sound.Err() != nil || !h.server.Running() || !h.server.JetStreamEnabled() {
		return errors.New("the embedded queue has stopped, and starts again once its disk takes writes")
	}
	return nil
}

// revivable reports whether the server has stopped and a new one would work.
func (h *hosted) revivable() bool {
	if h.check() == nil {
		return false
	}
	probe := filepath.Join(h.dir, "probe")
	return errors.Join(durable.WriteFile(probe, make([]byte, 4*MaxMessage)), os.Remove(probe)) == nil
}

// revive needs mu. It drops an embedded server that has stopped, so that a new one is started.
func (s *Side) revive() {
	if h, ok := s.running.(interface{ revivable() bool }); ok && h.revivable() {
		s.running.close()
		s.running = nil
	}
}
