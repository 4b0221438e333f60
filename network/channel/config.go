// Package channel turns a plain description of a channel into Fabric's
// configuration tree, its genesis block and its updates, and reads one back.
// It needs only what organizations publish about themselves.
package channel

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/network/pki"
)

// Consensus is how blocks are ordered, under Fabric's name for it.
type Consensus string

// Solo is for a node that cuts its own blocks; Fabric's orderer does not run it.
const (
	Solo Consensus = "solo"
	Raft Consensus = "etcdraft"
	BFT  Consensus = "BFT"
)

// MaxEndorsers bounds the endorsers: discovery tries every majority of them
// for every transaction.
const MaxEndorsers = 5

// Config describes a channel.
type Config struct {
	Name    string   `json:"name"`
	Members []Member `json:"members"`
	// Endorsers are MSP ids. A majority of their peers endorses a transaction,
	// and a majority of their administrators changes the channel.
	Endorsers []string  `json:"endorsers"`
	Consensus Consensus `json:"consensus"`
	Orderers  []Orderer `json:"orderers"`
	Blocks    Blocks    `json:"blocks"`
}

// Member is an organization that reads and writes the channel.
type Member struct {
	pki.Organization
	// Peer is where others reach its peer, if it runs one.
	Peer Address `json:"peer,omitzero"`
}

// Orderer is one ordering node, run by a member. Solo needs only MSPID.
type Orderer struct {
	MSPID   string  `json:"msp_id"`
	Address Address `json:"address"`
	TLSCert string  `json:"tls_cert"`
	// Cert, the signing certificate, and ID, unique and above 0, are recorded for BFT only.
	Cert string `json:"cert,omitempty"`
	ID   uint32 `json:"id,omitempty"`
}

// Address is a host and port as other machines dial it.
type Address struct {
	Host string `json:"host"`
	Port int    `json:"port"`
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

var hostName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?$`)

// Check says whether another machine could dial the address.
func (a Address) Check() error {
	ip := net.ParseIP(a.Host)
	if ip.IsUnspecified() || ip == nil && !hostName.MatchString(a.Host) || a.Port < 1 || a.Port > 65535 {
		return fmt.Errorf("%q is not a host and port that others can dial", a.String())
	}
	return nil
}

// Blocks says when a block is cut. A zero field takes its value from DefaultBlocks.
type Blocks struct {
	Timeout         time.Duration `json:"timeout"`
	MaxTransactions uint32        `json:"max_transactions"`
	PreferredBytes  uint32        `json:"preferred_bytes"`
	// MaxBytes bounds a single transaction.
	MaxBytes uint32 `json:"max_bytes"`
}

// DefaultBlocks keeps a lone write quick and lets a busy channel fill its blocks.
var DefaultBlocks = Blocks{Timeout: 50 * time.Millisecond, MaxTransactions: 500, PreferredBytes: 4 << 20, MaxBytes: 48 << 20}

func (b Blocks) withDefaults() Blocks {
	return Blocks{
		Timeout:         cmp.Or(b.Timeout, DefaultBlocks.Timeout),
		MaxTransactions: cmp.Or(b.MaxTransactions, DefaultBlocks.MaxTransactions),
		PreferredBytes:  cmp.Or(b.PreferredBytes, DefaultBlocks.PreferredBytes),
		MaxBytes:        cmp.Or(b.MaxBytes, DefaultBlocks.MaxBytes),
	}
}

// Member finds a member by MSP id.
func (c Config) Member(mspID string) (Member, bool) {
	for _, member := range c.Members {
		if member.MSPID == mspID {
			return member, true
		}
	}
	return Member{}, false
}

// Majority is how many endorsers must agree.
func (c Config) Majority() int { return len(c.Endorsers)/2 + 1 }

// Quorum is how many orderers must be running for blocks to be cut.
func (c Config) Quorum() int {
	n := len(c.Orderers)
	if c.Consensus == BFT {
		return (n + (n-1)/3 + 2) / 2
	}
	return n/2 + 1
}

var channelName = regexp.MustCompile(`^[a-z][a-z0-9.-]{0,248}$`)

// Check says why Fabric could not run the channel, if it could not.
func (c Config) Check() error {
	if !channelName.MatchString(c.Name) {
		return fmt.Errorf("%q cannot name a channel: use lower-case letters, digits, dots and hyphens", c.Name)
	}
	if !slices.Contains([]Consensus{Solo, Raft, BFT}, c.Consensus) {
		return fmt.Errorf("unknown consensus %q", c.Consensus)
	}
	if c.Blocks.Timeout < 0 {
		return errors.New("the block timeout is negative")
	}
	return cmp.Or(c.checkMembers(), c.checkEndorsers(), c.checkOrderers())
}

func (c Config) checkMembers() error {
	for i, member := range c.Members {
		if err := member.Check(); err != nil {
			return err
		}
		if slices.ContainsFunc(c.Members[:i], func(m Member) bool { return m.MSPID == member.MSPID }) {
			return fmt.Errorf("%s is a member already", member.MSPID)
		}
		if member.Peer == (Address{}) {
			continue
		}
		if err := member.Peer.Check(); err != nil {
			return fmt.Errorf("peer of %s: %w", member.MSPID, err)
		}
	}
	return nil
}

func (c Config) checkEndorsers() error {
	if len(c.Endorsers) == 0 || len(c.Endorsers) > MaxEndorsers {
		return fmt.Errorf("a channel has 1 to %d endorsers, not %d", MaxEndorsers, len(c.Endorsers))
	}
	for i, id := range c.Endorsers {
		member, ok := c.Member(id)
		switch {
		case !ok:
			return fmt.Errorf("endorser %s is not a member", id)
		case slices.Contains(c.Endorsers[:i], id):
			return fmt.Errorf("endorser %s is named twice", id)
		case member.Peer == (Address{}) && c.Consensus != Solo:
			return fmt.Errorf("endorser %s has no peer", id)
		}
	}
	return nil
}

func (c Config) checkOrderers() error {
	if len(c.Orderers) == 0 {
		return errors.New("a channel needs an orderer")
	}
	if c.Consensus == BFT && len(c.Orderers) < 4 {
		return fmt.Errorf("BFT needs at least 4 orderers, not %d", len(c.Orderers))
	}
	for i, orderer := range c.Orderers {
		if _, ok := c.Member(orderer.MSPID); !ok {
			return fmt.Errorf("orderer %s belongs to %s, which is not a member", orderer.Address, orderer.MSPID)
		}
		if c.Consensus == Solo {
			continue
		}
		if err := orderer.Address.Check(); err != nil {
			return fmt.Errorf("orderer of %s: %w", orderer.MSPID, err)
		}
		if _, err := pki.ParseCert([]byte(orderer.TLSCert)); err != nil {
			return fmt.Errorf("orderer %s: %w", orderer.Address, err)
		}
		if slices.ContainsFunc(c.Orderers[:i], func(o Orderer) bool { return o.Address == orderer.Address }) {
			return fmt.Errorf("two orderers have the address %s", orderer.Address)
		}
	}
	return nil
}
