package backup_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/trail"
)

func noLedger(context.Context) (backup.Ledger, error) { return backup.Ledger{}, nil }

// interrupted runs meanwhile at the first write, when the moment is fixed and nothing is copied yet.
type interrupted struct {
	archive   bytes.Buffer
	meanwhile func()
}

func (w *interrupted) Write(p []byte) (int, error) {
	if w.archive.Len() == 0 {
		w.meanwhile()
	}
	return w.archive.Write(p)
}

func TestBackups(t *testing.T) {
	n := gatewaytest.Start(t)
	ctx, source := t.Context(), backup.Source{Dir: n.Dir, DB: n.DB, Lake: n.Lake.Store(), Ledger: noLedger}
	take := func(meanwhile func()) ([]byte, error) {
		w := &interrupted{meanwhile: meanwhile}
		_, err := source.Take(ctx, "-", func(write func(io.Writer) error) error { return write(w) }, []string{key.Recipient().String()}, func(int64, int64) {})
		return w.archive.Bytes(), err
	}

	master := filepath.Join(t.TempDir(), "master.key")

	t.Run("is of one moment", func(t *testing.T) {
		grows, goes := filepath.Join(n.Dir, "queue", "grows"), filepath.Join(n.Dir, "queue", "goes")
		n.Must(errors.Join(os.MkdirAll(filepath.Dir(grows), 0o700), os.WriteFile(grows, []byte("before\x00\x00"), 0o600), os.WriteFile(goes, []byte("kept"), 0o600)))
		archive := must(take(func() {
			file := must(os.OpenFile(grows, os.O_APPEND|os.O_WRONLY, 0))
			must(file.WriteString("after"))
			n.Must(errors.Join(file.Close(), os.Remove(goes)))
			must(n.DB.ExecContext(ctx, "INSERT INTO serials (name, next) VALUES ('after', 1)"))
			if _, err := take(nil); !backup.ErrRunning.Is(err) {
				t.Errorf("a second backup: %v", err)
			}
			brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
			defer cancel()
			if err := n.AwaitBackup(brief); err == nil {
				t.Error("a deletion would not have waited")
			}
		}))
		n.Must(n.AwaitBackup(ctx))
		dir := must(unpack(t, archive))
		for name, want := range map[string]string{"grows": "before\x00\x00", "goes": "kept"} {
			if got := must(os.ReadFile(filepath.Join(dir, "queue", name))); string(got) != want {
				t.Errorf("%s holds %q", name, got)
			}
		}
		db := must(store.Open(filepath.Join(dir, backup.DatabaseFile)))
		defer db.Close()
		if must(store.Value[bool](db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM serials WHERE name = 'after')"))) || must(platform.BackingUp(ctx, db)) {
			t.Error("the copy has a later row, or thinks that it is being backed up")
		}
	})

	t.Run("has just the parts of logs that its database lists", func(t *testing.T) {
		log := trail.New(n.Platform, trail.Kind{Name: "events", Columns: []string{"account", "refusal", "amount"}})
		id := must(log.Append(ctx, trail.Line{Subject: "a"}))
		_, proof, err := log.Prove(ctx, id, func(string) bool { return true })
		n.Must(err)
		files := func() []string {
			return must(filepath.Glob(filepath.Join(must(unpack(t, must(take(func() {})))), "lake/batches/logs/events/*/*/*")))
		}
		if len(files()) == 0 {
			t.Error("a listed part is missing")
		}
		for _, statement := range []string{"DELETE FROM log_sums WHERE part = $1", "DELETE FROM log_parts WHERE id = $1"} {
			must(n.DB.ExecContext(ctx, statement, proof.Anchor))
		}
		if later := files(); len(later) > 0 {
			t.Errorf("the archive has %v", later)
		}
	})

	t.Run("fails if deletions may not have waited", func(t *testing.T) {
		archive, err := take(func() { must(n.DB.ExecContext(ctx, "UPDATE backups SET heard_at = 0 WHERE state = 'running'")) })
		if _, unpacking := unpack(t, archive); err == nil || !strings.Contains(err.Error(), "cut off") || unpacking == nil {
			t.Errorf("%v, and unpacking: %v", err, unpacking)
		}
	})

	t.Run("fails if the keys are rotated", func(t *testing.T) {
		archive, err := take(func() { n.Must(n.Keys.Rotate(keys.AES, keys.SHA256)) })
		if _, unpacking := unpack(t, archive); err == nil || !strings.Contains(err.Error(), "rotated") || unpacking == nil {
			t.Errorf("%v, and unpacking: %v", err, unpacking)
		}
	})

	t.Run("needs no master key, and upgrades no database", func(t *testing.T) {
		must(keys.Options{Master: master}.Load(filepath.Join(n.Dir, "keys")))
		dir := must(unpack(t, must(take(func() {}))))
		if ring := must(keys.Load(filepath.Join(dir, "keys"))); ring.Master() != "" || !bytes.Equal(ring.Derive("a"), n.Keys.Derive("a")) {
			t.Errorf("the copy's keys differ, or need %q", ring.Master())
		}
		file := filepath.Join(dir, backup.DatabaseFile)
		n.Must(store.CheckCurrent(ctx, "", file))
		db := must(store.Open(file))
		must(db.ExecContext(ctx, "DELETE FROM goose_db_version WHERE version_id = 26"))
		if err := errors.Join(db.Close(), store.CheckCurrent(ctx, "", file)); err == nil || !strings.Contains(err.Error(), "older version") {
			t.Errorf("an older database: %v", err)
		}
	})

	t.Run("follows a rotation", func(t *testing.T) {
		daily := backup.New(n.Platform, n.Alerts)
		daily.Config = backup.Config{Plan: backup.Plan{Dir: t.TempDir(), Keys: []string{key.Recipient().String()}}, Ledger: noLedger}
		daily.Config.Hour = (time.Now().In(platform.Zone).Hour() + 12) % 24
		tend := func() *backup.Backup {
			n.Must(daily.Tend(ctx, time.Now()))
			return must(daily.Status(ctx, gatewaytest.Auditor)).Last
		}
		before := tend()
		n.Must(n.Keys.Rotate(keys.AES, keys.SHA256))
		after := tend()
		ring := must(keys.Load(filepath.Join(must(unpack(t, must(os.ReadFile(after.File)))), "keys")))
		if after.ID == before.ID || tend().ID != after.ID || ring.Newest().Number != n.Keys.Newest().Number {
			t.Errorf("backup %d follows %d, with key %d", after.ID, before.ID, ring.Newest().Number)
		}
	})

	t.Run("every day", func(t *testing.T) {
		if _, err := n.Backups.Start(ctx, gatewaytest.SysAdmin); !backup.ErrNoPlan.Is(err) {
			t.Errorf("without a plan: %v", err)
		}
		dir, daily := filepath.Join(t.TempDir(), "disk"), backup.New(n.Platform, n.Alerts)
		daily.Config = backup.Config{Plan: backup.Plan{Dir: dir, Keys: []string{key.Recipient().String()}, Hour: 3, KeepDays: 2}, Ledger: noLedger}
		// tend wants the number of backups that the schedule has made by some hours after the first.
		earlier := must(daily.List(ctx, gatewaytest.Auditor, page.Request{})).Total
		start := time.Date(2030, 1, 1, 4, 0, 0, 0, platform.Zone)
		tend := func(hours float64, want int, state string) {
			t.Helper()
			_ = daily.Tend(ctx, start.Add(time.Duration(hours*float64(time.Hour)))) // a failure shows in the list
			list := must(daily.List(ctx, gatewaytest.Auditor, page.Request{}))
			if list.Total-earlier != want || list.Items[0].State != state {
				t.Fatalf("after %v hours: %+v", hours, list)
			}
			standing := must(n.Alerts.List(ctx, gatewaytest.SysAdmin, alerts.Filter{Kind: alerts.Backup})).Items
			if len(standing) != 1 || standing[0].Firing != (state == backup.Failed) {
				t.Fatalf("after %v hours the alerts are %+v", hours, standing)
			}
		}
		tend(0, 1, backup.Failed) // the disk is not mounted
		n.Must(os.Mkdir(dir, 0o700))
		others := []string{"notes.txt", backup.FileName("city-2", start.AddDate(-1, 0, 0))}
		for _, name := range others {
			n.Must(os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		}
		tend(0.5, 1, backup.Failed)
		tend(1, 2, backup.Done)
		tend(22, 2, backup.Done)
		tend(23, 3, backup.Done)
		tend(71, 4, backup.Done)
		if left := must(os.ReadDir(dir)); len(left) != len(others)+2 {
			t.Errorf("the folder holds %v", left)
		}
	})

	t.Run("outlasts the destruction of earlier keys", func(t *testing.T) {
		must(unpack(t, must(take(func() { n.Must(n.Keys.Destroy(n.Keys.Newest().Number)) }))))
	})
}
