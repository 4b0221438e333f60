package lake

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestErasureTakesTheSubjectsRowsAndChangesNoOther(t *testing.T) {
	columns := Columns{{Name: "key", Type: Integer, Key: true}, {Name: "owner", Type: Text}}
	subjects := NewSubjects([]byte("secret"))
	subjects.Add("owner", subjects.Mark(columns[1], " 0"))
	for seed := range uint64(12) {
		l, random := newLake(t, tinyLimits), rand.New(rand.NewPCG(seed, 1))
		var records []*ledgerpb.Batch
		for number := range uint64(3) {
			rows := make([]Row, 25)
			for i := range rows {
				if rows[i].Values = Texts(fmt.Sprint(random.IntN(20)), fmt.Sprint(random.IntN(4))); seed%2 == 0 {
					rows[i].Order = 1 + random.Int64N(5)
				}
			}
			records = append(records, l.write(Spec{Mode: Merge, Columns: columns, Algorithm: Algorithm(number % 2)}, rows).Record())
			records[number].Number = number + 1
		}
		current := func() (rows []string) {
			state, err := l.State(t.Context(), records)
			check(t, err)
			for row, err := range state.Rows(t.Context()) {
				check(t, err)
				rows = append(rows, row.Values[0].Text+" "+row.Values[1].Text)
			}
			return rows
		}
		want := slices.DeleteFunc(current(), func(row string) bool { return row[len(row)-1] == '0' })
		found, err := l.Find(t.Context(), records, subjects)
		check(t, err)
		for i, record := range records {
			next, _, err := l.open(record).Supersede(t.Context(), found[record.Number], true)
			check(t, err)
			again, _, err := l.open(record).Supersede(t.Context(), found[record.Number], true)
			check(t, err)
			check(t, next.Prune(t.Context()))
			if held, _ := l.Holds(t.Context(), record); held || again.Digest != next.Digest || AlgorithmOf(next.Digest) != Algorithm(i%2) {
				t.Fatalf("seed %d: %s and %s supersede a manifest that is kept: %t", seed, next.Digest, again.Digest, held)
			}
			records[i] = next.Record()
			records[i].Number = record.Number
			check(t, l.Verify(t.Context(), records[i]))
			_, _, err = next.Prove(t.Context(), 1+random.Uint64N(25))
			check(t, err)
		}
		if got := current(); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the data is %q, want %q", seed, got, want)
		}
	}
}

// elsewhere is a store whose files cannot be written in place.
type elsewhere struct{ Store }

func TestFilesOutliveTheKeyThatTheyWereWrittenUnder(t *testing.T) {
	for _, remote := range []bool{false, true} {
		l := newLake(t, tinyLimits)
		if remote {
			l.store = elsewhere{l.store}
		}
		record := l.write(Spec{Mode: Replace, Columns: everyType}, randomRows(rand.New(rand.NewPCG(1, 1)), 50)).Record()
		late, err := l.CreateBlob(t.Context(), "late")
		check(t, err)
		_, err = io.CopyN(late, rand.NewChaCha8([32]byte{}), 100_000)
		check(t, err)

		check(t, l.ring.Rotate(keys.SM4, keys.SM3))
		check(t, l.Rewrap(t.Context(), func(name string, readable bool) error {
			if !readable {
				t.Errorf("%s cannot be read", name)
			}
			return nil
		}))
		check(t, l.ring.Destroy(2))
		digest, _, err := late.Commit()
		check(t, err)
		blob, err := l.OpenBlob(t.Context(), "late", digest)
		check(t, err)
		check(t, blob.Close())
		check(t, l.Verify(t.Context(), record))
	}
}

func TestSM3IsThatOfTheStandard(t *testing.T) {
	if got := SM3.Digest([]byte("abc")); got != "sm3:66c7f0f462eeedd9d1f2d46bdc10e4e24167c4875cf2f7a2297da02b8f4ba8e0" {
		t.Error(got)
	}
}
