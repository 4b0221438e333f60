package monitor

import (
	"context"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/health"
)

const (
	// blip is how long a part may be down without an alert.
	blip = 30 * time.Second
	// A disk is low below a twentieth of its size, unless that is still much.
	lowShare, plenty = 20, 50 << 30
)

// own raises or clears a cause that only this gateway can see. Should the gateway go, the cause lapses.
func (s *Service) own(ctx context.Context, present bool, c alerts.Cause) error {
	if c.Subject, c.Link = s.platform.Cluster.Name(), "/monitor"; present {
		return s.alerts.Raise(ctx, c)
	}
	return s.alerts.Clear(ctx, c.Kind, c.About, c.Subject)
}

// watchParts leaves the reasons, which may name hosts and paths, to the system administrator's page.
func (s *Service) watchParts(ctx context.Context, now time.Time, _ Thresholds) error {
	disk, err := s.health.Disk()
	err = errors.Join(err, s.own(ctx, disk.Free < min(disk.Size/lowShare, plenty) && disk.Free >= s.health.MinFree, alerts.Cause{
		Kind: alerts.DiskLow, About: "part/disk", For: 5 * time.Minute,
		Text: say("The data folder's disk on %s has %d of %d MB free.", "%s 上数据目录所在磁盘剩余 %d MB，共 %d MB。", s.platform.Cluster.Name(), disk.Free>>20, disk.Size>>20),
	}))
	for _, part := range s.health.Parts() {
		err = errors.Join(err, s.own(ctx, !part.Up && now.Sub(part.Since) >= blip, alerts.Cause{
			Kind: alerts.Health, About: "part/" + part.Name, For: 5 * time.Minute,
			Text: say("%s: down, as seen from %s.", "%s不可用（由 %s 检测）。", health.Parts.Label(part.Name), s.platform.Cluster.Name()),
		}))
	}
	return err
}
