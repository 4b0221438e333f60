package backup

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/trail"
)

// moment is a node as it was at one instant, but for the lake, of which it has the names.
type moment struct {
	at      time.Time
	files   pins
	scratch string
	// lakeList has those names in JSON, since they may not fit in memory.
	lakeList *os.File
	bytes    int64
}

// ownTrees are the parts of a data folder that nothing else could give again.
func (s Source) ownTrees() (trees []Tree) {
	dir, names := s.Dir, []string{"tls", "logs"}
	if _, local := s.Lake.(lake.Folder); local {
		names = append(names, uploads)
	}
	for _, name := range names {
		trees = append(trees, Tree{Dir: filepath.Join(dir, name), Name: DataFolder + "/" + name})
	}
	// A stream's index.db describes messages as of another moment, and is made again from them.
	return append(trees, Tree{Dir: filepath.Join(dir, "queue"), Name: DataFolder + "/queue", Skip: []string{"*/jetstream/*/streams/*/msgs/index.db"}})
}

// take fixes the moment. Every piece of work passes through the database on its way between queue,
// journals, lake and ledger. So while its write lock is held, for as long as opening the other files
// takes, together they are in a state from which the node recovers as it does after a crash.
func (s Source) take(ctx context.Context, id int64, trees []Tree) (m *moment, err error) {
	m = &moment{scratch: filepath.Join(s.Dir, lake.StagingFolder, "backup")}
	if err := errors.Join(os.RemoveAll(m.scratch), os.MkdirAll(m.scratch, 0o700)); err != nil {
		return m, err
	}
	var snapshot *sql.Tx
	err = store.Tx(ctx, s.DB, func(*sql.Tx) error {
		for _, tree := range trees {
			files, err := tree.pin()
			if m.files = append(m.files, files...); err != nil {
				return err
			}
		}
		m.at = time.Now().UTC().Truncate(time.Second)
		snapshot, err = store.Snapshot(ctx, s.DB)
		return err
	})
	if snapshot != nil {
		defer func() { _ = snapshot.Rollback() }() // it only read
	}
	if err != nil {
		return m, err
	}
	if err := m.copyDatabase(ctx, s.DB, snapshot, id); err != nil {
		return m, err
	}
	for _, file := range m.files {
		m.bytes += file.info.Size()
	}
	// A file is in the lake before any record names it, and platform.AwaitBackup keeps it there.
	return m, m.listLake(ctx, s.Lake, snapshot)
}

// copyDatabase writes either engine's rows to a new SQLite file, which thus has no deleted ones in its free pages.
func (m *moment) copyDatabase(ctx context.Context, from *sql.DB, snapshot *sql.Tx, id int64) error {
	to, err := store.Open(filepath.Join(m.scratch, DatabaseFile))
	if err != nil {
		return err
	}
	if _, err = jobs.CopySnapshot(ctx, from, snapshot, to); err == nil {
		// Whoever reads this copy has the whole archive.
		_, err = to.ExecContext(ctx, "UPDATE backups SET state = $1 WHERE id = $2", Done, id)
	}
	if err := errors.Join(err, to.Close()); err != nil {
		return err
	}
	files, err := Tree{Dir: m.scratch, Name: DataFolder}.pin()
	m.files = append(m.files, files...)
	return err
}

func (m *moment) listLake(ctx context.Context, files lake.Store, snapshot *sql.Tx) (err error) {
	if m.lakeList, err = os.Create(filepath.Join(m.scratch, "lake.jsonl")); err != nil || files == nil {
		return err
	}
	list := bufio.NewWriter(m.lakeList)
	for stored, err := range files.List(ctx, "") {
		if err != nil {
			return err
		} else if strings.HasPrefix(stored.Name, lake.StagingFolder+"/") && !strings.HasPrefix(stored.Name, uploads+"/") {
			continue // files on trial, which nothing keeps
		}
		// No search would find a log's part that was sealed after the moment, so it would look hidden.
		if later, err := trail.Unsealed(ctx, snapshot, stored.Name); err != nil {
			return err
		} else if later {
			continue
		}
		if err := json.NewEncoder(list).Encode(stored.Name); err != nil {
			return err
		}
		m.bytes += stored.Size
	}
	if err := list.Flush(); err != nil {
		return err
	}
	_, err = m.lakeList.Seek(0, io.SeekStart)
	return err
}

func (m *moment) release() error {
	m.files.close()
	_ = m.lakeList.Close() // it may never have been made
	return os.RemoveAll(m.scratch)
}
