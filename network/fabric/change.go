package fabric

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/catalogchain/catalogchain/network/channel"
)

const changeKind = "change"

// Change is an edit on its way round the endorsers. It carries no Fabric update: each signer
// derives that from the edit and its own peer's configuration, so what is shown is what is signed.
type Change struct {
	// Chain and Sequence name the network and the configuration that the edit applies to.
	Chain    string `json:"chain"`
	Sequence uint64 `json:"sequence"`
	Edit     Edit   `json:"edit"`
	// Signatures are by MSP id.
	Signatures map[string]Signature `json:"signatures"`
}

// ReadChange reads what Change.Save wrote.
func ReadChange(path string) (*Change, error) {
	change, err := readDocument[Change](path, changeKind)
	if err != nil {
		return nil, err
	}
	if err := change.Edit.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return change, nil
}

// Save writes the change to a file.
func (c *Change) Save(path string) error { return writeDocument(path, changeKind, c) }

// Review is a change worked out against the channel as it is.
type Review struct {
	*Change
	before, after channel.Config
	update        []byte
}

func (s *session) review(state *channel.State, change *Change) (*Review, error) {
	if change.Chain != s.node.invitation.chain() {
		return nil, errors.New("the change is for another network")
	}
	if change.Sequence != state.Sequence {
		return nil, fmt.Errorf("the change was made for configuration %d, and the peer of %s is at %d: propose it again",
			change.Sequence, s.node.ID, state.Sequence)
	}
	after, err := change.Edit.apply(state.Config, s.node.invitation.Founder)
	if err != nil {
		return nil, err
	}
	update, err := state.Update(after)
	if err != nil {
		return nil, err
	}
	review := &Review{Change: change, before: state.Config, after: after, update: update}
	return review, review.checkSignatures(state)
}

// Review works out what a change would do. It fails if the change cannot be made.
func (n *Network) Review(ctx context.Context, change *Change) (*Review, error) {
	s, err := n.reach(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	state, err := s.config(ctx)
	if err != nil {
		return nil, err
	}
	return s.review(state, change)
}

// Propose starts a change, which nobody has signed yet.
func (n *Network) Propose(ctx context.Context, edit Edit) (*Review, error) {
	s, err := n.reach(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	state, err := s.config(ctx)
	if err != nil {
		return nil, err
	}
	review, err := s.review(state, &Change{Chain: s.node.invitation.chain(), Sequence: state.Sequence, Edit: edit})
	if err != nil {
		return nil, err
	}
	return review, n.checkRegistry(ctx, s, edit)
}

// Tally says who has signed and how many must.
func (r *Review) Tally() string {
	signers := "nobody"
	if ids := r.signers(); len(ids) > 0 {
		signers = strings.Join(ids, ", ")
	}
	return fmt.Sprintf("signed by %s; it needs %d of %s", signers, r.before.Majority(), strings.Join(r.before.Endorsers, ", "))
}

// String shows the change to someone who is to sign it.
func (r *Review) String() string {
	text := fmt.Sprintf("%s\n  now:   %s", r.Edit, tolerance(r.before))
	return fmt.Sprintf("%s\n  after: %s\n  %s", text, tolerance(r.after), r.Tally())
}
