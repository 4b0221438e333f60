package main

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/embedded"
)

// later is what a ledger that went on after the backup shows.
type later struct {
	Height uint64 `json:"height"`
	backup.Lack
}

func reach(ctx context.Context, path string) error {
	profile, err := ledger.ReadProfile(path)
	if err == nil {
		_, err = heightOf(ctx, profile)
	}
	return err
}

// takeLaterLedger accepts the ledger's own folder, or the data folder around it.
func takeLaterLedger(from, data string, header backup.Header) error {
	if header.Ledger != backup.Embedded {
		return errors.New("this node's ledger is not embedded; the later blocks come from its network")
	}
	if inner := filepath.Join(from, "ledger"); embedded.Exists(inner) {
		from = inner
	}
	return embedded.Extend(filepath.Join(data, "ledger"), from)
}

// catchUp opens the restored node without starting its work, so a trial restore sends nothing to anyone.
func (s *serving) catchUp(c *call, site *site, report *restored) (err error) {
	ctx, log := c.Context(), slog.New(slog.NewTextHandler(c.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))
	if site.withPeer {
		report.note("Start it with `catalogchain network up --data %s`, once the old machine is off for good.", filepath.Dir(site.root))
		report.note("If a Raft network has run on meanwhile, first restart its leading orderer, which remembers more of this node's log than the backup has.")
	}
	if report.Backup.Ledger == backup.Outside {
		report.note("The archive has no blocks: others keep this node's ledger.")
	}
	s.profile = site.profile
	path, err := s.findProfile()
	switch {
	case err != nil:
		return err
	case path == "" && c.flag("later-ledger") == "":
		// Even so, an erasure may have been under way at the backup.
		report.note("The ledger ends with the backup. Repeat any erasure or revocation made since, or restore again with --later-ledger.")
		defer func() { report.Later = nil }()
	case path != "" && reach(ctx, path) != nil:
		report.note("No peer answers. The server applies later erasures when it starts, and `verify` then names the batches that the lake lacks.")
		return nil
	}
	host, err := openLedger(s.dir, path, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	g, err := gateway.Open(ctx, gateway.Config{Dir: s.dir, Conn: host.Conn, Stores: s.stores, Idle: true, Log: log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	if err := g.Erasures.Apply(ctx); err != nil {
		return err
	}
	lack, err := backup.Lacking(ctx, g.Platform)
	if err == nil {
		report.Later = &later{g.Index.Head().Height, lack}
	}
	return err
}
