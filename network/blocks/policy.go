package blocks

import (
	"slices"
	"strings"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
)

// policy reports whether a set of distinct, verified signers is enough.
type policy func(signers []*Identity) bool

func nobody([]*Identity) bool { return false }

// groupPolicy finds a policy by its path below a configuration group, such as "Application/Writers".
// One that is missing or unreadable accepts nobody.
func groupPolicy(group *common.ConfigGroup, path string) policy {
	if name, rest, nested := strings.Cut(path, "/"); nested {
		return groupPolicy(group.GetGroups()[name], rest)
	}
	definition := group.GetPolicies()[path].GetPolicy()
	d := new(decoder)
	var found policy
	switch common.Policy_PolicyType(definition.GetType()) {
	case common.Policy_SIGNATURE:
		found = signaturePolicy(decode[common.SignaturePolicyEnvelope](d, definition.Value))
	case common.Policy_IMPLICIT_META:
		found = metaPolicy(group, decode[common.ImplicitMetaPolicy](d, definition.Value))
	default:
		return nobody
	}
	if d.err != nil {
		return nobody
	}
	return found
}

// metaPolicy asks for any, all or most of the subgroups' policies of one name.
func metaPolicy(group *common.ConfigGroup, meta *common.ImplicitMetaPolicy) policy {
	var parts []policy
	for _, subgroup := range group.Groups {
		parts = append(parts, groupPolicy(subgroup, meta.SubPolicy))
	}
	needed := len(parts)
	switch meta.Rule {
	case common.ImplicitMetaPolicy_ANY:
		needed = min(1, len(parts))
	case common.ImplicitMetaPolicy_MAJORITY:
		needed = min(len(parts)/2+1, len(parts))
	}
	return func(signers []*Identity) bool {
		met := 0
		for _, part := range parts {
			if part(signers) {
				met++
			}
		}
		return met >= needed
	}
}

func signaturePolicy(envelope *common.SignaturePolicyEnvelope) policy {
	principals := make([]func(*Identity) bool, len(envelope.GetIdentities()))
	for i, definition := range envelope.GetIdentities() {
		principals[i] = principal(definition)
	}
	return func(signers []*Identity) bool {
		_, met := spend(envelope.GetRule(), principals, signers)
		return met
	}
}

// spend meets a rule with the first signers that fit and returns those left over. Fabric is greedy in the same
// way, and a cleverer search would accept transactions that its peers refuse.
func spend(rule *common.SignaturePolicy, principals []func(*Identity) bool, signers []*Identity) ([]*Identity, bool) {
	switch kind := rule.GetType().(type) {
	case *common.SignaturePolicy_SignedBy:
		if kind.SignedBy < 0 || int(kind.SignedBy) >= len(principals) {
			return nil, false
		}
		if i := slices.IndexFunc(signers, principals[kind.SignedBy]); i >= 0 {
			return slices.Concat(signers[:i], signers[i+1:]), true
		}
	case *common.SignaturePolicy_NOutOf_:
		var met int32
		for _, part := range kind.NOutOf.GetRules() {
			if rest, ok := spend(part, principals, signers); ok {
				signers = rest
				met++
			}
		}
		return signers, met >= kind.NOutOf.GetN()
	}
	return nil, false
}

// principal matches a role in an organization, or one certificate, which is how SmartBFT names its consenters.
func principal(definition *msp.MSPPrincipal) func(*Identity) bool {
	d := new(decoder)
	switch definition.GetPrincipalClassification() {
	case msp.MSPPrincipal_ROLE:
		if role := decode[msp.MSPRole](d, definition.GetPrincipal()); d.err == nil {
			return func(signer *Identity) bool {
				return signer.MSPID == role.MspIdentifier && (role.Role == msp.MSPRole_MEMBER || role.Role == signer.Role)
			}
		}
	case msp.MSPPrincipal_IDENTITY:
		named := decode[msp.SerializedIdentity](d, definition.Principal)
		if certificate, err := parseCertificate(named.IdBytes); err == nil {
			return (&Identity{MSPID: named.Mspid, Certificate: certificate}).equal
		}
	}
	return func(*Identity) bool { return false }
}
