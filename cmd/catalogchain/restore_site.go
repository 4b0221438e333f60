package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/network/fabric"
)

// restoringDir holds a node until all of it is there. It is inside the target, which may be a disk
// of its own, and a server refuses a folder that has it.
const restoringDir = ".restoring"

// site is where a restore puts a node.
type site struct {
	// root is the folder that is filled: the data folder or, if withPeer, the Fabric node's.
	root     string
	withPeer bool
	made     bool
	// profile is that of a ledger which was there already.
	profile string
	stores  gateway.Stores
	// bucket is set if the lake goes to S3.
	bucket lake.Store
}

// siteFor refuses a folder, database or bucket that holds anything: none is ever written over.
func (s *serving) siteFor(ctx context.Context, header backup.Header) (*site, error) {
	site := &site{root: s.dir, stores: s.stores}
	if _, err := os.Stat(s.profile); err == nil {
		site.profile = s.profile
	} else if site.profile = fabric.ProfileOf(s.dir); site.profile == "" && header.Ledger == backup.Fabric {
		if site.root, site.withPeer = fabric.NodeFolderFor(s.dir, header.Node), true; site.root == "" {
			return nil, fmt.Errorf("this is the Fabric node %[1]s, with its peer: give --data NETWORK/%[1]s/gateway/data, where NETWORK is a folder for the network commands; "+
				"or, to restore only its gateway, name the node's profile with --fabric", header.Node)
		}
	}
	if site.profile != "" {
		if profile, err := ledger.ReadProfile(site.profile); err != nil {
			return nil, err
		} else if header.Ledger == backup.Embedded || profile.MSPID != header.Node {
			return nil, fmt.Errorf("%s is of the node %s on a network, but the backup is of %s (%s ledger)", site.profile, profile.MSPID, header.Node, header.Ledger)
		}
	}
	entries, err := os.ReadDir(site.root)
	if site.made = errors.Is(err, fs.ErrNotExist); err != nil && !site.made {
		return nil, err
	}
	if entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name() == "lost+found" }); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty: it holds %s. Move that aside, or restore to another folder", site.root, entries[0].Name())
	}
	if err := errors.Join(site.checkDatabase(ctx), site.checkLake(ctx, header)); err != nil {
		return nil, err
	}
	if err := durable.MkdirAll(site.root); err != nil {
		return nil, err
	}
	return site, os.Mkdir(site.stage(), 0o700) // fails for the second of two restores at once
}

func (s *site) checkDatabase(ctx context.Context) error {
	if s.stores.Database == "" {
		return nil
	}
	db, err := s.stores.OpenDatabase(ctx, "")
	if err != nil {
		return err
	}
	used, err := store.Used(ctx, db)
	if used {
		err = fmt.Errorf("--database: %w; restore to a new one", store.ErrNotEmpty)
	}
	return errors.Join(err, db.Close())
}

func (s *site) checkLake(ctx context.Context, header backup.Header) error {
	if header.WithoutLake && s.stores.Lake.URL == "" {
		return errors.New("this backup has no lake; name the bucket that holds it, or its copy, with --lake")
	} else if header.WithoutLake || s.stores.Lake.URL == "" {
		return nil
	}
	bucket, err := s.stores.OpenLake(ctx, "")
	if err != nil {
		return err
	}
	for stored, err := range bucket.List(ctx, "") {
		if err == nil {
			err = fmt.Errorf("--lake is not empty: it holds %s. Restore to another bucket or prefix", stored.Name)
		}
		return err
	}
	s.bucket = bucket
	return nil
}

func (s *site) stage() string { return filepath.Join(s.root, restoringDir) }

func (s *site) target() backup.Target {
	if s.withPeer {
		return backup.Target{Data: (&fabric.Node{Dir: s.stage()}).GatewayData(), Fabric: s.stage(), Lake: s.bucket}
	}
	return backup.Target{Data: s.stage(), Lake: s.bucket}
}

// verify checks the copy against the chain as far as it went at the backup. It gives no report if
// that chain is neither on this disk nor within reach.
func (s *site) verify(c *call, header backup.Header) (*audit.Report, error) {
	f := verifyFlags{serving: &serving{dir: s.target().Data, profile: s.profile, stores: gateway.Stores{Lake: s.stores.Lake}}, checkpoint: c.flag("checkpoint")}
	if header.Ledger != backup.Embedded && !s.withPeer {
		path, err := f.findProfile()
		if err != nil {
			return nil, err
		}
		if f.upTo = header.Height; fabric.PeerDataOf(path) == "" && reach(c.Context(), path) != nil {
			return nil, nil //nolint:nilerr // the files are worth having without it
		}
	}
	f.past = header.Ledger != backup.Embedded
	return f.check(c.Command)
}

func (s *site) publish(ctx context.Context, header backup.Header) error {
	file := databaseIn(s.target().Data)
	db, err := store.Open(file)
	if err != nil {
		return err
	}
	err = errors.Join(s.stores.NoteLake(ctx, db), activity.Leave(ctx, db, "restore", "to the backup of "+platform.Clock(header.Moment)))
	if err == nil && s.stores.Database != "" {
		err = s.moveDatabase(ctx, db)
	}
	if err = errors.Join(err, db.Close()); err == nil && s.stores.Database != "" {
		err = os.Remove(file)
	}
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(s.stage())
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(s.stage(), entry.Name()), filepath.Join(s.root, entry.Name())))
	}
	if err != nil {
		return err
	}
	return durable.RemoveAll(s.stage())
}

func (s *site) moveDatabase(ctx context.Context, from *sql.DB) error {
	to, err := s.stores.OpenDatabase(ctx, "")
	if err != nil {
		return err
	}
	_, err = jobs.CopyDatabase(ctx, from, to)
	return errors.Join(err, to.Close())
}

// abandon deletes all that was written. The folder and the bucket were empty before.
func (s *site) abandon(ctx context.Context) error {
	err := os.RemoveAll(s.stage())
	if s.made {
		err = errors.Join(err, os.Remove(s.root))
	}
	if s.bucket == nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	for stored, failure := range s.bucket.List(ctx, "") {
		if failure == nil {
			failure = s.bucket.Remove(ctx, stored.Name)
		}
		if failure != nil {
			return errors.Join(err, fmt.Errorf("emptying --lake again: %w", failure))
		}
	}
	return err
}
