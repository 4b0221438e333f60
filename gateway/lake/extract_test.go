package lake

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// projection repeats some columns, and adds the length of one more.
func projection(columns Columns, same []int, measured int, keep func(Value) bool) (Spec, Projection) {
	spec := Spec{Mode: Replace, Distinct: true, Rootless: true}
	for _, i := range same {
		spec.Columns = append(spec.Columns, columns[i])
	}
	spec.Columns = append(spec.Columns, Column{Name: "length", Type: Text})
	return spec, Projection{
		Same: append(slices.Clone(same), -1), Reads: []int{measured},
		Keep: func(values []Value) bool { return keep(values[measured]) },
		Show: func(into, values []Value) []Value {
			for _, i := range same {
				into = append(into, values[i])
			}
			return append(into, Value{Text: fmt.Sprint(len(values[measured].Text))})
		},
	}
}

// bothWays writes a projection of a state by Extract, and row by row.
func (l *testLake) bothWays(records []*ledgerpb.Batch, spec Spec, p Projection) (extracted *Batch, rows []Row) {
	state, err := l.Common().State(l.t.Context(), records)
	check(l.t, err)
	for row, err := range state.Rows(l.t.Context()) {
		if check(l.t, err); p.Keep(row.Values) {
			rows = append(rows, Row{Values: p.Show(nil, row.Values)})
		}
	}
	return l.write(spec, nil, func(w *Writer) { check(l.t, w.Extract(l.t.Context(), state, p)) }), rows
}

func TestExtractGivesTheRowsOfTheState(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 9))
		l := newLake(t, tinyLimits)
		columns := append(slices.Clone(everyType), Column{Name: "id", Type: Integer, Key: true})
		var records []*ledgerpb.Batch
		for range 1 + random.IntN(3) {
			rows := randomRows(random, 120)
			for i := range rows {
				for c := range rows[i].Values { // most blocks must have only values of their types
					if value := &rows[i].Values[c]; !columns[c].Accepts(value.Text) && random.IntN(200) > 0 {
						*value = Value{Null: true}
					}
				}
				if rows[i].Values = append(rows[i].Values, Value{Text: fmt.Sprint(random.IntN(3000))}); random.IntN(40) == 0 {
					rows[i].Op = Delete
				}
			}
			l.quick = random.IntN(4) > 0
			records = append(records, l.write(Spec{Mode: Merge, Columns: columns}, rows).Record())
		}
		order := random.Perm(len(columns))
		same := slices.Sorted(slices.Values(order[1 : 2+random.IntN(len(columns)-1)]))
		spec, p := projection(columns, same, order[0], func(v Value) bool { return seed%3 > 0 || len(v.Text) != 3 })
		l.quick = true
		extracted, want := l.bothWays(records, spec, p)
		check(t, l.Verify(t.Context(), extracted.Record()))
		wantRows(t, l.open(extracted.Record()).Rows(t.Context(), Accepted), want)
	}
}

// Equal bytes show that a copied page brings nothing along from the columns left behind.
func TestExtractCopiesPagesThatAreWhatItWouldWrite(t *testing.T) {
	l := newLake(t, defaultLimits)
	l.quick = true
	source := l.write(Spec{Mode: Replace, Columns: enterprise}, enterpriseRows(5000))
	spec, p := projection(enterprise, []int{0, 1, 4, 5, 9}, 3, func(Value) bool { return true })
	var undecoded atomic.Int64
	show := p.Show
	p.Show = func(into, values []Value) []Value {
		if values[1].Text == "" {
			undecoded.Add(1)
		}
		return show(into, values)
	}
	extracted, rows := l.bothWays([]*ledgerpb.Batch{source.Record()}, spec, p)
	got, want := extracted.Runs["accepted"], l.write(spec, rows).Runs["accepted"]
	if !slices.Equal(got[0].Chunks, want[0].Chunks) || undecoded.Load() != 5000 {
		t.Errorf("the extract has %d bytes against %d, and %d of 5000 rows were copied", got[0].Size, want[0].Size, undecoded.Load())
	}
}
