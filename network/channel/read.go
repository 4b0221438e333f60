package channel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"github.com/hyperledger/fabric-protos-go-apiv2/orderer"
	"github.com/hyperledger/fabric-protos-go-apiv2/orderer/etcdraft"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/pki"
)

// State is a channel's configuration as one configuration block holds it.
// Members and endorsers are in order of MSP id.
type State struct {
	Config
	// Sequence counts the updates since the genesis block.
	Sequence uint64
	// Block is the one that it was read from.
	Block *common.Block
	tree  *common.ConfigGroup
}

// Read decodes a configuration block of a channel founded by Config.Genesis.
// It does not check the block's signatures.
func Read(block *common.Block) (*State, error) {
	if len(block.GetData().GetData()) != 1 {
		return nil, errors.New("not a configuration block")
	}
	var r reader
	envelope := decode(&r, block.Data.Data[0], &common.Envelope{})
	payload := decode(&r, envelope.Payload, &common.Payload{})
	header := decode(&r, payload.GetHeader().GetChannelHeader(), &common.ChannelHeader{})
	if header.Type != int32(common.HeaderType_CONFIG) {
		return nil, errors.New("not a configuration block")
	}
	config := decode(&r, payload.Data, &common.ConfigEnvelope{}).GetConfig()
	state := &State{Config: Config{Name: header.ChannelId}, Sequence: config.GetSequence(), Block: block, tree: config.GetChannelGroup()}
	r.application(&state.Config, state.tree.GetGroups()[applicationKey])
	r.ordering(&state.Config, state.tree.GetGroups()[ordererKey])
	if r.err == nil {
		r.err = state.Check()
	}
	if r.err != nil {
		return nil, fmt.Errorf("configuration in block %d: %w", block.GetHeader().GetNumber(), r.err)
	}
	return state, nil
}

// reader keeps the first error of a series of decodings.
type reader struct{ err error }

func decode[M proto.Message](r *reader, data []byte, into M) M {
	if r.err == nil {
		r.err = proto.Unmarshal(data, into)
	}
	return into
}

func valueOf[M proto.Message](r *reader, group *common.ConfigGroup, key string, into M) M {
	return decode(r, group.GetValues()[key].GetValue(), into)
}

func (r *reader) application(c *Config, group *common.ConfigGroup) {
	for _, key := range slices.Sorted(maps.Keys(group.GetGroups())) {
		org := group.Groups[key]
		definition := decode(r, valueOf(r, org, mspKey, &msp.MSPConfig{}).Config, &msp.FabricMSPConfig{})
		member := Member{Organization: pki.Organization{
			MSPID:       definition.Name,
			RootCert:    string(slices.Concat(definition.RootCerts...)),
			TLSRootCert: string(slices.Concat(definition.TlsRootCerts...)),
		}}
		if anchors := valueOf(r, org, anchorPeersKey, &peer.AnchorPeers{}).AnchorPeers; len(anchors) > 0 {
			member.Peer = Address{anchors[0].Host, int(anchors[0].Port)}
		}
		c.Members = append(c.Members, member)
	}
	rule := decode(r, group.GetPolicies()[endorsement].GetPolicy().GetValue(), &common.SignaturePolicyEnvelope{})
	for _, principal := range rule.Identities {
		c.Endorsers = append(c.Endorsers, decode(r, principal.Principal, &msp.MSPRole{}).MspIdentifier)
	}
}

func (r *reader) ordering(c *Config, group *common.ConfigGroup) {
	size := valueOf(r, group, batchSizeKey, &orderer.BatchSize{})
	c.Blocks = Blocks{MaxTransactions: size.MaxMessageCount, PreferredBytes: size.PreferredMaxBytes, MaxBytes: size.AbsoluteMaxBytes}
	if timeout := valueOf(r, group, batchTimeoutKey, &orderer.BatchTimeout{}); r.err == nil {
		c.Blocks.Timeout, r.err = time.ParseDuration(timeout.Timeout)
	}

	consensus := valueOf(r, group, consensusKey, &orderer.ConsensusType{})
	switch c.Consensus = Consensus(consensus.Type); c.Consensus {
	case Solo:
		for _, id := range slices.Sorted(maps.Keys(group.GetGroups())) {
			c.Orderers = append(c.Orderers, Orderer{MSPID: id})
		}
	case Raft:
		// Raft's list does not say who runs a consenter; the owner's endpoints do.
		owners := map[string]string{}
		for id, org := range group.GetGroups() {
			for _, address := range valueOf(r, org, "Endpoints", &common.OrdererAddresses{}).Addresses {
				owners[address] = id
			}
		}
		for _, o := range decode(r, consensus.Metadata, &etcdraft.ConfigMetadata{}).Consenters {
			address := Address{o.Host, int(o.Port)}
			c.Orderers = append(c.Orderers, Orderer{MSPID: owners[address.String()], Address: address, TLSCert: string(o.ServerTlsCert)})
		}
	case BFT:
		for _, o := range valueOf(r, group, consentersKey, &common.Orderers{}).ConsenterMapping {
			c.Orderers = append(c.Orderers, Orderer{
				MSPID: o.MspId, Address: Address{o.Host, int(o.Port)}, TLSCert: string(o.ServerTlsCert), Cert: string(o.Identity), ID: o.Id,
			})
		}
	}
}
