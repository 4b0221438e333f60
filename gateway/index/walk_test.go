package index

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"

	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func openWith(t *testing.T, items []Item) *Index {
	t.Helper()
	x, err := Open(t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Close() })
	if err := x.Extend(&common.BlockHeader{}, items); err != nil {
		t.Fatal(err)
	}
	return x
}

func TestAWalkKeepsItsOrderAndStopsAtAnError(t *testing.T) {
	w := town{records: map[string]Item{}}
	var ids, want []string
	for i := range 10 * stretch {
		id := fmt.Sprint(i) // which do not sort as they come
		if ids, want = append(ids, id), append(want, ""); i%3 > 0 {
			w.writeAgency(id, "")
			want[i] = id
		}
	}
	x, failure := openWith(t, w.items), errors.New("failure")
	for _, c := range []struct {
		unreadable, unusable string
		want                 error
	}{{}, {"700", "-", failure}, {"-", "700", failure}} {
		var got []string
		err := Walk(t.Context(), x, ids, func(r *Reader, id string) (string, error) {
			if id == c.unreadable {
				return "", failure
			}
			return r.Record(pb.AgencyKey(id)).GetAgency().GetId(), nil
		}, func(id string) error {
			if c.want != nil && id == c.unusable {
				return failure
			}
			got = append(got, id)
			return nil
		})
		if !errors.Is(err, c.want) || !slices.Equal(got, want[:len(got)]) || c.want == nil && len(got) < len(want) || c.want != nil && len(got) > 700 {
			t.Errorf("%+v: %d results, %v", c, len(got), err)
		}
	}
	if err := Walk(t.Context(), x, ids, func(*Reader, string) (string, error) { panic("a fault") }, func(string) error { return nil }); err == nil {
		t.Error("a panic gave no error")
	}
}

func TestEditsCountImportedHistoryAndResets(t *testing.T) {
	w := town{records: map[string]Item{}}
	w.write(pb.ResourceKey("1/1"), &pb.Record{Body: &pb.Record_Resource{Resource: &pb.Resource{Entry: "1/1"}}})
	w.write(pb.GrantKey("1"), &pb.Record{Body: &pb.Record_Grant{Grant: &pb.Grant{Id: "1", AskedAt: 1}}})
	for i := range w.items {
		w.items[i].past = true
	}
	x := openWith(t, w.items)
	courses, asks := x.CourseEdits(), x.AskEdits()
	if err := x.Reset(); err != nil || courses == 0 || asks == 0 || x.CourseEdits() == courses || x.AskEdits() == asks {
		t.Errorf("%d and %d, then %d and %d: %v", courses, asks, x.CourseEdits(), x.AskEdits(), err)
	}
}
