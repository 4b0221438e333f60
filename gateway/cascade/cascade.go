// Package cascade holds what passes between the nodes of one chain, which share only the ledger:
// the notes that their records cite, a grant's data, and calls to a grant's interface.
//
// Data is pulled. The sender filters and masks, and records a transfer with its digests. The receiver
// checks each chunk against that record, keeps a copy, and acknowledges. Its own sinks do the rest.
package cascade

import (
	"context"
	"net"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/peers"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/proto/nodepb"
)

// Service holds the use cases that span nodes.
type Service struct {
	// Host is set where this node keeps the embedded ledger, and has opened it to others.
	Host Host

	platform *platform.Platform
	sharing  *sharing.Service
	serving  *serving.Service
	peers    *peers.Peers

	owed  chan struct{} // signals new notes to fetch
	flows flows
}

// New returns the service. Call it before the ledger client starts.
func New(p *platform.Platform, sh *sharing.Service, sv *serving.Service, dial func(context.Context, string) (net.Conn, error)) (*Service, error) {
	s := &Service{platform: p, sharing: sh, serving: sv, peers: peers.New(p, dial), owed: make(chan struct{}, 1)}
	s.flows.again = map[string]bool{}
	p.Index.Before(s.oweNotes)
	p.Index.Before(s.listTransfers)
	p.Notes.Missing, sv.Relay = s.fetchNote, s.relay
	sh.UseCopies(copies{s})
	sh.Follow(s.follow)
	if p.Cluster.Shared() { // another gateway may be receiving
		return s, nil
	}
	return s, p.Lake.DropPartialTransfers()
}

// Close ends the node's connections to the others, once the context of its followers has ended.
func (s *Service) Close() error {
	s.flows.running.Wait()
	return s.peers.Close()
}

// Serve answers other nodes on a listener until stop is called, and puts on the ledger the address
// by which they reach it.
func (s *Service) Serve(ctx context.Context, listener net.Listener, address string) (stop func(), err error) {
	p := s.platform
	if endpoint := (&ledgerpb.Endpoint{Node: p.NodeID, Address: address}); s.addressOf(p.NodeID) != address {
		if err := s.write(ctx, &ledgerpb.Command{Body: &ledgerpb.Command_Announce{Announce: endpoint}}); err != nil {
			return nil, err
		}
	}
	server := s.peers.Server(exchange{s})
	go func() {
		if err := server.Serve(listener); err != nil {
			p.Log.Warn("no longer answering other nodes", "error", err)
		}
	}()
	return server.Stop, nil
}

func (s *Service) addressOf(node string) string {
	return s.platform.Index.Reader().Record(ledgerpb.EndpointKey(node)).GetEndpoint().GetAddress()
}

func (s *Service) nodeOf(agency string) string {
	return s.platform.Index.Reader().Record(ledgerpb.AgencyKey(agency)).GetAgency().GetNode()
}

func (s *Service) entryOf(grant string) string {
	return s.platform.Index.Reader().Record(ledgerpb.GrantKey(grant)).GetGrant().GetEntry()
}

// write commits a command of the node's own.
func (s *Service) write(ctx context.Context, command *ledgerpb.Command) error {
	_, err := s.platform.Ledger.Do(ledger.WithKey(ctx, ""), access.Node, nil, func() (*ledgerpb.Command, error) { return command, nil })
	return err
}

// takeTurn waits until nobody else works on a grant's folder.
func (s *Service) takeTurn(ctx context.Context, grant string) (held context.Context, done func(), err error) {
	return s.platform.Cluster.Lock(ctx, "transfers "+grant)
}

func (s *Service) relay(ctx context.Context, node string, in *nodepb.CallRequest) (out *nodepb.CallReply, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	in.Height = s.platform.Index.Head().Height
	err = s.peers.Ask(ctx, node, func(c nodepb.Client) (err error) {
		out, err = c.Call(ctx, in)
		return err
	})
	return out, err
}
