package backup

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrRunning refuses a second backup beside the first.
var ErrRunning = fault.Define(fault.Conflict, "backup.running",
	"a backup is being written already; one that was cut off is given up after a minute", "已有备份正在进行；中断的备份将在一分钟后作废")

var errSilent = errors.New("it was cut off, or could not reach the database for a minute")

// The states of a backup.
const (
	Running = "running"
	Done    = "done"
	Failed  = "failed"
)

// What started a backup.
const (
	BySchedule = "schedule"
	ByRequest  = "request"
	ByCommand  = "command"
)

const beatEvery = 2 * time.Second

// Backup is the node's record of one.
type Backup struct {
	ID        int64     `json:"id"`
	State     string    `json:"state" enum:"running,done,failed"`
	Origin    string    `json:"origin" enum:"schedule,request,command"`
	StartedBy string    `json:"started_by,omitempty"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	File      string    `json:"file" doc:"Where it was written; - is standard output"`
	Files     int64     `json:"files" doc:"Copied so far"`
	Bytes     int64     `json:"bytes" doc:"Copied so far, before compression"`
	Total     int64     `json:"total" doc:"Bytes to copy"`
	Digest    string    `json:"digest,omitempty" doc:"Of the archive"`
	Failure   string    `json:"failure,omitempty"`
}

const selectBackups = "SELECT id, state, origin, started_by, started_at, heard_at, file, files, bytes, total, digest, failure FROM backups "

func scan(row store.Row) (b Backup, err error) {
	var started, heard int64
	err = row.Scan(&b.ID, &b.State, &b.Origin, &b.StartedBy, &started, &heard, &b.File, &b.Files, &b.Bytes, &b.Total, &b.Digest, &b.Failure)
	if b.State == Running && time.Since(time.UnixMilli(heard)) > platform.BackupSilence {
		b.State, b.Failure = Failed, errSilent.Error()
	}
	if b.StartedAt = time.UnixMilli(started).UTC(); b.State != Running {
		b.EndedAt = time.UnixMilli(heard).UTC()
	}
	return b, err
}

func load(ctx context.Context, q store.Querier, id int64) (Backup, error) {
	return scan(q.QueryRowContext(ctx, selectBackups+"WHERE id = $1", id))
}

func begin(ctx context.Context, tx *sql.Tx, b Backup) (id int64, err error) {
	if busy, err := platform.BackingUp(ctx, tx); err != nil {
		return 0, err
	} else if busy {
		return 0, ErrRunning.New()
	}
	if id, err = store.Value[int64](tx.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) + 1 FROM backups")); err != nil {
		return 0, err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO backups (id, state, origin, started_by, started_at, heard_at, file) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		id, Running, b.Origin, b.StartedBy, b.StartedAt.UnixMilli(), time.Now().UnixMilli(), b.File)
	return id, err
}

// Output takes an archive through write, and returns once the archive is safe there.
type Output func(write func(io.Writer) error) error

// Take writes a backup for a command, and records it under the name file. watch is shown its progress.
func (s Source) Take(ctx context.Context, file string, out Output, keys []string, watch func(bytes, total int64)) (Backup, error) {
	var id int64
	err := store.Tx(ctx, s.DB, func(tx *sql.Tx) (err error) {
		id, err = begin(ctx, tx, Backup{Origin: ByCommand, StartedAt: time.Now(), File: file})
		return err
	})
	if err == nil {
		err = s.run(ctx, id, out, keys, watch)
	}
	if err != nil {
		return Backup{}, err
	}
	return load(ctx, s.DB, id)
}

// run writes the backup that begin has recorded, and keeps that record alive, which is what holds
// back deletions from the lake.
func (s Source) run(ctx context.Context, id int64, out Output, keys []string, watch func(bytes, total int64)) error {
	var p progress
	beat := func() error {
		now := time.Now()
		_, err := store.Value[int64](s.DB.QueryRowContext(ctx,
			"UPDATE backups SET heard_at = $1, files = $2, bytes = $3, total = $4 WHERE id = $5 AND heard_at > $6 RETURNING id",
			now.UnixMilli(), p.files.Load(), p.bytes.Load(), p.total.Load(), id, now.Add(-platform.BackupSilence).UnixMilli()))
		if errors.Is(err, sql.ErrNoRows) {
			return errSilent
		}
		return err
	}
	writing, stop := context.WithCancelCause(ctx)
	var beating sync.WaitGroup
	beating.Go(func() {
		for tick := time.Tick(beatEvery); ; watch(p.bytes.Load(), p.total.Load()) {
			select {
			case <-writing.Done():
				return
			case <-tick:
			}
			if err := beat(); errors.Is(err, errSilent) { // after any other, the next may be in time
				stop(err)
			}
		}
	})
	digest := sha256.New()
	err := out(func(w io.Writer) error { return s.write(writing, id, io.MultiWriter(w, digest), keys, &p, beat) })
	end := Backup{State: Done, Digest: lake.NameDigest(digest.Sum(nil))}
	if err != nil {
		err = cmp.Or(context.Cause(writing), err)
		end = Backup{State: Failed, Failure: err.Error()}
	}
	stop(nil)
	beating.Wait()
	_, recording := s.DB.ExecContext(context.WithoutCancel(ctx), "UPDATE backups SET state = $1, heard_at = $2, digest = $3, failure = $4 WHERE id = $5",
		end.State, time.Now().UnixMilli(), end.Digest, end.Failure, id)
	return errors.Join(err, recording)
}
