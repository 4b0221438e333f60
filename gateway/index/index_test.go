package index

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADamagedIndexSaysHowToMendIt(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	x, err := Open(dir, log)
	must(err)
	must(x.db.Set([]byte(headKey), []byte(`{"format":1,"height":7}`), nil))
	must(x.db.Flush())
	must(x.Close())

	tables, _ := filepath.Glob(filepath.Join(dir, "*.sst"))
	for _, table := range tables {
		content, err := os.ReadFile(table)
		must(err)
		content[8] ^= 1
		must(os.WriteFile(table, content, 0o600))
	}
	if _, err := Open(dir, log); err == nil || !strings.Contains(err.Error(), "delete it and it is built again") {
		t.Fatalf("opening %d damaged tables: %v", len(tables), err)
	}
}
