package fabric

import (
	"os"
	"path/filepath"
)

// ProfileOf returns the profile of the node whose gateway keeps its data in dir, or "" if no node's does.
func ProfileOf(dir string) string {
	dir, err := filepath.Abs(dir)
	if node := (Node{Dir: filepath.Dir(filepath.Dir(dir))}); err == nil && node.GatewayData() == dir {
		return existing(node.Profile())
	}
	return ""
}

// PeerDataOf returns the data folder of the peer of the node that a profile belongs to, or "" if it is not there.
func PeerDataOf(profile string) string {
	return existing(filepath.Join(filepath.Dir(profile), peerDir, "data"))
}

func existing(path string) string {
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// Founding lists the nodes that the network was founded with, the founder first, or none before this node has joined.
func (n *Node) Founding() []Description {
	if n.invitation == nil {
		return nil
	}
	return n.invitation.Founding
}
