package rules

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in the order of writes.
var (
	ErrStale = fault.Define(fault.Conflict, "record.stale",
		"someone changed this since you read it (revision %d, now %d); read it again",
		"该记录已被他人修改（您读取的是第 %d 次修订，现为第 %d 次），请刷新后重试")
	ErrExists = fault.Define(fault.Conflict, "record.exists",
		"%s %q already exists", "%s %q 已存在")
	ErrTwice = fault.Define(fault.Conflict, "ledger.written_twice",
		"an earlier command of this transaction writes %s; send this one after it", "本交易中已有命令写入 %s，请在其后单独提交")
)

// stored is a record with its bytes. Records are shared between commands and never changed in place.
type stored struct {
	key     string
	record  *ledgerpb.Record // nil if the key has no value
	value   []byte
	written bool
}

// transaction lets commands read what earlier ones wrote, which Fabric itself does not.
type transaction struct {
	Proposal
	store  Store
	known  map[string]*stored
	writes []Write
	// err is the first failure of the store. Reads then find nothing, and Apply returns it.
	err error

	actor  *ledgerpb.Actor // of the running command
	staged []*stored       // its writes, which count only once it succeeds
}

func newTransaction(store Store, p Proposal) *transaction {
	return &transaction{Proposal: p, store: store, known: make(map[string]*stored, 4*len(p.Commands))}
}

// load reads, in one round trip, those of the keys that are not yet known.
func (t *transaction) load(keys ...string) {
	var missing []string
	for _, key := range keys {
		if t.known[key] == nil {
			t.known[key] = &stored{key: key}
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 || t.err != nil {
		return
	}
	values, err := t.store.GetMultipleStates(missing...)
	if err != nil {
		t.err = err
		return
	}
	for i, value := range values {
		if len(value) == 0 {
			continue
		}
		s := t.known[missing[i]]
		s.value = value
		if s.record, err = ledgerpb.Decode(value); err != nil {
			t.err = fmt.Errorf("%s: %w", s.key, err)
		}
	}
}

func (t *transaction) find(key string) *stored {
	if t.known[key] == nil {
		t.load(key)
	}
	return t.known[key]
}

func (t *transaction) get(key string) *ledgerpb.Record { return t.find(key).record }

// current refuses a command that was made against another revision of the record.
func (t *transaction) current(key string, revision uint64) error {
	if now := t.get(key).GetRevision(); now != revision {
		return ErrStale.New(revision, now).At("revision")
	}
	return nil
}

// put writes the next revision of a key, linked by hash to the one before.
func (t *transaction) put(key, action string, record *ledgerpb.Record) *stored {
	if before := t.find(key); before.record != nil {
		record.Revision, record.Previous = before.record.Revision, before.record.Digest(before.value)
	}
	return t.putNext(key, action, record)
}

// putNext is put without the read, for a key that the caller knows to be new.
func (t *transaction) putNext(key, action string, record *ledgerpb.Record) *stored {
	record.Format = ledgerpb.Format
	record.Revision++
	record.Stamp = &ledgerpb.Stamp{Time: t.Time, Node: t.Node, Actor: t.actor, Action: action}
	return t.stage(key, record)
}

func (t *transaction) stage(key string, record *ledgerpb.Record) *stored {
	value, err := proto.Marshal(record)
	if err != nil && t.err == nil {
		t.err = err
	}
	s := &stored{key: key, record: record, value: value, written: true}
	t.staged = append(t.staged, s)
	return s
}

// keep accepts the running command's writes. A block keeps only a key's last value in each
// transaction, so a second write would erase a revision from history.
func (t *transaction) keep() error {
	for _, s := range t.staged {
		if before := t.known[s.key]; before != nil && before.written {
			return ErrTwice.New(s.key)
		}
	}
	for _, s := range t.staged {
		t.known[s.key] = s
		t.writes = append(t.writes, Write{s.key, s.value})
	}
	return nil
}
