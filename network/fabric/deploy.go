package fabric

import (
	"context"
	"fmt"
)

// Deploy installs a version of a chaincode on the folder's nodes, starts it and approves it. Once a
// majority of the endorsers has done so the channel switches to it; until then the old version
// runs on, and Deploy returns the endorsers that are awaited.
func (n *Network) Deploy(ctx context.Context, chaincode Chaincode, version string) (awaited []string, err error) {
	next := Definition{Name: chaincode.Name, Version: version}
	if err := next.check(); err != nil {
		return nil, err
	}
	c, err := n.assemble()
	if err != nil {
		return nil, err
	}
	defer c.close()
	defined, err := c.sessions[0].definition(ctx, chaincode.Name)
	if err != nil {
		return nil, fmt.Errorf("the peer of %s does not answer; `network up` starts it: %w", c.sessions[0].node.ID, err)
	}
	if next.Sequence = defined.Sequence; defined.Version != version {
		next.Sequence++
	}
	for _, s := range c.sessions {
		if err := n.prepare(ctx, s.node, chaincode, defined, next); err != nil {
			return nil, s.node.fail(err)
		}
	}
	if err := c.approve(ctx); err != nil {
		return nil, err
	}
	err = c.await(ctx, "the channel to define "+next.Name, func(ctx context.Context) (err error) {
		if err := c.level(ctx); err != nil {
			return err
		}
		awaited, err = c.sessions[0].define(ctx, next)
		return err
	})
	if err != nil || len(awaited) > 0 {
		return awaited, err
	}
	if err := c.await(ctx, "the peers to switch", c.level); err != nil {
		return nil, err
	}
	if err := c.discover(ctx, next.Name); err != nil {
		return nil, err
	}
	return nil, c.prune(ctx)
}

// prepare starts the next release on a node, in place of any other that the channel does not run.
func (n *Network) prepare(ctx context.Context, node *Node, chaincode Chaincode, defined, next Definition) error {
	err := node.dropReleases(ctx, func(r *Release) bool {
		return r.Name == next.Name && r.Definition != defined && r.Definition != next
	})
	if err != nil {
		return err
	}
	release, err := n.addRelease(node, next, chaincode.Command, node.invitation.Founder)
	if err != nil {
		return err
	}
	if part := node.releasePart(release); !part.supervised {
		return n.start(ctx, part)
	}
	return nil
}

func (c *crew) approve(ctx context.Context) error {
	return c.each(ctx, "approve the chaincode", func(ctx context.Context, s *session) error {
		for _, r := range s.node.Releases {
			if err := s.approve(ctx, r); err != nil {
				return err
			}
		}
		return nil
	})
}

// prune drops the releases that the channel has left behind.
func (c *crew) prune(ctx context.Context) error {
	c.watched = nil
	return c.each(ctx, "stop old chaincode", func(ctx context.Context, s *session) error {
		return s.node.dropReleases(ctx, func(r *Release) bool {
			defined, err := s.definition(ctx, r.Name)
			return err == nil && defined.supersedes(r)
		})
	})
}
