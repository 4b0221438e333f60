package harness

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/catalogchain/catalogchain/gateway/keys"
)

// Search returns "FILE: TEXT" for each of some texts that a file under a folder holds, also within
// Parquet's compressed pages. Given a ring, it looks into the files that the ring opens too.
func Search(t testing.TB, dir string, ring *keys.Ring, texts ...string) (found []string) {
	t.Helper()
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && entry.Type().IsRegular() {
			content, err = fs.ReadFile(files, name)
		}
		if ring != nil && err == nil {
			if plain, refused := ring.Decrypt(bytes.NewReader(content), int64(len(content))); refused == nil {
				content, err = io.ReadAll(plain)
			}
		}
		if magic := []byte("PAR1"); err == nil && bytes.HasPrefix(content, magic) && bytes.HasSuffix(content, magic) {
			content, err = appendValues(content)
		}
		for _, text := range texts {
			if bytes.Contains(content, []byte(text)) {
				found = append(found, name+": "+text)
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // the server is running
			return nil
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// appendValues follows a Parquet file with all of its values.
func appendValues(content []byte) ([]byte, error) {
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	reader, rows := parquet.NewReader(file), make([]parquet.Row, 100)
	for {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			for _, value := range row {
				content = append(append(content, value.Bytes()...), 0)
			}
		}
		if errors.Is(err, io.EOF) {
			return content, reader.Close()
		} else if err != nil {
			return nil, err
		}
	}
}
