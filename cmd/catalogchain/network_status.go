package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/network/fabric"
)

func init() {
	cmd := &cobra.Command{Use: "status", Short: "Show each part, its block height and when its certificate ends", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	check := cmd.Flags().Bool("check", false, "exit with status 1 if there is a warning, for monitoring")
	ledgerOnly := cmd.Flags().Bool("no-gateways", false, "look at the ledger only")
	networkGroup().AddCommand(onNetwork(cmd, func(ctx context.Context, network *fabric.Network, _ []string) error {
		if *ledgerOnly {
			network.Gateway = nil
		}
		status, err := network.Status(ctx)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), status)
		} else {
			printNetworkStatus(cmd, status)
		}
		if err == nil && *check && len(status.Warnings) > 0 {
			return fmt.Errorf("the network needs attention: %s", status.Warnings[0])
		}
		return err
	}))
}

func printNetworkStatus(cmd *cobra.Command, status *fabric.Status) {
	var rows [][]string
	row := func(cells ...string) { rows = append(rows, cells) }
	row("NODE", "PART", "ADDRESS", "STATE", "HEIGHT", "CERTIFICATE ENDS")
	for _, part := range status.Parts {
		state, ends := "stopped", "-"
		if part.Running {
			state = strings.TrimSuffix("running, "+part.Role, ", ")
		}
		if !part.Expires.IsZero() {
			ends = part.Expires.Format(time.DateOnly)
		}
		row(part.Node, part.Name, part.Address, state, blockHeight(part.Height), ends)
	}
	for _, other := range status.Others {
		state := "answers"
		if other.Height == 0 {
			state = "no answer"
		}
		row(other.Node, "peer", other.Address, state, blockHeight(other.Height), "-")
	}
	printTable(cmd.OutOrStdout(), rows)
	if status.Tolerance != "" {
		tell(cmd, "\nChaincode version %s; orderers %s.\n%s.", status.Chaincode, strings.Join(status.Orderers, ", "), status.Tolerance)
	}
	for _, warning := range status.Warnings {
		tell(cmd, "Warning: %s", warning)
	}
}

func blockHeight(height uint64) string {
	if height == 0 {
		return "-"
	}
	return strconv.FormatUint(height, 10)
}
