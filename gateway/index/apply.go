package index

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Change is a record that a block made current.
type Change struct {
	Item
	// Before is the revision that it replaced, or nil.
	Before *ledgerpb.Record
}

// OfPolicy reports whether it changes the policy or the masks, which are the norms that bear on every entry's data.
func (c Change) OfPolicy() bool {
	bearing := func(n *ledgerpb.Norms) *ledgerpb.Norms {
		return &ledgerpb.Norms{Policy: n.GetPolicy(), Masks: n.GetMasks()}
	}
	return c.GetNorms() != nil && !proto.Equal(bearing(c.GetNorms()), bearing(c.Before.GetNorms()))
}

// Before registers work that must be done before a block counts as applied. After a failure or a
// crash it is given the same changes again. Reads during the call do not show them yet.
// Only one of a node's gateways does it, so it belongs to the stores that they share.
func (x *Index) Before(work func(changes []Change) error) { x.before = append(x.before, work) }

// After registers work to do once a block's changes can be read, and before their writers are
// answered. A crash may skip it.
func (x *Index) After(work func(changes []Change, height uint64)) { x.after = append(x.after, work) }

// Apply adds the next block, whole or not at all, and returns its transactions.
func (x *Index) Apply(block *common.Block, chaincode string) ([]blocks.Transaction, error) {
	head, number := x.Head(), block.GetHeader().GetNumber()
	if number != head.Height {
		return nil, fmt.Errorf("got block %d where block %d is next", number, head.Height)
	}
	if err := blocks.CheckLink(block, head.Hash); err != nil {
		return nil, err
	}
	transactions, err := blocks.Transactions(block)
	if err != nil {
		return nil, err
	}
	items, err := Items(number, transactions, chaincode)
	if err != nil {
		return nil, err
	}
	return transactions, x.Extend(block.Header, items)
}

// Items decodes the records that a block's transactions wrote.
func Items(block uint64, transactions []blocks.Transaction, chaincode string) (items []Item, err error) {
	for _, tx := range transactions {
		for _, write := range tx.Writes {
			if write.Namespace != chaincode {
				continue
			}
			record, err := ledgerpb.Decode(write.Value)
			if err != nil {
				return nil, &blocks.Error{Block: block, Index: tx.Index, TxID: tx.ID, Err: fmt.Errorf("key %s: %w", write.Key, err)}
			}
			key := ledgerpb.OriginalKey(write.Key)
			items = append(items, Item{Record: record, Key: key, Place: Place{block, tx.Index, tx.ID}, value: write.Value, past: key != write.Key})
		}
	}
	return items, nil
}

// Extend is Apply for a caller that has checked the next block and has its items.
func (x *Index) Extend(header *common.BlockHeader, items []Item) error {
	head, number := x.Head(), header.Number
	u := update{batch: x.db.NewBatch(), db: x.db, written: make(map[string]Item, len(items)), figures: map[string][]byte{}, counts: map[string]int{}}
	defer func() { _ = u.batch.Close() }() // only returns its memory
	for _, item := range items {
		if err := u.add(item); err != nil {
			return fmt.Errorf("block %d, transaction %s, key %s: %w", number, item.Place.Transaction, item.Key, err)
		}
	}
	if err := u.shelveAll(); err != nil {
		return fmt.Errorf("block %d: %w", number, err)
	}
	u.addTransactions(items)
	head.Height, head.Hash = number+1, blocks.HeaderHash(header)
	if number == 0 {
		head.Genesis = head.Hash
	}
	if err := x.prepare(head.Genesis, number, u.changes); err != nil {
		return err
	}
	encoded, _ := json.Marshal(head) // numbers and bytes always encode
	u.set(headKey, encoded)
	if err := x.commit(&u, items); err != nil {
		return err
	}
	x.courseEdits.Add(u.courseEdits)
	x.askEdits.Add(u.askEdits)
	for _, work := range x.after {
		work(u.changes, head.Height)
	}
	x.head.Store(&head)
	return nil
}

func (x *Index) commit(u *update, items []Item) error {
	defer x.groups.change(u.changedGroups)()
	defer x.records.change(func(yield func(string) bool) {
		for _, item := range items {
			if !yield(item.Key) {
				return
			}
		}
	})()
	// The ledger is the durable copy: whatever a crash loses here is applied again.
	return u.batch.Commit(pebble.NoSync)
}

func (x *Index) prepare(chain []byte, block uint64, changes []Change) error {
	effects := func() error {
		for _, work := range x.before {
			if err := work(changes); err != nil {
				return err
			}
		}
		return nil
	}
	if x.Once == nil {
		return effects()
	}
	return x.Once(chain, block, effects)
}

// update gathers one block's writes to the index.
type update struct {
	batch   *pebble.Batch
	db      *pebble.DB
	written map[string]Item   // which the database does not show yet
	figures map[string][]byte // likewise
	counts  map[string]int    // what the block adds to each list and group
	changes []Change

	courseEdits, askEdits uint64
}

// An unindexed batch only appends to memory, which cannot fail.
func (u *update) set(key string, value []byte) { _ = u.batch.Set([]byte(key), value, nil) }
func (u *update) delete(key string)            { _ = u.batch.Delete([]byte(key), nil) }

func (u *update) add(item Item) (err error) {
	if item.GetOutcome() != nil {
		item.Place.Transaction = "" // the record that it names has one
		u.set(currentKeys+item.Key, item.encode())
		return nil
	}
	u.addEvent(item)
	u.addLinks(item)
	u.addPeriod(item)
	u.addSources(item)
	u.addFacts(item)
	if err := cmp.Or(u.addCourse(item), u.addUse(item), u.addAsk(item)); err != nil {
		return err
	}
	if item.past {
		u.set(historyKey(item.Key, item.Revision), item.encode())
		return nil
	}

	before := u.written[item.Key]
	if !before.Found() && item.Revision > 1 {
		if before, err = read(u.db, item.Key, currentKeys+item.Key); err != nil {
			return err
		}
	}
	if before.Found() {
		u.set(historyKey(item.Key, before.Revision), before.encode())
		for _, list := range listings(before) {
			u.unfile(list.prefix(), before.position()+item.Key)
		}
	}
	for _, list := range listings(item) {
		u.file(list.prefix(), item.position()+item.Key, nil)
	}
	u.rename(before.GetEntry(), item.GetEntry())
	u.set(currentKeys+item.Key, item.encode())
	u.written[item.Key] = item
	u.changes = append(u.changes, Change{item, before.Record})
	return cmp.Or(u.addBenefit(before.GetBenefit(), -1), u.addBenefit(item.GetBenefit(), 1))
}

// addEvent files a record under its entry in the order of writing, the earlier chain first.
func (u *update) addEvent(item Item) {
	code := item.EntryCode()
	if code == "" {
		return
	}
	at := "1" + item.position()
	if origin := item.Origin; origin != nil {
		at = "0" + position(origin.Block, int(origin.Index))
	}
	u.set(eventKeys+code+"\x00"+at+item.Key, binary.AppendUvarint(nil, item.Revision))
}

func (u *update) addLinks(item Item) {
	for _, above := range item.GetVersion().GetContent().GetLinks() {
		u.set(linkKeys+above+"\x00"+item.EntryCode(), nil)
	}
}
