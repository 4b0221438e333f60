package fabric

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Status is the state of the folder's parts, and of the other members' peers as seen from here.
type Status struct {
	Parts  []PartStatus `json:"parts"`
	Others []PeerStatus `json:"others"`
	// The rest is empty if no peer here answers.
	Endorsers []string `json:"endorsers"`
	Orderers  []string `json:"orderers"`
	Chaincode string   `json:"chaincode_version"`
	Tolerance string   `json:"tolerance"`
	// Warnings are what an operator should act on.
	Warnings []string `json:"warnings"`
}

// PartStatus is the state of one process.
type PartStatus struct {
	Node    string `json:"node"`
	Name    string `json:"name"`
	Kind    Kind   `json:"kind"`
	Address string `json:"address"`
	Running bool   `json:"running"`
	Height  uint64 `json:"height,omitempty"`
	// Role is an orderer's: leader, consenter, or follower until it is admitted.
	Role    string    `json:"role,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// PeerStatus is another machine's peer. Height is 0 if it does not answer.
type PeerStatus struct {
	Node    string `json:"node"`
	Address string `json:"address"`
	Height  uint64 `json:"height"`
}

// Status looks at everything and changes nothing.
func (n *Network) Status(ctx context.Context) (*Status, error) {
	members, err := n.members()
	if err != nil {
		return nil, err
	}
	status := &Status{Others: []PeerStatus{}, Warnings: []string{}}
	if n.reserved() {
		status.warn("the chain is kept empty, and no gateway runs, until `network migrate` has finished")
	}
	for _, node := range members {
		if err := status.addNode(ctx, node, len(n.Gateway) > 0 && !n.reserved()); err != nil {
			return nil, node.fail(err)
		}
	}
	if n.needsKeeper() && !n.keeper().Running() {
		status.warn("nothing would restart a part that crashes: run `network up`")
	}
	if s, err := n.reach(ctx); err == nil {
		defer s.close()
		return status, status.addChannel(ctx, s, members)
	}
	return status, nil
}

func (st *Status) warn(format string, args ...any) {
	st.Warnings = append(st.Warnings, fmt.Sprintf(format, args...))
}

func (st *Status) addNode(ctx context.Context, node *Node, withGateway bool) error {
	ends, err := node.expiries()
	if err != nil {
		return err
	}
	if err := node.checkExpiry(ExpiryWarning); err != nil {
		st.warn("%v", err)
	}
	parts := node.ledgerParts()
	if withGateway {
		parts = append(parts, node.Gateway(nil))
	}
	for _, part := range parts {
		row := PartStatus{
			Node: node.ID, Name: part.Name, Kind: part.Kind, Address: node.address(part.Port).String(),
			Running: part.Running(), Expires: ends[part.Name],
		}
		if part.Kind == ChaincodePart {
			row.Address = local(part.Port)
		}
		if !row.Running {
			st.warn("%s is not running", part)
		} else if err := row.ask(ctx, node); err != nil {
			st.warn("%s does not answer: %v", part, err)
		}
		st.Parts = append(st.Parts, row)
	}
	return nil
}

// ask fills in what only the running part knows.
func (row *PartStatus) ask(ctx context.Context, node *Node) error {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if row.Kind == PeerPart {
		s, err := node.connect()
		if err != nil {
			return err
		}
		defer s.close()
		row.Height, err = s.height(ctx)
		return err
	}
	for _, o := range node.Orderers {
		if o.Name != row.Name {
			continue
		}
		p, err := node.participation(ctx, o)
		if row.Height, row.Role = p.Height, p.Relation; node.leads(ctx, o) {
			row.Role = "leader"
		}
		return err
	}
	return nil
}

func (st *Status) addChannel(ctx context.Context, s *session, here []*Node) error {
	state, err := s.config(ctx)
	if err != nil {
		return err
	}
	defined, err := s.definition(ctx, s.node.invitation.Chaincode.Name)
	if err != nil {
		return err
	}
	st.Endorsers, st.Chaincode, st.Tolerance = state.Endorsers, defined.Version, tolerance(state.Config)
	for _, o := range state.Orderers {
		st.Orderers = append(st.Orderers, o.Address.String())
	}
	for _, node := range here {
		st.checkChaincode(ctx, node, defined)
	}
	heights, errs := s.heights(ctx, state.Config)
	for i, member := range state.Members {
		if slices.ContainsFunc(here, func(node *Node) bool { return node.ID == member.MSPID }) {
			continue
		}
		st.Others = append(st.Others, PeerStatus{Node: member.MSPID, Address: member.Peer.String(), Height: heights[i]})
		switch {
		case errs[i] == nil || !slices.Contains(state.Endorsers, member.MSPID):
		case strings.Contains(errs[i].Error(), "creator org unknown"):
			// A removed node is not sent the block that removes it.
			st.warn("the endorser %s does not know %s as a member: it may have been removed", member.MSPID, s.node.ID)
		default:
			st.warn("the endorser %s does not answer at %s: %v", member.MSPID, member.Peer, errs[i])
		}
	}
	st.warnOfLag(slices.Max(heights))
	return nil
}

// checkChaincode finds a peer that commits blocks but can endorse nothing.
func (st *Status) checkChaincode(ctx context.Context, node *Node, defined Definition) {
	i := slices.IndexFunc(node.Releases, func(r *Release) bool { return r.Definition == defined })
	if i < 0 && defined.Sequence > 0 {
		st.warn("%s lacks version %s of the chaincode: run `network upgrade %[2]s` with that version's program", node.ID, defined.Version)
	}
	s, err := node.connect()
	if err != nil {
		return
	}
	defer s.close()
	if i >= 0 {
		if has, uses, _ := s.installed(ctx, node.Releases[i]); has && !uses {
			st.warn("the peer of %s does not run version %s of the chaincode: if `network up` does not mend that, "+
				"the network has to upgrade to a new version name", node.ID, defined.Version)
		}
	}
}

// warnOfLag finds a part that runs but is cut off, which otherwise looks merely idle.
func (st *Status) warnOfLag(elsewhere uint64) {
	const usual = 100 // blocks that a busy network can cut while the parts are being asked
	for _, part := range st.Parts {
		if part.Height > 0 && part.Height+usual < elsewhere {
			st.warn("%s/%s is %d blocks behind", part.Node, part.Name, elsewhere-part.Height)
		}
	}
}
