package index

import (
	"slices"
	"testing"
)

func TestMemoryHoldsNothingStale(t *testing.T) {
	m := newMemory[int]()
	expect := func(when string, era uint64, stored, want int) {
		t.Helper()
		if got, err := m.recall("key", era, func() (int, int, error) { return stored, 0, nil }); err != nil || got != want {
			t.Errorf("%s: got %d, %v; want %d", when, got, err, want)
		}
	}
	before := m.now()
	expect("at first", before, 1, 1)
	m.change(slices.Values([]string{"other"}))()
	expect("after a write elsewhere", m.now(), 0, 1)
	done := m.change(slices.Values([]string{"key"}))
	expect("during a write", m.now(), 2, 2)
	done()
	expect("a reader that the write overtook", before, 1, 1)
	expect("after the write", m.now(), 3, 3)
	expect("a reader with an earlier snapshot", before, 1, 1)
	m.change(nil)()
	expect("after a reset", m.now(), 4, 4)
}
