// Package fabric founds, runs and changes a Hyperledger Fabric network, using only Fabric's peer
// and orderer programs.
//
// A [Node] is one organization: a folder with its keys, its peer, its orderers, its chaincode and
// its gateway. A [Network] is the nodes that one folder holds, which is all of them on a
// developer's machine and one in production. Nodes never read each other's folders. They exchange
// three public documents: a [Request], an [Invitation] and a [Change].
package fabric

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-gateway/pkg/client"

	"github.com/catalogchain/catalogchain/network/channel"
)

// Application is what runs on the network.
type Application struct {
	Channel string
	// Chaincode is the one that a node installs when it joins.
	Chaincode Chaincode
	// Gateway is the command that serves a node's users; --data, --listen, --public-url and
	// --fabric are added to it. Without it no gateway is started.
	Gateway []string
	// GatewayReady is what a gateway prints once it serves.
	GatewayReady string
	// Keeper is the command that runs [Network.Keep]; --data is added to it. Without it a part that crashes stays down.
	Keeper []string
	// Registry is told of the nodes. Without it Up returns once the chaincode could take a write.
	Registry Registry
	// Progress, if set, is told what a long step is waiting for, and what a new gateway has printed.
	Progress func(message string)
}

// Registry is the application's own list of nodes, kept by its chaincode. Each method may be called
// again after a failure, and is, unless the error wraps [ErrRefused]. Register and Retire are
// called as the founder's gateway.
type Registry interface {
	// Check says whether Register would accept the node, and changes nothing.
	Check(ctx context.Context, contract *client.Contract, node Description) error
	Register(ctx context.Context, contract *client.Contract, node Description) error
	Retire(ctx context.Context, contract *client.Contract, id string) error
	// Confirm commits a transaction as the node's own gateway, once the node is registered.
	Confirm(ctx context.Context, contract *client.Contract, id string) error
}

// ErrRefused marks an error that trying again would not mend.
var ErrRefused = errors.New("refused")

// Network is the nodes in one folder. It is not safe for concurrent use.
type Network struct {
	Application
	Dir string
	// Nodes are those that methods act on, the founder first.
	Nodes []*Node

	ports map[int]bool // taken by any node in the folder
}

// Open reads the nodes in dir, which need not exist yet. If ids are given, the network acts on
// those nodes only.
func Open(dir string, app Application, ids ...string) (*Network, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, settingsFile)); err == nil {
		return nil, fmt.Errorf("%s is one node's folder: name the folder above it", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	n := &Network{Application: app, Dir: dir, ports: map[int]bool{}}
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(dir, entry.Name(), settingsFile)); err != nil || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		node, err := loadNode(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		for _, port := range node.ports() {
			n.ports[port] = true
		}
		switch {
		case len(ids) > 0 && !slices.Contains(ids, node.ID):
		case node.isFounder():
			n.Nodes = slices.Insert(n.Nodes, 0, node)
		default:
			n.Nodes = append(n.Nodes, node)
		}
	}
	for _, id := range ids {
		if n.Node(id) == nil {
			return nil, fmt.Errorf("%s holds no node named %q", dir, id)
		}
	}
	return n, nil
}

// Node returns the node with that id, or nil.
func (n *Network) Node(id string) *Node {
	for _, node := range n.Nodes {
		if node.ID == id {
			return node
		}
	}
	return nil
}

// members returns the nodes that have joined the network and not been removed from it.
func (n *Network) members() ([]*Node, error) {
	members := slices.DeleteFunc(slices.Clone(n.Nodes), func(node *Node) bool { return node.invitation == nil || node.Removed })
	switch {
	case len(members) > 0:
		return members, nil
	case len(n.Nodes) == 0:
		return nil, n.errEmpty()
	case n.Nodes[0].Removed:
		return nil, fmt.Errorf("%s was removed from the network", n.Nodes[0].ID)
	}
	return nil, fmt.Errorf("%s has not joined a network: run `network join` with its invitation", n.Nodes[0].ID)
}

func (n *Network) errEmpty() error {
	return fmt.Errorf("%s holds no node: run `network up` or `network init` first", n.Dir)
}

// lock keeps two commands from changing the folder at once.
func (n *Network) lock() (unlock func(), err error) {
	if err := os.MkdirAll(n.Dir, 0o700); err != nil {
		return nil, err
	}
	file, err := lockFile(filepath.Join(n.Dir, ".lock"))
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("another network command is working in %s: %w", n.Dir, err)
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}

func (n *Network) progress(format string, args ...any) {
	if n.Progress != nil {
		n.Progress(fmt.Sprintf(format, args...))
	}
}

// Consensus is how the network orders blocks, or empty before any node has joined.
func (n *Network) Consensus() channel.Consensus {
	members, err := n.members()
	if err != nil {
		return ""
	}
	return members[0].invitation.genesis.Consensus
}
