package lake

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestAttachmentsReachAnotherLakeOnceAndStayWithTheirRows(t *testing.T) {
	ctx, random := t.Context(), rand.NewChaCha8([32]byte{9})
	from, to, columns := newLake(t, defaultLimits), newLake(t, defaultLimits), Columns{{Name: "a", Type: Text}}
	w, err := from.Create(ctx, Spec{ID: "own", Mode: Replace, Columns: columns})
	check(t, err)
	defer w.Close()
	var contents [][]byte
	for i, size := range []int{10, 0, chunkSize, 2*chunkSize + 1, 7} {
		contents = append(contents, make([]byte, size))
		_, _ = random.Read(contents[i])
		check(t, w.Attach(ctx, strconv.Itoa(i), bytes.NewReader(contents[i])))
	}
	own, err := w.Commit(ctx)
	check(t, err)
	files, err := from.Kept(ctx, own.Record())
	check(t, err)
	// Its rows are all alike, and each has the file of its place. The last file is a second parcel.
	pack := func(id string) *ledgerpb.Batch {
		w, err := from.Create(ctx, Spec{ID: id, Mode: Replace, Columns: columns})
		check(t, err)
		defer w.Close()
		packer := w.Packer(1)
		for i := range files {
			if check(t, packer.Write(ctx, Row{Values: Texts("x")}, files[i:i+1])); i >= len(files)-2 {
				check(t, packer.Flush(ctx))
			}
		}
		batch, err := w.Commit(ctx)
		check(t, err)
		return batch.Record()
	}
	var asked []string
	receive := func(record *ledgerpb.Batch, earlier []*ledgerpb.Batch, change func(data []byte) []byte) error {
		asked = nil
		return to.Receive(ctx, record, earlier, func(names []string, w io.Writer) error {
			var whole, rest bytes.Buffer
			check(t, from.Send(ctx, record, names, 0, &whole))
			broke := int(random.Uint64() % uint64(whole.Len()))
			check(t, from.Send(ctx, record, names, int64(broke), &rest))
			data := append(whole.Bytes()[:broke], rest.Bytes()...)
			if len(names) > 0 && strings.Contains(names[0], "/") {
				asked, data = append(asked, names...), change(data)
			}
			var err error
			for piece := range slices.Chunk(data, 100_000) {
				if err == nil {
					_, err = w.Write(piece)
				}
			}
			return err
		})
	}
	first, second := pack("first"), pack("second")
	if err := receive(first, nil, func(data []byte) []byte { data[len(data)-1] ^= 1; return data }); !ErrAltered.Is(err) {
		t.Fatalf("an altered attachment: %v", err)
	}
	if check(t, receive(first, nil, slices.Clone)); !slices.Equal(asked, []string{"parcel-00001/00004.enc", "parcel-00002/00001.enc"}) {
		t.Errorf("after the failure it asked for %v", asked)
	}
	if check(t, receive(second, []*ledgerpb.Batch{first}, slices.Clone)); asked != nil {
		t.Errorf("it asked again for %v", asked)
	}
	check(t, errors.Join(to.Remove(ctx, "first"), to.VerifyCopy(ctx, second)))
	state, err := to.State(ctx, []*ledgerpb.Batch{second})
	check(t, err)
	all, err := state.Attachments(ctx)
	check(t, err)
	var got [][]byte
	for row, err := range state.Rows(ctx) {
		check(t, err)
		var content bytes.Buffer
		for _, file := range all.Of(row) {
			check(t, file.Copy(ctx, &content))
		}
		got = append(got, content.Bytes())
	}
	if !slices.EqualFunc(got, contents, bytes.Equal) {
		t.Error("the rows do not have their own files")
	}
}
