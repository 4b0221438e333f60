package embedded

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/network/channel"
)

// gatewayService is Fabric's Gateway service, with the status codes that a peer gives.
type gatewayService struct {
	gateway.UnimplementedGatewayServer
	node *Node
}

func (g gatewayService) Endorse(ctx context.Context, request *gateway.EndorseRequest) (*gateway.EndorseResponse, error) {
	proposal, result, err := g.run(ctx, request.ProposedTransaction, request.EndorsingOrganizations, codes.Aborted, codes.Aborted)
	if err != nil {
		return nil, err
	}
	envelope, err := proposal.Endorse(result, g.node.keys.peer)
	return &gateway.EndorseResponse{PreparedTransaction: envelope}, failure(err)
}

func (g gatewayService) Evaluate(ctx context.Context, request *gateway.EvaluateRequest) (*gateway.EvaluateResponse, error) {
	_, result, err := g.run(ctx, request.ProposedTransaction, request.TargetOrganizations, codes.FailedPrecondition, codes.Unknown)
	return &gateway.EvaluateResponse{Result: result.Response}, err
}

// run checks a proposal and runs it. denied is the code for a signer who may not, and refused for an error that
// the chaincode returns.
func (g gatewayService) run(
	ctx context.Context, signed *peer.SignedProposal, organizations []string, denied, refused codes.Code,
) (proposal *blocks.Proposal, result blocks.Result, err error) {
	n := g.node
	if proposal, err = blocks.ParseProposal(signed); err != nil {
		return nil, result, status.Error(codes.InvalidArgument, err.Error())
	}
	if err := n.admit(proposal.Header.ChannelId, blocks.Writers, proposal.Signed, denied); err != nil {
		return nil, result, err
	}
	if len(organizations) > 0 && !slices.Contains(organizations, n.config.MSPID) {
		return nil, result, status.Errorf(codes.FailedPrecondition, "only %s has a peer here", n.config.MSPID)
	}
	if earlier, err := n.state.Outcome(proposal.Header.TxId); err != nil {
		return nil, result, failure(err)
	} else if earlier != nil {
		return nil, result, n.refusal(denied, "duplicate transaction found ["+proposal.Header.TxId+"]")
	}
	switch proposal.Chaincode {
	case n.config.ChaincodeName:
		result, err = n.simulate(ctx, proposal, signed)
	case "qscc":
		result.Response, err = n.chainInfo(proposal.Input.Args)
	default:
		err = status.Error(codes.Unimplemented, needsFabric("the chaincode "+proposal.Chaincode).Error())
	}
	if response := result.Response; err == nil && (response.Status < shim.OK || response.Status >= shim.ERRORTHRESHOLD) {
		err = n.refusal(refused, fmt.Sprintf("chaincode response %d, %s", response.Status, response.Message))
	}
	return proposal, result, err
}

// chainInfo is the one function of Fabric's query system chaincode that the node has.
func (n *Node) chainInfo(args [][]byte) (*peer.Response, error) {
	if len(args) != 2 || string(args[0]) != "GetChainInfo" || string(args[1]) != n.config.Channel {
		name := "qscc"
		if len(args) > 0 {
			name += fmt.Sprintf(".%.40s", strings.ToValidUTF8(string(args[0]), "?"))
		}
		return nil, status.Errorf(codes.Unimplemented, "%v (it has only GetChainInfo of %s)", needsFabric(name), n.config.Channel)
	}
	head := n.state.Head()
	info, err := proto.Marshal(&common.BlockchainInfo{Height: head.Height, CurrentBlockHash: head.Hash, PreviousBlockHash: head.Previous})
	return shim.Success(info), failure(err)
}

// Submit returns when the transaction's block is on the disk, which is later than Fabric's does.
func (g gatewayService) Submit(ctx context.Context, request *gateway.SubmitRequest) (*gateway.SubmitResponse, error) {
	parsed, err := blocks.ParseRequest(request.PreparedTransaction)
	if err != nil || len(parsed.Signed.Signature) == 0 {
		return nil, status.Error(codes.InvalidArgument, "a prepared and signed transaction is required")
	}
	if err := g.node.admit(parsed.Header.ChannelId, blocks.Writers, parsed.Signed, codes.Aborted); err != nil {
		return nil, err
	}
	if kind := common.HeaderType(parsed.Header.Type); kind != common.HeaderType_ENDORSER_TRANSACTION {
		return nil, status.Error(codes.Unimplemented, needsFabric("transactions of type "+kind.String()).Error())
	}
	envelope, err := encodeEnvelope(request.PreparedTransaction)
	if err != nil {
		return nil, failure(err)
	}
	if limit := channel.DefaultBlocks.MaxBytes; len(envelope) > int(limit) {
		return nil, g.node.refusal(codes.Aborted, fmt.Sprintf("the transaction has %d bytes, and the limit is %d", len(envelope), limit))
	}
	return &gateway.SubmitResponse{}, failure(g.node.submit(ctx, envelope))
}

// CommitStatus waits until the transaction is in a block or the caller gives up.
func (g gatewayService) CommitStatus(ctx context.Context, signed *gateway.SignedCommitStatusRequest) (*gateway.CommitStatusResponse, error) {
	request := new(gateway.CommitStatusRequest)
	if err := g.open(signed.Request, signed.Signature, request); err != nil {
		return nil, err
	}
	var outcome *blocks.Outcome
	var readErr error
	err := g.node.await(ctx, func() bool {
		outcome, readErr = g.node.state.Outcome(request.TransactionId)
		return readErr != nil || outcome != nil && outcome.Block < g.node.state.Head().Height
	})
	if err != nil {
		return nil, failure(err)
	}
	if readErr != nil {
		return nil, failure(readErr)
	}
	return &gateway.CommitStatusResponse{Result: outcome.Code, BlockNumber: outcome.Block}, nil
}

// readRequest is a request that names its own channel and signer.
type readRequest interface {
	proto.Message
	GetChannelId() string
	GetIdentity() []byte
}

func (g gatewayService) open(raw, signature []byte, into readRequest) error {
	if err := proto.Unmarshal(raw, into); err != nil {
		return status.Errorf(codes.InvalidArgument, "unreadable request: %v", err)
	}
	signed := blocks.Signed{Creator: into.GetIdentity(), Message: raw, Signature: signature}
	return g.node.admit(into.GetChannelId(), blocks.Readers, signed, codes.PermissionDenied)
}
