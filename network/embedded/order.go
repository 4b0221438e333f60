package embedded

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/pki"
)

var errClosed = errors.New("the ledger node is closed")

type submission struct {
	envelope []byte
	done     chan error
}

// submit returns once the envelope is in a synced block, valid or not.
func (n *Node) submit(ctx context.Context, envelope []byte) error {
	s := &submission{envelope, make(chan error, 1)}
	select {
	case n.queue <- s:
		return <-s.done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// order cuts blocks without a timer: a lone transaction leaves at once, and those that arrive during one block's sync
// share the next.
func (n *Node) order() {
	var idle <-chan time.Time
	for {
		select {
		case <-n.running.Done():
			return
		case <-idle: // so that a verification beside the running node finds the state on the disk
			if err := n.state.Sync(); err != nil {
				n.config.Log.Warn("writing the ledger's state to disk", "error", err)
			}
		case first := <-n.queue:
			batch := n.gather(first)
			envelopes := make([][]byte, len(batch))
			for i, s := range batch {
				envelopes[i] = s.envelope
			}
			n.commit.Lock()
			err := n.cut(envelopes)
			n.commit.Unlock()
			for _, s := range batch {
				s.done <- err
			}
			idle = time.After(250 * time.Millisecond)
		}
	}
}

func (n *Node) gather(first *submission) []*submission {
	batch, size, limits := []*submission{first}, len(first.envelope), channel.DefaultBlocks
	for len(batch) < int(limits.MaxTransactions) && size < int(limits.PreferredBytes) {
		select {
		case next := <-n.queue:
			batch, size = append(batch, next), size+len(next.envelope)
		default:
			return batch
		}
	}
	return batch
}

// cut makes the next block. The state follows the sync, so nothing is read or reported that a crash could take back.
func (n *Node) cut(envelopes [][]byte) error {
	block, err := blocks.Order(n.state.Head(), envelopes, n.keys.orderer)
	if err != nil {
		return err
	}
	update, err := n.state.Validate(block)
	if err != nil {
		return err
	}
	update.Flag(block)
	if err := n.chain.append(block); err != nil {
		return err
	}
	if err := update.Commit(); err != nil {
		return n.chain.fail(err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	close(n.grown)
	n.grown = make(chan struct{})
	return nil
}

// await returns once done says so, and asks again after each commit.
func (n *Node) await(ctx context.Context, done func() bool) error {
	for {
		n.mu.Lock()
		grown := n.grown
		n.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Admit lets another organization's clients read and write, by a configuration block. The node stays the only
// endorser. Admitting a member again changes nothing.
func (n *Node) Admit(org pki.Organization) error {
	n.commit.Lock()
	defer n.commit.Unlock()
	if n.running.Err() != nil {
		return errClosed
	}
	head := n.state.Head()
	block, err := n.chain.read(head.Config.Block)
	if err != nil {
		return err
	}
	current, err := channel.Read(block)
	if err != nil {
		return err
	}
	member := channel.Member{Organization: org}
	if slices.Contains(current.Members, member) {
		return nil
	}
	current.Members = append(current.Members, member)
	template, err := current.Genesis()
	if err != nil {
		return err
	}
	envelope, err := head.Config.Successor(template, n.keys.orderer)
	if err != nil {
		return err
	}
	raw, err := encodeEnvelope(envelope)
	if err != nil {
		return err
	}
	return n.cut([][]byte{raw})
}

// encodeEnvelope leaves out unknown fields, which no signature covers.
func encodeEnvelope(envelope *common.Envelope) ([]byte, error) {
	return proto.Marshal(&common.Envelope{Payload: envelope.Payload, Signature: envelope.Signature})
}
