package index

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/page"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// town writes records at random, and keeps the last of each.
type town struct {
	*rand.Rand
	records map[string]Item
	active  map[string]bool
	block   uint64
	items   []Item
}

var homes = map[string]string{"a": "city", "b": "city", "c": "city", "d": "district", "e": "district"}

func (w *town) any(of string) string {
	words := strings.Fields(of)
	return words[w.IntN(len(words))]
}

func (w *town) get(key string) *pb.Record { return w.records[key].Record }

func (w *town) write(key string, record *pb.Record) {
	record.Format, record.Revision, record.Stamp = pb.Format, w.get(key).GetRevision()+1, &pb.Stamp{Time: 1}
	value, _ := proto.Marshal(record)
	item := Item{Record: record, Key: key, Place: Place{w.block, len(w.items) / 3, "tx"}, value: value}
	w.records[key], w.items = item, append(w.items, item)
}

func (w *town) writeAgency(id, into string) {
	w.write(pb.AgencyKey(id), &pb.Record{Body: &pb.Record_Agency{Agency: &pb.Agency{Id: id, Node: homes[id], MergedInto: into}}})
}

func (w *town) writeEntry(code string) {
	entry := &pb.Entry{Code: code, Agency: w.any("a b c d e"), Epoch: w.Uint32N(2), Offline: w.IntN(3) == 0, Live: &pb.VersionRef{Number: 1}}
	w.write(pb.EntryKey(code), &pb.Record{Body: &pb.Record_Entry{Entry: entry}})
}

func (w *town) writeAny() {
	n := w.IntN(12)
	id, code, one, other := fmt.Sprint(n), fmt.Sprint("1/", n%3), w.any("a b c d e"), w.any("a b c d e")
	switch w.IntN(5) {
	case 0:
		w.writeEntry(code)
	case 1:
		w.write(pb.TaskKey(id), &pb.Record{Body: &pb.Record_Task{Task: &pb.Task{Id: id, Entry: code, Agency: one, Paused: w.IntN(2) == 0}}})
	case 2:
		g := &pb.Grant{Id: id, Entry: code, Provider: one, Consumer: other, State: w.any("signed active revoked"), ExpiresAt: w.Int64N(2) * math.MaxInt64}
		w.active[id] = w.active[id] || g.State == rules.GrantActive
		w.write(pb.GrantKey(id), &pb.Record{Body: &pb.Record_Grant{Grant: g}})
	case 3:
		d := &pb.Demand{Id: id, Name: id, Provider: one, Consumer: other, State: w.any("signed accepted"), AssignedAt: w.Int64N(2)}
		w.write(pb.DemandKey(id), &pb.Record{Body: &pb.Record_Demand{Demand: d}})
	case 4:
		o := &pb.Objection{Id: id, Entry: code, Objector: one, State: w.any("raised accepted")}
		if told := fmt.Sprint((n + 3) % 12); w.get(pb.GrantKey(told)) != nil {
			o.Told = []string{told}
		}
		w.write(pb.ObjectionKey(id), &pb.Record{Body: &pb.Record_Objection{Objection: o}})
	}
}

// describe works out from the records alone what kind one is, its state, and who is on each side.
func (w *town) describe(r Item) (kind List, state, provider string, consumers []string) {
	entry := w.get(pb.EntryKey(r.EntryCode())).GetEntry()
	if g := r.GetGrant(); g != nil {
		return Grants, rules.GrantState(g, time.Now().UnixMilli()), g.Provider, []string{g.Consumer}
	} else if d := r.GetDemand(); d != nil {
		return Demands, d.State, strings.Repeat(rules.Successor(d.Provider, w.get), int(d.AssignedAt)), []string{rules.Successor(d.Consumer, w.get)}
	} else if o := r.GetObjection(); o != nil {
		for _, id := range o.Told {
			consumers = append(consumers, w.get(pb.GrantKey(id)).GetGrant().Consumer)
		}
		return Objections, o.State, entry.Agency, append(consumers, rules.Successor(o.Objector, w.get))
	} else if task := r.GetTask(); task != nil {
		return Tasks, rules.TaskState(task, entry), entry.Agency, nil
	}
	return "", "", "", nil
}

func (w *town) check(t *testing.T, x *Index) (found int) {
	shelf := Shelf{Kind: []List{Grants, Demands, Objections, Tasks}[w.IntN(4)], Party: []string{"", "a", "b", "d", nodeParty("city"), nodeParty("district")}[w.IntN(6)]}
	state, providing, granted, odd := w.any("- - - - active expired signed accepted open outdated suspended"), w.IntN(3) == 0, w.IntN(6) == 0, w.IntN(4) == 0
	is := func(agency string) bool {
		return agency != "" && slices.Contains([]string{"", agency, nodeParty(homes[agency])}, shelf.Party)
	}
	if shelf.Kind == Demands && w.IntN(3) == 0 {
		shelf.Named = "1"
	}
	var keep func(Item) bool
	if odd {
		keep = func(item Item) bool { return item.Revision%2 == 1 }
	}
	var want, listed []Item
	for _, r := range w.records {
		kind, now, provider, consumers := w.describe(r)
		if kind != shelf.Kind {
			continue
		}
		if listed = append(listed, r); (state == "-" || state == now) && (is(provider) || !providing && slices.ContainsFunc(consumers, is)) &&
			(!granted || w.active[r.GetGrant().GetId()]) && (keep == nil || keep(r)) && strings.Contains(r.GetDemand().GetName(), shelf.Named) {
			want = append(want, r)
		}
	}
	r := page.Request{Offset: w.IntN(3), Limit: 1 + w.IntN(4)}
	same := func(what string, got page.Of[Item], err error, all []Item) {
		slices.SortFunc(all, func(a, b Item) int { return cmp.Compare(b.position()+b.Key, a.position()+a.Key) })
		if want := page.Slice(all, r); err != nil || got.Total != want.Total || !slices.EqualFunc(got.Items, want.Items, func(a, b Item) bool { return a.Key == b.Key }) {
			t.Fatalf("block %d, %s of %v in state %s: got %v, %v; want %v", w.block, what, shelf, state, got, err, want)
		}
	}
	got, err := x.Select(shelf, r, func(g Group) bool {
		return (state == "-" || state == g.State) && (!providing || g.Provides) && (!granted || g.Granted)
	}, func(Group) func(Item) bool { return keep })
	same("shelf", got, err, want)
	got, err = x.Page(shelf.Kind, r, nil)
	same("list", got, err, listed)
	key := pb.GrantKey(fmt.Sprint(w.IntN(12)))
	for _, reader := range []*Reader{x.Reader(), x.Viewer()} {
		if got := reader.Record(key); reader.Err != nil || !proto.Equal(got, w.get(key)) {
			t.Fatalf("block %d: got %v, %v; want %v", w.block, got, reader.Err, w.get(key))
		}
	}
	return len(want)
}

func TestShelvesAgreeWithAScan(t *testing.T) {
	x, err := Open(t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = x.Close() }()
	w, found := &town{Rand: rand.New(rand.NewPCG(1, 2)), records: map[string]Item{}, active: map[string]bool{}}, 0
	for id := range homes {
		w.writeAgency(id, "")
	}
	for n := range 3 {
		w.writeEntry(fmt.Sprint("1/", n))
	}
	for ; w.block < 150; w.block, w.items = w.block+1, nil {
		for range w.IntN(8) {
			w.writeAny()
		}
		if merger, now := map[uint64][2]string{60: {"c", "b"}, 100: {"b", "a"}}[w.block]; now {
			w.writeAgency(merger[0], merger[1])
		}
		if err := x.Extend(&common.BlockHeader{Number: w.block}, w.items); err != nil {
			t.Fatal(err)
		}
		for range 40 {
			found += w.check(t, x)
		}
	}
	if found < 1000 {
		t.Errorf("the pages held only %d records", found)
	}
}
