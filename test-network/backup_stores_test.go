package testnetwork

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// An archive is the same whatever the node's stores, so it can be restored into any.
func TestBackupRestoreOnPostgreSQLAndS3(t *testing.T) {
	t.Parallel()
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		t.Skip("the stores do not depend on the ledger's host")
	}
	server, objects := databases.PostgreSQL(t), databases.S3(t)
	stores := func(prefix string) []string {
		database := gatewaytest.NewDatabase(t, server.URL)
		return []string{"--config", harness.File(t, "node.yaml", fmt.Sprintf("database: %s\nlake: %s/%s\nlake-access-key: %s\nlake-secret-key: %s\nlake-ca: %s\n",
			database, objects.Lake.URL, prefix, objects.Lake.AccessKey, objects.Lake.SecretKey, objects.Lake.CA))}
	}
	first, second := stores("first"), stores("second")
	b := &backedUp{job: &job{t: t, node: harness.Serve(t, first...)}}
	b.identity, b.key = newOperatorKey(t)
	provider := b.node.Agency("民政局")
	code, _ := sharedList(t, b.node, provider, 2)
	archive, bare := filepath.Join(t.TempDir(), "whole"), filepath.Join(t.TempDir(), "bare")
	b.backup(t, append(first, "-o", archive)...).Want(t, 0)
	b.backup(t, append(first, "-o", bare, "--backup-without-lake")...).Want(t, 0)
	b.node.Stop()

	const passed = "every byte and row root of 1 batches"
	firstLake := []string{"--lake", objects.Lake.URL + "/first"}
	b.restore(t, archive, place(t)).Want(t, 0, passed)
	b.restore(t, archive, place(t), first...).Want(t, 1, "already holds a node's data")
	b.restore(t, archive, place(t), slices.Concat(second, firstLake)...).Want(t, 1, "--lake is not empty")
	b.restore(t, bare, place(t)).Want(t, 1, "this backup has no lake")
	b.restore(t, bare, place(t), slices.Concat(stores("third"), firstLake)...).Want(t, 0, passed)

	// A refusal after the whole lake was written leaves bucket and database fit for the next try.
	b.restore(t, archive, place(t), append(second, "--later-ledger", t.TempDir())...).Want(t, 1, "Nothing was restored")
	dir := place(t)
	b.restore(t, archive, dir, second...).Want(t, 0, passed)
	for _, name := range []string{"catalogchain.db", "lake"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			t.Errorf("the folder has a %s of its own", name)
		}
	}
	owner := b.node.At(t, dir, second...).As(access.Approver, provider.ID)
	if file := owner.Download("POST "+harness.EntryPath(code)+"/exports", harness.Fields{"reason": "恢复后核对"}); !bytes.HasSuffix(file, []byte("PAR1")) {
		t.Errorf("the copy exports %.40q", file)
	}
}
