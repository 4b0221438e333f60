package blocks

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
)

// Differ returns the first key at which a store departs from the one wanted, or nil if they hold the same.
func Differ(store, want pebble.Reader) (key []byte, err error) {
	ours, err := store.NewIter(nil)
	if err != nil {
		return nil, err
	}
	theirs, err := want.NewIter(nil)
	if err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	for a, b := ours.First(), theirs.First(); key == nil && (a || b); a, b = ours.Next(), theirs.Next() {
		switch {
		case !a || b && bytes.Compare(ours.Key(), theirs.Key()) > 0:
			key = append([]byte{}, theirs.Key()...)
		case !b || !bytes.Equal(ours.Key(), theirs.Key()) || !bytes.Equal(ours.Value(), theirs.Value()):
			key = append([]byte{}, ours.Key()...)
		}
	}
	return key, errors.Join(ours.Close(), theirs.Close())
}

// Difference names the first record in which s departs from want, or returns "" if they are the same.
func (s *State) Difference(want *State) (string, error) {
	key, err := Differ(s.db, want.db)
	if key == nil {
		return "", err
	}
	if rest, ok := bytes.CutPrefix(key, []byte(valuePrefix)); ok {
		_, key, _ = bytes.Cut(rest, []byte{0})
	}
	return fmt.Sprintf("%q", key), err
}
