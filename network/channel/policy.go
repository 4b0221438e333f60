package channel

import (
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"google.golang.org/protobuf/proto"
)

// encode marshals a message built here. That fails only for a string that is
// not UTF-8, which Config.Check rules out.
func encode(message proto.Message) []byte {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}

// signedBy is satisfied by n of the principals.
func signedBy(n int, principals []*msp.MSPPrincipal) *common.ConfigPolicy {
	rules := make([]*common.SignaturePolicy, len(principals))
	for i := range rules {
		rules[i] = &common.SignaturePolicy{Type: &common.SignaturePolicy_SignedBy{SignedBy: int32(i)}}
	}
	return policy(common.Policy_SIGNATURE, &common.SignaturePolicyEnvelope{
		Identities: principals,
		Rule: &common.SignaturePolicy{Type: &common.SignaturePolicy_NOutOf_{
			NOutOf: &common.SignaturePolicy_NOutOf{N: int32(n), Rules: rules},
		}},
	})
}

// holders names whoever has the role in each organization.
func holders(role msp.MSPRole_MSPRoleType, mspIDs ...string) []*msp.MSPPrincipal {
	var principals []*msp.MSPPrincipal
	for _, id := range slices.Sorted(slices.Values(mspIDs)) {
		principals = append(principals, &msp.MSPPrincipal{Principal: encode(&msp.MSPRole{MspIdentifier: id, Role: role})})
	}
	return principals
}

// anyGroup is satisfied by the policy of that name in any group one level down.
func anyGroup(name string) *common.ConfigPolicy {
	return policy(common.Policy_IMPLICIT_META, &common.ImplicitMetaPolicy{SubPolicy: name, Rule: common.ImplicitMetaPolicy_ANY})
}

func policy(kind common.Policy_PolicyType, rule proto.Message) *common.ConfigPolicy {
	return &common.ConfigPolicy{ModPolicy: admins, Policy: &common.Policy{Type: int32(kind), Value: encode(rule)}}
}
