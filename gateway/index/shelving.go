package index

import (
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
	end       []byte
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
		if at = (standing{kind: Demands, group: Group{State: d.State}, consumers: []string{d.Consumer}}); d.AssignedAt != 0 {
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
		groups = append(groups, Shelf{at.kind, party}.prefix()+at.group.encode())
	}
	return groups
}

// addFacts keeps what any revision of a record settles for good, also one from an earlier chain.
func (u *update) addFacts(item Item) {
	if agency := item.GetAgency(); agency != nil {
		u.setFigure(homeKeys+agency.Id, []byte(agency.Node))
	} else if grant := item.GetGrant(); grant.GetState() == rules.GrantActive {
		u.setFigure(grantedKeys+grant.Id, []byte{1})
	}
}

// affected lists the other records that a change may move to another shelf or group.
func affected(c Change) []List {
	imported := c.Before == nil && c.Revision > 1 // perhaps after those that refer to it
	switch body := c.Body.(type) {
	case *ledgerpb.Record_Entry:
		now, was := body.Entry, c.Before.GetEntry()
		if imported || was.GetLive() != nil && (now.Agency != was.Agency || now.Epoch != was.Epoch || now.Offline != was.Offline) {
			return []List{TasksOf(now.Code), ObjectionsOf(now.Code), ErasuresOf(now.Code), resourceOf(now.Code)}
		}
	case *ledgerpb.Record_Grant:
		if imported || c.Before != nil && c.Before.GetGrant().Consumer != body.Grant.Consumer {
			return []List{ObjectionsOf(body.Grant.Entry)}
		}
	case *ledgerpb.Record_Agency:
		if body.Agency.MergedInto != c.Before.GetAgency().GetMergedInto() {
			return []List{Demands, Objections, Findings}
		}
	}
	return nil
}

// shelveAll ends a block. Each record is shelved once, by how things then stand.
func (u *update) shelveAll() error {
	s, others, lists := shelver{update: u}, map[string]bool{}, map[List]bool{}
	for _, change := range u.changes {
		for _, list := range affected(change) {
			lists[list] = true
		}
	}
	for list := range lists {
		s.err = cmp.Or(s.err, scan(u.db, list.prefix(), false, func(row, _ []byte) (bool, error) {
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
		err := s.shelve(item, s.groupsOf(at), at.end)
		s.err = cmp.Or(s.err, err)
	}
}
