// Package peers connects a node with the others on its chain, over mutual TLS.
//
// Each end shows its gateway's certificate. It is believed if an organization in the channel's
// configuration issued it, and that organization is a node in service. Host names play no part.
package peers

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// window lets a transfer fill a fast link, and keepMembers is how soon a revoked certificate is refused.
const (
	window      = 8 << 20
	maxMessage  = 96 << 20
	keepMembers = 5 * time.Second
)

// ErrStranger refuses the other end of a connection.
var ErrStranger = fault.Define(fault.Forbidden, "node.stranger",
	"the certificate is not a valid one of the gateway of a node in service", "该证书不是在用节点网关的有效证书")

// Peers is one node's ends of the connections.
type Peers struct {
	platform *platform.Platform
	dial     func(ctx context.Context, address string) (net.Conn, error)

	reading sync.Mutex
	members blocks.Members
	readAt  time.Time
	height  uint64 // of the index when the members were read

	mu    sync.Mutex
	links map[string]*link // by node
}

// New returns a node's peers, which it reaches through dial.
func New(p *platform.Platform, dial func(ctx context.Context, address string) (net.Conn, error)) *Peers {
	return &Peers{platform: p, dial: dial, links: map[string]*link{}}
}

// Close ends the outgoing connections.
func (p *Peers) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.links {
		err = errors.Join(err, l.conn.Close())
	}
	clear(p.links)
	return err
}

func (p *Peers) tlsConfig(accept func(tls.ConnectionState) error) *tls.Config {
	return &tls.Config{
		Certificates: []tls.Certificate{p.platform.Ledger.Conn().Certificate()}, MinVersion: tls.VersionTLS13,
		ClientAuth: tls.RequireAnyClientCert, VerifyConnection: accept,
		InsecureSkipVerify: true, //nolint:gosec // accept checks the certificate against the channel's members
	}
}

// identify names the node at the other end.
func (p *Peers) identify(state tls.ConnectionState) (string, error) {
	if len(state.PeerCertificates) == 0 {
		return "", ErrStranger.New()
	}
	certificate := state.PeerCertificates[0]
	if !slices.Contains(certificate.Subject.OrganizationalUnit, "gateway") || time.Now().After(certificate.NotAfter) {
		return "", ErrStranger.New()
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})
	for _, age := range []time.Duration{keepMembers, 0} { // its organization may have only just joined
		members, err := p.currentMembers(age)
		if err != nil {
			return "", err
		}
		if id, ok := members.Issuer(text); ok {
			return id, p.checkInService(id)
		}
	}
	return "", ErrStranger.New()
}

func (p *Peers) checkInService(id string) error {
	if node := p.platform.Index.Reader().Record(ledgerpb.NodeKey(id)).GetNode(); node == nil || node.Retired {
		return rules.ErrNode.New(id)
	}
	return nil
}

// currentMembers reads the members again if they are older than age, and a block has come since.
func (p *Peers) currentMembers(age time.Duration) (blocks.Members, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	if height := p.platform.Index.Head().Height; height != p.height && time.Since(p.readAt) >= age {
		members, err := p.platform.Ledger.Conn().Members(context.Background())
		if err != nil {
			return nil, err
		}
		p.members, p.readAt, p.height = members, time.Now(), height
	}
	return p.members, nil
}
