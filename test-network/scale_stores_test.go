package testnetwork

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/s3"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openPostgreSQL(t *testing.T, address string) *sql.DB {
	t.Helper()
	db, err := store.OpenPostgreSQL(t.Context(), address)
	noError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// leasesHold has two gateways' stores in this process, with nothing else around them.
func leasesHold(t *testing.T, address string) {
	ctx, db := t.Context(), openPostgreSQL(t, address)
	var pair [2]*cluster.Cluster
	for i := range pair {
		c, err := cluster.Join(ctx, db, cluster.Profile{Setup: "alike"}, slog.New(slog.DiscardHandler))
		noError(t, err)
		defer func() { _ = c.Leave() }()
		pair[i] = c
	}

	t.Run("turns", func(t *testing.T) {
		_, err := db.ExecContext(ctx, "INSERT INTO serials (name, next) VALUES ('lease', 0), ('transaction', 0)")
		noError(t, err)
		add := func(q store.Querier, name string) error {
			n, err := store.Value[int](q.QueryRowContext(ctx, "SELECT next FROM serials WHERE name = $1", name))
			if err == nil {
				_, err = q.ExecContext(ctx, "UPDATE serials SET next = $2 WHERE name = $1", name, n+1)
			}
			return err
		}
		var adding sync.WaitGroup
		for i := range 4 {
			adding.Go(func() {
				for range 15 {
					_, err := db.ExecContext(ctx, "UPDATE serials SET next = next + 1 WHERE name = 'transaction'")
					if err := errors.Join(err, pair[i%2].Do(ctx, "adding", func(context.Context) error { return add(db, "lease") }),
						store.Tx(ctx, db, func(tx *sql.Tx) error { return add(tx, "transaction") })); err != nil {
						t.Error(err)
					}
				}
			})
		}
		adding.Wait()
		if sums, err := store.All(ctx, db, store.Value[int], "SELECT next FROM serials ORDER BY name"); !slices.Equal(sums, []int{60, 120}) {
			t.Errorf("the sums are %v: %v", sums, err)
		}
	})

	t.Run("pace", func(t *testing.T) {
		const perSecond = 20
		paces, allowed, began := []*cluster.Pace{pair[0].NewPace("calls", perSecond), pair[1].NewPace("calls", perSecond)}, 0, time.Now()
		for i := range 10 * perSecond {
			ok, err := paces[i%2].Allow(ctx, 1)
			if noError(t, err); ok {
				allowed++
			}
		}
		if most := perSecond * (1.01 + time.Since(began).Seconds()); allowed < perSecond || float64(allowed) > most {
			t.Errorf("%d calls were allowed, want %d to %.0f", allowed, perSecond, most)
		}
	})

	t.Run("copy", func(t *testing.T) {
		_, err := db.ExecContext(ctx, "INSERT INTO trials (id, agency, at, outcome) VALUES ('空', '', $1, $2), ('null', '', 0, NULL)", int64(1)<<60, []byte{})
		noError(t, err)
		file, err := store.Open(filepath.Join(t.TempDir(), "db"))
		noError(t, err)
		defer func() { _ = file.Close() }()
		copied, err := jobs.CopyDatabase(ctx, db, file)
		if noError(t, err); !slices.Contains(copied, store.Copied{Table: "trials", Rows: 2}) {
			t.Errorf("copied %v", copied)
		}
		if _, err := jobs.CopyDatabase(ctx, file, db); !errors.Is(err, store.ErrNotEmpty) {
			t.Errorf("a copy over a node's data gave %v", err)
		}
	})

	t.Run("loss", func(t *testing.T) {
		held, release, err := pair[0].TryLock(ctx, "work")
		noError(t, err)
		defer release()
		if _, _, err := pair[1].TryLock(ctx, "work"); !errors.Is(err, cluster.ErrTaken) {
			t.Fatalf("a second taker got %v", err)
		}
		_, err = db.ExecContext(ctx, endSession+"id = $1", pair[0].ID())
		noError(t, err)
		noError(t, pair[1].Do(ctx, "work", func(context.Context) error { return nil }))
		// Even work that overlooks the end of its context can no longer write.
		if err := store.Tx(context.WithoutCancel(held), db, func(*sql.Tx) error { return nil }); !errors.Is(err, store.ErrLeaseLost) {
			t.Errorf("a transaction under a lost lease gave %v", err)
		}
		if <-held.Done(); cluster.Held(held) == nil {
			t.Error("the lost lease still counts as held")
		}
		harness.Eventually(t, "the gateway to join again", func() bool { return pair[0].Check(ctx) == nil })
	})
}

// endSession does to some gateways what the server does to one that has fallen silent.
const endSession = `SELECT count(pg_terminate_backend(pid, 60000)) FROM pg_locks, gateways
	WHERE locktype = 'advisory' AND objsubid = 1 AND mode = 'ExclusiveLock' AND (CAST(classid AS BIGINT) << 32 | CAST(objid AS BIGINT)) = session AND `

// storesAgree wants the same of a folder and of an object store.
func storesAgree(t *testing.T, config s3.Config) {
	ctx := t.Context()
	for want, wrong := range map[string]func(*s3.Config){
		"no bucket": func(c *s3.Config) { c.URL += "s" }, "a wrong key": func(c *s3.Config) { c.SecretKey = "wrong" }, "no authority": func(c *s3.Config) { c.CA = "" },
	} {
		spoilt := config
		wrong(&spoilt)
		if _, err := s3.Open(ctx, spoilt); err == nil {
			t.Errorf("the store opened with %s", want)
		}
	}
	config.URL += "/alone"
	objects, err := s3.Open(ctx, config)
	noError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	large := make([]byte, 9<<20+123) // two parts
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	for _, files := range []lake.Store{lake.Folder(t.TempDir()), objects} {
		put := func(name string, content []byte, commit bool) {
			upload, err := files.Create(ctx, name)
			noError(t, err)
			defer upload.Abort()
			if _, err = upload.Write(content); err == nil && commit {
				err = upload.Commit()
			}
			noError(t, err)
		}
		want := func(folder string, names ...string) {
			t.Helper()
			var listed []string
			for file, err := range files.List(ctx, folder) {
				noError(t, err)
				listed = append(listed, file.Name)
			}
			has, err := files.Has(ctx, folder)
			if slices.Sort(listed); err != nil || !slices.Equal(listed, names) || has != (names != nil) {
				t.Fatalf("%T has %v in %s (%v, %v), want %v", files, listed, folder, has, err, names)
			}
		}
		put("a/1/large", []byte("replaced"), true)
		put("a/1/large", large, true)
		put("a/10/空 文件", nil, true)
		put("a/1/dropped", large, false)
		want("a", "a/1/large", "a/10/空 文件")
		want("a/1", "a/1/large")
		if _, _, err := files.Open(ctx, "a/1/dropped"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%T: a file that was never committed gave %v", files, err)
		}
		object, size, err := files.Open(ctx, "a/1/large")
		noError(t, err)
		for range 40 {
			offset := random.IntN(len(large))
			got := make([]byte, 1+random.IntN(3<<20)>>random.IntN(16))
			n, err := object.ReadAt(got, int64(offset))
			if end := min(offset+len(got), len(large)); size != int64(len(large)) || !bytes.Equal(got[:n], large[offset:end]) || (n < len(got)) != errors.Is(err, io.EOF) {
				t.Fatalf("%T: %d bytes from %d gave %d: %v", files, len(got), offset, n, err)
			}
		}
		noError(t, errors.Join(object.Close(), files.Remove(ctx, "a/1"), files.Remove(ctx, "never/there")))
		want("a/1")
		want("a", "a/10/空 文件")
	}
}
