package conformance

import (
	"bytes"
	"context"
	"strings"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// take reads count values from a stream.
func take[T any](s *session, count int, open func(context.Context) (<-chan T, error)) []T {
	s.Helper()
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	stream, err := open(ctx)
	s.must(err)
	var values []T
	for value := range stream {
		if values = append(values, value); len(values) == count {
			return values
		}
	}
	s.Fatalf("the stream ended after %d of %d values", len(values), count)
	return nil
}

func (s *session) blocks(first, last uint64) []*common.Block {
	s.Helper()
	return take(s, int(last-first+1), func(ctx context.Context) (<-chan *common.Block, error) {
		return s.network.BlockEvents(ctx, client.WithStartBlock(first))
	})
}

// largeBlock passes gRPC's default limit of 4 MB in each direction.
func largeBlock(s *session) {
	value := strings.Repeat("x", 5<<20)
	number := s.write("fill #a 5242880")
	s.expect(value, "get #a")
	transactions, err := blocks.Transactions(s.blocks(number, number)[0])
	s.must(err)
	if writes := transactions[0].Writes; len(writes) != 1 || string(writes[0].Value) != value {
		s.Error("the delivered block does not hold the value")
	}
}

func chaincodeEvents(s *session) {
	stale := s.endorse("get #a", "event invalid")
	first := s.write("put #a 1", "event replaced", "event one")
	s.commit(stale, conflict)
	s.write("put #b no event")
	s.write("event two")

	listen := func(count int, option client.ChaincodeEventsOption) []*client.ChaincodeEvent {
		return take(s, count, func(ctx context.Context) (<-chan *client.ChaincodeEvent, error) {
			return s.network.ChaincodeEvents(ctx, s.host.Chaincode, option)
		})
	}
	events := listen(2, client.WithStartBlock(first))
	if events[0].EventName != "one" || events[0].BlockNumber != first || string(events[1].Payload) != "two" {
		s.Fatalf("got %+v and %+v, want the last event of each valid transaction", events[0], events[1])
	}
	checkpoint := new(client.InMemoryCheckpointer)
	checkpoint.CheckpointChaincodeEvent(events[0])
	if resumed := listen(1, client.WithCheckpoint(checkpoint))[0]; resumed.TransactionID != events[1].TransactionID {
		s.Errorf("after a checkpoint got %+v, want the next event", resumed)
	}
}

func filteredBlocks(s *session) {
	tx, stale := s.endorse("put #a 1", "event stored"), s.endorse("get #a")
	first := s.commit(tx, valid)
	stream, err := s.network.FilteredBlockEvents(s.ctx, client.WithStartBlock(first))
	s.must(err)
	line := (<-stream).GetFilteredTransactions()[0]
	event := line.GetTransactionActions().GetChaincodeActions()[0].ChaincodeEvent
	if line.Txid != tx.TransactionID() || line.TxValidationCode != valid || event.EventName != "stored" || len(event.Payload) > 0 {
		s.Errorf("got %v, want a valid transaction and its event without the payload", line)
	}
	s.commit(stale, conflict)
	if line := (<-stream).GetFilteredTransactions()[0]; line.TxValidationCode != conflict {
		s.Errorf("the open stream gave %v, want the conflict", line)
	}
}

// blockReplay works out the whole chain afresh from block 0, and must agree with the host on every flag.
func blockReplay(s *session) {
	last := s.write("put #a replayed")
	raw, err := s.network.GetContract("qscc").EvaluateWithContext(s.ctx, "GetChainInfo", client.WithArguments(s.host.Channel))
	s.must(err)
	info := new(common.BlockchainInfo)
	s.must(proto.Unmarshal(raw, info))

	state, err := blocks.OpenState(s.TempDir())
	s.must(err)
	defer func() { s.must(state.Close()) }()
	for _, block := range s.blocks(0, last) {
		_, err := blocks.Verifier{State: state}.Add(block)
		s.must(err)
	}
	head := state.Head()
	if head.Height != info.Height || !bytes.Equal(head.Hash, info.CurrentBlockHash) || !bytes.Equal(head.Previous, info.PreviousBlockHash) {
		s.Errorf("the replay ends at height %d with hash %x, and the host reports %v", head.Height, head.Hash, info)
	}
	view := state.Snapshot()
	defer func() { s.must(view.Close()) }()
	if entry, err := view.Get(s.host.Chaincode, s.prefix+"a"); entry == nil || string(entry.Value) != "replayed" {
		s.Errorf("the replayed state holds %v (%v)", entry, err)
	}
}
