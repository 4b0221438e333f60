package fabric

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/network/channel"
)

// Edit is one change to the channel. Exactly one field is set.
type Edit struct {
	AddNode       *Request         `json:"add_node,omitempty"`
	RemoveNode    string           `json:"remove_node,omitempty"`
	Endorsers     []string         `json:"endorsers,omitempty"`
	AddOrderer    *channel.Orderer `json:"add_orderer,omitempty"`
	RemoveOrderer string           `json:"remove_orderer,omitempty"` // its address
}

func (e Edit) check() error {
	set := []bool{e.AddNode != nil, e.RemoveNode != "", len(e.Endorsers) > 0, e.AddOrderer != nil, e.RemoveOrderer != ""}
	if len(slices.DeleteFunc(set, func(is bool) bool { return !is })) != 1 {
		return errors.New("a change does exactly one thing")
	}
	if e.AddNode != nil {
		return e.AddNode.check()
	}
	return nil
}

// apply returns the configuration after the edit.
func (e Edit) apply(config channel.Config, founder string) (channel.Config, error) {
	if err := e.check(); err != nil {
		return config, err
	}
	config.Members, config.Orderers = slices.Clone(config.Members), slices.Clone(config.Orderers)
	switch {
	case e.AddNode != nil:
		// Its orderers wait for changes of their own: until it joins they would count as down.
		config.Members = append(config.Members, e.AddNode.Member)
	case e.RemoveNode != "":
		if err := checkRemovable(config, e.RemoveNode, founder); err != nil {
			return config, err
		}
		config.Members = slices.DeleteFunc(config.Members, func(m channel.Member) bool { return m.MSPID == e.RemoveNode })
	case e.AddOrderer != nil:
		added := *e.AddOrderer
		added.ID = nextOrdererID(config)
		config.Orderers = append(config.Orderers, added)
	case e.RemoveOrderer != "":
		if e.doneIn(config) {
			return config, fmt.Errorf("the channel has no orderer at %q", e.RemoveOrderer)
		}
		config.Orderers = slices.DeleteFunc(config.Orderers, func(o channel.Orderer) bool { return o.Address.String() == e.RemoveOrderer })
	default:
		config.Endorsers = e.Endorsers
	}
	if err := config.Check(); err != nil {
		return config, err
	}
	return config, checkAddresses(config)
}

func checkRemovable(config channel.Config, id, founder string) error {
	switch _, member := config.Member(id); {
	case !member:
		return fmt.Errorf("%q is not a member", id)
	case id == founder:
		return fmt.Errorf("%s founded the network and keeps its list of nodes, so it cannot be removed", id)
	case slices.Contains(config.Endorsers, id):
		return fmt.Errorf("%s is an endorser: change the endorsers first", id)
	}
	for _, o := range config.Orderers {
		if o.MSPID == id {
			return fmt.Errorf("%s runs the orderer at %s: remove that first", id, o.Address)
		}
	}
	return nil
}

// checkAddresses catches a node that was made without its host, or with another's.
func checkAddresses(config channel.Config) error {
	first := config.Members[0]
	for i, member := range config.Members {
		if isLoopback(member.Peer.Host) != isLoopback(first.Peer.Host) {
			return fmt.Errorf("%s is at %s and %s at %s: a loopback address cannot be reached from another host, "+
				"so give every node a --host, or none", first.MSPID, first.Peer, member.MSPID, member.Peer)
		}
		if hasOrderer(config, member.Peer) || slices.ContainsFunc(config.Members[:i], func(m channel.Member) bool { return m.Peer == member.Peer }) {
			return fmt.Errorf("the peer of %s has the address of another part, %s", member.MSPID, member.Peer)
		}
	}
	return nil
}

// doneIn says whether the configuration is as the edit would leave it.
func (e Edit) doneIn(config channel.Config) bool {
	switch {
	case e.AddNode != nil:
		return slices.Contains(config.Members, e.AddNode.Member)
	case e.RemoveNode != "":
		_, member := config.Member(e.RemoveNode)
		return !member
	case e.AddOrderer != nil:
		return slices.ContainsFunc(config.Orderers, func(o channel.Orderer) bool { return o.TLSCert == e.AddOrderer.TLSCert })
	case e.RemoveOrderer != "":
		return !slices.ContainsFunc(config.Orderers, func(o channel.Orderer) bool { return o.Address.String() == e.RemoveOrderer })
	}
	return slices.Equal(slices.Sorted(slices.Values(e.Endorsers)), config.Endorsers)
}

func (e Edit) String() string {
	switch {
	case e.AddNode != nil:
		return "Admit " + e.AddNode.String()
	case e.RemoveNode != "":
		return "Remove the node " + e.RemoveNode
	case e.AddOrderer != nil:
		return fmt.Sprintf("Add an orderer of %s at %s\n  orderer fingerprint %s", e.AddOrderer.MSPID, e.AddOrderer.Address, fingerprint(e.AddOrderer))
	case e.RemoveOrderer != "":
		return "Remove the orderer at " + e.RemoveOrderer
	}
	return "Make these the endorsers, who also sign all later changes: " + strings.Join(e.Endorsers, ", ")
}

// tolerance says how much may fail.
func tolerance(config channel.Config) string {
	consensus := "Raft"
	if config.Consensus == channel.BFT {
		consensus = "BFT"
	}
	return fmt.Sprintf("%d of the endorsers %s and %d of %d %s orderers must be up",
		config.Majority(), strings.Join(config.Endorsers, ", "), config.Quorum(), len(config.Orderers), consensus)
}

func hasOrderer(config channel.Config, address channel.Address) bool {
	return slices.ContainsFunc(config.Orderers, func(o channel.Orderer) bool { return o.Address == address })
}

func nextOrdererID(config channel.Config) uint32 {
	var last uint32
	for _, o := range config.Orderers {
		last = max(last, o.ID)
	}
	return last + 1
}
