package embedded

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/orderer"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// requestLifetime is how far a request's timestamp may be from the clock, so that a captured one is soon useless.
const requestLifetime = 15 * time.Minute

// follow sends blocks first to last, waiting for those that are still to come.
func (n *Node) follow(ctx context.Context, first, last uint64, send func(*common.Block) error) error {
	for number := first; number <= last; number++ {
		if err := n.await(ctx, func() bool { return number < n.state.Head().Height }); err != nil {
			return failure(err)
		}
		block, err := n.chain.read(number)
		if err != nil {
			return failure(err)
		}
		if err := send(block); err != nil {
			return err
		}
	}
	return nil
}

// position finds the block that a seek means. No position means the next commit.
func position(seek *orderer.SeekPosition, height uint64) uint64 {
	switch at := seek.GetType().(type) {
	case *orderer.SeekPosition_Oldest:
		return 0
	case *orderer.SeekPosition_Newest:
		return height - 1
	case *orderer.SeekPosition_Specified:
		return at.Specified.GetNumber()
	}
	return height
}

// deliverService is a peer's Deliver service.
type deliverService struct {
	peer.UnimplementedDeliverServer
	node *Node
}

func (d deliverService) Deliver(stream peer.Deliver_DeliverServer) error {
	return d.answer(stream, func(block *common.Block) error {
		return stream.Send(&peer.DeliverResponse{Type: &peer.DeliverResponse_Block{Block: block}})
	})
}

func (d deliverService) DeliverFiltered(stream peer.Deliver_DeliverFilteredServer) error {
	return d.answer(stream, func(block *common.Block) error {
		filtered, err := filter(d.node.config.Channel, block)
		if err != nil {
			return failure(err)
		}
		return stream.Send(&peer.DeliverResponse{Type: &peer.DeliverResponse_FilteredBlock{FilteredBlock: filtered}})
	})
}

func (d deliverService) DeliverWithPrivateData(stream peer.Deliver_DeliverWithPrivateDataServer) error {
	return unsupported(stream)
}

// answer serves one range after another, each ended by a status, until one is refused.
func (d deliverService) answer(stream peer.Deliver_DeliverServer, send func(*common.Block) error) error {
	for {
		envelope, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		verdict, err := d.seek(stream.Context(), envelope, send)
		if err != nil {
			return err
		}
		err = stream.Send(&peer.DeliverResponse{Type: &peer.DeliverResponse_Status{Status: verdict}})
		if err != nil || verdict != common.Status_SUCCESS {
			return err
		}
	}
}

func (d deliverService) seek(ctx context.Context, envelope *common.Envelope, send func(*common.Block) error) (common.Status, error) {
	seek := new(orderer.SeekInfo)
	request, err := blocks.ParseRequest(envelope)
	if err != nil || proto.Unmarshal(request.Data, seek) != nil || seek.Start == nil || seek.Stop == nil ||
		time.Since(request.Header.GetTimestamp().AsTime()).Abs() > requestLifetime {
		return common.Status_BAD_REQUEST, nil //nolint:nilerr // the protocol reports it as a status
	}
	switch err := d.node.admit(request.Header.ChannelId, blocks.Readers, request.Signed, codes.PermissionDenied); status.Code(err) {
	case codes.OK:
	case codes.NotFound:
		return common.Status_NOT_FOUND, nil
	case codes.PermissionDenied:
		return common.Status_FORBIDDEN, nil
	default:
		return 0, err
	}
	height := d.node.state.Head().Height
	first, last := position(seek.Start, height), position(seek.Stop, height)
	switch {
	case first > last:
		return common.Status_BAD_REQUEST, nil
	case seek.Behavior == orderer.SeekInfo_FAIL_IF_NOT_READY && last >= height:
		return common.Status_NOT_FOUND, d.node.follow(ctx, first, height-1, send)
	}
	return common.Status_SUCCESS, d.node.follow(ctx, first, last, send)
}

// filter keeps of each transaction its id, its validity and the name of its event.
func filter(channel string, block *common.Block) (*peer.FilteredBlock, error) {
	transactions, err := blocks.Transactions(block)
	filtered := &peer.FilteredBlock{ChannelId: channel, Number: block.Header.Number}
	for _, tx := range transactions {
		line := &peer.FilteredTransaction{Txid: tx.ID, Type: common.HeaderType_CONFIG, TxValidationCode: tx.Code}
		if !tx.Config {
			actions := new(peer.FilteredTransactionActions)
			if event := tx.Event; event != nil {
				event.Payload = nil
				actions.ChaincodeActions = []*peer.FilteredChaincodeAction{{ChaincodeEvent: event}}
			}
			line.Type = common.HeaderType_ENDORSER_TRANSACTION
			line.Data = &peer.FilteredTransaction_TransactionActions{TransactionActions: actions}
		}
		filtered.FilteredTransactions = append(filtered.FilteredTransactions, line)
	}
	return filtered, err
}

// ChaincodeEvents sends the events of valid transactions, a block at a time.
func (g gatewayService) ChaincodeEvents(signed *gateway.SignedChaincodeEventsRequest, stream gateway.Gateway_ChaincodeEventsServer) error {
	request := new(gateway.ChaincodeEventsRequest)
	if err := g.open(signed.Request, signed.Signature, request); err != nil {
		return err
	}
	first, after := position(request.StartPosition, g.node.state.Head().Height), request.AfterTransactionId
	if outcome, err := g.node.state.Outcome(after); err != nil {
		return failure(err)
	} else if after != "" && outcome != nil {
		first = outcome.Block
	}
	return g.node.follow(stream.Context(), first, math.MaxUint64, func(block *common.Block) error {
		transactions, err := blocks.Transactions(block)
		if err != nil {
			return failure(err)
		}
		if after != "" {
			i := slices.IndexFunc(transactions, func(tx blocks.Transaction) bool { return tx.ID == after })
			if i < 0 {
				return nil
			}
			transactions, after = transactions[i+1:], ""
		}
		response := &gateway.ChaincodeEventsResponse{BlockNumber: block.Header.Number}
		for _, tx := range transactions {
			if tx.Event != nil && tx.Event.ChaincodeId == request.ChaincodeId {
				response.Events = append(response.Events, tx.Event)
			}
		}
		if len(response.Events) == 0 {
			return nil
		}
		return stream.Send(response)
	})
}
