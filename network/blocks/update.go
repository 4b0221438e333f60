package blocks

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
)

// Update is the effect of one block, worked out but not yet applied.
type Update struct {
	// Transactions carry the codes that validation gave them, whatever the block records.
	Transactions []Transaction

	state   *State
	batch   *pebble.Batch
	head    Head
	written map[[2]string]bool // namespace and key
}

// Validate decides which transactions of the next block are valid, by Fabric's rules. It ignores the block's hashes,
// orderer signatures and recorded flags, which [Verifier] checks. The state changes only on [Update.Commit].
func (s *State) Validate(block *common.Block) (*Update, error) {
	head := s.Head()
	if number := block.GetHeader().GetNumber(); number != head.Height {
		return nil, misplaced(head.Height, number)
	}
	u := &Update{
		state: s, batch: s.db.NewIndexedBatch(), written: map[[2]string]bool{},
		head: Head{Height: head.Height + 1, Hash: HeaderHash(block.Header), Previous: head.Hash, Config: head.Config},
	}
	envelopes, codes, err := s.checkAlone(block)
	if err != nil {
		return nil, err
	}
	if head.Height == 0 || slices.ContainsFunc(envelopes, func(e *Envelope) bool { return e.Config != nil }) {
		return u, u.reconfigure(block, envelopes)
	}
	endorsed := map[string]bool{}
	for i, envelope := range envelopes {
		if id := envelope.Header.GetTxId(); codes[i] == peer.TxValidationCode_VALID {
			if endorsed[id] {
				codes[i] = peer.TxValidationCode_DUPLICATE_TXID
			}
			endorsed[id] = true
		}
		if err := u.add(envelope, codes[i]); err != nil {
			return nil, &Error{Block: head.Height, Index: i, TxID: envelope.Header.GetTxId(), Err: err}
		}
	}
	return u, nil
}

// checkAlone applies, in parallel, every rule that does not depend on the block's other transactions.
func (s *State) checkAlone(block *common.Block) ([]*Envelope, []peer.TxValidationCode, error) {
	raws := block.GetData().GetData()
	envelopes, codes := make([]*Envelope, len(raws)), make([]peer.TxValidationCode, len(raws))
	config := s.Head().Config
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, raw := range raws {
		group.Go(func() error {
			var err error
			if envelopes[i], err = ParseEnvelope(raw); err != nil || config == nil {
				codes[i] = peer.TxValidationCode_BAD_PAYLOAD
				return nil //nolint:nilerr // the flag is the verdict on it
			}
			codes[i], err = s.checkTransaction(config, envelopes[i])
			return err
		})
	}
	return envelopes, codes, group.Wait()
}

func (s *State) checkTransaction(config *Config, envelope *Envelope) (peer.TxValidationCode, error) {
	if code := config.checkForm(envelope); code != peer.TxValidationCode_VALID {
		return code, nil
	}
	if earlier, err := s.Outcome(envelope.Header.TxId); earlier != nil || err != nil {
		return peer.TxValidationCode_DUPLICATE_TXID, err
	}
	return config.checkEndorsements(View{s.db}, envelope)
}

func (u *Update) reconfigure(block *common.Block, envelopes []*Envelope) error {
	config, err := ParseConfig(block)
	if err != nil {
		return err
	}
	if old := u.head.Config; old != nil && (config.Channel != old.Channel || config.sequence != old.sequence+1) {
		return blockError(block, fmt.Errorf("configuration %d of channel %q cannot follow configuration %d of %q",
			config.sequence, config.Channel, old.sequence, old.Channel))
	}
	u.head.Config = config
	raw, err := proto.Marshal(&common.Block{Header: block.Header, Data: block.Data})
	if err != nil {
		return err
	}
	return errors.Join(u.batch.Set([]byte(configKey), raw, nil), u.add(envelopes[0], peer.TxValidationCode_VALID))
}

// add settles the next transaction, given the verdict of the earlier checks.
func (u *Update) add(envelope *Envelope, code peer.TxValidationCode) (err error) {
	version := Version{u.head.Height - 1, uint32(len(u.Transactions))}
	if code == peer.TxValidationCode_VALID && envelope.Action != nil {
		if code, err = u.apply(envelope.Action, version); err != nil {
			return err
		}
	}
	u.Transactions = append(u.Transactions, envelope.transaction(len(u.Transactions), code))

	// An id is spent by its first use, valid or not.
	key := []byte(txPrefix + envelope.Header.GetTxId())
	if earlier, err := get(u.batch, key); earlier != nil || err != nil {
		return err
	}
	return u.batch.Set(key, append(binary.BigEndian.AppendUint64(nil, version.Block), byte(code)), nil)
}

func (u *Update) apply(action *Action, version Version) (peer.TxValidationCode, error) {
	for _, set := range action.sets {
		if len(set.MetadataWrites) > 0 {
			return 0, errors.New("it sets a key-level endorsement policy, which this program cannot replay")
		}
		if code, err := u.checkReads(set); code != peer.TxValidationCode_VALID {
			return code, err
		}
	}
	var err error
	for _, set := range action.sets {
		for _, write := range set.Writes {
			u.written[[2]string{set.space(), write.Key}] = true
			if key := valueKey(set.space(), write.Key); deletes(write) {
				err = errors.Join(err, u.batch.Delete(key, nil))
			} else {
				err = errors.Join(err, u.batch.Set(key, entryBytes(version, write.Value), nil))
			}
		}
	}
	return peer.TxValidationCode_VALID, err
}

// pending shows the state with the block's valid transactions so far.
func (u *Update) pending() View { return View{u.batch} }

// Commit applies the block to the state, whole or not at all.
func (u *Update) Commit() error {
	head := slices.Concat(binary.BigEndian.AppendUint64([]byte{stateFormat}, u.head.Height), u.head.Hash, u.head.Previous)
	if err := u.batch.Set([]byte(headKey), head, nil); err != nil {
		return err
	}
	if err := u.batch.Commit(pebble.NoSync); err != nil {
		return err
	}
	u.state.head.Store(&u.head)
	return u.batch.Close()
}
