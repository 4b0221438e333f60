package lake

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAnotherLakeTakesOnlyTheBytesOnTheLedger(t *testing.T) {
	random, from := rand.New(rand.NewPCG(9, 9)), newLake(t, defaultLimits)
	rows := make([]Row, 30_000)
	for i := range rows {
		rows[i].Values = Texts(fmt.Sprint(random.Uint64(), random.Uint64()))
	}
	batch := from.write(Spec{Mode: Replace, Columns: Columns{{Name: "a", Type: Text}}}, append(rows, Row{Values: Texts("x"), Note: "bad"}))
	record := batch.Record()
	for _, run := range batch.Runs {
		if err := from.Send(t.Context(), record, []string{run[0].Name}, 0, io.Discard); (err == nil) != (run[0].Name == batch.Outgoing()[0].Name) {
			t.Errorf("sending %s: %v", run[0].Name, err)
		}
	}
	changes := map[string]func([]byte) []byte{
		"none":    func(b []byte) []byte { return b },
		"a bit":   func(b []byte) []byte { b[random.IntN(len(b))] ^= 1; return b },
		"cut off": func(b []byte) []byte { return b[:len(b)/chunkSize*chunkSize] },
		"longer":  func(b []byte) []byte { return append(b, 0) },
	}
	for kind, change := range changes {
		for _, changed := range []string{"", batch.Outgoing()[0].Name} {
			to := newLake(t, defaultLimits)
			err := to.Receive(t.Context(), record, nil, func(names []string, w io.Writer) error {
				var whole, rest bytes.Buffer
				check(t, from.Send(t.Context(), record, names, 0, &whole))
				broke := random.IntN(whole.Len())
				check(t, from.Send(t.Context(), record, names, int64(broke), &rest))
				data := append(whole.Bytes()[:broke], rest.Bytes()...)
				if strings.Join(names, "") == changed {
					data = change(data)
				}
				for piece := range slices.Chunk(data, 1+random.IntN(2*chunkSize)) {
					if _, err := w.Write(piece); err != nil {
						return err
					}
				}
				return nil
			})
			if kind == "none" {
				check(t, err)
				wantRows(t, to.open(record).Rows(t.Context(), Accepted), rows)
				check(t, to.VerifyCopy(t.Context(), record))
			} else if !ErrAltered.Is(err) {
				t.Errorf("%s in %q: got %v", kind, changed, err)
			}
		}
	}
}
