// Package fabrictest brings up real Fabric networks for tests and benchmarks, with the commands
// that an operator uses.
package fabrictest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/network/fabric"
)

// Options describe a local network. The zero value of all but Program and Dir is what `network up`
// gives: city, district and audit, each with a gateway.
type Options struct {
	// Program is the catalogchain binary, and Dir an empty folder.
	Program, Dir string
	BFT          bool
	// NoGateways leaves it to the caller to serve a node's Profile.
	NoGateways bool
	// Members, if above three, adds districts that do not endorse. With Idle their peers are not
	// started: on one machine they would take the processors from those being measured.
	Members int
	Idle    bool
}

// Network is a running local network.
type Network struct {
	*fabric.Network
	Machine *Machine

	serving context.Context //nolint:containedctx // the life of the chaincodes served here
	stop    context.CancelFunc
	served  errgroup.Group
}

// Start returns when a write has succeeded.
func Start(ctx context.Context, options Options) (*Network, error) {
	machine, err := NewMachine(options.Program, options.Dir)
	if err != nil {
		return nil, err
	}
	n := &Network{Machine: machine}
	n.serving, n.stop = context.WithCancel(context.Background())
	for _, args := range options.commands() {
		if _, err := machine.Run(ctx, args...); err != nil {
			return nil, errors.Join(err, n.Close())
		}
	}
	if n.Network, err = machine.Open(); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func (o Options) commands() [][]string {
	consensus, gateways := "--consensus=raft", fmt.Sprint("--no-gateways=", o.NoGateways)
	if o.BFT {
		consensus = "--consensus=bft"
	}
	if o.Members <= 3 {
		return [][]string{{"up", consensus, gateways}}
	}
	var commands [][]string
	found, ids := []string{"found", consensus}, []string{"city", "district", "audit"}
	for i := range o.Members {
		kind, orderers := "district", 0
		if i < 3 {
			kind, orderers = ids[i], 1
		} else {
			ids = append(ids, fmt.Sprint("district", i-1))
		}
		if i == 0 && o.BFT {
			orderers++
		}
		commands = append(commands, []string{
			"init", ids[i], "--name", ids[i], "--kind", kind, fmt.Sprint("--prefix=", 310+i), fmt.Sprint("--orderers=", orderers),
		})
		found = append(found, ids[i]+".request.json")
	}
	if o.Idle {
		ids = ids[:3]
	}
	return append(commands, found, []string{"join", "invitation.json", "--yes", gateways, "--node", strings.Join(ids, ",")})
}

// Serve defines a further chaincode and serves it to every peer from this process. To give it
// processes of its own, as the product's has, call Deploy with a command instead.
func (n *Network) Serve(ctx context.Context, name string, chaincode shim.Chaincode) error {
	if _, err := n.Deploy(ctx, fabric.Chaincode{Name: name}, "1"); err != nil {
		return err
	}
	for _, node := range n.Nodes {
		service, ok := node.Service(name)
		if !ok {
			continue
		}
		listener, err := net.Listen("tcp", service.Address)
		if err != nil {
			return err
		}
		n.served.Go(func() error { return service.Serve(n.serving, listener, chaincode) })
	}
	return nil
}

// Close stops every part.
func (n *Network) Close() error {
	n.stop()
	return errors.Join(n.Machine.Close(), n.served.Wait())
}
