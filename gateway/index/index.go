// Package index answers reads from a local copy of the ledger's records, built from the write sets
// of valid transactions. It can be deleted at any time and is then built again.
//
// It is never the authority for a digest or a grant: those are read from the ledger itself.
package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

// format changes whenever the keys or values do. An index of another format is built again.
const format = 6

// The first byte of each key says what it holds.
const (
	headKey     = "m"
	currentKeys = "c" // ledger key: its record
	historyKeys = "h" // ledger key, revision: a record since replaced
	eventKeys   = "t" // entry code, position, ledger key: the revision written there
	listKeys    = "l" // list, position, ledger key
	nameKeys    = "n" // agency, level, name, entry code
	linkKeys    = "k" // entry code, the code of an entry that has linked to it
	periodKeys  = "p" // entry code, revision: what was published from then on
	sourceKeys  = "s" // entry code, the code of an entry that has been derived from it
	courseKeys  = "u" // entry code: its Course
	tallyKeys   = "w" // day, agency: a Tally
	partyKeys   = "y" // grant id: its provider and consumer
	askKeys     = "q" // ledger key: the answers that were owed for it
	txKeys      = "x" // transaction id: its block
	shelfKeys   = "f" // kind, party, group, position, ledger key: a grant's end, or a demand's name
	shelvedKeys = "g" // ledger key: its position, and the groups that it is in
	countKeys   = "z" // the prefix of a list or a group: its length
	homeKeys    = "a" // agency: its node
	grantedKeys = "b" // the id of a grant that has been active
	markedKeys  = "i" // the id of a grant that has had a hidden watermark
	dayKeys     = "d" // day: by how many the published entries changed
)

// Head says how far the index has got.
type Head struct {
	Format  int    `json:"format"`
	Height  uint64 `json:"height"`  // the number of blocks applied
	Hash    []byte `json:"hash"`    // of the last one's header
	Genesis []byte `json:"genesis"` // the hash of the first one's, which identifies the chain
}

// Index is safe for concurrent reads beside one caller of Apply.
type Index struct {
	// Once, if set, runs the work registered with Before for a block, unless another gateway has.
	Once func(chain []byte, block uint64, effects func() error) error

	db   *pebble.DB
	head atomic.Pointer[Head]

	records *memory[*current] // by ledger key
	groups  *memory[[]member] // by prefix

	courseEdits, askEdits atomic.Uint64

	before []func([]Change) error
	after  []func([]Change, uint64)
}

// Open opens or creates the index in dir.
func Open(dir string, log *slog.Logger, tuning ...func(*pebble.Options)) (*Index, error) {
	options := &pebble.Options{
		CacheSize:          128 << 20,
		MemTableSize:       32 << 20,
		FormatMajorVersion: pebble.FormatNewest,
		Logger:             quiet{log},
		// By default pebble ends the process, and with it every call that does not need the damaged file.
		EventListener: &pebble.EventListener{DataCorruption: func(info pebble.DataCorruptionInfo) {
			log.Error("the index is damaged; stop the server and delete the folder, and it is built again", "folder", dir, "file", info.Path)
		}},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // most lookups before a write find nothing
	for _, tune := range tuning {
		tune(options)
	}
	options.CacheSize += 2 * int64(options.MemTableSize) // pebble takes the room for its two memtables out of the cache
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, unusable(dir, err)
	}
	x := &Index{db: db, records: newMemory[*current](), groups: newMemory[[]member]()}
	var head Head
	if value, err := get(db, headKey); err != nil {
		return nil, errors.Join(unusable(dir, err), db.Close())
	} else if json.Unmarshal(value, &head) != nil || head.Format != format {
		if options.DisableWAL { // it is new, and could not be synced
			x.head.Store(&Head{Format: format})
			return x, nil
		}
		return x, x.Reset()
	}
	x.head.Store(&head)
	return x, nil
}

func unusable(dir string, cause error) error {
	return fmt.Errorf("index %s (if no other server uses it, delete it and it is built again): %w", dir, cause)
}

// Head returns how far the index has got.
func (x *Index) Head() Head { return *x.head.Load() }

// Reset empties the index.
func (x *Index) Reset() error {
	defer x.courseEdits.Add(1)
	defer x.askEdits.Add(1)
	defer x.records.change(nil)()
	defer x.groups.change(nil)()
	x.head.Store(&Head{Format: format})
	return x.db.DeleteRange([]byte{0}, []byte{0xff}, pebble.Sync)
}

// Sync makes all that is applied outlast a crash. Without it a crash loses only whole blocks.
func (x *Index) Sync() error { return x.db.LogData(nil, pebble.Sync) }

// Close closes the index.
func (x *Index) Close() error { return x.db.Close() }

// get returns a copy of a value, or nil.
func get(from pebble.Reader, key string) ([]byte, error) {
	value, closer, err := from.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return append([]byte{}, value...), closer.Close()
}

// scan visits the keys that start with prefix, without it, until visit returns false. What visit
// is given is valid only during the call.
func (x *Index) scan(prefix string, backwards bool, visit func(rest, value []byte) (bool, error)) error {
	return scan(x.db, prefix, backwards, visit)
}

func scan(from pebble.Reader, prefix string, backwards bool, visit func(rest, value []byte) (bool, error)) error {
	upper := []byte(prefix)
	upper[len(upper)-1]++ // no prefix ends in 0xff
	it, err := from.NewIter(&pebble.IterOptions{LowerBound: []byte(prefix), UpperBound: upper})
	if err != nil {
		return err
	}
	first, next := it.First, it.Next
	if backwards {
		first, next = it.Last, it.Prev
	}
	for more := first(); more; more = more && next() {
		if more, err = visit(it.Key()[len(prefix):], it.Value()); err != nil {
			break
		}
	}
	return errors.Join(err, it.Close())
}

// quiet drops pebble's narration of its routine work.
type quiet struct{ log *slog.Logger }

func (quiet) Infof(string, ...any) {}

func (q quiet) Errorf(format string, args ...any) {
	q.log.Error("index: " + fmt.Sprintf(format, args...))
}

func (quiet) Fatalf(format string, args ...any) { panic("index: " + fmt.Sprintf(format, args...)) }
