package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/queryresult"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset/kvrwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// rangePage is how many keys of a range the chaincode is given at a time, as on a peer.
const rangePage = 100

// simulation answers one run of the chaincode from a snapshot, and notes what it read and would write.
// As on Fabric, a run does not see its own writes.
type simulation struct {
	view      blocks.View
	namespace string
	reads     map[string]*kvrwset.KVRead
	writes    map[string]*kvrwset.KVWrite
	ranges    []*keyRange
}

// keyRange is a range query and how far the chaincode has taken it.
type keyRange struct {
	start, end string
	reads      []*kvrwset.KVRead
	exhausted  bool
}

func (n *Node) simulate(ctx context.Context, proposal *blocks.Proposal, signed *peer.SignedProposal) (blocks.Result, error) {
	input, err := proto.Marshal(proposal.Input)
	if err != nil {
		return blocks.Result{}, failure(err)
	}
	s := &simulation{
		view: n.state.Snapshot(), namespace: proposal.Chaincode,
		reads: map[string]*kvrwset.KVRead{}, writes: map[string]*kvrwset.KVWrite{},
	}
	defer s.view.Close()
	last, err := n.shims.invoke(ctx, &peer.ChaincodeMessage{
		Type: peer.ChaincodeMessage_TRANSACTION, Payload: input, Proposal: signed,
		Txid: proposal.Header.TxId, ChannelId: proposal.Header.ChannelId,
	}, s.serve)
	if err != nil {
		return blocks.Result{}, failure(err)
	}
	if last.Type == peer.ChaincodeMessage_ERROR {
		return blocks.Result{}, n.refusal(codes.Aborted, "error in simulation: "+string(last.Payload))
	}
	result := blocks.Result{Response: new(peer.Response), Event: last.ChaincodeEvent, Keys: s.keys()}
	if result.Event != nil {
		result.Event.ChaincodeId, result.Event.TxId = proposal.Chaincode, proposal.Header.TxId
	}
	return result, failure(proto.Unmarshal(last.Payload, result.Response))
}

func (s *simulation) serve(message *peer.ChaincodeMessage) ([]byte, error) {
	switch raw := message.Payload; message.Type {
	case peer.ChaincodeMessage_GET_STATE:
		return handle(raw, func(r *peer.GetState) ([]byte, error) { return s.get(r.Key) })
	case peer.ChaincodeMessage_GET_STATE_MULTIPLE:
		return handle(raw, s.getMany)
	case peer.ChaincodeMessage_PUT_STATE:
		return handle(raw, func(r *peer.PutState) ([]byte, error) { return nil, s.put(r.Key, r.Value) })
	case peer.ChaincodeMessage_DEL_STATE:
		return handle(raw, func(r *peer.DelState) ([]byte, error) { return nil, s.put(r.Key, nil) })
	case peer.ChaincodeMessage_WRITE_BATCH_STATE:
		return handle(raw, s.putMany)
	case peer.ChaincodeMessage_GET_STATE_BY_RANGE:
		return handle(raw, s.openRange)
	case peer.ChaincodeMessage_QUERY_STATE_NEXT:
		return handle(raw, func(r *peer.QueryStateNext) ([]byte, error) { return s.page(r.Id) })
	case peer.ChaincodeMessage_QUERY_STATE_CLOSE:
		return handle(raw, func(r *peer.QueryStateClose) ([]byte, error) { return proto.Marshal(&peer.QueryResponse{Id: r.Id}) })
	default:
		return nil, needsFabric(message.Type.String())
	}
}

// handle decodes a request for answer.
func handle[T any, M interface {
	*T
	proto.Message
}](raw []byte, answer func(M) ([]byte, error)) ([]byte, error) {
	request := M(new(T))
	if err := proto.Unmarshal(raw, request); err != nil {
		return nil, err
	}
	if private, ok := any(request).(interface{ GetCollection() string }); ok && private.GetCollection() != "" {
		return nil, needsFabric("private data")
	}
	return answer(request)
}

func (s *simulation) get(key string) ([]byte, error) {
	entry, err := s.view.Get(s.namespace, key)
	s.reads[key] = blocks.Read(key, entry)
	if entry == nil {
		return nil, err
	}
	return entry.Value, nil
}

func (s *simulation) getMany(request *peer.GetStateMultiple) (_ []byte, err error) {
	values := make([][]byte, len(request.Keys))
	for i, key := range request.Keys {
		if values[i], err = s.get(key); err != nil {
			return nil, err
		}
	}
	return proto.Marshal(&peer.GetStateMultipleResult{Values: values})
}

func (s *simulation) put(key string, value []byte) error {
	if key == "" {
		return errors.New("a key cannot be empty")
	}
	s.writes[key] = &kvrwset.KVWrite{Key: key, Value: value, IsDelete: len(value) == 0}
	return nil
}

func (s *simulation) putMany(batch *peer.WriteBatchState) ([]byte, error) {
	for _, write := range batch.Rec {
		switch {
		case write.Collection != "":
			return nil, needsFabric("private data")
		case write.Type != peer.WriteRecord_PUT_STATE && write.Type != peer.WriteRecord_DEL_STATE:
			return nil, needsFabric(write.Type.String())
		}
		if err := s.put(write.Key, write.Value); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (s *simulation) openRange(request *peer.GetStateByRange) ([]byte, error) {
	if len(request.Metadata) > 0 {
		return nil, needsFabric("paginated queries")
	}
	s.ranges = append(s.ranges, &keyRange{start: request.StartKey, end: request.EndKey})
	return s.page(strconv.Itoa(len(s.ranges) - 1))
}

func (s *simulation) page(id string) ([]byte, error) {
	i, err := strconv.Atoi(id)
	if err != nil || i < 0 || i >= len(s.ranges) {
		return nil, fmt.Errorf("there is no range query %q", id)
	}
	r, response := s.ranges[i], &peer.QueryResponse{Id: id}
	from := r.start
	if len(r.reads) > 0 {
		from = r.reads[len(r.reads)-1].Key + "\x00"
	}
	for entry, err := range s.view.Range(s.namespace, from, r.end) {
		if err != nil {
			return nil, err
		}
		if response.HasMore = len(response.Results) == rangePage; response.HasMore {
			break
		}
		raw, err := proto.Marshal(&queryresult.KV{Namespace: s.namespace, Key: entry.Key, Value: entry.Value})
		if err != nil {
			return nil, err
		}
		response.Results = append(response.Results, &peer.QueryResultBytes{ResultBytes: raw})
		r.reads = append(r.reads, blocks.Read(entry.Key, entry))
	}
	r.exhausted = !response.HasMore
	return proto.Marshal(response)
}

// keys is the run's read and write set, in key order.
func (s *simulation) keys() *kvrwset.KVRWSet {
	set := &kvrwset.KVRWSet{
		Reads:  slices.SortedFunc(maps.Values(s.reads), func(a, b *kvrwset.KVRead) int { return cmp.Compare(a.Key, b.Key) }),
		Writes: slices.SortedFunc(maps.Values(s.writes), func(a, b *kvrwset.KVWrite) int { return cmp.Compare(a.Key, b.Key) }),
	}
	for _, r := range s.ranges {
		query := &kvrwset.RangeQueryInfo{
			StartKey: r.start, EndKey: r.end, ItrExhausted: r.exhausted,
			ReadsInfo: &kvrwset.RangeQueryInfo_RawReads{RawReads: &kvrwset.QueryReads{KvReads: r.reads}},
		}
		if !r.exhausted && len(r.reads) > 0 {
			query.EndKey = r.reads[len(r.reads)-1].Key
		}
		set.RangeQueriesInfo = append(set.RangeQueriesInfo, query)
	}
	return set
}
