package fabric

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/network/channel"
)

// Submit makes a signed change, unless it is made, and brings the folder's nodes in line with it.
// Only the founder keeps the registry: if the change adds or removes a node and the founder is not
// here, Submit returns its id, and the founder has to submit the same change.
func (n *Network) Submit(ctx context.Context, change *Change) (founder string, err error) {
	unlock, err := n.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	s, err := n.reach(ctx)
	if err != nil {
		return "", err
	}
	defer s.close()
	if change.Edit.RemoveNode == s.node.ID {
		return "", fmt.Errorf("%s would not see its own removal: another member has to submit it", s.node.ID)
	}
	c := &crew{Network: n}
	state, err := c.update(ctx, s, change)
	if err != nil {
		return "", err
	}
	if err := c.settle(ctx, s, state); err != nil {
		return "", err
	}
	switch edit := change.Edit; {
	case n.Registry == nil || edit.AddNode == nil && edit.RemoveNode == "":
		return "", nil
	case !s.node.isFounder():
		return s.node.invitation.Founder, nil
	}
	return "", c.record(ctx, s, change.Edit)
}

// update makes the change, unless it is made, and returns the configuration that holds it.
func (c *crew) update(ctx context.Context, s *session, change *Change) (*channel.State, error) {
	state, err := s.config(ctx)
	if err != nil {
		return nil, err
	}
	// A change that is made is checked all the same: the founder registers a node from it.
	made, before := state.Sequence > change.Sequence && change.Edit.doneIn(state.Config), state
	if made {
		for before, err = range s.configsBack(ctx, state) {
			if err != nil {
				return nil, err
			}
			if before.Sequence == change.Sequence {
				break
			}
		}
	}
	review, err := s.review(before, change)
	if err != nil {
		return nil, err
	}
	if len(review.signers()) < before.Majority() {
		return nil, fmt.Errorf("the change is %s", review.Tally())
	}
	if made {
		return state, nil
	}
	return c.enact(ctx, s, review)
}

// enact sends a change to the orderers and returns the configuration that holds it.
func (c *crew) enact(ctx context.Context, s *session, review *Review) (state *channel.State, err error) {
	change := review.Change
	if err := c.checkRegistry(ctx, s, change.Edit); err != nil {
		return nil, err
	}
	err = c.await(ctx, "the orderers to take the change", func(ctx context.Context) error {
		// An earlier attempt may have got through, and the orderers would refuse a second.
		if state, err = s.config(ctx); err != nil || state.Sequence > change.Sequence {
			return err
		}
		if err := s.broadcast(ctx, review); err != nil {
			return err
		}
		for state.Sequence == change.Sequence {
			if err := sleep(ctx, retryPause); err != nil {
				return fmt.Errorf("no block holds it yet: %w", err)
			}
			if state, err = s.config(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && !change.Edit.doneIn(state.Config) {
		err = errors.New("another change came first: propose this one again")
	}
	return state, err
}

// broadcast goes through the peer, which knows the orderers and how many of them must be told.
func (s *session) broadcast(ctx context.Context, review *Review) error {
	update := &common.ConfigUpdateEnvelope{ConfigUpdate: review.update}
	for _, id := range review.signers() {
		signature := review.Signatures[id]
		update.Signatures = append(update.Signatures, &common.ConfigSignature{SignatureHeader: signature.Header, Signature: signature.Value})
	}
	header, err := s.header(&common.ChannelHeader{Type: int32(common.HeaderType_CONFIG_UPDATE), ChannelId: s.channel})
	if err != nil {
		return err
	}
	envelope := &common.Envelope{Payload: encode(&common.Payload{Header: header, Data: encode(update)})}
	if envelope.Signature, err = s.admin.Sign(envelope.Payload); err != nil {
		return err
	}
	_, err = gateway.NewGatewayClient(s.conn).Submit(ctx, &gateway.SubmitRequest{ChannelId: s.channel, PreparedTransaction: envelope})
	switch said := status.Convert(err).Message(); {
	case strings.Contains(said, " 0 out of "):
		return err // Raft counts no orderer as alive until a new leader has reported
	case strings.Contains(said, " at version "):
		return nil // the orderers are ahead of this peer, whose next configuration tells by which change
	}
	if status.Code(err) == codes.Aborted || slices.ContainsFunc(status.Convert(err).Details(), isBadRequest) {
		return fmt.Errorf("the orderers %w the change: %w", ErrRefused, withDetails(err))
	}
	return err
}

// isBadRequest recognizes a BFT orderer's refusal, which the peer reports as mere unavailability.
func isBadRequest(detail any) bool {
	said, ok := detail.(*gateway.ErrorDetail)
	return ok && strings.Contains(said.Message, common.Status_BAD_REQUEST.String())
}

// settle waits until the network works under the new configuration, and only then stops what it
// has dropped: Raft may need a departing orderer's vote to let it go.
func (c *crew) settle(ctx context.Context, s *session, state *channel.State) error {
	members, err := c.members()
	if err != nil {
		return err
	}
	for _, node := range members {
		err := c.await(ctx, "the orderers of "+node.ID+" to take part", func(ctx context.Context) error {
			return node.checkOrderersActive(ctx, state.Config)
		})
		if err != nil {
			return err
		}
	}
	if c.Registry != nil {
		if err := c.await(ctx, "a transaction to commit after the change", s.confirm(c.Registry)); err != nil {
			return err
		}
	}
	for _, node := range members {
		if err := c.follow(ctx, node, state); err != nil {
			return node.fail(err)
		}
	}
	return nil
}

// checkRegistry stops the members from admitting a node that the founder could not then register.
func (n *Network) checkRegistry(ctx context.Context, s *session, edit Edit) error {
	if n.Registry == nil || edit.AddNode == nil {
		return nil
	}
	contract, err := s.application()
	if err != nil {
		return err
	}
	return withDetails(n.Registry.Check(ctx, contract, edit.AddNode.Description))
}

func (c *crew) record(ctx context.Context, s *session, edit Edit) error {
	contract, err := s.application()
	if err != nil {
		return err
	}
	return c.await(ctx, "the founder to record the change", func(ctx context.Context) error {
		if edit.AddNode != nil {
			return c.Registry.Register(ctx, contract, edit.AddNode.Description)
		}
		return c.Registry.Retire(ctx, contract, edit.RemoveNode)
	})
}
