package fabric

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/catalogchain/catalogchain/network/pki"
)

const maxMessageSize = 100 << 20

// Dial connects to the node's own peer.
func (n *Node) Dial() (*grpc.ClientConn, error) {
	config, err := n.trust()
	if err != nil {
		return nil, err
	}
	return dial(local(n.PeerPort), config)
}

// trust accepts the node's own parts, and shows them the administrator's certificate.
func (n *Node) trust() (*tls.Config, error) {
	admin, err := n.identity(adminDir, tlsDir)
	if err != nil {
		return nil, err
	}
	root, err := os.ReadFile(n.path(adminDir, tlsDir, pki.TLSRootFile))
	config := trusting(root)
	config.Certificates = []tls.Certificate{admin.TLSCertificate()}
	return config, err
}

func trusting(root []byte) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	config.RootCAs.AppendCertsFromPEM(root)
	return config
}

func dial(address string, config *tls.Config) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(credentials.NewTLS(config)),
		grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessageSize)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, MaxDelay: time.Second},
			MinConnectTimeout: 10 * time.Second,
		}))
}

// session is a node's administrator connected to a peer, usually its own.
type session struct {
	node    *Node
	conn    *grpc.ClientConn
	admin   *pki.Identity
	channel string
}

func (n *Node) connect() (*session, error) {
	admin, err := n.identity(adminDir, mspDir)
	if err != nil {
		return nil, err
	}
	conn, err := n.Dial()
	if err != nil {
		return nil, err
	}
	return &session{node: n, conn: conn, admin: admin, channel: n.invitation.latest.Name}, nil
}

func (s *session) close() { _ = s.conn.Close() }

// reach connects to the first of the folder's peers that answers.
func (n *Network) reach(ctx context.Context) (*session, error) {
	members, err := n.members()
	if err != nil {
		return nil, err
	}
	for _, node := range members {
		if err = node.checkExpiry(0); err != nil {
			continue
		}
		var s *session
		if s, err = node.connect(); err != nil {
			continue
		}
		if _, err = s.height(ctx); err == nil {
			return s, nil
		}
		s.close()
		err = fmt.Errorf("the peer of %s does not answer; `network up` starts it: %w", node.ID, err)
	}
	return nil, err
}

// contract calls a chaincode through the peer's Gateway service.
func (s *session) contract(as *pki.Identity, chaincode string) (*client.Contract, error) {
	gw, err := client.Connect(as, client.WithSign(as.SignDigest), client.WithClientConnection(s.conn))
	if err != nil {
		return nil, err
	}
	return gw.GetNetwork(s.channel).GetContract(chaincode), nil
}

// application is the application's chaincode, called as the node's gateway.
func (s *session) application() (*client.Contract, error) {
	identity, err := s.node.GatewayIdentity()
	if err != nil {
		return nil, err
	}
	return s.contract(identity, s.node.invitation.Chaincode.Name)
}

// call asks this very peer to run a system chaincode, which the Gateway service cannot do outside
// a channel and might pass to another peer within one.
func (s *session) call(ctx context.Context, channel, chaincode, function string, args ...[]byte) ([]byte, error) {
	id := &peer.ChaincodeID{Name: chaincode}
	header, err := s.header(&common.ChannelHeader{
		Type: int32(common.HeaderType_ENDORSER_TRANSACTION), ChannelId: channel,
		Extension: encode(&peer.ChaincodeHeaderExtension{ChaincodeId: id}),
	})
	if err != nil {
		return nil, err
	}
	proposal := encode(&peer.Proposal{
		Header: encode(header),
		Payload: encode(&peer.ChaincodeProposalPayload{Input: encode(&peer.ChaincodeInvocationSpec{
			ChaincodeSpec: &peer.ChaincodeSpec{ChaincodeId: id, Input: &peer.ChaincodeInput{Args: append([][]byte{[]byte(function)}, args...)}},
		})}),
	})
	signature, err := s.admin.Sign(proposal)
	if err != nil {
		return nil, err
	}
	answer, err := peer.NewEndorserClient(s.conn).ProcessProposal(ctx, &peer.SignedProposal{ProposalBytes: proposal, Signature: signature})
	if err != nil {
		return nil, err
	}
	if response := answer.GetResponse(); response.GetStatus() != int32(common.Status_SUCCESS) {
		return nil, errors.New(response.GetMessage())
	}
	return answer.Response.Payload, nil
}

// query is call with its answer decoded.
func (s *session) query(ctx context.Context, answer proto.Message, channel, chaincode, function string, args ...[]byte) error {
	payload, err := s.call(ctx, channel, chaincode, function, args...)
	if err != nil {
		return err
	}
	return proto.Unmarshal(payload, answer)
}

// header completes a channel header and pairs it with the administrator's signature header.
func (s *session) header(channel *common.ChannelHeader) (*common.Header, error) {
	signer, err := signatureHeader(s.admin)
	if err != nil {
		return nil, err
	}
	id := sha256.Sum256(append(signer.Nonce, signer.Creator...))
	channel.TxId, channel.Timestamp = hex.EncodeToString(id[:]), timestamppb.Now()
	return &common.Header{ChannelHeader: encode(channel), SignatureHeader: encode(signer)}, nil
}

func signatureHeader(identity *pki.Identity) (*common.SignatureHeader, error) {
	creator, err := identity.Serialize()
	return &common.SignatureHeader{Creator: creator, Nonce: []byte(rand.Text())}, err
}

// encode marshals a message built here, whose strings have all been checked to be ASCII.
func encode(message proto.Message) []byte {
	data, err := proto.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}

// withDetails adds what each peer or orderer said, where the error holds it only as a detail.
func withDetails(err error) error {
	for _, detail := range status.Convert(err).Details() {
		if said, ok := detail.(*gateway.ErrorDetail); ok && !strings.Contains(err.Error(), said.Message) {
			err = fmt.Errorf("%w; %s: %s", err, said.Address, said.Message)
		}
	}
	return err
}
