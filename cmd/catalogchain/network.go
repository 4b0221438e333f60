package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/chaincode"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func init() {
	networkGroup().AddCommand(&cobra.Command{
		Use:   "chaincode",
		Short: "Run the contract as a service for one peer; `up` starts this for you",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return fabric.ServeFromEnv(cmd.Context(), chaincode.New) },
	})
	keep := &cobra.Command{Use: "keep", Short: "Restart the folder's parts when they crash; `up` starts this for you", Args: cobra.NoArgs}
	networkGroup().AddCommand(onNetwork(keep, func(_ context.Context, network *fabric.Network, _ []string) error {
		network.Keep(keep.Context()) // for longer than --timeout
		return nil
	}))
	_ = errors.Join(keep.Flags().MarkHidden("timeout"), keep.Flags().MarkHidden("node")) // the flags exist
}

func networkGroup() *cobra.Command {
	return group("network", "Found, run, join and change a Hyperledger Fabric network")
}

// fabricApplication is this program as a Fabric network runs it.
func fabricApplication(cmd *cobra.Command) (fabric.Application, error) {
	program, err := os.Executable()
	return fabric.Application{
		Channel:      ledgerpb.Channel,
		Chaincode:    fabric.Chaincode{Name: ledgerpb.Chaincode, Command: []string{program, "network", "chaincode"}},
		Gateway:      []string{program, "serve"},
		GatewayReady: "catalogchain is ready",
		Keeper:       []string{program, "network", "keep"},
		Registry:     nodeRegistry{},
		Progress:     func(message string) { cmd.PrintErrln(message) },
	}, err
}

// onNetwork makes cmd act on the nodes in a folder, for a limited time.
func onNetwork(cmd *cobra.Command, run func(ctx context.Context, network *fabric.Network, args []string) error) *cobra.Command {
	dir := cmd.Flags().String("data", "catalogchain-network", "the folder that holds this machine's nodes")
	ids := cmd.Flags().StringSlice("node", nil, "act on these nodes only")
	timeout := cmd.Flags().Duration("timeout", 10*time.Minute, "how long to wait for the network")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		app, err := fabricApplication(cmd)
		if err != nil {
			return err
		}
		network, err := fabric.Open(*dir, app, *ids...)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), *timeout, fmt.Errorf("gave up after %s", *timeout))
		defer cancel()
		return run(ctx, network, args)
	}
	return cmd
}

// agree asks the operator, unless --yes has answered already.
func agree(cmd *cobra.Command, yes bool, question string) error {
	if yes {
		return nil
	}
	cmd.PrintErr(question + " [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was done: answer y, or pass --yes")
	}
	return nil
}

// tell prints lines that may hold text from another operator's file.
func tell(cmd *cobra.Command, format string, args ...any) {
	_ = printLines(cmd.OutOrStdout(), fmt.Sprintf(format, args...))
}
