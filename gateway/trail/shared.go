package trail

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
)

// Where a node has several gateways their journals are in its database, so that no line depends on
// one machine's disk. Any gateway may close any journal and seal it; its writer then starts another.

const (
	// orphansEvery is how often a gateway looks for journals whose writers have died.
	orphansEvery = 15 * time.Second
	frameTimeout = 30 * time.Second
	// maxReopenings bounds how often one line finds its journal closed.
	maxReopenings = 20
)

var errClosed = errors.New("another gateway has closed the journal")

// sharedFile is a journal in the database.
type sharedFile struct {
	db *sql.DB
	id string

	mu      sync.Mutex
	start   int
	pending []byte
}

func (l *Log) createShared(ctx context.Context, id string, minute int64) (medium, error) {
	ctx, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	_, err := l.platform.DB.ExecContext(ctx, "INSERT INTO log_journals (id, kind, minute) VALUES ($1, $2, $3)", id, l.kind.Name, minute)
	return &sharedFile{db: l.platform.DB, id: id}, err
}

func (f *sharedFile) append(frame []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = append(f.pending, frame...)
	return nil
}

// sync takes no frame beyond end, whose line would otherwise be kept though its own round might fail.
func (f *sharedFile) sync(end int) error {
	f.mu.Lock()
	start, frames := f.start, f.pending[:end-f.start]
	f.start, f.pending = end, f.pending[len(frames):]
	f.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), frameTimeout)
	defer cancel()
	kept, err := store.All(ctx, f.db, store.Value[bool],
		"INSERT INTO log_frames (journal, start, frames) SELECT id, $2, $3 FROM log_journals WHERE id = $1 AND NOT closed FOR SHARE RETURNING TRUE",
		f.id, start, frames)
	if err == nil && len(kept) == 0 {
		return errClosed
	}
	return err
}

func (f *sharedFile) close() {
	ctx, cancel := context.WithTimeout(context.Background(), frameTimeout)
	defer cancel()
	_, _ = f.db.ExecContext(ctx, "UPDATE log_journals SET closed = TRUE WHERE id = $1", f.id) // else it closes with its minute
}

// sealShared seals the journals that are closed, and those of minutes before one. A node on SQLite
// has some only if it was restored from one on PostgreSQL.
func (l *Log) sealShared(ctx context.Context, before int64) error {
	db := l.platform.DB
	ids, err := store.All(ctx, db, store.Value[string], "SELECT id FROM log_journals WHERE kind = $1 AND (closed OR minute < $2) ORDER BY minute, id", l.kind.Name, before)
	for _, id := range ids {
		err = errors.Join(err, l.sealSharedPart(ctx, id))
	}
	return err
}

func (l *Log) sealSharedPart(ctx context.Context, id string) error {
	db := l.platform.DB
	if _, err := db.ExecContext(ctx, "UPDATE log_journals SET closed = TRUE WHERE id = $1", id); err != nil {
		return err
	}
	frames, err := store.All(ctx, db, store.Value[[]byte], "SELECT frames FROM log_frames WHERE journal = $1 ORDER BY start", id)
	if err == nil && len(frames) > 0 {
		err = l.sealPart(ctx, id, bytes.Join(frames, nil))
	}
	if err == nil {
		_, err = db.ExecContext(ctx, "DELETE FROM log_journals WHERE id = $1", id)
	}
	return err
}
