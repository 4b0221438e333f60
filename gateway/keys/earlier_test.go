package keys

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

// The first release wrote this ring and these bytes.
func TestWhatTheFirstReleaseSealedOpensUntilItsKeyIsDestroyed(t *testing.T) {
	dir, decode := t.TempDir(), base64.StdEncoding.DecodeString
	check(t, os.WriteFile(filepath.Join(dir, ringName),
		[]byte(`{"format":1,"root":"98D90k4vnd0qa9tlYo9J5xobX16XBtxRjaNn07eIlAg=","sealing":["bFQa6QJO311P903vY82285UzrF0a2p77/Lf2OsmQO88="]}`), 0o600))
	value, line := must(decode("AQAAahvyhnkfEvNwqYu7Qj6ZKbalLm5pw863a8r6cDxSpT91")), must(decode("AQAAcVExxBhZHfncmoDV+PEpc/rq/euaeUgXuGjQ/wBCrY4="))
	file := must(decode("Q0NFTkMAAQEBAABMBYIHv58ggQE04r+ZZb1/ly+Gkpvy1OkdBR3V9q9aJyOth2HW7pVkH02nwpbLaPCSegNDsWqcfx1xhB1hzSCx6a3sZQD9w4DaHoqHAA=="))
	read := func(ring *Ring, file []byte) []byte {
		return must(io.ReadAll(must(ring.Decrypt(bytes.NewReader(file), int64(len(file))))))
	}

	ring := must(Options{}.Open(dir))
	fresh := ring.Seal("a", []byte("fresh"))
	check(t, ring.Rotate(AES, SHA256))
	ring = must(Load(dir))
	got := [][]byte{must(ring.Unseal("a", value)), must(ring.OpenToken("a", value)), must(ring.Opener("a").Open(7, line)), read(ring, file), must(ring.Unseal("a", fresh))}
	if joined := string(bytes.Join(got, []byte(" "))); joined != "value value line x fresh" {
		t.Errorf("got %q", joined)
	}
	if _, err := ring.Unseal("b", value); !errors.Is(err, ErrAltered) {
		t.Errorf("another purpose: %v", err)
	}
	if _, err := ring.Opener("a").Open(8, line); !errors.Is(err, ErrAltered) {
		t.Errorf("another place: %v", err)
	}

	again := append(must(ring.Rewrap(file[:HeaderSize])), file[HeaderSize:]...)
	check(t, ring.Destroy(2))
	ring = must(Load(dir))
	if _, err := ring.Unseal("a", value); !errors.Is(err, ErrAltered) || ring.Earlier() {
		t.Errorf("after its key was destroyed: %v", err)
	}
	if plain := read(ring, again); string(plain) != "x" {
		t.Errorf("the file that was wrapped again has %q", plain)
	}
}
