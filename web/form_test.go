package web

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestDecodeUndoesFill(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := []string{"法人", "a,b", "x=1&y[2].z", "true", "9007199254740993", "两\n行", `"引号"`}
	text := func() string { return texts[random.IntN(len(texts))] }
	for range 200 {
		want := &ledgerpb.Content{Name: text(), SecrecyAssessed: random.IntN(2) == 0}
		for range random.IntN(15) {
			want.Tags = append(want.Tags, text())
			want.Items = append(want.Items, &ledgerpb.Item{Name: text(), Length: random.Uint32(), Key: random.IntN(2) == 0})
		}
		r, got := &request{defaults: url.Values{}}, new(ledgerpb.Content)
		if err := r.fill(want); err != nil {
			t.Fatal(err)
		}
		r.form = r.defaults
		if err := r.decode(got); err != nil || !proto.Equal(got, want) {
			t.Fatalf("got %v, want %v: %v", got, want, err)
		}
	}
}

func TestDecodeNamesEachWrongField(t *testing.T) {
	r := &request{form: url.Values{"items[0].name": {"编号"}, "items[0].length": {"十八"}, "items[1].scale": {"-1"}}}
	var places []string
	for _, problem := range fault.From(r.decode(new(ledgerpb.Content))).Problems() {
		places = append(places, problem.Field)
	}
	if got := fmt.Sprint(places); got != "[items[0].length items[1].scale]" {
		t.Errorf("problems at %s", got)
	}
}
