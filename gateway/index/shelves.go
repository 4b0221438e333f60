package index

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// Shelf is the records of one kind that concern an agency, a node or anyone. They are kept in counted
// groups, so that a page of some states, with its total, takes the same time however many there are.
type Shelf struct {
	Kind List
	// Party is an agency's id, what PartyOf gives, or "" for all records.
	Party string
	// Named keeps the demands that have it in their names.
	Named string
}

func (s Shelf) prefix() string { return shelfKeys + string(s.Kind) + "\x00" + s.Party + "\x00" }

// PartyOf names whose records a principal looks after: an agency's, for a reviewer its node's, or else all.
func PartyOf(p access.Principal, node string) string {
	if p.Is(access.Reviewer, access.Worker) {
		return nodeParty(node)
	}
	return p.Agency
}

func nodeParty(node string) string { return "node " + node }

// Group is what some records of a shelf have in common.
type Group struct {
	State string
	// Provides and Consumes give the side of the shelf's party. On the shelf of all, they say whether anyone is on it.
	Provides, Consumes bool
	// Granted marks the grants that have ever been active.
	Granted bool

	expires bool // each record's row has the time at which it does
}

func (g *Group) flags() []*bool { return []*bool{&g.Provides, &g.Consumes, &g.Granted, &g.expires} }

func (g Group) encode() string {
	bits := byte(0)
	for i, flag := range g.flags() {
		if *flag {
			bits |= 1 << i
		}
	}
	return string('A'+bits) + g.State + "\x00"
}

func decodeGroup(encoded []byte) (g Group) {
	for i, flag := range g.flags() {
		*flag = (encoded[0]-'A')>>i&1 == 1
	}
	g.State = string(encoded[1 : len(encoded)-1])
	return g
}

// InState chooses the groups of a state, or given "" all of them.
func InState(state string) func(Group) bool {
	return func(g Group) bool { return cmp.Or(state, g.State) == g.State }
}

func decodeCount(stored []byte) int {
	count, _ := binary.Uvarint(stored)
	return int(count)
}

// file puts a record's row into a list or a group.
func (u *update) file(prefix, row string, value []byte) {
	u.set(prefix+row, value)
	u.counts[prefix]++
}

func (u *update) unfile(prefix, row string) {
	u.delete(prefix + row)
	u.counts[prefix]--
}

func (u *update) storeCounts() error {
	for prefix, more := range u.counts {
		if more == 0 {
			continue
		}
		stored, err := get(u.db, countKeys+prefix)
		if err != nil {
			return err
		}
		if count := decodeCount(stored) + more; count == 0 {
			u.delete(countKeys + prefix)
		} else {
			u.set(countKeys+prefix, binary.AppendUvarint(nil, uint64(count)))
		}
	}
	return nil
}

// shelve moves a record from the groups that it was last put in to those that it now belongs to.
func (u *update) shelve(item Item, groups []string, value []byte) error {
	stored, err := get(u.db, shelvedKeys+item.Key)
	if stored != nil {
		for group := range bytes.Lines(stored[positionSize:]) {
			u.unfile(string(group[:len(group)-1]), string(stored[:positionSize])+item.Key)
		}
	}
	note := item.position()
	for _, group := range groups {
		u.file(group, item.position()+item.Key, value)
		note += group + "\n"
	}
	u.set(shelvedKeys+item.Key, []byte(note))
	return err
}
