package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"unicode"

	"github.com/cockroachdb/pebble/v2"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// Inspect opens an index that may be damaged, and changes nothing. One of another format, which
// Open would empty, has height 0.
func Inspect(dir string) (*Index, error) {
	db, err := pebble.Open(dir, &pebble.Options{
		ReadOnly: true, Logger: quiet{slog.New(slog.DiscardHandler)},
		// By default pebble ends the process; the failed read reports the damage well enough.
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
	})
	if err != nil {
		return nil, err
	}
	value, err := get(db, headKey)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	head := new(Head)
	if json.Unmarshal(value, head) != nil || head.Format != format {
		head = new(Head)
	}
	x := &Index{db: db}
	x.head.Store(head)
	return x, nil
}

// Difference names the first row in which the index departs from one of the same height, or
// returns "" if they are the same.
func (x *Index) Difference(want *Index) (string, error) {
	key, err := blocks.Differ(x.db, want.db)
	if key == nil {
		return "", err
	}
	if name, ok := strings.CutPrefix(string(key), currentKeys); ok {
		return fmt.Sprintf("%q", name), err
	}
	unreadable := func(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) }
	return fmt.Sprintf("%q", strings.Join(strings.FieldsFunc(string(key), unreadable), " ")), err
}
