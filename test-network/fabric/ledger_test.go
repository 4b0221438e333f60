package fabric_test

import (
	"context"
	"crypto/rand"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// ownPeer is a node's gateway identity at that node's peer and no other, past the gateway itself.
type ownPeer struct {
	t *testing.T
	*ledger.Conn
}

func dialOwnPeer(t *testing.T, node *fabric.Node) ownPeer {
	t.Helper()
	profile, err := ledger.ReadProfile(node.Profile())
	if err != nil {
		t.Fatal(err)
	}
	profile.Peers = profile.Peers[:1]
	conn, err := ledger.Dial(profile)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return ownPeer{t, conn}
}

func (p ownPeer) patience() context.Context {
	ctx, cancel := context.WithTimeout(p.t.Context(), 3*time.Minute)
	p.t.Cleanup(cancel)
	return ctx
}

// by completes a command as sent by someone in a role.
func by(role access.Role, agency string, command *ledgerpb.Command) *ledgerpb.Command {
	command.Key, command.Actor = rand.Text(), &ledgerpb.Actor{Account: string(role) + agency, Role: string(role), Agency: agency}
	return command
}

func (p ownPeer) commit(commands ...*ledgerpb.Command) {
	p.t.Helper()
	if _, err := p.Send(p.patience(), commands...); err != nil {
		p.t.Fatal(err)
	}
}

func (p ownPeer) height() (height uint64) {
	p.t.Helper()
	harness.Eventually(p.t, "the peer to answer", func() bool {
		var err error
		height, err = p.Height(p.patience())
		return err == nil
	})
	return height
}

// chain yields the peer's first blocks, waiting for any that it lacks.
func (p ownPeer) chain(height uint64) iter.Seq[*common.Block] {
	return func(yield func(*common.Block) bool) {
		p.height()
		for block, err := range p.Blocks(p.patience(), 0) {
			if err != nil {
				p.t.Fatal(err)
			}
			if !yield(block) || block.Header.Number+1 == height {
				return
			}
		}
	}
}

// verdict commits a transaction that just the given organizations have endorsed.
func (p ownPeer) verdict(endorsers ...string) peer.TxValidationCode {
	p.t.Helper()
	ctx := p.patience()
	var commit *client.Commit
	harness.Eventually(p.t, strings.Join(endorsers, " and ")+" to endorse", func() bool {
		var err error
		_, commit, err = p.Network().GetContract(ledgerpb.Chaincode).SubmitAsyncWithContext(ctx, ledgerpb.Read,
			client.WithArguments(ledgerpb.NetworkKey), client.WithEndorsingOrganizations(endorsers...))
		return err == nil
	})
	status, err := commit.StatusWithContext(ctx)
	if err != nil {
		p.t.Fatal(err)
	}
	return status.Code
}
