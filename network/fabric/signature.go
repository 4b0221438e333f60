package fabric

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/network/channel"
)

// Signature is an administrator's consent, in Fabric's form.
type Signature struct {
	Header []byte `json:"header"`
	Value  []byte `json:"value"`
}

// seal ends the nonce in each signature's header. By it a signature also covers what Fabric's
// update leaves out, such as a new node's kind and prefix.
func (c *Change) seal() []byte { return []byte(fingerprint([]any{c.Chain, c.Sequence, c.Edit})) }

// Sign adds the consent of each of the folder's endorsers to the change.
func (n *Network) Sign(review *Review) error {
	signatures := map[string]Signature{}
	for _, node := range n.Nodes {
		if node.invitation == nil || !slices.Contains(review.before.Endorsers, node.ID) {
			continue
		}
		admin, err := node.identity(adminDir, mspDir)
		if err != nil {
			return err
		}
		signer, err := signatureHeader(admin)
		if err != nil {
			return err
		}
		signer.Nonce = append(signer.Nonce, review.seal()...)
		header := encode(signer)
		value, err := admin.Sign(slices.Concat(header, review.update))
		if err != nil {
			return err
		}
		signatures[node.ID] = Signature{Header: header, Value: value}
	}
	if len(signatures) == 0 {
		return fmt.Errorf("only the endorsers sign changes: %s", strings.Join(review.before.Endorsers, ", "))
	}
	if review.Signatures == nil {
		review.Signatures = map[string]Signature{}
	}
	maps.Copy(review.Signatures, signatures)
	return nil
}

// signers lists the endorsers that have signed.
func (r *Review) signers() []string {
	return slices.DeleteFunc(slices.Clone(r.before.Endorsers), func(id string) bool { return len(r.Signatures[id].Value) == 0 })
}

// checkSignatures refuses a change unless each signer's administrator signed it just as it is.
func (r *Review) checkSignatures(state *channel.State) error {
	config, err := blocks.ParseConfig(state.Block)
	if err != nil {
		return err
	}
	for _, id := range r.signers() {
		if !r.signedBy(config.Members, id) {
			return fmt.Errorf("the signature of %s does not fit the change, as when the file is altered after signing: propose it again", id)
		}
	}
	return nil
}

func (r *Review) signedBy(members blocks.Members, id string) bool {
	signature, header := r.Signatures[id], &common.SignatureHeader{}
	if proto.Unmarshal(signature.Header, header) != nil || !bytes.HasSuffix(header.Nonce, r.seal()) {
		return false
	}
	signer, err := members.Verify(blocks.Signed{Creator: header.Creator, Message: slices.Concat(signature.Header, r.update), Signature: signature.Value})
	return err == nil && signer.MSPID == id && signer.Role == msp.MSPRole_ADMIN
}
