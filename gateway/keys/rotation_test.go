package keys

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyWhatWasWrappedAgainOutlivesItsKey(t *testing.T) {
	dir := t.TempDir()
	ring := must(Options{}.Open(dir))
	other := must(Load(dir)) // another gateway
	derived, token := ring.Derive("a"), ring.Token("a", []byte("cursor"))
	for _, cipher := range []string{SM4, AES, AES} {
		sealed := ring.Seal("a", []byte("secret"))
		plain, file := encrypted(t, ring, segmentSize+9)
		var late bytes.Buffer
		writing := ring.Encrypt(&late)
		must(writing.Write(plain))

		check(t, ring.Rotate(cipher, SM3))
		if _, err := other.Unseal("a", ring.Seal("a", nil)); err != nil || other.Digest() != SM3 {
			t.Fatalf("another process does not follow the ring: %v", err)
		}
		again := must(ring.Rewrap(sealed))
		copy(file, must(ring.Rewrap(file[:HeaderSize])))
		check(t, ring.Destroy(ring.Newest().Number))
		check(t, writing.Close())
		copy(late.Bytes(), writing.Overtaken())

		ring = must(Load(dir))
		if _, err := ring.Unseal("a", sealed); !errors.Is(err, ErrAltered) {
			t.Errorf("a destroyed key still opens a value: %v", err)
		}
		if string(must(ring.Unseal("a", again))) != "secret" || must(ring.Rewrap(again)) != nil {
			t.Error("a value did not come through")
		}
		for _, stored := range [][]byte{file, late.Bytes()} {
			if !bytes.Equal(plain, must(io.ReadAll(must(ring.Decrypt(bytes.NewReader(stored), int64(len(stored))))))) {
				t.Error("a file did not come through")
			}
		}
	}
	if !bytes.Equal(derived, ring.Derive("a")) || string(must(ring.OpenToken("a", token))) != "cursor" {
		t.Error("a rotation changed what must stay the same")
	}
}

func TestAnEarlierRingKnowsNoSecretOfWhatBeginsAfterARotation(t *testing.T) {
	dir := t.TempDir()
	ring, began := must(Options{}.Open(dir)), time.Now()
	leaked := &Ring{}
	leaked.adopt(new(*ring.state.Load()))
	check(t, ring.Rotate(AES, SHA256))
	between := ring.Newest().CreatedAt.Add(Settle)
	time.Sleep(time.Until(between))
	second, token := ring.DeriveAt(between, "a"), ring.Token("a", []byte("cursor"))
	check(t, ring.Rotate(SM4, SHA256))
	check(t, ring.Destroy(ring.Newest().Number))

	ring = must(Load(dir))
	if !bytes.Equal(ring.DeriveAt(began, "a"), leaked.Derive("a")) || !bytes.Equal(ring.DeriveAt(between, "a"), second) || string(must(ring.OpenToken("a", token))) != "cursor" {
		t.Error("a rotation changed the secrets of what began before it")
	}
	third := ring.DeriveAt(ring.Newest().CreatedAt.Add(Settle), "a")
	if bytes.Equal(second, leaked.DeriveAt(between, "a")) || bytes.Equal(third, second) || bytes.Equal(third, leaked.Derive("a")) {
		t.Error("a rotation brought no new root")
	}
	if _, err := leaked.OpenToken("a", token); !errors.Is(err, ErrAltered) {
		t.Errorf("the earlier ring opens a later token: %v", err)
	}
}

func TestARingUnderAMasterKeyIsOfNoUseWithoutIt(t *testing.T) {
	dir, vault := filepath.Join(t.TempDir(), "keys"), t.TempDir()
	first, second := filepath.Join(vault, "first.key"), filepath.Join(vault, "second.key")
	sealed := must(Options{}.Open(dir)).Seal("a", []byte("secret"))
	for _, wrong := range []string{filepath.Join(dir, "master.key"), filepath.Join(vault, "unmounted", "master.key")} {
		if _, err := (Options{Master: wrong}).Open(dir); err == nil {
			t.Errorf("the master key may be %s", wrong)
		}
	}
	must(Options{Master: first}.Open(dir))
	must(Options{Master: second}.Open(dir))
	check(t, os.Remove(first))
	check(t, must(Load(dir)).Rotate(SM4, SHA256))

	check(t, os.Rename(second, first))
	for _, master := range []string{"", second} {
		if _, err := (Options{Master: master}).Open(dir); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("without the master key: %v", err)
		}
	}
	t.Setenv(MasterVariable, first)
	must(must(Load(dir)).Unseal("a", sealed))
}
