package index

import (
	"testing"

	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestOnlyPolicyAndMasksBearOnEveryEntry(t *testing.T) {
	record := func(n *pb.Norms) *pb.Record { return &pb.Record{Body: &pb.Record_Norms{Norms: n}} }
	policy, masks, tags := []*pb.GradePolicy{{Grade: "core"}}, []*pb.CommonMask{{}}, []*pb.Tag{{Name: "法人"}}
	for name, c := range map[string]struct {
		before, after *pb.Record
		want          bool
	}{
		"a first policy":      {nil, record(&pb.Norms{Policy: policy}), true},
		"a withdrawn mask":    {record(&pb.Norms{Masks: masks}), record(&pb.Norms{}), true},
		"a first tag":         {nil, record(&pb.Norms{Tags: tags}), false},
		"a tag beside policy": {record(&pb.Norms{Policy: policy}), record(&pb.Norms{Policy: policy, Tags: tags}), false},
	} {
		if got := (Change{Item{Record: c.after}, c.before}).OfPolicy(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
