package audit

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/blocks"
)

const (
	// keysPerRead keeps an answer well within a gRPC message.
	keysPerRead = 500
	// maxBreaks is how often a stream of blocks is taken up again.
	maxBreaks = 3
)

// Peer is a running peer, whose state database only it can open.
type Peer interface {
	Height(ctx context.Context) (uint64, error)
	Values(ctx context.Context, keys ...string) ([][]byte, error)
	Blocks(ctx context.Context, from uint64) iter.Seq2[*common.Block, error]
}

func (v *verification) entries(state blocks.View) iter.Seq2[[]*blocks.Entry, error] {
	return func(yield func([]*blocks.Entry, error) bool) {
		var group []*blocks.Entry
		for entry, err := range state.Range(v.Chaincode, "", "") {
			if group = append(group, entry); err != nil || len(group) == keysPerRead {
				if !yield(group, err) || err != nil {
					return
				}
				group = nil
			}
		}
		yield(group, nil)
	}
}

// checkPeer asks the peer for every key that the blocks have written, as a gateway would.
func (v *verification) checkPeer(ctx context.Context, whole bool) error {
	if v.StateDir != "" || !whole {
		return nil
	}
	unasked := say("the state database of the peer, which must be running to be read", "账本节点自身的状态库（须在其运行时才能读取）")
	if v.Peer == nil {
		v.skipped(unasked)
		return nil
	}
	if height, err := v.Peer.Height(ctx); err != nil || height < v.Blocks {
		v.skipped(unasked)
		return nil // the report says so
	}
	state := v.state.Snapshot()
	defer state.Close()
	var equal int
	differing := map[string][sha256.Size]byte{}
	for group, err := range ahead(v.entries(state)) {
		if err != nil {
			return err
		}
		same, err := v.compareValues(ctx, group, differing)
		if err != nil {
			v.skipped(say("the rest of the peer's state: %v", "账本节点状态库的其余部分：%v", err))
			break
		}
		equal += same
	}
	later := len(differing)
	if err := v.excuseLater(ctx, differing); err != nil {
		return fmt.Errorf("%d values in the peer's state differ from the replay, and the blocks since cannot be read: %w", len(differing), err)
	}
	for _, key := range slices.Sorted(maps.Keys(differing)) {
		v.found(PartState, say("the peer's state differs from the blocks at %q; stop the peer, and have Fabric rebuild it with peer node rebuild-dbs",
			"账本节点的状态库在 %q 处与区块不符；请停止该节点，并用 peer node rebuild-dbs 重建", key))
	}
	if !v.has(PartState) {
		v.checked(say("the peer's state: %d values equal to what %d blocks give", "账本节点的状态库：%d 个值与 %d 个区块的重放结果一致", equal, v.Blocks))
	}
	v.skipped(say("keys in the peer's state that no block has written, and the signatures behind %d values written since the replay ended",
		"账本节点状态库中未由任何区块写入的键，以及重放结束后写入的 %d 个值的签名", later-len(differing)))
	return nil
}

// compareValues adds the digests of the peer's values to differing, where they are not the replay's.
func (v *verification) compareValues(ctx context.Context, group []*blocks.Entry, differing map[string][sha256.Size]byte) (equal int, err error) {
	keys := make([]string, len(group))
	for i, entry := range group {
		keys[i] = entry.Key
	}
	values, err := v.Peer.Values(ctx, keys...)
	for i, value := range values {
		if bytes.Equal(value, group[i].Value) {
			equal++
		} else {
			differing[keys[i]] = sha256.Sum256(value)
		}
	}
	return equal, err
}

// excuseLater strikes off the values that a block after the replay has written. A higher revision
// number proves nothing, since whoever edits a value can raise it.
func (v *verification) excuseLater(ctx context.Context, differing map[string][sha256.Size]byte) error {
	if len(differing) == 0 {
		return nil
	}
	for block, err := range peerBlocks(ctx, v.Peer, v.Blocks) {
		if err != nil {
			return err
		}
		transactions, err := blocks.Transactions(block)
		if err != nil {
			return err
		}
		for _, tx := range transactions {
			for _, write := range tx.Writes {
				if write.Namespace == v.Chaincode && differing[write.Key] == sha256.Sum256(write.Value) {
					delete(differing, write.Key)
				}
			}
		}
	}
	return ctx.Err()
}

// PeerChain reads the chain from a running peer of either host, as far as it goes when the reading starts.
func PeerChain(ctx context.Context, peer Peer) Chain { return peerBlocks(ctx, peer, 0) }

func peerBlocks(ctx context.Context, peer Peer, from uint64) Chain {
	// A peer that is out of reach says nothing about its blocks. One that answers and withholds them does.
	explain := func(err error) error {
		if code := status.Code(err); code == codes.Unavailable || code == codes.DeadlineExceeded {
			return ledger.ErrUnreachable.New().Because(err)
		}
		return err
	}
	return func(yield func(*common.Block, error) bool) {
		height, err := peer.Height(ctx)
		for next, breaks := from, 0; err == nil && next < height; breaks++ {
			var broke error
			for block, err := range peer.Blocks(ctx, next) {
				if broke = err; err != nil {
					break
				} else if next++; !yield(block, nil) || next == height {
					return
				}
			}
			if _, err = peer.Height(ctx); err == nil && breaks == maxBreaks {
				err = cmp.Or(broke, io.ErrUnexpectedEOF)
			}
		}
		if err != nil {
			yield(nil, explain(err))
		}
	}
}
