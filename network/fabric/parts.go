package fabric

import (
	"bytes"
	"embed"
	"errors"
	"net"
	"os"
	"slices"
	"strconv"
	"text/template"

	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/pki"
)

//go:embed config
var configFiles embed.FS

var configs = template.Must(template.ParseFS(configFiles, "config/*"))

// builder is the least that lets a peer run chaincode as a service, so that Fabric's two programs
// suffice. The peer passes folders: the package's, then the build's, then the release's.
var builder = map[string]string{
	"detect":  `test -f "$1/connection.json"`,
	"build":   `cp "$1/connection.json" "$3/"`,
	"release": `mkdir -p "$2/chaincode/server" && cp "$1/connection.json" "$2/chaincode/server/"`,
}

// Parts lists the processes of every node that has joined.
func (n *Network) Parts() []Part {
	var parts []Part
	for _, node := range n.Nodes {
		if node.invitation != nil {
			parts = append(append(parts, node.ledgerParts()...), node.Gateway(n.Gateway))
		}
	}
	return parts
}

func (n *Node) ledgerParts() []Part {
	var parts []Part
	for _, o := range n.Orderers {
		parts = append(parts, n.ordererPart(o))
	}
	for _, release := range n.Releases {
		parts = append(parts, n.releasePart(release))
	}
	return append(parts, n.Peer())
}

func (n *Node) part(kind Kind, name string, port int, command ...string) Part {
	return Part{
		Node: n.ID, Name: name, Kind: kind, Port: port,
		dir: n.path(name), command: command, env: []string{"FABRIC_CFG_PATH=" + n.path(name)},
		supervised: n.Supervised,
	}
}

// Peer is the node's peer process.
func (n *Node) Peer() Part { return n.part(PeerPart, peerDir, n.PeerPort, "peer", "node", "start") }

func (n *Node) ordererPart(o *Orderer) Part { return n.part(OrdererPart, o.Name, o.Port, "orderer") }

// Gateway is the node's gateway process, which the command starts.
func (n *Node) Gateway(command []string) Part {
	listen := net.JoinHostPort(n.listenHost(), strconv.Itoa(n.GatewayPort))
	flags := []string{"--data", n.GatewayData(), "--listen", listen, "--public-url", "https://" + n.address(n.GatewayPort).String(), "--fabric", n.Profile()}
	if n.listenHost() == loopback && !n.isFounder() { // nodes on one machine cannot all have the broker's usual port
		flags = append(flags, "--queue-listen", local(0))
	}
	return n.part(GatewayPart, gatewayDir, n.GatewayPort, slices.Concat(command, flags, n.GatewayArgs)...)
}

// redirect sends a peer that is replaying old blocks from an orderer that is gone to one that is not.
type redirect struct {
	From channel.Address
	To   channel.Orderer
}

// configure writes what Fabric's programs read when they start.
func (n *Node) configure() error {
	latest := n.invitation.latest
	var redirects []redirect
	for i, from := range n.invitation.Departed {
		redirects = append(redirects, redirect{from, latest.Orderers[i%len(latest.Orderers)]})
	}
	err := n.render(peerDir, "core.yaml", map[string]any{
		"Node": n, "Listen": n.listenHost(), "Address": n.address(n.PeerPort), "Redirects": redirects,
	})
	for _, o := range n.Orderers {
		err = errors.Join(err, n.render(o.Name, "orderer.yaml", map[string]any{"Node": n, "Listen": n.listenHost(), "Orderer": o}))
	}
	for name, line := range builder {
		path := n.path(peerDir, "builder", "bin", name)
		err = errors.Join(err, pki.WriteFile(path, []byte("#!/bin/sh\n"+line+"\n")), os.Chmod(path, 0o700)) //nolint:gosec // a script
	}
	return err
}

func (n *Node) render(dir, name string, data any) error {
	var text bytes.Buffer
	if err := configs.ExecuteTemplate(&text, name, data); err != nil {
		return err
	}
	return pki.WriteFile(n.path(dir, name), text.Bytes())
}

// writeProfile lists the node's own peer and, to fall back on, the endorsers'.
func (n *Node) writeProfile(state *channel.State) error {
	var others []channel.Member
	for _, member := range state.Members {
		if err := pki.WriteFile(n.path("members", member.MSPID+".pem"), []byte(member.TLSRootCert)); err != nil {
			return err
		}
		if member.MSPID != n.ID && slices.Contains(state.Endorsers, member.MSPID) {
			others = append(others, member)
		}
	}
	return n.render(".", profileFile, map[string]any{
		"Node": n, "Channel": state.Name, "Chaincode": n.invitation.Chaincode.Name, "Others": others,
	})
}
