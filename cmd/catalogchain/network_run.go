package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/network/pki"
)

func init() {
	networkGroup().AddCommand(networkUp(), networkDown(), networkRenew(), networkUpgrade())
}

// localNodes are the organizations of a network on one machine.
func localNodes(consensus channel.Consensus) []fabric.Spec {
	specs := []fabric.Spec{
		{Description: fabric.Description{ID: "city", Name: "市级节点", Kind: rules.NodeCity, Prefix: "310"}, Orderers: 1},
		{Description: fabric.Description{ID: "district", Name: "区级节点", Kind: rules.NodeDistrict, Prefix: "311"}, Orderers: 1},
		{Description: fabric.Description{ID: "audit", Name: "审计节点", Kind: rules.NodeAudit, Prefix: "319"}, Orderers: 1},
	}
	if consensus == channel.BFT {
		specs[0].Orderers++
	}
	return specs
}

func consensusFlag(cmd *cobra.Command) func() (channel.Consensus, error) {
	name := cmd.Flags().String("consensus", "raft", "how a new network orders blocks: raft or bft")
	return func() (channel.Consensus, error) {
		consensus, ok := map[string]channel.Consensus{"raft": channel.Raft, "bft": channel.BFT}[strings.ToLower(*name)]
		if !ok {
			return "", fmt.Errorf("--consensus is raft or bft, not %q", *name)
		}
		return consensus, nil
	}
}

// migrationFlag returns what prepares a network, whose nodes have joined, for --for-migration.
func migrationFlag(cmd *cobra.Command) func(*fabric.Network) error {
	const name = "for-migration"
	migrating := cmd.Flags().Bool(name, false, "start the ledger only and keep it empty, for the founder to migrate into")
	return func(network *fabric.Network) error {
		if !cmd.Flags().Changed(name) {
			return nil
		}
		if *migrating {
			network.Registry, network.Gateway = nil, nil
		}
		return network.Reserve(*migrating)
	}
}

// upFlags returns the last step of up, join and migrate.
func upFlags(cmd *cobra.Command) func(context.Context, *fabric.Network) error {
	ledgerOnly := cmd.Flags().Bool("no-gateways", false, "start the ledger only")
	return func(ctx context.Context, network *fabric.Network) error {
		if *ledgerOnly {
			network.Gateway = nil
		}
		if err := network.Up(ctx); err != nil {
			return fmt.Errorf("%w\nWhat has started is still running: `network up` goes on from here, `network down` stops it", err)
		}
		status, err := network.Status(ctx)
		if err != nil {
			return err
		}
		printNetworkStatus(cmd, status)
		return nil
	}
}

func networkUp() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start the folder's nodes; in an empty folder, found a local network of three",
		Long: "Start whatever is not running, and return when a write succeeds. In an empty folder, first found a\n" +
			"network of a city, a district and an audit node on this machine. Needs Hyperledger Fabric " + fabric.Version + "'s\n" +
			"peer and orderer on PATH or in FABRIC_BIN.",
		Args: cobra.NoArgs,
	}
	consensusOf, reserve, up := consensusFlag(cmd), migrationFlag(cmd), upFlags(cmd)
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, _ []string) error {
		consensus, err := consensusOf()
		if err != nil {
			return err
		}
		if err := network.FoundLocal(localNodes(consensus), fabric.Founding{Consensus: consensus}); err != nil {
			return err
		}
		if founded := network.Consensus(); cmd.Flags().Changed("consensus") && founded != "" && founded != consensus {
			return fmt.Errorf("the network in %s was founded with %s, which cannot change", network.Dir, founded)
		}
		if err := reserve(network); err != nil {
			return err
		}
		return up(ctx, network)
	})
}

func networkDown() *cobra.Command {
	cmd := &cobra.Command{Use: "down", Short: "Stop the folder's nodes and keep their data", Args: cobra.NoArgs}
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, _ []string) error {
		if err := network.Down(ctx); err != nil {
			return err
		}
		for _, node := range network.Nodes {
			if node.Supervised {
				tell(cmd, "%s is supervised: stop its parts where they were started.", node.ID)
			} else {
				tell(cmd, "Stopped %s. Its data stays in %s.", node.ID, node.Dir)
			}
		}
		return nil
	})
}

func networkRenew() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "renew",
		Short: "Renew the nodes' certificates, expired or not, and restart the parts that use them",
		Args:  cobra.NoArgs,
	}
	validFor := cmd.Flags().Duration("valid-for", pki.DefaultLifetime, "how long the new certificates last")
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, _ []string) error {
		if err := network.Renew(ctx, *validFor); err != nil {
			return err
		}
		for _, node := range network.Nodes {
			if tell(cmd, "Renewed the certificates of %s.", node.ID); node.Supervised {
				tell(cmd, "Restart its peer, orderers and gateway.")
			}
		}
		return nil
	})
}

func networkUpgrade() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade VERSION",
		Short: "Install and approve this program's chaincode as VERSION",
		Long: "Run this on every node, with the new program and the same VERSION. The old chaincode runs on until a\n" +
			"majority of the endorsers has approved; then all switch at one block.",
		Args: cobra.ExactArgs(1),
	}
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, args []string) error {
		awaited, err := network.Deploy(ctx, network.Chaincode, args[0])
		switch {
		case err != nil:
		case len(awaited) > 0:
			tell(cmd, "Approved version %s. The channel switches when more endorsers have: %s.", args[0], strings.Join(awaited, ", "))
		default:
			tell(cmd, "The channel runs version %s.", args[0])
		}
		return err
	})
}
