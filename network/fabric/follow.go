package fabric

import (
	"context"
	"errors"

	"github.com/catalogchain/catalogchain/network/channel"
)

// followChannel applies what has changed in the channel since the nodes last looked, and gives an
// orderer that came after block 0 a later block to start from.
func (c *crew) followChannel(ctx context.Context) error {
	c.watched = nil
	return c.each(ctx, "follow the channel's configuration", func(ctx context.Context, s *session) error {
		block, err := s.configBlock(ctx)
		if err != nil {
			return err
		}
		state, err := readConfig(block)
		if err != nil {
			return err
		}
		if err := c.follow(ctx, s.node, state); err != nil {
			return err
		}
		for _, o := range s.node.Orderers {
			if err := s.node.joinOrderer(ctx, o, block); err != nil {
				return err
			}
		}
		return nil
	})
}

// follow brings a node's folder in line with the channel, and stops what the channel has dropped.
func (n *Network) follow(ctx context.Context, node *Node, state *channel.State) error {
	var dropped []Part
	if _, member := state.Member(node.ID); !member {
		node.Removed, dropped = true, append(node.ledgerParts(), node.Gateway(nil))
	}
	var kept []*Orderer
	for _, o := range node.Orderers {
		serves, err := node.serves(o, state.Config)
		if err != nil {
			return err
		}
		if o.Admitted && !serves {
			dropped = append(dropped, node.ordererPart(o))
			continue
		}
		o.Admitted = serves
		kept = append(kept, o)
	}
	if err := stop(ctx, dropped); err != nil {
		return err
	}
	node.Orderers = kept
	return errors.Join(node.save(), node.writeProfile(state))
}
