package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Resources is a kind of shelf: the data of each entry that has had a batch. The others are Grants,
// Deliveries, Demands, Tasks, Objections, Erasures and Findings.
const Resources List = "resources"

// standing is what decides where a record is shelved.
type standing struct {
	kind      List
	group     Group
	provider  string
	consumers []string
	value     []byte // of its rows
}

// shelver reads the records as they are at the end of the block.
type shelver struct {
	*update
	err error
}

func (s *shelver) record(key string) *ledgerpb.Record {
	item, err := s.current(key)
	s.err = cmp.Or(s.err, err)
	return item.Record
}

func (s *shelver) fact(key string) []byte {
	value, err := s.figure(key)
	s.err = cmp.Or(s.err, err)
	return value
}

func (s *shelver) standingOf(item Item) (at standing) {
	entry := func() *ledgerpb.Entry { return s.record(ledgerpb.EntryKey(item.EntryCode())).GetEntry() }
	switch body := item.Body.(type) {
	case *ledgerpb.Record_Grant:
		g := body.Grant
		group := Group{State: g.State, Granted: s.fact(grantedKeys+g.Id) != nil, expires: rules.GrantState(g, math.MaxInt64) != g.State}
		return standing{Grants, group, g.Provider, []string{g.Consumer}, binary.BigEndian.AppendUint64(nil, uint64(rules.GrantEnd(g)))}
	case *ledgerpb.Record_Delivery:
		return standing{kind: Deliveries, provider: body.Delivery.Provider, consumers: []string{body.Delivery.Consumer}}
	case *ledgerpb.Record_Demand:
		d := rules.CurrentDemand(body.Demand, s.record)
		if at = (standing{kind: Demands, group: Group{State: d.State}, consumers: []string{d.Consumer}, value: []byte(d.Name)}); d.AssignedAt != 0 {
			at.provider = d.Provider // until then only a suggestion
		}
	case *ledgerpb.Record_Objection:
		provider, objector := rules.ObjectionParties(body.Objection, s.record)
		at = standing{kind: Objections, group: Group{State: body.Objection.State}, provider: provider, consumers: []string{objector}}
		for _, id := range body.Objection.Told {
			at.consumers = append(at.consumers, s.record(ledgerpb.GrantKey(id)).GetGrant().GetConsumer())
		}
	case *ledgerpb.Record_Task:
		e := entry()
		return standing{kind: Tasks, group: Group{State: rules.TaskState(body.Task, e)}, provider: e.GetAgency()}
	case *ledgerpb.Record_Erasure:
		return standing{kind: Erasures, group: Group{State: body.Erasure.State}, provider: entry().GetAgency()}
	case *ledgerpb.Record_Finding:
		return standing{kind: Findings, group: Group{State: body.Finding.State}, provider: rules.Successor(body.Finding.Agency, s.record)}
	case *ledgerpb.Record_Resource:
		if body.Resource.LastBatch > 0 {
			return standing{kind: Resources, provider: entry().GetAgency()}
		}
	}
	return at
}

// groupsOf gives a record's group on the shelf of all, and on those of its parties and their nodes.
func (s *shelver) groupsOf(at standing) (groups []string) {
	withNodes := func(agencies ...string) []string {
		var parties []string
		for _, id := range agencies {
			if id != "" {
				parties = append(parties, "", id, nodeParty(string(s.fact(homeKeys+id))))
			}
		}
		return parties
	}
	providers, consumers := withNodes(at.provider), withNodes(at.consumers...)
	for _, party := range slices.Compact(slices.Sorted(slices.Values(slices.Concat([]string{""}, providers, consumers)))) {
		at.group.Provides, at.group.Consumes = slices.Contains(providers, party), slices.Contains(consumers, party)
		groups = append(groups, Shelf{Kind: at.kind, Party: party}.prefix()+at.group.encode())
	}
	return groups
}

// addFacts keeps what any revision of a record settles for good, also one from an earlier chain.
func (u *update) addFacts(item Item) {
	if agency := item.GetAgency(); agency != nil {
		u.setFigure(homeKeys+agency.Id, []byte(agency.Node))
	} else if grant := item.GetGrant(); grant.GetState() == rules.GrantActive {
		u.setFigure(grantedKeys+grant.Id, []byte{1})
		if len(grant.Terms.GetHiddenMark()) > 0 {
			u.set(markedKeys+grant.Id, nil)
		}
	}
}

// affected gives the prefixes of the lists and shelves whose records a change may move.
func affected(c Change) []string {
	imported := c.Before == nil && c.Revision > 1 // perhaps after those that refer to it
	switch body := c.Body.(type) {
	case *ledgerpb.Record_Entry:
		now, was := body.Entry, c.Before.GetEntry()
		if imported || was.GetLive() != nil && (now.Agency != was.Agency || now.Epoch != was.Epoch || now.Offline != was.Offline) {
			return []string{TasksOf(now.Code).prefix(), ObjectionsOf(now.Code).prefix(), ErasuresOf(now.Code).prefix(), resourceOf(now.Code).prefix()}
		}
	case *ledgerpb.Record_Grant:
		if imported || c.Before != nil && c.Before.GetGrant().Consumer != body.Grant.Consumer {
			return []string{ObjectionsOf(body.Grant.Entry).prefix()}
		}
	case *ledgerpb.Record_Agency:
		if body.Agency.MergedInto != c.Before.GetAgency().GetMergedInto() {
			of := func(kind List) string { return Shelf{Kind: kind, Party: body.Agency.Id}.prefix() }
			return []string{of(Demands), of(Objections), of(Findings)}
		}
	}
	return nil
}

// shelveAll ends a block. Each record is shelved once, by how things then stand.
func (u *update) shelveAll() error {
	s, others := shelver{update: u}, map[string]bool{}
	var prefixes []string
	for _, change := range u.changes {
		prefixes = append(prefixes, affected(change)...)
	}
	for _, prefix := range prefixes {
		s.err = cmp.Or(s.err, scan(u.db, prefix, false, func(row, _ []byte) (bool, error) {
			if prefix[:1] == shelfKeys {
				_, row, _ = bytes.Cut(row, []byte{0}) // past the group
			}
			if key := string(row[positionSize:]); !u.written[key].Found() {
				others[key] = true
			}
			return true, nil
		}))
	}
	for _, item := range u.written {
		s.put(item)
	}
	for key := range others {
		item, err := u.current(key)
		if err != nil {
			return err
		}
		s.put(item)
	}
	return cmp.Or(s.err, u.storeCounts())
}

func (s *shelver) put(item Item) {
	if at := s.standingOf(item); at.kind != "" {
		err := s.shelve(item, s.groupsOf(at), at.value)
		s.err = cmp.Or(s.err, err)
	}
}
