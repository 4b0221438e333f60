package main

import (
	"cmp"
	"context"
	"errors"
	"net"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/cascade"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/network/pki"
)

// answerNodes opens the node to the chain's others, if that was asked for.
func (s *serving) answerNodes(ctx context.Context, g *gateway.Gateway) (stop func(), err error) {
	if s.nodeListen == "" {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.nodeListen)
	if err != nil {
		return nil, err
	}
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && bound.IP.IsUnspecified() && s.nodeAddress == "" {
		err = errors.New("to listen on every interface, give the --node-address by which others reach the node")
	} else {
		stop, err = g.Cascade.Serve(ctx, listener, cmp.Or(s.nodeAddress, listener.Addr().String()))
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	g.Log.Info("answering other nodes", "address", listener.Addr())
	return stop, nil
}

// admission lets other organizations into an embedded ledger that listens at an address.
type admission struct {
	node    *embedded.Node
	address string
}

func newAdmission(node *embedded.Node, bound net.Addr, hosts []string) admission {
	if _, port, err := net.SplitHostPort(bound.String()); err == nil && len(hosts) > 0 {
		return admission{node, net.JoinHostPort(hosts[0], port)}
	}
	return admission{node, bound.String()}
}

func organizationOf(r cascade.JoinRequest) pki.Organization {
	return pki.Organization{MSPID: r.ID, RootCert: r.RootCert, TLSRootCert: r.TLSRootCert}
}

func (a admission) Admit(request cascade.JoinRequest) error {
	if err := organizationOf(request).Check(); err != nil {
		return err
	}
	return a.node.Admit(organizationOf(request))
}

func (a admission) Invitation() cascade.NodeInvitation {
	own := a.node.Authority().Public()
	return cascade.NodeInvitation{Address: a.address, MSPID: own.MSPID, TLSRootCert: own.TLSRootCert}
}
