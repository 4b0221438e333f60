package fabric

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Up starts whatever is not running and returns once each node has committed a transaction and its
// gateway listens. It does only what is missing, so it founds, joins, resumes and repairs alike.
// If it fails or ctx ends, the parts that have started go on running.
func (n *Network) Up(ctx context.Context) error {
	if n.reserved() {
		ledger := *n
		ledger.Registry, ledger.Gateway = nil, nil
		n = &ledger
	}
	c, err := n.assemble()
	if err != nil {
		return err
	}
	defer c.close()
	for _, step := range []func(context.Context) error{
		c.startLedger, c.join, c.catchUp, c.approve, c.defineFirst, c.register, c.confirm, c.followChannel, c.prune,
		c.startGateways, c.startKeeper,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Down stops every part and keeps all data.
func (n *Network) Down(ctx context.Context) error {
	if len(n.Nodes) == 0 {
		return n.errEmpty()
	}
	unlock, err := n.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := stop(ctx, n.Parts()); err != nil || len(n.running()) > 0 {
		return err
	}
	return n.keeper().Stop(ctx)
}

// stop lets the gateways finish their writes before the ledger goes.
func stop(ctx context.Context, parts []Part) error {
	errs := make([]error, len(parts))
	for _, gateways := range []bool{true, false} {
		var group sync.WaitGroup
		for i, part := range parts {
			if (part.Kind == GatewayPart) == gateways {
				group.Go(func() { errs[i] = part.Stop(ctx) })
			}
		}
		group.Wait()
	}
	return errors.Join(errs...)
}

// start starts those of the parts that are not running and waits until they are ready.
func (n *Network) start(ctx context.Context, parts ...Part) error {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return !p.supervised && p.Running() })
	for _, part := range parts {
		if err := part.Start(); err != nil {
			return err
		}
	}
	c := crew{Network: n, watched: parts}
	for _, part := range parts {
		err := c.await(ctx, part.String()+" to start", func(context.Context) error {
			if part.Kind != GatewayPart {
				return part.dial()
			}
			// A gateway listens at once, but answers only when its index has caught up.
			said := part.output()
			if !strings.Contains(said, n.GatewayReady) {
				return fmt.Errorf("see %s", part.Log())
			}
			n.progress("%s:\n%s\n", part, said)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *crew) startLedger(ctx context.Context) error {
	for _, s := range c.sessions {
		if !s.node.Supervised {
			if _, err := findPrograms(); err != nil {
				return err
			}
		}
		if err := s.node.configure(); err != nil {
			return s.node.fail(err)
		}
		c.watched = append(c.watched, slices.DeleteFunc(s.node.ledgerParts(), func(p Part) bool { return p.supervised })...)
	}
	return c.start(ctx, c.watched...)
}

// join gives block 0 to the peers and to the orderers that it names. Later orderers start from a
// later block, in followChannel.
func (c *crew) join(ctx context.Context) error {
	return c.each(ctx, "join the channel", func(ctx context.Context, s *session) error {
		invitation := s.node.invitation
		for _, o := range s.node.Orderers {
			founding, err := s.node.serves(o, invitation.genesis.Config)
			if founding {
				o.Admitted = true
				err = s.node.joinOrderer(ctx, o, invitation.Genesis)
			}
			if err != nil {
				return err
			}
		}
		return s.joinPeer(ctx)
	})
}

// catchUp waits until each peer has the blocks that the others had when it first asked them.
func (c *crew) catchUp(ctx context.Context) error {
	var targets sync.Map
	return c.each(ctx, "catch up", func(ctx context.Context, s *session) error {
		target, asked := targets.Load(s)
		if !asked {
			heights, _ := s.heights(ctx, s.node.invitation.latest.Config)
			target = slices.Max(heights)
			targets.Store(s, target)
		}
		height, err := s.height(ctx)
		if err != nil {
			return fmt.Errorf("its peer has not reached the block that admits it: %w", err)
		}
		if want, _ := target.(uint64); height < want {
			return fmt.Errorf("its peer has %d of %d blocks", height, want)
		}
		return nil
	})
}

// defineFirst has the founder commit the first definition, and the others wait for it.
func (c *crew) defineFirst(ctx context.Context) error {
	return c.each(ctx, "see the chaincode defined", func(ctx context.Context, s *session) error {
		first := s.node.invitation.Chaincode
		if !s.node.isFounder() {
			defined, err := s.definition(ctx, first.Name)
			if err == nil && defined.Sequence == 0 {
				err = fmt.Errorf("the founder, %s, has not defined it yet", s.node.invitation.Founder)
			}
			return err
		}
		awaited, err := s.define(ctx, first)
		if len(awaited) > 0 {
			return fmt.Errorf("still to join: %s", strings.Join(awaited, ", "))
		}
		return err
	})
}

// register has the founder put the founding nodes in the application's registry.
func (c *crew) register(ctx context.Context) error {
	for _, s := range c.sessions {
		if !s.node.isFounder() || c.Registry == nil {
			continue
		}
		contract, err := s.application()
		if err != nil {
			return err
		}
		state, err := s.config(ctx)
		if err != nil {
			return err
		}
		for _, node := range s.node.invitation.Founding {
			if _, still := state.Member(node.ID); !still {
				continue
			}
			err := c.await(ctx, "the founder to register "+node.ID, func(ctx context.Context) error {
				return c.Registry.Register(ctx, contract, node)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *crew) confirm(ctx context.Context) error {
	if c.Registry == nil {
		return c.discover(ctx, c.sessions[0].node.invitation.Chaincode.Name)
	}
	return c.each(ctx, "commit a transaction", func(ctx context.Context, s *session) error { return s.confirm(c.Registry)(ctx) })
}

func (s *session) confirm(registry Registry) func(context.Context) error {
	return func(ctx context.Context) error {
		contract, err := s.application()
		if err != nil {
			return err
		}
		return registry.Confirm(ctx, contract, s.node.ID)
	}
}

func (c *crew) startGateways(ctx context.Context) error {
	var gateways []Part
	for _, s := range c.sessions {
		if len(c.Gateway) > 0 && !s.node.Supervised && !s.node.Removed {
			gateways = append(gateways, s.node.Gateway(c.Gateway))
		}
	}
	return c.start(ctx, gateways...)
}
