package channel

import (
	"math"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"github.com/hyperledger/fabric-protos-go-apiv2/orderer"
	"github.com/hyperledger/fabric-protos-go-apiv2/orderer/etcdraft"
	"github.com/hyperledger/fabric-protos-go-apiv2/orderer/smartbft"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/pki"
)

// Keys of Fabric's configuration tree that are both written and read here.
const (
	applicationKey  = "Application"
	ordererKey      = "Orderer"
	mspKey          = "MSP"
	anchorPeersKey  = "AnchorPeers"
	consensusKey    = "ConsensusType"
	consentersKey   = "Orderers"
	batchSizeKey    = "BatchSize"
	batchTimeoutKey = "BatchTimeout"

	admins      = "Admins"
	readers     = "Readers"
	writers     = "Writers"
	endorsement = "Endorsement"
)

// tree builds the whole configuration, every version 0.
func (c Config) tree() *common.ConfigGroup {
	root := c.section("V3_0")
	root.Values["HashingAlgorithm"] = value(&common.HashingAlgorithm{Name: "SHA256"})
	root.Values["BlockDataHashingStructure"] = value(&common.BlockDataHashingStructure{Width: math.MaxUint32})
	root.Groups[applicationKey] = c.application()
	root.Groups[ordererKey] = c.ordering()
	return root
}

// section is a group that every member may use and the endorsers govern.
func (c Config) section(capability string) *common.ConfigGroup {
	return &common.ConfigGroup{
		ModPolicy: admins,
		Groups:    map[string]*common.ConfigGroup{},
		Values: map[string]*common.ConfigValue{
			"Capabilities": value(&common.Capabilities{Capabilities: map[string]*common.Capability{capability: {}}}),
		},
		Policies: map[string]*common.ConfigPolicy{
			readers: anyGroup(readers),
			writers: anyGroup(writers),
			admins:  signedBy(c.Majority(), holders(msp.MSPRole_ADMIN, c.Endorsers...)),
		},
	}
}

func (c Config) application() *common.ConfigGroup {
	group := c.section("V2_5")
	// Chaincode definitions refer to this policy, so changing the endorsers is
	// one channel update and no new definition.
	group.Policies[endorsement] = signedBy(c.Majority(), holders(msp.MSPRole_PEER, c.Endorsers...))
	group.Policies["LifecycleEndorsement"] = signedBy(c.Majority(), holders(msp.MSPRole_PEER, c.Endorsers...))
	for _, member := range c.Members {
		org := organization(member.Organization, msp.MSPRole_MEMBER)
		org.Policies[endorsement] = signedBy(1, holders(msp.MSPRole_PEER, member.MSPID))
		if member.Peer != (Address{}) {
			org.Values[anchorPeersKey] = value(&peer.AnchorPeers{
				AnchorPeers: []*peer.AnchorPeer{{Host: member.Peer.Host, Port: int32(member.Peer.Port)}},
			})
		}
		group.Groups[member.MSPID] = org
	}
	return group
}

func (c Config) ordering() *common.ConfigGroup {
	blocks := c.Blocks.withDefaults()
	group := c.section("V2_0")
	group.Values[batchTimeoutKey] = value(&orderer.BatchTimeout{Timeout: blocks.Timeout.String()})
	group.Values[batchSizeKey] = value(&orderer.BatchSize{
		MaxMessageCount: blocks.MaxTransactions, PreferredMaxBytes: blocks.PreferredBytes, AbsoluteMaxBytes: blocks.MaxBytes,
	})
	group.Policies["BlockValidation"] = anyGroup(writers)

	consensus := &orderer.ConsensusType{Type: string(c.Consensus)}
	switch c.Consensus {
	case Raft:
		consensus.Metadata = encode(c.raft())
	case BFT:
		consensus.Metadata = encode(bftOptions(blocks))
		consenters, signers := c.bftConsenters()
		group.Values[consentersKey] = value(consenters)
		group.Policies["BlockValidation"] = signedBy(c.Quorum(), signers)
	}
	group.Values[consensusKey] = value(consensus)

	endpoints := map[string][]string{}
	for _, o := range c.Orderers {
		endpoints[o.MSPID] = append(endpoints[o.MSPID], o.Address.String())
	}
	for id, addresses := range endpoints {
		member, _ := c.Member(id)
		// Writers decides who signs blocks, so it is the orderers and no other role.
		org := organization(member.Organization, msp.MSPRole_ORDERER)
		if c.Consensus != Solo {
			// The endorsers can replace an orderer whose owner is unreachable.
			org.Values["Endpoints"] = &common.ConfigValue{
				ModPolicy: "/Channel/Orderer/Admins", Value: encode(&common.OrdererAddresses{Addresses: addresses}),
			}
		}
		group.Groups[id] = org
	}
	return group
}

func (c Config) raft() *etcdraft.ConfigMetadata {
	// A lost leader is replaced in two to four seconds.
	metadata := &etcdraft.ConfigMetadata{Options: &etcdraft.Options{
		TickInterval: "200ms", ElectionTick: 10, HeartbeatTick: 1, MaxInflightBlocks: 5, SnapshotIntervalSize: 16 << 20,
	}}
	for _, o := range c.Orderers {
		metadata.Consenters = append(metadata.Consenters, &etcdraft.Consenter{
			Host: o.Address.Host, Port: uint32(o.Address.Port), ClientTlsCert: []byte(o.TLSCert), ServerTlsCert: []byte(o.TLSCert),
		})
	}
	return metadata
}

func (c Config) bftConsenters() (*common.Orderers, []*msp.MSPPrincipal) {
	consenters := &common.Orderers{}
	var signers []*msp.MSPPrincipal
	for _, o := range c.Orderers {
		consenters.ConsenterMapping = append(consenters.ConsenterMapping, &common.Consenter{
			Id: o.ID, MspId: o.MSPID, Host: o.Address.Host, Port: uint32(o.Address.Port),
			Identity: []byte(o.Cert), ClientTlsCert: []byte(o.TLSCert), ServerTlsCert: []byte(o.TLSCert),
		})
		signers = append(signers, &msp.MSPPrincipal{
			PrincipalClassification: msp.MSPPrincipal_IDENTITY,
			Principal:               encode(&msp.SerializedIdentity{Mspid: o.MSPID, IdBytes: []byte(o.Cert)}),
		})
	}
	return consenters, signers
}

func bftOptions(blocks Blocks) *smartbft.Options {
	return &smartbft.Options{
		RequestBatchMaxCount:      uint64(blocks.MaxTransactions),
		RequestBatchMaxBytes:      uint64(blocks.MaxBytes),
		RequestBatchMaxInterval:   blocks.Timeout.String(),
		RequestMaxBytes:           uint64(blocks.MaxBytes),
		IncomingMessageBufferSize: 200,
		RequestPoolSize:           100_000,
		RequestForwardTimeout:     "2s",
		RequestComplainTimeout:    "10s",
		RequestAutoRemoveTimeout:  "3m",
		ViewChangeResendInterval:  "2s",
		ViewChangeTimeout:         "20s",
		LeaderHeartbeatTimeout:    "15s",
		LeaderHeartbeatCount:      10,
		CollectTimeout:            "1s",
		LeaderRotation:            smartbft.Options_ROTATION_OFF,
	}
}

// organization is an organization's own group, which only it may change.
func organization(org pki.Organization, writer msp.MSPRole_MSPRoleType) *common.ConfigGroup {
	unit := func(role pki.Role) *msp.FabricOUIdentifier {
		return &msp.FabricOUIdentifier{Certificate: []byte(org.RootCert), OrganizationalUnitIdentifier: string(role)}
	}
	definition := &msp.FabricMSPConfig{
		Name:         org.MSPID,
		RootCerts:    [][]byte{[]byte(org.RootCert)},
		TlsRootCerts: [][]byte{[]byte(org.TLSRootCert)},
		CryptoConfig: &msp.FabricCryptoConfig{SignatureHashFamily: "SHA2", IdentityIdentifierHashFunction: "SHA256"},
		FabricNodeOus: &msp.FabricNodeOUs{
			Enable:             true,
			ClientOuIdentifier: unit(pki.Client), PeerOuIdentifier: unit(pki.Peer),
			AdminOuIdentifier: unit(pki.Admin), OrdererOuIdentifier: unit(pki.Orderer),
		},
	}
	return &common.ConfigGroup{
		ModPolicy: admins,
		Values:    map[string]*common.ConfigValue{mspKey: value(&msp.MSPConfig{Config: encode(definition)})},
		Policies: map[string]*common.ConfigPolicy{
			readers: signedBy(1, holders(msp.MSPRole_MEMBER, org.MSPID)),
			writers: signedBy(1, holders(writer, org.MSPID)),
			admins:  signedBy(1, holders(msp.MSPRole_ADMIN, org.MSPID)),
		},
	}
}

func value(message proto.Message) *common.ConfigValue {
	return &common.ConfigValue{ModPolicy: admins, Value: encode(message)}
}
