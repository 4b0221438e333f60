package fabric

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/pki"
)

// The ports of a node that other machines reach, unless its Spec names others.
const (
	DefaultOrdererPort = 7050
	DefaultPeerPort    = 7051
	DefaultGatewayPort = 8443
)

const maxOrderersPerNode = 4

// Spec describes a node to create.
type Spec struct {
	Description
	// Host is how other nodes reach this one. Without it the node is on loopback, on free ports.
	Host                  string
	PeerPort, GatewayPort int
	// Orderers is how many the node runs, and OrdererPort is the first one's port.
	Orderers, OrdererPort int
	GatewayArgs           []string
	Supervised            bool
	// ValidFor is the life of the certificates; zero means pki.DefaultLifetime.
	ValidFor time.Duration
}

// Create makes a node's keys and settings. It starts nothing.
func (n *Network) Create(spec Spec) (*Node, error) {
	unlock, err := n.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := n.checkFounded(); err != nil {
		return nil, err
	}
	return n.create(spec)
}

func (n *Network) create(spec Spec) (*Node, error) {
	authority, err := pki.NewAuthority(spec.ID)
	if err != nil {
		return nil, err
	}
	if authority.Lifetime = spec.ValidFor; spec.ValidFor < 0 {
		return nil, fmt.Errorf("certificates cannot be valid for %s", spec.ValidFor)
	}
	node, err := n.plan(spec)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(node.Dir); err == nil {
		return nil, fmt.Errorf("%s exists already", node.Dir)
	}
	// The folder takes its name only when it is complete.
	dir := node.Dir
	if node.Dir, err = os.MkdirTemp(n.Dir, ".new-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(node.Dir)
	if err := errors.Join(authority.Save(node.path(authorityDir)), node.issue(authority, node.credentials())); err != nil {
		return nil, err
	}
	if err := node.save(); err != nil {
		return nil, err
	}
	if err := os.Rename(node.Dir, dir); err != nil {
		return nil, err
	}
	node.Dir = dir
	n.Nodes = append(n.Nodes, node)
	return node, nil
}

// plan turns a spec into settings.
func (n *Network) plan(spec Spec) (*Node, error) {
	if spec.Orderers < 0 || spec.Orderers > maxOrderersPerNode {
		return nil, fmt.Errorf("a node runs 0 to %d orderers, not %d", maxOrderersPerNode, spec.Orderers)
	}
	node := &Node{
		Dir: filepath.Join(n.Dir, spec.ID), Description: spec.Description, Host: cmp.Or(spec.Host, loopback),
		GatewayArgs: spec.GatewayArgs, Supervised: spec.Supervised,
	}
	if err := (channel.Address{Host: node.Host, Port: DefaultPeerPort}).Check(); err != nil {
		return nil, fmt.Errorf("%q is not a host name or address that others can dial", node.Host)
	}
	ports := portPicker{taken: n.ports}
	node.PeerPort = ports.public(node, spec.PeerPort, DefaultPeerPort)
	node.GatewayPort = ports.public(node, spec.GatewayPort, DefaultGatewayPort)
	node.PeerMetricsPort = ports.free()
	for range spec.Orderers {
		node.Orderers = append(node.Orderers, node.planOrderer(&ports, spec.OrdererPort))
		spec.OrdererPort = 0
	}
	return node, ports.err
}

// foundingFile is there while FoundLocal works. Nothing may be added to the folder or started in it
// meanwhile, so that what an interrupted call left can be deleted.
const foundingFile = ".founding"

func (n *Network) checkFounded() error {
	if existing(filepath.Join(n.Dir, foundingFile)) != "" {
		return fmt.Errorf("founding a local network in %s was interrupted: run that command again, or use another folder", n.Dir)
	}
	return nil
}

// FoundLocal creates the nodes and founds a network of them alone, unless the folder holds nodes
// already. The first is the founder.
func (n *Network) FoundLocal(specs []Spec, founding Founding) error {
	if _, err := findPrograms(); err != nil && len(n.Nodes) == 0 {
		return err
	}
	unlock, err := n.lock()
	if err != nil {
		return err
	}
	defer unlock()
	marker := filepath.Join(n.Dir, foundingFile)
	if n.checkFounded() != nil {
		for _, node := range n.Nodes {
			if err := os.RemoveAll(node.Dir); err != nil {
				return err
			}
		}
		n.Nodes = nil
	}
	if len(n.Nodes) > 0 {
		return nil
	}
	if err := pki.WriteFile(marker, nil); err != nil {
		return err
	}
	for _, spec := range specs {
		node, err := n.create(spec)
		if err != nil {
			return err
		}
		request, err := node.Request()
		if err != nil {
			return err
		}
		founding.Requests = append(founding.Requests, request)
	}
	invitation, err := n.Found(founding)
	if err != nil {
		return err
	}
	if err := n.accept(invitation); err != nil {
		return err
	}
	return os.Remove(marker)
}
