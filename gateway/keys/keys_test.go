package keys

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestARingOutlivesARestart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "keys")
	if _, err := Load(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("Load of nothing: %v", err)
	}
	first, again, other := must(Options{}.Open(dir)), must(Options{}.Open(dir)), must(Options{}.Open(t.TempDir()))
	if !bytes.Equal(first.Derive("a"), again.Derive("a")) || bytes.Equal(first.Derive("a"), first.Derive("b")) {
		t.Error("derived keys must follow the purpose alone")
	}
	sealed := first.Seal("a", []byte("secret"))
	if plain, err := again.Unseal("a", sealed); err != nil || string(plain) != "secret" {
		t.Errorf("got %q, %v", plain, err)
	}
	if _, err := again.Unseal("b", sealed); !errors.Is(err, ErrAltered) {
		t.Errorf("another purpose: %v", err)
	}
	if _, err := other.Unseal("a", sealed); !errors.Is(err, ErrAltered) {
		t.Errorf("another ring: %v", err)
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if _, err := first.Unseal("a", changed); !errors.Is(err, ErrAltered) {
			t.Errorf("byte %d changed: %v", i, err)
		}
	}
}

func TestAnUnreadableRingIsNeverReplaced(t *testing.T) {
	for content, want := range map[string]string{`{"format":3}`: "newer", `{"format":1}`: "damaged", `{`: "damaged"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, ringName), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := (Options{}).Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func encrypted(t *testing.T, ring *Ring, size int) (plain, stored []byte) {
	t.Helper()
	plain = make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(plain)
	var out bytes.Buffer
	w := ring.Encrypt(&out)
	_, err := io.CopyBuffer(w, io.LimitReader(bytes.NewReader(plain), int64(size)), make([]byte, 5000))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return plain, out.Bytes()
}

func TestFilesReadBackFromAnyPlace(t *testing.T) {
	ring := must(Options{}.Open(t.TempDir()))
	for _, size := range []int{0, 1, segmentSize - 1, segmentSize, segmentSize + 1, 3 * segmentSize} {
		plain, stored := encrypted(t, ring, size)
		file, err := ring.Decrypt(bytes.NewReader(stored), int64(len(stored)))
		if err != nil {
			t.Fatal(size, err)
		}
		if err := iotest.TestReader(file, plain); err != nil {
			t.Errorf("%d bytes: %.200s", size, err)
		}
	}
}

func TestAChangedOrShortenedFileIsRefusedWithThePlace(t *testing.T) {
	ring := must(Options{}.Open(t.TempDir()))
	_, stored := encrypted(t, ring, 2*segmentSize+100)
	read := func(stored []byte) error {
		file, err := ring.Decrypt(bytes.NewReader(stored), int64(len(stored)))
		if err == nil {
			_, err = io.Copy(io.Discard, file)
		}
		return err
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		at := i
		if i > HeaderSize {
			at = random.IntN(len(stored))
		}
		stored[at] ^= 0x40
		place, ok := errors.AsType[*AlteredError](read(stored))
		if !ok || int64(at) < place.Offset || int64(at) >= place.Offset+place.Length {
			t.Fatalf("byte %d changed: %v", at, place)
		}
		stored[at] ^= 0x40
	}
	for _, size := range []int{0, HeaderSize, HeaderSize + sealedSize, HeaderSize + sealedSize + 3, len(stored) - 1} {
		if err := read(stored[:size]); !errors.Is(err, ErrAltered) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
}
