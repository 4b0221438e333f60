package fabric

import (
	"context"
	"errors"
	"fmt"
)

// AddOrderer starts an orderer on the folder's one node, lets it copy the chain, and proposes its
// admission. Having caught up first, it weakens the quorum at no moment. If the node has an orderer
// that awaits admission, that one is proposed.
func (n *Network) AddOrderer(ctx context.Context, port int) (*Review, error) {
	c, err := n.assemble()
	if err != nil {
		return nil, err
	}
	defer c.close()
	if len(c.sessions) > 1 {
		return nil, fmt.Errorf("%s holds several nodes: choose one with --node", n.Dir)
	}
	s := c.sessions[0]
	height, err := s.height(ctx)
	if err != nil {
		return nil, fmt.Errorf("the peer of %s does not answer; `network up` starts it: %w", s.node.ID, err)
	}
	if err := c.followChannel(ctx); err != nil {
		return nil, err
	}
	o, err := n.spareOrderer(s.node, port)
	if err != nil {
		return nil, err
	}
	if err := n.start(ctx, s.node.ordererPart(o)); err != nil {
		return nil, err
	}
	if err := c.followChannel(ctx); err != nil {
		return nil, err
	}
	err = c.await(ctx, o.Name+" to copy the chain", func(ctx context.Context) error {
		p, err := s.node.participation(ctx, o)
		if err == nil && p.Height < height {
			err = fmt.Errorf("it has %d of %d blocks", p.Height, height)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	public, err := s.node.publicOrderer(o)
	if err != nil {
		return nil, err
	}
	return n.Propose(ctx, Edit{AddOrderer: &public})
}

func (n *Network) spareOrderer(node *Node, port int) (*Orderer, error) {
	for _, o := range node.Orderers {
		if !o.Admitted {
			return o, nil
		}
	}
	authority, err := node.Authority()
	if err != nil {
		return nil, err
	}
	ports := portPicker{taken: n.ports}
	o := node.planOrderer(&ports, port)
	if ports.err != nil {
		return nil, ports.err
	}
	if err := node.issue(authority, o.credentials()); err != nil {
		return nil, err
	}
	node.Orderers = append(node.Orderers, o)
	return o, errors.Join(node.configure(), node.save())
}
