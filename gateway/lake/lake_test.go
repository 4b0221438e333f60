package lake

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// tinyLimits make a few hundred rows cross every boundary of block, group, file and spill.
var tinyLimits = limits{blockRows: 7, blockBytes: 4 << 10, groupRows: 30, groupBytes: 32 << 10, fileGroups: 4, keysInMemory: 50}

type testLake struct {
	*Lake
	t       testing.TB
	dir     string
	batches int
	quick   bool
}

func newLake(t testing.TB, limits limits) *testLake {
	ring, err := keys.Options{}.Open(t.TempDir())
	check(t, err)
	dir := filepath.Join(t.TempDir(), "lake")
	l := New(Folder(dir), ring, dir)
	l.limits = limits
	return &testLake{Lake: l, t: t, dir: dir}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l *testLake) write(spec Spec, rows []Row, more ...func(*Writer)) *Batch {
	l.t.Helper()
	l.batches++
	spec.ID, spec.Entry = fmt.Sprint("entry/", l.batches), "310001003/000012"
	w, err := l.Create(l.t.Context(), spec)
	check(l.t, err)
	defer w.Close()
	w.Quick = l.quick
	for _, row := range rows {
		check(l.t, w.Write(l.t.Context(), row))
	}
	for _, do := range more {
		do(w)
	}
	batch, err := w.Commit(l.t.Context())
	check(l.t, err)
	return batch
}

func (l *testLake) open(record *ledgerpb.Batch) *Batch {
	l.t.Helper()
	batch, err := l.Batch(l.t.Context(), record)
	check(l.t, err)
	return batch
}

func collect(rows iter.Seq2[*Row, error]) (all []Row, err error) {
	for row, err := range rows {
		if err != nil {
			return all, err
		}
		all = append(all, *row)
		all[len(all)-1].Values = slices.Clone(row.Values)
	}
	return all, nil
}

// wantRows compares all but what the lake sets.
func wantRows(t *testing.T, rows iter.Seq2[*Row, error], want []Row) {
	t.Helper()
	got, err := collect(rows)
	check(t, err)
	for i := range min(len(got), len(want)) {
		got[i].Position, got[i].Salt = 0, Salt{}
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("row %d:\n got %.900s\nwant %.900s", i+1, fmt.Sprint(got[i]), fmt.Sprint(want[i]))
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

var everyType = Columns{
	{Name: "名称", Type: Text}, {Name: "_position", Type: Binary}, {Name: "a.b", Type: Integer},
	{Name: "金额", Type: Decimal, Precision: 10, Scale: 2}, {Name: "wide", Type: Decimal, Precision: 38, Scale: 2},
	{Name: "fine", Type: Decimal, Precision: 20, Scale: 12}, {Name: "float", Type: Float}, {Name: "truth", Type: Boolean},
	{Name: "date", Type: Date}, {Name: "time", Type: DateTime}, {Name: "small", Type: Decimal, Precision: 9, Scale: 2},
}

var awkward = []string{
	"", " ", "0", "-0", "007", "+7", "1.50", "1.5", "-0.01", ".5", "1,234.50", "1e5", "3.10101E+17", "NaN", "2", "9", "true", "是",
	"9007199254740993", "18446744073709551615", "9223372036854775807", "-9223372036854775808", "9223372036854775808",
	"999999999999999999999999999999999999.99", "-999999999999999999999999999999999999.99", "0.000000000000",
	"0000-00-00", "2024-00-10", "0000-00-00 08:30:00", "2024-02-29", "2023-02-29", "1931-03-05", "2024/1/5", "2024年1月5日", "20240105",
	"2024-01-05 10:00:00.123456", "1969-12-31 23:59:59.5", "2024-01-05T10:00:00+08:00", "9999-12-31 23:59:59Z", "0001-01-01",
	"上海市", "a\x00b", "\xff\xfe", "line\r\nbreak", "\uFEFF", strings.Repeat("长", 3000),
}

func randomRows(random *rand.Rand, count int) []Row {
	rows := make([]Row, count)
	for i := range rows {
		row := Row{Op: Op(random.IntN(int(Delete))), Order: random.Int64() - random.Int64(), Line: int64(i + 2)}
		if random.IntN(5) == 0 {
			row.Note = "日期无效"
		}
		for range everyType {
			value := Value{Text: awkward[random.IntN(len(awkward))]}
			switch random.IntN(6) {
			case 0:
				value = Value{Null: true}
			case 1:
				value.Text = fmt.Sprintf("%d%d.%02d", random.Int64()>>random.IntN(63), random.Int64()>>random.IntN(63), random.IntN(100))
			}
			row.Values = append(row.Values, value)
		}
		rows[i] = row
	}
	return rows
}

func TestEveryValueComesBackAsItWasReceived(t *testing.T) {
	for seed, count := range []int{0, 1, 7, 30, 120, 400, 9000} {
		l := newLake(t, tinyLimits)
		if count > 1000 {
			l.limits = defaultLimits
		}
		rows := randomRows(rand.New(rand.NewPCG(uint64(seed), 1)), count)
		record := l.write(Spec{Mode: Replace, Columns: everyType, Plain: seed%2 == 0}, rows).Record()
		accepted := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Note != "" })
		setAside := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Note == "" })

		batch := l.open(record)
		wantRows(t, batch.Rows(t.Context(), Raw), rows)
		wantRows(t, batch.Rows(t.Context(), Accepted), accepted)
		wantRows(t, batch.Rows(t.Context(), SetAside), setAside)
		if int(record.Received) != count || int(record.Accepted) != len(accepted) || int(record.SetAside) != len(setAside) {
			t.Errorf("the counts are wrong: %v", record)
		}
		if count == 400 && len(batch.Runs["accepted"]) < 2 {
			t.Error("the rows should have filled several files")
		}
		check(t, l.Verify(t.Context(), record))
		for _, err := range batch.Rows(t.Context(), Raw) {
			check(t, err)
			break // leaving early must not hang
		}
	}
}

func TestATailEndsWithTheLastRows(t *testing.T) {
	l := newLake(t, tinyLimits)
	rows := make([]Row, 200)
	for i := range rows {
		rows[i].Values = []Value{{Text: fmt.Sprint(i)}}
	}
	batch := l.write(Spec{Mode: Append, Columns: Columns{{Name: "n", Type: Text}}}, rows)
	all, err := collect(batch.Rows(t.Context(), Raw))
	check(t, err)
	for wanted := 1; wanted < 220; wanted += 3 {
		got, err := collect(batch.Tail(t.Context(), wanted))
		check(t, err)
		if len(got) < min(wanted, len(all)) || len(got) >= wanted+tinyLimits.blockRows || !reflect.DeepEqual(got, all[len(all)-len(got):]) {
			t.Fatalf("the last %d rows: got %d", wanted, len(got))
		}
	}
}

func TestCreateRefusesWhatCouldHarmABatch(t *testing.T) {
	l := newLake(t, tinyLimits)
	columns := Columns{{Name: "a", Type: Text}}
	kept := l.write(Spec{Mode: Replace, Columns: columns}, []Row{{Values: Texts("x")}})
	for name, spec := range map[string]Spec{
		"an id in use":         {ID: kept.ID, Mode: Replace, Columns: columns},
		"an id outside":        {ID: "../x", Mode: Replace, Columns: columns},
		"merging with no key":  {ID: "x", Mode: Merge, Columns: columns},
		"a repeated column":    {ID: "x", Mode: Replace, Columns: slices.Repeat(columns, 2)},
		"a decimal of no size": {ID: "x", Mode: Replace, Columns: Columns{{Name: "a", Type: Decimal}}},
	} {
		if _, err := l.Create(t.Context(), spec); err == nil {
			t.Errorf("%s was allowed", name)
		}
	}
	check(t, l.Verify(t.Context(), kept.Record()))

	check(t, l.Remove(t.Context(), kept.ID))
	w, err := l.Create(t.Context(), Spec{ID: kept.ID, Mode: Replace, Columns: columns})
	check(t, err)
	defer w.Close()
	if err := w.Write(t.Context(), Row{Values: Texts(strings.Repeat("x", maxRowMB<<20))}); !ErrRowTooLarge.Is(err) {
		t.Errorf("a huge row: %v", err)
	}
}

func TestErasureKeepsTheRoot(t *testing.T) {
	l := newLake(t, tinyLimits)
	rows := randomRows(rand.New(rand.NewPCG(2, 2)), 200)
	first := l.write(Spec{Mode: Replace, Columns: everyType}, rows)
	batch := first
	for _, every := range []int64{3, 5} {
		var positions []uint64
		for i, row := range rows {
			if row.Line%every == 0 {
				positions = append(positions, uint64(i+1))
			}
		}
		next, _, err := batch.Supersede(t.Context(), positions, true)
		check(t, err)
		if next.RowRoot != first.RowRoot || next.Supersedes != batch.Digest {
			t.Fatalf("root %s, superseding %s", next.RowRoot, next.Supersedes)
		}
		check(t, l.Verify(t.Context(), next.Record()))
		batch = l.open(next.Record())
	}
	check(t, l.Verify(t.Context(), first.Record()))
	left := slices.DeleteFunc(rows, func(r Row) bool { return r.Note != "" || r.Line%3 == 0 || r.Line%5 == 0 })
	wantRows(t, batch.Rows(t.Context(), Accepted), left)
}

func TestTheCommonLakeGivesStandardSpellings(t *testing.T) {
	l := newLake(t, tinyLimits)
	columns := Columns{{Name: "n", Type: Integer}, {Name: "day", Type: Date}, {Name: "text", Type: Text}}
	// The last two texts are the halves of one character, which together would pass as UTF-8.
	rows := []Row{{Values: Texts("007", "2024/1/5", "\xe6\xb2")}, {Values: Texts(" ", "0000-00-00", "\xaa")}}
	record := l.write(Spec{Mode: Append, Columns: columns}, rows).Record()
	batch, err := l.Common().Batch(t.Context(), record)
	check(t, err)
	for view, want := range map[View][][]Value{
		Raw:      {rows[0].Values, rows[1].Values},
		Accepted: {Texts("7", "2024-01-05", "\xe6\xb2"), {{Null: true}, {Text: "0000-00-00"}, {Text: "\xaa"}}},
	} {
		var got [][]Value
		for row, err := range batch.Rows(t.Context(), view) {
			check(t, err)
			got = append(got, slices.Clone(row.Values))
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: got %v, want %v", view, got, want)
		}
	}
}
