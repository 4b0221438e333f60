package index

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// Test gives what each record of a group must pass, or nil if all do. It must not change the records.
type Test func(Group) func(Item) bool

// Select pages the records of a shelf's chosen groups, the latest change first. A grant past its end counts as
// expired. test may be nil.
func (x *Index) Select(shelf Shelf, r page.Request, chosen func(Group) bool, test Test) (page.Of[Item], error) {
	s := selection{index: x, era: x.groups.now(), named: []byte(shelf.Named), now: time.Now().UnixMilli()}
	s.from = x.db.NewSnapshot()
	defer func() { _ = s.from.Close() }() // only read
	r = r.Clamp()
	s.enough = min(r.Offset, 1<<30) + r.Limit
	err := scan(s.from, countKeys+shelf.prefix(), false, func(encoded, count []byte) (bool, error) {
		group := decodeGroup(encoded)
		lasting := chosen(group)
		lapsed := lasting
		if ended := group; group.expires {
			ended.State = rules.GrantExpired
			lapsed = chosen(ended)
		}
		if !lasting && !lapsed {
			return true, nil
		}
		var keep func(Item) bool
		if test != nil {
			keep = test(group)
		}
		prefix := shelf.prefix() + string(encoded)
		if lasting && lapsed && keep == nil && shelf.Named == "" {
			return true, s.addAll(prefix, decodeCount(count))
		}
		return true, s.addSome(prefix, lasting, lapsed, keep)
	})
	if err != nil {
		return page.Of[Item]{}, err
	}
	slices.SortFunc(s.rows, func(a, b string) int { return strings.Compare(b, a) })
	rows := page.Slice(s.rows, r)
	rows.Total = s.total
	return page.Map(rows, func(row string) (Item, error) { return x.Get(row[positionSize:]) })
}

// selection gathers enough of the latest rows of each group to fill a page from any one.
type selection struct {
	index  *Index
	era    uint64 // of the remembered groups, from before the snapshot
	from   *pebble.Snapshot
	named  []byte
	now    int64
	enough int

	total int
	rows  []string
}

func (s *selection) addAll(group string, count int) error {
	s.total += count
	end := len(s.rows) + s.enough
	return scan(s.from, group, true, func(row, _ []byte) (bool, error) {
		s.rows = append(s.rows, string(row))
		return len(s.rows) < end, nil
	})
}

func (s *selection) addSome(group string, lasting, lapsed bool, keep func(Item) bool) error {
	members, err := s.members(group, keep != nil)
	end := len(s.rows) + s.enough
	for i := range members {
		m := &members[i]
		if lasting != lapsed && lapsed != (s.now >= int64(binary.BigEndian.Uint64(m.value))) || !bytes.Contains(m.value, s.named) || keep != nil && !keep(*m.item) {
			continue
		}
		if s.total++; len(s.rows) < end {
			s.rows = append(s.rows, m.row)
		}
	}
	return err
}

// member is one row of a group.
type member struct {
	row   string
	value []byte
	item  *Item
}

// withItems ends the key of a group that is remembered with its records.
const withItems = "+"

// members returns a whole group, the latest change first. It is remembered, since a total needs every row.
func (s *selection) members(group string, items bool) ([]member, error) {
	key := group
	if items {
		key += withItems
	}
	return s.index.groups.recall(key, s.era, func() (all []member, size int, err error) {
		err = scan(s.from, group, true, func(row, value []byte) (bool, error) {
			m := member{row: string(row), value: bytes.Clone(value)}
			if size += len(row) + len(value) + overhead/2; items {
				key := m.row[positionSize:]
				item, err := read(s.from, key, currentKeys+key)
				if err != nil {
					return false, err
				}
				m.item, size = &item, size+decodedTimes*len(item.value)
			}
			all = append(all, m)
			return true, nil
		})
		return all, size, err
	})
}

// changedGroups yields the keys under which the groups that a block touches may be remembered.
func (u *update) changedGroups(yield func(string) bool) {
	for prefix := range u.counts {
		if strings.HasPrefix(prefix, shelfKeys) && (!yield(prefix) || !yield(prefix+withItems)) {
			return
		}
	}
}
