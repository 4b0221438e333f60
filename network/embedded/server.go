package embedded

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/network/blocks"
)

const (
	// maxMessage is Fabric's own limit. gRPC's default of 4 MB is less than one large block.
	maxMessage = 100 << 20
	window     = 8 << 20
)

// Dial connects to the node within this process. The caller closes the connection.
func (n *Node) Dial() (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///embedded",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return n.local.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage), grpc.MaxCallSendMsgSize(maxMessage)))
}

// Listen also serves on a TCP address until Close, over TLS under the root of [Node.Authority], and returns the
// address it bound. The certificate names hosts, or else the address's own host.
func (n *Node) Listen(address string, hosts ...string) (net.Addr, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if len(hosts) == 0 {
		if host == "" || net.ParseIP(host).IsUnspecified() {
			return nil, errors.New("to listen on every interface, name the hosts by which others reach the ledger")
		}
		hosts = []string{host}
	}
	identity, err := n.keys.authority.IssueTLS("peer."+n.config.MSPID, hosts...)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(n.running, "tcp", address)
	if err != nil {
		return nil, err
	}
	secure := credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{identity.TLSCertificate()}, MinVersion: tls.VersionTLS12})
	return listener.Addr(), n.serve(listener, grpc.Creds(secure))
}

func (n *Node) serve(listener net.Listener, options ...grpc.ServerOption) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.running.Err() != nil {
		return errors.Join(errClosed, listener.Close())
	}
	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(maxMessage), grpc.MaxSendMsgSize(maxMessage),
		grpc.InitialWindowSize(window), grpc.InitialConnWindowSize(window),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
		grpc.WaitForHandlers(true),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error { return unsupported(stream) }),
	)...)
	gateway.RegisterGatewayServer(server, gatewayService{node: n})
	peer.RegisterDeliverServer(server, deliverService{node: n})
	n.servers = append(n.servers, server)
	n.workers.Go(func() {
		if err := server.Serve(listener); err != nil && n.running.Err() == nil {
			n.config.Log.Error("the ledger stopped listening", "address", listener.Addr(), "error", err)
		}
	})
	return nil
}

func unsupported(stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	return status.Error(codes.Unimplemented, needsFabric(method).Error())
}

func needsFabric(feature string) error {
	return errors.New("the embedded node does not support " + feature + "; use Hyperledger Fabric for that")
}

// admit stands before every call: the blocks are whole, the channel is this one, and the signer meets the policy.
// denied is the code that Fabric gives this call for a signer who does not.
func (n *Node) admit(channel, policy string, signed blocks.Signed, denied codes.Code) error {
	if channel != n.config.Channel {
		return status.Errorf(codes.NotFound, "there is no channel %q here", channel)
	}
	if err := n.state.Head().Config.Authorize(policy, signed, time.Now()); err != nil {
		return n.refusal(denied, "access denied: "+err.Error())
	}
	return failure(n.chain.check())
}

// refusal repeats its message as a detail, which is where clients of Fabric look for an endorser's words.
func (n *Node) refusal(code codes.Code, message string) error {
	refused, err := status.New(code, message).WithDetails(
		&gateway.ErrorDetail{Address: "embedded", MspId: n.config.MSPID, Message: message})
	if err != nil {
		return status.Error(code, message)
	}
	return refused.Err()
}

// failure gives one of the node's own errors its code. Damage is DataLoss, so that clients do not wait for it to pass.
func failure(err error) error {
	if _, damaged := errors.AsType[*blocks.Error](err); damaged {
		return status.Error(codes.DataLoss, "the ledger is damaged: "+err.Error())
	}
	if reported := status.FromContextError(err); reported.Code() != codes.Unknown {
		return reported.Err()
	}
	return status.Error(codes.Unavailable, err.Error())
}
