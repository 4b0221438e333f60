package gateway

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/s3"
	"github.com/catalogchain/catalogchain/gateway/store"
)

const (
	// DatabaseFile is the SQLite database in a data folder, and LakeFolder the lake.
	DatabaseFile, LakeFolder = "catalogchain.db", "lake"
	// MovedSuffix names the note that a move leaves beside either.
	MovedSuffix = ".moved"

	lakeFact = "lake"
)

// Stores says where a node keeps what all its gateways share. The zero value keeps it in the data folder.
type Stores struct {
	// Database is a postgres:// address.
	Database string
	Lake     s3.Config
}

// OpenDatabase opens the database of the node whose data folder is dir.
func (s Stores) OpenDatabase(ctx context.Context, dir string) (*sql.DB, error) {
	if s.Database != "" {
		return store.OpenPostgreSQL(ctx, s.Database)
	}
	path := filepath.Join(dir, DatabaseFile)
	if err := refuseMoved(path, "database"); err != nil {
		return nil, err
	}
	return store.Open(path)
}

// OpenLake opens where that node's lake lies.
func (s Stores) OpenLake(ctx context.Context, dir string) (lake.Store, error) {
	if s.Lake.URL != "" {
		return s3.Open(ctx, s.Lake)
	}
	path := filepath.Join(dir, LakeFolder)
	return lake.Folder(path), refuseMoved(path, "lake")
}

// refuseMoved keeps a node from going back to a store that has stood still since it was moved.
func refuseMoved(path, setting string) error {
	if to, err := os.ReadFile(path + MovedSuffix); err == nil {
		return fmt.Errorf("this node's %s was moved to %s; give the setting %s", setting, strings.TrimSpace(string(to)), setting)
	}
	return nil
}

// refuseUnmoved keeps a node from starting afresh in an outside store while its data is still in its folder.
func (s Stores) refuseUnmoved(ctx context.Context, dir string) error {
	unmoved := func(name string) bool { return refuseMoved(filepath.Join(dir, name), name) == nil }
	if _, err := os.Stat(filepath.Join(dir, DatabaseFile)); err == nil && s.Database != "" && unmoved(DatabaseFile) {
		return fmt.Errorf("%s has a database of its own; run `catalogchain move database` first", dir)
	}
	if s.Lake.URL != "" && unmoved(LakeFolder) {
		for range lake.Folder(filepath.Join(dir, LakeFolder)).List(ctx, "batches") {
			return fmt.Errorf("%s has a lake of its own; run `catalogchain move lake` first", dir)
		}
	}
	return nil
}

// NoteLake tells a node's database that its lake is now this one.
func (s Stores) NoteLake(ctx context.Context, db *sql.DB) error {
	return cluster.SetFact(ctx, db, lakeFact, s.lakeName())
}

// lakeName leaves out the host, since gateways may reach one store by several.
func (s Stores) lakeName() string {
	address, err := url.Parse(s.Lake.URL)
	if s.Lake.URL == "" || err != nil {
		return "on a disk"
	}
	return "in the bucket " + strings.Trim(address.Path, "/")
}
