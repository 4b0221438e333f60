package rotation

import (
	"context"
	"os"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

// The gateways of a node must read one ring. Each signs the folder as it starts, so another can tell
// a shared folder from a copy.

func (s *Service) signature(gateway string) string {
	return filepath.Join(s.platform.Dir, "keys", "gateways", lake.Digest([]byte(gateway))[len("sha256:"):])
}

func (s *Service) sign() {
	if c := s.platform.Cluster; c.Shared() {
		if err := durable.WriteFile(s.signature(c.Name()), []byte(c.ID())); err != nil {
			s.platform.Log.Warn("keys cannot be rotated while this gateway runs", "error", err)
		}
	}
}

// changeRing makes a change that every live gateway will see.
func (s *Service) changeRing(ctx context.Context, change func() error) error {
	return s.platform.Cluster.Do(ctx, ringLease, func(ctx context.Context) error {
		members, err := s.platform.Cluster.Members(ctx)
		if err != nil {
			return err
		}
		for _, m := range members {
			if signed, _ := os.ReadFile(s.signature(m.Name)); !m.Self && string(signed) != m.ID {
				return ErrNotShared.New(m.Name)
			}
		}
		return change()
	})
}
