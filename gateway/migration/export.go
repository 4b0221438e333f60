// Package migration moves an embedded ledger onto a new chain, with every revision of every record.
//
// The new chain's founding record pins the old chain's head and the digest of an export. The export follows from the
// old blocks alone, so whoever holds them can work it out again and see that nothing was added or left out.
package migration

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// chunkBytes ends a chunk. It is part of the export's format: another size gives another digest.
const chunkBytes = 1 << 20

// Export is a chain's valid writes in their order, cut into chunks that each hold the digest of the next.
type Export struct {
	// Head is where the chain ends.
	Head blocks.Head
	// Nodes are those that the chain has registered.
	Nodes   []*ledgerpb.Node
	Records uint64

	scratch string
	digests [][]byte // of each chunk, and then nil
}

// NewExport verifies a chain and exports it into a temporary folder, which Close removes. It reads chain twice.
func NewExport(ctx context.Context, chain iter.Seq2[*common.Block, error]) (*Export, error) {
	scratch, err := os.MkdirTemp("", "catalogchain-export-")
	if err != nil {
		return nil, err
	}
	e := &Export{scratch: scratch}
	state, err := blocks.OpenState(filepath.Join(scratch, "state"))
	if err == nil {
		err = errors.Join(e.build(ctx, chain, state), state.Close())
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close removes the export.
func (e *Export) Close() error { return os.RemoveAll(e.scratch) }

func (e *Export) build(ctx context.Context, chain iter.Seq2[*common.Block, error], state *blocks.State) error {
	for block, err := range chain {
		if err == nil {
			_, err = blocks.Verifier{State: state}.Add(block)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	e.Head = state.Head()
	final := state.Snapshot()
	defer final.Close()

	chunk, size := new(ledgerpb.Chunk), 0
	var previous []byte
	for block, err := range chain {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		records, err := e.writesOf(block, final)
		if err != nil {
			return err
		}
		for _, record := range records {
			if size >= chunkBytes {
				if err := e.store(chunk); err != nil {
					return err
				}
				chunk, size = new(ledgerpb.Chunk), 0
			}
			chunk.Records, size = append(chunk.Records, record), size+proto.Size(record)
		}
		previous = blocks.HeaderHash(block.Header)
	}
	if !bytes.Equal(previous, e.Head.Hash) {
		return errors.New("the chain changed while it was exported")
	}
	if err := e.store(chunk); err != nil {
		return err
	}
	return e.link()
}

// writesOf lists a block's writes. Within a transaction versions go first, so that wherever a chunk ends, no entry
// is imported before the version that it names.
func (e *Export) writesOf(block *common.Block, final blocks.View) ([]*ledgerpb.Exported, error) {
	transactions, err := blocks.Transactions(block)
	if err != nil {
		return nil, err
	}
	var all []*ledgerpb.Exported
	for _, tx := range transactions {
		at := blocks.Version{Block: block.Header.Number, Index: uint32(tx.Index)}
		var others []*ledgerpb.Exported
		for _, write := range tx.Writes {
			record, err := ledgerpb.Decode(write.Value)
			if err != nil {
				return nil, &blocks.Error{Block: at.Block, Index: tx.Index, TxID: tx.ID, Err: fmt.Errorf("%s: %w", write.Key, err)}
			}
			last, err := final.Get(write.Namespace, write.Key)
			if err != nil {
				return nil, err
			}
			exported := &ledgerpb.Exported{
				Key: write.Key, Value: write.Value, Superseded: last == nil || last.Version != at,
				Origin: &ledgerpb.Origin{Block: at.Block, Index: at.Index, Transaction: tx.ID},
			}
			if record.GetVersion() != nil {
				all = append(all, exported)
			} else {
				others = append(others, exported)
			}
			if node := record.GetNode(); node != nil && !exported.Superseded {
				e.Nodes = append(e.Nodes, node)
			}
		}
		all = append(all, others...)
	}
	return all, nil
}

func (e *Export) path(chunk int) string { return filepath.Join(e.scratch, fmt.Sprint(chunk)) }

// store keeps a chunk that is still without the digest of the next.
func (e *Export) store(chunk *ledgerpb.Chunk) error {
	encoded, err := proto.Marshal(chunk)
	if err != nil {
		return err
	}
	e.Records += uint64(len(chunk.Records))
	e.digests = append(e.digests, nil)
	return os.WriteFile(e.path(len(e.digests)-1), encoded, 0o600)
}

// link works out the digests from the last chunk back to the first.
func (e *Export) link() error {
	e.digests = append(e.digests, nil)
	for i := e.chunks() - 1; i >= 0; i-- {
		encoded, err := e.chunk(i)
		if err != nil {
			return err
		}
		sum := sha256.Sum256(encoded)
		e.digests[i] = sum[:]
	}
	return nil
}

func (e *Export) chunks() int { return len(e.digests) - 1 }

// chunk returns an encoded Chunk. Two encodings end to end read as one message with the fields of both.
func (e *Export) chunk(i int) ([]byte, error) {
	next, err := proto.Marshal(&ledgerpb.Chunk{Next: e.digests[i+1]})
	if err != nil {
		return nil, err
	}
	records, err := os.ReadFile(e.path(i))
	return slices.Concat(next, records), err
}

// Matches refuses a founding record that pins some other chain or export.
func (e *Export) Matches(founding *ledgerpb.Migration) error {
	switch {
	case founding.Height != e.Head.Height || !bytes.Equal(founding.Head, e.Head.Hash):
		return fmt.Errorf("the founding record pins a chain of %d blocks ending in %x, and this one has %d ending in %x",
			founding.Height, founding.Head, e.Head.Height, e.Head.Hash)
	case !bytes.Equal(founding.Export, e.digests[0]):
		return fmt.Errorf("the founding record pins the export %x, and these blocks give %x", founding.Export, e.digests[0])
	}
	return nil
}
