package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"google.golang.org/protobuf/proto"
)

// The channel policies that guard reading and writing.
const (
	Readers = "/Channel/Application/Readers"
	Writers = "/Channel/Application/Writers"
)

const endorsementPath = "/Channel/Application/Endorsement"

// Config is a channel's membership and policies as of one configuration block.
type Config struct {
	Channel string
	// Block is the number of the block that set this configuration.
	Block   uint64
	Members Members

	sequence   uint64
	root       *common.ConfigGroup
	groupOf    map[string]string // an application organization's group, by MSP id
	consenters map[uint32][]byte // SmartBFT's signers, serialized, by their number
	policies   sync.Map          // path to policy
}

// ParseConfig reads a configuration block. It checks no signature.
func ParseConfig(block *common.Block) (*Config, error) {
	envelopes := block.GetData().GetData()
	if len(envelopes) != 1 {
		return nil, blockError(block, errors.New("a configuration must be alone in its block"))
	}
	envelope, err := ParseEnvelope(envelopes[0])
	if err == nil && envelope.Config == nil {
		err = errors.New("it is not a configuration block")
	}
	if err != nil {
		return nil, blockError(block, err)
	}
	config := &Config{
		Channel: envelope.Header.ChannelId, Block: block.GetHeader().GetNumber(), Members: Members{},
		sequence: envelope.Config.Sequence, root: envelope.Config.ChannelGroup,
		groupOf: map[string]string{}, consenters: map[uint32][]byte{},
	}
	if err := errors.Join(config.readMembers(), config.readConsenters()); err != nil {
		return nil, blockError(block, err)
	}
	return config, nil
}

func (c *Config) readMembers() error {
	for _, section := range []string{"Orderer", "Application"} {
		for name, group := range c.root.GetGroups()[section].GetGroups() {
			d := new(decoder)
			definition := decode[msp.FabricMSPConfig](d, decode[msp.MSPConfig](d, group.GetValues()["MSP"].GetValue()).Config)
			if d.err != nil {
				return fmt.Errorf("organization %s: %w", name, d.err)
			}
			org, err := NewOrganization(definition)
			if err != nil {
				return err
			}
			c.Members[org.ID] = org
			if section == "Application" {
				c.groupOf[org.ID] = name
			}
		}
	}
	return nil
}

func (c *Config) readConsenters() error {
	d := new(decoder)
	orderers := decode[common.Orderers](d, c.root.GetGroups()["Orderer"].GetValues()["Orderers"].GetValue())
	for _, consenter := range orderers.ConsenterMapping {
		identity, err := proto.Marshal(&msp.SerializedIdentity{Mspid: consenter.MspId, IdBytes: consenter.Identity})
		if err != nil {
			return err
		}
		c.consenters[consenter.Id] = identity
	}
	return d.err
}

func (c *Config) policy(path string) policy {
	found, ok := c.policies.Load(path)
	if !ok {
		found = groupPolicy(c.root, strings.TrimPrefix(path, "/Channel/"))
		c.policies.Store(path, found)
	}
	return found.(policy)
}

// Authorize admits a live request: its signature holds, its certificate has not expired, and the signer meets the
// channel policy at path.
func (c *Config) Authorize(path string, signed Signed, now time.Time) error {
	signer, err := c.Members.Verify(signed)
	if err != nil {
		return err
	}
	name := signer.Certificate.Subject.CommonName
	if expiry := signer.Certificate.NotAfter; now.After(expiry) {
		return fmt.Errorf("the certificate of %s expired on %s", name, expiry.Format(time.DateOnly))
	}
	if !c.policy(path)([]*Identity{signer}) {
		return fmt.Errorf("%s (%s) does not meet the policy %s", name, signer.MSPID, path)
	}
	return nil
}

// checkOrderers checks that the ordering service signed a block: one orderer under Raft, a quorum under SmartBFT.
func (c *Config) checkOrderers(block *common.Block) error {
	d := new(decoder)
	sealed := decode[common.Metadata](d, metadata(block, common.BlockMetadataIndex_SIGNATURES))
	header := headerBytes(block.Header)
	var signatures []Signed
	for _, signature := range sealed.Signatures {
		preface := signature.SignatureHeader
		creator := decode[common.SignatureHeader](d, preface).Creator
		if len(preface) == 0 {
			preface = signature.IdentifierHeader
			creator = c.consenters[decode[common.IdentifierHeader](d, preface).Identifier]
		}
		signatures = append(signatures, Signed{creator, slices.Concat(sealed.Value, preface, header), signature.Signature})
	}
	if d.err != nil {
		return blockError(block, d.err)
	}
	if signers := c.Members.signers(signatures); !c.policy("/Channel/Orderer/BlockValidation")(signers) {
		return blockError(block, fmt.Errorf("the ordering service did not sign it: %d of its %d signatures hold",
			len(signers), len(signatures)))
	}
	return nil
}
