package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/nodes"
	"github.com/catalogchain/catalogchain/network/fabric"
)

func init() {
	propose := &cobra.Command{
		Use: "propose", Short: "Write a change to the network, for the endorsers to sign", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	propose.AddCommand(
		proposeAddNode(),
		proposeAddOrderer(),
		proposeEdit(&cobra.Command{Use: "remove-node ID", Short: "Remove a node; its records stay", Args: cobra.ExactArgs(1)},
			func(args []string) fabric.Edit { return fabric.Edit{RemoveNode: args[0]} }),
		proposeEdit(&cobra.Command{Use: "endorsers ID...", Short: "Name the nodes of which a majority endorses", Args: cobra.MinimumNArgs(1)},
			func(args []string) fabric.Edit { return fabric.Edit{Endorsers: args} }),
		proposeEdit(&cobra.Command{Use: "remove-orderer HOST:PORT", Short: "Remove an orderer, running or not", Args: cobra.ExactArgs(1)},
			func(args []string) fabric.Edit { return fabric.Edit{RemoveOrderer: args[0]} }),
	)
	networkGroup().AddCommand(propose, networkSign(), networkSubmit())
}

func proposal(cmd *cobra.Command, propose func(context.Context, *fabric.Network, []string) (*fabric.Review, error)) *cobra.Command {
	out := cmd.Flags().String("out", "change.json", "where to write the change")
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, args []string) error {
		review, err := propose(ctx, network, args)
		if err != nil {
			return err
		}
		if err := review.Save(*out); err != nil {
			return err
		}
		tell(cmd, "%s\nThe change is %s. Pass it round for `network sign`, then run `network submit`.", review, *out)
		return nil
	})
}

func proposeEdit(cmd *cobra.Command, edit func(args []string) fabric.Edit) *cobra.Command {
	return proposal(cmd, func(ctx context.Context, network *fabric.Network, args []string) (*fabric.Review, error) {
		return network.Propose(ctx, edit(args))
	})
}

func proposeAddNode() *cobra.Command {
	cmd := &cobra.Command{Use: "add-node REQUEST", Short: "Admit the node that made a join request", Args: cobra.ExactArgs(1)}
	return proposal(cmd, func(ctx context.Context, network *fabric.Network, args []string) (*fabric.Review, error) {
		request, err := fabric.ReadRequest(args[0])
		if err != nil {
			return nil, err
		}
		if err := nodes.CheckFounding(ledgerNode(request.Description)); err != nil {
			return nil, err
		}
		return network.Propose(ctx, fabric.Edit{AddNode: request})
	})
}

func proposeAddOrderer() *cobra.Command {
	cmd := &cobra.Command{Use: "add-orderer", Short: "Start an orderer on this node, let it catch up, and propose it", Args: cobra.NoArgs}
	port := cmd.Flags().Int("port", 0, "the orderer's port")
	return proposal(cmd, func(ctx context.Context, network *fabric.Network, _ []string) (*fabric.Review, error) {
		return network.AddOrderer(ctx, *port)
	})
}

func networkSign() *cobra.Command {
	cmd := &cobra.Command{Use: "sign CHANGE", Short: "Show what a change does and add this node's signature to it", Args: cobra.ExactArgs(1)}
	yes := cmd.Flags().Bool("yes", false, "do not ask")
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, args []string) error {
		change, err := fabric.ReadChange(args[0])
		if err != nil {
			return err
		}
		review, err := network.Review(ctx, change)
		if err != nil {
			return err
		}
		tell(cmd, "%s", review)
		if err := agree(cmd, *yes, "Sign this change?"); err != nil {
			return err
		}
		if err := network.Sign(review); err != nil {
			return err
		}
		if err := review.Save(args[0]); err != nil {
			return err
		}
		tell(cmd, "%s is now %s.", args[0], review.Tally())
		return nil
	})
}

func networkSubmit() *cobra.Command {
	cmd := &cobra.Command{Use: "submit CHANGE", Short: "Make a change that enough endorsers have signed", Args: cobra.ExactArgs(1)}
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, args []string) error {
		change, err := fabric.ReadChange(args[0])
		if err != nil {
			return err
		}
		founder, err := network.Submit(ctx, change)
		if err != nil {
			return err
		}
		if tell(cmd, "Done: %s", change.Edit); founder != "" {
			tell(cmd, "The founder, %s, keeps the ledger's list of nodes and has to submit %s too.", founder, args[0])
		}
		if change.Edit.AddNode != nil {
			tell(cmd, "Run `network invite` and send the invitation to %s.", change.Edit.AddNode.ID)
		}
		return nil
	})
}
