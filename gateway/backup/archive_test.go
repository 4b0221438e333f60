package backup_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var key = must(age.GenerateX25519Identity())

// stock makes an archive as tar, zstd and age would.
func stock(header string, entry tar.Header, content []byte) []byte {
	var archive bytes.Buffer
	encrypted := must(age.Encrypt(&archive, key.Recipient()))
	compressed := must(zstd.NewWriter(encrypted))
	files := tar.NewWriter(compressed)
	entry.Size = int64(len(content))
	must(0, files.WriteHeader(&tar.Header{Name: "backup.json", Size: int64(len(header))}))
	must(files.Write([]byte(header)))
	must(0, files.WriteHeader(&entry))
	must(files.Write(content))
	must(0, errors.Join(files.Close(), compressed.Close(), encrypted.Close()))
	return archive.Bytes()
}

func unpack(t *testing.T, archive []byte) (dir string, err error) {
	dir = filepath.Join(t.TempDir(), "data")
	opened, err := backup.Open(bytes.NewReader(archive), key)
	if err == nil {
		_, err = opened.Unpack(t.Context(), backup.Target{Data: dir, Progress: func(int64) {}})
	}
	return dir, err
}

func TestNoCutOrChangedArchiveIsAccepted(t *testing.T) {
	random, content := rand.NewChaCha8([32]byte{1}), make([]byte, 200_000)
	must(random.Read(content))
	whole := stock(`{"format": 1}`, tar.Header{Name: "data/a/b"}, content)
	if dir, err := unpack(t, whole); err != nil || !bytes.Equal(must(os.ReadFile(filepath.Join(dir, "a", "b"))), content) {
		t.Fatal(err)
	}
	refused := func(what string, at int, archive []byte) {
		t.Helper()
		if _, err := unpack(t, archive); !errors.Is(err, backup.ErrDamaged) && !errors.Is(err, backup.ErrNotArchive) && !errors.Is(err, backup.ErrWrongKey) {
			t.Errorf("%s at %d of %d: %v", what, at, len(whole), err)
		}
	}
	// The ends of age's chunks are where a cut looks most like an end.
	first := bytes.Index(whole, []byte("\n--- ")) + len("\n--- ") + 43 + 1 + 16
	places := []int{0, 30, first, first + 65552, first + 3*65552, len(whole) - 17, len(whole) - 1}
	for range 30 {
		places = append(places, rand.New(random).IntN(len(whole)))
	}
	for _, at := range places {
		refused("cut", at, whole[:at])
		changed := slices.Clone(whole)
		changed[at] ^= 4
		refused("changed", at, changed)
	}
	refused("lengthened", len(whole), append(slices.Clone(whole), 0))
}

func TestUploadsGoWhereTheLakeDoes(t *testing.T) {
	for name, want := range map[string]string{"data/staging/uploads/a": "staging/uploads/a", "data/lake/batches/a": "batches/a"} {
		bucket, archive := lake.Folder(t.TempDir()), must(backup.Open(bytes.NewReader(stock("{}", tar.Header{Name: name}, nil)), key))
		must(archive.Unpack(t.Context(), backup.Target{Data: t.TempDir(), Lake: bucket, Progress: func(int64) {}}))
		if !must(bucket.Has(t.Context(), want)) {
			t.Errorf("%s is not in the bucket as %s", name, want)
		}
	}
}

func TestArchivesThatNoBackupIs(t *testing.T) {
	for _, entry := range []tar.Header{
		{Name: "data/../../x"}, {Name: "/data/x"}, {Name: "other/x"}, {Name: "data"}, {Name: "data/x", Typeflag: tar.TypeSymlink, Linkname: ".."},
	} {
		dir, err := unpack(t, stock(`{"format": 1}`, entry, nil))
		if left := must(os.ReadDir(filepath.Dir(dir))); err == nil || !strings.Contains(err.Error(), "no backup does") || len(left) > 0 {
			t.Errorf("%s: %v, and left %v", entry.Name, err, left)
		}
	}
	if _, err := unpack(t, stock(`{"format": 2, "program": "9.0"}`, tar.Header{Name: "data/x"}, nil)); err == nil || !strings.Contains(err.Error(), "newer version of catalogchain, 9.0") {
		t.Errorf("a later format: %v", err)
	}
	if _, err := backup.Open(bytes.NewReader(stock("{}", tar.Header{Name: "data/x"}, nil)), must(age.GenerateX25519Identity())); !errors.Is(err, backup.ErrWrongKey) {
		t.Errorf("another key: %v", err)
	}
}
