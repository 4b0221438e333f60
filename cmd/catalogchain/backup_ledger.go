package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/network/fabric"
)

// ledgerPatience bounds the wait for a ledger that backup and restore can do without.
const ledgerPatience = 10 * time.Second

func (s *serving) nodeID() (string, error) {
	path, err := s.findProfile()
	if err != nil || path == "" {
		return embeddedMSP, err
	}
	profile, err := ledger.ReadProfile(path)
	return profile.MSPID, err
}

// ledgerToKeep says what a backup holds of the node's ledger.
func (s *serving) ledgerToKeep(ctx context.Context) (backup.Ledger, error) {
	// A node that has moved to Fabric still has its first chain here.
	kept := backup.Ledger{Kind: backup.Embedded, Node: embeddedMSP, Trees: []backup.Tree{
		{Dir: filepath.Join(s.dir, "ledger"), Name: backup.DataFolder + "/ledger", Skip: embedded.Derived()},
	}}
	file, err := s.findProfile()
	if err != nil || file == "" {
		return kept, err
	}
	profile, err := ledger.ReadProfile(file)
	if err != nil {
		return kept, err
	}
	kept.Node = profile.MSPID
	kept.Height, _ = heightOf(ctx, profile) // a ledger that is down is no reason to go without a backup
	folders, err := fabric.LastingOf(file)
	if err != nil {
		return kept, err
	}
	if folders == nil {
		kept.Kind = backup.Outside
		kept.Trees = append(kept.Trees, backup.Tree{Dir: filepath.Join(s.dir, memberDir, "authority"), Name: path.Join(backup.DataFolder, memberDir, "authority")})
		kept.Files, err = portable(profile)
		return kept, err
	}
	kept.Kind = backup.Fabric
	for _, folder := range folders {
		dir := filepath.Join(filepath.Dir(file), folder.Name)
		kept.Trees = append(kept.Trees, backup.Tree{Dir: dir, Name: path.Join(backup.FabricFolder, folder.Name), Skip: append(folder.Skip, below(dir, s.dir))})
	}
	return kept, nil
}

func heightOf(ctx context.Context, profile ledger.Profile) (uint64, error) {
	conn, err := ledger.Dial(profile)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, ledgerPatience)
	defer cancel()
	height, err := conn.Height(ctx)
	return height, errors.Join(err, conn.Close())
}

// portable gives a profile and the files that it names as `node join` lays them out, so that the
// restored folder reaches its ledger with nothing from the old machine.
func portable(profile ledger.Profile) (files map[string][]byte, err error) {
	files = map[string][]byte{}
	named := map[string]*string{"gateway.pem": &profile.Certificate, "gateway.key": &profile.Key}
	for i := range profile.Peers {
		named[fmt.Sprintf("peer%d-ca.pem", i+1)] = &profile.Peers[i].TLSCA
	}
	for name, file := range named {
		if files[path.Join(backup.DataFolder, memberDir, name)], err = os.ReadFile(*file); err != nil {
			return nil, err
		}
		*file = name
	}
	files[filepath.ToSlash(memberProfile(backup.DataFolder))], err = yaml.Marshal(profile)
	return files, err
}
