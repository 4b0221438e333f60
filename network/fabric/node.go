package fabric

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"strconv"

	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/pki"
)

// Names within a node's folder. Configuration refers to them by relative paths, so the folder can
// be moved, or mounted in a container.
const (
	settingsFile   = "node.json"
	invitationFile = "invitation.json"
	profileFile    = "fabric.yaml"
	authorityDir   = "authority"
	adminDir       = "admin"
	peerDir        = "peer"
	gatewayDir     = "gateway"
	mspDir         = "msp"
	tlsDir         = "tls"

	settingsKind = "node"
	loopback     = "127.0.0.1"
)

// Description is a node as the application's [Registry] knows it.
type Description struct {
	// ID is the MSP id.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Prefix string `json:"prefix"`
}

// Node is one organization's folder and the settings kept in it.
type Node struct {
	Dir string `json:"-"`
	Description
	// Host is the name or address by which other nodes reach this one.
	Host            string   `json:"host"`
	PeerPort        int      `json:"peer_port"`
	PeerMetricsPort int      `json:"peer_metrics_port"`
	GatewayPort     int      `json:"gateway_port"`
	GatewayArgs     []string `json:"gateway_args,omitempty"`
	// Supervised means that something else, such as Compose, starts and stops the parts.
	Supervised bool       `json:"supervised,omitempty"`
	Orderers   []*Orderer `json:"orderers"`
	Releases   []*Release `json:"releases"`
	Removed    bool       `json:"removed,omitempty"`
	// Reserved is the founder's: see [Network.Reserve].
	Reserved bool `json:"reserved,omitempty"`

	invitation *Invitation // nil until the node has joined
}

func loadNode(dir string) (*Node, error) {
	node, err := readDocument[Node](filepath.Join(dir, settingsFile), settingsKind)
	if err != nil {
		return nil, err
	}
	// A copy beside the original would be started as a second node with the same keys and ports.
	if node.Dir = dir; filepath.Base(dir) != node.ID {
		return nil, fmt.Errorf("%s holds the node %s: give it that name or, if it is a copy, move it out of %s", dir, node.ID, filepath.Dir(dir))
	}
	node.invitation, err = ReadInvitation(node.path(invitationFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return node, nil
}

func (n *Node) save() error { return writeDocument(n.path(settingsFile), settingsKind, n) }

func (n *Node) path(elements ...string) string {
	return filepath.Join(append([]string{n.Dir}, elements...)...)
}

func (n *Node) isFounder() bool { return n.invitation != nil && n.invitation.Founder == n.ID }

// Profile is the path of the file that connects a gateway to the network as this node.
func (n *Node) Profile() string { return n.path(profileFile) }

// GatewayData is the data folder of the node's gateway.
func (n *Node) GatewayData() string { return n.path(gatewayDir, "data") }

// Authority reads the node's certificate authority.
func (n *Node) Authority() (*pki.Authority, error) { return pki.LoadAuthority(n.path(authorityDir)) }

// GatewayIdentity reads the identity with which the node writes to the application's chaincode.
func (n *Node) GatewayIdentity() (*pki.Identity, error) { return n.identity(gatewayDir, mspDir) }

func (n *Node) identity(elements ...string) (*pki.Identity, error) {
	return pki.LoadIdentity(n.path(elements...))
}

func (n *Node) address(port int) channel.Address { return channel.Address{Host: n.Host, Port: port} }

// listenHost keeps a node that advertises a loopback address off the other interfaces.
func (n *Node) listenHost() string {
	if isLoopback(n.Host) {
		return loopback
	}
	return "0.0.0.0"
}

func isLoopback(host string) bool { return host == loopback || host == "localhost" }

// local is where this machine reaches one of its own ports.
func local(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func (n *Node) ports() []int {
	ports := []int{n.PeerPort, n.PeerMetricsPort, n.GatewayPort}
	for _, o := range n.Orderers {
		ports = append(ports, o.Port, o.AdminPort, o.MetricsPort)
	}
	for _, release := range n.Releases {
		ports = append(ports, release.Port)
	}
	return ports
}

// fail names the node in an error.
func (n *Node) fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", n.ID, err)
}
