package catalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// maxInColumn is how many nodes of one kind a lineage shows. For records, they are the latest.
const maxInColumn = 20

// Lineage is the picture around one entry, from duty to delivery.
type Lineage struct {
	Nodes   []LineageNode  `json:"nodes"`
	Edges   []LineageEdge  `json:"edges"`
	Omitted map[string]int `json:"omitted,omitempty" doc:"By kind, how many more nodes there are"`
}

// LineageNode is an entry or a record.
type LineageNode struct {
	Key    string    `json:"key" doc:"Its ledger key"`
	Kind   string    `json:"kind" enum:"duty,system,data,batch,grant,delivery"`
	ID     string    `json:"id" doc:"Its code, number or id"`
	Name   string    `json:"name,omitempty" doc:"An entry's name, or the consumer's"`
	State  string    `json:"state,omitempty"`
	Rows   uint64    `json:"rows,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Center bool      `json:"center,omitempty"`
}

// LineageEdge leads from what came first to what came of it.
type LineageEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type lineage struct {
	Lineage
	service *Service
	who     access.Principal
	reader  *index.Reader
	drawn   map[string]bool // false for a node that was left out
	inKind  map[string]int
}

// Lineage draws what leads to an entry and what comes of it. An outsider sees published entries and
// its own agency's grants and deliveries.
func (s *Service) Lineage(_ context.Context, p access.Principal, code string) (Lineage, error) {
	item, err := s.Find(p, code)
	if err != nil {
		return Lineage{}, err
	}
	l := &lineage{
		Lineage: Lineage{Edges: []LineageEdge{}, Omitted: map[string]int{}},
		service: s, who: p, reader: s.platform.Index.Reader(), drawn: map[string]bool{}, inKind: map[string]int{},
	}
	entry := item.GetEntry()
	l.addEntry(entry)
	l.Nodes[0].Center = true
	l.addAbove(entry)
	if entry.Level == rules.LevelData {
		err = l.addRecords(entry)
	} else {
		err = l.addBelow(entry)
	}
	return l.Lineage, cmp.Or(err, l.reader.Err)
}

// add reports whether the node is newly drawn.
func (l *lineage) add(node LineageNode) bool {
	if _, seen := l.drawn[node.Key]; seen {
		return false
	}
	l.drawn[node.Key] = l.inKind[node.Kind] < maxInColumn
	if l.inKind[node.Kind]++; !l.drawn[node.Key] {
		l.Omitted[node.Kind]++
		return false
	}
	l.Nodes = append(l.Nodes, node)
	return true
}

func (l *lineage) join(from, to string) {
	if edge := (LineageEdge{from, to}); l.drawn[from] && l.drawn[to] && !slices.Contains(l.Edges, edge) {
		l.Edges = append(l.Edges, edge)
	}
}

func (l *lineage) addEntry(entry *ledgerpb.Entry) bool {
	return l.add(LineageNode{Key: ledgerpb.EntryKey(entry.Code), Kind: entry.Level, ID: entry.Code, Name: shown(entry).Name, State: rules.State(entry)})
}

func (l *lineage) entry(code string) *ledgerpb.Entry {
	entry := l.service.visible(l.who, l.reader)(ledgerpb.EntryKey(code)).GetEntry()
	if entry == nil || rules.State(entry) == rules.StateDiscarded {
		return nil
	}
	return entry
}

func (l *lineage) links(entry *ledgerpb.Entry) []string {
	return l.reader.Content(entry.Code, shown(entry)).GetLinks()
}

func (l *lineage) addAbove(entry *ledgerpb.Entry) {
	for _, code := range l.links(entry) {
		if above := l.entry(code); above != nil {
			if l.addEntry(above) {
				l.addAbove(above)
			}
			l.join(ledgerpb.EntryKey(code), ledgerpb.EntryKey(entry.Code))
		}
	}
}

func (l *lineage) addBelow(entry *ledgerpb.Entry) error {
	codes, err := l.service.platform.Index.Below(entry.Code)
	for _, code := range codes {
		below := l.entry(code)
		if below == nil || !slices.Contains(l.links(below), entry.Code) {
			continue
		}
		if l.addEntry(below) && below.Level != rules.LevelData {
			err = cmp.Or(err, l.addBelow(below))
		}
		l.join(ledgerpb.EntryKey(entry.Code), ledgerpb.EntryKey(code))
	}
	return err
}

// latest returns the newest records of a list that the principal may see, and counts the others.
func (l *lineage) latest(kind string, list index.List, entry *ledgerpb.Entry) ([]index.Item, error) {
	var keep func(index.Item) bool
	if insider := l.service.Insider(l.who, entry); kind == "grant" || kind != "batch" && !insider {
		keep = func(item index.Item) bool { // no data flows through a request to renew or change a grant
			return item.GetGrant().GetAmendment() == nil && (insider || cmp.Or(item.GetGrant().GetConsumer(), item.GetDelivery().GetConsumer()) == l.who.Agency)
		}
	}
	found, err := l.service.platform.Index.Page(list, page.Request{Limit: maxInColumn}, keep)
	if more := found.Total - len(found.Items); more > 0 {
		l.Omitted[kind] = more
	}
	slices.Reverse(found.Items)
	return found.Items, err
}

func (l *lineage) addRecords(entry *ledgerpb.Entry) error {
	center := ledgerpb.EntryKey(entry.Code)
	batches, batchesErr := l.latest("batch", index.BatchesOf(entry.Code), entry)
	for _, item := range batches {
		batch := item.GetBatch()
		l.add(LineageNode{Key: item.Key, Kind: "batch", ID: strconv.FormatUint(batch.Number, 10), Rows: batch.Accepted, Time: item.Recorded()})
		l.join(center, item.Key)
	}
	grants, grantsErr := l.latest("grant", index.GrantsOf(entry.Code), entry)
	for _, item := range grants {
		grant := item.GetGrant()
		l.add(LineageNode{Key: item.Key, Kind: "grant", ID: grant.Id, Name: l.reader.AgencyName(grant.Consumer),
			State: rules.GrantState(grant, time.Now().UnixMilli()), Time: item.Time()})
	}
	deliveries, deliveriesErr := l.latest("delivery", index.DeliveriesOf(entry.Code), entry)
	for _, item := range deliveries {
		d := item.GetDelivery()
		l.add(LineageNode{Key: item.Key, Kind: "delivery", ID: d.Id, Name: l.reader.AgencyName(d.Consumer), Rows: d.Rows, Time: item.Time()})
		l.join(ledgerpb.GrantKey(d.Grant), item.Key)
		for _, batch := range batches {
			if number := batch.GetBatch().Number; number >= d.FirstBatch && number <= d.LastBatch {
				l.join(batch.Key, ledgerpb.GrantKey(d.Grant))
			}
		}
	}
	// A grant hangs from the batches that went out under it, or else from the entry.
	for _, grant := range grants {
		if !slices.ContainsFunc(l.Edges, func(e LineageEdge) bool { return e.To == grant.Key }) {
			l.join(center, grant.Key)
		}
	}
	return cmp.Or(batchesErr, grantsErr, deliveriesErr)
}
