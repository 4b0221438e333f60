package lookup

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sync"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ID stands for a row's key. It is a keyed hash, and the same after the index is built again.
type ID [16]byte

func (id *ID) prefix() uint64 { return binary.BigEndian.Uint64(id[:]) }

func (id *ID) compare(other *ID) int {
	if a, b := id.prefix(), other.prefix(); a != b {
		return cmp.Compare(a, b)
	}
	return bytes.Compare(id[:], other[:])
}

// Snapshot is the data that some batches leave behind. It never changes, and is safe for concurrent use.
type Snapshot struct {
	Batches Set
	Columns lake.Columns
	Epoch   uint32
	// SetAside counts the rows of those batches that failed their checks.
	SetAside uint64
	// Withdrawn tells that one of the batches has been withdrawn, so its rows may no longer leave.
	Withdrawn bool

	records []*ledgerpb.Batch
	table   *table
	runs    []*run
	// failed is told of an error in reading, and returns what the caller is told.
	failed func(error) error
}

func newSnapshot(t *table, batches []*ledgerpb.Batch) *Snapshot {
	s := &Snapshot{records: batches, table: t, failed: func(err error) error { return err }}
	for _, batch := range batches {
		s.Batches, s.Epoch = s.Batches.with(batch.Number), batch.Epoch
		s.SetAside += batch.SetAside
		s.Withdrawn = s.Withdrawn || batch.WithdrawnAt != 0
	}
	return s
}

// part returns the snapshot of some of the same batches, which costs no reading.
func (s *Snapshot) part(batches Set) *Snapshot {
	part := newSnapshot(s.table, slices.DeleteFunc(slices.Clone(s.records), func(b *ledgerpb.Batch) bool { return !batches.Has(b.Number) }))
	part.Columns, part.Epoch, part.failed, part.runs = s.Columns, s.Epoch, s.failed, holding(s.runs, batches.Has)
	return part
}

// Manifests gives each batch's digest, which an erasure changes while its number stays.
func (s *Snapshot) Manifests() (digests []string) {
	for _, batch := range s.records {
		digests = append(digests, batch.Manifest)
	}
	return digests
}

func holding(runs []*run, keep func(batch uint64) bool) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !r.holds(keep) })
}

// ID gives the id of the key among a row's values.
func (s *Snapshot) ID(values []lake.Value) ID { return s.table.id(s.Columns, values) }

var finders = sync.Pool{New: func() any { return new(finder) }}

// Get appends the values of the row with an id, if there is one.
func (s *Snapshot) Get(into []lake.Value, id ID) ([]lake.Value, error) {
	f, _ := finders.Get().(*finder)
	defer finders.Put(f)
	f.reset(s)
	values, err := f.find(id)
	if err != nil {
		return into, s.failed(err)
	}
	return append(into, values...), nil
}

// Change is one key's row in two snapshots, which may be the same. Nil stands for no row.
type Change struct {
	ID       ID
	Old, New []lake.Value
}

// passEvery bounds how many rows Changes reads without giving any, so that its caller can stop.
const passEvery = 64

// Changes gives every key whose row may differ from that in an older snapshot, in the order of
// their ids and from an id on. A change's values are good until the next.
func (s *Snapshot) Changes(old *Snapshot, from ID) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		differs := func(batch uint64) bool { return s.Batches.Has(batch) != old.Batches.Has(batch) }
		touched := holding(s.runs, differs)
		for _, r := range holding(old.runs, differs) {
			if !slices.Contains(touched, r) {
				touched = append(touched, r)
			}
		}
		var before, after finder
		before.reset(old)
		after.reset(s)
		var c Change
		started, passed := false, 0
		for r, err := range merge(touched, from) {
			if err == nil {
				if passed++; started && r.id == c.ID || !differs(r.batch) && passed < passEvery {
					continue
				}
				started, passed, c.ID = true, 0, r.id
				if c.Old, err = before.find(c.ID); err == nil {
					c.New, err = after.find(c.ID)
				}
			}
			if err != nil {
				yield(Change{}, s.failed(err))
				return
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}

// finder finds rows of a snapshot by rising ids, and reads no page twice.
type finder struct {
	batches  Set
	cursors  []cursor
	versions []version
	row      lake.Row
}

type version struct {
	batch uint64
	row   string
}

func (f *finder) reset(s *Snapshot) {
	f.batches, f.cursors = s.Batches, slices.Grow(f.cursors[:0], len(s.runs))[:len(s.runs)]
	for i, r := range s.runs {
		f.cursors[i].reset(r)
	}
}

// find returns nil for a key that has no row. Which of its rows stands is decided as lake.State does.
func (f *finder) find(id ID) ([]lake.Value, error) {
	f.versions = f.versions[:0]
	for i := range f.cursors {
		c := &f.cursors[i]
		for c.seek(id); c.at && c.id == id; c.next() {
			if f.batches.Has(c.batch) {
				f.versions = append(f.versions, version{c.batch, string(c.row)})
			}
		}
		if c.err != nil {
			return nil, c.err
		}
	}
	slices.SortStableFunc(f.versions, func(a, b version) int { return cmp.Compare(a.batch, b.batch) })
	standing, order := -1, int64(0)
	for i, v := range f.versions {
		if err := f.row.Decode(v.row); err != nil {
			return nil, err
		}
		if f.row.Order == 0 || order == 0 || f.row.Order >= order {
			standing, order = i, cmp.Or(f.row.Order, order)
		}
	}
	if standing != len(f.versions)-1 {
		_ = f.row.Decode(f.versions[standing].row) // it was decoded above
	}
	if standing < 0 || f.row.Op == lake.Delete {
		return nil, nil
	}
	return f.row.Values, nil
}
