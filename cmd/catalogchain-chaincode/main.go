// Command catalogchain-chaincode runs the contract as a service for one Fabric peer, where the
// whole of catalogchain is not wanted. Its settings are the CHAINCODE_ variables in docs/fabric.md.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/catalogchain/catalogchain/chaincode"
	"github.com/catalogchain/catalogchain/network/fabric"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := fabric.ServeFromEnv(ctx, chaincode.New)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "catalogchain-chaincode:", err)
		os.Exit(1)
	}
}
