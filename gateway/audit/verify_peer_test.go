package audit_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// unsteadyPeer is a peer whose chain moves on while it is asked, and whose answers can be spoilt.
type unsteadyPeer struct {
	audit.Peer
	meanwhile func()
	forged    string // a key whose value gets a higher revision
	breaks    int    // of its stream, each after one block
	dies      bool   // at the first break
	dead      bool
}

func (p *unsteadyPeer) Height(ctx context.Context) (uint64, error) {
	if p.dead {
		return 0, status.Error(codes.Unavailable, "connection refused")
	}
	return p.Peer.Height(ctx)
}

func (p *unsteadyPeer) Values(ctx context.Context, keys ...string) ([][]byte, error) {
	if p.meanwhile != nil {
		p.meanwhile()
	}
	values, err := p.Peer.Values(ctx, keys...)
	if at := slices.Index(keys, p.forged); at >= 0 && err == nil {
		record, _ := ledgerpb.Decode(values[at])
		record.Revision++
		values[at], err = proto.Marshal(record)
	}
	return values, err
}

func (p *unsteadyPeer) Blocks(ctx context.Context, from uint64) iter.Seq2[*common.Block, error] {
	return func(yield func(*common.Block, error) bool) {
		for block, err := range p.Peer.Blocks(ctx, from) {
			if !yield(block, err) {
				return
			} else if p.breaks > 0 {
				p.breaks, p.dead = p.breaks-1, p.dies
				yield(nil, errors.New("the peer stopped sending blocks"))
				return
			}
		}
	}
}

func TestVerifyTellsAPeersDamageFromItsProgressAndItsAbsence(t *testing.T) {
	t.Parallel()
	c := newCity(t)
	through := func(peer *unsteadyPeer) audit.Subject {
		peer.Peer = c.Ledger.Conn()
		return audit.Subject{Chaincode: ledgerpb.Chaincode, Chain: audit.PeerChain(t.Context(), peer), Peer: peer}
	}
	c.passes(through(&unsteadyPeer{breaks: 2, meanwhile: func() {
		_, err := c.Sharing.Step(t.Context(), c.provider.Approver, "310-1", sharing.Step{Action: "suspend", Reason: "核查"})
		c.Must(err)
	}}))
	grant := ledgerpb.GrantKey("310-1")
	c.finds(through(&unsteadyPeer{forged: grant, meanwhile: func() { c.Agency("统计局") }}), audit.PartState, grant)
	if report, err := audit.Verify(t.Context(), through(&unsteadyPeer{breaks: 1, dies: true})); !ledger.ErrUnreachable.Is(err) {
		t.Errorf("a peer that went away gave %+v and %v", report, err)
	}
}
