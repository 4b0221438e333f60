package fabric

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer/lifecycle"
	"google.golang.org/protobuf/proto"
)

const lifecycleName = "_lifecycle"

// Every definition leaves its policy to the channel, so that changing the endorsers needs no new one.
var endorsementPolicy = encode(&peer.ApplicationPolicy{
	Type: &peer.ApplicationPolicy_ChannelConfigPolicyReference{ChannelConfigPolicyReference: "/Channel/Application/Endorsement"},
})

// definition is the channel's definition of a chaincode. Its sequence is 0 if there is none.
func (s *session) definition(ctx context.Context, name string) (Definition, error) {
	all := &lifecycle.QueryChaincodeDefinitionsResult{}
	err := s.query(ctx, all, s.channel, lifecycleName, "QueryChaincodeDefinitions", nil)
	for _, d := range all.ChaincodeDefinitions {
		if d.Name == name {
			return Definition{Name: name, Version: d.Version, Sequence: d.Sequence}, nil
		}
	}
	return Definition{Name: name}, err
}

// supersedes says whether the channel, with d defined, will never run the release.
func (d Definition) supersedes(r *Release) bool {
	return r.Name == d.Name && r.Sequence <= d.Sequence && r.Definition != d
}

// approve installs a release on the peer and records the node's approval of it, unless that is
// done or the release is superseded.
func (s *session) approve(ctx context.Context, r *Release) error {
	if defined, err := s.definition(ctx, r.Name); err != nil || defined.supersedes(r) {
		return err
	}
	if err := s.install(ctx, r); err != nil {
		return err
	}
	approved := &lifecycle.QueryApprovedChaincodeDefinitionResult{}
	err := s.query(ctx, approved, s.channel, lifecycleName, "QueryApprovedChaincodeDefinition",
		encode(&lifecycle.QueryApprovedChaincodeDefinitionArgs{Name: r.Name, Sequence: r.Sequence}))
	if err == nil && approved.GetSource().GetLocalPackage().GetPackageId() == r.PackageID {
		return nil
	}
	// An approval is private data, of which blocks hold only the hash. A peer that has replayed them
	// can neither read its organization's approval nor replace it. It runs the chaincode if it has
	// the package that was approved, and otherwise from the next version on.
	if err != nil && strings.Contains(err.Error(), "private data matching public hash version is not available") {
		return nil
	}
	return s.submit(ctx, "ApproveChaincodeDefinitionForMyOrg", &lifecycle.ApproveChaincodeDefinitionForMyOrgArgs{
		Name: r.Name, Version: r.Version, Sequence: r.Sequence, ValidationParameter: endorsementPolicy,
		Source: &lifecycle.ChaincodeSource{Type: &lifecycle.ChaincodeSource_LocalPackage{
			LocalPackage: &lifecycle.ChaincodeSource_Local{PackageId: r.PackageID},
		}},
	}, s.node.ID)
}

// installed says whether the peer has a release's package, and whether the channel uses it.
func (s *session) installed(ctx context.Context, r *Release) (has, uses bool, err error) {
	all := &lifecycle.QueryInstalledChaincodesResult{}
	err = s.query(ctx, all, "", lifecycleName, "QueryInstalledChaincodes", nil)
	for _, chaincode := range all.InstalledChaincodes {
		if chaincode.PackageId == r.PackageID {
			return true, len(chaincode.References[s.channel].GetChaincodes()) > 0, nil
		}
	}
	return false, false, err
}

func (s *session) install(ctx context.Context, r *Release) error {
	if has, _, err := s.installed(ctx, r); has || err != nil {
		return err
	}
	pack, err := os.ReadFile(s.node.path(r.folder(), packageFile))
	if err != nil {
		return err
	}
	_, err = s.call(ctx, "", lifecycleName, "InstallChaincode", encode(&lifecycle.InstallChaincodeArgs{ChaincodeInstallPackage: pack}))
	return err
}

// define commits a definition once a majority of the endorsers has approved it. Short of that it
// returns those that have not.
func (s *session) define(ctx context.Context, d Definition) (awaited []string, err error) {
	if defined, err := s.definition(ctx, d.Name); err != nil || defined.Sequence >= d.Sequence {
		return nil, err
	}
	state, err := s.config(ctx)
	if err != nil {
		return nil, err
	}
	readiness := &lifecycle.CheckCommitReadinessResult{}
	err = s.query(ctx, readiness, s.channel, lifecycleName, "CheckCommitReadiness", encode(&lifecycle.CheckCommitReadinessArgs{
		Name: d.Name, Version: d.Version, Sequence: d.Sequence, ValidationParameter: endorsementPolicy,
	}))
	if err != nil {
		return nil, err
	}
	var approvers []string
	heights, _ := s.heights(ctx, state.Config)
	for i, member := range state.Members {
		switch id := member.MSPID; {
		case !slices.Contains(state.Endorsers, id):
		case readiness.Approvals[id] && (id == s.node.ID || heights[i] > 0):
			approvers = append(approvers, id)
		default:
			awaited = append(awaited, id)
		}
	}
	if len(approvers) < state.Majority() {
		return awaited, nil
	}
	return nil, s.submit(ctx, "CommitChaincodeDefinition", &lifecycle.CommitChaincodeDefinitionArgs{
		Name: d.Name, Version: d.Version, Sequence: d.Sequence, ValidationParameter: endorsementPolicy,
	}, approvers...)
}

// submit commits a lifecycle transaction. Each organization can vouch only for its own approval,
// so the endorsers are named.
func (s *session) submit(ctx context.Context, function string, args proto.Message, endorsers ...string) error {
	contract, err := s.contract(s.admin, lifecycleName)
	if err != nil {
		return err
	}
	_, err = contract.SubmitWithContext(ctx, function, client.WithBytesArguments(encode(args)), client.WithEndorsingOrganizations(endorsers...))
	return err
}
