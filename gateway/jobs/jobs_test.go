package jobs

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/store"
)

type count struct{ N int }

func (count) Kind() string                 { return "count" }
func (count) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: "counts"} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newQueue returns a queue that never polls, so a job runs only if it is woken for.
func newQueue(t *testing.T) (*Queue, <-chan int) {
	t.Helper()
	db, err := store.Open(filepath.Join(t.TempDir(), "db"))
	must(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	alone, err := cluster.Join(t.Context(), db, cluster.Profile{}, log)
	must(t, err)
	q, err := New(t.Context(), db, alone, log)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(q.Stop(context.Background()), db.Close())) })
	must(t, q.client.Queues().Add("counts", river.QueueConfig{MaxWorkers: 2, FetchPollInterval: time.Hour}))
	ran := make(chan int, 100)
	Handle(q, func(_ context.Context, job *river.Job[count]) error {
		ran <- job.Args.N
		return nil
	})
	return q, ran
}

func expect(t *testing.T, ran <-chan int, want int) {
	t.Helper()
	select {
	case got := <-ran:
		if got != want {
			t.Fatalf("job %d ran, want %d", got, want)
		}
	case <-time.After(20 * time.Second):
		t.Fatalf("job %d did not run", want)
	}
}

func TestJobsStartOnCommitWithoutPolling(t *testing.T) {
	q, ran := newQueue(t)
	must(t, q.Start(t.Context()))
	undone := errors.New("undone")
	err := store.Tx(t.Context(), q.db, func(tx *sql.Tx) error {
		return errors.Join(q.EnqueueTx(t.Context(), tx, count{-1}), undone)
	})
	if !errors.Is(err, undone) {
		t.Fatal(err)
	}
	for n := range 50 {
		must(t, q.Enqueue(t.Context(), count{n}))
		expect(t, ran, n)
	}
}

func TestJobCutOffByCrashRunsAtStart(t *testing.T) {
	q, ran := newQueue(t)
	must(t, q.Enqueue(t.Context(), count{7}))
	_, err := q.db.Exec("UPDATE river_job SET state = 'running', attempt = 1, attempted_at = CURRENT_TIMESTAMP")
	must(t, err)
	must(t, q.Start(t.Context()))
	expect(t, ran, 7)
}

func TestJobStrandedByAnOutageRunsAgain(t *testing.T) {
	q, ran := newQueue(t)
	must(t, q.Start(t.Context()))
	must(t, store.Tx(t.Context(), q.db, func(tx *sql.Tx) error {
		must(t, q.EnqueueTx(t.Context(), tx, count{7}))
		_, err := tx.Exec("UPDATE river_job SET state = 'running', attempt = 1, attempted_at = CURRENT_TIMESTAMP")
		return err
	}))
	go q.freeStranded(t.Context(), 20*time.Millisecond)
	for deadline := time.Now().Add(20 * time.Second); len(ran) == 0 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		q.wake("counts")
	}
	expect(t, ran, 7)
}

type tick struct{}

func TestFailureOnAFullDiskIsNotCounted(t *testing.T) {
	q, _ := newQueue(t)
	ran, looks := make(chan int, 2), 0
	q.DiskFull = func() bool { looks++; return looks < 3 }
	Handle(q, func(_ context.Context, job *river.Job[tick]) error {
		if ran <- job.Attempt; looks == 0 {
			return errors.New("no room")
		}
		return nil
	})
	must(t, q.Enqueue(t.Context(), tick{}))
	must(t, q.Start(t.Context()))
	expect(t, ran, 1)
	expect(t, ran, 1)
}

func (tick) Kind() string { return "tick" }

func TestPeriodicJobRunsAfterStart(t *testing.T) {
	q, _ := newQueue(t)
	ran := make(chan int, 1)
	Handle(q, func(context.Context, *river.Job[tick]) error { ran <- 1; return nil })
	q.Every(time.Hour, tick{})
	must(t, q.Start(t.Context()))
	expect(t, ran, 1)
}
