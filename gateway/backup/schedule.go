package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	tendEvery  = time.Minute
	retryAfter = time.Hour

	stampLayout = "20060102-150405"
	extension   = ".tar.zst.age"
)

// Run writes the backups that are due or asked for, until ctx ends. They are not jobs, which any of
// a node's gateways might take: only this one has the folder, and perhaps the ledger.
func (s *Service) Run(ctx context.Context) {
	tick := time.Tick(tendEvery)
	for err := s.Tend(ctx, time.Now()); ; {
		if err != nil && ctx.Err() == nil {
			s.platform.Log.Error("backing up", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
			err = s.Tend(ctx, time.Now())
		case b := <-s.begun:
			err = s.work(ctx, b)
		}
	}
}

// FileName is the name of a node's archive from some time.
func FileName(node string, at time.Time) string {
	return namePrefix(node) + at.In(platform.Zone).Format(stampLayout) + extension
}

func namePrefix(node string) string { return "catalogchain-" + node + "-" }

func (s *Service) fileAt(at time.Time) string {
	return filepath.Join(s.Config.Dir, FileName(s.platform.NodeID, at))
}

// Tend writes the day's backup if it is due, which it stays while the node is off, and keeps the alert true.
func (s *Service) Tend(ctx context.Context, now time.Time) error {
	if err := s.alert(ctx); err != nil || s.Config.Dir == "" {
		return err
	}
	local := now.In(platform.Zone)
	due := time.Date(local.Year(), local.Month(), local.Day(), s.Config.Hour, 0, 0, 0, platform.Zone)
	if due.After(now) {
		due = due.AddDate(0, 0, -1)
	}
	// The earlier archives lack a rotation's root, and the key of a lake that is left out.
	if rotated := s.platform.Keys.Newest().CreatedAt.Truncate(time.Millisecond); rotated.After(due) && !rotated.After(now) {
		due = rotated
	}
	last, err := s.latest(ctx, "WHERE origin = 'schedule'")
	if err != nil || last != nil && !last.StartedAt.Before(due) && (last.State != Failed || now.Sub(last.StartedAt) < retryAfter) {
		return err
	}
	b, err := s.start(ctx, Backup{Origin: BySchedule, StartedAt: now})
	if err == nil {
		return s.work(ctx, b)
	} else if ErrRunning.Is(err) {
		return nil
	}
	return err
}

// alert stands for as long as the latest backup to have ended, a command's too, is a failure.
func (s *Service) alert(ctx context.Context) error {
	last, err := s.latest(ctx, "")
	switch {
	case err != nil || last == nil || last.State == Running:
		return err
	case last.State == Done:
		return s.alerts.Clear(ctx, alerts.Backup, s.platform.NodeID, "")
	}
	return s.alerts.Raise(ctx, alerts.Cause{Kind: alerts.Backup, About: s.platform.NodeID, Link: "/backups", Text: fault.Text{
		EN: fmt.Sprintf("Backup %d failed: %s", last.ID, last.Failure), ZH: fmt.Sprintf("备份 %d 失败：%s", last.ID, last.Failure),
	}})
}

func (s *Service) work(ctx context.Context, b Backup) (err error) {
	source := Source{Dir: s.platform.Dir, DB: s.platform.DB, Ledger: s.Config.Ledger, Program: s.Config.Program}
	if !s.Config.WithoutLake {
		source.Lake = s.platform.Lake.Store()
	}
	if err = source.run(ctx, b.ID, ToFile(b.File), s.Config.Keys, func(int64, int64) {}); err == nil {
		err = s.prune(b.StartedAt)
	}
	return errors.Join(err, s.alert(ctx))
}

// ToFile is the output to a file that appears only when it is whole. Its folder must exist: one that
// does not is most likely a disk that is not mounted.
func ToFile(path string) Output {
	return func(write func(io.Writer) error) error {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return err
		}
		file, err := durable.Create(path)
		if err != nil {
			return err
		}
		defer file.Abort()
		if err := write(file); err != nil {
			return err
		}
		return file.Commit()
	}
}

// prune follows a backup that is done, so the folder never loses its last. It deletes this node's
// archives past their term, and what a crash left a day ago or more.
func (s *Service) prune(now time.Time) error {
	entries, err := os.ReadDir(s.Config.Dir)
	for _, entry := range entries {
		var old bool
		if made, other := time.ParseInLocation(stampLayout+extension, strings.TrimPrefix(entry.Name(), namePrefix(s.platform.NodeID)), platform.Zone); other == nil {
			old = entry.Name() == FileName(s.platform.NodeID, made) && s.Config.KeepDays > 0 && made.AddDate(0, 0, s.Config.KeepDays).Before(now)
		} else if info, gone := entry.Info(); gone == nil && durable.IsTemporary(entry.Name()) {
			old = info.ModTime().AddDate(0, 0, 1).Before(now)
		}
		if old {
			err = errors.Join(err, os.Remove(filepath.Join(s.Config.Dir, entry.Name())))
		}
	}
	return err
}
