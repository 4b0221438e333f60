package trail_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var events = trail.Kind{Name: "events", Columns: []string{"account", "refusal", "amount", "what"}}

type fixture struct {
	*gatewaytest.Node
	*testing.T
	log *trail.Log
}

func start(t *testing.T) fixture {
	t.Parallel()
	node := gatewaytest.Start(t)
	return fixture{node, t, trail.New(node.Platform, events)}
}

func (f fixture) add(subject, refusal, what string) string {
	id, err := f.log.Append(f.Context(), trail.Line{Subject: subject, Refusal: refusal, Amount: 2, Details: []string{what}})
	if err != nil {
		f.Error(err)
	}
	return id
}

func (f fixture) list(q trail.Query) (whats []string, total int) {
	f.Helper()
	lines, err := f.log.Lines(f.Context(), q)
	f.Must(err)
	for _, line := range lines.Items {
		whats = append(whats, line.Details[0])
	}
	return whats, lines.Total
}

func (f fixture) anchor(id string) *ledgerpb.Anchor {
	records, err := f.Ledger.Read(f.Context(), ledgerpb.AnchorKey(id))
	f.Must(err)
	return records[0].GetAnchor()
}

func anyone(string) bool { return true }

func TestEveryLineHasItsOwnProof(t *testing.T) {
	f := start(t)
	ids := make([]string, 21)
	var writers sync.WaitGroup
	for i := range ids {
		writers.Go(func() {
			add := f.log.Append
			if i%2 == 0 {
				add = f.log.AppendUnsynced
			}
			var err error
			if ids[i], err = add(t.Context(), trail.Line{Subject: "a", Amount: 2, Details: []string{fmt.Sprint("事件", i)}}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	for i, id := range ids {
		line, proof, err := f.log.Prove(t.Context(), id, anyone)
		f.Must(err)
		anchor := f.anchor(proof.Anchor)
		if line.ID != id || line.Details[0] != fmt.Sprint("事件", i) || proof.Check(anchor) != nil {
			t.Fatalf("%s is %+v", id, line)
		}
		for what, change := range map[string]func(*trail.Proof){
			"value":    func(p *trail.Proof) { p.Values = []string{"a", "", "2", "other"} },
			"time":     func(p *trail.Proof) { p.Time = p.Time.Add(time.Microsecond) },
			"position": func(p *trail.Proof) { p.Position ^= 1 },
			"salt":     func(p *trail.Proof) { p.Salt = p.Salt[2:] },
			"path":     func(p *trail.Proof) { p.Path = append(slices.Clone(p.Path), p.Salt+p.Salt) },
			"anchor":   func(p *trail.Proof) { p.Anchor += "0" },
		} {
			forged := proof
			if change(&forged); forged.Check(anchor) == nil {
				t.Errorf("a proof with another %s holds", what)
			}
		}
	}
	for _, id := range []string{"", "310-1", "310-1.0", "310-1.99", "310-99.1", "../x.1"} {
		if _, _, err := f.log.Prove(t.Context(), id, anyone); !fault.ErrNotFound.Is(err) {
			t.Errorf("%q: %v", id, err)
		}
	}
	if _, _, err := f.log.Prove(t.Context(), ids[0], func(string) bool { return false }); !fault.ErrNotFound.Is(err) {
		t.Errorf("a line of someone else's: %v", err)
	}
}

func TestPagesAndSumsSpanParts(t *testing.T) {
	f := start(t)
	var all, ofA, refused []string
	for i := range 17 {
		subject, refusal, what := []string{"a", "b"}[i%2], []string{"no", "", ""}[i%3], fmt.Sprint(i)
		f.add(subject, refusal, what)
		if all = slices.Insert(all, 0, what); subject == "a" {
			ofA = slices.Insert(ofA, 0, what)
		}
		if refusal != "" {
			refused = slices.Insert(refused, 0, what)
		}
		if i%5 == 4 {
			f.Must(f.log.Flush(t.Context()))
		}
	}
	many := []string{"a"} // more than a statement can have arguments
	for i := range 70_000 {
		many = append(many, fmt.Sprint("grant-", i))
	}
	notB := func(line trail.Line) bool { return line.Subject != "b" }
	for _, c := range []struct {
		trail.Query
		want []string
	}{
		{trail.Query{}, all}, {trail.Query{Subjects: []string{"a"}}, ofA}, {trail.Query{Refused: true}, refused},
		{trail.Query{Subjects: many}, ofA}, {trail.Query{Keep: notB, KeepName: "not b"}, ofA}, {trail.Query{Keep: notB, KeepName: "not b", Subjects: []string{"b"}}, nil},
		{trail.Query{Subjects: []string{}}, nil}, {trail.Query{From: time.Now().Add(time.Hour)}, nil}, {trail.Query{Until: time.Now().Add(-time.Hour)}, nil},
	} {
		for offset := 0; offset <= len(c.want); offset += 3 {
			c.Request = page.Request{Offset: offset, Limit: 4}
			if got, total := f.list(c.Query); total != len(c.want) || !slices.Equal(got, c.want[offset:min(offset+4, total)]) {
				t.Errorf("%.300s: %v of %d", fmt.Sprintf("%+v", c.Query), got, total)
			}
		}
	}
	sums, err := f.log.Sums(t.Context(), trail.Query{Subjects: many}, trail.ByDay)
	f.Must(err)
	var sum trail.Sum
	for _, day := range sums.Items { // two, if the test ran over midnight
		sum = trail.Sum{Lines: sum.Lines + day.Lines, Refused: sum.Refused + day.Refused, Amount: sum.Amount + day.Amount}
	}
	if age := time.Since(sums.Items[0].Day); sum != (trail.Sum{Lines: 9, Refused: 3, Amount: 18}) || age < 0 || age > 25*time.Hour {
		t.Errorf("%+v", sums)
	}
}

func TestPagesOfALongPart(t *testing.T) {
	f := start(t)
	want := map[string][]string{}
	for i := range 5000 {
		subject, what := "common", fmt.Sprint(i)
		if i%300 == 0 {
			subject = "rare"
		}
		_, err := f.log.AppendUnsynced(t.Context(), trail.Line{Subject: subject, Details: []string{what}})
		f.Must(err)
		want[subject] = append(want[subject], what)
	}
	for subject, all := range want {
		slices.Reverse(all)
		for _, offset := range []int{0, 2, 10, 195, 1000, 4980} {
			r := page.Request{Offset: offset, Limit: 6}
			if got, total := f.list(trail.Query{Subjects: []string{subject}, Request: r}); total != len(all) || !slices.Equal(got, page.Slice(all, r).Items) {
				t.Errorf("%s from %d: %v of %d", subject, offset, got, total)
			}
		}
	}
}

func TestWhatACrashLeavesIsAnchoredAtTheNextStart(t *testing.T) {
	f := start(t)
	f.NeedSQLite()
	for name, c := range map[string]struct {
		change  func([]byte) []byte
		lines   uint64
		damaged bool
	}{
		"whole":  {func(b []byte) []byte { return b }, 3, false},
		"torn":   {func(b []byte) []byte { clear(b[len(bytes.TrimRight(b, "\x00"))-5:]); return b }, 2, false},
		"edited": {func(b []byte) []byte { b[len(bytes.TrimRight(b, "\x00"))/2] ^= 1; return b }, 1, true},
	} {
		var id, path string
		for !strings.HasSuffix(id, ".3") { // again, if a minute ended in between
			crashed := fixture{f.Node, t, trail.New(f.Platform, events)}
			crashed.add(name, "", "planted")
			crashed.add(name, "", "planted")
			id = crashed.add(name, "", "planted")
			path = filepath.Join(f.Dir, "logs", "events", id[:len(id)-2]+".journal")
		}
		stored, err := os.ReadFile(path)
		f.Must(err)
		if bytes.Contains(stored, []byte("planted")) {
			t.Fatal("the journal is in clear")
		}
		f.Must(os.WriteFile(path, c.change(stored), 0o600))
		f.Must(f.log.Flush(t.Context()))
		// The journal again, as after a crash just before it is deleted.
		f.Must(os.WriteFile(path, stored[:8], 0o600))
		f.Must(f.log.Flush(t.Context()))
		anchor := f.anchor(id[:len(id)-2])
		if _, err := os.Stat(path + ".damaged"); anchor.GetCount() != c.lines || anchor.Damaged != c.damaged || c.damaged != (err == nil) {
			t.Errorf("%s: %v, %v", name, anchor, err)
		}
		f.Must(f.Lake.Verify(t.Context(), trail.Batch(anchor)))
	}
}

func TestAnUnsyncedLineOutlivesItsProcess(t *testing.T) {
	f := start(t)
	// This log is never run, flushed or closed.
	killed := trail.New(f.Platform, events)
	for _, what := range []string{"x", "y"} {
		_, err := killed.AppendUnsynced(t.Context(), trail.Line{Details: []string{what}})
		f.Must(err)
	}
	if got, _ := f.list(trail.Query{}); !slices.Equal(got, []string{"y", "x"}) {
		t.Fatalf("got %v", got)
	}
}

func TestARemovedPartShows(t *testing.T) {
	f := start(t)
	id := f.add("a", "", "x")
	_, proof, err := f.log.Prove(t.Context(), id, anyone)
	f.Must(err)
	f.Must(f.Lake.Remove(t.Context(), trail.Batch(f.anchor(proof.Anchor)).LakeId))
	if _, err := f.log.Lines(t.Context(), trail.Query{}); !lake.ErrDamaged.Is(err) {
		t.Errorf("the list: %v", err)
	}
	if checked, err := f.Collection.Anchor(t.Context(), gatewaytest.Auditor, proof.Anchor); checked.Holds || err != nil {
		t.Errorf("the anchor: %+v, %v", checked, err)
	}
}

func TestALineThatCannotBeWrittenIsRefused(t *testing.T) {
	f := start(t)
	f.NeedSQLite()
	blocker := filepath.Join(f.Dir, "logs", "events")
	f.Must(os.MkdirAll(filepath.Dir(blocker), 0o700))
	f.Must(os.WriteFile(blocker, nil, 0o600))
	if _, err := f.log.Append(t.Context(), trail.Line{Details: []string{"x"}}); !trail.ErrUnwritten.Is(err) {
		t.Fatalf("got %v", err)
	}
	f.Must(os.Remove(blocker))
	f.add("a", "", "y")
	if got, _ := f.list(trail.Query{}); !slices.Equal(got, []string{"y"}) {
		t.Fatalf("got %v", got)
	}
}
