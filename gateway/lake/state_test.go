package lake

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var keyed = Columns{{Name: "value", Type: Text}, {Name: "id", Type: Integer, Key: true}}

func (l *testLake) state(records ...*ledgerpb.Batch) *State {
	l.t.Helper()
	state, err := l.State(l.t.Context(), records)
	check(l.t, err)
	return state
}

// model keeps the state in the plainest way: every row in a map.
type model struct {
	rows  map[int]Row
	order map[int]int64
}

func (m model) apply(id int, row Row) {
	if row.Order != 0 && row.Order < m.order[id] {
		return
	}
	m.rows[id], m.order[id] = row, max(row.Order, m.order[id])
}

func TestStateAgreesWithAMapOfEveryRow(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 4))
		l := newLake(t, tinyLimits)
		m := model{map[int]Row{}, map[int]int64{}}
		var records []*ledgerpb.Batch
		var arrival int64
		for range 5 {
			mode := []Mode{Replace, Merge, Merge, Merge, Append}[random.IntN(5)]
			before, wasLive := l.state(records...), maps.Clone(m.rows)
			if mode == Replace {
				m = model{map[int]Row{}, map[int]int64{}}
			}
			var rows []Row
			accepted, ids := 0, map[int]bool{}
			for range random.IntN(90) {
				arrival++
				id := random.IntN(70)
				spelling := []string{"%d", "%03d", "%d.0"}[random.IntN(3)]
				row := Row{Values: Texts(fmt.Sprint(arrival), fmt.Sprintf(spelling, id)), Op: Op(random.IntN(4)), Order: random.Int64N(6), Line: arrival}
				if random.IntN(10) == 0 {
					row.Note = "set aside"
				} else {
					m.apply(id, row)
					accepted, ids[id] = accepted+1, true
				}
				rows = append(rows, row)
			}
			batch := l.write(Spec{Mode: mode, Columns: keyed}, rows)
			if int(batch.Repeated) != accepted-len(ids) {
				t.Fatalf("%d repeated, want %d", batch.Repeated, accepted-len(ids))
			}
			collisions, err := collect(before.Collisions(t.Context(), batch))
			check(t, err)
			for _, row := range collisions {
				id, _ := strconv.ParseFloat(row.Values[1].Text, 64)
				if old, ok := wasLive[int(id)]; !ok || old.Op == Delete {
					t.Fatalf("key %v was not live", id)
				}
			}

			records = append(records, batch.Record())
			want := slices.SortedFunc(maps.Values(m.rows), func(a, b Row) int { return int(a.Line - b.Line) })
			wantRows(t, l.state(records...).RowsAndTombstones(t.Context()), want)
			wantRows(t, l.state(records...).Rows(t.Context()), slices.DeleteFunc(want, func(r Row) bool { return r.Op == Delete }))
		}
	}
}

func TestADeletedKeyStaysDeletedWhenAnOlderRowIsReplayed(t *testing.T) {
	l := newLake(t, defaultLimits)
	row := Row{Values: Texts("x", "1"), Order: 1000}
	var records []*ledgerpb.Batch
	for _, row := range []Row{row, {Values: Texts("", "1"), Op: Delete, Order: 1100}, row} {
		records = append(records, l.write(Spec{Mode: Merge, Columns: keyed}, []Row{row}).Record())
	}
	wantRows(t, l.state(records[:1]...).Rows(t.Context()), []Row{row})
	wantRows(t, l.state(records...).Rows(t.Context()), nil)
}

func TestCollisionsAreTheRowsWithALiveKey(t *testing.T) {
	l := newLake(t, defaultLimits)
	spec := Spec{Mode: Append, Columns: keyed}
	state := l.state(l.write(spec, []Row{{Values: Texts("a", "1")}, {Values: Texts("b", "2")}, {Values: Texts("", "2"), Op: Delete}}).Record())
	rows := []Row{{Values: Texts("c", "3")}, {Values: Texts("d", "2")}, {Values: Texts("e", "01")}, {Values: Texts("f", "3")}}
	wantRows(t, state.Collisions(t.Context(), l.write(spec, rows)), rows[2:3])
}

func TestRowsWithoutAKeyAreAllKept(t *testing.T) {
	l := newLake(t, defaultLimits)
	rows := []Row{{Values: Texts("same")}, {Values: Texts("same")}}
	spec := Spec{Mode: Append, Columns: Columns{{Name: "a", Type: Text}}}
	wantRows(t, l.state(l.write(spec, rows).Record(), l.write(spec, rows).Record()).Rows(t.Context()), slices.Repeat(rows, 2))
}

func TestStateStopsBeforeAnUnreconciledBatchUntilItIsReplaced(t *testing.T) {
	l := newLake(t, defaultLimits)
	var rows []Row
	var records []*ledgerpb.Batch
	for i, step := range []struct {
		mode     Mode
		declared uint64
		from, to int
	}{{Merge, 2, 0, 0}, {Replace, 1, 1, 2}, {Merge, 1, 1, 3}, {Replace, 2, 1, 3}, {Merge, 1, 1, 3}, {Replace, 1, 5, 6}} {
		rows = append(rows, Row{Values: Texts("x", fmt.Sprint(i))})
		batch := l.write(Spec{Mode: step.mode, Columns: keyed}, rows[i:], func(w *Writer) { w.Declare(step.declared) })
		records = append(records, batch.Record())
		state := l.state(records...)
		wantRows(t, state.Rows(t.Context()), rows[step.from:step.to])
		if !slices.Equal(state.Records, records[step.from:step.to]) {
			t.Errorf("after batch %d the state is of %v", i+1, state.Records)
		}
	}
}
