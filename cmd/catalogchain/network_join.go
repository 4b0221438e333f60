package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/nodes"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/network/pki"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func init() {
	networkGroup().AddCommand(networkInit(), networkFound(), networkInvite(), networkJoin())
}

const invitationName = "invitation.json"

func networkInit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init ID",
		Short: "Make a node's keys and its join request",
		Long: "Make a node's keys, which never leave its folder, and a join request, which holds no secret. Send the\n" +
			"request to whoever founds the network or, if it is running, to one of its members.",
		Args: cobra.ExactArgs(1),
	}
	var spec fabric.Spec
	flags := cmd.Flags()
	flags.StringVar(&spec.Name, "name", "", "the node's name, as users see it")
	flags.StringVar(&spec.Kind, "kind", rules.NodeDistrict, "city, district or audit")
	flags.StringVar(&spec.Prefix, "prefix", "", "3 to 8 digits that start the node's codes, and no other node's")
	flags.StringVar(&spec.Host, "host", "", "the name or address by which other nodes reach this machine (default: loopback only)")
	flags.IntVar(&spec.Orderers, "orderers", 0, "how many orderers the node runs")
	flags.IntVar(&spec.PeerPort, "peer-port", 0, fmt.Sprintf("the peer's port (default %d with --host)", fabric.DefaultPeerPort))
	flags.IntVar(&spec.OrdererPort, "orderer-port", 0, fmt.Sprintf("the first orderer's port (default %d with --host)", fabric.DefaultOrdererPort))
	flags.IntVar(&spec.GatewayPort, "gateway-port", 0, fmt.Sprintf("the gateway's port (default %d with --host)", fabric.DefaultGatewayPort))
	flags.StringArrayVar(&spec.GatewayArgs, "serve-flag", nil, "a further flag for the gateway's serve, as --serve-flag=--name=value")
	flags.BoolVar(&spec.Supervised, "supervised", false, "something else, such as Compose, starts and stops the parts")
	flags.DurationVar(&spec.ValidFor, "valid-for", pki.DefaultLifetime, "how long the certificates last")
	var settings []string
	flags.VisitAll(func(flag *pflag.Flag) { settings = append(settings, flag.Name) })
	out := flags.String("out", "", "where to write the request (default ID.request.json)")
	return onNetwork(cmd, func(_ context.Context, network *fabric.Network, args []string) (err error) {
		spec.ID = args[0]
		node := network.Node(spec.ID)
		if node == nil {
			if err := nodes.CheckFounding(ledgerNode(spec.Description)); err != nil {
				return err
			}
			if node, err = network.Create(spec); err != nil {
				return err
			}
		} else if slices.ContainsFunc(settings, flags.Changed) {
			return fmt.Errorf("%s exists already; `network init %s` without settings writes its request again", node.Dir, node.ID)
		}
		request, err := node.Request()
		if err != nil {
			return err
		}
		path := cmp.Or(*out, node.ID+".request.json")
		if err := request.Save(path); err != nil {
			return err
		}
		tell(cmd, "%s\nThe keys are in %s, and the join request is %s.", request, node.Dir, path)
		return nil
	})
}

func networkFound() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "found REQUEST...",
		Short: "Make the invitation to a new network from its first nodes' requests",
		Long: "The first request is the founder's, which registers all later nodes. Send the invitation to every node;\n" +
			"each then runs `network join`.",
		Args: cobra.MinimumNArgs(1),
	}
	var founding fabric.Founding
	cmd.Flags().StringSliceVar(&founding.Endorsers, "endorsers", nil, "the nodes of which a majority endorses (default: the first three)")
	out := cmd.Flags().String("out", invitationName, "where to write the invitation")
	consensusOf := consensusFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if _, err := os.Stat(*out); err == nil {
			return fmt.Errorf("%s exists, and founding again would make a different network: remove it, or choose another --out", *out)
		}
		if founding.Consensus, err = consensusOf(); err != nil {
			return err
		}
		var described []*ledgerpb.Node
		for _, path := range args {
			request, err := fabric.ReadRequest(path)
			if err != nil {
				return err
			}
			tell(cmd, "%s", request)
			founding.Requests, described = append(founding.Requests, request), append(described, ledgerNode(request.Description))
		}
		app, err := fabricApplication(cmd)
		if err := cmp.Or(err, nodes.CheckFounding(described...)); err != nil {
			return err
		}
		invitation, err := app.Found(founding)
		if err != nil {
			return err
		}
		return saveInvitation(cmd, invitation, *out)
	}
	return cmd
}

func networkInvite() *cobra.Command {
	cmd := &cobra.Command{Use: "invite", Short: "Write the invitation for a node that has been admitted", Args: cobra.NoArgs}
	out := cmd.Flags().String("out", invitationName, "where to write the invitation")
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, _ []string) error {
		invitation, err := network.Invite(ctx)
		if err != nil {
			return err
		}
		return saveInvitation(cmd, invitation, *out)
	})
}

func saveInvitation(cmd *cobra.Command, invitation *fabric.Invitation, path string) error {
	if err := invitation.Save(path); err != nil {
		return err
	}
	tell(cmd, "%s\nThe invitation is %s.", invitation, path)
	return nil
}

func networkJoin() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "join INVITATION",
		Short: "Start this machine's node, catch up from block 0, and return when a write succeeds",
		Args:  cobra.ExactArgs(1),
	}
	yes := cmd.Flags().Bool("yes", false, "do not ask")
	reserve, up := migrationFlag(cmd), upFlags(cmd)
	return onNetwork(cmd, func(ctx context.Context, network *fabric.Network, args []string) error {
		invitation, err := fabric.ReadInvitation(args[0])
		if err != nil {
			return err
		}
		tell(cmd, "%s", invitation)
		if err := agree(cmd, *yes, "Does the sender see the same fingerprint, and do you join this network?"); err != nil {
			return err
		}
		if err := network.Join(invitation); err != nil {
			return err
		}
		if err := reserve(network); err != nil {
			return err
		}
		if slices.ContainsFunc(network.Nodes, func(node *fabric.Node) bool { return node.Supervised }) {
			tell(cmd, "The configuration is written. Start the parts, then run `network up`.")
			return nil
		}
		return up(ctx, network)
	})
}
