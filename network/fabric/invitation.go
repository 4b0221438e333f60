package fabric

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/channel"
)

const (
	invitationKind = "invitation"
	firstVersion   = "1"
)

// Invitation is what a member needs to start its node. It holds no secret, but the node trusts
// whatever network it describes, so its fingerprint is compared with the sender's.
type Invitation struct {
	Founder string `json:"founder"`
	// Genesis is block 0, and Latest the newest configuration block, if there is a later one.
	Genesis []byte `json:"genesis"`
	Latest  []byte `json:"latest,omitempty"`
	// Founding are the first nodes, which the founder registers.
	Founding  []Description `json:"founding"`
	Chaincode Definition    `json:"chaincode"`
	// Departed are orderers that old blocks name and that are gone.
	Departed []channel.Address `json:"departed,omitempty"`

	genesis, latest *channel.State
}

// Founding describes a new network.
type Founding struct {
	// Requests are the first nodes. The very first is the founder.
	Requests []*Request
	// Endorsers default to the first three nodes, and Consensus to Raft.
	Endorsers []string
	Consensus channel.Consensus
	Blocks    channel.Blocks
}

// Found makes the genesis block of a new network. It needs no key and changes nothing.
func (a Application) Found(founding Founding) (*Invitation, error) {
	config := channel.Config{
		Name: a.Channel, Endorsers: founding.Endorsers, Consensus: cmp.Or(founding.Consensus, channel.Raft), Blocks: founding.Blocks,
	}
	invitation := &Invitation{Chaincode: Definition{Name: a.Chaincode.Name, Version: firstVersion, Sequence: 1}}
	for i, request := range founding.Requests {
		invitation.Founding = append(invitation.Founding, request.Description)
		config.Members = append(config.Members, request.Member)
		if len(founding.Endorsers) == 0 && i < 3 {
			config.Endorsers = append(config.Endorsers, request.ID)
		}
		for _, o := range request.Orderers {
			o.ID = nextOrdererID(config)
			config.Orderers = append(config.Orderers, o)
		}
	}
	genesis, err := config.Genesis()
	if err != nil {
		return nil, err
	}
	if err := checkAddresses(config); err != nil {
		return nil, err
	}
	invitation.Founder = founding.Requests[0].ID
	if invitation.Genesis, err = proto.Marshal(genesis); err != nil {
		return nil, err
	}
	return invitation, invitation.decode()
}

// ReadInvitation reads what Invitation.Save wrote.
func ReadInvitation(path string) (*Invitation, error) {
	invitation, err := readDocument[Invitation](path, invitationKind)
	if err != nil {
		return nil, err
	}
	if err := invitation.decode(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return invitation, nil
}

func (i *Invitation) decode() (err error) {
	if i.genesis, err = readConfig(i.Genesis); err != nil {
		return err
	}
	if i.latest = i.genesis; len(i.Latest) > 0 {
		if i.latest, err = readConfig(i.Latest); err != nil {
			return err
		}
	}
	if _, ok := i.genesis.Member(i.Founder); !ok {
		return fmt.Errorf("the founder %q is not a member", i.Founder)
	}
	return i.Chaincode.check()
}

func readConfig(encoded []byte) (*channel.State, error) {
	block := &common.Block{}
	if err := proto.Unmarshal(encoded, block); err != nil {
		return nil, fmt.Errorf("unreadable block: %w", err)
	}
	return channel.Read(block)
}

// Save writes the invitation to a file.
func (i *Invitation) Save(path string) error { return writeDocument(path, invitationKind, i) }

// Fingerprint covers the whole invitation.
func (i *Invitation) Fingerprint() string { return fingerprint(i) }

// chain tells one network from another.
func (i *Invitation) chain() string { return fingerprint([]any{i.Genesis, i.Founder}) }

// String shows the invitation to someone who is to accept it.
func (i *Invitation) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Channel %s, founded by %s\n", i.latest.Name, i.Founder)
	for _, member := range i.latest.Members {
		fmt.Fprintf(&text, "  member %s, peer %s\n", member.MSPID, member.Peer)
	}
	for _, o := range i.latest.Orderers {
		fmt.Fprintf(&text, "  orderer %s, run by %s\n", o.Address, o.MSPID)
	}
	fmt.Fprintf(&text, "  %s\n  invitation fingerprint %s", tolerance(i.latest.Config), i.Fingerprint())
	return text.String()
}

// Join makes members of the nodes that the invitation names and writes their configuration. Up
// then starts them.
func (n *Network) Join(invitation *Invitation) error {
	if len(n.Nodes) == 0 {
		return fmt.Errorf("%s holds no node: run `network init` first", n.Dir)
	}
	unlock, err := n.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := n.checkFounded(); err != nil {
		return err
	}
	return n.accept(invitation)
}

func (n *Network) accept(invitation *Invitation) error {
	var invited []*Node
	var reasons error
	for _, node := range n.Nodes {
		if err := node.checkInvited(invitation); err != nil {
			reasons = errors.Join(reasons, err)
		} else {
			invited = append(invited, node)
		}
	}
	if len(invited) == 0 {
		return reasons
	}
	for _, node := range invited {
		// A member takes a later invitation for its list of departed orderers, to replay the chain by.
		if node.invitation == nil {
			if _, err := n.addRelease(node, invitation.Chaincode, n.Chaincode.Command, invitation.Founder); err != nil {
				return node.fail(err)
			}
		} else if invitation.latest.Sequence <= node.invitation.latest.Sequence {
			continue
		}
		node.invitation, node.Removed = invitation, false
		if err := errors.Join(node.save(), node.configure(), node.writeProfile(invitation.latest)); err != nil {
			return node.fail(err)
		}
		if err := invitation.Save(node.path(invitationFile)); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) checkInvited(invitation *Invitation) error {
	request, err := n.Request()
	if err != nil {
		return err
	}
	switch member, named := invitation.latest.Member(n.ID); {
	case n.invitation != nil && n.invitation.chain() != invitation.chain():
		return fmt.Errorf("%s is a member of another network", n.ID)
	case !named:
		return fmt.Errorf("the invitation does not name %s as a member", n.ID)
	case member != request.Member:
		return fmt.Errorf("the invitation names a %s with other certificates or another address than this one", n.ID)
	}
	return nil
}

// Invite describes the running network to a node that has been admitted.
func (n *Network) Invite(ctx context.Context) (*Invitation, error) {
	s, err := n.reach(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	own := s.node.invitation
	invitation := &Invitation{Founder: own.Founder, Genesis: own.Genesis, Founding: own.Founding}
	if invitation.Chaincode, err = s.definition(ctx, own.Chaincode.Name); err != nil {
		return nil, err
	}
	if invitation.Latest, err = s.configBlock(ctx); err != nil {
		return nil, err
	}
	if err := invitation.decode(); err != nil {
		return nil, err
	}
	for state, err := range s.configsBack(ctx, invitation.latest) {
		if err != nil {
			return nil, err
		}
		for _, o := range state.Orderers {
			if !hasOrderer(invitation.latest.Config, o.Address) && !slices.Contains(invitation.Departed, o.Address) {
				invitation.Departed = append(invitation.Departed, o.Address)
			}
		}
	}
	return invitation, nil
}
