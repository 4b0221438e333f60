package gateway

import (
	"context"
	"database/sql"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/s3"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// DatabaseFile is the SQLite database in a data folder.
const DatabaseFile = "catalogchain.db"

// Stores says where a node keeps what all its gateways share. The zero value keeps it in the data folder.
type Stores struct {
	// Database is a postgres:// address.
	Database string
	Lake     s3.Config
}

// OpenDatabase opens the database of the node whose data folder is dir.
func (s Stores) OpenDatabase(ctx context.Context, dir string) (*sql.DB, error) {
	if s.Database == "" {
		return store.Open(filepath.Join(dir, DatabaseFile))
	}
	return store.OpenPostgreSQL(ctx, s.Database)
}

// OpenLake opens where that node's lake lies.
func (s Stores) OpenLake(ctx context.Context, dir string) (lake.Store, error) {
	if s.Lake.URL == "" {
		return lake.Folder(filepath.Join(dir, "lake")), nil
	}
	return s3.Open(ctx, s.Lake)
}
