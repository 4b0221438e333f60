package lookup

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const entry = "310001003/000012"

var columns = lake.Columns{{Name: "value", Type: lake.Text}, {Name: "id", Type: lake.Integer, Key: true}}

type fixture struct {
	*table
	t       *testing.T
	root    string
	written uint64
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, root: t.TempDir()}
	f.restart()
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) restart() {
	ring, err := keys.Options{}.Open(f.root)
	f.must(err)
	dir := filepath.Join(f.root, "lake")
	l := lake.New(lake.Folder(dir), ring, dir)
	f.table = newTable(entry, filepath.Join(f.root, "index"), l.Common(), ring)
	f.sortBytes = 8 << 10 // a few hundred rows are sorted in several parts
}

func (f *fixture) batch(mode lake.Mode, rows []lake.Row) *ledgerpb.Batch {
	f.written++
	w, err := f.lake.Create(f.t.Context(), lake.Spec{ID: fmt.Sprint(f.written), Entry: entry, Mode: mode, Columns: columns})
	f.must(err)
	defer w.Close()
	for _, row := range rows {
		f.must(w.Write(f.t.Context(), row))
	}
	batch, err := w.Commit(f.t.Context())
	f.must(err)
	record := batch.Record()
	record.Number = f.written
	return record
}

func (f *fixture) open(records ...*ledgerpb.Batch) *Snapshot {
	f.t.Helper()
	s, err := f.snapshot(f.t.Context(), records)
	f.must(err)
	return s
}

func (f *fixture) files() []string {
	paths, err := filepath.Glob(filepath.Join(f.dir, "*"))
	f.must(err)
	return paths
}

func idOf(s *Snapshot, key int) ID { return s.ID(lake.Texts("", fmt.Sprintf("%03d", key))) }

func plainRows(count int) (rows []lake.Row) {
	for key := range count {
		rows = append(rows, lake.Row{Values: lake.Texts(fmt.Sprint("planted-value-", key), fmt.Sprint(key))})
	}
	return rows
}

// apply makes the changes between two snapshots to a copy of what the older one holds, a few at a time.
func (f *fixture) apply(held map[ID]string, old, s *Snapshot) map[ID]string {
	held = maps.Clone(held)
	for from, more := (ID{}), true; more; {
		more = false
		seen := 0
		for c, err := range s.Changes(old, from) {
			f.must(err)
			if c.ID.compare(&from) < 0 || seen > 0 && c.ID == from {
				f.t.Fatal("the changes are out of order")
			}
			if from, seen = c.ID, seen+1; seen > 37 {
				more = true
				break
			}
			if was, had := held[c.ID]; had != (c.Old != nil) || had && was != c.Old[0].Text {
				f.t.Fatalf("the old row is %v, and %q is held", c.Old, was)
			}
			if delete(held, c.ID); c.New != nil {
				held[c.ID] = c.New[0].Text
			}
		}
	}
	return held
}

func TestAnIndexAgreesWithTheLakeThroughAnyHistory(t *testing.T) {
	const keyCount = 300
	for seed := range uint64(3) {
		random, f := rand.New(rand.NewPCG(seed, 7)), newFixture(t)
		var records []*ledgerpb.Batch
		snapshots, states := []*Snapshot{f.open()}, []map[ID]string{{}}
		for step := range 12 {
			var rows []lake.Row
			for i := range []int{0, 5, 40, 400}[random.IntN(4)] {
				row := lake.Row{Op: lake.Op(random.IntN(4)), Order: random.Int64N(5), Note: []string{"set aside", "", "", "", ""}[random.IntN(5)]}
				row.Values = lake.Texts(fmt.Sprint(step, "-", i, strings.Repeat("长", random.IntN(900)/890*1000)), fmt.Sprint(random.IntN(keyCount)))
				rows = append(rows, row)
			}
			records = append(records, f.batch([]lake.Mode{lake.Replace, lake.Merge}[min(random.IntN(6), 1)], rows))
			switch random.IntN(6) {
			case 0:
				i := random.IntN(len(records))
				records = slices.Delete(records, i, i+1) // withdrawn
			case 1:
				f.restart()
			}
			state, err := f.lake.State(t.Context(), records)
			f.must(err)
			s, want := f.open(state.Records...), map[ID]string{}
			for row, err := range state.Rows(t.Context()) {
				f.must(err)
				want[s.ID(row.Values)] = row.Values[0].Text
			}
			for key := range keyCount {
				got, err := s.Get(nil, idOf(s, key))
				f.must(err)
				if value, live := want[idOf(s, key)]; live != (got != nil) || live && got[0].Text != value {
					t.Fatalf("seed %d, step %d, key %d: got %v, want %q", seed, step, key, got, value)
				}
			}
			for _, since := range []int{0, random.IntN(len(snapshots)), len(snapshots) - 1} {
				if got := f.apply(states[since], snapshots[since], s); !maps.Equal(got, want) {
					t.Fatalf("seed %d: the changes from step %d to %d leave %d rows, not the %d wanted", seed, since, step, len(got), len(want))
				}
			}
			snapshots, states = append(snapshots, s), append(states, want)
		}
	}
}

func TestANewBatchLeavesLargeRunsAloneAndSmallOnesFew(t *testing.T) {
	f := newFixture(t)
	records := []*ledgerpb.Batch{f.batch(lake.Replace, plainRows(3000))}
	f.open(records...)
	large := f.files()
	for range 20 {
		records = append(records, f.batch(lake.Merge, plainRows(5)))
		f.open(records...)
	}
	before := f.files()
	if len(large) != 1 || !slices.Contains(before, large[0]) || len(before) > 4 {
		t.Fatalf("the run %v became %v", large, before)
	}
	f.restart()
	if f.open(records...); !slices.Equal(f.files(), before) {
		t.Fatalf("a restart built %v in place of %v", f.files(), before)
	}
}

func TestAChangedRunGivesNoWrongAnswerAndIsBuiltAgain(t *testing.T) {
	f := newFixture(t)
	record := f.batch(lake.Replace, plainRows(400))
	s := f.open(record)
	sound, err := os.ReadFile(f.files()[0])
	f.must(err)
	if bytes.Contains(sound, []byte("planted")) {
		t.Fatal("the index holds a value in clear")
	}
	second := s.runs[0].Offsets[1]
	damage := []func([]byte) []byte{
		func(b []byte) []byte { return b[:len(b)/2] },
		func(b []byte) []byte { copy(b, b[second:2*second]); return b },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, at := range []int{0, random.IntN(len(sound)), random.IntN(len(sound)), len(sound) - 20, len(sound) - 8, len(sound) - 1} {
		damage = append(damage, func(b []byte) []byte { b[at] ^= 0x80; return b })
	}
	for i, change := range damage {
		path := f.files()[0]
		stored, err := os.ReadFile(path)
		f.must(err)
		f.must(os.WriteFile(path, change(stored), 0o600))
		f.restart()
		s = f.open(record)
		for key := range 400 {
			got, err := s.Get(nil, idOf(s, key))
			if f.dropDamaged(err) {
				s = f.open(record)
				got, err = s.Get(nil, idOf(s, key))
			}
			if err != nil || len(got) == 0 || got[0].Text != fmt.Sprint("planted-value-", key) {
				t.Fatalf("damage %d, key %d: %v, %v", i, key, got, err)
			}
		}
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			t.Fatalf("damage %d went unnoticed", i)
		}
	}
}

func TestAnIndexIsNotUsedForOtherBatchesOrOverADamagedLake(t *testing.T) {
	f := newFixture(t)
	first := f.batch(lake.Replace, plainRows(10))
	f.open(first)
	other := f.batch(lake.Replace, plainRows(1))
	other.Number = first.Number
	f.restart()
	s := f.open(other)
	if got, err := s.Get(nil, idOf(s, 5)); got != nil || err != nil {
		t.Fatalf("another batch of the same number gave %v, %v", got, err)
	}
	paths, err := filepath.Glob(filepath.Join(f.root, "lake", "batches", other.LakeId, "accepted-*"))
	f.must(err)
	f.must(os.Truncate(paths[0], 100))
	f.restart()
	if _, err := f.snapshot(t.Context(), []*ledgerpb.Batch{other}); !lake.ErrDamaged.Is(err) {
		t.Fatalf("got %v", err)
	}
}
