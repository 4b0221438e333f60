package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/store"
)

func checkFolder(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "keys")); err != nil {
		return fmt.Errorf("%s is not a node's folder: %w", dir, err)
	}
	return nil
}

// stopped keeps a server out of a node's folder until the index that it returns is closed.
func stopped(dir string) (*index.Index, error) {
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	x, err := openIndex(dir, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, fmt.Errorf("stop the node first: %w", err)
	}
	return x, nil
}

// MoveDatabase copies a stopped node's SQLite database into a new one on PostgreSQL, and reads
// every row back. The node then starts only with that one. The file stays, for the operator to delete.
func (s Stores) MoveDatabase(ctx context.Context, dir string) (copied []store.Copied, err error) {
	x, err := stopped(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, x.Close()) }()
	file := filepath.Join(dir, DatabaseFile)
	if _, err := os.Stat(file); err != nil {
		return nil, fmt.Errorf("there is no SQLite database to move: %w", err)
	}
	from, err := Stores{}.OpenDatabase(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := store.OpenPostgreSQL(ctx, s.Database)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	address, err := store.Connection(ctx, to)
	if err != nil {
		return nil, err
	}
	if copied, err = jobs.CopyDatabase(ctx, from, to); err != nil {
		return nil, err
	}
	if err := cluster.SetProgress(ctx, to, x.Head().Genesis, x.Head().Height); err != nil {
		return nil, err
	}
	// An outside broker starts the grants' topics empty, and continuing deliveries then fill them.
	if _, err := to.ExecContext(ctx, "UPDATE subscriptions SET tried = '' WHERE grant_id IN (SELECT grant_id FROM grant_topics)"); err != nil {
		return nil, err
	}
	return copied, durable.WriteFile(file+MovedSuffix, fmt.Appendf(nil, "%s on %s\n", address.Database, address.Host))
}
