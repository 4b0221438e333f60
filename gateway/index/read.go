package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sync"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Get returns the current record under a ledger key, or the zero Item.
func (x *Index) Get(key string) (Item, error) {
	record, err := x.current(key)
	if err != nil {
		return Item{}, err
	}
	return decode(key, record.encoded)
}

// view is Get without a copy of the caller's own.
func (x *Index) view(key string) (Item, error) {
	record, err := x.current(key)
	if err != nil {
		return Item{}, err
	}
	record.once.Do(func() { record.item, record.err = decode(key, record.encoded) })
	return record.item, record.err
}

// current is a remembered record, or the lack of one. It is decoded when it is first viewed.
type current struct {
	encoded []byte
	once    sync.Once
	item    Item
	err     error
}

func (x *Index) current(key string) (*current, error) {
	return x.records.recall(key, x.records.now(), func() (*current, int, error) {
		encoded, err := get(x.db, currentKeys+key)
		return &current{encoded: encoded}, overhead + decodedTimes*len(encoded), err
	})
}

// Revision returns one revision of a record, or the zero Item.
func (x *Index) Revision(key string, revision uint64) (Item, error) {
	// The current one first: a write moves a revision from there to history, never back.
	if item, err := x.Get(key); err != nil || item.GetRevision() == revision {
		return item, err
	}
	return read(x.db, key, historyKey(key, revision))
}

// History returns every revision of a record, oldest first.
func (x *Index) History(key string) ([]Item, error) {
	current, err := x.Get(key)
	if err != nil || !current.Found() {
		return nil, err
	}
	var all []Item
	err = x.scan(historyKeys+key+"\x00", false, func(_, value []byte) (bool, error) {
		item, err := decode(key, bytes.Clone(value))
		if err != nil || item.Revision >= current.Revision {
			return false, err
		}
		all = append(all, item)
		return true, nil
	})
	return append(all, current), err
}

// Each visits, in key order, the current records whose keys start with prefix, such as
// ledgerpb.AgencyKey(""). It stops at the first error.
func (x *Index) Each(prefix string, visit func(Item) error) error {
	return x.scan(currentKeys+prefix, false, func(rest, value []byte) (bool, error) {
		item, err := decode(prefix+string(rest), bytes.Clone(value))
		if err != nil {
			return false, err
		}
		return true, visit(item)
	})
}

// All returns what Each would visit.
func (x *Index) All(prefix string) (all []Item, err error) {
	err = x.Each(prefix, func(item Item) error {
		all = append(all, item)
		return nil
	})
	return all, err
}

// Reader reads many records and keeps the first error for the end, as the rules' lookups need.
type Reader struct {
	index *Index
	get   func(key string) (Item, error)
	Err   error
}

// Reader returns a reader for one goroutine.
func (x *Index) Reader() *Reader { return &Reader{index: x, get: x.Get} }

// Viewer is Reader for the rows of a list. It is faster because all viewers share its records, so they must not be changed.
func (x *Index) Viewer() *Reader { return &Reader{index: x, get: x.view} }

// Item returns the current record under a key, or the zero Item.
func (r *Reader) Item(key string) Item {
	item, err := r.get(key)
	if r.Err == nil {
		r.Err = err
	}
	return item
}

// Record is Item without the place. It is a rules.Lookup.
func (r *Reader) Record(key string) *ledgerpb.Record { return r.Item(key).Record }

// Content returns the content of an entry's version, or nil.
func (r *Reader) Content(code string, version *ledgerpb.VersionRef) *ledgerpb.Content {
	if version == nil {
		return nil
	}
	return r.Record(ledgerpb.VersionKey(code, version.Number)).GetVersion().GetContent()
}

// AgencyName returns an agency's present name.
func (r *Reader) AgencyName(id string) string {
	return r.Record(ledgerpb.AgencyKey(id)).GetAgency().GetName()
}

// Granted reports whether a grant has ever been active.
func (r *Reader) Granted(id string) bool {
	mark, err := get(r.index.db, grantedKeys+id)
	r.Err = cmp.Or(r.Err, err)
	return mark != nil
}

// Marked visits the grants that have ever hidden a watermark in their values.
func (x *Index) Marked(visit func(Item) error) error {
	return x.scan(markedKeys, false, func(id, _ []byte) (bool, error) {
		item, err := x.Get(ledgerpb.GrantKey(string(id)))
		if err != nil || !item.Found() {
			return true, err
		}
		return true, visit(item)
	})
}

// Event names one revision of a record about an entry.
type Event struct {
	Key      string
	Revision uint64
}

// Timeline pages, oldest first, every revision of every record about an entry: the entry itself,
// its versions, verifications, tasks, batches, grants and deliveries. keep may be nil.
func (x *Index) Timeline(code string, r page.Request, keep func(Event) bool) (page.Of[Item], error) {
	events := page.Gather[Event](r)
	err := x.scan(eventKeys+code+"\x00", false, func(rest, value []byte) (bool, error) {
		revision, _ := binary.Uvarint(value)
		if event := (Event{string(rest[1+positionSize:]), revision}); keep == nil || keep(event) {
			events.Add(event)
		}
		return true, nil
	})
	if err != nil {
		return page.Of[Item]{}, err
	}
	return page.Map(events.Of, func(e Event) (Item, error) { return x.Revision(e.Key, e.Revision) })
}

// Norms gives those in force for an entry, which are its node's.
func (r *Reader) Norms(code string) rules.Norms {
	return rules.NormsOf(r.Record(ledgerpb.EntryKey(code)).GetEntry().GetNode(), r.Record)
}
