package lake

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func (l *testLake) paths(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(l.dir, pattern))
	check(l.t, err)
	if len(paths) == 0 {
		l.t.Fatal("no files match", pattern)
	}
	return paths
}

var namedBytes = regexp.MustCompile(`bytes (\d+) to (\d+)`)

// wantDamage requires the file's name and, if at is not negative, a range of bytes around it.
func wantDamage(t *testing.T, err error, path string, at int) {
	t.Helper()
	if !ErrDamaged.Is(err) || !strings.Contains(err.Error(), filepath.Base(path)) {
		t.Fatalf("%s: got %v", filepath.Base(path), err)
	}
	if at < 0 {
		return
	}
	place := append(namedBytes.FindStringSubmatch(err.Error()), "", "", "")
	from, _ := strconv.Atoi(place[1])
	to, _ := strconv.Atoi(place[2])
	if at < from || at > to {
		t.Fatalf("byte %d was changed, but: %v", at, err)
	}
}

func TestAnyChangeToAnyFileIsNamed(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, plain := range []bool{true, false} {
		l := newLake(t, tinyLimits)
		record := l.write(Spec{Mode: Replace, Columns: everyType, Plain: plain}, randomRows(random, 200), func(w *Writer) {
			check(t, w.Attach(t.Context(), "名录.csv", io.LimitReader(rand.NewChaCha8([32]byte{}), 2*chunkSize+5)))
		}).Record()
		for _, path := range l.paths("batches/entry/1/*") {
			original, err := os.ReadFile(path)
			check(t, err)
			for _, at := range []int{0, random.IntN(len(original)), len(original) - 1} {
				changed := bytes.Clone(original)
				changed[at] ^= 1
				check(t, os.WriteFile(path, changed, 0o600))
				if strings.HasSuffix(path, ".json") {
					at = -1 // a plain manifest has one digest for the whole
				}
				wantDamage(t, l.Verify(t.Context(), record), path, at)
			}
			for _, resized := range [][]byte{nil, original[:len(original)-1], append(bytes.Clone(original), 0)} {
				check(t, os.WriteFile(path, resized, 0o600))
				wantDamage(t, l.Verify(t.Context(), record), path, -1)
			}
			check(t, os.Remove(path))
			wantDamage(t, l.Verify(t.Context(), record), path, -1)
			check(t, os.WriteFile(path, original, 0o600))
		}
		check(t, l.Verify(t.Context(), record))
	}
}

func TestReadingStopsAtDamageAndGivesNoWrongRow(t *testing.T) {
	rows := make([]Row, 60_000)
	for i := range rows {
		rows[i].Values = Texts(fmt.Sprint("secret-", i))
	}
	for _, plain := range []bool{true, false} {
		l := newLake(t, defaultLimits)
		l.limits.groupRows, l.quick = 8192, true // Snappy leaves the first of any text as it is
		batch := l.write(Spec{Mode: Replace, Columns: Columns{{Name: "a", Type: Text}}, Plain: plain}, rows)
		path := l.paths("batches/entry/1/accepted-*")[0]
		data, err := os.ReadFile(path)
		check(t, err)
		if visible := bytes.Contains(data, []byte("secret-")); visible != plain {
			t.Errorf("plain is %v, but the values being visible is %v", plain, visible)
		}
		data[len(data)/2] ^= 1
		check(t, os.WriteFile(path, data, 0o600))

		got, err := collect(batch.Rows(t.Context(), Accepted))
		wantDamage(t, err, path, len(data)/2)
		same := func(a, b Row) bool { return slices.Equal(a.Values, b.Values) }
		if len(got) == 0 || !slices.EqualFunc(got, rows[:len(got)], same) {
			t.Errorf("the %d rows before the damage should have streamed, and be right", len(got))
		}
	}
}

func TestABatchMustAgreeWithItsRecord(t *testing.T) {
	l := newLake(t, tinyLimits)
	spec := Spec{Mode: Replace, Columns: Columns{{Name: "a", Type: Text}}}
	batch := l.write(spec, []Row{{Values: Texts("x")}})
	for _, change := range []*ledgerpb.Batch{{Accepted: 2}, {RowRoot: Digest(nil)}, {Entry: "other"}, {Mode: Append}} {
		record := batch.Record()
		proto.Merge(record, change)
		wantDamage(t, l.Verify(t.Context(), record), "manifest-", -1)
	}

	republish := func(change func(*Manifest)) error {
		other := *batch
		change(&other.Manifest)
		var err error
		other.Digest, err = l.writeManifest(t.Context(), other.dir, &other.Manifest, l.Algorithm())
		return errors.Join(err, l.Verify(t.Context(), other.Record()))
	}
	wantDamage(t, republish(func(m *Manifest) { m.RowRoot = Digest(nil) }), batch.dir, -1)
	if err := republish(func(m *Manifest) { m.Format++ }); !ErrNewer.Is(err) {
		t.Errorf("a later format: %v", err)
	}
}

func TestABlobIsCheckedBeforeItIsRead(t *testing.T) {
	l := newLake(t, tinyLimits)
	content := bytes.Repeat([]byte("数据"), 50_000)
	w, err := l.CreateBlob(t.Context(), "deliveries/1")
	check(t, err)
	defer w.Abort()
	_, err = w.Write(content)
	check(t, err)
	digest, size, err := w.Commit()
	check(t, err)
	blob, err := l.OpenBlob(t.Context(), "deliveries/1", digest)
	check(t, err)
	got, err := io.ReadAll(blob)
	check(t, errors.Join(err, blob.Close()))
	if digest != Digest(content) || int(size) != len(content) || !bytes.Equal(got, content) {
		t.Fatal("the blob came back changed")
	}

	path := l.paths("blobs/deliveries/*")[0]
	_, err = l.OpenBlob(t.Context(), "deliveries/1", Digest(nil))
	wantDamage(t, err, path, -1)
	data, err := os.ReadFile(path)
	check(t, err)
	data[100_000] ^= 1
	check(t, os.WriteFile(path, data, 0o600))
	_, err = l.OpenBlob(t.Context(), "deliveries/1", digest)
	wantDamage(t, err, path, 100_000)

	check(t, l.RemoveBlob(t.Context(), "deliveries/1"))
	if has, err := l.HasBlob(t.Context(), "deliveries/1"); has || err != nil {
		t.Errorf("after removal: %v, %v", has, err)
	}
}
