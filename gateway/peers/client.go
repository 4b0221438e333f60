package peers

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/proto/nodepb"
)

// Why another node cannot be asked.
var (
	ErrDown = fault.Define(fault.Unavailable, "node.down",
		"the node %q does not answer at %s", "节点 %q（%s）无应答")
	ErrSilent = fault.Define(fault.Conflict, "node.no_address",
		"the node %q has announced no address; its operator gives it one with --node-listen", "节点 %q 尚未公布级联地址，需由其运维人员以 --node-listen 启用")
)

type link struct {
	address string
	conn    *grpc.ClientConn
	refusal atomic.Pointer[fault.Error] // why the last attempt to connect was given up on this side
}

// Ask makes calls to a node. It gives that node's refusal as it is, and ErrDown for no answer.
func (p *Peers) Ask(ctx context.Context, node string, calls func(nodepb.Client) error) error {
	l, err := p.linkTo(node)
	if err != nil {
		return err
	}
	err = calls(nodepb.Client{Conn: l.conn})
	answer, remote := status.FromError(err)
	if err == nil || !remote {
		return err
	}
	for _, detail := range answer.Details() {
		var refusal fault.Error
		if sent, ok := detail.(*nodepb.Fault); ok && json.Unmarshal(sent.Json, &refusal) == nil && refusal.Kind >= fault.Malformed && refusal.Kind <= fault.Unavailable {
			return &refusal
		}
	}
	if refusal := l.refusal.Load(); refusal != nil {
		return new(*refusal)
	} else if ctx.Err() != nil {
		return ErrDown.New(node, l.address).Because(context.Cause(ctx))
	}
	return ErrDown.New(node, l.address).Because(err)
}

func (p *Peers) linkTo(node string) (*link, error) {
	item, err := p.platform.Index.Get(ledgerpb.EndpointKey(node))
	if err != nil {
		return nil, err
	} else if !item.Found() {
		return nil, ErrSilent.New(node)
	} else if err := p.checkInService(node); err != nil { // a connection outlasts that
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l := &link{address: item.GetEndpoint().Address}
	if kept := p.links[node]; kept != nil {
		if kept.address == l.address && kept.refusal.Load() == nil {
			return kept, nil
		}
		_ = kept.conn.Close() // nothing can come of it any more
	}
	retry := backoff.DefaultConfig
	retry.BaseDelay, retry.MaxDelay = 100*time.Millisecond, time.Second
	l.conn, err = grpc.NewClient("passthrough:///"+l.address,
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			conn, err := p.dial(ctx, address)
			if source.ErrNotAllowed.Is(err) {
				l.refusal.Store(source.ErrNotAllowed.New(address))
			}
			return conn, err
		}),
		grpc.WithTransportCredentials(credentials.NewTLS(p.tlsConfig(func(state tls.ConnectionState) error {
			id, err := p.identify(state)
			if ErrStranger.Is(err) || err == nil && id != node {
				l.refusal.Store(ErrStranger.New())
				return ErrStranger.New()
			}
			return err
		}))),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retry, MinConnectTimeout: 10 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 20 * time.Second}),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(2*window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)))
	if err != nil {
		delete(p.links, node)
		return nil, err
	}
	p.links[node] = l
	return l, nil
}
