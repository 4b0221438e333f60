package blocks

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
)

const stateFormat = 1

// The state's keys. Numbers in its values are big-endian.
const (
	headKey     = "h" // format (1 byte), height (8), hashes of the last block's header (32) and the one before
	configKey   = "c" // the last configuration block
	txPrefix    = "t" // + transaction id: block (8), validity code (1)
	valuePrefix = "v" // + namespace, 0x00, key: block (8), position in it (4), value
)

// State is what a chain adds up to: current values with their versions, used transaction ids and the configuration.
// It holds nothing that the blocks do not, so it is never synced and may always be rebuilt.
// One goroutine extends it while any number read.
type State struct {
	db   *pebble.DB
	head atomic.Pointer[Head]
}

// Head is the end of a chain. Its Hash and Config are nil while Height is zero.
type Head struct {
	Height uint64
	// Hash is of the last block's header, and Previous of the one before.
	Hash, Previous []byte
	Config         *Config
}

// quietLog keeps pebble's routine notices off standard error.
type quietLog struct{ pebble.Logger }

func (quietLog) Infof(string, ...any) {}

// OpenState opens the state kept in dir, or starts an empty one there.
func OpenState(dir string, tuning ...func(*pebble.Options)) (*State, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	options := &pebble.Options{
		Logger: quietLog{pebble.DefaultLogger}, MemTableSize: 16 << 20, CacheSize: 32 << 20,
		// By default pebble ends the process; the failed read reports the damage well enough.
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // most reads are for keys and ids that do not exist yet
	for _, tune := range tuning {
		tune(options)
	}
	options.CacheSize += 2 * int64(options.MemTableSize) // pebble takes the room for its two memtables out of the cache
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, fmt.Errorf("open the ledger state in %s: %w", dir, err)
	}
	head, err := readHead(db)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read the ledger state in %s: %w", dir, err), db.Close())
	}
	state := &State{db: db}
	state.head.Store(head)
	return state, nil
}

func readHead(db *pebble.DB) (*Head, error) {
	raw, err := get(db, []byte(headKey))
	switch {
	case raw == nil:
		return &Head{}, err
	case len(raw) < 41:
		return nil, errors.New("its head record is damaged")
	case raw[0] != stateFormat:
		return nil, fmt.Errorf("it has format %d, and this program reads format %d", raw[0], stateFormat)
	}
	head := &Head{Height: binary.BigEndian.Uint64(raw[1:]), Hash: raw[9:41], Previous: raw[41:]}
	d := new(decoder)
	raw, d.err = get(db, []byte(configKey))
	block := decode[common.Block](d, raw)
	if d.err != nil {
		return nil, d.err
	}
	head.Config, err = ParseConfig(block)
	return head, err
}

// Close releases the state. Snapshots must be closed first.
func (s *State) Close() error { return s.db.Close() }

// Sync puts all that is committed on the disk. Without it a crash loses only whole blocks.
func (s *State) Sync() error { return s.db.LogData(nil, pebble.Sync) }

// Head returns the end of the chain as last committed.
func (s *State) Head() Head { return *s.head.Load() }

// Outcome is where a transaction was committed and whether it was valid.
type Outcome struct {
	Block uint64
	Code  peer.TxValidationCode
}

// Outcome finds the first transaction with an id. It returns nil if there is none.
func (s *State) Outcome(txID string) (*Outcome, error) {
	raw, err := get(s.db, []byte(txPrefix+txID))
	if len(raw) != 9 {
		return nil, err
	}
	return &Outcome{binary.BigEndian.Uint64(raw), peer.TxValidationCode(raw[8])}, nil
}

// Version is the transaction that last wrote a key.
type Version struct {
	Block uint64
	Index uint32
}

// Entry is a key's current value.
type Entry struct {
	Key     string
	Value   []byte
	Version Version
}

// View reads values at one height, whatever is committed meanwhile.
type View struct{ reader pebble.Reader }

// Snapshot returns a view of the state as it is now. The caller closes it.
func (s *State) Snapshot() View { return View{s.db.NewSnapshot()} }

// Close releases the view.
func (v View) Close() error { return v.reader.Close() }

// Get returns a key's entry, or nil if the key does not exist.
func (v View) Get(namespace, key string) (*Entry, error) {
	raw, err := get(v.reader, valueKey(namespace, key))
	if raw == nil {
		return nil, err
	}
	return parseEntry(key, raw)
}

// Range yields the entries from start up to but not including end, in key order. An empty end sets no limit.
func (v View) Range(namespace, start, end string) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		bounds := &pebble.IterOptions{LowerBound: valueKey(namespace, start), UpperBound: valueKey(namespace, end)}
		if end == "" {
			bounds.UpperBound = []byte(valuePrefix + namespace + "\x01")
		} else if end <= start {
			return
		}
		cursor, err := v.reader.NewIter(bounds)
		if err != nil {
			yield(nil, err)
			return
		}
		prefix, wanted := len(valueKey(namespace, "")), true
		for ok := cursor.First(); ok && wanted; ok = cursor.Next() {
			wanted = yield(parseEntry(string(cursor.Key()[prefix:]), slices.Clone(cursor.Value())))
		}
		if err := cursor.Close(); err != nil && wanted {
			yield(nil, err)
		}
	}
}

func valueKey(namespace, key string) []byte { return []byte(valuePrefix + namespace + "\x00" + key) }

func entryBytes(version Version, value []byte) []byte {
	raw := binary.BigEndian.AppendUint64(make([]byte, 0, 12+len(value)), version.Block)
	return append(binary.BigEndian.AppendUint32(raw, version.Index), value...)
}

func parseEntry(key string, raw []byte) (*Entry, error) {
	if len(raw) < 12 {
		return nil, fmt.Errorf("the state's record of key %q is damaged", key)
	}
	return &Entry{key, raw[12:], Version{binary.BigEndian.Uint64(raw), binary.BigEndian.Uint32(raw[8:])}}, nil
}

// get returns a copy of a stored value, or nil if there is none.
func get(reader pebble.Reader, key []byte) ([]byte, error) {
	value, closer, err := reader.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	value = slices.Clone(value)
	return value, closer.Close()
}
