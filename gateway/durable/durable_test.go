package durable_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "file")
	holds := func(want string, files int) {
		t.Helper()
		got, err := os.ReadFile(path)
		entries, _ := os.ReadDir(filepath.Dir(path))
		if err != nil || string(got) != want || len(entries) != files {
			t.Fatalf("got %q among %d files (%v), want %q among %d", got, len(entries), err, want, files)
		}
	}
	start := func() *durable.File {
		file, err := durable.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := file.Write([]byte("new")); err != nil {
			t.Fatal(err)
		}
		return file
	}
	if err := durable.WriteFile(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	file := start()
	holds("old", 2)
	file.Abort()
	holds("old", 1)

	file = start()
	if err := file.Commit(); err != nil {
		t.Fatal(err)
	}
	file.Abort()
	holds("new", 1)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("mode is %v", info.Mode())
	}
}

func TestRemoveAllAcceptsWhatIsAlreadyGone(t *testing.T) {
	if err := durable.RemoveAll(filepath.Join(t.TempDir(), "no", "such")); err != nil {
		t.Fatal(err)
	}
}
