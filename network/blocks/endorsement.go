package blocks

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer/lifecycle"
)

// lifecycleName is Fabric's own chaincode, which keeps the definitions of all others.
const lifecycleName = "_lifecycle"

// transactionID derives the id that a proposal must carry, so that nobody can take another's.
func transactionID(nonce, creator []byte) string { return hex.EncodeToString(digest(nonce, creator)) }

// checkForm applies the checks that need no state: the header, the creator's signature, and that the endorsers
// answered this very proposal.
func (c *Config) checkForm(e *Envelope) peer.TxValidationCode {
	if e.Header.Epoch != 0 || len(e.Nonce) == 0 || len(e.Creator) == 0 {
		return peer.TxValidationCode_BAD_COMMON_HEADER
	}
	_, err := c.Members.Verify(Signed{e.Creator, e.Payload, e.Signature})
	switch {
	case err != nil:
		return peer.TxValidationCode_BAD_CREATOR_SIGNATURE
	case e.Action == nil:
		return peer.TxValidationCode_UNSUPPORTED_TX_PAYLOAD
	case e.Header.TxId != transactionID(e.Nonce, e.Creator):
		return peer.TxValidationCode_BAD_PROPOSAL_TXID
	case !e.Action.answersProposal():
		return peer.TxValidationCode_INVALID_ENDORSER_TRANSACTION
	case e.Header.ChannelId != c.Channel:
		return peer.TxValidationCode_TARGET_CHAIN_NOT_FOUND
	}
	return peer.TxValidationCode_VALID
}

func (a *Action) answersProposal() bool { return bytes.Equal(a.proposalHash, digest(a.proposal[:]...)) }

func (a *Action) signatures() []Signed {
	signatures := make([]Signed, len(a.Endorsements))
	for i, endorsement := range a.Endorsements {
		signatures[i] = Signed{endorsement.Endorser, slices.Concat(a.endorsed, endorsement.Endorser), endorsement.Signature}
	}
	return signatures
}

// Arguments returns the function name and arguments that the chaincode was called with.
func (a *Action) Arguments() ([][]byte, error) {
	d := new(decoder)
	call := decode[peer.ChaincodeInvocationSpec](d, decode[peer.ChaincodeProposalPayload](d, a.proposal[2]).Input)
	return call.GetChaincodeSpec().GetInput().GetArgs(), d.err
}

// checkEndorsements holds an action to the policy of everything it writes, or of its chaincode if it writes nothing.
func (c *Config) checkEndorsements(committed View, e *Envelope) (peer.TxValidationCode, error) {
	d := new(decoder)
	called := decode[peer.ChaincodeHeaderExtension](d, e.Header.Extension).GetChaincodeId().GetName()
	if called == "" || called != e.Action.Chaincode {
		return peer.TxValidationCode_INVALID_CHAINCODE, nil
	}
	written := slices.DeleteFunc(slices.Clone(e.Action.sets), func(set keySet) bool { return len(set.Writes) == 0 })
	if !slices.ContainsFunc(written, func(set keySet) bool { return set.namespace == called }) {
		written = append(written, keySet{namespace: called})
	}
	endorsers := c.Members.signers(e.Action.signatures())
	for _, set := range written {
		required, err := c.writePolicy(committed, set)
		if err != nil {
			return 0, err
		}
		if !required(endorsers) {
			return peer.TxValidationCode_ENDORSEMENT_POLICY_FAILURE, nil
		}
	}
	return peer.TxValidationCode_VALID, nil
}

func (c *Config) writePolicy(committed View, set keySet) (policy, error) {
	if owner, ok := strings.CutPrefix(set.collection, "_implicit_org_"); ok {
		return c.policy("/Channel/Application/" + c.groupOf[owner] + "/Endorsement"), nil
	}
	if set.namespace == lifecycleName {
		return c.policy("/Channel/Application/LifecycleEndorsement"), nil
	}
	definition, err := endorsementPolicy(committed, set.namespace)
	if err != nil {
		return nil, err
	}
	if rule := definition.GetSignaturePolicy(); rule != nil {
		return signaturePolicy(rule), nil
	}
	return c.policy(definition.GetChannelConfigPolicyReference()), nil
}

// endorsementPolicy reads a chaincode's committed definition. The embedded node's chaincode has none,
// and takes the channel's default.
func endorsementPolicy(committed View, chaincode string) (*peer.ApplicationPolicy, error) {
	entry, err := committed.Get(lifecycleName, "namespaces/fields/"+chaincode+"/ValidationInfo")
	if entry == nil {
		return &peer.ApplicationPolicy{Type: &peer.ApplicationPolicy_ChannelConfigPolicyReference{
			ChannelConfigPolicyReference: endorsementPath,
		}}, err
	}
	d := new(decoder)
	info := decode[lifecycle.ChaincodeValidationInfo](d, decode[lifecycle.StateData](d, entry.Value).GetBytes())
	return decode[peer.ApplicationPolicy](d, info.ValidationParameter), d.err
}
