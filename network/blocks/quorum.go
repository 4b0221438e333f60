package blocks

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
)

// Quorum is a channel's endorsement policy in a form that people can read and keep: peers of Needed different
// organizations among the Endorsers. It names authorities, not peers, so renewing a certificate changes nothing.
type Quorum struct {
	Needed    int        `json:"needed"`
	Endorsers []Endorser `json:"endorsers"`
}

// Endorser is an organization whose peers count. Certificates are in PEM form.
type Endorser struct {
	MSPID         string   `json:"msp_id"`
	Roots         []string `json:"roots"`
	Intermediates []string `json:"intermediates,omitempty"`
	Revocations   [][]byte `json:"revocations,omitempty"`
	// PeerUnit is the organizational unit that marks a peer's certificate.
	PeerUnit string `json:"peer_unit"`
}

// LastConfig returns the number of the configuration block that was in force when a block was cut.
func LastConfig(block *common.Block) (uint64, error) {
	d := new(decoder)
	sealed := decode[common.Metadata](d, metadata(block, common.BlockMetadataIndex_SIGNATURES))
	return decode[common.OrdererBlockMetadata](d, sealed.Value).GetLastConfig().GetIndex(), d.err
}

// Quorum states the channel's default endorsement policy, which must treat its organizations alike.
func (c *Config) Quorum() (Quorum, error) {
	ids := slices.Sorted(maps.Keys(c.groupOf))
	definition := c.root.GetGroups()["Application"].GetPolicies()["Endorsement"].GetPolicy()
	if d := new(decoder); definition.GetType() == int32(common.Policy_SIGNATURE) {
		named := decode[common.SignaturePolicyEnvelope](d, definition.Value).Identities
		ids = slices.DeleteFunc(ids, func(id string) bool {
			return !slices.ContainsFunc(named, func(p *msp.MSPPrincipal) bool { return principal(p)(anyPeer(id)) })
		})
	}
	var quorum Quorum
	var peers []*Identity
	for _, id := range ids {
		org := c.Members[id].definition
		peers, quorum.Endorsers = append(peers, anyPeer(id)), append(quorum.Endorsers, Endorser{
			MSPID: id, Roots: convert[string](org.RootCerts), Intermediates: convert[string](org.IntermediateCerts),
			Revocations: org.RevocationList, PeerUnit: org.GetFabricNodeOus().GetPeerOuIdentifier().GetOrganizationalUnitIdentifier(),
		})
	}
	// The fewest that are enough wherever in the list they start.
	met, ring := c.policy(endorsementPath), slices.Concat(peers, peers)
	for quorum.Needed = 1; quorum.Needed <= len(peers); quorum.Needed++ {
		enough := true
		for first := range peers {
			enough = enough && met(ring[first:first+quorum.Needed])
		}
		if enough {
			return quorum, nil
		}
	}
	return Quorum{}, errors.New("the channel's endorsement policy is not a number of organizations' peers")
}

func anyPeer(mspID string) *Identity { return &Identity{MSPID: mspID, Role: msp.MSPRole_PEER} }

func convert[To, From ~string | ~[]byte](from []From) (to []To) {
	for _, text := range from {
		to = append(to, To(text))
	}
	return to
}

// Check returns the organizations whose peers endorsed a transaction, which need not have been signed or submitted.
// It fails unless they are enough, and answered the very proposal in the envelope.
func (q Quorum) Check(e *Envelope) ([]string, error) {
	if e.Action == nil || !e.Action.answersProposal() || e.Header.TxId != transactionID(e.Nonce, e.Creator) {
		return nil, errors.New("the endorsed answer belongs to a different proposal")
	}
	members := Members{}
	for _, endorser := range q.Endorsers {
		var err error
		members[endorser.MSPID], err = NewOrganization(&msp.FabricMSPConfig{
			Name: endorser.MSPID, RootCerts: convert[[]byte](endorser.Roots),
			IntermediateCerts: convert[[]byte](endorser.Intermediates), RevocationList: endorser.Revocations,
			FabricNodeOus: &msp.FabricNodeOUs{
				Enable: true, PeerOuIdentifier: &msp.FabricOUIdentifier{OrganizationalUnitIdentifier: endorser.PeerUnit},
			},
		})
		if err != nil {
			return nil, err
		}
	}
	var ids []string
	for _, signer := range members.signers(e.Action.signatures()) {
		if signer.Role == msp.MSPRole_PEER && !slices.Contains(ids, signer.MSPID) {
			ids = append(ids, signer.MSPID)
		}
	}
	if slices.Sort(ids); len(ids) < max(q.Needed, 1) {
		return nil, fmt.Errorf("the signatures of %d trusted organizations hold [%s], and %d must",
			len(ids), strings.Join(ids, ", "), max(q.Needed, 1))
	}
	return ids, nil
}
