package lake

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var keyAndValue = Columns{{Name: "k", Type: Integer, Key: true}, {Name: "v", Type: Decimal, Precision: 5, Scale: 2}}

// changes makes rows over a few keys, and the live values that they leave behind.
func changes(random *rand.Rand, count int, spelling string) (rows []Row, live map[string]int) {
	live = map[string]int{}
	for range count {
		key, value := strconv.Itoa(random.IntN(60)), random.IntN(3)
		row := Row{Values: Texts(key, fmt.Sprintf(spelling, value))}
		if live[key] = value; random.IntN(5) == 0 {
			row.Op = Delete
			delete(live, key)
		}
		rows = append(rows, row)
	}
	return rows, live
}

func TestDifferencesAgreeWithAModel(t *testing.T) {
	l := newLake(t, tinyLimits)
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 7))
		heldRows, held := changes(random, 90, "%d")
		copiedRows, copied := changes(random, 70, "%d.00")
		want, got := map[string]Difference{}, map[string]Difference{}
		for key := range held {
			want[key] = Extra
		}
		for key, value := range copied {
			if other, ok := held[key]; !ok {
				want[key] = Missing
			} else if want[key] = Changed; other == value {
				delete(want, key)
			}
		}
		spec := Spec{Mode: Merge, Columns: keyAndValue}
		records := []*ledgerpb.Batch{l.write(spec, heldRows[:50]).Record(), l.write(spec, heldRows[50:]).Record()}
		check(t, l.Differences(t.Context(), records, l.write(spec, copiedRows), func(kind Difference, row *Row) error {
			got[row.Values[0].Text] = kind
			return nil
		}))
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}

func TestAResumedBatchIsWhole(t *testing.T) {
	l, ctx := newLake(t, tinyLimits), t.Context()
	rows, _ := changes(rand.New(rand.NewPCG(1, 1)), 200, "%d")
	w, err := l.Create(ctx, Spec{ID: "resumed", Mode: Merge, Columns: keyAndValue})
	check(t, err)
	for start := 0; start < 150; start += 50 {
		for _, row := range rows[start : start+50] {
			check(t, w.Write(ctx, row))
		}
		progress, err := w.Checkpoint(ctx)
		check(t, err)
		saved, err := json.Marshal(progress)
		check(t, err)
		for _, row := range rows[:30] { // these are lost with the process
			check(t, w.Write(ctx, row))
		}
		w.Close()
		progress = new(Progress)
		check(t, json.Unmarshal(saved, progress))
		w, err = l.Resume(ctx, progress)
		check(t, err)
	}
	defer w.Close()
	batch, err := w.Commit(ctx)
	check(t, err)
	check(t, l.Verify(ctx, batch.Record()))
	wantRows(t, batch.Rows(ctx, Raw), rows[:150])
	whole := l.write(Spec{Mode: Merge, Columns: keyAndValue}, rows[:150])
	if batch.Repeated != whole.Repeated || batch.Stored() != 150 {
		t.Errorf("%d repeats in %d rows, want %d", batch.Repeated, batch.Stored(), whole.Repeated)
	}
	short := l.write(Spec{Mode: Replace, Columns: keyAndValue}, rows[:149])
	check(t, l.VerifyCompaction(ctx, whole.Record(), []*ledgerpb.Batch{batch.Record()}))
	if err := l.VerifyCompaction(ctx, short.Record(), []*ledgerpb.Batch{batch.Record()}); !ErrDamaged.Is(err) {
		t.Errorf("a compaction that lacks a row: %v", err)
	}
}
